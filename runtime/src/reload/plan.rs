//! Which script, embed, member and handler of the new program carries on each of the old.

use super::align::{align, ancestors, inverse};
use super::waits::match_marks;
use crate::packed::{Packed, Target, unpack};
use crate::program::Program;
use crate::program::manifest::{Lineage, Manifest, Member, MemberKind, Script};
use crate::program::outline::{Key, Outline};
use crate::program::types::Type;
use crate::run::by_name::SmallMap;
use crate::run::context::ContextBlock;
use crate::run::library::{Library, ScriptId};
use crate::saves::Rename;
use std::cell::OnceCell;

pub(super) struct Plan<'a> {
    pub old: &'a Library,
    pub new: Target<'a>,
    /// By old script.
    pub scripts: Vec<Option<Heir<'a>>>,
}

/// A script that is in both versions.
pub(super) struct Heir<'a> {
    pub position: u32,
    pub old: &'a Script,
    pub new: &'a Script,
    /// Its instances can stay as they are, where they are.
    pub is_unchanged: bool,
    matches: OnceCell<Matches>,
}

pub(super) struct Matches {
    pub outlines: [Outline; 2],
    /// By new member: the old one.
    pub members: Vec<Option<u32>>,
    /// These are by the old, and give the new.
    pub parts: Vec<Option<u32>>,
    pub reactions: Vec<Option<u32>>,
    /// For each old reaction's machine.
    pub marks: Vec<Vec<Option<u32>>>,
}

/// The saved members whose names differ: a script and a member of it, before and after.
pub(super) struct Renames(Vec<[(u32, u32); 2]>);

impl<'a> Plan<'a> {
    pub fn new(old: &'a Library, program: &'a Program, context: &'a ContextBlock) -> Plan<'a> {
        let (before, manifest) = (old.manifest(), program.manifest());
        let heir = |(old, position): (&'a Script, Option<u32>)| {
            let new = &manifest.scripts[position? as usize];
            Some(Heir {
                position: position?,
                old,
                new,
                is_unchanged: is_unchanged([before, manifest], old, new),
                matches: OnceCell::new(),
            })
        };
        let scripts = before.scripts.iter().zip(match_scripts(&before.scripts, &manifest.scripts)).map(heir).collect();
        Plan { old, new: Target { manifest, context }, scripts }
    }

    /// `None` for a script of another library.
    pub fn script(&self, id: u32) -> Option<Option<&Heir<'a>>> {
        (ScriptId(id).library() == self.old.slot as usize).then(|| self.scripts[ScriptId(id).index()].as_ref())
    }

    pub fn new_scripts(&self) -> Vec<Option<u32>> {
        self.scripts.iter().map(|heir| heir.as_ref().map(|heir| heir.position)).collect()
    }

    pub fn gains_waits(&self) -> bool {
        self.scripts.iter().flatten().any(|heir| heir.old.waiters.is_empty() && !heir.new.waiters.is_empty())
    }

    pub fn renames(&self) -> Renames {
        let mut renames = Vec::new();
        for (script, heir) in (0..).zip(&self.scripts).filter_map(|(script, heir)| Some((script, heir.as_ref()?))) {
            for (new, member) in
                (0..).zip(&heir.new.members).filter(|(_, member)| member.kind.is_saved() && !heir.is_unchanged)
            {
                let is_renamed =
                    |&old: &u32| heir.old.members[old as usize].name != member.name || heir.old.name != heir.new.name;
                renames.extend(
                    heir.matches().members[new as usize]
                        .filter(is_renamed)
                        .map(|old| [(script, old), (heir.position, new)]),
                );
            }
        }
        Renames(renames)
    }

    pub fn is_same_type(&self, old: Type, new: Type) -> bool {
        self.old.manifest().types[old].signature == self.new.manifest.types[new].signature
    }

    /// Writes an old value as one of a new type, and gives what `unpack` does. After an error, `room` is as it was.
    pub fn carry(&self, (from, value): (Type, &[u8]), to: Type, room: &mut [u8]) -> Result<Option<String>, String> {
        if self.is_same_type(from, to) {
            room.copy_from_slice(value);
            return Ok(None);
        }
        let (types, mut new) = (&*self.old.manifest().types, vec![0; room.len()]);
        let Packed { bytes, objects } = Packed::of(types, from, value);
        let loss = unpack((types, from, &bytes), &|number| objects[number as usize - 1], (self.new, to, &mut new))?;
        room.copy_from_slice(&new);
        Ok(loss)
    }
}

