//! Calls after a dot: the methods of strings, arrays and lists, and the functions of embeds and instances.

use super::members::Base;
use super::{CallKind, Checker, poison};
use crate::graph::{Argument, DataId, ItemKind, Word};
use crate::ir::{Action, Expr, Op, Scalar, Type};
use crate::source::Origin;

type Method = (&'static str, &'static [&'static str]);

const TEXT_METHODS: [Method; 1] = [("len", &[])];
const ARRAY_METHODS: [Method; 3] = [("len", &[]), ("contains", &["item"]), ("fill", &["item"])];
const LIST_METHODS: [Method; 6] = [
    ("len", &[]),
    ("contains", &["item"]),
    ("push", &["item"]),
    ("pop", &[]),
    ("remove_at", &["index"]),
    ("clear", &[]),
];

impl Checker<'_> {
    pub(super) fn method(&mut self, receiver: DataId, name: &Word, args: &[Argument], origin: Origin) -> Expr {
        let base = match self.base(receiver) {
            Base::Value(value) => self.settle(value),
            Base::Owner(owner)
                if name.text == "in_state" && !self.scripts[owner.script as usize].names.contains_key("in_state") =>
            {
                return self.in_state(Some(owner), name, args, origin);
            }
            Base::Owner(owner) => {
                match self
                    .member_of(owner.script, name, "function or query", |kind| matches!(kind, ItemKind::Function(_)))
                {
                    Some(id) => return self.call_function(id, Some(owner), name, args, origin),
                    None => poison(origin),
                }
            }
        };
        let Some(params) = self.method_params(&base, name) else {
            self.check_loosely(args);
            return poison(origin);
        };
        let Some((inputs, _)) = self.built_in_arguments(name, args, params, origin) else { return poison(origin) };
        let items = self.out.types.items(base.ty);
        let item = items.map_or(Type::UNKNOWN, |items| items.item);
        let (action, ty) = match (name.text.as_str(), items) {
            ("len", Some(items)) if !items.is_list => return self.array_length(base, items.capacity, origin),
            ("len", _) => return self.fold(Expr::new(Op::Length, vec![base], Type::INT, origin)),
            ("contains", _) => {
                return Expr::new(
                    Op::Contains,
                    vec![self.as_image(base), self.sought(inputs[0], item)],
                    Type::BOOL,
                    origin,
                );
            }
            ("push", _) => (Action::Push, Type::NOTHING),
            ("pop", _) => (Action::Pop, item),
            ("remove_at", _) => (Action::RemoveAt, Type::NOTHING),
            ("clear", _) => (Action::Clear, Type::NOTHING),
            _ => (Action::Fill, Type::NOTHING),
        };
        self.note_call(origin, CallKind::Changes);
        let place = self.writable(base, receiver).wrapped(Op::Place);
        let input = inputs.first().map(|&input| match action {
            Action::RemoveAt => self.integer(input, "an index"),
            _ => self.value_of(input, Some(item)),
        });
        let ty = if place.ty == Type::UNKNOWN { place.ty } else { ty };
        Expr::new(Op::Effect(action), std::iter::once(place).chain(input).collect(), ty, origin)
    }

    pub(super) fn methods_of(&self, ty: Type) -> &'static [Method] {
        match self.out.types.items(ty) {
            Some(items) if items.is_list => &LIST_METHODS,
            Some(_) => &ARRAY_METHODS,
            None if self.out.types.text_capacity(ty).is_some() => &TEXT_METHODS,
            None => &[],
        }
    }

    fn method_params(&mut self, base: &Expr, name: &Word) -> Option<&'static [&'static str]> {
        self.note_part(name, base.ty);
        let methods = (base.ty != Type::UNKNOWN).then(|| self.methods_of(base.ty))?;
        let found = methods.iter().find(|(method, _)| *method == name.text);
        if found.is_none() {
            let names: Vec<&str> = methods.iter().map(|(method, _)| *method).collect();
            let message = format!("`{}` has no method `{}`", self.type_name(base.ty), name.text);
            let help = match names[..] {
                [] => {
                    "only strings, arrays and lists have methods; `\"{x}\"` makes text, and `length(v)` is a function"
                        .into()
                }
                _ => format!("its methods are: {}", names.join(", ")),
            };
            self.report.error("unknown_method", name.origin, message).help(help).suggest(&name.text, names);
        }
        found.map(|(_, params)| *params)
    }

    /// The length of an array is a constant, but finding the array may still fault or call something.
    fn array_length(&mut self, array: Expr, count: u32, origin: Origin) -> Expr {
        let is_plain = !array.any(&|node| {
            !matches!(node.kind, Op::Field(_)) && !node.args.is_empty()
                || matches!(node.kind, Op::Call(_) | Op::Effect(_) | Op::Shared(_))
        });
        match is_plain || self.out.types.is_constant(&array) {
            true => Expr::scalar(Scalar::Int(count as i32), origin),
            false => Expr::new(Op::Length, vec![array], Type::INT, origin),
        }
    }

    /// Text is looked for whole: cutting it to the items' capacity could find the wrong one.
    fn sought(&mut self, input: DataId, item: Type) -> Expr {
        let value = self.loose(input);
        if self.is_text(&value) && self.out.types.text_capacity(item).is_some() {
            self.settle(value)
        } else {
            self.coerce(value, item)
        }
    }
}
