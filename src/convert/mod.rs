//! A text file as nodes and wires that behave the same.
//!
//! Text may call a `fn` in the middle of an expression, and a graph may not. So this does with `let`, `local` and
//! `locate` nodes what `check/hoist.rs` does with temporaries, guided by what the checker found.

mod declarations;
mod expressions;
mod order;
mod statements;
mod time;
mod trees;

use crate::compile::Analysis;
use crate::document::{Carries, Document, Object, Pin, Wire, id_for};
use crate::graph::{DataId, Graph, Item};
use crate::limits::with_stack;
use crate::source::{Origin, SourceFile, Sources};
use crate::syntax::{self, Comment};
use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};

pub(crate) use expressions::literal;

struct Converter<'a> {
    graph: &'a Graph,
    analysis: &'a Analysis,
    file: &'a SourceFile,
    document: Document,
    /// The statement being converted, and where the text of each flow node and declaration starts.
    statement: Origin,
    origins: HashMap<String, Origin>,
    /// Those not yet given to a node, and the lines for the next flow node or declaration.
    comments: VecDeque<Comment<'a>>,
    next_comment: Vec<&'a str>,
    /// Ids follow from the declaration and statement being converted, so an edit elsewhere changes none.
    id_source: [String; 2],
    id_counts: HashMap<String, u32>,
    /// What each name stands for, innermost last, and the names in the order that they were bound.
    meanings: HashMap<&'a str, Vec<Meaning>>,
    bound: Vec<&'a str>,
    /// The flow outputs that lead to the next flow node.
    open: Vec<Pin>,
    /// For each loop whose condition is worked out again at the end of its body, the flow that goes there.
    loops: Vec<Option<Vec<Pin>>>,
    effects: HashMap<DataId, bool>,
    /// How many expressions are being converted, one inside another.
    nesting: u32,
}

#[derive(Clone)]
struct Meaning {
    output: Pin,
    /// A parameter or an event's field, which a `get` must name.
    needs_name: bool,
    is_local: bool,
}

/// What an input pin is given.
#[derive(Clone)]
enum Input {
    Wire(Pin),
    Value(Value),
}

type Inputs = Vec<(String, Input)>;

/// One file that has no errors, and the text that each flow node and declaration is from. Its nodes have no positions yet.
pub(crate) fn convert(
    analysis: &Analysis,
    sources: &Sources,
    file_number: usize,
) -> (Document, HashMap<String, Origin>) {
    let file = &sources.files[file_number];
    let mut converter = Converter {
        graph: &analysis.graph,
        analysis,
        file,
        document: Document::default(),
        statement: Origin::default(),
        origins: HashMap::new(),
        comments: syntax::comments(&file.text).into(),
        next_comment: Vec::new(),
        id_source: Default::default(),
        id_counts: HashMap::new(),
        meanings: HashMap::new(),
        bound: Vec::new(),
        open: Vec::new(),
        loops: Vec::new(),
        effects: HashMap::new(),
        nesting: 0,
    };
    let items: Vec<&Item> =
        analysis.graph.items.iter().filter(|item| item.name.origin.file as usize == file_number).collect();
    with_stack(|| converter.scope(&items, None));
    converter.take_comments_before(u32::MAX);
    if !converter.next_comment.is_empty() {
        converter.id_source = Default::default();
        let text = converter.next_comment.join("\n");
        converter.data_node(json!({"type": "comment", "text": text}), Vec::new());
    }
    (converter.document, converter.origins)
}

fn named<const COUNT: usize>(pins: [&str; COUNT], inputs: impl IntoIterator<Item = Input>) -> Inputs {
    pins.into_iter().map(String::from).zip(inputs).collect()
}

impl<'a> Converter<'a> {
    fn source(&self, origin: Origin) -> &'a str {
        self.file.text.get(origin.start as usize..origin.end as usize).unwrap_or_default()
    }

    fn new_id(&mut self, what: &str) -> String {
        let source = format!("{}\n{}\n{what}", self.id_source[0], self.id_source[1]);
        let count = self.id_counts.entry(source.clone()).or_default();
        *count += 1;
        id_for(&format!("{source}\n{count}"))
    }

    /// Fields that are null or false are left out.
    fn add_node(&mut self, id: &str, fields: Value, inputs: Inputs) {
        let is_given = |(_, value): &(String, Value)| !matches!(value, Value::Null | Value::Bool(false));
        let mut node: Object = fields.as_object().cloned().into_iter().flatten().filter(is_given).collect();
        let mut values = Object::new();
        for (pin, input) in inputs {
            match input {
                Input::Value(value) => _ = values.insert(pin, value),
                Input::Wire(from) => self.wire(Carries::Data, from, Pin::new(id, &pin)),
            }
        }
        node.extend((!values.is_empty()).then(|| ("values".into(), values.into())));
        self.document.nodes.insert(id.into(), node);
    }

    fn wire(&mut self, carries: Carries, from: Pin, to: Pin) {
        self.document.wires.insert(Wire { carries, from, to }, Object::new());
    }

    fn data_node(&mut self, fields: Value, inputs: Inputs) -> String {
        let id = self.new_id(fields["type"].as_str().unwrap_or_default());
        self.add_node(&id, fields, inputs);
        id
    }

    /// Adds a node that the open flow leads to, and that leaves by `exit`.
    fn flow_node(&mut self, mut fields: Value, inputs: Inputs, exit: Option<&str>) -> String {
        fields["comment"] = self.comment();
        let id = self.data_node(fields, inputs);
        self.origins.insert(id.clone(), self.statement);
        let open = std::mem::replace(&mut self.open, exit.map(|exit| Pin::new(&id, exit)).into_iter().collect());
        open.into_iter().for_each(|from| self.wire(Carries::Flow, from, Pin::new(&id, "in")));
        id
    }

    fn comment(&mut self) -> Value {
        Some(std::mem::take(&mut self.next_comment).join("\n")).filter(|text| !text.is_empty()).into()
    }

    /// Takes the comments up to the end of the line that an offset is on.
    fn take_comments_to_line_of(&mut self, offset: u32) {
        self.take_comments_before(self.file.line_range(self.file.line_of(offset)).end as u32);
    }

    fn take_comments_before(&mut self, offset: u32) {
        while let Some(comment) = self.comments.pop_front_if(|comment| comment.start < offset) {
            self.next_comment.push(comment.text);
        }
    }

    fn bind(&mut self, name: &'a str, meaning: Meaning) {
        self.meanings.entry(name).or_default().push(meaning);
        self.bound.push(name);
    }

    fn bind_local(&mut self, name: &'a str, node: &str, pin: &str, needs_name: bool) {
        self.bind(name, Meaning { output: Pin::new(node, pin), needs_name, is_local: true });
    }

    fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.meanings.get(name)?.last()
    }

    /// Forgets afterwards the names that `convert` binds.
    fn scoped(&mut self, convert: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        convert(self);
        for name in self.bound.split_off(outer) {
            self.meanings.get_mut(name).and_then(Vec::pop);
        }
    }
}
