//! Checking data nodes: literals, names, fields and indexes.

use super::body::Context;
use super::declarations::Decl;
use super::loose::{Form, Loose, Number};
use super::names::{ItemId, Wanted};
use super::{Checker, poison};
use crate::graph::{Data, DataId, ItemKind, TextPart, Word};
use crate::ir::{Expr, MemberRef, Op, Scalar, Type};
use crate::source::Origin;

impl Checker<'_> {
    /// Checks a data node as a value, which may have no type yet.
    pub(super) fn loose(&mut self, id: DataId) -> Loose {
        let value = self.value_or_nothing(id);
        if value.ty() == Some(Type::NOTHING) {
            let call = if let Data::Wait(call) = self.graph[id].kind { call } else { id };
            let name = if let Data::Call { name, .. } = &self.graph[call].kind { &name.text } else { "wait" };
            self.report.error("no_value", value.origin, format!("`{name}` gives no value to use"));
            return poison(value.origin).into();
        }
        value
    }

    pub(super) fn value_or_nothing(&mut self, id: DataId) -> Loose {
        let (node, origin) = (&self.graph[id], self.graph[id].origin);
        let form = match &node.kind {
            Data::Whole(value) => Form::Whole { value: *value, is_rounded: false },
            Data::Decimal(value) => Form::Decimal(*value),
            Data::Bool(value) => Form::Typed(Expr::scalar(Scalar::Bool(*value), origin)),
            Data::None => Form::Typed(Expr::scalar(Scalar::Object(0), origin)),
            Data::SelfObject => Form::Typed(Expr::leaf(Op::SelfObject, Type::OBJECT, origin)),
            Data::Reference(path) => Form::Typed(self.reference(path, origin)),
            Data::Text(parts) => self.text(parts, origin),
            Data::Name(name) => self.named_value(name).form,
            Data::Member(base, name) => self.member(*base, name, origin).form,
            Data::Index(base, index) => Form::Typed(self.index(*base, *index, origin)),
            Data::Call { receiver: None, name, args } => self.call(name, args, origin).form,
            Data::Call { receiver: Some(receiver), name, args } => {
                Form::Typed(self.method(*receiver, name, args, origin))
            }
            Data::BuiltIn(name, args) => self.built_in(name, args, origin).form,
            Data::Wait(call) => Form::Typed(self.run_action(*call, origin, false)),
            Data::Unary(operator, operand) => self.unary(*operator, *operand, origin).form,
            Data::Binary(operator, left, right) => {
                let (left, right) = (self.loose(*left), self.loose(*right));
                self.binary(*operator, left, right, origin).form
            }
            Data::Pin(source) => {
                let form = self.wired_value(*source);
                if let Form::Typed(value) = &form {
                    self.note(|findings| _ = findings.arrivals.insert(origin, value.ty));
                }
                return Loose { form, origin };
            }
            Data::Output { node, name } => {
                self.note_local_use(name, Some(*node));
                self.output(*node, name).form
            }
            Data::Broken | Data::Run { .. } => Form::Typed(poison(origin)),
            Data::Choice(inputs) => self.choice(*inputs, origin).form,
            Data::Items(items) => Form::Items(items.iter().map(|item| self.loose(*item)).collect()),
            Data::Repeat { item, count } => match (self.loose(*item), self.size(*count, 0)) {
                (item, Some(count)) => Form::Repeat(item.into(), count),
                (_, None) => Form::Typed(poison(origin)),
            },
        };
        match form {
            // What a name stands for is blamed where the name is used.
            Form::Typed(expr) => Expr { origin, ..expr }.into(),
            form => Loose { form, origin },
        }
    }

    /// The parts that a value adds to a text.
    pub(super) fn text_parts(&mut self, value: Loose) -> Vec<(Expr, Option<u32>)> {
        match value.form {
            Form::Text(parts) => parts,
            _ => vec![(self.settle(value), None)],
        }
    }

    /// A constant, global, param or var of the script at `part`.
    pub(super) fn declared_value(&mut self, id: ItemId, part: u32, name: &Word) -> Loose {
        let (origin, declared) = (name.origin, &self.items[id.0]);
        let (index, script, is_param) =
            (declared.index, declared.script, matches!(declared.item.kind, ItemKind::Param(_)));
        self.items[id.0].is_mentioned = true;
        match (self.resolve(id), script) {
            (Decl::Const(value), _) => Loose { origin, ..(*value).clone() },
            (Decl::Variable { ty, .. }, None) => Expr::leaf(Op::Global(index), ty, origin).into(),
            (Decl::Variable { ty, .. }, Some(script)) => {
                let member = MemberRef { script, part, index };
                Expr::leaf(if is_param { Op::Param(member) } else { Op::Var(member) }, ty, origin).into()
            }
            (Decl::Embed { .. }, _) => {
                let error =
                    self.report.error("wrong_kind", origin, format!("`{}` is an embed, not a value", name.text));
                error.help(format!("name one of its variables, as in `{}.count`", name.text));
                poison(origin).into()
            }
            _ => poison(origin).into(),
        }
    }

    /// Reports an initial value that reads a var or embed whose own turn has not come.
    pub(super) fn is_read_too_early(&mut self, id: ItemId, name: &Word) -> bool {
        let declared = &self.items[id.0];
        let has_a_turn =
            declared.script.is_some() && matches!(declared.item.kind, ItemKind::Var { .. } | ItemKind::Embed { .. });
        let is_early = has_a_turn && matches!(self.body.context, Context::Initial(var) if var <= id);
        if is_early {
            let error = self.report.error("used_too_early", name.origin, format!("`{}` has no value yet", name.text));
            error
                .note(declared.item.name.origin, "it gets its value here")
                .help("an initial value can use only the vars above it");
        }
        is_early
    }

    pub(super) fn integer(&mut self, id: DataId, what: &str) -> Expr {
        let value = self.loose(id);
        match value.number().map(Number::ty) {
            Some(Type::INT | Type::LONG) => self.settle(value),
            _ if value.is_unknown() => poison(value.origin),
            number => {
                let message = format!("{what} must be a whole number, but this is {}", self.describe_value(&value));
                let can_convert = number.is_some() || value.ty().is_some_and(|ty| self.is_enum(ty));
                let error = self.report.error("wrong_type", value.origin, message);
                if can_convert {
                    error.help("to convert it, write `int(…)`");
                }
                poison(value.origin)
            }
        }
    }

    pub(super) fn named_value(&mut self, name: &Word) -> Loose {
        self.note_local_use(name, None);
        if let Some(binding) = self.body.binding(&name.text) {
            binding.reads += 1;
            return Loose { origin: name.origin, ..(*binding.value).clone() };
        }
        match self.find_used(name, Wanted::Value) {
            Some(id) if self.is_read_too_early(id, name) => {}
            Some(id) => return self.declared_value(id, 0, name),
            None => {
                if let Some(action) = self.action_value(name) {
                    return action.into();
                }
                let locals = if self.report.errors() < 100 { self.body.visible_names() } else { Vec::new() };
                let others: Vec<&str> =
                    locals.iter().map(String::as_str).chain(["true", "false", "none", "self"]).collect();
                self.unknown_name(name, Wanted::Value, &others);
            }
        }
        poison(name.origin).into()
    }

    fn text(&mut self, parts: &[TextPart], origin: Origin) -> Form {
        match parts {
            [] => return Form::Literal("".into()),
            [TextPart::Literal(text)] => return Form::Literal(text.as_str().into()),
            _ => {}
        }
        let mut joined = Vec::new();
        for part in parts {
            match part {
                TextPart::Literal(text) => joined.push((self.text_constant(text, origin), None)),
                TextPart::Value { value, decimals: None } => {
                    let value = self.loose(*value);
                    joined.extend(self.text_parts(value));
                }
                TextPart::Value { value, decimals } => {
                    let value = self.value_of(*value, None);
                    if !value.ty.is_number() && !matches!(value.ty, Type::VEC3 | Type::UNKNOWN) {
                        let message = format!(
                            "only numbers and `vec3` have decimals, but this is `{}`",
                            self.type_name(value.ty)
                        );
                        self.report.error("wrong_type", value.origin, message);
                    }
                    joined.push((value, *decimals));
                }
            }
        }
        Form::Text(joined)
    }

    fn index(&mut self, base: DataId, index: DataId, origin: Origin) -> Expr {
        let base = self.value_of(base, None);
        let (base, index) = (self.as_image(base), self.integer(index, "an index"));
        let Some(items) = self.out.types.items(base.ty) else {
            if base.ty != Type::UNKNOWN {
                let message = format!("only arrays and lists have items, but this is `{}`", self.type_name(base.ty));
                self.report.error("wrong_type", base.origin, message);
            }
            return poison(origin);
        };
        match index.as_scalar().and_then(Scalar::as_whole) {
            Some(at) if !(0..items.capacity.into()).contains(&at) => {
                let message = format!("index {at} is never in range for `{}`", self.type_name(base.ty));
                self.report
                    .warning("index_out_of_range", index.origin, message)
                    .help(format!("its items are 0 to {}", items.capacity - 1));
            }
            Some(at) if !items.is_list => {
                return self.fold(Expr::new(Op::Field(at as u32 * items.stride), vec![base], items.item, origin));
            }
            _ => {}
        }
        self.fold(Expr::new(Op::Index, vec![base, index], items.item, origin))
    }

    fn choice(&mut self, [condition, chosen, otherwise]: [DataId; 3], origin: Origin) -> Loose {
        let condition = self.value_of(condition, Some(Type::BOOL));
        let (chosen, otherwise) = (self.loose(chosen), self.loose(otherwise));
        if let (Some(Scalar::Bool(holds)), Form::Whole { .. } | Form::Decimal(_) | Form::Literal(_)) =
            (condition.as_scalar(), &chosen.form)
            && std::mem::discriminant(&chosen.form) == std::mem::discriminant(&otherwise.form)
        {
            return if holds { chosen } else { otherwise };
        }
        let has_type = [&chosen, &otherwise].iter().any(|outcome| outcome.ty().is_some() && !self.is_text(outcome));
        let choice = Loose { form: Form::Choice((condition, chosen, otherwise).into()), origin };
        if has_type { self.settle(choice).into() } else { choice }
    }
}
