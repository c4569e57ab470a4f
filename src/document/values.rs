//! Merging JSON values three ways.

use super::Object;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};

/// The lists of a node whose items are told apart by name, so that two sides can each add one.
const NAMED_LISTS: [&str; 4] = ["params", "fields", "variants", "cases"];

/// The base's, ours and theirs.
pub(super) type Three<T> = [T; 3];

/// The side that changed, or `None` if both did and they differ.
pub(super) fn pick<T: PartialEq>([base, ours, theirs]: Three<T>) -> Option<T> {
    match () {
        _ if ours == theirs || theirs == base => Some(ours),
        _ => (ours == base).then_some(theirs),
    }
}

/// Merges key by key. Where the sides disagree it takes ours, and adds the keys that lead there to `disputes`.
pub(super) fn merge_objects(objects: Three<Option<&Object>>, at: &[String], disputes: &mut Vec<Vec<String>>) -> Object {
    let keys: BTreeSet<&String> = objects.into_iter().flatten().flat_map(Object::keys).collect();
    let member = |key: &String| {
        let values = objects.map(|object| object?.get(key));
        let value = pick(values).map(Option::<&Value>::cloned);
        let value = value.unwrap_or_else(|| merge_changed(values, &[at, std::slice::from_ref(key)].concat(), disputes));
        Some((key.clone(), value?))
    };
    keys.into_iter().filter_map(member).collect()
}

fn merge_changed(values: Three<Option<&Value>>, at: &[String], disputes: &mut Vec<Vec<String>>) -> Option<Value> {
    let keys: Vec<&str> = at.iter().map(String::as_str).collect();
    let [_, ours, theirs] = values;
    let are_objects = values.into_iter().flatten().all(Value::is_object);
    let merged = match keys[..] {
        // A node with no values left may have dropped the object that held them.
        ["values"] if are_objects => {
            let pins = merge_objects(values.map(|pins| pins?.as_object()), at, disputes);
            return (!pins.is_empty()).then(|| pins.into());
        }
        // A pin's value is one thing, even where it is written as an object.
        ["values", _] => None,
        [list] if NAMED_LISTS.contains(&list) => merge_named_lists(values),
        _ if are_objects && ours.is_some() && theirs.is_some() => {
            Some(merge_objects(values.map(|object| object?.as_object()), at, disputes).into())
        }
        _ => None,
    };
    merged.or_else(|| {
        disputes.push(at.to_vec());
        ours.cloned()
    })
}

/// `None` if an item is in dispute, or a side has changed the order.
fn merge_named_lists(lists: Three<Option<&Value>>) -> Option<Value> {
    let [base, ours, theirs] = lists.map(|list| list.map_or(Some(Vec::new()), named_items));
    let lists = [base?, ours?, theirs?];
    let positions: Three<HashMap<&str, usize>> =
        lists.each_ref().map(|list| list.iter().map(|(name, _)| *name).zip(0..).collect());
    let keeps_order = |a: usize, b: usize| lists[a].iter().filter_map(|(name, _)| positions[b].get(name)).is_sorted();
    let has_distinct_names = (0..3).all(|side| positions[side].len() == lists[side].len());
    (has_distinct_names && keeps_order(1, 0) && keeps_order(2, 0) && keeps_order(1, 2)).then_some(())?;

    // What only they have goes before the next of their items that we have too.
    let (mut names, mut next_of_theirs) = (Vec::new(), 0);
    for (name, _) in &lists[1] {
        if let Some(&position) = positions[2].get(name) {
            names.extend(lists[2][next_of_theirs..position].iter().map(|(name, _)| *name));
            next_of_theirs = position + 1;
        }
        names.push(name);
    }
    names.extend(lists[2][next_of_theirs..].iter().map(|(name, _)| *name));

    let (mut merged, mut disputes) = (Vec::new(), Vec::new());
    for name in names {
        let items = [0, 1, 2].map(|side| positions[side].get(name).map(|&position| lists[side][position].1));
        let item = pick(items).map(Option::<&Value>::cloned);
        merged.extend(item.unwrap_or_else(|| merge_changed(items, &[], &mut disputes)));
    }
    disputes.is_empty().then(|| merged.into())
}

fn named_items(list: &Value) -> Option<Vec<(&str, &Value)>> {
    list.as_array()?.iter().map(|item| Some((item.get("name").unwrap_or(item).as_str()?, item))).collect()
}
