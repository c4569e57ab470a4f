//! What things are known by from one version of the scripts to the next: in a graph their nodes, and in text their text.

use crate::source::{Origin, Sources};
use cuewire_runtime::internal::outline::Key;
use std::hash::{Hash, Hasher};
use twox_hash::XxHash64;

/// Only this many bytes of a text count, so that the work stays linear.
const TELLING_BYTES: usize = 200;

/// The id of a declaration's node.
pub(super) fn node_id(sources: &Sources, origin: Origin) -> Option<&str> {
    sources.blamed(origin).map(|blamed| blamed.node)
}

/// Something in a body, with the line before it for its context.
pub(super) fn key(sources: &Sources, kind: &impl Hash, origin: Origin) -> Key {
    let kind = hash(kind);
    if let Some(blamed) = sources.blamed(origin) {
        return Key { kind, text: hash(&(blamed.node, blamed.pin)), context: 0, is_exact: true };
    }
    let before = sources.file(origin).text.as_bytes().get(..origin.start as usize).unwrap_or_default();
    let before =
        before.iter().rev().take(TELLING_BYTES).skip_while(|byte| byte.is_ascii_whitespace() || **byte == b';');
    let context = hash_of_text(before.take_while(|byte| !b"\n;".contains(byte)));
    Key { kind, text: hash_of_text(sources.text(origin).as_bytes().iter()), context, is_exact: false }
}

/// A handler, by its first line, with the start of its body for its context.
pub(super) fn handler_key(sources: &Sources, kind: &impl Hash, origin: Origin) -> Key {
    let key = Key { is_exact: false, ..key(sources, kind, origin) };
    if sources.blamed(origin).is_some() {
        return key;
    }
    let rest = || sources.file(origin).text.as_bytes().iter().skip(origin.start as usize);
    let first_step = rest().take(TELLING_BYTES).position(|&byte| byte == b'{').unwrap_or(0);
    let body = rest().skip(first_step + 1).take(TELLING_BYTES).skip_while(|byte| byte.is_ascii_whitespace());
    let context = hash_of_text(body.take_while(|byte| !b"\n;".contains(byte)));
    Key { text: hash_of_text(rest().take(first_step)), context, ..key }
}

/// A tree's node, by its first words, with all of it for its context.
pub(super) fn tree_node_key(sources: &Sources, kind: &impl Hash, whole: Origin) -> Key {
    let key = key(sources, kind, whole);
    if key.is_exact {
        return key;
    }
    let text = || sources.text(whole).as_bytes().iter();
    let context = hash_of_text(text().take(20 * TELLING_BYTES).filter(|byte| !byte.is_ascii_whitespace()));
    Key { text: hash_of_text(text().take_while(|&&byte| byte != b'{')), context, ..key }
}

/// The same in every process.
pub(crate) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    value.hash(&mut hasher);
    hasher.finish()
}

fn hash_of_text<'a>(bytes: impl Iterator<Item = &'a u8>) -> u64 {
    hash(&Vec::from_iter(bytes.take(TELLING_BYTES).filter(|byte| !byte.is_ascii_whitespace()).copied()))
}
