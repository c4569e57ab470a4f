//! The writes of a scan. Only scenes that have changed are read, and only their rows that differ are written.

use super::database::{Database, Refusal};
use super::moves::{Entry, successors};
use super::scan::{SceneName, Summary};
use super::scenes::{Row, SceneFile};
use super::text_file::{Cursor, Problem};
use crate::assets::paths::plain_name;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub(super) enum Halt {
    Database(Refusal),
    /// With its position.
    Scene(usize, Problem),
}

impl From<rusqlite::Error> for Halt {
    fn from(error: rusqlite::Error) -> Halt {
        Halt::Database(Refusal::Sqlite(error))
    }
}

struct Update<'a> {
    database: &'a Connection,
    lost: Vec<Entry>,
    found: Vec<Entry>,
    /// For each of those found: its scene's position, and its line and column.
    places: Vec<(usize, (u32, u32))>,
}

/// After a halt the database is as it was.
pub(super) fn update(database: &mut Database, scenes: &[SceneName]) -> Result<Summary, Halt> {
    let known = database.rows("SELECT file, id, stamp, hash FROM scenes", [], |row| {
        row.try_into().map(|(file, id, stamp, hash): (String, i64, String, i64)| (file, (id, stamp, hash)))
    })?;
    let (mut known, mut scenes_read) = (HashMap::<_, _>::from_iter(known), 0);
    // It writes nothing, and so takes no lock, unless something has changed.
    let transaction = database.connection.transaction_with_behavior(TransactionBehavior::Deferred)?;
    let mut update = Update { database: &transaction, lost: Vec::new(), found: Vec::new(), places: Vec::new() };
    for (position, SceneName { path, name }) in scenes.iter().enumerate() {
        let (stamp, known) = (stamp(path), known.remove(name));
        if known.as_ref().is_some_and(|(_, known, _)| *known == stamp && !stamp.is_empty()) {
            continue;
        }
        let file = SceneFile::read(path).map_err(|problem| Halt::Scene(position, problem))?;
        // Another version of Cuewire may read the same text in another way.
        let hash = crate::link::identity::hash(&(file.hash(), env!("CARGO_PKG_VERSION"))) as i64;
        let store = "INSERT INTO scenes (file, stamp, hash) VALUES (?1, ?2, ?3)
                     ON CONFLICT (file) DO UPDATE SET stamp = ?2, hash = ?3 RETURNING id";
        let id = transaction.query_row(store, params![name, stamp, hash], |row| row.get(0))?;
        if known.is_none_or(|(.., known)| known != hash) {
            let rows = file.rows().map_err(|problem| Halt::Scene(position, problem))?;
            update.replace(id, position, &rows, &file.file.text)?;
            scenes_read += 1;
        }
    }
    for (id, ..) in known.into_values() {
        update.replace(id, 0, &[], "")?;
        transaction.execute("DELETE FROM scenes WHERE id = ?1", [id])?;
    }
    update.refuse_shared_guids()?;
    let summary = Summary { scenes_read, ..update.note_moves()? };
    transaction.commit()?;
    Ok(summary)
}

/// Empty if the file is so new that it could change again with no change to its times.
fn stamp(path: &Path) -> String {
    let stamp = || {
        let file = path.metadata().ok()?;
        let time = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        // A copy may keep the time at which its original was written, but not this one.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?)
        };
        #[cfg(not(unix))]
        let changed = time;
        let tick = Duration::from_millis(if time.subsec_nanos() == 0 { 2000 } else { 20 });
        let is_settled = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.abs_diff(changed) > tick;
        is_settled.then(|| format!("{} {} {time:?} {changed:?}", env!("CARGO_PKG_VERSION"), file.len()))
    };
    stamp().unwrap_or_default()
}

