//! A document on its way to and from the page. It is the file's JSON, but for numbers that JavaScript would change.

use crate::document::{Document, read};
use crate::limits::MAX_GRAPH_BYTES;
use serde_json::{Value, json};

/// The only key of an object that stands for such a number, such as `1.0`, which is no `1`.
const EXACT: &str = "\0number";

pub(super) fn to_page(document: &Document) -> Value {
    let mut graph = serde_json::from_str(&document.to_text()).unwrap_or_default();
    each_value(&mut graph, &|value| {
        let would_change =
            |number: f64| if value.is_f64() { number.fract() == 0.0 } else { number.abs() >= (1u64 << 53) as f64 };
        value.as_f64().is_some_and(would_change).then(|| json!({EXACT: value.to_string()}))
    });
    graph
}

pub(super) fn from_page(mut graph: Value) -> Result<Document, String> {
    each_value(&mut graph, &|value| value.get(EXACT)?.as_str()?.parse().ok().map(Value::Number));
    let text = Some(graph.to_string()).filter(|text| text.len() <= MAX_GRAPH_BYTES);
    from_text(&text.ok_or_else(|| format!("this graph is larger than the limit of {} MiB", MAX_GRAPH_BYTES >> 20))?)
}

pub(super) fn from_text(text: &str) -> Result<Document, String> {
    read(text).map(|(document, _)| document).map_err(|unreadable| unreadable.message)
}

fn each_value(value: &mut Value, replacement: &dyn Fn(&Value) -> Option<Value>) {
    match (replacement(value), value) {
        (Some(new), value) => *value = new,
        (None, Value::Array(items)) => items.iter_mut().for_each(|item| each_value(item, replacement)),
        (None, Value::Object(members)) => members.values_mut().for_each(|member| each_value(member, replacement)),
        _ => {}
    }
}
