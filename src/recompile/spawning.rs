//! What the code of a `spawn` takes from the script that it starts.

use super::pieces::{Key, key};
use crate::ir::Rate;
use crate::link::identity::hash;
use cuewire_runtime::internal::manifest::{Address, Manifest, Member, Script};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub(super) struct Spawning {
    /// Of its params with their places and plain defaults, and of what a spawn costs.
    pub hash: u64,
    /// A param is an aggregate, whose default may change with anything in the script's face.
    pub follows_face: bool,
    pub size: u32,
}

pub(super) fn of_each_script(manifest: &Manifest) -> impl Iterator<Item = (Key, Spawning)> {
    let (constants, types) = (&manifest.constants, &manifest.types);
    let paths = constants
        .references
        .iter()
        .flat_map(|reference| reference.offsets.iter().map(|&offset| (offset, &reference.to)));
    let paths: HashMap<u32, &Address> = paths.collect();
    manifest.scripts.iter().map(move |script @ Script { image, .. }| {
        let param = |member: &Member| {
            let plain =
                member.offset..member.offset + if types.is_aggregate(member.ty) { 0 } else { types[member.ty].size };
            let in_image = |at: u32| (at < image.len).then_some(image.offset + at);
            let default = Vec::from_iter(plain.map(|at| in_image(at).map_or(0, |at| constants.bytes[at as usize])));
            let path = in_image(member.offset).and_then(|at| paths.get(&at));
            hash(&(&member.name, member.offset, member.kind as u8, &types[member.ty].signature, default, path))
        };
        let params = || script.members.iter().filter(|member| member.kind.is_param());
        let hash = hash(&(Vec::from_iter(params().map(param)), Rate::COPY.cost(script.size)));
        (
            key(&script.name),
            Spawning { hash, follows_face: params().any(|member| types.is_aggregate(member.ty)), size: script.size },
        )
    })
}
