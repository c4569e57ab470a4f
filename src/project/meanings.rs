//! What each script's references meant when its present text was first seen. A path that another object has since taken
//! must not quietly come to mean that one.

use super::database::Database;
use crate::assets::{Lookup, look_up};
use crate::source::{SourceFile, Sources};
use cuewire_runtime::internal::manifest::Address;
use rusqlite::params;
use std::collections::{BTreeMap, HashMap};

/// Gives each file its own, and forgets those of texts that are gone.
pub(super) fn recall(database: &Database, revision: u64, sources: &mut Sources) -> rusqlite::Result<()> {
    let stored = database.rows("SELECT hash, meanings, incomplete_at FROM scripts", [], |row| {
        row.try_into()
            .map(|(hash, meanings, incomplete_at): (i64, String, Option<i64>)| (hash, (meanings, incomplete_at)))
    })?;
    let stored: HashMap<i64, _> = stored.into_iter().collect();
    let (transaction, mut gone) = (database.connection.unchecked_transaction()?, HashMap::<_, _>::from_iter(&stored));
    for file in &mut sources.files {
        let (hash, known) = (file.text_hash as i64, stored.get(&(file.text_hash as i64)));
        let mut meanings = known.and_then(|(meanings, _)| serde_json::from_str(meanings).ok()).unwrap_or_default();
        if known.is_none_or(|(_, incomplete_at)| incomplete_at.is_some_and(|at| at != revision as i64)) {
            let incomplete_at = (!complete(&mut meanings, file, database)).then_some(revision as i64);
            let row = params![hash, serde_json::to_string(&meanings).unwrap_or_default(), incomplete_at];
            transaction.execute("INSERT OR REPLACE INTO scripts VALUES (?1, ?2, ?3)", row)?;
        }
        file.meanings = meanings.into();
        gone.remove(&hash);
    }
    // A file that cannot be read just now may be as it was afterwards.
    for hash in gone.keys().filter(|_| sources.problems.is_empty()) {
        transaction.execute("DELETE FROM scripts WHERE hash = ?1", [hash])?;
    }
    transaction.commit()
}

pub(super) fn forget(database: &Database) -> rusqlite::Result<()> {
    database.connection.execute("DELETE FROM scripts", []).map(drop)
}

/// Says whether every reference has one now.
fn complete(meanings: &mut BTreeMap<String, Address>, file: &SourceFile, database: &Database) -> bool {
    let mut lacking = Vec::from_iter(super::uses::references(file, 0).into_iter().map(|(_, written)| written));
    lacking.retain(|written| {
        if !meanings.contains_key(written)
            && let Ok(Lookup::Found(address)) = look_up(database, written)
        {
            meanings.insert(written.clone(), address);
        }
        !meanings.contains_key(written)
    });
    lacking.is_empty()
}
