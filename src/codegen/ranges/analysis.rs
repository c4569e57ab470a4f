//! Walks down the dominator tree, narrowing values by the branches taken, until what comes round each loop is covered.

use super::interval::Interval;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, BlockCall, Function, Inst, InstructionData, Opcode, Value};

/// A function whose loops have not settled by then is left as it is.
const MAX_WALKS: usize = 6;

pub(super) enum Finding {
    /// A branch's condition is always this.
    Branches(bool),
    /// No operand is negative, so this cheaper operation gives the same.
    IsUnsigned(Opcode),
    /// A sum is compared with a constant, and does not overflow: comparing these two gives the same.
    Compares(Value, i64),
}

type ByValue<T> = Vec<T>;
/// What a branch tests, and whether that holds.
type Condition = (Value, bool);

pub(super) struct Analysis<'a> {
    function: &'a Function,
    /// The blocks in the order of a walk, each with its depth in the tree and the condition for reaching it.
    order: Vec<(Block, usize, Option<Condition>)>,
    position: Vec<usize>,
    ranges: ByValue<Interval>,
    /// What narrowing has replaced, to be put back on leaving the branch.
    replaced: Vec<(Value, Interval)>,
    /// For a block's parameter: what it is taken to get by edges back, and what it has got by those, and by the rest.
    assumed: ByValue<Option<Interval>>,
    returning: ByValue<Option<Interval>>,
    entering: ByValue<Option<Interval>>,
    is_reached: Vec<bool>,
    has_loop: bool,
    has_settled: bool,
    /// Only on the last walk, which alone leaves out edges that are never taken.
    findings: Option<Vec<(Inst, Finding)>>,
}

impl<'a> Analysis<'a> {
    pub fn findings(function: &'a Function) -> Vec<(Inst, Finding)> {
        let Some(mut analysis) = Analysis::new(function) else { return Vec::new() };
        if analysis.has_loop && !(0..MAX_WALKS).any(|_| analysis.walk()) {
            return Vec::new();
        }
        // What came round is all that can, and is narrower than what was assumed.
        analysis.assumed.clone_from(&analysis.returning);
        analysis.findings = Some(Vec::new());
        analysis.walk();
        analysis.findings.unwrap_or_default()
    }

