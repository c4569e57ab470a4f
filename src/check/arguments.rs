//! Matching arguments to parameters: by position, then by name, then defaults.

use super::declarations::Param;
use super::{Checker, poison};
use crate::graph::{Argument, DataId, Passing, Word};
use crate::ir::{Expr, Op, Type};
use crate::source::Origin;
use std::collections::HashMap;

/// A parameter, as far as matching goes.
struct Slot<'a> {
    name: &'a str,
    is_optional: bool,
}

/// The argument for each parameter, and the positions of those given in the order that they were written.
type Arranged<'a> = (Vec<Option<&'a Argument>>, Vec<u32>);

impl Checker<'_> {
    /// A value for each parameter, and the order to evaluate them in; `None` after an error.
    pub(super) fn arguments(
        &mut self,
        callee: &Word,
        args: &[Argument],
        params: &[Param],
        declared: Option<Origin>,
        origin: Origin,
    ) -> Option<(Vec<Expr>, Vec<u32>)> {
        self.note_arguments(args, params);
        let slots: Vec<Slot<'_>> =
            params.iter().map(|param| Slot { name: &param.name, is_optional: param.default.is_some() }).collect();
        let (given, mut order) = self.arrange(callee, args, &slots, declared, origin)?;
        order.extend((0..).zip(&given).filter(|(_, arg)| arg.is_none()).map(|(position, _)| position));
        let value = |(arg, param): (Option<&Argument>, &Param)| match (arg, &param.default) {
            (Some(arg), _) => self.argument(callee, arg, param),
            (None, default) => Expr { origin, ..default.clone().unwrap_or(poison(origin)) },
        };
        Some((given.into_iter().zip(params).map(value).collect(), order))
    }

    /// The arguments of a built-in, none of which is optional or a `ref`, and their order.
    pub(super) fn built_in_arguments(
        &mut self,
        callee: &Word,
        args: &[Argument],
        names: &[&str],
        origin: Origin,
    ) -> Option<(Vec<DataId>, Vec<u32>)> {
        let slots: Vec<Slot<'_>> = names.iter().map(|name| Slot { name, is_optional: false }).collect();
        let (given, order) = self.arrange(callee, args, &slots, None, origin)?;
        args.iter().filter(|arg| arg.passing == Passing::Ref).for_each(|arg| self.needless_ref(callee, arg));
        Some((given.into_iter().flatten().map(|arg| arg.value).collect(), order))
    }

    /// Checks the arguments of something that has an error, for errors of their own.
    pub(super) fn check_loosely(&mut self, args: &[Argument]) {
        args.iter().for_each(|arg| _ = self.loose(arg.value));
    }

    fn arrange<'a>(
        &mut self,
        callee: &Word,
        args: &'a [Argument],
        slots: &[Slot<'_>],
        declared: Option<Origin>,
        origin: Origin,
    ) -> Option<Arranged<'a>> {
        let (mut given, mut order, errors) = (vec![None; slots.len()], Vec::new(), self.report.errors());
        let (callee, mut by_name) = (&callee.text, None);
        let index = || -> HashMap<&str, usize> { slots.iter().map(|slot| slot.name).zip(0..).collect() };
        for (position, arg) in args.iter().enumerate() {
            let at = arg.name.as_ref().map_or(self.graph[arg.value].origin, |name| name.origin);
            let slot = match &arg.name {
                Some(name) => by_name.get_or_insert_with(index).get(name.text.as_str()).copied(),
                None if position > 0 && args[position - 1].name.is_some() => {
                    self.report.error("bad_arguments", at, "an argument with no name cannot follow one with a name");
                    break;
                }
                None => Some(position).filter(|&position| position < slots.len()),
            };
            match (slot, &arg.name) {
                (Some(slot), _) if given[slot].replace(arg).is_none() => order.push(slot as u32),
                (Some(slot), _) => {
                    _ = self.report.error("bad_arguments", at, format!("`{}` is given twice", slots[slot].name))
                }
                (None, Some(name)) => {
                    let error =
                        self.report.error("bad_arguments", at, format!("`{callee}` has nothing named `{}`", name.text));
                    error.help(takes(callee, slots)).suggest(&name.text, slots.iter().map(|slot| slot.name));
                }
                (None, None) => {
                    let error = self.report.error("bad_arguments", at, format!("too many arguments for `{callee}`"));
                    error.label("one too many").help(takes(callee, slots));
                    break;
                }
            }
        }
        let missing = slots.iter().zip(&given).filter(|(slot, arg)| arg.is_none() && !slot.is_optional);
        let missing: Vec<String> = missing.map(|(slot, _)| format!("`{}`", slot.name)).collect();
        if self.report.errors() == errors && !missing.is_empty() {
            let error = self.report.error(
                "bad_arguments",
                origin,
                format!("`{callee}` needs a value for {}", missing.join(" and ")),
            );
            match declared {
                Some(declared) => error.note(declared, "declared here"),
                None => error.help(takes(callee, slots)),
            };
        }
        if self.report.errors() > errors {
            self.check_loosely(args);
            return None;
        }
        order[args.iter().filter(|arg| arg.passing != Passing::Pin).count()..].sort_unstable();
        self.note(|findings| {
            let pairs = given.iter().zip(slots).zip(0..);
            let pairs = pairs.filter_map(|((arg, slot), position)| Some(((*arg)?.value, (position, slot.name.into()))));
            findings.parameters.extend(pairs);
        });
        Some((given, order))
    }

    fn argument(&mut self, callee: &Word, arg: &Argument, param: &Param) -> Expr {
        let origin = self.graph[arg.value].origin;
        let by_ref = arg.passing == Passing::Ref || arg.passing != Passing::Value && param.by_ref;
        match (by_ref, param.by_ref) {
            (false, false) => {
                let value = match origin.scene() {
                    Some(_) => self.placed_value(arg.value, param.ty),
                    None => self.value_of(arg.value, Some(param.ty)),
                };
                self.require_kind(&value, param.kind.as_deref());
                return value;
            }
            (true, false) => self.needless_ref(callee, arg),
            (false, true) => {
                let error =
                    self.report.error("bad_ref", origin, format!("`{}` changes its `{}`", callee.text, param.name));
                error.help("to allow that, write `ref` before the argument");
            }
            (true, true) => {
                let place = self.place(arg.value);
                if place.ty == param.ty {
                    return place.wrapped(Op::Place);
                }
                if place.ty != Type::UNKNOWN && param.ty != Type::UNKNOWN {
                    let (wanted, found) = (self.type_name(param.ty), self.type_name(place.ty));
                    self.report.error(
                        "wrong_type",
                        origin,
                        format!("this `ref` must be exactly `{wanted}`, but it is `{found}`"),
                    );
                }
                return poison(origin);
            }
        }
        self.loose(arg.value);
        poison(origin)
    }

    fn needless_ref(&mut self, callee: &Word, arg: &Argument) {
        let error = self.report.error(
            "bad_ref",
            self.graph[arg.value].origin,
            format!("`{}` takes no `ref` here", callee.text),
        );
        error.help("remove `ref`");
    }
}

fn takes(callee: &str, slots: &[Slot<'_>]) -> String {
    match slots {
        [] => format!("`{callee}` takes no arguments"),
        _ => format!("`{callee}` takes ({})", slots.iter().map(|slot| slot.name).collect::<Vec<_>>().join(", ")),
    }
}
