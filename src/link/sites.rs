//! Numbering the places that can be blamed for a fault, so that a running program can name a line or a node.

use crate::graph_file::Blamed;
use crate::ir::{Action, Op, Program};
use crate::nodes::Kind;
use crate::source::{Origin, Sources};
use cuewire_runtime::internal::manifest::Site;
use std::collections::HashMap;

pub(super) fn number_sites(program: &mut Program, sources: &Sources) {
    let Program { manifest, functions, scripts, sites, .. } = program;
    let mut labels = HashMap::from([("", 0)]);
    manifest.labels = vec![String::new()];
    let mut add = |origin: Origin, embed_path: u32, pin: &'static str| {
        sites.entry((origin, embed_path)).or_insert_with(|| {
            let names = sources.blamed(origin).map_or([""; 2], |blamed| [blamed.node, pin_of(blamed, pin)]);
            let [node, pin] = names.map(|name| {
                *labels.entry(name).or_insert_with(|| {
                    manifest.labels.push(name.into());
                    manifest.labels.len() as u32 - 1
                })
            });
            let ((line, column), length) = (sources.position(origin), origin.end - origin.start);
            let embed_path = if origin.embed_path == 0 { embed_path } else { origin.embed_path };
            manifest.sites.push(Site { file: origin.file, line, column, length, embed_path, node, pin });
            manifest.sites.len() as u32 - 1
        });
    };
    for function in &*functions {
        let is_blameless = |action: &Action| {
            matches!(action, Action::Assign | Action::Evaluate | Action::Print(_) | Action::Trace(..))
        };
        for step in function.steps().filter(|step| !is_blameless(&step.kind)) {
            add(step.origin, function.embed_path, if step.kind == Action::Assert { "ok" } else { "" });
        }
        function.visit(&mut |node| {
            if matches!(node.kind, Op::Call(_)) || node.own_hazard(&manifest.types, functions).is_some() {
                add(node.origin, function.embed_path, if node.kind == Op::Child { "path" } else { "" });
            }
        });
    }
    for waiter in scripts.iter().flat_map(|script| &script.waiters) {
        waiter.waits.iter().for_each(|&(origin, _)| add(origin, waiter.embed_path, ""));
    }
    scripts.iter().flat_map(|script| &script.tree_nodes).for_each(|&(origin, embed_path)| add(origin, embed_path, ""));
}

/// The pin that a fault is about. A built-in's is not told by its node's type.
fn pin_of<'a>(blamed: Blamed<'a>, of_built_in: &'static str) -> &'a str {
    let kind = blamed.document.nodes[blamed.node].get("type").and_then(|name| Kind::named(name.as_str()?));
    blamed.pin.or(Some(of_built_in).filter(|pin| !pin.is_empty())).or(kind.map(Kind::faulting_pin)).unwrap_or_default()
}
