//! The nodes of a body.

use super::{Listener, TreeNode, Variable, Word};
use crate::source::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DataId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FlowId(pub(super) u32);

pub(crate) struct DataNode {
    pub kind: Data,
    pub origin: Origin,
    /// The longest chain of nodes that ends here.
    pub depth: u32,
    /// Several pins of one flow node lead here, and it is evaluated once for them all.
    pub is_shared: bool,
}

pub(crate) enum Data {
    Whole(i128),
    Decimal(f64),
    Bool(bool),
    None,
    SelfObject,
    Reference(String),
    Text(Vec<TextPart>),
    Name(Word),
    Member(DataId, Word),
    Index(DataId, DataId),
    Call {
        receiver: Option<DataId>,
        name: Word,
        args: Vec<Argument>,
    },
    /// A call of a built-in, whatever the program declares.
    BuiltIn(Word, Vec<Argument>),
    /// A call of the action that a value holds.
    Run {
        action: DataId,
        args: Vec<Argument>,
    },
    /// The result of a `Call` or `Run` that takes time. It is only ever a statement, or the whole value of one.
    Wait(DataId),
    Unary(Unary, DataId),
    Binary(Binary, DataId, DataId),
    Choice([DataId; 3]),
    Items(Vec<DataId>),
    Repeat {
        item: DataId,
        count: DataId,
    },
    /// The far end of a wire. A value that does not suit the pin is blamed here, and a fault where it is made.
    Pin(DataId),
    /// What the wired node at this position gave when it last ran.
    Output {
        node: u32,
        name: Word,
    },
    Broken,
}

pub(crate) enum TextPart {
    Literal(String),
    Value { value: DataId, decimals: Option<u32> },
}

