//! What follows a dot: an enum's variant, a field, or a member of an embed or of another instance.

use super::declarations::{Decl, Param};
use super::loose::Loose;
use super::names::{ItemId, Wanted, describe};
use super::wired::bypassed;
use super::{Checker, poison};
use crate::graph::{Data, DataId, ItemKind, Word};
use crate::ir::{Expr, Op, Scalar, Type};
use crate::source::Origin;

/// An embed, or an instance on some object, or an embed inside either.
pub(super) struct Owner {
    /// The script that declares the members.
    pub script: u32,
    /// `None` in a bypassed embed, where nothing runs and every value is zero.
    pub part: Option<u32>,
    /// For another instance: its script and its object.
    pub remote: Option<(u32, Expr)>,
}

/// What stands before a dot.
pub(super) enum Base {
    Owner(Owner),
    Value(Loose),
}

impl Checker<'_> {
    pub(super) fn member(&mut self, base: DataId, name: &Word, origin: Origin) -> Loose {
        if let Some(variant) = self.variant(base, name, origin) {
            return variant.into();
        }
        match self.base(base) {
            Base::Owner(owner) => self.owners_value(owner, name, origin),
            Base::Value(value) => self.field(value, name, origin).into(),
        }
    }

    pub(super) fn base(&mut self, id: DataId) -> Base {
        let base = self.owner_or_value(id);
        if matches!(base, Base::Owner(_)) {
            self.note(|findings| _ = findings.owners.insert(id));
        }
        base
    }

    fn owner_or_value(&mut self, id: DataId) -> Base {
        let origin = self.graph[id].origin;
        match &self.graph[id].kind {
            Data::Name(name) if self.body.binding(&name.text).is_none() => {
                let embed = self.find_used(name, Wanted::Value).filter(|&id| self.is_embed(id));
                match embed.map(|id| (self.is_read_too_early(id, name), self.resolve(id))) {
                    Some((false, Decl::Embed { script, part })) => Base::Owner(Owner { script, part, remote: None }),
                    Some(_) => Base::Value(poison(origin).into()),
                    None => Base::Value(self.loose(id)),
                }
            }
            Data::Call { receiver: None, name, args } => {
                match self.find_used(name, Wanted::Callable).map(|id| self.resolve(id)) {
                    Some(Decl::Script(script)) => {
                        let object = Param::plain("object", Type::OBJECT, None);
                        match self.arguments(name, args, &[object], None, origin) {
                            Some((mut object, _)) => {
                                Base::Owner(Owner { script, part: Some(0), remote: Some((script, object.remove(0))) })
                            }
                            None => Base::Value(poison(origin).into()),
                        }
                    }
                    _ => Base::Value(self.loose(id)),
                }
            }
            Data::Member(base, name) => {
                if let Some(variant) = self.variant(*base, name, origin) {
                    return Base::Value(variant.into());
                }
                match self.base(*base) {
                    Base::Value(value) => Base::Value(self.field(value, name, origin).into()),
                    Base::Owner(owner) => {
                        let embed = self.scripts[owner.script as usize].names.get(name.text.as_str()).copied();
                        embed.into_iter().for_each(|id| self.note_item(name, id));
                        match embed.filter(|&id| self.is_embed(id)).map(|id| self.resolve(id)) {
                            Some(Decl::Embed { script, part }) => Base::Owner(Owner {
                                script,
                                part: owner.part.zip(part).map(|(outer, inner)| outer + inner),
                                ..owner
                            }),
                            _ => Base::Value(self.owners_value(owner, name, origin)),
                        }
                    }
                }
            }
            _ => Base::Value(self.loose(id)),
        }
    }

    /// A member of a script that `is_wanted`; `None` after an error.
    pub(super) fn member_of(
        &mut self,
        script: u32,
        name: &Word,
        noun: &str,
        is_wanted: fn(&ItemKind) -> bool,
    ) -> Option<ItemId> {
        self.offer_members(name, script, is_wanted);
        let (names, script) = (&self.scripts[script as usize].names, &self.out.scripts[script as usize].name);
        let kind = |id: &ItemId| &self.items[id.0].item.kind;
        match names.get(name.text.as_str()) {
            Some(&id) if is_wanted(kind(&id)) => {
                self.note_item(name, id);
                return Some(id);
            }
            Some(id) if matches!(kind(id), ItemKind::Broken) => {}
            Some(id) => {
                let message = format!("`{script}` has no {noun} named `{}`: that is {}", name.text, describe(kind(id)));
                self.report.error("wrong_kind", name.origin, message);
            }
            None => {
                let candidates = names.iter().filter(|(_, id)| is_wanted(kind(id))).map(|(name, _)| *name);
                let message = format!("`{script}` has no {noun} named `{}`", name.text);
                self.report.error("unknown_name", name.origin, message).suggest(&name.text, candidates);
            }
        }
        None
    }

    fn is_embed(&self, id: ItemId) -> bool {
        matches!(self.items[id.0].item.kind, ItemKind::Embed { .. })
    }

    pub(super) fn owners_value(&mut self, owner: Owner, name: &Word, origin: Origin) -> Loose {
        let is_value = |kind: &ItemKind| {
            matches!(kind, ItemKind::Var { .. } | ItemKind::Param(_) | ItemKind::Const(_) | ItemKind::Embed { .. })
        };
        let Some(id) = self.member_of(owner.script, name, "variable or param", is_value) else {
            return poison(origin).into();
        };
        let value = self.declared_value(id, owner.part.unwrap_or_default(), name);
        if let (None, Some(ty), Decl::Variable { .. }) = (owner.part, value.ty(), self.resolve(id)) {
            return bypassed(ty, origin).into();
        }
        let Some((script, object)) = owner.remote else { return value };
        let value = self.give_type(value, None);
        let ty = value.ty;
        Expr::new(Op::Remote(script), vec![object, value], ty, origin).into()
    }

    /// `Rune.Red`, unless `Rune` is no enum, or is also a variable and `Red` is no variant.
    fn variant(&mut self, base: DataId, name: &Word, origin: Origin) -> Option<Expr> {
        let Data::Name(base) = &self.graph[base].kind else { return None };
        let id = self.find(&base.text, Wanted::Type)?;
        let ItemKind::Enum(variants) = &self.items[id.0].item.kind else { return None };
        let position = match self.resolve(id) {
            Decl::Enum(ty) => self.out.types.position(ty, &name.text),
            _ => variants.iter().position(|variant| variant.text == name.text),
        };
        if position.is_none()
            && (self.body.binding(&base.text).is_some() || self.find(&base.text, Wanted::Value).is_some())
        {
            return None;
        }
        self.note_item(base, id);
        self.note_variant(name, variants);
        self.note(|findings| _ = findings.variants.insert(name.origin));
        Some(match (self.resolve(id), position) {
            (Decl::Enum(ty), Some(position)) => Expr::leaf(Op::Scalar(Scalar::Int(position as i32)), ty, origin),
            (Decl::Enum(_), None) => {
                let error = self.report.error(
                    "unknown_name",
                    name.origin,
                    format!("`{}` has no variant `{}`", base.text, name.text),
                );
                error.suggest(&name.text, variants.iter().map(|variant| variant.text.as_str()));
                poison(origin)
            }
            _ => poison(origin),
        })
    }

    pub(super) fn field(&mut self, base: Loose, name: &Word, origin: Origin) -> Expr {
        let base = self.settle(base);
        self.note_part(name, base.ty);
        let (fields, axes) =
            (self.out.types.fields(base.ty), if base.ty == Type::VEC3 { &["x", "y", "z"][..] } else { &[] });
        let field =
            self.out.types.position(base.ty, &name.text).map(|position| (fields[position].ty, fields[position].offset));
        let axis = axes.iter().position(|axis| *axis == name.text).map(|position| (Type::FLOAT, 4 * position as u32));
        if let Some((ty, offset)) = field.or(axis) {
            return self.fold(Expr::new(Op::Field(offset), vec![base], ty, origin));
        }
        if base.ty != Type::UNKNOWN {
            let (text, has_length) = (
                &name.text,
                self.out.types.items(base.ty).is_some() || self.out.types.text_capacity(base.ty).is_some(),
            );
            let error = self.report.error(
                "unknown_field",
                name.origin,
                format!("`{}` has no field `{text}`", self.out.types.name(base.ty)),
            );
            match base.ty {
                Type::OBJECT if base.kind == Op::SelfObject => {
                    error.help(format!("a script's own variable needs no `self.`: write `{text}`"))
                }
                Type::OBJECT => {
                    error.help(format!("to read a variable of a script on it, write `TheScript(…).{text}`"))
                }
                _ if has_length => error.help("for its length, write `.len()`"),
                _ => error.suggest(text, fields.iter().map(|field| field.name.as_str()).chain(axes.iter().copied())),
            };
        }
        poison(origin)
    }
}
