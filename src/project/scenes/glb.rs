//! The binary container of glTF: a header, a chunk of JSON, and others that are passed over.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(super) const MAGIC: &[u8] = b"glTF";
const HEADER_BYTES: usize = 20;

/// It leaves the file at the start of the JSON.
pub(super) fn json_length(file: &mut File) -> io::Result<u64> {
    let mut header = Vec::new();
    file.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    let refuse = |why: String| Err(io::Error::other(why));
    let number = |word: &[u8; 4]| u64::from(u32::from_le_bytes(*word));
    let (len, [_, version, whole, json, kind]) = (
        file.metadata()?.len(),
        match header.as_chunks().0 {
            _ if header.starts_with(b"version https") => {
                return refuse("it is a Git LFS pointer; run `git lfs pull`".into());
            }
            words if header.starts_with(MAGIC) && words.len() == 5 => [0, 1, 2, 3, 4].map(|word| words[word]),
            _ => return refuse("it is no GLB file".into()),
        },
    );
    match number(&version) {
        2 if number(&whole) > len => refuse(format!("it is cut short, at {len} of {} bytes", number(&whole))),
        2 if kind != *b"JSON" || HEADER_BYTES as u64 + number(&json) > number(&whole) => {
            refuse("its header is damaged".into())
        }
        2 => Ok(number(&json)),
        other => refuse(format!("it has GLB version {other}, and Cuewire reads 2")),
    }
}

/// The file with another JSON chunk.
pub(super) fn with_json(path: &Path, mut json: Vec<u8>) -> io::Result<Vec<u8>> {
    let (mut file, mut rest) = (File::open(path)?, Vec::new());
    let old = json_length(&mut file)?;
    io::Seek::seek_relative(&mut file, old as i64)?;
    file.read_to_end(&mut rest)?;
    json.truncate(json.iter().rposition(|byte| !b" \0".contains(byte)).map_or(0, |last| last + 1));
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| u32::try_from(number).map(u32::to_le_bytes).map_err(io::Error::other);
    Ok([MAGIC, &word(2)?, &word(HEADER_BYTES + json.len() + rest.len())?, &word(json.len())?, b"JSON", &json, &rest]
        .concat())
}