pub(crate) struct Argument {
    pub name: Option<Word>,
    pub passing: Passing,
    pub value: DataId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    Value,
    Ref,
    /// By `ref` if its parameter is. Pins come after other arguments, in the order of their parameters.
    Pin,
    /// A pin that is evaluated where it stands.
    OrderedPin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Arithmetic(Arithmetic),
    Compare(Compare),
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

pub(crate) struct FlowNode {
    pub kind: Flow,
    pub origin: Origin,
}

pub(crate) enum Flow {
    /// Nodes that run in turn, in a scope of their own.
    Block(Vec<FlowId>),
    Declare {
        kind: Declaration,
        name: Word,
        variable: Variable,
    },
    Assign {
        target: DataId,
        operator: Option<Arithmetic>,
        value: DataId,
    },
    Call(DataId),
    /// Each condition with its block, so that a long `else if` is no nesting.
    If {
        arms: Vec<(DataId, FlowId)>,
        otherwise: Option<FlowId>,
    },
    While {
        condition: DataId,
        body: FlowId,
    },
    ForRange {
        name: Word,
        range: Range,
        body: FlowId,
    },
    ForEach {
        name: Word,
        items: DataId,
        body: FlowId,
    },
    Match {
        value: DataId,
        arms: Vec<Arm>,
    },
    Break,
    Continue,
    Return(Option<DataId>),
    Emit {
        event: Word,
        args: Vec<Argument>,
        to: Option<DataId>,
    },
    Spawn {
        script: Word,
        args: Vec<Argument>,
        on: Option<DataId>,
    },
    Despawn {
        script: Option<Word>,
        on: Option<DataId>,
    },
    Sleep(Clock, DataId),
    WaitUntil(DataId),
    /// A wait for an object to be destroyed, which the host is not shown.
    WaitGone(DataId),
    WaitFor(Word, Listener),
    WaitSignal(Word),
    /// A wait for a bool local that another track sets. The word is what the host is told it waits for, if anything.
    WaitFlag(Word, DataId),
    Signal(Word),
    Tracks {
        is_race: bool,
        tracks: Vec<(Option<Word>, FlowId)>,
    },
    Background(FlowId),
    Defer(FlowId),
    Go(Word),
    Tree(TreeNode),
    /// With the name that it would have declared.
    Broken(Option<Word>),
    /// A whole body of nodes joined by wires. Flow enters the first, and each comes after those that must run before it.
    Wired(Vec<WiredNode>),
    /// A wire to the node at this position, and what to blame if following it costs budget.
    Jump(u32, Option<Origin>),
    /// The wire into the body of a loop, a track, a `defer` or a `Group`.
    Pass(u32),
    /// Where wired flow stops, which ends the innermost body.
    End,
    /// A body of wired nodes that is a block of its own.
    Group(FlowId),
    /// A call whose result is an output.
    Keep(Word, DataId),
    /// An output that stands for a part of a variable, found now.
    Locate(Word, DataId),
    /// The outputs of a bypassed `WaitFor`, which are zeros.
    Unheard(Word, Listener),
    /// A bypassed node's output: the zero of the type that it would have had.
    Zeroed {
        kind: Declaration,
        name: Word,
        variable: Variable,
    },
}

pub(crate) struct WiredNode {
    pub flow: FlowId,
    /// The position of the last node that every way to it passes.
    pub dominator: u32,
    /// The last position at which its outputs, or its place in a loop, may still be needed.
    pub last_needed: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declaration {
    Let,
    Var,
    Const,
}

/// What a `wait` counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clock {
    Frames,
    Seconds,
}

pub(crate) struct Range {
    pub from: DataId,
    pub to: DataId,
    pub inclusive: bool,
    pub step: Option<DataId>,
}

pub(crate) struct Arm {
    /// `None` is `_`.
    pub patterns: Vec<Option<DataId>>,
    pub origin: Origin,
    pub body: FlowId,
}

impl Data {
    pub fn inputs(&self) -> Vec<DataId> {
        match self {
            Data::Member(input, _) | Data::Unary(_, input) | Data::Pin(input) | Data::Wait(input) => vec![*input],
            Data::BuiltIn(_, args) => args.iter().map(|arg| arg.value).collect(),
            Data::Run { action, args } => [*action].into_iter().chain(args.iter().map(|arg| arg.value)).collect(),
            Data::Index(a, b) | Data::Binary(_, a, b) | Data::Repeat { item: a, count: b } => vec![*a, *b],
            Data::Choice(inputs) => inputs.to_vec(),
            Data::Items(inputs) => inputs.clone(),
            Data::Call { receiver, args, .. } => {
                receiver.iter().copied().chain(args.iter().map(|arg| arg.value)).collect()
            }
            Data::Text(parts) => {
                let value =
                    |part: &TextPart| if let TextPart::Value { value, .. } = part { Some(*value) } else { None };
                parts.iter().filter_map(value).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Clock {
    pub fn named(name: &str) -> Option<Clock> {
        [Clock::Frames, Clock::Seconds].into_iter().find(|clock| clock.name() == name)
    }

    pub fn name(self) -> &'static str {
        if self == Clock::Frames { "frames" } else { "seconds" }
    }
}

impl Binary {
    /// Each operator with its spelling and how tightly it binds.
    pub const ALL: [(&str, Binary, u8); 18] = [
        ("*", Binary::Arithmetic(Arithmetic::Multiply), 9),
        ("/", Binary::Arithmetic(Arithmetic::Divide), 9),
        ("%", Binary::Arithmetic(Arithmetic::Remainder), 9),
        ("+", Binary::Arithmetic(Arithmetic::Add), 8),
        ("-", Binary::Arithmetic(Arithmetic::Subtract), 8),
        ("<<", Binary::Arithmetic(Arithmetic::ShiftLeft), 7),
        (">>", Binary::Arithmetic(Arithmetic::ShiftRight), 7),
        ("&", Binary::Arithmetic(Arithmetic::BitAnd), 6),
        ("^", Binary::Arithmetic(Arithmetic::BitXor), 5),
        ("|", Binary::Arithmetic(Arithmetic::BitOr), 4),
        ("==", Binary::Compare(Compare::Equal), 3),
        ("!=", Binary::Compare(Compare::NotEqual), 3),
        ("<", Binary::Compare(Compare::Less), 3),
        ("<=", Binary::Compare(Compare::LessOrEqual), 3),
        (">", Binary::Compare(Compare::Greater), 3),
        (">=", Binary::Compare(Compare::GreaterOrEqual), 3),
        ("&&", Binary::And, 2),
        ("||", Binary::Or, 1),
    ];

    pub fn symbol(self) -> &'static str {
        Binary::ALL.iter().find(|(_, operator, _)| *operator == self).map_or("", |(symbol, ..)| symbol)
    }
}

impl Compare {
    pub fn is_equality(self) -> bool {
        matches!(self, Compare::Equal | Compare::NotEqual)
    }

    /// The same test with its sides swapped.
    pub fn mirrored(self) -> Compare {
        match self {
            Compare::Less => Compare::Greater,
            Compare::LessOrEqual => Compare::GreaterOrEqual,
            Compare::Greater => Compare::Less,
            Compare::GreaterOrEqual => Compare::LessOrEqual,
            equality => equality,
        }
    }
}
