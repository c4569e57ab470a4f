//! Charging the budget for large values, in the IR, so that every back end stops at the same point.

use crate::ir::{Action, Exit, Expr, Op, Program, Rate, Step, Type, Types};
use crate::source::Origin;

pub(super) fn meter(program: &mut Program) {
    let Program { manifest, functions, .. } = program;
    for function in functions {
        function.inputs_mut().for_each(|input| input.visit_mut(&mut |node| meter_inputs(node, &manifest.types)));
        for block in &mut function.blocks {
            block.steps = std::mem::take(&mut block.steps)
                .into_iter()
                .flat_map(|step| meter_step(step, &manifest.types))
                .flatten()
                .collect();
            if let Exit::Return(Some(value)) = &mut block.exit {
                charge_for(value, &manifest.types);
            }
        }
    }
}

/// An instance's size is known only once its waits have their room.
pub(super) fn meter_spawns(program: &mut Program) {
    let scripts = &program.manifest.scripts;
    for block in program.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        let with_charge = |step: Step| match step.kind {
            Action::Spawn { script, .. } => [spend(scripts[script as usize].size, step.origin), Some(step)],
            _ => [None, Some(step)],
        };
        block.steps = std::mem::take(&mut block.steps).into_iter().flat_map(with_charge).flatten().collect();
    }
}

fn spend(bytes: u32, origin: Origin) -> Option<Step> {
    let cost = Some(Rate::COPY.cost(bytes)).filter(|&cost| cost > 0)?;
    Some(Step::plain(Action::Spend(cost), Vec::new(), origin))
}

fn charge_for(value: &mut Expr, types: &Types) {
    charge_at(Rate::COPY, value, types);
}

fn charge_at(rate: Rate, value: &mut Expr, types: &Types) {
    if types[value.ty].size > rate.free && value.kind != Op::Place {
        *value = value.take().wrapped(Op::Metered(rate));
    }
}

fn charge_for_printing(parts: &mut [Expr], types: &Types) {
    for part in parts {
        charge_at(if types.text_capacity(part.ty).is_some() { Rate::COPY } else { Rate::PRINT }, part, types);
    }
}

/// What is only looked into or passed by address is free, unless it has to be made first.
fn meter_inputs(node: &mut Expr, types: &Types) {
    let only_looks = match node.kind {
        Op::Field(_) | Op::Index | Op::Length | Op::Choice | Op::Call(_) | Op::Remote(_) | Op::Place => true,
        Op::Text(_) => return charge_for_printing(&mut node.args, types),
        Op::Convert => node.ty != Type::NAME && !node.narrows_text(types),
        _ => false,
    };
    charge_for_inputs(&mut node.args, only_looks, types);
}

fn charge_for_inputs(inputs: &mut [Expr], only_looks: bool, types: &Types) {
    let is_made = |input: &Expr| matches!(input.kind, Op::Build(_) | Op::Repeat(_));
    inputs.iter_mut().filter(|input| !only_looks || is_made(input)).for_each(|input| charge_for(input, types));
}

/// A step, after the one that pays for it if it needs one.
fn meter_step(mut step: Step, types: &Types) -> [Option<Step>; 2] {
    let origin = step.origin;
    let spend = |bytes: u32| spend(bytes, origin);
    let before = match (&step.kind, step.args.get(1).map(|value| &value.kind)) {
        (Action::Assign, Some(Op::Repeat(count))) => {
            let filled = count * types[step.args[1].args[0].ty].size;
            return [spend(filled), Some(step)];
        }
        (Action::Print(_), _) => {
            charge_for_printing(&mut step.args, types);
            return [None, Some(step)];
        }
        (Action::Fill, _) => spend(types[step.args[0].ty].size),
        (Action::Pop, _) => spend(types[step.ty].size),
        (Action::RemoveAt, _) => {
            let mut list = step.args[0].args[0].clone();
            charge_for(&mut list, types);
            matches!(list.kind, Op::Metered(_)).then(|| Step::plain(Action::Evaluate, vec![list], origin))
        }
        _ => None,
    };
    let only_looks = matches!(step.kind, Action::Bind | Action::Evaluate | Action::Call(_) | Action::Fill);
    charge_for_inputs(&mut step.args, only_looks, types);
    [before, Some(step)]
}
