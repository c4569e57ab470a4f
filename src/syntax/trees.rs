//! Parsing behaviour trees.

use super::lexer::Kind;
use super::parser::{Parsed, Parser, Reported};
use crate::graph::{Argument, Body, Data, DataId, Flow, FlowId, Function, Parent, Routine, TreeNode, Word};
use crate::source::Origin;

const LEAVES: [&str; 5] = ["check", "do", "succeed", "fail", "keep_running"];

impl Parser<'_> {
    /// What follows a tree's name.
    pub(super) fn tree(&mut self) -> Parsed<Function> {
        let signature = self.signature(Routine::Action)?;
        if let Some(result) = &signature.result {
            self.error("syntax", result.origin, "a tree always gives `bool`").help("leave out `->` and the type");
            return Err(Reported);
        }
        let implements = self.action_type()?;
        let (failures, open, mut root) = (self.failures, self.here(), None);
        let mut flows = self.braced(|parser| parser.local_or_root(&mut root), Self::broken_statement)?;
        if root.is_none() && self.failures == failures {
            self.error("bad_tree", self.since(open), "a tree needs a node")
                .help("such as `sequence { … }` or `succeed`");
        }
        // What follows its node has been reported.
        let end = flows.iter().position(|&flow| matches!(self.graph[flow].kind, Flow::Tree(_)));
        flows.truncate(end.map_or(usize::MAX, |end| end + 1));
        let flow = self.graph.add_flow(Flow::Block(flows), self.since(open));
        let body = Body { flow, has_syntax_errors: self.failures > failures, has_waits: true, is_wired: false };
        Ok(Function { is_tree: true, implements, body: Some(body), ..signature })
    }

    fn local_or_root(&mut self, root: &mut Option<Origin>) -> Parsed<FlowId> {
        let is_local = matches!(self.spelling(0), "let" | "var" | "const");
        let flow = if is_local { self.statement() } else { self.tree_node() }?;
        self.end_of(if is_local { "statement" } else { "node" })?;
        let origin = self.graph[flow].origin;
        let Some(first) = *root else {
            *root = (!is_local).then_some(origin);
            return Ok(flow);
        };
        let (message, help) = match is_local {
            true => ("a tree's variables come before its node", "move this up"),
            false => ("a tree has one node at its top", "put them in a `sequence` or a `selector`"),
        };
        self.error("bad_tree", origin, message).note(first, "this is that node").help(help);
        Err(Reported)
    }

    /// Its origin is all of it but its children.
    fn tree_node(&mut self) -> Parsed<FlowId> {
        let (start, first) = (self.here(), self.spelling(0));
        let is_two_words = matches!(first, "reactive" | "memory" | "random") && !self.token(1).starts_line;
        let words = if is_two_words { format!("{first} {}", self.spelling(1)) } else { first.into() };
        let parent = Parent::ALL.iter().find(|(_, own, _)| *own == words).map(|&(kind, ..)| kind);
        let is_other = matches!(&*words, "random selector" | "reactive match" | "match" | "for");
        if parent.is_none() && !is_other && !LEAVES.contains(&first) {
            return Err(self.not_a_node(&words));
        }
        self.at += 1 + usize::from(is_two_words);
        let (node, origin) = match (parent, &*words) {
            (Some(kind), _) => self.parent(kind, start)?,
            (_, "random selector") => {
                let origin = self.since(start);
                let broken = |parser: &mut Self, start: Origin| Some((None, parser.broken_statement(start)?));
                (TreeNode::Random(self.braced(Self::weighted_child, broken)?), origin)
            }
            (_, "match" | "reactive match") => {
                let (value, origin) = (self.expression()?, self.since(start));
                (TreeNode::Match { value, arms: self.arms(Self::tree_node)?, is_reactive: is_two_words }, origin)
            }
            (_, "for") => self.for_each_item(start)?,
            (_, "do") if self.spelling(0) == "{" => (TreeNode::Do(self.block()?), start),
            (_, leaf) => (self.leaf(leaf)?, self.since(start)),
        };
        self.graph.whole_nodes.insert(origin, self.since(start));
        Ok(self.graph.add_flow(Flow::Tree(node), origin))
    }

    fn leaf(&mut self, keyword: &str) -> Parsed<TreeNode> {
        let is_missing = !self.continues() || matches!(self.spelling(0), ";" | "}");
        Ok(match keyword {
            "succeed" => TreeNode::Succeed,
            "fail" => TreeNode::Fail,
            "keep_running" => TreeNode::KeepRunning,
            "check" if is_missing => return Err(self.expected("a condition")),
            "check" => TreeNode::Check(self.expression()?),
            _ if is_missing => return Err(self.expected("a call, or statements in `{ }`")),
            _ => TreeNode::Call(self.called()?),
        })
    }

    fn called(&mut self) -> Parsed<DataId> {
        let start = self.here();
        if self.token(0).kind != Kind::Word || self.is_name(0) {
            let call = self.expression()?;
            if self.continues() && self.spelling(0) == "(" {
                let args = self.optional_arguments()?;
                return self.node(Data::Run { action: call, args }, start);
            }
            if matches!(self.graph[call].kind, Data::Call { .. }) {
                return Ok(call);
            }
        }
        self.error("syntax", start, "`do` takes a call, or statements in `{ }`")
            .help("write `do flee(self)`, with no `wait`, or `do { seen += 1 }`");
        Err(Reported)
    }

    fn parent(&mut self, kind: Parent, start: Origin) -> Parsed<(TreeNode, Origin)> {
        let takes_a_number =
            matches!(kind, Parent::Repeat | Parent::Retry | Parent::Timeout | Parent::Cooldown | Parent::Delay);
        if takes_a_number && self.continues() && !matches!(self.spelling(0), "(" | "{" | "}" | ";") {
            let help = format!("write `{}(3) {{ … }}`", kind.words());
            self.error("syntax", self.here(), "a node's arguments go in brackets").help(help);
            return Err(Reported);
        }
        let (mut args, origin) = (self.optional_arguments()?, self.since(start));
        let children =
            if kind.has_one_child() { vec![self.only_child(kind.words(), origin)?] } else { self.children()? };
        for Argument { value, .. } in args.iter_mut().filter(|_| kind == Parent::Parallel) {
            if matches!(&self.graph[*value].kind, Data::Name(name) if name.text == "all") {
                *value = self.graph.add_data(Data::Whole(children.len() as i128), self.graph[*value].origin);
            }
        }
        Ok((TreeNode::Parent { kind, args, children }, origin))
    }

    fn for_each_item(&mut self, start: Origin) -> Parsed<(TreeNode, Origin)> {
        let name = self.name("a name")?;
        self.expect("in")?;
        let (items, origin) = (self.expression()?, self.since(start));
        if matches!(self.spelling(0), ".." | "..=") {
            self.error("bad_tree", origin, "in a tree, `for` goes through an array or a list")
                .help("to count, use `repeat(n)`");
            return Err(Reported);
        }
        Ok((TreeNode::ForEach { name, items, child: self.only_child("for", origin)? }, origin))
    }

    fn weighted_child(&mut self) -> Parsed<(Option<DataId>, FlowId)> {
        let start = self.here();
        if !self.eat("weight") {
            return Ok((None, self.child()?));
        }
        self.expect("(")?;
        let weight = self.enclosed(")")?;
        Ok((Some(weight), self.only_child("weight", self.since(start))?))
    }

    fn child(&mut self) -> Parsed<FlowId> {
        self.tree_node().and_then(|node| self.end_of("node").map(|()| node))
    }

    fn children(&mut self) -> Parsed<Vec<FlowId>> {
        self.braced(Self::child, Self::broken_statement)
    }

    fn only_child(&mut self, words: &str, origin: Origin) -> Parsed<FlowId> {
        let (failures, children) = (self.failures, self.children()?);
        if children.len() != 1 && self.failures == failures {
            let message = format!("`{words}` takes exactly one child, but this has {}", children.len());
            let error = self.error("bad_tree", origin, message);
            children.first().into_iter().for_each(|_| _ = error.help("put them in a `sequence` or a `selector`"));
        }
        Ok(children.first().copied().unwrap_or_else(|| self.graph.add_flow(Flow::Broken(None), origin)))
    }

    fn not_a_node(&mut self, words: &str) -> Reported {
        if self.token(0).kind != Kind::Word {
            let (origin, found) = (self.here(), self.spelling(0));
            if found != "{" {
                return self.expected("a tree node");
            }
            self.error("syntax", origin, "expected a tree node, found `{`")
                .help("leave out the braces, or write `sequence { … }`");
            return Reported;
        }
        let (origin, is_call) = (self.here(), self.spelling(1) == "(");
        self.declared = (matches!(words, "let" | "var" | "const") && self.is_name(1))
            .then(|| Word { text: super::normalised(self.spelling(1)), origin: self.token(1).origin });
        let error = self.error(
            "syntax",
            origin,
            format!("expected a tree node, found `{}`", words.trim_end_matches([' ', '{'])),
        );
        let known = Parent::ALL.iter().map(|&(_, words, _)| words).chain(LEAVES).chain(["random selector"]);
        match words {
            "let" | "var" | "const" => error.help("a tree's variables go at its top, or inside `do { … }`"),
            "weight" => error.help("a `weight` goes directly inside a `random selector`"),
            _ if words.starts_with("random ") => error.help("there is only `random selector`"),
            _ if words.starts_with("memory ") => error.help("there is only `memory sequence`"),
            _ if words.starts_with("reactive ") => {
                error.help("write `sequence`, `selector` or `match` after `reactive`")
            }
            "fallback" => error.help("write `selector`"),
            "switch" => error.help("write `match`"),
            "if" => error.help("a condition is a node of its own: `sequence { check …; … }`"),
            _ if is_call => error.help(format!("to call it, write `do {words}(…)`")).suggest(words, known),
            _ => error.help("statements go inside `do { … }`").suggest(words, known),
        };
        Reported
    }
}
