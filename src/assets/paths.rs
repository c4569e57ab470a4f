//! The paths of objects. Siblings with one name are told apart by `#1`, `#2` and so on after it.

use crate::syntax::normalised;

/// The part before its last name, and that name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(crate) fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.into() } else { format!("{parent}/{name}") }
}

/// Its last name, with no number and in one Unicode form.
pub(crate) fn plain_name(path: &str) -> String {
    normalised(without_number(split(path).1))
}

/// Name by name. A written name with no number stands for any.
pub(crate) fn ends_with(path: &str, written: &str) -> bool {
    let mut names = path.rsplit('/').map(normalised);
    let is_same = |name: &str, written: &str| name == written || without_number(name) == written && !written.is_empty();
    written.rsplit('/').all(|written| names.next().is_some_and(|name| is_same(&name, &normalised(written))))
}

/// The way down from one path to another.
pub(crate) fn below<'a>(base: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(base)?.strip_prefix('/').filter(|rest| !rest.is_empty())
}

/// Numbers those that are empty or not alone, in order.
pub(crate) fn tell_apart<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut names: Vec<&mut String> = names.collect();
    names.sort();
    for alike in names.chunk_by_mut(|one, other| one == other).filter(|alike| alike.len() > 1 || alike[0].is_empty()) {
        alike.iter_mut().zip(1..).for_each(|(name, number)| name.push_str(&format!("#{number}")));
    }
}

fn without_number(name: &str) -> &str {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('#').filter(|(_, number)| is_number(number)).map_or(name, |(plain, _)| plain)
}
