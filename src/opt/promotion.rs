//! Keeping variables and the lengths of lists in registers while a loop runs.
//!
//! Every write still goes to memory as well, so nothing needs storing when the loop ends, faults or is cancelled.

use super::effects::Effects;
use super::loops::Loop;
use crate::ir::{Expr, Function, LocalKind, Op, Program, Step, Type};

/// More would only be spilled.
const MAX_PROMOTED: usize = 8;

pub(super) fn promote(program: &Program, function: &mut Function, inner: &Loop) {
    let (effects, mut reads) = (Effects::of(program, function, inner), Vec::new());
    inner.inputs(function).for_each(|input| find_reads(program, &effects, input, &mut reads));
    let register = |read: Expr| (function.add_local(LocalKind::Register, read.ty, read.origin), read);
    let promoted: Vec<(Expr, Expr)> = reads.into_iter().map(register).collect();
    let load = |(register, read): &(Expr, Expr)| Step::assign(register.clone(), read.clone());
    function.block_mut(inner.entrance).steps.extend(promoted.iter().map(load));

    for &id in &inner.blocks {
        let block = function.block_mut(id);
        block.inputs_mut().for_each(|input| use_registers(program, &effects, input, &promoted));
        for mut step in std::mem::take(&mut block.steps) {
            let places = || step.args.iter().filter(|arg| arg.kind == Op::Place).map(|place| &place.args[0]);
            let written: Vec<&(Expr, Expr)> =
                promoted.iter().filter(|(_, read)| places().any(|place| place.is_same_as(place_of(read)))).collect();
            match (step.as_assignment(), &written[..]) {
                (Some(_), [(register, read)]) if read.kind != Op::Length => {
                    let value = std::mem::replace(&mut step.args[1], register.clone());
                    block.steps.extend([Step::assign(register.clone(), value), step]);
                }
                _ => block.steps.extend([step].into_iter().chain(written.into_iter().map(load))),
            }
        }
    }
}

fn place_of(read: &Expr) -> &Expr {
    if read.kind == Op::Length { &read.args[0] } else { read }
}

/// The length that an `Index` into a list checks.
fn length_checked(program: &Program, node: &Expr) -> Option<Expr> {
    let list = node.args.first().filter(|_| node.kind == Op::Index)?;
    let length = || Expr::new(Op::Length, vec![list.clone()], Type::INT, node.origin);
    program.types().items(list.ty)?.is_list.then(length)
}

/// The inputs that are read as values, and as the running instance.
fn inputs_read(node: &Expr) -> std::ops::Range<usize> {
    match node.kind {
        Op::Place => 0..0,
        Op::Remote(_) => 0..1,
        _ => 0..node.args.len(),
    }
}

fn find_reads(program: &Program, effects: &Effects<'_>, node: &Expr, reads: &mut Vec<Expr>) {
    let length = length_checked(program, node);
    let (read, types) = (length.as_ref().unwrap_or(node), program.types());
    let place = place_of(read);
    let is_load = match read.kind {
        Op::Length => types.items(place.ty).is_some_and(|items| items.is_list),
        _ => !types.is_aggregate(read.ty) && !effects.is_register(read.root()),
    };
    let is_promotable = is_load
        && effects.stays_put(place)
        && effects.writers_of(read).is_some_and(|mut writers| {
            // A step's result is not among its places, which are all that `promote` looks at.
            writers.all(|writer| writer.is_same_as(place) && !is_result(writer, effects))
        });
    if is_promotable && reads.len() < MAX_PROMOTED && !reads.iter().any(|known| known.is_same_as(read)) {
        reads.push(read.clone());
    }
    if !is_promotable || length.is_some() {
        node.args[inputs_read(node)].iter().for_each(|arg| find_reads(program, effects, arg, reads));
    }
}

fn is_result(writer: &Expr, effects: &Effects<'_>) -> bool {
    writer.as_local().is_some_and(|local| effects.results.contains(&local))
}

fn use_registers(program: &Program, effects: &Effects<'_>, node: &mut Expr, promoted: &[(Expr, Expr)]) {
    let register = |read: &Expr| promoted.iter().find(|(_, known)| known.is_same_as(read)).map(|pair| pair.0.clone());
    let array = node.args.first().filter(|array| node.kind == Op::Length && effects.stays_put(array));
    let array = array.and_then(|array| program.types().items(array.ty)).filter(|items| !items.is_list);
    if let Some(known) = array.map(|items| node.number(items.capacity.into())).or_else(|| register(node)) {
        *node = known;
        return;
    }
    let (length, inputs) = (length_checked(program, node).and_then(|length| register(&length)), inputs_read(node));
    node.args[inputs].iter_mut().for_each(|arg| use_registers(program, effects, arg, promoted));
    node.args.extend(length);
}
