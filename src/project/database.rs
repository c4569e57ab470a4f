//! The asset database: its tables, opening it, and the compiler's questions.

use crate::assets::{Asset, By, Store};
use rusqlite::Connection;
use std::path::Path;
use std::time::Duration;

/// SQLite's `user_version`.
pub(super) const VERSION: i32 = 1;
/// SQLite's `application_id`: "CWdb".
const APPLICATION: i32 = 0x4357_6462;
/// A reader waits while another process commits.
const PATIENCE: Duration = Duration::from_secs(600);

/// With SQLite's own 2 MB, a first scan writes its indexes over and over.
const CACHE_KIB: i32 = 64 << 10;

const TABLES: &str = "
    CREATE TABLE scenes (
        id INTEGER PRIMARY KEY,
        file TEXT NOT NULL UNIQUE, -- from the project's folder
        stamp TEXT NOT NULL,       -- its size and times; empty if it may have changed within a tick of the clock
        hash INTEGER NOT NULL
    );
    CREATE TABLE assets (
        id INTEGER PRIMARY KEY,
        scene INTEGER NOT NULL,
        path TEXT NOT NULL,
        name TEXT NOT NULL,        -- the last in its path, with no number
        kind TEXT NOT NULL,
        guid TEXT NOT NULL,
        has_own_guid INTEGER NOT NULL,
        is_object INTEGER NOT NULL,
        likeness INTEGER NOT NULL  -- a hash of what a rename leaves as it is
    );
    CREATE INDEX assets_by_scene ON assets (scene);
    CREATE INDEX assets_by_path ON assets (path);
    CREATE INDEX assets_by_name ON assets (name, scene);
    CREATE INDEX assets_by_guid ON assets (guid) WHERE has_own_guid;
    CREATE TABLE placements (
        scene INTEGER NOT NULL,
        position INTEGER NOT NULL,
        path TEXT NOT NULL,
        guid TEXT NOT NULL,        -- empty unless it is the object's own
        scripts TEXT NOT NULL,
        other_fields TEXT NOT NULL,
        line INTEGER NOT NULL,
        column INTEGER NOT NULL,
        PRIMARY KEY (scene, position)
    ) WITHOUT ROWID;
    CREATE TABLE scripts (
        hash INTEGER PRIMARY KEY,  -- of a file's text
        meanings TEXT NOT NULL,    -- JSON: the object that each reference in it first meant
        incomplete_at INTEGER      -- the hash of the scenes, if some reference has meant none yet
    );
    CREATE TABLE former_paths (
        path TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        guid TEXT NOT NULL,        -- of the object that had it, if it has its own
        path_now TEXT NOT NULL     -- or else its path
    ) WITHOUT ROWID;
    CREATE INDEX former_paths_by_name ON former_paths (name);
    CREATE INDEX former_paths_by_path_now ON former_paths (path_now) WHERE guid = '';
";

pub(super) struct Database {
    pub connection: Connection,
    /// For messages.
    pub name: String,
}

pub(super) enum Refusal {
    Sqlite(rusqlite::Error),
    /// Some other program made it.
    Foreign,
    Version(i32),
}

impl Database {
    /// With no path, it is in memory.
    pub fn open(path: Option<&Path>) -> Result<Database, Refusal> {
        let open = || -> rusqlite::Result<(Connection, (i32, i32, u32))> {
            // A path that starts with `file:` would be taken for a URI.
            let connection =
                path.map_or_else(Connection::open_in_memory, |path| Connection::open(Path::new(".").join(path)))?;
            connection.busy_timeout(PATIENCE)?;
            connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
            let query =
                "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
            let header = connection.query_row(query, [], |row| row.try_into())?;
            if header == (0, 0, 0) {
                let marks = format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};");
                connection.execute_batch(&format!("BEGIN; {TABLES} {marks} COMMIT"))?;
            }
            Ok((connection, header))
        };
        match open().map_err(Refusal::Sqlite)? {
            (connection, (0, 0, 0) | (APPLICATION, VERSION, _)) => {
                Ok(Database { connection, name: path.map(|path| path.display().to_string()).unwrap_or_default() })
            }
            (_, (APPLICATION, version, _)) => Err(Refusal::Version(version)),
            _ => Err(Refusal::Foreign),
        }
    }

    pub fn rows<T>(
        &self,
        query: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<Vec<T>> {
        self.connection.prepare(query)?.query_map(params, read)?.collect()
    }

    fn cannot_read(&self, cause: &rusqlite::Error) -> String {
        format!("cannot read the asset database `{}`: {cause}; delete it, and it is made again", self.name)
    }
}

impl Store for Database {
    fn assets(&self, by: By<'_>) -> Result<Vec<Asset>, String> {
        let (condition, value) = match by {
            By::Path(path) => ("path = ?1", path),
            By::Name(name) => ("name = ?1", name),
            By::Guid(guid) => ("guid = ?1 AND has_own_guid", guid),
            By::Kind(kind) => ("kind = ?1", kind),
            By::All => ("?1 = ''", ""),
        };
        let query = format!(
            "SELECT path, kind, guid, has_own_guid, is_object, file FROM assets JOIN scenes ON scenes.id = scene
             WHERE {condition} ORDER BY +path, guid, file"
        );
        let asset = |row: &rusqlite::Row<'_>| {
            let (path, kind, guid, has_own_guid, is_object, scene) = row.try_into()?;
            Ok(Asset { path, kind, guid, has_own_guid, is_object, scene })
        };
        self.rows(&query, [value], asset).map_err(|cause| self.cannot_read(&cause))
    }

    fn former_paths(&self, name: &str) -> Result<Vec<(String, String, String)>, String> {
        self.rows("SELECT path, guid, path_now FROM former_paths WHERE name = ?1 ORDER BY path", [name], |row| {
            row.try_into()
        })
        .map_err(|cause| self.cannot_read(&cause))
    }
}
