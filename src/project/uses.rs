//! Every place in a project that names an asset.

use crate::check::AssetUse;
use crate::compile::Analysis;
use crate::nodes::Literal;
use crate::source::{Origin, Sources};
use crate::syntax;

/// In source order. Paths are found as they are written, so that broken, bypassed and unwired code counts too.
pub(crate) fn all(sources: &Sources, analysis: &Analysis) -> Vec<(Origin, AssetUse)> {
    let is_written_here =
        |(origin, used): &&(Origin, AssetUse)| origin.scene().is_some() || !matches!(used, AssetUse::Object(_));
    let mut uses: Vec<(Origin, AssetUse)> = analysis.findings.assets.iter().filter(is_written_here).cloned().collect();
    let mut add = |(origin, path): (Origin, String)| uses.push((origin, AssetUse::Object(path)));
    for (file, number) in sources.files.iter().zip(0..) {
        let Some(graph) = &file.graph else {
            syntax::references(&file.text, 0, number).into_iter().for_each(&mut add);
            continue;
        };
        for (node, fields) in graph.document.nodes.values().enumerate() {
            for (pin, value) in fields.get("values").and_then(|values| values.as_object()).into_iter().flatten() {
                if let Some(Literal::Object(path)) = Literal::read(value) {
                    add((graph.origin(number, node, pin), path));
                }
            }
        }
    }
    for (number, text, (_, range)) in sources.placed() {
        syntax::references(&text[..range.end], range.start, number).into_iter().for_each(&mut add);
    }
    uses.sort();
    uses.dedup();
    uses
}
