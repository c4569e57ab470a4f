//! The nodes of a behaviour tree. A child is flow that leads to one such node, at once.

use super::{Argument, Arm, DataId, FlowId, Word};

pub(crate) enum TreeNode {
    Check(DataId),
    /// A `Call` or `Run`, which is waited for if it takes time.
    Call(DataId),
    Do(FlowId),
    Succeed,
    Fail,
    KeepRunning,
    Parent {
        kind: Parent,
        args: Vec<Argument>,
        children: Vec<FlowId>,
    },
    /// Each child, with its weight unless that is 1.
    Random(Vec<(Option<DataId>, FlowId)>),
    ForEach {
        name: Word,
        items: DataId,
        child: FlowId,
    },
    /// Arms that have the very same body share one child.
    Match {
        value: DataId,
        arms: Vec<Arm>,
        is_reactive: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Parent {
    Sequence,
    Selector,
    ReactiveSequence,
    ReactiveSelector,
    MemorySequence,
    Parallel,
    Invert,
    AlwaysSucceed,
    AlwaysFail,
    Repeat,
    Retry,
    Timeout,
    Cooldown,
    Delay,
    Once,
}

impl Parent {
    /// Each with its words in text, and its type in a graph.
    pub const ALL: [(Parent, &str, &str); 15] = [
        (Parent::Sequence, "sequence", "sequence"),
        (Parent::Selector, "selector", "selector"),
        (Parent::ReactiveSequence, "reactive sequence", "reactive_sequence"),
        (Parent::ReactiveSelector, "reactive selector", "reactive_selector"),
        (Parent::MemorySequence, "memory sequence", "memory_sequence"),
        (Parent::Parallel, "parallel", "parallel"),
        (Parent::Invert, "invert", "invert"),
        (Parent::AlwaysSucceed, "always_succeed", "always_succeed"),
        (Parent::AlwaysFail, "always_fail", "always_fail"),
        (Parent::Repeat, "repeat", "repeater"),
        (Parent::Retry, "retry", "retry"),
        (Parent::Timeout, "timeout", "timeout"),
        (Parent::Cooldown, "cooldown", "cooldown"),
        (Parent::Delay, "delay", "delay"),
        (Parent::Once, "once", "once"),
    ];

    pub fn words(self) -> &'static str {
        Parent::ALL[self as usize].1
    }

    pub fn node_type(self) -> &'static str {
        Parent::ALL[self as usize].2
    }

    pub fn of_node_type(node_type: &str) -> Option<Parent> {
        Parent::ALL.iter().find(|(.., own)| *own == node_type).map(|&(kind, ..)| kind)
    }

    pub fn has_one_child(self) -> bool {
        self as usize > Parent::Parallel as usize
    }
}
