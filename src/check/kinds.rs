//! Names of a kind of asset, such as `name<animation>`. The kind belongs to a declaration, and is no part of the type.

use super::Checker;
use super::assets::{AssetUse, listed};
use crate::assets::Assets;
use crate::graph::TypeName;
use crate::ir::{Expr, Op, Scalar, Type};
use crate::source::Origin;
use cuewire_runtime::{Name, Value};

/// What can have a kind, other than a local.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    /// By its script, if it has one, and its index.
    Variable(Option<u32>, u32),
    /// By its struct and offset.
    Field(Type, u32),
}

pub(super) fn asset_kind(written: Option<&TypeName>) -> Option<String> {
    Some(written?.asset_kind()?.text.to_lowercase())
}

impl Checker<'_> {
    /// That of the declaration which a value is read from.
    pub(super) fn kind_of(&self, value: &Expr) -> Option<String> {
        let of = |holder: Holder| self.kinds.get(&holder).cloned();
        match value.kind {
            Op::Local(local) => self.body.kinds.get(&local.0).cloned(),
            Op::Global(index) => of(Holder::Variable(None, index)),
            Op::Param(member) | Op::Var(member) => of(Holder::Variable(Some(member.script), member.index)),
            Op::Remote(_) => self.kind_of(&value.args[1]),
            Op::Field(_) | Op::Index if self.out.types.items(value.args[0].ty).is_some() => {
                self.kind_of(&value.args[0])
            }
            Op::Field(offset) => of(Holder::Field(value.args[0].ty, offset)),
            _ => None,
        }
    }

    /// Checks each name in a value, as far as it is known now.
    pub(super) fn require_kind(&mut self, value: &Expr, kind: Option<&str>) {
        let Some(kind) = kind else { return };
        if let Some(own) = self.kind_of(value).filter(|own| own != kind) {
            self.report.error("wrong_type", value.origin, format!("expected `name<{kind}>`, found `name<{own}>`"));
        }
        match (&value.kind, self.out.types.items(value.ty), self.all_assets()) {
            (Op::Choice | Op::Build(_) | Op::Repeat(_), ..) => {
                value.args.iter().for_each(|part| self.require_kind(part, Some(kind)))
            }
            (Op::Scalar(Scalar::Name(name)), _, Some(assets)) => {
                self.require_asset(assets, kind, Name(*name), value.origin)
            }
            (Op::Image(bytes), Some(items), Some(_)) => {
                for position in 0..if items.is_list { i32::read(bytes) as u32 } else { items.capacity } {
                    let item = &bytes[(items.start + position * items.stride) as usize..];
                    self.require_kind(&self.constant_from(items.item, item, value.origin), Some(kind));
                }
            }
            _ => {}
        }
    }

    /// For the two sides of `==`, or a value and a pattern.
    pub(super) fn require_one_kind(&mut self, one: &Expr, other: &Expr) {
        match self.kind_of(one) {
            Some(kind) => self.require_kind(other, Some(&kind)),
            None => self.require_kind(one, self.kind_of(other).as_deref()),
        }
    }

    fn require_asset(&mut self, assets: &Assets, kind: &str, name: Name, origin: Origin) {
        let Some(names) = self.answer(assets.names_of(kind), origin).filter(|_| name != Name::default()) else {
            return;
        };
        self.note(|findings| findings.assets.push((origin, AssetUse::Named(kind.into(), name.0))));
        if names.contains_key(&name) {
            return;
        }
        let text = self.out.names.iter().chain(&self.script_names).find(|text| Name::new(text) == name);
        let named = text.map_or("with this name".into(), |text| format!("named `{text}`"));
        let error = self.report.error("unknown_asset", origin, format!("there is no {kind} {named}"));
        if names.is_empty() {
            let all = assets.candidates();
            error.help(format!("no scene or manifest has an asset of the kind `{kind}`"));
            error.label(format!("this must be the name of an asset of the kind `{kind}`"));
            error.suggest(kind, all.iter().map(|asset| &*asset.kind));
        } else {
            let mut all: Vec<&str> = names.values().map(String::as_str).collect();
            all.sort_unstable();
            error.help(format!("there is {}", listed(all.iter().map(|name| format!("`{name}`")), "and")));
            error.suggest(text.map_or("", String::as_str), all);
        }
    }
}
