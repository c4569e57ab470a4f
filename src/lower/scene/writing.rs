//! Short ways to make the statements that a scene is compiled to.

use super::own_name;
use crate::graph::{
    Argument, Arithmetic, Binary, Compare, Data, DataId, Declaration, Flow, FlowId, Passing, Unary, Variable, Word,
};
use crate::lower::Lowering;
use crate::source::Origin;

impl Lowering<'_> {
    pub(super) fn block(&mut self, statements: Vec<FlowId>, origin: Origin) -> FlowId {
        self.graph.add_flow(Flow::Block(statements), origin)
    }

    pub(super) fn declare(&mut self, name: &str, value: Data, origin: Origin) -> FlowId {
        let variable = Variable { ty: None, value: Some(self.graph.add_data(value, origin)), ..Variable::default() };
        self.graph.add_flow(Flow::Declare { kind: Declaration::Var, name: own_name(name, origin), variable }, origin)
    }

    pub(super) fn get(&mut self, name: &str, origin: Origin) -> DataId {
        self.graph.add_data(Data::Name(own_name(name, origin)), origin)
    }

    pub(super) fn set(&mut self, name: &str, operator: Option<Arithmetic>, value: Data, origin: Origin) -> FlowId {
        let (target, value) = (self.get(name, origin), self.graph.add_data(value, origin));
        self.graph.add_flow(Flow::Assign { target, operator, value }, origin)
    }

    pub(super) fn raise(&mut self, flag: &str, origin: Origin) -> FlowId {
        self.set(flag, None, Data::Bool(true), origin)
    }

    pub(super) fn count(&mut self, name: &str, by: i128, origin: Origin) -> FlowId {
        self.set(name, Some(Arithmetic::Add), Data::Whole(by), origin)
    }

    pub(super) fn compare(&mut self, name: &str, test: Compare, value: Data, origin: Origin) -> DataId {
        let sides = [self.get(name, origin), self.graph.add_data(value, origin)];
        self.graph.add_data(Data::Binary(Binary::Compare(test), sides[0], sides[1]), origin)
    }

    pub(super) fn not(&mut self, condition: DataId, origin: Origin) -> DataId {
        self.graph.add_data(Data::Unary(Unary::Not, condition), origin)
    }

    pub(super) fn when(&mut self, condition: DataId, statements: Vec<FlowId>, origin: Origin) -> FlowId {
        let arms = vec![(condition, self.block(statements, origin))];
        self.graph.add_flow(Flow::If { arms, otherwise: None }, origin)
    }

    /// Raises a flag and runs the statements, unless it is raised already.
    pub(super) fn once(&mut self, flag: &str, mut statements: Vec<FlowId>, origin: Origin) -> FlowId {
        let is_raised = self.get(flag, origin);
        statements.insert(0, self.raise(flag, origin));
        let is_first = self.not(is_raised, origin);
        self.when(is_first, statements, origin)
    }

    /// The host is shown the wait only if it has a meaning.
    pub(super) fn wait_for_flag(&mut self, flag: &str, meaning: &str, origin: Origin) -> FlowId {
        let flag = self.get(flag, origin);
        self.graph.add_flow(Flow::WaitFlag(Word { text: meaning.into(), origin }, flag), origin)
    }

    pub(super) fn tracks(&mut self, is_race: bool, tracks: Vec<FlowId>, origin: Origin) -> FlowId {
        self.graph
            .add_flow(Flow::Tracks { is_race, tracks: tracks.into_iter().map(|track| (None, track)).collect() }, origin)
    }
}

pub(super) fn built_in(name: &str, args: &[DataId], origin: Origin) -> Data {
    Data::BuiltIn(Word { text: name.into(), origin }, args.iter().copied().map(argument).collect())
}

pub(super) fn argument(value: DataId) -> Argument {
    Argument { name: None, passing: Passing::Value, value }
}
