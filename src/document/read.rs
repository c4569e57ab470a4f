//! JSON to a document. Only the outline is checked here: what the nodes say is the compiler's business.

use super::{Carries, Conflict, Document, Object, Pin, VERSION, VERSION_KEY, Wire, is_id};
use crate::diagnostic::pasted_character;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::fmt;

/// Why a text is no graph.
pub(crate) struct Unreadable {
    /// In bytes.
    pub offset: usize,
    pub message: String,
}

/// The document, and the offset of each node's entry in the order of their ids.
pub(crate) fn read(text: &str) -> Result<(Document, Vec<u32>), Unreadable> {
    let Strict(whole) = serde_json::from_str(text).map_err(|error| not_json(text, &error))?;
    let (reader, start) = (Reader { text }, text.trim_start());
    let Some(mut unknown) = into_object(whole).filter(|whole| whole.contains_key(VERSION_KEY)) else {
        return Err(reader.fail(start, format!("this is not a Cuewire graph: it has no `{VERSION_KEY}` field")));
    };
    let sections = members(text);
    let mut section = |key: &str| unknown.remove(key).zip(sections.get(key).map(|raw| raw.get()));
    if let Some((version, at)) = section(VERSION_KEY).filter(|(version, _)| version.as_f64() != Some(VERSION as f64)) {
        let advice = if version.as_u64() > Some(VERSION) { "; it needs a newer Cuewire" } else { "" };
        return Err(reader.fail(at, format!("this graph's format is version {version}, not {VERSION}{advice}")));
    }
    let (mut document, mut starts) = (Document::default(), Vec::new());
    for (id, node, at) in reader.by_id(section("nodes"), "nodes")? {
        starts.push(reader.offset(at) as u32);
        document.nodes.insert(id, node);
    }
    document.layout =
        reader.by_id(section("layout"), "layout")?.into_iter().map(|(id, place, _)| (id, place)).collect();
    for (id, conflict, at) in reader.by_id(section("conflicts"), "conflicts")? {
        let conflict =
            Conflict::read(conflict).ok_or_else(|| reader.fail(at, format!("the conflict `{id}` is damaged")));
        document.conflicts.insert(id, conflict?);
    }
    for carries in Carries::ALL {
        reader.wires(section(carries.key()), carries, &mut document.wires)?;
    }
    Ok((Document { unknown, ..document }, starts))
}

struct Reader<'a> {
    text: &'a str,
}

/// A top-level value, and its text.
type Section<'a> = Option<(Value, &'a str)>;

impl<'a> Reader<'a> {
    fn offset(&self, part: &str) -> usize {
        part.as_ptr() as usize - self.text.as_ptr() as usize
    }

    fn fail(&self, at: &str, message: String) -> Unreadable {
        Unreadable { offset: self.offset(at), message }
    }

    fn by_id(&self, section: Section<'a>, key: &str) -> Result<Vec<(String, Object, &'a str)>, Unreadable> {
        let Some((value, at)) = section else { return Ok(Vec::new()) };
        let mut entries =
            into_object(value).ok_or_else(|| self.fail(at, format!("`{key}` must be an object, by id")))?;
        let entry = |(id, raw): (String, &'a RawValue)| match entries.remove(&id).and_then(into_object) {
            _ if !is_id(&id) => Err(self
                .fail(raw.get(), format!("{id:?} is not an id: one has 1 to 64 ASCII letters, digits, `_` and `-`"))),
            Some(object) => Ok((id, object, raw.get())),
            None => Err(self.fail(raw.get(), format!("`{id}` in `{key}` must be an object"))),
        };
        members(at).into_iter().map(entry).collect()
    }

    fn wires(
        &self,
        section: Section<'a>,
        carries: Carries,
        all: &mut BTreeMap<Wire, Object>,
    ) -> Result<(), Unreadable> {
        let Some((value, at)) = section else { return Ok(()) };
        let Value::Array(wires) = value else {
            return Err(self.fail(at, format!("`{}` must be a list of wires", carries.key())));
        };
        for (position, wire) in wires.into_iter().enumerate() {
            let fail = |message: &str| {
                let items: Vec<&RawValue> = serde_json::from_str(at).unwrap_or_default();
                self.fail(items.get(position).map_or(at, |item| item.get()), message.into())
            };
            let mut fields = into_object(wire).unwrap_or_default();
            let [Some(from), Some(to)] = ["from", "to"].map(|end| Pin::parse(fields.remove(end)?.as_str()?)) else {
                return Err(fail(r#"a wire looks like {"from": "node.pin", "to": "node.pin"}"#));
            };
            if *all.entry(Wire { carries, from, to }).or_insert_with(|| fields.clone()) != fields {
                return Err(fail("this wire is here twice, with different fields"));
            }
        }
        Ok(())
    }
}

fn into_object(value: Value) -> Option<Object> {
    if let Value::Object(object) = value { Some(object) } else { None }
}

/// The text of each member of an object that is known to be sound.
fn members(object: &str) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(object).unwrap_or_default()
}

fn not_json(text: &str, error: &serde_json::Error) -> Unreadable {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let (cause, offset) = (error.to_string(), text.floor_char_boundary(line_start + error.column().saturating_sub(1)));
    let pasted = text[offset..].chars().next().and_then(|character| Some((character, pasted_character(character)?)));
    let message = match cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause) {
        _ if text.trim().is_empty() => {
            format!(r#"this file is empty; the smallest graph is {{"{VERSION_KEY}": {VERSION}}}"#)
        }
        _ if text[line_start..].starts_with("<<<<<<<") => {
            "this graph was merged as text, and has conflict markers; merge it again with `cuewire merge`".into()
        }
        _ if text.starts_with("version https://git-lfs") => "this is a Git LFS pointer; run `git lfs pull`".into(),
        _ if error.is_eof() => "this graph ends too early; the file may have been cut short".into(),
        _ if cause.starts_with("control character") && error.column() == 0 => {
            return Unreadable { offset: offset.saturating_sub(1), message: "this string is never closed".into() };
        }
        "recursion limit exceeded" => "this graph's JSON is nested more than 127 levels deep".into(),
        cause if error.is_data() => cause.into(),
        cause => match pasted {
            Some((character, (what, instead))) => {
                format!("{what} (U+{:04X}) cannot be used here; {instead}", u32::from(character))
            }
            None => format!("this graph is not valid JSON: {cause}"),
        },
    };
    Unreadable { offset, message }
}

/// A value in which no object has a key twice, since one of the two would be lost.
struct Strict(Value);

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Strict, D::Error> {
        deserializer.deserialize_any(StrictVisitor).map(Strict)
    }
}

struct StrictVisitor;

macro_rules! visit_plain {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method<E>(self, value: $ty) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for StrictVisitor {
    type Value = Value;

    visit_plain!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Strict(item)| item)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Object::new();
        while let Some(key) = members.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(de::Error::custom(format!("the key {key:?} is here twice")));
            }
            object.insert(key, members.next_value::<Strict>()?.0);
        }
        Ok(object.into())
    }
}
