//! The one way to write a document: a line for each node, wire and position, each in a fixed order.

use super::{Carries, Document, Object, VERSION, VERSION_KEY};
use serde_json::Value;

/// These come first in an object, so that a line starts with what it is about. The rest follow by name.
const FIRST_KEYS: [&str; 13] =
    ["type", "name", "from", "to", "at", "x", "y", "kind", "about", "of", "script", "as", "in"];

impl Document {
    pub fn to_text(&self) -> String {
        let mut text = format!("{{\n  \"{VERSION_KEY}\": {VERSION}");
        for (key, value) in sorted(&self.unknown) {
            text += &format!(",\n  {}: {}", Value::from(key.as_str()), one_line(value));
        }
        let by_id = |(id, object): (&String, &Object)| format!("\"{id}\": {}", object_on_one_line(object));
        if !self.conflicts.is_empty() {
            let conflicts = self.conflicts.iter().map(|(id, conflict)| by_id((id, &conflict.written())));
            section(&mut text, "conflicts", "{}", conflicts);
        }
        section(&mut text, "nodes", "{}", self.nodes.iter().map(by_id));
        for carries in Carries::ALL {
            let lines = self.wires.iter().filter(|(wire, _)| wire.carries == carries).map(|(wire, fields)| {
                let ends =
                    [("from", &wire.from), ("to", &wire.to)].map(|(key, pin)| (key.into(), pin.to_string().into()));
                object_on_one_line(&fields.clone().into_iter().chain(ends).collect())
            });
            section(&mut text, carries.key(), "[]", lines);
        }
        section(&mut text, "layout", "{}", self.layout.iter().map(by_id));
        text + "\n}\n"
    }
}

pub(crate) fn one_line(value: &Value) -> String {
    match value {
        Value::Object(object) => object_on_one_line(object),
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        plain => plain.to_string(),
    }
}

fn section(text: &mut String, key: &str, brackets: &str, lines: impl Iterator<Item = String>) {
    let (open, close) = brackets.split_at(1);
    *text += &format!(",\n  \"{key}\": {open}");
    let mut is_empty = true;
    for line in lines {
        text.extend([if std::mem::take(&mut is_empty) { "\n    " } else { ",\n    " }, &line]);
    }
    text.extend([if is_empty { "" } else { "\n  " }, close]);
}

fn object_on_one_line(object: &Object) -> String {
    let members =
        sorted(object).into_iter().map(|(key, value)| format!("{}: {}", Value::from(key.as_str()), one_line(value)));
    format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
}

fn sorted(object: &Object) -> Vec<(&String, &Value)> {
    let mut members: Vec<(&String, &Value)> = object.iter().collect();
    members.sort_by_key(|&(key, _)| (FIRST_KEYS.iter().position(|first| first == key).unwrap_or(usize::MAX), key));
    members
}
