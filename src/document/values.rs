//! Merging JSON values three ways.

use super::Object;
use super::lists::{NAMED_LISTS, merge_lists};
use serde_json::Value;
use std::collections::BTreeSet;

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

pub(super) fn merge_changed(
    values: Three<Option<&Value>>,
    at: &[String],
    disputes: &mut Vec<Vec<String>>,
) -> Option<Value> {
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
        [list] if NAMED_LISTS.contains(&list) => {
            merge_lists(values).filter(|merged| !merged.is_disputed).map(|merged| merged.list)
        }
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
