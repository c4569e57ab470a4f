//! What the editor has said that it can do.

use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Client(pub Value);

impl Client {
    /// `capability` is a path such as `/workspace/workspaceEdit/documentChanges`.
    pub fn can(&self, capability: &str) -> bool {
        self.0.pointer(capability) == Some(&Value::Bool(true))
    }

    pub fn lists(&self, capability: &str, item: impl Into<Value>) -> bool {
        self.0.pointer(capability).and_then(Value::as_array).is_some_and(|list| list.contains(&item.into()))
    }

    /// An editor that does not list its kinds knows only the first 18.
    pub fn kind(&self, capability: &str, kind: u32, older: u32) -> u32 {
        if kind <= 18 || self.0.pointer(capability).is_some() { kind } else { older }
    }

    pub fn hover(&self, code: &str, doc: &str) -> Value {
        let (kind, code) = match self.lists("/textDocument/hover/contentFormat", "markdown") {
            true => ("markdown", format!("```cuewire\n{code}\n```")),
            false => ("plaintext", code.into()),
        };
        json!({"kind": kind, "value": format!("{code}\n\n{doc}").trim_end()})
    }
}
