//! Where the instances of some files stand: their states, their open waits and their trees.

use super::Shown;
use crate::debug::view::View;
use crate::graph::ItemKind;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Instance, TreeStatus};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};

/// Of those that a client may choose from.
const MAX_INSTANCES: usize = 500;

pub(super) fn id_of(instance: Instance) -> String {
    supervision::number_of(instance).to_string()
}

/// With no instance chosen, states and waits are counted over all, and a tree is that of its script's first instance.
pub(super) fn describe(
    view: &View<'_>,
    all: &[Instance],
    only: Option<Instance>,
    shown: &Shown<'_>,
    mut open: Vec<(Instance, Value)>,
) -> Value {
    let is_shown = |instance: Instance| only.is_none_or(|only| only == instance);
    let (mut waits, mut trees) = (BTreeMap::<_, (Value, u64)>::new(), BTreeMap::<_, (Instance, Value)>::new());
    let (mut involved, mut counted) = (HashSet::new(), HashSet::new());
    view.stage.for_each_wait(|wait| {
        let Some(mut spot) = shown.spot_of(&wait.place) else { return };
        spot["what"] = wait.what.to_string().into();
        open.push((wait.instance, spot));
    });
    for (instance, spot) in open {
        involved.insert(instance);
        let key = ["path", "line", "column"].map(|part| spot[part].to_string());
        // A node of a scene also waits for what would cut it short.
        if is_shown(instance) && counted.insert((instance, key.clone())) {
            waits.entry(key).or_insert((spot, 0)).1 += 1;
        }
    }
    let mut firsts = BTreeMap::<String, Instance>::new();
    view.stage.for_each_tree_node(|node| {
        if node.status == TreeStatus::Idle || !shown.names(node.place.file) {
            return;
        }
        involved.insert(node.instance);
        let is_first =
            is_shown(node.instance) && *firsts.entry(node.script.into()).or_insert(node.instance) == node.instance;
        if let Some(mut spot) = is_first.then(|| shown.spot_of(&node.place)).flatten() {
            let key = (node.place.file.to_owned(), node.place.line, node.place.column);
            (spot["status"], spot["ago"]) = (node.status.to_string().into(), node.frames_ago.into());
            // A subtree may be used in several places.
            if trees
                .get(&key)
                .is_none_or(|(owner, kept)| *owner == node.instance && kept["ago"].as_u64() > Some(node.frames_ago))
            {
                trees.insert(key, (node.instance, spot));
            }
        }
    });

    let (scripts, mut states, mut instances) = (shown.scripts(), BTreeMap::<_, u64>::new(), Vec::new());
    for (&instance, described) in
        all.iter().filter_map(|instance| Some((instance, supervision::describe(view.stage, *instance)?)))
    {
        let manifest = described.program.manifest();
        let script = &manifest.scripts[described.script];
        let mut is_involved = involved.contains(&instance) || scripts.contains(&*script.name);
        if script.members.iter().any(|member| member.kind.is_state()) {
            for (_, state) in view.members(instance, |name| name.rsplit('.').next() == Some("state")) {
                let type_name = state.type_name();
                let Some(owner) = type_name.strip_suffix(".state").filter(|owner| scripts.contains(owner)) else {
                    continue;
                };
                is_involved = true;
                if is_shown(instance) {
                    *states.entry((owner.to_owned(), state.shown(view.stage))).or_default() += 1;
                }
            }
        }
        if is_involved && instances.len() < MAX_INSTANCES || only == Some(instance) {
            let object = view.object(described.object).shown(view.stage);
            instances.push(json!({"id": id_of(instance), "name": view.name_of(&described), "script": script.name, "object": object}));
        }
    }
    let counted = |(mut spot, count): (Value, u64)| {
        spot["count"] = count.into();
        spot
    };
    let state = |((script, state), count)| json!({"script": script, "state": state, "count": count});
    json!({
        "instances": instances,
        "states": Value::from_iter(states.into_iter().map(state)),
        "waits": Value::from_iter(waits.into_values().map(counted)),
        "trees": Value::from_iter(trees.into_values().map(|(_, spot)| spot)),
    })
}

impl Shown<'_> {
    fn names(&self, file: &str) -> bool {
        self.0.iter().any(|(debugged, own)| debugged.table().sources.files[*own].name == file)
    }

    /// Those that the files declare.
    fn scripts(&self) -> HashSet<&str> {
        let items = self.0.iter().flat_map(|&(debugged, file)| {
            debugged.graph.items.iter().filter(move |item| item.name.origin.file as usize == file)
        });
        items.filter(|item| matches!(item.kind, ItemKind::Script(_))).map(|item| &*item.name.text).collect()
    }
}
