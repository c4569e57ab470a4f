//! Every place in a project that names an asset.

use crate::assets::Placed;
use crate::check::AssetUse;
use crate::compile::Analysis;
use crate::nodes::Literal;
use crate::source::{Origin, SourceFile, Sources};
use crate::syntax;

/// In source order. Paths are found as they are written, so that broken, bypassed and unwired code counts too.
pub(crate) fn all(sources: &Sources, analysis: &Analysis) -> Vec<(Origin, AssetUse)> {
    let is_written_here =
        |(origin, used): &&(Origin, AssetUse)| origin.scene().is_some() || !matches!(used, AssetUse::Object(_));
    let mut uses: Vec<(Origin, AssetUse)> = analysis.findings.assets.iter().filter(is_written_here).cloned().collect();
    let mut add = |(origin, path): (Origin, String)| uses.push((origin, AssetUse::Object(path)));
    sources.files.iter().zip(0..).flat_map(|(file, number)| references(file, number)).for_each(&mut add);
    for (number, text, Placed { range, .. }) in sources.placed() {
        syntax::references(&text[..range.end], range.start, number).into_iter().for_each(&mut add);
    }
    uses.sort();
    uses.dedup();
    uses
}

/// Those of a script file or a graph, each with its path.
pub(super) fn references(file: &SourceFile, number: u32) -> Vec<(Origin, String)> {
    let (Some(graph), mut found) = (&file.graph, Vec::new()) else { return syntax::references(&file.text, 0, number) };
    for (node, fields) in graph.document.nodes.values().enumerate() {
        for (pin, value) in fields.get("values").and_then(|values| values.as_object()).into_iter().flatten() {
            if let Some(Literal::Object(path)) = Literal::read(value) {
                found.push((graph.origin(number, node, pin), path));
            }
        }
    }
    found
}
