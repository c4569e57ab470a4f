//! Fitting stored values to the scripts that are loaded now, which may have renamed or retyped their variables.

use super::SavedMember;
use super::records::Record;
use crate::changes::{ChangeKind, Changes};
use crate::packed::{Description, Sink, pack, unpack};
use crate::program::manifest::Member;
use crate::run::library::{Catalog, Library};
use crate::stage::Stage;
use crate::value::Object;

/// A saved variable that a reload knows to have had another name, by its node's id: script and name, before and after.
pub(crate) struct Rename<'a> {
    pub old: [&'a str; 2],
    pub new: [&'a str; 2],
}

/// A saved member of a loaded script.
struct Heir<'a> {
    library: &'a Library,
    saved: &'a SavedMember,
    member: &'a Member,
}

/// Packs a value whose objects stand for paths.
struct ByPath<'a>(Record<'a>);

/// What a load does about stored values. It is called through a pointer, so that only games that need it link it.
pub(crate) type AdoptOnLoad = fn(&Stage, &Catalog, &Library, &mut Changes);

impl Stage {
    /// To be called by whatever may leave a stored value that no loaded script has a variable for.
    pub(crate) fn expect_orphans(&self) {
        self.adopt_on_load
            .set(Some(|stage, catalog, library, changes| stage.adopt_records(catalog, Some(library), &[], changes)));
    }

    /// Reports on the entries of a library's scripts that are not as their variables; with no library, on all entries.
    pub(crate) fn adopt_records(
        &self,
        catalog: &Catalog,
        of: Option<&Library>,
        renames: &[Rename<'_>],
        changes: &mut Changes,
    ) {
        self.expect_orphans();
        for (path, record) in self.stored_records() {
            let Some(described) = Description::decode(record.description()) else { continue };
            let own = [described.script.as_str(), &described.name];
            let [script, name] = renames.iter().find(|rename| rename.old == own).map_or(own, |rename| rename.new);
            let ids = catalog.scripts.get(script).map_or(&[][..], Vec::as_slice);
            if of.is_some_and(|library| ids.iter().all(|id| id.library() != library.slot as usize)) {
                continue;
            }
            // The best is the very same, then one of its name, then one that had its name.
            let mut best = (0, None);
            for id in ids {
                let library = catalog.library_of(*id);
                for saved in &library.scripts[id.index()].saved {
                    let member = &library.declared(id.index()).members[saved.member as usize];
                    let rank = match member.kind.is_state() == described.is_state {
                        _ if saved.key == record.key() => 3,
                        true if member.name == name => 2,
                        true => u8::from(member.lineage.former_names.iter().any(|former| former == name)),
                        false => 0,
                    };
                    if rank > best.0 {
                        best = (rank, Some(Heir { library, saved, member }));
                    }
                }
            }
            let subject = format_args!("the saved `{}`", described.name);
            match best {
                (3, _) => changes.add(ChangeKind::Kept, script, subject, "", of.is_none().into()),
                (_, Some(heir)) => {
                    _ = changes.add_value(script, subject, &self.convert(path, record, &described, &heir))
                }
                _ if ids.is_empty() => changes.add(ChangeKind::Held, script, subject, "no such script is loaded", 1),
                _ => changes.add(ChangeKind::Unknown, script, subject, "it saves nothing of that name", 1),
            }
        }
    }

    /// The record is gone afterwards, unless there is no room for the new one.
    fn convert(
        &self,
        path: u32,
        record: Record<'_>,
        described: &Description,
        heir: &Heir<'_>,
    ) -> Result<Option<String>, String> {
        let new = self.reserve_record(path, heir.saved).ok_or("the world's heap is full")?;
        let (mut value, ty) = (vec![0; heir.saved.size as usize], heir.member.ty);
        // A handle has a generation in its high half, so none is taken for a path.
        let as_path = |number: u32| Object(record.object_path(number).into());
        let outcome = match new.is_filled() {
            true => Err(format!("`{}` has a value of its own", heir.member.name)),
            false => {
                unpack((described, described.ty(), record.value()), &as_path, (heir.library.target(), ty, &mut value))
            }
        };
        if outcome.is_ok() {
            pack(&heir.library.manifest().types, ty, &value, &mut ByPath(new));
        }
        record.remove_from(path);
        outcome
    }
}

impl Sink for ByPath<'_> {
    fn put(&mut self, bytes: &[u8]) {
        self.0.put(bytes);
    }

    fn put_object(&mut self, object: Object) {
        let Ok(path @ 1..) = u32::try_from(object.0) else { return self.0.put_object(object) };
        let number = self.0.add_object_path(path);
        self.put(&number.to_le_bytes());
    }
}
