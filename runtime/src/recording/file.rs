//! The bytes of a recording: a header, then chunks, each with its length and checksum. So one that a crash has cut short
//! can be played up to there. A chunk is a run of items in Postcard's wire format.

use super::Deed;
use super::moments::Moment;
use crate::config::Config;
use crate::packed::Reader;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use twox_hash::XxHash3_64;

pub const MAGIC: &[u8; 8] = b"CWPLAY\r\n";
pub(super) const VERSION: u32 = 1;

/// New ones go at the end.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Item<'a> {
    /// The first: the budget and the seed, then the other numbers of the config.
    Config([u64; 2], [u32; 10]),
    /// Each file is written once, and they are numbered in order.
    Source {
        name: &'a str,
        text: &'a str,
    },
    Program {
        source_hash: u64,
        files: Vec<u32>,
    },
    Deed(#[serde(borrow)] Deed<'a>),
    Moment(#[serde(borrow)] Moment<'a>),
    /// The last.
    End,
}

/// A recording whose checksums are right.
pub struct Recording<'a> {
    chunks: Vec<&'a [u8]>,
}

impl<'a> Recording<'a> {
    /// The error is why it cannot be played.
    pub fn read(bytes: &'a [u8]) -> Result<Recording<'a>, String> {
        let not_one = if MAGIC.starts_with(bytes) {
            "it is cut short"
        } else {
            "it is not a Cuewire recording, or has been copied as text"
        };
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or(not_one)?);
        match reader.number().ok_or("it is cut short")? {
            VERSION => {}
            version => return Err(format!("it has format version {version}, and this `cuewire` reads {VERSION}")),
        }
        let mut chunks = Vec::new();
        loop {
            let damaged = format!("it is damaged, after byte {}", bytes.len() - reader.0.len());
            let (Some(len), Some(inverted), Some(checksum)) = (reader.number(), reader.number(), reader.long()) else {
                break;
            };
            match reader.take(len as usize) {
                _ if len != !inverted => return Err(damaged),
                Some(chunk) if XxHash3_64::oneshot(chunk) != checksum => return Err(damaged),
                Some(chunk) => chunks.push(chunk),
                None => break,
            }
        }
        if chunks.is_empty() { Err("it is cut short".into()) } else { Ok(Recording { chunks }) }
    }

    /// The hash of the sources of each program in it.
    pub fn programs(&self) -> BTreeSet<u64> {
        let mut hashes = BTreeSet::new();
        for mut rest in self.chunks.iter().copied() {
            while let Ok((item, after)) = postcard::take_from_bytes(rest) {
                hashes.extend(if let Item::Program { source_hash, .. } = item { Some(source_hash) } else { None });
                rest = after;
            }
        }
        hashes
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        self.chunks.concat()
    }
}

pub(super) fn chunk_header(chunk: &[u8]) -> Vec<u8> {
    let len = chunk.len() as u32;
    [&len.to_le_bytes()[..], &(!len).to_le_bytes(), &XxHash3_64::oneshot(chunk).to_le_bytes()].concat()
}

macro_rules! config_numbers {
    ($($field:ident)*) => {
        pub(super) fn config_item(config: &Config) -> Item<'static> {
            Item::Config([config.budget, config.seed], [$(config.$field),*])
        }

        pub(super) fn config_of([budget, seed]: [u64; 2], [$($field),*]: [u32; 10]) -> Config {
            Config { budget, seed, $($field),* }
        }
    };
}

config_numbers!(heap_bytes max_instances max_objects queue_entries large_event_bytes inbox_bytes max_depth storm_entries
    storm_budgets starts_per_frame);
