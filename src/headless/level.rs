//! The objects of the headless host: every path names one, and a project's scenes give them their GUIDs.

use crate::assets::{Asset, Assets, By};
use cuewire_runtime::{Object, Stage};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(crate) struct Level(Mutex<State>);

#[derive(Default)]
struct State {
    assets: Option<Arc<Assets>>,
    /// Where scenes have the same path, the object is that of these.
    scenes: Vec<String>,
    with_guids: Vec<Object>,
    /// The first path that two scenes have both needed.
    clash: Option<String>,
}

impl Level {
    pub fn choose_scenes(&self, scenes: Vec<String>) {
        self.state().scenes = scenes;
    }

    /// Objects that the scenes have moved are moved in the world too.
    pub fn use_assets(&self, assets: Option<Arc<Assets>>, stage: &Stage) {
        let state = &mut *self.state();
        let old = std::mem::replace(&mut state.assets, assets);
        if old.map(|old| old.revision) == state.assets.as_ref().map(|new| new.revision) {
            return;
        }
        let moved = |&object: &Object| {
            let now = state.find(By::Guid(stage.guid(object)?))?;
            (stage.path(object) != Some(&now.path)).then_some((object, now.path))
        };
        let moved: Vec<(Object, String)> = state.with_guids.iter().filter_map(moved).collect();
        // One may take the path that another leaves. If a path is not free even so, its object goes on without.
        moved.iter().for_each(|(object, _)| _ = stage.move_object(*object, ""));
        moved.iter().for_each(|(object, path)| _ = stage.move_object(*object, path));
    }

    pub fn take_clash(&self) -> Option<String> {
        self.state().clash.take()
    }

    pub(super) fn resolve(&self, stage: &Stage, path: &str, guid: &str) -> Option<u64> {
        let state = &mut *self.state();
        let found = state.find(if path.is_empty() { By::Guid(guid) } else { By::Path(path) });
        let (path, guid) = match &found {
            Some(asset) if path.is_empty() || guid.is_empty() && asset.has_own_guid => (&*asset.path, &*asset.guid),
            Some(asset) if asset.has_own_guid && asset.guid != guid && state.scenes.contains(&asset.scene) => {
                let is_chosen_too = state.find(By::Guid(guid)).is_some_and(|own| state.scenes.contains(&own.scene));
                is_chosen_too.then_some((path, guid))?
            }
            _ if guid.is_empty() => return Some(0),
            _ => (path, guid),
        };
        let added = stage.add_object_with_guid(path, guid, 0).or_else(|_| {
            stage.add_object_with_guid("", guid, 0).inspect(|_| _ = state.clash.get_or_insert(path.into()))
        });
        added.map(|object| state.with_guids.push(object)).err().map(|_| 0)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn find(&self, by: By<'_>) -> Option<Asset> {
        let objects = self.assets.as_ref()?.find(by).ok()?.into_iter().filter(|asset| asset.is_object);
        objects.min_by_key(|asset| (!self.scenes.contains(&asset.scene), !asset.has_own_guid))
    }
}
