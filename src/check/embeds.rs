//! Embeds: refusing cycles, numbering the parts of each script, and checking their arguments.

use super::body::{Body, Context};
use super::declarations::{Decl, State};
use super::names::ItemId;
use super::{Checker, Element};
use crate::graph::{Argument, ItemKind, Word};
use crate::ir::{Expr, Op};
use crate::limits::{MAX_EMBEDS, with_stack};

#[derive(Clone, Copy)]
enum Parts {
    Uncounted,
    Counting,
    Counted(u32),
    TooMany,
}

impl Checker<'_> {
    pub(super) fn count_parts(&mut self) {
        let mut parts = vec![Parts::Uncounted; self.scripts.len()];
        (0..self.scripts.len()).for_each(|script| _ = self.parts_of(script, &mut parts));
    }

    pub(super) fn embed(&mut self, id: ItemId, script_name: &Word, args: &[Argument]) -> Option<Element> {
        let (name, outer) = (&self.items[id.0].item.name, self.items[id.0].script);
        self.body = Body::new(Context::Constant, outer);
        let script = match self.resolve(id) {
            Decl::Embed { part: None, .. } => return None,
            Decl::Embed { script, .. } => Some(script),
            _ => None,
        };
        let (members, values, _) = self.script_arguments(script, script_name, args, script_name.origin)?;
        for value in values.iter().filter(|value| !self.out.types.is_constant(value) && !is_param_or_self(value)) {
            let message = "an embed's argument must be a constant, an `@` reference, `self` or a param";
            let error = self.report.error("not_constant", value.origin, message);
            error.help("an embed is expanded before the game runs; pass what changes to one of its functions");
        }
        Some(Element::Embed {
            name: name.text.clone(),
            origin: name.origin,
            script: script?,
            params: members.into_iter().zip(values).collect(),
        })
    }

    fn parts_of(&mut self, script: usize, parts: &mut [Parts]) -> Parts {
        if !matches!(parts[script], Parts::Uncounted) {
            return parts[script];
        }
        parts[script] = Parts::Counting;
        let (mut count, mut has_too_many) = (1, false);
        for id in self.scripts[script].members.clone() {
            let ItemKind::Embed { script: name, is_bypassed, .. } = &self.items[id.0].item.kind else { continue };
            let Some(inner) = self.script_named(name) else { continue };
            if *is_bypassed {
                self.items[id.0].state = State::Resolved(Decl::Embed { script: inner, part: None });
                continue;
            }
            match with_stack(|| self.parts_of(inner as usize, parts)) {
                Parts::Counted(inner_count) if count - 1 + inner_count <= MAX_EMBEDS => {
                    self.items[id.0].state = State::Resolved(Decl::Embed { script: inner, part: Some(count) });
                    count += inner_count;
                }
                Parts::Counted(_) if !has_too_many => {
                    let outer = &self.out.scripts[script].name;
                    self.report.error(
                        "limit",
                        name.origin,
                        format!("with this, `{outer}` has more than {MAX_EMBEDS} embedded copies"),
                    );
                    has_too_many = true;
                }
                Parts::Counting => {
                    let outer = &self.out.scripts[script].name;
                    let through =
                        if inner as usize == script { String::new() } else { format!(", by way of `{}`", name.text) };
                    let error =
                        self.report.error("embeds_itself", name.origin, format!("`{outer}` embeds itself{through}"));
                    error.help("an embed is a copy made at compile time, so this would never end; `spawn` it instead");
                }
                _ => has_too_many = true,
            }
        }
        parts[script] = if has_too_many { Parts::TooMany } else { Parts::Counted(count) };
        parts[script]
    }
}

fn is_param_or_self(value: &Expr) -> bool {
    match value.kind {
        Op::Param(member) => member.part == 0,
        Op::Convert | Op::Field(_) => is_param_or_self(&value.args[0]),
        _ => value.kind == Op::SelfObject,
    }
}
