//! Checked scripts to a whole program: expands embeds and decides every layout, before any optimisation.

mod call_graph;
mod expand;
mod hooks;
pub(crate) mod identity;
mod layout;
mod meter;
mod pool;
mod sites;
mod time;
mod tolls;

use crate::check::{Checked, Trigger};
use crate::compile::Choices;
use crate::diagnostic::Report;
use crate::ir::{Entry, FunctionId, Handler, Local, LocalKind, Program, Waiter};
use crate::opt::filter::{self, FilterPlan};
use crate::source::{Origin, Sources};
use call_graph::Stage;
use cuewire_runtime::internal::manifest::{self, Awaited, EventKind, Manifest, Route};
use expand::{Expanded, Listed};
use std::collections::{HashMap, HashSet};

/// `None` if the program is past a limit. `checked` must have no errors.
///
/// `known_size` gives the size of an instance of each script that has been checked without its handlers.
pub(crate) fn link(
    mut checked: Checked,
    choices: Choices,
    sources: &Sources,
    known_size: &dyn Fn(&str) -> Option<u32>,
    report: &mut Report,
) -> Option<Program> {
    checked.scripts.retain(|script| choices.with_tests || script.test.is_none());
    let manifest = Manifest {
        types: checked.types.list.clone().into(),
        names: checked.names.iter().cloned().collect(),
        files: sources.files.iter().map(|file| file.name.clone()).collect(),
        embed_paths: vec![String::new()],
        events: checked.events.clone(),
        natives: (0..checked.natives.len() as u32).map(|number| native(&checked, number)).collect(),
        source_hash: sources.hash(),
        scenes: std::mem::take(&mut checked.scenes),
        ..Manifest::default()
    };
    let (functions, scripts, entries, sites, zeros) =
        (Vec::new(), Vec::new(), Vec::new(), HashMap::new(), HashMap::new());
    let (portable_files, docs) =
        (sources.files.iter().map(|file| file.portable_name.clone()).collect(), checked.docs.clone());
    let mut program = Program {
        manifest,
        functions,
        scripts,
        entries,
        sites,
        zeros,
        portable_files,
        docs,
        sources: sources.texts(),
        output_homes: checked.output_homes.iter().map(|(&event, &script)| (event, (script, 0))).collect(),
        numbering: Default::default(),
        marks: Vec::new(),
        embed_arguments: Vec::new(),
        paths: Vec::new(),
        hook: None,
    };
    let Expanded { members, listed, outlines, outputs } =
        expand::expand(&checked, sources, &mut program, choices.has_hooks, report)?;
    layout::lay_out_instances(&checked, &members, &mut program, report)?;
    program.manifest.scripts.iter_mut().zip(outputs).for_each(|(script, outputs)| script.outputs = outputs);
    meter::meter(&mut program);
    let stage = if choices.waives_tolls { Stage::WithoutTolls } else { Stage::AsWritten(&run_by_go(&listed)) };
    call_graph::work_out_facts(&mut program, stage, report)?;
    let scripts = checked
        .scripts
        .iter()
        .map(|script| script.origin)
        .zip(listed)
        .zip(outlines)
        .map(|((origin, listed), outline)| (origin, listed, outline))
        .collect();
    time::lower(&mut program, scripts, sources, &mut checked.types, report)?;
    program.manifest.types = checked.types.list.clone().into();
    program
        .manifest
        .scripts
        .iter_mut()
        .for_each(|script| script.size = known_size(&script.name).unwrap_or(script.size));
    meter::meter_spawns(&mut program);
    call_graph::work_out_facts(&mut program, Stage::Lowered, report)?;
    pool::pool_constants(&checked, &members, sources, &mut program, report)?;
    sites::number_sites(&mut program, sources);
    filter::plan_all(&mut program, choices.filters, choices.has_hooks);
    number_entries(&mut program);
    crate::profile::add_titles(&mut program);
    choices.has_hooks.then(|| hooks::add_hooks(&mut program, checked.paths));
    Some(program)
}

fn run_by_go(listed: &[Vec<Listed>]) -> HashSet<FunctionId> {
    let function = |item: &Listed| match item {
        Listed::Handler(reaction, _) if matches!(reaction.trigger, Trigger::Enter | Trigger::Exit) => {
            Some(reaction.function)
        }
        _ => None,
    };
    listed.iter().flatten().filter_map(function).collect()
}

/// A native's declaration. Pooling the constants fills in where its zero values are.
fn native(checked: &Checked, number: u32) -> manifest::Native {
    let function = &checked.functions[checked.natives[number as usize].0 as usize];
    let action = checked.native_actions.get(&number).map(|action| &checked.functions[action.0 as usize]);
    let param = |local: &Local| manifest::NativeParam {
        name: local.name.clone(),
        ty: local.ty,
        ref_zero: (local.kind == LocalKind::Ref).then_some(0),
    };
    let (name, params) = (function.name.clone(), function.params().iter().map(param).collect());
    manifest::Native {
        name,
        params,
        result: function.result,
        zero_result: 0,
        has_body: !action.unwrap_or(function).blocks.is_empty(),
        action_result: action.map(|action| action.result),
        adapter: 0,
        invoker: 0,
    }
}

fn number_entries(program: &mut Program) {
    let Program { manifest, scripts, entries, sites, .. } = program;
    let mut add = |entry: Entry| {
        entries.push(entry);
        entries.len() as u32 - 1
    };
    for ((script, code), info) in (0..).zip(&*scripts).zip(&mut manifest.scripts) {
        info.initialise = code.initialise.map(|_| add(Entry::Initialise { script }));
        info.write_keys = (!code.keys.is_empty()).then(|| add(Entry::WriteKeys { script }));
        info.reentries = code.reentries.iter().map(|&function| add(Entry::Reenter(function))).collect();
        info.key_widths = code.keys.iter().map(|key| manifest.types[key.ty].size.max(4)).collect();
        for (handler, &Handler { event, plan: FilterPlan { route, .. }, .. }) in (0..).zip(&code.handlers) {
            let kind = manifest.events[event as usize].kind;
            let is_scanned = kind.is_broadcast() && !matches!(route, Some(Route::OnObject { .. }));
            let broadcast = is_scanned.then(|| add(Entry::Broadcast { script, handler }));
            let single = (kind != EventKind::Tick).then(|| add(Entry::Single { script, handler }));
            info.handlers.push(manifest::Handler { event, broadcast, single, route });
        }
        info.trees.nodes.iter_mut().zip(&code.tree_nodes).for_each(|(node, place)| node.site = sites[place]);
        for &Waiter { points, tracks, resume, embed_path, ref waits } in &code.waiters {
            let wait = |(origin, awaited): &(Origin, Awaited)| manifest::Wait {
                site: sites[&(*origin, embed_path)],
                awaited: awaited.clone(),
            };
            let (resume, waits) =
                (resume.map(|function| add(Entry::Resume(function))), waits.iter().map(wait).collect());
            info.waiters.push(manifest::Waiter { points, tracks, resume, waits });
        }
    }
    for (native, info) in (0..).zip(&mut manifest.natives) {
        (info.adapter, info.invoker) = (add(Entry::Adapter { native }), add(Entry::Invoker { native }));
    }
}
