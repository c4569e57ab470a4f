//! The bodies of functions, queries and actions.

use super::body::{Body, Context, Role, warn_unused};
use super::declarations::{Decl, Signature};
use super::names::ItemId;
use super::{Checker, deadlocks};
use crate::graph::{self, Routine};
use crate::ir::{Function, LocalKind, Occasion, Type};
use crate::nodes::{Piece, pieces, sentence_in};

impl Checker<'_> {
    pub(super) fn function(&mut self, id: ItemId, declared: &graph::Function) {
        let Decl::Function(signature) = self.resolve(id) else { return };
        let (name, script, errors) = (&self.items[id.0].item.name, self.items[id.0].script, self.report.errors());
        let context = match declared.routine {
            Routine::Query => Context::Query,
            Routine::Function => Context::Function,
            Routine::Action => Context::Action,
        };
        self.body = declared.body.into_iter().fold(Body::new(context, script), Body::of);
        self.body.result = Some(signature.result).filter(|&ty| ty != Type::NOTHING);
        self.body.action = (context == Context::Action).then_some(signature.id);
        self.check_sentence(id, &signature);
        declared.implements.iter().for_each(|mark| self.check_mark(id, &signature, mark));
        for (param, written) in signature.params.iter().zip(&declared.params) {
            let needs_object = declared.is_native && param.ty == Type::OBJECT && !written.allows_none;
            let (kind, role) = if param.by_ref {
                (LocalKind::Ref, Role::Ref)
            } else {
                (LocalKind::Param { needs_object }, Role::Parameter)
            };
            let local = self.body.new_local(&self.out.types, &param.name, param.ty, kind);
            self.body.kinds.extend(param.kind.clone().map(|kind| (local.0, kind)));
            self.body.bind(&written.name, role, self.body.read(local, written.name.origin).into());
        }
        self.mark(Occasion::Start, name.origin);
        if let Some(body) = declared.body.filter(|_| declared.is_tree) {
            self.tree_body(body.flow, name.origin);
        } else if let Some(body) = declared.body {
            self.scoped(body.flow);
            if self.body.is_reached()
                && !body.has_syntax_errors
                && !matches!(signature.result, Type::NOTHING | Type::UNKNOWN)
            {
                let message = format!(
                    "`{}` can reach its end without returning `{}`",
                    name.text,
                    self.type_name(signature.result)
                );
                self.report
                    .error("missing_return", name.origin, message)
                    .help("every path through it must end in `return` with a value");
            }
        }
        let mut function =
            self.finish_body(Function::new(name.text.clone(), name.origin, signature.result), errors, declared.body);
        function.param_count = signature.params.len();
        function.native = self.out.functions[signature.id.0 as usize].native;
        function.is_action = context == Context::Action;
        if declared.body.is_none() {
            function.blocks.clear();
        }
        self.declare_start(&signature, &function);
        self.out.functions[signature.id.0 as usize] = function;
    }

    pub(super) fn finish_body(
        &mut self,
        function: Function,
        errors_before: usize,
        written: Option<graph::Body>,
    ) -> Function {
        let mut body = std::mem::take(&mut self.body);
        body.close_scope();
        // Where there is an error, a variable's use or a signal may be in the part that could not be checked.
        let is_whole = self.report.errors() == errors_before && written.is_some_and(|body| !body.has_syntax_errors);
        body.unused.iter().filter(|_| is_whole).for_each(|name| warn_unused(self.report, name));
        let (waits_for_signals, function) = (body.waits_for_signals, body.finish(function));
        if is_whole && waits_for_signals {
            deadlocks::find(&function, self.report);
        }
        function
    }

    fn check_sentence(&mut self, id: ItemId, signature: &Signature) {
        let problem = match sentence_in(&self.items[id.0].item.doc).map(pieces) {
            Some(Err(problem)) => Some(problem),
            Some(Ok(pieces)) => pieces.into_iter().find_map(|piece| match piece {
                Piece::Pin { name, .. } if signature.params.iter().all(|param| param.name != name) => {
                    Some(format!("`{{{name}}}` is none of its parameters"))
                }
                _ => None,
            }),
            None => None,
        };
        problem.into_iter().for_each(|problem| {
            _ = self.report.warning("bad_sentence", signature.origin, format!("in its sentence, {problem}"))
        });
    }

    /// Gives the native that starts a native action its parameters: a ticket, then the action's own.
    fn declare_start(&mut self, signature: &Signature, action: &Function) {
        let Some(host) = &signature.host else { return };
        let mut body = Body::new(Context::Function, None);
        body.new_local(&self.out.types, "action", Type::LONG, LocalKind::Param { needs_object: false });
        action.params().iter().for_each(|param| _ = body.new_local(&self.out.types, &param.name, param.ty, param.kind));
        let start = body.finish(Function::new(action.name.clone(), action.origin, Type::NOTHING));
        self.out.functions[host.start.0 as usize] =
            Function { blocks: Vec::new(), param_count: action.param_count + 1, native: Some(host.native), ..start };
        self.out.native_actions.insert(host.native, signature.id);
    }
}
