//! Checking what the scenes place, and turning it into data for the runtime.

use super::body::{Body, Context};
use super::loose::{Form, Loose};
use super::{Checker, poison};
use crate::graph::{self, Data, DataId, TextPart, Unary, Word};
use crate::ir::{Expr, Op, Scalar, Shape, Type};
use crate::limits::MAX_CONSTANT_BYTES;
use crate::source::Origin;
use cuewire_runtime::internal::placements::{Given, Placement, Scene};
use std::collections::HashMap;

impl Checker<'_> {
    pub(super) fn place_scripts(&mut self) {
        let Some(assets) = self.assets.filter(|assets| !assets.scenes.is_empty()) else { return };
        let mut scenes =
            Vec::from_iter(assets.scenes.iter().map(|scene| Scene { name: scene.name.clone(), ..Scene::default() }));
        // A scene brings its own names, so the program's are the same with or without it.
        self.script_names = std::mem::take(&mut self.out.names);
        let (mut repeats, mut bytes) = (HashMap::new(), 0);
        for written in self.graph.placements.chunk_by(|one, other| one.script.origin.file == other.script.origin.file) {
            let scene = &mut scenes[written[0].script.origin.scene().unwrap_or_default()];
            repeats.clear();
            for placement in written {
                let Some(params) = self.placed_params(placement, &mut bytes) else { continue };
                let count: &mut u32 = repeats.entry((&placement.on, &placement.script.text)).or_default();
                let (on, script) = (placement.on.clone(), placement.script.text.clone());
                scene.placements.push(Placement { on, script, repeat: std::mem::replace(count, *count + 1), params });
            }
            scene.names = std::mem::take(&mut self.out.names).into_iter().collect();
        }
        self.out.names = std::mem::take(&mut self.script_names);
        self.out.scenes = Scene::encode(&scenes);
    }

    /// A value in a scene, where JSON's few types stand for all of ours.
    pub(super) fn placed_value(&mut self, id: DataId, ty: Type) -> Expr {
        let (node, shape) = (&self.graph[id], self.out.types[ty].shape.clone());
        let (origin, whole) = (node.origin, |value: f64| Loose {
            form: Form::Whole { value: value as i128, is_rounded: false },
            origin: node.origin,
        });
        match (&node.kind, &shape, self.plain_text(id), self.whole_decimal(id)) {
            (_, Shape::Object, Some(""), _) => self.zero(ty, origin),
            (_, Shape::Object, Some(path), _) => self.reference(path, origin),
            (Data::Whole(guid), Shape::Object, ..) => self.reference(&guid.to_string(), origin),
            (_, Shape::Enum { name, variants }, Some(text), _) => {
                self.placed_variant(ty, (name, variants), text, origin)
            }
            (_, Shape::Int | Shape::Long, _, Some(value)) => self.coerce(whole(value), ty),
            (Data::Whole(value @ 0..=1), Shape::Bool, ..) => Expr::scalar(Scalar::Bool(*value == 1), origin),
            (Data::Items(axes), Shape::Vec3, ..) if axes.len() == 3 => {
                let axes = axes.iter().map(|axis| self.value_of(*axis, Some(Type::FLOAT))).collect();
                self.fold(Expr::new(Op::Build(vec![0, 4, 8]), axes, ty, origin))
            }
            (Data::Items(items), Shape::Array { item, .. } | Shape::List { item, .. }, ..) => {
                let items = items.iter().map(|id| self.placed_value(*id, *item).into()).collect();
                self.coerce(Loose { form: Form::Items(items), origin }, ty)
            }
            (Data::Call { receiver: None, name, args }, ..) if name.text == "_" => {
                let text = self.type_name(ty);
                if !matches!(shape, Shape::Struct { .. } | Shape::Vec3) {
                    (ty != Type::UNKNOWN).then(|| {
                        self.report.error("wrong_type", origin, format!("expected `{text}`, found a JSON object"))
                    });
                    return poison(origin);
                }
                let value = self.call(&Word { text, origin }, args, origin);
                self.coerce(value, ty)
            }
            _ => self.value_of(id, Some(ty)),
        }
    }

    /// `None` after an error. `bytes` counts those of all values so far.
    fn placed_params(&mut self, placement: &graph::Placement, bytes: &mut usize) -> Option<Vec<Given>> {
        let graph::Placement { on, script: name, args, other_fields } = placement;
        self.body = Body::new(Context::Constant, None);
        let script = self.script_named(name);
        let (members, values, order) = self.script_arguments(script, name, args, name.origin)?;
        let on = self.number_of(on);
        self.note_start(script?, Some(on), (&members, &values), name.origin);
        for &position in &order[args.len()..] {
            let param = &self.out.scripts[script? as usize].members[members[position as usize] as usize].name;
            if other_fields.split(' ').any(|field| field.eq_ignore_ascii_case(param)) {
                let message =
                    format!("this object has a field `{param}`, which is not given to the param of that name");
                self.report
                    .warning("ignored_field", name.origin, message)
                    .help(format!("write `{}({param}: …)`", name.text));
            }
        }
        let mut given = order[..args.len()].to_vec();
        given.sort_unstable();
        let param = |position: u32| {
            let value = self.require_constant(values[position as usize].clone(), "a placed script's param");
            let before = std::mem::replace(bytes, *bytes + self.out.types[value.ty].size as usize);
            if (before..*bytes).contains(&MAX_CONSTANT_BYTES) {
                self.report.error(
                    "limit",
                    value.origin,
                    format!("the scenes have over {} MiB of params", MAX_CONSTANT_BYTES >> 20),
                );
            }
            let member = &self.out.scripts[script? as usize].members[members[position as usize] as usize];
            (value.ty != Type::UNKNOWN && *bytes <= MAX_CONSTANT_BYTES).then(|| self.given(&member.name, &value))
        };
        Vec::from_iter(given.into_iter().map(param)).into_iter().collect()
    }

    fn given(&self, name: &str, value: &Expr) -> Given {
        let (mut start, mut objects) = (self.out.types.bytes_of(value), Vec::new());
        self.out.types.map_objects(value.ty, &mut start, 0, &mut |offset, number| {
            objects.extend((number != 0).then(|| (offset as u32, self.out.paths[number as usize - 1].clone())));
            0
        });
        start.truncate(start.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        Given { name: name.into(), start, objects }
    }

    fn placed_variant(&mut self, ty: Type, (name, variants): (&str, &[String]), text: &str, origin: Origin) -> Expr {
        let variant = text.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')).unwrap_or(text);
        self.note_placed_variant([name, variant], origin);
        let Some(position) = variants.iter().position(|own| own == variant) else {
            let error = self.report.error("unknown_name", origin, format!("`{name}` has no variant `{variant}`"));
            error.suggest(variant, variants.iter().map(String::as_str));
            return poison(origin);
        };
        Expr::leaf(Op::Scalar(Scalar::Int(position as i32)), ty, origin)
    }

    /// Exporters write `3.0` for 3.
    fn whole_decimal(&self, id: DataId) -> Option<f64> {
        match self.graph[id].kind {
            Data::Decimal(value) => Some(value).filter(|value| value.fract() == 0.0),
            Data::Unary(Unary::Negate, inner) => self.whole_decimal(inner).map(|value| -value),
            _ => None,
        }
    }
}

impl<'g> Checker<'g> {
    fn plain_text(&self, id: DataId) -> Option<&'g str> {
        match &self.graph[id].kind {
            Data::Text(parts) if parts.is_empty() => Some(""),
            Data::Text(parts) => {
                if let [TextPart::Literal(text)] = &parts[..] {
                    Some(text)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}
