//! Finding the items of one version among those of the next. What could be either of two is matched with neither.

use crate::program::manifest::Lineage;
use crate::program::outline::Key;
use crate::run::by_name::SmallMap;

/// For each old item, its position among the new ones.
///
/// Two are the same if no other has their text and context, or their text. Failing that, a run of items that are alike
/// is matched in order with a run as long, after the same match.
pub(super) fn align(old: &[Key], new: &[Key]) -> Vec<Option<u32>> {
    let mut matches = vec![None; old.len()];
    let anywhere = [|key: &Key| Some([key.text, key.context]), |key: &Key| Some([key.text, 0])];
    let in_place = [|key: &Key| Some([key.text, 0]), |key: &Key| (!key.is_exact).then_some([0, 0])];
    for (likeness, is_in_place) in anywhere.map(|way| (way, false)).into_iter().chain(in_place.map(|way| (way, true))) {
        let mut is_taken = vec![None; new.len()];
        matches.iter().flatten().for_each(|&position| is_taken[position as usize] = Some(position));
        let mut groups: SmallMap<_, [Vec<u32>; 2]> = SmallMap::default();
        for (side, (keys, matched)) in [(old, &matches), (new, &is_taken)].into_iter().enumerate() {
            let mut last_match = None;
            for (position, (key, &matched)) in (0..).zip(keys.iter().zip(matched)) {
                last_match = matched.or(last_match).filter(|_| is_in_place);
                if let Some(likeness) = likeness(key).filter(|_| !is_in_place || matched.is_none()) {
                    groups.entry((key.kind, likeness, last_match)).or_default()[side].push(position);
                }
            }
        }
        for [olds, news] in groups.into_values().filter(|[olds, news]| olds.len() == news.len()) {
            let is_free = matches[olds[0] as usize].is_none() && is_taken[news[0] as usize].is_none();
            if is_free && (is_in_place || olds.len() == 1) {
                olds.into_iter().zip(news).for_each(|(old, new)| matches[old as usize] = Some(new));
            }
        }
    }
    matches
}

/// For each new item, the old one that it carries on: by its id, its name, or a name that it had. Each has a kind too.
pub(super) fn ancestors(old: &[(bool, &str, &Lineage)], new: &[(bool, &str, &Lineage)]) -> Vec<Option<u32>> {
    let (mut found, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let by_id: SmallMap<(bool, &str), u32> =
        old.iter().map(|&(kind, _, lineage)| (kind, &*lineage.id)).zip(0..).collect();
    let by_name: SmallMap<(bool, &str), u32> = old.iter().map(|&(kind, name, _)| (kind, name)).zip(0..).collect();
    for way in 0..3 {
        for (&(kind, name, lineage), found) in new.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            let free = |among: &SmallMap<(bool, &str), u32>, text: &str| {
                among.get(&(kind, text)).copied().filter(|&old| !is_taken[old as usize] && !text.is_empty())
            };
            *found = match way {
                0 => free(&by_id, &lineage.id),
                1 => free(&by_name, name),
                _ => lineage.former_names.iter().find_map(|former| free(&by_name, former)),
            };
            found.iter().for_each(|&old| is_taken[old as usize] = true);
        }
    }
    found
}

/// The same matches, seen from the other side.
pub(super) fn inverse(matches: &[Option<u32>], len: usize) -> Vec<Option<u32>> {
    let mut inverse = vec![None; len];
    (0..).zip(matches).for_each(|(from, to)| to.iter().for_each(|&to| inverse[to as usize] = Some(from)));
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a kind, a text and a context. A dash stands for no match.
    fn check(old: &str, new: &str, expected: &str) {
        let keys = |words: &str| -> Vec<Key> {
            let key = |word: &[u8]| Key {
                kind: word[0].into(),
                text: word[1].into(),
                context: word[2].into(),
                is_exact: false,
            };
            words.split(' ').map(|word| key(word.as_bytes())).collect()
        };
        let shown = align(&keys(old), &keys(new)).into_iter().map(|new| new.map_or("-".into(), |new| new.to_string()));
        assert_eq!(shown.collect::<String>(), expected, "{old} to {new}");
    }

    #[test]
    fn what_is_plainly_the_same_is_matched_and_nothing_else() {
        check("s1a s2b", "s2x s1y", "10");
        check("s1a s1b", "s1c s1a s1b", "12");
        check("s1a s1b", "s1b s1c", "-0");
        check("s1a s1a", "s1a s1a", "01");
        check("s1a s1a", "s1a s1a s1a", "--");
        check("s1a f1b s1c", "s3a f1b s4c", "012");
        check("s1a", "s2a s3b", "-");
        check("s1a", "f1a", "-");
    }
}
