//! A script value as data: it can be written as source, or into a world's memory.

use crate::ir::{Shape, Type, Types};
use crate::syntax::{quoted, written_reference};
use cuewire_runtime::internal::types::TEXT_START;
use cuewire_runtime::{Name, Object, Value};
use serde::{Deserialize, Serialize};

/// Decimals are kept as bits, since JSON has no NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Datum {
    Bool(bool),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Vec3([u32; 3]),
    Name(String),
    /// Its path; empty for `none`.
    Object(String),
    Text(String),
    /// The enum, and the variant; or nothing, and the value of an action type.
    Variant(String, String),
    Struct(String, Fields),
    Items(Vec<Datum>),
}

pub(crate) type Fields = Vec<(String, Datum)>;

impl Datum {
    /// A constant expression with this value. A number spells out its type.
    pub fn source(&self) -> String {
        let float = |bits: u32| decimal(f32::from_bits(bits));
        match self {
            Datum::Bool(value) => value.to_string(),
            Datum::Int(value) => format!("int({value})"),
            Datum::Long(value) => format!("long({value})"),
            Datum::Float(bits) => format!("float({})", float(*bits)),
            Datum::Double(bits) => format!("double({})", decimal(f64::from_bits(*bits))),
            Datum::Vec3(axes) => format!("vec3({})", axes.map(float).join(", ")),
            Datum::Name(text) => format!("name({})", quoted(text)),
            Datum::Object(path) if path.is_empty() => "none".into(),
            Datum::Object(path) => written_reference(path),
            Datum::Text(text) => quoted(text),
            Datum::Variant(name, variant) if name.is_empty() => variant.clone(),
            Datum::Variant(name, variant) => format!("{name}.{variant}"),
            Datum::Struct(name, fields) => format!("{name}({})", arguments(fields)),
            Datum::Items(items) => format!("[{}]", items.iter().map(Datum::source).collect::<Vec<_>>().join(", ")),
        }
    }

    /// Without the fields and variants that shrinking has taken from its type.
    pub fn fitted(&self, types: &Types, ty: Type) -> Datum {
        match (self, &types[ty].shape) {
            (Datum::Variant(name, variant), Shape::Enum { variants, .. }) if !variants.contains(variant) => {
                Datum::Variant(name.clone(), variants[0].clone())
            }
            (Datum::Struct(name, values), Shape::Struct { fields, .. }) => {
                Datum::Struct(name.clone(), fitted(values, types, fields.iter().map(|field| (&field.name, field.ty))))
            }
            (Datum::Items(values), Shape::Array { item, .. } | Shape::List { item, .. }) => {
                Datum::Items(values.iter().map(|value| value.fitted(types, *item)).collect())
            }
            _ => self.clone(),
        }
    }

    /// Shrinking may have changed the type since this was made; a part that no longer fits it is left as it is.
    pub fn write(&self, types: &Types, ty: Type, bytes: &mut [u8], object_at: &dyn Fn(&str) -> Object) {
        match (self, &types[ty].shape) {
            (Datum::Bool(value), Shape::Bool) => value.write(bytes),
            (Datum::Int(value), Shape::Int) => value.write(bytes),
            (Datum::Long(value), Shape::Long) => value.write(bytes),
            (Datum::Float(bits), Shape::Float) => f32::from_bits(*bits).write(bytes),
            (Datum::Double(bits), Shape::Double) => f64::from_bits(*bits).write(bytes),
            (Datum::Vec3(axes), Shape::Vec3) => axes.map(f32::from_bits).write(bytes),
            (Datum::Name(text), Shape::Name) => Name::new(text).write(bytes),
            (Datum::Object(path), Shape::Object) => object_at(path).write(bytes),
            (Datum::Text(text), Shape::Text { capacity }) if text.len() <= *capacity as usize => {
                (text.len() as i32).write(bytes);
                bytes[TEXT_START as usize..][..text.len()].copy_from_slice(text.as_bytes());
            }
            (Datum::Variant(_, variant), Shape::Enum { variants, .. }) => {
                (variants.iter().position(|known| known == variant).unwrap_or(0) as i32).write(bytes);
            }
            (Datum::Struct(_, values), Shape::Struct { fields, .. }) => {
                for field in fields {
                    if let Some(value) = named(values, &field.name) {
                        value.write(types, field.ty, &mut bytes[field.offset as usize..], object_at);
                    }
                }
            }
            (Datum::Items(values), _) => {
                let Some(items) = types.items(ty) else { return };
                if items.is_list {
                    (values.len().min(items.capacity as usize) as i32).write(bytes);
                }
                for (index, value) in (0..items.capacity).zip(values) {
                    value.write(
                        types,
                        items.item,
                        &mut bytes[(items.start + index * items.stride) as usize..],
                        object_at,
                    );
                }
            }
            _ => {}
        }
    }
}

pub(crate) fn named<'a>(fields: &'a Fields, name: &str) -> Option<&'a Datum> {
    fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
}

/// The values of those that are still declared.
pub(crate) fn fitted<'a>(values: &Fields, types: &Types, declared: impl Iterator<Item = (&'a String, Type)>) -> Fields {
    declared.filter_map(|(name, ty)| Some((name.clone(), named(values, name)?.fitted(types, ty)))).collect()
}

pub(crate) fn arguments(fields: &Fields) -> String {
    fields.iter().map(|(name, value)| format!("{name}: {}", value.source())).collect::<Vec<_>>().join(", ")
}

fn decimal(value: impl Into<f64>) -> String {
    match value.into() {
        value if value.is_nan() => "0.0 / 0.0".into(),
        value if value.is_infinite() => format!("{:?} / 0.0", value.signum()),
        value => format!("{value:?}"),
    }
}