    /// `None` if a loop has two ways in.
    fn new(function: &'a Function) -> Option<Analysis<'a>> {
        let flow = ControlFlowGraph::with_function(function);
        let (tree, blocks) = (DominatorTree::with_function(function, &flow), function.dfg.num_blocks());
        let mut children = vec![Vec::new(); blocks];
        for &block in tree.cfg_postorder() {
            tree.idom(block).into_iter().for_each(|parent| children[parent.as_u32() as usize].push(block));
        }
        let (mut order, mut position) = (Vec::new(), vec![usize::MAX; blocks]);
        let mut waiting = vec![(function.layout.entry_block()?, 0)];
        while let Some((block, depth)) = waiting.pop() {
            let mut ways = flow.pred_iter(block);
            let condition =
                ways.next().filter(|_| ways.next().is_none()).and_then(|way| match function.dfg.insts[way.inst] {
                    InstructionData::Brif { arg, blocks, .. } => {
                        let [if_true, if_false] = blocks.map(|call| call.block(&function.dfg.value_lists) == block);
                        (if_true != if_false).then_some((arg, if_true))
                    }
                    _ => None,
                });
            position[block.as_u32() as usize] = order.len();
            order.push((block, depth, condition));
            waiting.extend(children[block.as_u32() as usize].iter().map(|&child| (child, depth + 1)));
        }
        let mut has_loop = false;
        for (here, &(block, ..)) in order.iter().enumerate() {
            for target in flow.succ_iter(block).filter(|target| position[target.as_u32() as usize] <= here) {
                has_loop = tree.block_dominates(target, block).then_some(true)?;
            }
        }
        let values = function.dfg.num_values();
        Some(Analysis {
            function,
            order,
            position,
            ranges: vec![Interval::only(0); values],
            replaced: Vec::new(),
            assumed: vec![None; values],
            returning: vec![None; values],
            entering: vec![None; values],
            is_reached: vec![false; blocks],
            has_loop,
            has_settled: true,
            findings: None,
        })
    }

    /// Says whether every assumption held.
    fn walk(&mut self) -> bool {
        self.entering.fill(None);
        self.returning.fill(None);
        self.is_reached.fill(false);
        self.has_settled = true;
        let mut marks: Vec<usize> = Vec::new();
        for here in 0..self.order.len() {
            let (block, depth, condition) = self.order[here];
            marks.get(depth).copied().into_iter().for_each(|mark| self.put_back(mark));
            marks.truncate(depth);
            marks.push(self.replaced.len());
            if here > 0 && !self.is_reached[block.as_u32() as usize] {
                continue;
            }
            for &param in self.function.dfg.block_params(block) {
                let at = param.as_u32() as usize;
                self.ranges[at] = self.entering[at].map_or(self.all(param), |range| joined(self.assumed[at], range));
                self.entering[at] = Some(self.ranges[at]);
            }
            condition.into_iter().for_each(|(condition, holds)| self.narrow(condition, holds));
            self.function.layout.block_insts(block).for_each(|instruction| self.instruction(instruction, here));
        }
        self.put_back(0);
        self.has_settled
    }

    fn instruction(&mut self, instruction: Inst, here: usize) {
        let dfg = &self.function.dfg;
        for &result in dfg.inst_results(instruction) {
            let all = self.all(result);
            let range = dfg.value_type(result).is_int().then(|| self.evaluate(instruction, result)).flatten();
            self.ranges[result.as_u32() as usize] = range.filter(|&range| all.covers(range)).unwrap_or(all);
        }
        let InstructionData::Brif { arg, blocks, .. } = dfg.insts[instruction] else {
            let calls = dfg.insts[instruction].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
            return calls.iter().for_each(|&call| self.follow(call, here));
        };
        let range = self.range(arg);
        let known = [(true, !range.covers(Interval::only(0))), (false, range == Interval::only(0))];
        let known =
            known.into_iter().find_map(|(holds, is_so)| is_so.then_some(holds)).filter(|_| self.findings.is_some());
        known.into_iter().for_each(|holds| self.note(instruction, Finding::Branches(holds)));
        for (call, holds) in blocks.into_iter().zip([true, false]).filter(|&(_, holds)| known != Some(!holds)) {
            let mark = self.replaced.len();
            if call.len(&dfg.value_lists) > 0 {
                self.narrow(arg, holds);
            }
            self.follow(call, here);
            self.put_back(mark);
        }
    }

    /// `None` for anything of the type.
    fn evaluate(&mut self, instruction: Inst, result: Value) -> Option<Interval> {
        let (data, bits) = (self.function.dfg.insts[instruction], self.function.dfg.value_type(result).bits());
        let natural_to = |high: i64| Some(Interval { low: 0, high });
        match data {
            InstructionData::UnaryImm { imm, .. } => Some(Interval::only(imm.bits() << (64 - bits) >> (64 - bits))),
            InstructionData::IntCompare { cond, args: [a, b], .. } => {
                // In a loop it would keep a counter's old value alive.
                let shorter =
                    self.range(b).as_constant().filter(|_| !self.has_loop).and_then(|b| self.without_offsets(a, b));
                shorter
                    .into_iter()
                    .for_each(|(value, constant)| self.note(instruction, Finding::Compares(value, constant)));
                Some(self.range(a).compared(cond, self.range(b)))
            }
            InstructionData::FloatCompare { .. } => natural_to(1),
            InstructionData::Ternary { opcode: Opcode::Select, args: [_, a, b] } => {
                Some(self.range(a).or(self.range(b)))
            }
            InstructionData::Unary { opcode, arg } => match (opcode, self.range(arg)) {
                (Opcode::Sextend, range) if range.is_natural() => {
                    self.note(instruction, Finding::IsUnsigned(Opcode::Uextend));
                    Some(range)
                }
                (Opcode::Sextend | Opcode::Ireduce, range) => Some(range),
                (Opcode::Uextend | Opcode::Iabs, range) if range.is_natural() => Some(range),
                _ => None,
            },
            InstructionData::Binary { opcode, args: [a, b] } => {
                let (a, b) = (self.range(a), self.range(b));
                let is_shift = b.as_constant().is_some_and(|count| (0..i64::from(bits) - 1).contains(&count));
                if matches!(opcode, Opcode::Sdiv | Opcode::Srem) && a.is_natural() && b.low > 0 {
                    let unsigned = if opcode == Opcode::Sdiv { Opcode::Udiv } else { Opcode::Urem };
                    self.note(instruction, Finding::IsUnsigned(unsigned));
                }
                match opcode {
                    Opcode::Iadd => a.combined(b, i64::checked_add),
                    Opcode::Isub => a.combined(b, i64::checked_sub),
                    Opcode::Imul => a.combined(b, i64::checked_mul),
                    Opcode::Sdiv if b.low > 0 => a.combined(b, i64::checked_div),
                    Opcode::Srem if b.low > 0 => {
                        Some(Interval { low: if a.is_natural() { 0 } else { 1 - b.high }, high: b.high - 1 })
                    }
                    Opcode::Sshr if is_shift => a.combined(b, |value, count| Some(value >> count)),
                    Opcode::Ishl if is_shift => a.combined(b, |value, count| value.checked_mul(1 << count)),
                    Opcode::Band => {
                        natural_to([a, b].into_iter().filter(|mask| mask.is_natural()).map(|mask| mask.high).min()?)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Moves the constants that were added to a value over to the other side of a comparison. It keeps to numbers that
    /// are not negative, for which signed and unsigned are the same.
    fn without_offsets(&self, sum: Value, constant: i64) -> Option<(Value, i64)> {
        let dfg = &self.function.dfg;
        let peel = |&(sum, constant): &(Value, i64)| {
            let InstructionData::Binary { opcode, args: [value, offset] } = dfg.insts[dfg.value_def(sum).inst()?]
            else {
                return None;
            };
            let offset = self.range(offset).as_constant()?;
            let offset = match opcode {
                Opcode::Iadd => offset,
                Opcode::Isub => offset.checked_neg()?,
                _ => return None,
            };
            let sums = self.range(value).combined(Interval::only(offset), i64::checked_add)?;
            let moved = constant.checked_sub(offset)?;
            let all = [sums, self.range(value), Interval::only(constant), Interval::only(moved)];
            all.iter().all(|&range| range.is_natural() && self.all(sum).covers(range)).then_some((value, moved))
        };
        std::iter::successors(peel(&(sum, constant)), peel).take(8).last()
    }

    fn follow(&mut self, call: BlockCall, here: usize) {
        let dfg = &self.function.dfg;
        let target = call.block(&dfg.value_lists);
        let leads_back = self.position[target.as_u32() as usize] <= here;
        self.is_reached[target.as_u32() as usize] = true;
        for (&param, arg) in dfg.block_params(target).iter().zip(call.args(&dfg.value_lists)) {
            let (at, range) = (param.as_u32() as usize, arg.as_value().map_or(self.all(param), |arg| self.range(arg)));
            if !leads_back {
                self.entering[at] = Some(joined(self.entering[at], range));
                continue;
            }
            self.returning[at] = Some(joined(self.returning[at], range));
            if let Some(taken) = self.entering[at].filter(|taken| !taken.covers(range)) {
                self.assumed[at] = Some(joined(self.assumed[at], taken.widened(range, self.all(param))));
                self.has_settled = false;
            }
        }
    }

    /// Takes what follows from a condition. Where it cannot be so, the code is dead and nothing need be taken.
    fn narrow(&mut self, condition: Value, holds: bool) {
        let definition = self.function.dfg.value_def(condition).inst().map(|it| self.function.dfg.insts[it]);
        let Some(InstructionData::IntCompare { cond, args: [a, b], .. }) = definition else { return };
        let test: IntCC = if holds { cond } else { cond.complement() };
        for (value, test, other) in [(a, test, b), (b, test.swap_args(), a)] {
            if let Some(narrower) = self.range(value).passing(test, self.range(other)) {
                self.replaced.push((value, std::mem::replace(&mut self.ranges[value.as_u32() as usize], narrower)));
            }
        }
    }

    fn put_back(&mut self, mark: usize) {
        self.replaced.drain(mark..).rev().for_each(|(value, range)| self.ranges[value.as_u32() as usize] = range);
    }

    fn note(&mut self, instruction: Inst, finding: Finding) {
        if let Some(findings) = &mut self.findings {
            findings.push((instruction, finding));
        }
    }

    fn range(&self, value: Value) -> Interval {
        self.ranges[value.as_u32() as usize]
    }

    fn all(&self, value: Value) -> Interval {
        Interval::all(self.function.dfg.value_type(value))
    }
}

fn joined(earlier: Option<Interval>, range: Interval) -> Interval {
    earlier.map_or(range, |earlier| earlier.or(range))
}
