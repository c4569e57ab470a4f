//! Action types. Each is an enum of `none` and the actions marked with it, and running a value is a switch.

use super::actions::Awaited;
use super::body::{Body, Context};
use super::declarations::{Decl, Param, Signature};
use super::loose::{Form, Loose};
use super::names::{ItemId, Wanted, describe};
use super::{CallKind, Checker, poison};
use crate::graph::{Argument, ItemKind, Word};
use crate::ir::{Callee, Exit, Expr, Function, FunctionId, LocalKind, Op, Scalar, Shape, Type};
use crate::source::Origin;
use cuewire_runtime::Name;
use std::rc::Rc;

pub(super) struct ActionType {
    id: ItemId,
    actions: Vec<ItemId>,
    /// These two are made when first needed. Its parameters may be of the type itself.
    signature: Option<Rc<Signature>>,
    lookup: Option<FunctionId>,
}

impl Checker<'_> {
    pub(super) fn declare_action_type(&mut self, id: ItemId) -> Type {
        let name = &self.items[id.0].item.name.text;
        let actions = self.marked_actions.remove(name.as_str()).unwrap_or_default();
        let names = actions.iter().map(|action| self.items[action.0].item.name.text.clone());
        let shape = Shape::Enum { name: name.clone(), variants: ["none".into()].into_iter().chain(names).collect() };
        let ty = self.out.types.declare(shape, Vec::new());
        self.action_types.insert(ty, ActionType { id, actions, signature: None, lookup: None });
        ty
    }

    pub(super) fn signature_of_type(&mut self, ty: Type) -> Option<Rc<Signature>> {
        let ActionType { id, signature, .. } = self.action_types.get(&ty)?;
        let item = self.items[id.0].item;
        let (None, ItemKind::ActionType(declared)) = (signature, &item.kind) else { return signature.clone() };
        let outer = std::mem::replace(&mut self.body, Body::new(Context::Constant, None));
        let signature = self.signature(&item.name, FunctionId(u32::MAX), declared);
        self.body = outer;
        Some(self.action_types.get_mut(&ty)?.signature.insert(signature.into()).clone())
    }

    /// Checks that an action can stand for the type that it is marked with.
    pub(super) fn check_mark(&mut self, id: ItemId, action: &Signature, mark: &Word) {
        if self.items[id.0].script.is_some() {
            let error = self.report.error("misplaced", mark.origin, "only a top-level action can be of an action type");
            error.help("any script may run a value of the type, so it cannot use this script's variables");
            return;
        }
        let Some(declared) = self.find_used(mark, Wanted::Type) else {
            return self.unknown_name(mark, Wanted::Type, &[]);
        };
        let wanted = match self.resolve(declared) {
            Decl::ActionType(ty) => self.signature_of_type(ty),
            Decl::Broken => None,
            _ => {
                let message =
                    format!("`{}` is {}, not an action type", mark.text, describe(&self.items[declared.0].item.kind));
                self.report.error("wrong_kind", mark.origin, message);
                None
            }
        };
        if let Some(wanted) = wanted.filter(|wanted| !fits(action, wanted)) {
            let param =
                |param: &Param| format!("{}{}", if param.by_ref { "ref " } else { "" }, self.type_name(param.ty));
            let params: Vec<String> = wanted.params.iter().map(param).collect();
            let result = if wanted.result == Type::NOTHING {
                "nothing".into()
            } else {
                format!("`{}`", self.type_name(wanted.result))
            };
            let message =
                format!("an action of the type `{}` must take ({}) and give {result}", mark.text, params.join(", "));
            self.report.error("wrong_type", mark.origin, message).note(wanted.origin, "declared here");
        }
    }

    /// An action's name as a value; `None` unless it is marked with a type.
    pub(super) fn action_value(&mut self, name: &Word) -> Option<Expr> {
        let id = self.find_used(name, Wanted::Callable)?;
        let ItemKind::Function(action) = &self.items[id.0].item.kind else { return None };
        let ty = self.top_level.get(action.implements.as_ref()?.text.as_str()).copied().map(|ty| self.resolve(ty));
        let Some(Decl::ActionType(ty)) = ty else { return Some(poison(name.origin)) };
        let position = self.out.types.position(ty, &name.text);
        Some(position.map_or(poison(name.origin), |position| Expr { ty, ..Expr::int(position as u32, name.origin) }))
    }

    /// The order of an action type's values changes whenever an action is added, so no script can see it.
    pub(super) fn is_enum(&self, ty: Type) -> bool {
        self.out.types.variants(ty).is_some() && !self.action_types.contains_key(&ty)
    }

    /// `none` is an object, unless it meets a value of an action type.
    pub(super) fn is_none_of(&self, value: &Loose, ty: Type) -> bool {
        matches!(&value.form, Form::Typed(Expr { kind: Op::Scalar(Scalar::Object(0)), .. }))
            && self.action_types.contains_key(&ty)
    }

    /// `Combat(n)`.
    pub(super) fn look_up_action(&mut self, ty: Type, name: &Word, args: &[Argument], origin: Origin) -> Expr {
        let param = Param::plain("name", Type::NAME, None);
        let Some((args, _)) = self.arguments(name, args, &[param], None, origin) else { return poison(origin) };
        let names = self.out.types.variants(ty).unwrap_or_default().iter().zip(0..).skip(1);
        let mut cases =
            names.map(|(name, position)| (Name::new(name).0 as i64, Expr { ty, ..Expr::int(position, origin) }));
        if let Some(bits) = args[0].as_whole() {
            return cases.find(|(name, _)| *name == bits).map_or(self.zero(ty, origin), |(_, action)| action);
        }
        let function = self.action_types[&ty].lookup.ok_or_else(|| cases.collect());
        let function = function.unwrap_or_else(|cases| self.add_lookup(ty, cases, origin));
        Expr::new(Op::Call(Callee::plain(function)), args, ty, origin)
    }

    pub(super) fn run_value(&mut self, value: Expr, awaited: Awaited<'_>) -> Expr {
        let Awaited { args, call, origin, .. } = awaited;
        self.note_call(call, CallKind::Runs);
        let Some(signature) = self.signature_to_run(&value) else {
            self.check_loosely(args);
            return poison(origin);
        };
        let value = if self.body.can_take_time() { self.snapshot(value) } else { value };
        let Some(values) = self.fixed_arguments(&signature, awaited) else { return poison(origin) };
        let (result, actions) =
            (self.result_room(signature.result, origin), self.action_types[&value.ty].actions.clone());
        let cases: Vec<_> = (1..=actions.len() as i64).map(|position| (position, self.body.new_block())).collect();
        let (otherwise, after) = (self.body.new_block(), self.body.new_block());
        self.body.leave(Exit::Switch { value, cases: cases.clone(), otherwise }, otherwise);
        result.iter().for_each(|room| self.assign(room.clone(), self.zero(room.ty, origin), origin));
        for (id, (_, block)) in actions.into_iter().zip(cases) {
            self.body.leave(Exit::Jump(after), block);
            if let Decl::Function(action) = self.resolve(id)
                && fits(&action, &signature)
                && self.may_repeat(values.len() + 1, origin)
            {
                self.start_action(&action, 0, &values, result.as_ref(), awaited);
            }
        }
        self.body.flow_into(after);
        result.unwrap_or(Expr::leaf(Op::Zero, Type::NOTHING, origin))
    }

    pub(super) fn signature_to_run(&mut self, value: &Expr) -> Option<Rc<Signature>> {
        let signature = self.signature_of_type(value.ty);
        if signature.is_none() && value.ty != Type::UNKNOWN {
            let message = format!("only an action can be waited for, but this is `{}`", self.type_name(value.ty));
            self.report.error("wrong_type", value.origin, message);
        }
        signature
    }

    fn add_lookup(&mut self, ty: Type, cases: Vec<(i64, Expr)>, origin: Origin) -> FunctionId {
        let mut body = Body::new(Context::Query, None);
        let name = body.new_local(&self.out.types, "name", Type::NAME, LocalKind::Param { needs_object: false });
        let cases =
            cases.into_iter().map(|(bits, action)| (bits, body.block_with(Exit::Return(Some(action))))).collect();
        let otherwise = body.block_with(Exit::Return(Some(self.zero(ty, origin))));
        body.leave_for_good(Exit::Switch { value: body.read(name, origin), cases, otherwise });
        let query = body.finish(Function { param_count: 1, ..Function::new(self.type_name(ty), origin, ty) });
        let function = self.add_function(query);
        self.out.top_level.push(function);
        self.action_types.entry(ty).and_modify(|action_type| action_type.lookup = Some(function));
        function
    }
}

fn fits(action: &Signature, wanted: &Signature) -> bool {
    let is_same = |a: Type, b: Type| a == b || a == Type::UNKNOWN || b == Type::UNKNOWN;
    let mut pairs = action.params.iter().zip(&wanted.params);
    action.params.len() == wanted.params.len()
        && is_same(action.result, wanted.result)
        && pairs.all(|(own, other)| is_same(own.ty, other.ty) && own.by_ref == other.by_ref)
}