impl Heir<'_> {
    pub fn matches(&self) -> &Matches {
        self.matches.get_or_init(|| Matches::new(self.old, self.new))
    }

    pub fn keeps_roster(&self) -> bool {
        self.old.key_widths == self.new.key_widths && self.old.indexed_keys == self.new.indexed_keys
    }
}

impl Matches {
    fn new(old: &Script, new: &Script) -> Matches {
        let outlines = [old, new].map(|script| Outline::decode(&script.outline));
        let members = [old, new].map(|script| {
            let own = script.members.iter().take_while(|member| member.kind != MemberKind::Waiting);
            Vec::from_iter(own.map(|member| (member.kind.is_state(), member.name.as_str(), &member.lineage)))
        });
        let lineages = outlines.each_ref().map(|outline| {
            Vec::from_iter(outline.parts.iter().map(|part| Lineage { id: part.id.clone(), ..Lineage::default() }))
        });
        let embeds = [0, 1].map(|side| {
            Vec::from_iter(
                outlines[side]
                    .parts
                    .iter()
                    .zip(&lineages[side])
                    .skip(1)
                    .map(|(part, lineage)| (false, &*part.path, lineage)),
            )
        });
        let embeds = inverse(&ancestors(&embeds[0], &embeds[1]), embeds[0].len());
        let parts: Vec<Option<u32>> =
            std::iter::once(Some(0)).chain(embeds.into_iter().map(|embed| Some(embed? + 1))).collect();
        let keys = |side: usize, part: &dyn Fn(u32) -> Option<u32>| -> Vec<Key> {
            let in_part =
                |key: Key, part: Option<u32>| Key { kind: key.kind ^ part.map_or(u64::MAX, u64::from), ..key };
            outlines[side].reactions.iter().map(|reaction| in_part(reaction.key, part(reaction.part))).collect()
        };
        let reactions = align(&keys(0, &|part| parts[part as usize]), &keys(1, &Some));
        let marks = outlines[0].reactions.iter().zip(&reactions).map(|(old, new)| {
            let new = new.and_then(|new| outlines[1].reactions[new as usize].machine.as_ref());
            old.machine.as_ref().zip(new).map(|(old, new)| match_marks(&old.marks, &new.marks)).unwrap_or_default()
        });
        Matches { members: ancestors(&members[0], &members[1]), marks: marks.collect(), parts, reactions, outlines }
    }
}

impl Renames {
    pub fn of<'a>(&self, old: &'a Manifest, new: &'a Manifest) -> Vec<Rename<'a>> {
        let names = |manifest: &'a Manifest, (script, member): (u32, u32)| {
            let script = &manifest.scripts[script as usize];
            [script.name.as_str(), &script.members[member as usize].name]
        };
        self.0.iter().map(|&[before, after]| Rename { old: names(old, before), new: names(new, after) }).collect()
    }
}

/// By name, or else by the id of its node.
fn match_scripts(old: &[Script], new: &[Script]) -> Vec<Option<u32>> {
    let by_name: SmallMap<&str, u32> = new.iter().map(|script| script.name.as_str()).zip(0..).collect();
    let mut matches: Vec<Option<u32>> = old.iter().map(|script| by_name.get(script.name.as_str()).copied()).collect();
    let id = |script: &Script| {
        Outline::decode(&script.outline).parts.into_iter().next().map(|part| part.id).filter(|id| !id.is_empty())
    };
    let others = (0..).zip(inverse(&matches, new.len())).filter(|(_, old)| old.is_none());
    let mut by_id: SmallMap<String, u32> =
        others.filter_map(|(position, _)| Some((id(&new[position as usize])?, position))).collect();
    for (script, found) in old.iter().zip(&mut matches).filter(|(_, found)| found.is_none()) {
        *found = id(script).and_then(|id| by_id.remove(&id));
    }
    matches
}

fn is_unchanged(manifests: [&Manifest; 2], old: &Script, new: &Script) -> bool {
    let is_same = |(old, new): (&Member, &Member)| {
        let [before, after] = [(manifests[0], old), (manifests[1], new)].map(|(manifest, member)| {
            (&member.name, &member.lineage.id, member.offset, member.kind, &manifest.types[member.ty].signature)
        });
        before == after
    };
    let [before, after] = [old, new].map(|script| (&script.name, script.size, script.members.len(), &script.outline));
    before == after && old.members.iter().zip(&new.members).all(is_same)
}
