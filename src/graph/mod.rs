//! The unchecked graph: declarations, with bodies made of flow nodes and data nodes.
//!
//! Every kind of source becomes this before anything is checked, so there is one checker. Names are still
//! text, and nothing has a type. A part that could not be parsed is a `Broken` node, already reported.

mod mentions;
mod nodes;
mod trees;

pub(crate) use mentions::Mention;
pub(crate) use nodes::*;
pub(crate) use trees::{Parent, TreeNode};

use crate::source::Origin;
use cuewire_runtime::internal::manifest::Address;
use std::collections::{HashMap, HashSet};
use std::ops::Index;

#[derive(Default)]
pub(crate) struct Graph {
    /// The top-level declarations of every file, in program order.
    pub items: Vec<Item>,
    /// In the order of the scenes.
    pub placements: Vec<Placement>,
    data: Vec<DataNode>,
    flow: Vec<FlowNode>,
    /// By the origin of a tree's node in text, all of it, with its children.
    pub whole_nodes: HashMap<Origin, Origin>,
    /// It is for a hooked build, so the checker marks each statement.
    pub is_marked: bool,
    /// An empty block where each node of a scene starts. The rest of a scene's statements are its machinery.
    pub scene_nodes: HashSet<FlowId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Word {
    pub origin: Origin,
    pub text: String,
}

pub(crate) struct Item {
    /// For a handler, its event; for a test, its title.
    pub name: Word,
    /// The text of the `///` comments before it.
    pub doc: String,
    pub kind: ItemKind,
    /// In text, all of it but those comments.
    pub extent: Origin,
}

pub(crate) enum ItemKind {
    Const(Variable),
    Var {
        saved: bool,
        variable: Variable,
    },
    Param(Variable),
    Function(Function),
    Event(Vec<Parameter>),
    Struct(Vec<Parameter>),
    Enum(Vec<Word>),
    Script(Vec<Item>),
    Embed {
        script: Word,
        args: Vec<Argument>,
        is_bypassed: bool,
    },
    /// Its parameters and result, with no body.
    ActionType(Function),
    State(Vec<Item>),
    /// Marks its script's current state as saved.
    SavedState,
    Handler(Handler),
    /// With the scene that it starts first.
    Test(Body, Option<Word>),
    /// Its name is known, so that its uses are not errors too.
    Broken,
}

/// A script that a scene puts on an object.
pub(crate) struct Placement {
    pub on: Address,
    pub script: Word,
    pub args: Vec<Argument>,
    /// As in [`Placed`](crate::assets::Placed).
    pub other_fields: String,
}

#[derive(Default)]
pub(crate) struct Variable {
    pub ty: Option<TypeName>,
    pub value: Option<DataId>,
    /// For a param, var or global: what it used to be called.
    pub former_names: Vec<Word>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Routine {
    Query,
    Function,
    Action,
}

pub(crate) struct Function {
    pub routine: Routine,
    pub is_native: bool,
    /// An action that gives `bool`, and whose body leads to a tree's node.
    pub is_tree: bool,
    pub params: Vec<Parameter>,
    pub result: Option<TypeName>,
    /// The action type that it is a value of.
    pub implements: Option<Word>,
    pub body: Option<Body>,
}

/// A parameter of a function, or a field of a struct or event.
pub(crate) struct Parameter {
    pub name: Word,
    pub by_ref: bool,
    pub ty: TypeName,
    /// Written `object?`.
    pub allows_none: bool,
    pub default: Option<DataId>,
}

/// An event node: where flow enters.
pub(crate) struct Handler {
    pub listener: Listener,
    pub policy: Option<(Policy, Origin)>,
    pub body: Body,
}

/// What a handler's own event does while the handler waits.
#[derive(Clone, Copy)]
pub(crate) enum Policy {
    Ignore,
    Restart,
    /// With the most that are held.
    Queue(DataId),
}

/// What follows the event's name in an `on` or a `wait for`.
pub(crate) struct Listener {
    /// The embed whose output this is.
    pub embed: Option<Word>,
    /// Each field, and the name that it goes by.
    pub bindings: Vec<(Word, Word)>,
    pub filter: Option<DataId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub flow: FlowId,
    /// Part of it is missing, so nothing can be said of what it lacks.
    pub has_syntax_errors: bool,
    /// It has a wait or a track.
    pub has_waits: bool,
    /// Its parameters and locals are outputs of nodes, and hide no name.
    pub is_wired: bool,
}

pub(crate) struct TypeName {
    pub kind: TypeKind,
    pub origin: Origin,
}

pub(crate) enum TypeKind {
    Named(Word),
    /// A `name` of an asset of this kind.
    Asset(Word),
    Text(DataId),
    Array(Box<TypeName>, DataId),
    List(Box<TypeName>, DataId),
}

impl TypeName {
    /// The kind in a `name<kind>`, or in the items of an array or list of those.
    pub fn asset_kind(&self) -> Option<&Word> {
        match &self.kind {
            TypeKind::Asset(kind) => Some(kind),
            TypeKind::Array(item, _) | TypeKind::List(item, _) => item.asset_kind(),
            TypeKind::Named(_) | TypeKind::Text(_) => None,
        }
    }
}

impl Item {
    pub fn of_node(name: Word, doc: String, kind: ItemKind) -> Item {
        Item { extent: name.origin, name, doc, kind }
    }

