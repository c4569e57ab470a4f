//! The values that stand on pins, to and from JSON.

use serde_json::{Value, json};

/// The largest whole number that every JSON library keeps exactly.
const MAX_PLAIN_WHOLE: u128 = 1 << 53;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Whole(i128),
    Decimal(f64),
    Bool(bool),
    None,
    Text(String),
    Object(String),
    /// An enum and one of its variants.
    Variant(String, String),
    /// One of its scene's inputs.
    Input(String),
}

impl Literal {
    pub const FORMS: &str = r#"a value looks like 3, 1.5, true, "text", null, {"number": "1.0"}, {"object": "gate"}, {"variant": "Rune.Red"} or, in a scene, {"input": "hero"}"#;

    pub fn read(value: &Value) -> Option<Literal> {
        Some(match value {
            Value::Null => Literal::None,
            Value::Bool(value) => Literal::Bool(*value),
            Value::Number(number) => number.as_i128().map(Literal::Whole).or(number.as_f64().map(Literal::Decimal))?,
            Value::String(text) => Literal::Text(text.clone()),
            Value::Array(_) => return None,
            Value::Object(tagged) => {
                let text = |tag: &str| tagged.get(tag)?.as_str();
                match (text("number"), text("object"), text("variant")) {
                    (Some(number), None, None) => number.parse().map(Literal::Whole).ok().or_else(|| {
                        number.parse().ok().filter(|value: &f64| value.is_finite()).map(Literal::Decimal)
                    })?,
                    (None, Some(path), None) if !path.is_empty() => Literal::Object(path.into()),
                    (None, None, Some(path)) => {
                        path.split_once('.').map(|(a, b)| Literal::Variant(a.into(), b.into()))?
                    }
                    (None, None, None) => Literal::Input(text("input")?.into()),
                    _ => return None,
                }
            }
        })
        .filter(|literal| *literal != Literal::Whole(i128::MIN))
    }

    /// A number that a JSON library might round, or take for a whole one, is written as text.
    pub fn written(&self) -> Value {
        match self {
            Literal::Whole(value) if value.unsigned_abs() <= MAX_PLAIN_WHOLE => json!(*value as i64),
            Literal::Decimal(value) if value.fract() != 0.0 => json!(value),
            Literal::Whole(_) | Literal::Decimal(_) => json!({"number": self.shown()}),
            Literal::Bool(value) => json!(value),
            Literal::None => Value::Null,
            Literal::Text(text) => json!(text),
            Literal::Object(path) => json!({"object": path}),
            Literal::Variant(..) => json!({"variant": self.shown()}),
            Literal::Input(name) => json!({"input": name}),
        }
    }

    /// For people.
    pub fn shown(&self) -> String {
        match self {
            Literal::Whole(value) => value.to_string(),
            Literal::Decimal(value) => format!("{value:?}"),
            Literal::Bool(value) => value.to_string(),
            Literal::None => "none".into(),
            Literal::Text(text) => format!("{text:?}"),
            Literal::Object(path) => format!("@{path}"),
            Literal::Variant(owner, variant) => format!("{owner}.{variant}"),
            Literal::Input(name) => name.clone(),
        }
    }
}
