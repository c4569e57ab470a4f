//! Numbering the places that can be blamed for a fault, so that a running program can name file and line.

use crate::ir::{Action, Op, Program};
use crate::source::{Origin, Sources};
use cuewire_runtime::internal::manifest::Site;

pub(super) fn number_sites(program: &mut Program, sources: &Sources) {
    let Program { manifest, functions, sites, .. } = program;
    for function in &*functions {
        let mut add = |origin: Origin| {
            sites.entry((origin, function.embed_path)).or_insert_with(|| {
                let ((line, column), length) = (sources.position(origin), origin.end - origin.start);
                manifest.sites.push(Site { file: origin.file, line, column, length, embed_path: function.embed_path });
                manifest.sites.len() as u32 - 1
            });
        };
        let is_blameless = |action: &Action| matches!(action, Action::Assign | Action::Evaluate | Action::Print(_));
        function.steps().filter(|step| !is_blameless(&step.kind)).for_each(|step| add(step.origin));
        function.visit(&mut |node| {
            if matches!(node.kind, Op::Call(_)) || node.own_hazard(&manifest.types, functions).is_some() {
                add(node.origin);
            }
        });
    }
}