    pub fn saved_state(origin: Origin) -> (Word, ItemKind) {
        (Word { text: "saved state".into(), origin }, ItemKind::SavedState)
    }
}

impl Graph {
    pub fn node_count(&self) -> u64 {
        (self.data.len() + self.flow.len()) as u64
    }

    /// Those of every data node and flow node.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.data.iter().map(|node| node.origin).chain(self.flow.iter().map(|node| node.origin))
    }

    /// What each input pin of every node is given.
    pub fn pins(&self) -> impl Iterator<Item = DataId> {
        (0..).map(DataId).zip(&self.data).filter(|(_, node)| matches!(node.kind, Data::Pin(_))).map(|(id, _)| id)
    }

    pub fn add_data(&mut self, kind: Data, origin: Origin) -> DataId {
        let below = kind.inputs().into_iter().map(|input| self[input].depth).max().unwrap_or(0);
        let depth = below + u32::from(!matches!(kind, Data::Pin(_)));
        self.data.push(DataNode { kind, origin, depth, is_shared: false });
        DataId(self.data.len() as u32 - 1)
    }

    pub fn add_flow(&mut self, kind: Flow, origin: Origin) -> FlowId {
        self.flow.push(FlowNode { kind, origin });
        FlowId(self.flow.len() as u32 - 1)
    }

    /// Makes a node's origin take in the brackets around it.
    pub fn set_origin(&mut self, id: DataId, origin: Origin) {
        self.data[id.0 as usize].origin = origin;
    }

    pub fn share(&mut self, id: DataId) {
        self.data[id.0 as usize].is_shared = true;
    }

    /// Blames one place for all of a type, which was parsed from a text that is no file.
    pub fn blame_type(&mut self, ty: &mut TypeName, origin: Origin) {
        ty.origin = origin;
        match &mut ty.kind {
            TypeKind::Named(name) | TypeKind::Asset(name) => name.origin = origin,
            TypeKind::Text(size) => self.blame_value(*size, origin),
            TypeKind::Array(item, size) | TypeKind::List(item, size) => {
                self.blame_type(item, origin);
                self.blame_value(*size, origin);
            }
        }
    }

    fn blame_value(&mut self, id: DataId, origin: Origin) {
        let node = &mut self.data[id.0 as usize];
        node.origin = origin;
        if let Data::Name(name) | Data::Member(_, name) | Data::Call { name, .. } = &mut node.kind {
            name.origin = origin;
        }
        if let Data::Call { args, .. } = &mut node.kind {
            args.iter_mut().flat_map(|arg| &mut arg.name).for_each(|name| name.origin = origin);
        }
        node.kind.inputs().into_iter().for_each(|input| self.blame_value(input, origin));
    }
}

impl Index<DataId> for Graph {
    type Output = DataNode;

    fn index(&self, id: DataId) -> &DataNode {
        &self.data[id.0 as usize]
    }
}

impl Index<FlowId> for Graph {
    type Output = FlowNode;

    fn index(&self, id: FlowId) -> &FlowNode {
        &self.flow[id.0 as usize]
    }
}
