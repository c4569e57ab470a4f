//! The names that a declaration has in it, and so may need from the rest of the program.

use super::{
    Argument, Data, DataId, Flow, FlowId, Graph, Item, ItemKind, Listener, Parameter, TreeNode, TypeKind, TypeName,
    Variable, Word,
};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mention {
    Use,
    /// The script of a `spawn` or a `despawn`.
    Spawn,
    Embed,
    /// What follows an `@`.
    Path,
}

struct Walk<'a> {
    data: Vec<DataId>,
    flow: Vec<FlowId>,
    visit: &'a mut dyn FnMut(&str, Mention),
}

impl Graph {
    /// It does not look into the members of a script or a state, and does not know a local from a global.
    pub fn for_each_mention(&self, item: &Item, visit: &mut dyn FnMut(&str, Mention)) {
        let mut walk = Walk { data: Vec::new(), flow: Vec::new(), visit };
        walk.item(item);
        self.finish(walk);
    }

    pub fn for_each_mention_in_scenes(&self, visit: &mut dyn FnMut(&str, Mention)) {
        let mut walk = Walk { data: Vec::new(), flow: Vec::new(), visit };
        self.placements.iter().for_each(|placement| walk.call(&placement.script, Mention::Spawn, &placement.args));
        self.finish(walk);
    }

    /// The data nodes that a flow node reads directly.
    pub fn inputs_of(&self, flow: FlowId) -> Vec<DataId> {
        let mut walk = Walk { visit: &mut |_, _| {}, data: Vec::new(), flow: Vec::new() };
        walk.flow_node(&self[flow].kind);
        walk.data
    }

    fn finish(&self, mut walk: Walk<'_>) {
        let mut seen = HashSet::new();
        while let Some(id) = walk.flow.pop() {
            walk.flow_node(&self[id].kind);
        }
        while let Some(id) = walk.data.pop() {
            match &self[id].kind {
                _ if !seen.insert(id) => continue,
                Data::Name(name) | Data::Call { name, .. } => walk.uses(name),
                Data::Reference(path) => (walk.visit)(path, Mention::Path),
                _ => {}
            }
            walk.data.extend(self[id].kind.inputs());
        }
    }
}

