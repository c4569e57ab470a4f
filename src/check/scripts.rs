//! Scripts, their members, and globals.

use super::body::{Body, Context};
use super::declarations::Decl;
use super::names::ItemId;
use super::{Checker, Element, Stored};
use crate::graph::{ItemKind, Word};
use crate::ir::{Action, Expr, Function, MemberRef, Node, Occasion, Op, Type};
use cuewire_runtime::internal::manifest::{Lineage, MemberKind};

/// A var that takes code to start: it is saved, or its initial value is no constant.
struct Initial {
    var: Expr,
    value: Option<Expr>,
}

impl<'g> Checker<'g> {
    pub(super) fn global(&mut self, id: ItemId) {
        if let Some((stored, _)) = self.stored(id) {
            self.out.globals[self.items[id.0].index as usize] = stored;
        }
    }

    pub(super) fn script(&mut self, script: u32) {
        let (mut elements, mut initials) = (Vec::new(), Vec::new());
        for id in self.scripts[script as usize].members.clone() {
            let (item, index) = (self.items[id.0].item, self.items[id.0].index);
            self.resolve(id);
            match &item.kind {
                ItemKind::Function(function) => self.function(id, function),
                ItemKind::Handler(handler) => elements.extend(self.handler(script, 0, &item.name, handler)),
                ItemKind::State(members) => elements.extend(self.state(script, index, members)),
                ItemKind::Embed { script: inner, args, .. } => {
                    elements.extend(self.initialiser(script, std::mem::take(&mut initials)));
                    elements.extend(self.embed(id, inner, args));
                }
                ItemKind::Var { .. } | ItemKind::Param(_) => {
                    let Some((stored, value)) = self.stored(id) else { continue };
                    let var = Expr::leaf(Op::Var(MemberRef { script, part: 0, index }), stored.ty, stored.origin);
                    let is_saved = stored.kind == MemberKind::SavedVar;
                    initials.extend((is_saved || value.is_some()).then_some(Initial { var, value }));
                    self.out.scripts[script as usize].members[index as usize] = stored;
                }
                _ => {}
            }
        }
        elements.extend(self.initialiser(script, initials));
        self.out.scripts[script as usize].elements = elements;
    }

    /// A global, param or var, and its initial value if that is no constant.
    fn stored(&mut self, id: ItemId) -> Option<(Stored, Option<Expr>)> {
        let item = self.items[id.0].item;
        let Decl::Variable { ty, value } = self.resolve(id) else { return None };
        let (kind, variable) = match &item.kind {
            ItemKind::Param(variable) if value.is_some() => (MemberKind::OptionalParam, variable),
            ItemKind::Param(variable) => (MemberKind::RequiredParam, variable),
            ItemKind::Var { saved, variable } => {
                (if *saved { MemberKind::SavedVar } else { MemberKind::Var }, variable)
            }
            _ => return None,
        };
        let value = value.as_deref().cloned().or_else(|| Some(self.initial_value(id, variable.value?, Some(ty))));
        let (initial, computed) = match value {
            Some(value) if self.out.types.is_constant(&value) => (value, None),
            computed => (self.zero(ty, item.name.origin), computed),
        };
        self.check_former_names(id, &variable.former_names);
        let lineage = Lineage {
            former_names: variable.former_names.iter().map(|name| name.text.clone()).collect(),
            ..Lineage::default()
        };
        Some((Stored { name: item.name.text.clone(), origin: item.name.origin, ty, kind, initial, lineage }, computed))
    }

    /// Each old value can go to only one variable.
    fn check_former_names(&mut self, id: ItemId, former_names: &'g [Word]) {
        let script = self.items[id.0].script;
        for name in former_names {
            let names = script.map_or(&self.top_level, |script| &self.scripts[script as usize].names);
            let declared = names.get(name.text.as_str()).map(|id| self.items[id.0].item);
            let declared = declared
                .filter(|item| matches!(item.kind, ItemKind::Var { .. } | ItemKind::Param(_)))
                .map(|item| item.name.origin);
            if let Some(other) = declared.or(self.former_names.insert((script, &name.text), name.origin)) {
                let message = format!("`was {0}` could mean two variables, since the name `{0}` is in use", name.text);
                self.report.error("duplicate_name", name.origin, message).note(other, "it is used here");
            }
        }
    }

    fn initialiser(&mut self, script: u32, initials: Vec<Initial>) -> Option<Element> {
        let origin = initials.first()?.var.origin;
        self.body = Body::new(Context::Function, Some(script));
        for Initial { var, value } in initials {
            let (origin, after) = (var.origin, self.body.new_block());
            self.body.open_scope();
            // One that is not saved may have kept its value over a reload.
            if let Op::Var(member) = &var.kind
                && let Some(was_stored) =
                    self.emit_node(Node::new(Action::Restore(*member), Vec::new(), Type::BOOL, origin))
            {
                self.body.continue_if(self.body.read(was_stored, origin).wrapped(Op::Not), after);
            }
            if let Some(value) = value {
                self.mark(Occasion::Start, origin);
                self.assign(var.clone(), value, origin);
            }
            self.body.close_scope();
            self.body.flow_into(after);
        }
        let function =
            std::mem::take(&mut self.body).finish(Function::new("initial values".into(), origin, Type::NOTHING));
        Some(Element::Initialise(self.add_function(function)))
    }
}
