//! The totals so far. Rows are known by name, so that a handler keeps its row over a reload.

use super::Zone;
use super::names::{Crowd, parts_of};
use super::report::{ProfileRow, RowKind};
use crate::run::library::Library;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::Duration;

/// The row of the frames that are timed.
pub(super) const FRAME_ROW: u32 = 0;

pub(super) struct Ledger {
    accounts: Vec<Account>,
    by_name: BTreeMap<(RowKind, String), u32>,
    /// By library slot.
    pub libraries: Vec<Rows>,
}

/// Where one library's calls are added.
#[derive(Default)]
pub(super) struct Rows {
    pub entries: Vec<Option<(u32, Crowd)>>,
    pub natives: Vec<u32>,
}

struct Account {
    /// Its times are filled in when it is read.
    row: ProfileRow,
    c_name: CString,
    script: Option<u32>,
    nanoseconds: u64,
    worst: u64,
    /// The latest frame that it ran in, and its time in that.
    latest: (u64, u64),
}

/// A frame's number in the world can come again, after a snapshot is restored. Its serial cannot.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub serial: u64,
    pub number: u64,
}

impl Ledger {
    pub fn new() -> Ledger {
        let mut ledger = Ledger { accounts: Vec::new(), by_name: BTreeMap::new(), libraries: Vec::new() };
        ledger.open(RowKind::Frame, "Cuewire frame", None);
        ledger
    }

    pub fn open_rows_for(&mut self, library: &Library) {
        let (manifest, slot) = (library.manifest(), library.slot as usize);
        let natives = manifest.natives.iter().map(|native| self.open(RowKind::Native, &native.name, None));
        let mut rows = Rows { entries: Vec::new(), natives: natives.collect() };
        for (script, info) in (0..).zip(&manifest.scripts) {
            let script_row = self.open(RowKind::Script, &info.name, None);
            for part in parts_of(manifest, script) {
                let id = self.open(part.kind, &part.name, Some(script_row));
                let row = &mut self.accounts[id as usize].row;
                (row.is_tick, row.has_guards, row.ends_waits) = (part.is_tick, part.has_guards, part.ends_waits);
                for (entry, crowd) in part.entries {
                    rows.entries.resize(rows.entries.len().max(entry as usize + 1), None);
                    rows.entries[entry as usize] = Some((id, crowd));
                }
            }
        }
        self.libraries.resize_with(self.libraries.len().max(slot + 1), Rows::default);
        self.libraries[slot] = rows;
    }

    fn open(&mut self, kind: RowKind, name: &str, script: Option<u32>) -> u32 {
        *self.by_name.entry((kind, name.into())).or_insert_with(|| {
            let script_name = script.map_or("", |script| &self.accounts[script as usize].row.name);
            let (row, c_name) = (ProfileRow::new(kind, name, script_name), CString::new(name).unwrap_or_default());
            self.accounts.push(Account { row, c_name, script, nanoseconds: 0, worst: 0, latest: (0, 0) });
            self.accounts.len() as u32 - 1
        })
    }

    /// Adds to a row, and to that of its script.
    #[inline]
    pub fn add(&mut self, row: u32, frame: Frame, nanoseconds: u64, [calls, tested]: [u32; 2]) {
        let mut next = Some(row);
        while let Some(account) = next.map(|row| &mut self.accounts[row as usize]) {
            let in_frame = nanoseconds + if account.latest.0 == frame.serial { account.latest.1 } else { 0 };
            account.latest = (frame.serial, in_frame);
            if in_frame > account.worst || account.row.batches == 0 {
                (account.worst, account.row.worst_frame) = (in_frame, frame.number);
            }
            account.nanoseconds += nanoseconds;
            account.row.batches += 1;
            account.row.calls += u64::from(calls);
            account.row.tested += u64::from(tested);
            account.row.passed += u64::from(calls.min(tested));
            next = account.script;
        }
    }

    pub fn zone(&self, id: u32) -> Zone<'_> {
        let account = &self.accounts[id as usize];
        Zone { id, name: &account.row.name, c_name: &account.c_name }
    }

    /// By id.
    pub fn rows(&self) -> impl Iterator<Item = ProfileRow> {
        self.accounts.iter().map(|account| ProfileRow {
            time: Duration::from_nanos(account.nanoseconds),
            worst_time: Duration::from_nanos(account.worst),
            ..account.row.clone()
        })
    }
}
