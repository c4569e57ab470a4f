//! How values print.

use super::{Activation, Value};
use crate::ir::{Expr, Scalar, Shape, Type, Types};
use std::fmt::Display;

/// How a scalar prints; `None` for a name or an object, which the host spells.
pub(crate) fn plain_scalar(types: &Types, ty: Type, value: Scalar, decimals: Option<u32>) -> Option<String> {
    let zeros =
        decimals.filter(|&count| count > 0).map_or(String::new(), |count| format!(".{}", "0".repeat(count as usize)));
    Some(match value {
        Scalar::Bool(value) => value.to_string(),
        Scalar::Int(value) => {
            types.variants(ty).map_or(format!("{value}{zeros}"), |variants| variants[value as usize].clone())
        }
        Scalar::Long(value) => format!("{value}{zeros}"),
        Scalar::Float(value) => decimal(value, decimals),
        Scalar::Double(value) => decimal(value, decimals),
        Scalar::Vec3(axes) => format!("({})", axes.map(|axis| decimal(axis, decimals)).join(", ")),
        Scalar::Name(_) | Scalar::Object(_) => return None,
    })
}

/// Rust prints the shortest digits that read back, with no exponent.
fn decimal(value: impl Display, decimals: Option<u32>) -> String {
    let text = decimals.map_or(value.to_string(), |count| format!("{value:.*}", count as usize));
    match text.as_str() {
        "NaN" => "nan".into(),
        _ if decimals.is_none() && !text.contains('.') && !text.ends_with("inf") => text + ".0",
        _ => text,
    }
}

impl Activation<'_> {
    pub(super) fn join(&self, parts: &[Expr], values: &[Value], decimals: &[Option<u32>]) -> String {
        parts
            .iter()
            .zip(values)
            .zip(decimals)
            .map(|((part, &value), &decimals)| self.format(part.ty, value, decimals))
            .collect()
    }

    fn format(&self, ty: Type, value: Value, decimals: Option<u32>) -> String {
        let types = self.program.types();
        match (value, &types[ty].shape) {
            (Value::Scalar(scalar), _) => {
                plain_scalar(types, ty, scalar, decimals).unwrap_or_else(|| self.world.spell(scalar))
            }
            (Value::At(text), Shape::Text { .. }) => text.text(),
            (Value::At(at), Shape::Struct { name, fields }) => {
                let fields = fields.iter().map(|field| {
                    format!(
                        "{}: {}",
                        field.name,
                        self.format(field.ty, self.load(at.plus(field.offset), field.ty), None)
                    )
                });
                format!("{name}({})", fields.collect::<Vec<_>>().join(", "))
            }
            (Value::At(at), _) => {
                let items = self.items(ty, at).map(|(ty, item)| self.format(ty, item, None));
                format!("[{}]", items.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