impl Update<'_> {
    fn replace(&mut self, scene: i64, position: usize, rows: &[Row], text: &str) -> rusqlite::Result<()> {
        let select = "SELECT id, path, kind, guid, has_own_guid, is_object, likeness FROM assets WHERE scene = ?1";
        let stored = |row: &rusqlite::Row<'_>| {
            let (id, path, kind, guid, has_own_guid, is_object, likeness): (i64, _, _, _, _, _, _) = row.try_into()?;
            Ok((Entry { path, kind, guid, has_own_guid, is_object, likeness }, id))
        };
        let mut old: HashMap<Entry, i64> =
            self.database.prepare(select)?.query_map([scene], stored)?.collect::<Result<_, _>>()?;
        let (mut cursor, mut named, mut new) = (Cursor::new(text), HashSet::new(), Vec::new());
        for row in rows.iter().filter(|row| row.is_object || named.insert((&row.kind, &row.path))) {
            let entry = Entry::of(row);
            if old.remove(&entry).is_none() {
                self.places.extend(row.is_object.then(|| (position, cursor.place_of(row.offset))));
                new.push(entry);
            }
        }
        let mut old = Vec::from_iter(old);
        old.sort_unstable_by_key(|&(_, id)| id);
        self.write_assets(scene, &old, &new)?;
        self.lost.extend(old.into_iter().map(|(entry, _)| entry).filter(|entry| entry.is_object));
        self.found.extend(new.into_iter().filter(|entry| entry.is_object));
        self.write_placements(scene, rows, text)
    }

    /// GUIDs and names lie all over their indexes, so an old row is used again where that leaves those as they are.
    fn write_assets(&self, scene: i64, old: &[(Entry, i64)], new: &[Entry]) -> rusqlite::Result<()> {
        let indexed = |entry: &Entry| (plain_name(&entry.path), entry.own_guid().to_owned());
        let mut spare: HashMap<_, Vec<i64>> = HashMap::new();
        old.iter().rev().for_each(|(entry, id)| spare.entry(indexed(entry)).or_default().push(*id));
        let mut add = self.database.prepare("INSERT INTO assets VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?;
        let mut change = self
            .database
            .prepare("UPDATE assets SET path = ?2, kind = ?3, is_object = ?4, likeness = ?5 WHERE id = ?1")?;
        let mut derive = self.database.prepare("UPDATE assets SET guid = ?2 WHERE id = ?1 AND NOT has_own_guid")?;
        for entry @ Entry { path, kind, guid, has_own_guid, is_object, likeness } in new {
            let key = indexed(entry);
            match spare.get_mut(&key).and_then(Vec::pop) {
                Some(id) => {
                    change.execute(params![id, path, kind, is_object, likeness]).and(derive.execute(params![id, guid]))
                }
                None => add.execute(params![scene, path, key.0, kind, guid, has_own_guid, is_object, likeness]),
            }?;
        }
        let mut remove = self.database.prepare("DELETE FROM assets WHERE id = ?1")?;
        spare.values().flatten().try_for_each(|id| remove.execute([id]).map(drop))
    }

    fn write_placements(&self, scene: i64, rows: &[Row], text: &str) -> rusqlite::Result<()> {
        self.database.execute("DELETE FROM placements WHERE scene = ?1", [scene])?;
        let mut place = self.database.prepare("INSERT INTO placements VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?;
        let mut cursor = Cursor::new(text);
        for (row, position) in rows.iter().filter(|row| !row.scripts.text.is_empty()).zip(0_i64..) {
            let (line, column) = cursor.place_of(row.offset);
            place.execute(params![
                scene,
                position,
                row.path,
                row.guid,
                row.scripts.text,
                row.other_fields,
                line,
                column
            ])?;
        }
        Ok(())
    }

    fn refuse_shared_guids(&self) -> Result<(), Halt> {
        let mut other = self.database.prepare(
            "SELECT path, file FROM assets JOIN scenes ON scenes.id = scene
             WHERE guid = ?1 AND has_own_guid AND path != ?2 AND is_object",
        )?;
        for (entry, &(scene, place)) in
            self.found.iter().zip(&self.places).rev().filter(|(entry, _)| entry.has_own_guid)
        {
            let Entry { path, guid, .. } = entry;
            if let Some((twin, file)) =
                other.query_row([guid, path], |row| <(String, String)>::try_from(row)).optional()?
            {
                let message = format!(
                    "`{path}` has the same GUID as `{twin}` in {file}, `{guid}`; give a copy a GUID of its own"
                );
                return Err(Halt::Scene(scene, Problem { place, message }));
            }
        }
        Ok(())
    }

    fn note_moves(&self) -> rusqlite::Result<Summary> {
        let successors = successors(&self.lost, &self.found);
        let mut follow = self
            .database
            .prepare("UPDATE former_paths SET guid = ?2, path_now = ?3 WHERE guid = '' AND path_now = ?1")?;
        let mut note = self.database.prepare("INSERT OR REPLACE INTO former_paths VALUES (?1, ?2, ?3, ?4)")?;
        let mut summary = Summary { added: self.found.len().saturating_sub(successors.len()), ..Summary::default() };
        for old in &self.lost {
            let new = successors.get(&*old.path).copied();
            let now = new.unwrap_or(old);
            let (guid, path_now) = (now.own_guid(), if now.has_own_guid { "" } else { &now.path });
            if now.guid != old.guid {
                follow.execute([&old.path, guid, path_now])?;
            }
            if new.is_none_or(|new| new.path != old.path) {
                note.execute([&old.path, &plain_name(&old.path), guid, path_now])?;
                *if new.is_some() { &mut summary.moved } else { &mut summary.removed } += 1;
            }
        }
        Ok(summary)
    }
}
