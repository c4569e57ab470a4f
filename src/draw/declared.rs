//! The pins that a node has from what the program declares.

use crate::compile::{Analysis, analyse};
use crate::document::Document;
use crate::nodes::{Wiring, catalogue_entries};
use crate::source::Sources;
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;

/// The catalogue, by node type and name.
#[derive(Default)]
pub(crate) struct Declarations(HashMap<(String, String), Vec<Signature>>);

#[derive(Deserialize)]
pub(super) struct Signature {
    /// The script that it is a member of.
    within: Option<String>,
    pub inputs: Vec<DeclaredPin>,
    pub outputs: Vec<DeclaredPin>,
    pub flow_in: Vec<String>,
    pub flow_out: Vec<String>,
    pub sentence: Option<String>,
    pub doc: String,
}

#[derive(Deserialize)]
pub(super) struct DeclaredPin {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(default)]
    pub optional: bool,
    pub asset: Option<String>,
    pub default: Option<Value>,
}

impl Declarations {
    pub fn of(analysis: &Analysis) -> Declarations {
        Declarations::in_catalogue(&catalogue_entries(analysis))
    }

    /// For a graph that is drawn with no program around it.
    pub fn in_graph(document: &Document) -> Declarations {
        Declarations::of(&analyse(Sources::new().add("graph.cwg", document.to_text())))
    }

    pub fn in_catalogue(entries: &[Value]) -> Declarations {
        let mut all = HashMap::<_, Vec<Signature>>::new();
        // Another instance's member has the pins that it has in its own script, and `on`.
        for entry in entries.iter().filter(|entry| entry["type"] == "embed" || entry["node"]["script"].is_null()) {
            if let (Some(ty), Some(name), Ok(signature)) =
                (entry["type"].as_str(), entry["name"].as_str(), Signature::deserialize(entry))
            {
                all.entry((ty.into(), name.into())).or_default().push(signature);
            }
        }
        Declarations(all)
    }

    /// `script` is the one that the node runs in.
    pub(super) fn of_node(&self, wiring: &Wiring<'_>, number: usize, script: Option<usize>) -> Option<&Signature> {
        let (node, other) = (&wiring.nodes[number], wiring.referred(number, "of").map(|other| &wiring.nodes[other]));
        let (name, within) = match other {
            _ if node.is("embed") => (node.text("script")?, None),
            Some(embed) if embed.is("embed") => (node.text("name")?, embed.text("script")),
            Some(variable) if matches!(variable.type_name(), "var" | "param" | "const") => {
                let script = wiring.referred(number, "of").and_then(|variable| wiring.script_of(variable));
                (variable.text("name")?, script.and_then(|script| wiring.nodes[script].text("name")))
            }
            Some(_) => return None,
            None => (node.text("name")?, node.text("script").or_else(|| wiring.nodes[script?].text("name"))),
        };
        let find = |ty: &str, name: &str| self.0.get(&(ty.into(), name.into()));
        // A query may be called by a flow node or a leaf too.
        let stand_in = if matches!(node.type_name(), "call" | "do") { "query" } else { "" };
        let last = name.rsplit('.').next()?;
        let found = find(node.type_name(), name).or(find(node.type_name(), last)).or(find(stand_in, last))?;
        let in_scope = |scope: Option<&str>| found.iter().find(|signature| signature.within.as_deref() == scope);
        in_scope(within).or_else(|| in_scope(None)).or(found.first())
    }
}
