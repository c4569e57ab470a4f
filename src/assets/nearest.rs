//! The paths to offer in place of one that names nothing.

use super::paths::split;

const MAX_OFFERED: usize = 3;
/// Comparing takes the square of this.
const MAX_COMPARED_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Misspelt,
    HoldsTheName,
    Sibling,
}

/// The best first, and all alike in the same way.
pub(super) fn paths<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Vec<String> {
    let written = written.to_lowercase().replace('\\', "/");
    let (parent, name) = split(written.trim_matches('/'));
    let distance = |one: &str, other: &str| match one.len().max(other.len()) {
        0..=MAX_COMPARED_BYTES => strsim::osa_distance(one, other),
        longer => longer * usize::from(one != other),
    };
    let allowed = name.chars().count().min(MAX_COMPARED_BYTES) / 3;
    let scored = candidates.filter_map(|path| {
        let folded = path.to_lowercase();
        let (own_parent, own_name) = split(&folded);
        let likeness = match () {
            () if own_name.len().abs_diff(name.len()) <= 4 * allowed && distance(name, own_name) <= allowed => {
                Likeness::Misspelt
            }
            () if name.len() > 2 && own_name.contains(name) => Likeness::HoldsTheName,
            () if !parent.is_empty() && own_parent == parent => Likeness::Sibling,
            () => return None,
        };
        let parents = if parent.is_empty() { 0 } else { distance(split(parent).1, split(own_parent).1) };
        Some((likeness, distance(name, own_name) + parents, path))
    });
    let mut scored: Vec<(Likeness, usize, &str)> = scored.collect();
    scored.sort_unstable_by_key(|&(likeness, distance, path)| (likeness, distance, path.len(), path));
    scored.dedup();
    let best = scored.first().map(|&(likeness, ..)| likeness);
    scored
        .iter()
        .filter(|(likeness, ..)| Some(*likeness) == best)
        .take(MAX_OFFERED)
        .map(|&(.., path)| path.into())
        .collect()
}
