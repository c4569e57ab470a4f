//! A document's nodes and wires to the unchecked graph. Portals and bypassed nodes end here.
//!
//! Like parsing, it never fails: what it has reported becomes a `Broken` node. Of other files it needs only their scenes' names.

mod cycles;
mod data;
mod declarations;
mod flow;
mod paths;
mod references;
mod scene;
mod time;
mod trees;
mod validate;

use crate::diagnostic::{Diagnostic, Report};
use crate::graph::{Data, DataId, Graph, TypeName, Word};
use crate::graph_file::GraphFile;
use crate::limits::MAX_REPEATED_NODES;
use crate::nodes::{End, Node, Wiring};
use crate::source::Origin;
use crate::syntax;
use std::collections::{HashMap, HashSet};

pub(crate) use scene::scene_names;

struct Lowering<'a> {
    file: &'a GraphFile,
    file_number: u32,
    scenes: &'a HashSet<String>,
    wiring: &'a Wiring<'a>,
    graph: &'a mut Graph,
    report: &'a mut Report,
    /// The nodes whose errors have been reported.
    is_broken: Vec<bool>,
    /// The nodes that another names in its `of`.
    is_referred_to: Vec<bool>,
    /// The outputs of each `wait_for` that others name.
    named_outputs: HashMap<usize, Vec<&'a str>>,
    /// The nodes that a scene leads to.
    is_in_scene: Vec<bool>,
    /// The names of each script's variables, params, constants and embeds.
    member_names: HashSet<(usize, &'a str)>,
    /// Where flow that goes into each portal comes out.
    portal_exits: HashMap<usize, Option<End<'a>>>,
    /// How many more pins may be compiled; `None` once that has been reported.
    work_left: Option<u64>,
    /// The script whose member is being lowered.
    script: Option<usize>,
    body: flow::Body<'a>,
    /// What each output has become for the flow node being lowered.
    evaluated: HashMap<End<'a>, DataId>,
    /// How many data nodes are being lowered, one for another; and whether that has been reported as too many.
    depth: u32,
    is_too_deep: bool,
}

/// A node; or for an embed, one of its functions or outputs, whose pins start with that name and a dot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Unit<'a> {
    node: usize,
    member: &'a str,
}

pub(crate) fn lower(
    file: &GraphFile,
    file_number: u32,
    scenes: &HashSet<String>,
    graph: &mut Graph,
    report: &mut Report,
) {
    let (document, wiring) = (&file.document, &Wiring::new(&file.document));
    let pins: usize = wiring.nodes.iter().map(|node| node.given_inputs().len() + node.exit_pins().len() + 1).sum();
    let mut lowering = Lowering {
        file,
        file_number,
        scenes,
        wiring,
        graph,
        report,
        is_broken: vec![false; document.nodes.len()],
        is_referred_to: vec![false; document.nodes.len()],
        named_outputs: HashMap::new(),
        is_in_scene: scene::members(wiring),
        member_names: HashSet::new(),
        portal_exits: HashMap::new(),
        work_left: Some(MAX_REPEATED_NODES + 2 * pins as u64),
        script: None,
        body: flow::Body::default(),
        evaluated: HashMap::new(),
        depth: 0,
        is_too_deep: false,
    };
    lowering.validate();
    lowering.refuse_data_cycles();
    let items = lowering.declarations();
    graph.items.extend(items);
}

impl<'a> Unit<'a> {
    fn whole(node: usize) -> Unit<'a> {
        Unit { node, member: "" }
    }

    /// The name within this unit of one of its node's pins.
    fn own<'pin>(&self, pin: &'pin str) -> Option<&'pin str> {
        if self.member.is_empty() { Some(pin) } else { pin.strip_prefix(self.member)?.strip_prefix('.') }
    }
}

impl<'a> Lowering<'a> {
    fn node(&self, node: usize) -> &'a Node<'a> {
        &self.wiring.nodes[node]
    }

    fn origin(&self, node: usize, pin: &str) -> Origin {
        self.file.origin(self.file_number, node, pin)
    }

    fn describe(&self, node: usize) -> String {
        self.file.document.describe(self.node(node).id)
    }

    fn error(&mut self, code: &'static str, (node, pin): (usize, &str), message: impl Into<String>) -> &mut Diagnostic {
        self.report.error(code, self.file.origin(self.file_number, node, pin), message)
    }

    fn broken(&mut self, origin: Origin) -> DataId {
        self.graph.add_data(Data::Broken, origin)
    }

    /// A name of the language, which is reported if it is not one.
    fn word(&mut self, text: &str, origin: Origin) -> Option<Word> {
        if !syntax::is_name(text) {
            let error = self.report.error("bad_node", origin, format!("{text:?} cannot be a name"));
            error.help("a name is one word of letters, digits and `_`, and not a reserved word");
            return None;
        }
        Some(Word { text: syntax::normalised(text), origin })
    }

    /// The name in a node's field.
    fn name_in(&mut self, node: usize, key: &str) -> Option<Word> {
        self.word(self.node(node).text(key)?, self.origin(node, ""))
    }

    fn type_name(&mut self, node: usize, text: &str) -> Option<TypeName> {
        let parsed = syntax::parse_type(text, self.origin(node, ""), self.graph);
        parsed
            .map_err(|problem| _ = self.error("bad_node", (node, ""), format!("{text:?} is not a type: {problem}")))
            .ok()
    }

    /// The type in a node's field, if it has one; `None` after an error.
    fn optional_type(&mut self, node: usize, key: &str) -> Option<Option<TypeName>> {
        self.node(node).text(key).map_or(Some(None), |text| self.type_name(node, text).map(Some))
    }

    /// Counts work, since a small graph can ask for very much: each node is compiled for every flow node that needs it.
    fn may_go_on(&mut self, work: usize, node: usize) -> bool {
        let Some(left) = self.work_left else { return false };
        self.work_left = left.checked_sub(work as u64);
        if self.work_left.is_none() {
            let message = format!("this graph has more than {MAX_REPEATED_NODES} pins compiled again for other nodes");
            self.error("limit", (node, ""), message).help(
                "keep a value that many read in a `let` node, and move flow that many events share into a function",
            );
        }
        self.work_left.is_some()
    }
}
