//! Merging lists whose items are told apart by name, so that two sides can each add one.

use super::values::{Three, merge_changed, pick};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(super) const NAMED_LISTS: [&str; 5] = ["params", "fields", "variants", "cases", "children"];

pub(super) struct Merged {
    /// Both sides' edits, and ours where they disagree.
    pub list: Value,
    pub is_disputed: bool,
}

/// `None` unless each is a list of distinct names.
pub(super) fn merge_lists(lists: Three<Option<&Value>>) -> Option<Merged> {
    let [base, ours, theirs] = lists.map(|list| list.map_or(Some(Vec::new()), named_items));
    let lists = [base?, ours?, theirs?];
    let positions: Three<HashMap<&str, usize>> =
        lists.each_ref().map(|list| list.iter().map(|(name, _)| *name).zip(0..).collect());
    (0..3).all(|side| positions[side].len() == lists[side].len()).then_some(())?;
    let has = |side: usize, name: &str| positions[side].contains_key(name);
    let keeps_order = |a: usize, b: usize| lists[a].iter().filter_map(|(name, _)| positions[b].get(name)).is_sorted();

    // A renamed item looks like one removed and one added between the same neighbours.
    let [removed, ours_added, theirs_added] = [0, 1, 2].map(|side| {
        let is_change = |name: &str| if side == 0 { !has(1, name) && !has(2, name) } else { !has(0, name) };
        runs(&lists[side], |name| (0..3).all(|side| has(side, name)), is_change)
    });
    let set = |run: Option<&Vec<&str>>| run.into_iter().flatten().map(|&name| name.to_owned()).collect::<BTreeSet<_>>();
    let renamed_two_ways: Vec<_> =
        removed.keys().filter(|&gap| set(ours_added.get(gap)) != set(theirs_added.get(gap))).collect();
    let their_new_names: BTreeSet<&str> =
        renamed_two_ways.iter().filter_map(|&gap| theirs_added.get(gap)).flatten().copied().collect();

    // What only they have goes before the next of their items that we have too.
    let mut only_theirs = runs(&lists[2], |name| has(1, name), |name| !their_new_names.contains(name));
    let ours = lists[1].iter().map(|(name, _)| Some(*name)).chain([None]);
    let names = ours.flat_map(|name| only_theirs.remove(&name).into_iter().flatten().chain(name));
    let (mut merged, mut disputes) = (Vec::new(), Vec::new());
    for name in names {
        let items = [0, 1, 2].map(|side| positions[side].get(name).map(|&position| lists[side][position].1));
        let item = pick(items).map(Option::<&Value>::cloned);
        merged.extend(item.unwrap_or_else(|| merge_changed(items, &[], &mut disputes)));
    }
    let is_in_order = keeps_order(1, 0) && keeps_order(2, 0) && keeps_order(1, 2);
    Some(Merged {
        list: merged.into(),
        is_disputed: !(is_in_order && disputes.is_empty() && renamed_two_ways.is_empty()),
    })
}

fn named_items(list: &Value) -> Option<Vec<(&str, &Value)>> {
    list.as_array()?.iter().map(|item| Some((item.get("name").unwrap_or(item).as_str()?, item))).collect()
}

/// The wanted names between the posts of a list, by the post that follows them.
fn runs<'a>(
    list: &[(&'a str, &Value)],
    is_post: impl Fn(&str) -> bool,
    is_wanted: impl Fn(&str) -> bool,
) -> BTreeMap<Option<&'a str>, Vec<&'a str>> {
    let (mut runs, mut run) = (BTreeMap::new(), Vec::new());
    for name in list.iter().map(|(name, _)| Some(*name)).chain([None]) {
        match name.filter(|name| !is_post(name)) {
            Some(name) => run.extend(is_wanted(name).then_some(name)),
            None => runs.extend((!run.is_empty()).then(|| (name, std::mem::take(&mut run)))),
        }
    }
    runs
}
