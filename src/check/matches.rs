//! `match`.

use super::Checker;
use crate::graph::{Arm, DataId};
use crate::ir::{BlockId, Exit, Expr, Scalar, Type};
use crate::source::Origin;
use std::collections::BTreeMap;

impl Checker<'_> {
    pub(super) fn match_arms(&mut self, value: DataId, arms: &[Arm], origin: Origin) {
        let (value, after) = (self.value_of(value, None), self.body.new_block());
        for (arm, block) in arms.iter().zip(self.switch_on(value, arms, after, origin)) {
            self.body.leave(Exit::Jump(after), block);
            self.scoped(arm.body);
        }
        self.body.flow_into(after);
    }

    /// Ends the current block, and gives a block for each arm. A value that has no arm leads to `after`.
    pub(super) fn switch_on(&mut self, value: Expr, arms: &[Arm], after: BlockId, origin: Origin) -> Vec<BlockId> {
        let (kind, value) = (self.kind_of(&value), self.pure(value));
        let variants = self.out.types.variants(value.ty).map(<[String]>::to_vec);
        let mut ty = value.ty;
        if variants.is_none() && !matches!(ty, Type::INT | Type::LONG | Type::BOOL | Type::NAME | Type::UNKNOWN) {
            let message =
                format!("`match` takes an integer, a bool, a name or an enum, but this is `{}`", self.type_name(ty));
            let is_text = self.out.types.text_capacity(ty).is_some();
            self.report.error("wrong_type", value.origin, message).help(if is_text {
                "match on `name(…)` of it"
            } else {
                "use `if`"
            });
            ty = Type::UNKNOWN;
        }
        let blocks: Vec<BlockId> = arms.iter().map(|_| self.body.new_block()).collect();
        let (mut cases, mut otherwise, mut is_in_doubt) = (BTreeMap::new(), None, ty == Type::UNKNOWN);
        for (arm, &block) in arms.iter().zip(&blocks) {
            let was_covered = otherwise.is_some();
            if was_covered {
                self.report.warning(
                    "unreachable_code",
                    arm.origin,
                    "this arm can never run, since `_` comes before it",
                );
            }
            is_in_doubt |= arm.patterns.is_empty();
            for pattern in &arm.patterns {
                match pattern.map(|pattern| (self.graph[pattern].origin, self.pattern(pattern, ty, kind.as_deref()))) {
                    None => otherwise = otherwise.or(Some(block)),
                    Some((_, None)) => is_in_doubt = true,
                    Some(_) if was_covered => {}
                    Some((at, Some(bits))) if cases.contains_key(&bits) => {
                        self.report.warning("unreachable_code", at, "an earlier arm already takes this value");
                    }
                    Some((_, Some(bits))) => _ = cases.insert(bits, block),
                }
            }
        }
        let missing = variants.iter().flatten().zip(0..).filter(|(_, position)| !cases.contains_key(position));
        let prefix = if self.is_enum(ty) { self.type_name(ty) + "." } else { String::new() };
        let missing: Vec<String> = missing.map(|(variant, _)| format!("`{prefix}{variant}`")).take(8).collect();
        if otherwise.is_none() && !is_in_doubt && !missing.is_empty() {
            let error =
                self.report.error("missing_arm", origin, format!("this `match` has no arm for {}", missing.join(", ")));
            error.help("add one, or `_ => { }` for all the rest");
        }
        let is_complete = variants.is_some() || is_in_doubt || ty == Type::BOOL && cases.len() == 2;
        if is_complete {
            self.note(|findings| _ = findings.complete_matches.insert(origin));
        }
        let otherwise = otherwise.or(cases.values().next().copied().filter(|_| is_complete));
        let otherwise = otherwise.or(blocks.first().copied().filter(|_| is_in_doubt)).unwrap_or(after);
        self.body.leave_for_good(Exit::Switch { value, cases: cases.into_iter().collect(), otherwise });
        blocks
    }

    fn pattern(&mut self, pattern: DataId, ty: Type, kind: Option<&str>) -> Option<i64> {
        let value = self.value_of(pattern, Some(ty));
        self.require_kind(&value, kind);
        self.require_constant(value, "a pattern").as_scalar().and_then(Scalar::as_whole)
    }
}
