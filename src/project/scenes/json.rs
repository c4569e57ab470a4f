//! JSON values that know where they are in their file.

use crate::project::text_file::Flaw;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    file: &'a str,
    /// A part of the file.
    pub text: &'a str,
}

/// Those of a JSON object, in order.
pub(super) struct Members<'a>(pub Vec<(String, Json<'a>)>);

struct Pairs<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Json<'a> {
    pub fn of_file(file: &'a str) -> Result<Json<'a>, Flaw> {
        let value: &RawValue = serde_json::from_str(file).map_err(|error| {
            let line = file.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum::<usize>();
            let message = error.to_string();
            let why = message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why);
            Flaw::new(line + error.column().saturating_sub(1), format!("this is not JSON: {why}"))
        })?;
        Ok(Json { file, text: value.get() })
    }

    pub fn range(self) -> Range<usize> {
        let start = self.text.as_ptr().addr() - self.file.as_ptr().addr();
        start..start + self.text.len()
    }

    /// For a member's value, what is between the quotes of its key, which must have no quote in it.
    pub fn key_range(self) -> Range<usize> {
        let end = self.file[..self.range().start].rfind('"').unwrap_or_default();
        self.file[..end].rfind('"').map_or(end, |quote| quote + 1)..end
    }

    pub fn flaw(self, message: impl Into<String>) -> Flaw {
        Flaw::new(self.range().start, message)
    }

    pub fn starts_with(self, first: char) -> bool {
        self.text.starts_with(first)
    }

    /// `wanted` is what the message calls a `T`.
    pub fn read<T: DeserializeOwned>(self, wanted: &str) -> Result<T, Flaw> {
        serde_json::from_str(self.text).map_err(|_| self.flaw(format!("expected {wanted}")))
    }

    pub fn items(self, wanted: &str) -> Result<Vec<Json<'a>>, Flaw> {
        let items: Vec<&RawValue> =
            serde_json::from_str(self.text).map_err(|_| self.flaw(format!("expected {wanted}")))?;
        Ok(items.into_iter().map(|item| Json { text: item.get(), ..self }).collect())
    }

    pub fn members(self, wanted: &str) -> Result<Members<'a>, Flaw> {
        let Pairs(pairs) = serde_json::from_str(self.text).map_err(|_| self.flaw(format!("expected {wanted}")))?;
        Ok(Members(pairs.into_iter().map(|(key, value)| (key, Json { text: value.get(), ..self })).collect()))
    }
}

impl<'a> Members<'a> {
    /// Engines differ on capitals, and write `null` for what is not there.
    pub fn get(&self, key: &str) -> Result<Option<Json<'a>>, Flaw> {
        let mut found = self.0.iter().filter(|(own, _)| own.trim().eq_ignore_ascii_case(key)).map(|&(_, value)| value);
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(second.flaw(format!("`{key}` is given twice"))),
            (first, None) => Ok(first.filter(|value| value.text != "null")),
        }
    }

    /// Empty if it is not there. An id may be a whole number, of any size.
    pub fn text(&self, key: &str) -> Result<String, Flaw> {
        match self.get(key)? {
            Some(value) if value.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {
                Ok(value.text.into())
            }
            Some(value) => value.read::<String>(&format!("a text for `{key}`")).map(|text| text.trim().into()),
            None => Ok(String::new()),
        }
    }

    pub fn items(&self, key: &str) -> Result<Vec<Json<'a>>, Flaw> {
        self.get(key)?.map_or(Ok(Vec::new()), |list| list.items(&format!("a list for `{key}`")))
    }

    /// Of all but some, whatever their spacing and order.
    pub fn hash_without(&self, keys: &[&str]) -> u64 {
        let kept = self.0.iter().filter(|(key, _)| !keys.iter().any(|left| key.eq_ignore_ascii_case(left)));
        let hash = |(key, value): &(String, Json<'_>)| {
            crate::link::identity::hash(&(key, value.text.split_ascii_whitespace().collect::<String>()))
        };
        kept.map(hash).fold(0, u64::wrapping_add)
    }
}

impl<'a> Deserialize<'a> for Pairs<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Pairs<'a>, D::Error> {
        deserializer.deserialize_map(Pairs(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Pairs<'a> {
    type Value = Pairs<'a>;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Pairs<'a>, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