impl Walk<'_> {
    fn item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Const(variable) | ItemKind::Var { variable, .. } | ItemKind::Param(variable) => {
                self.variable(variable)
            }
            ItemKind::Function(function) | ItemKind::ActionType(function) => {
                self.parameters(&function.params);
                function.result.iter().for_each(|ty| self.type_name(ty));
                function.implements.iter().for_each(|ty| self.uses(ty));
                self.flow.extend(function.body.map(|body| body.flow));
            }
            ItemKind::Event(fields) | ItemKind::Struct(fields) => self.parameters(fields),
            ItemKind::Embed { script, args, .. } => self.call(script, Mention::Embed, args),
            ItemKind::Handler(handler) => {
                self.listener(&item.name, &handler.listener);
                if let Some((super::Policy::Queue(capacity), _)) = handler.policy {
                    self.data.push(capacity);
                }
                self.flow.push(handler.body.flow);
            }
            ItemKind::Test(body, _) => self.flow.push(body.flow),
            ItemKind::Enum(_) | ItemKind::Script(_) | ItemKind::State(_) | ItemKind::SavedState | ItemKind::Broken => {}
        }
    }

    fn flow_node(&mut self, node: &Flow) {
        match node {
            Flow::Block(nodes) => self.flow.extend(nodes),
            Flow::Declare { variable, .. } | Flow::Zeroed { variable, .. } => self.variable(variable),
            Flow::Assign { target, value, .. } => self.data.extend([target, value]),
            Flow::Call(value)
            | Flow::Sleep(_, value)
            | Flow::WaitUntil(value)
            | Flow::WaitGone(value)
            | Flow::WaitFlag(_, value)
            | Flow::Keep(_, value)
            | Flow::Tree(TreeNode::Check(value) | TreeNode::Call(value))
            | Flow::Locate(_, value) => self.data.push(*value),
            Flow::If { arms, otherwise } => {
                arms.iter().for_each(|&(condition, body)| self.both([condition], body));
                self.flow.extend(otherwise);
            }
            Flow::While { condition: value, body } | Flow::ForEach { items: value, body, .. } => {
                self.both([*value], *body)
            }
            Flow::ForRange { range, body, .. } => {
                self.both([range.from, range.to].into_iter().chain(range.step), *body)
            }
            Flow::Match { value, arms } | Flow::Tree(TreeNode::Match { value, arms, .. }) => {
                self.data.push(*value);
                arms.iter().for_each(|arm| self.both(arm.patterns.iter().flatten().copied(), arm.body));
            }
            Flow::Return(value) => self.data.extend(value),
            Flow::Emit { event, args, to } => {
                self.call(event, Mention::Use, args);
                self.data.extend(to);
            }
            Flow::Spawn { script, args, on } => {
                self.call(script, Mention::Spawn, args);
                self.data.extend(on);
            }
            Flow::Despawn { script, on } => {
                script.iter().for_each(|script| self.call(script, Mention::Spawn, &[]));
                self.data.extend(on);
            }
            Flow::WaitFor(event, listener) | Flow::Unheard(event, listener) => self.listener(event, listener),
            Flow::Tracks { tracks, .. } => self.flow.extend(tracks.iter().map(|(_, body)| body)),
            Flow::Background(body) | Flow::Defer(body) | Flow::Group(body) => self.flow.push(*body),
            Flow::Tree(TreeNode::Do(body)) => self.flow.push(*body),
            Flow::Tree(TreeNode::ForEach { items, child, .. }) => self.both([*items], *child),
            Flow::Tree(TreeNode::Random(children)) => {
                children.iter().for_each(|&(weight, child)| self.both(weight, child))
            }
            Flow::Tree(TreeNode::Parent { args, children, .. }) => {
                self.data.extend(args.iter().map(|arg| arg.value));
                self.flow.extend(children);
            }
            Flow::Tree(TreeNode::Succeed | TreeNode::Fail | TreeNode::KeepRunning) => {}
            Flow::Wired(nodes) => self.flow.extend(nodes.iter().map(|node| node.flow)),
            Flow::Break | Flow::Continue | Flow::WaitSignal(_) | Flow::Signal(_) | Flow::Go(_) => {}
            Flow::Broken(_) | Flow::Jump(..) | Flow::Pass(_) | Flow::End => {}
        }
    }

    fn both(&mut self, inputs: impl IntoIterator<Item = DataId>, body: FlowId) {
        self.data.extend(inputs);
        self.flow.push(body);
    }

    fn call(&mut self, name: &Word, mention: Mention, args: &[Argument]) {
        (self.visit)(&name.text, mention);
        self.data.extend(args.iter().map(|arg| arg.value));
    }

    fn listener(&mut self, event: &Word, listener: &Listener) {
        listener.bindings.iter().map(|(_, alias)| alias).chain([event]).for_each(|name| self.uses(name));
        self.data.extend(listener.filter);
    }

    fn variable(&mut self, variable: &Variable) {
        variable.ty.iter().for_each(|ty| self.type_name(ty));
        variable.former_names.iter().for_each(|name| self.uses(name));
        self.data.extend(variable.value);
    }

    fn parameters(&mut self, parameters: &[Parameter]) {
        for parameter in parameters {
            self.type_name(&parameter.ty);
            self.data.extend(parameter.default);
        }
    }

    fn type_name(&mut self, ty: &TypeName) {
        match &ty.kind {
            TypeKind::Named(name) => self.uses(name),
            TypeKind::Asset(_) => {}
            TypeKind::Text(size) => self.data.push(*size),
            TypeKind::Array(item, size) | TypeKind::List(item, size) => {
                self.type_name(item);
                self.data.push(*size);
            }
        }
    }

    fn uses(&mut self, name: &Word) {
        (self.visit)(&name.text, Mention::Use);
    }
}
