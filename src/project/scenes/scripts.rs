//! The scripts that a scene places on one object, as a line of text such as `Pot(armour: 2); Glow()`.
//!
//! Params in JSON are written out in the same way, with `_(…)` for a JSON object. Each part remembers where it came from.

use super::json::{Json, Members};
use super::table::Cell;
use crate::limits::MAX_TYPE_DEPTH;
use crate::project::text_file::{Edit, Flaw, edited};
use crate::syntax::{is_name, quoted, written_reference};
use std::ops::Range;

const FORMS: &str =
    r#"scripts such as "Pot(armour: 2)", {"script": "Pot", "params": {"armour": 2}}, or a list of those"#;

#[derive(Clone, Default)]
pub(crate) struct Scripts {
    pub text: String,
    parts: Vec<Part>,
}

#[derive(Clone)]
struct Part {
    in_line: Range<usize>,
    in_file: Range<usize>,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// A JSON string that is a param's value.
    Value,
    /// What stands between the quotes of a param's name.
    Key,
    /// A JSON string that holds scripts, with its line ends.
    Text(String),
    Cell(String, Cell),
}

impl Scripts {
    pub(super) fn of_cell(text: &str, row: Range<usize>, cell: Cell) -> Scripts {
        let mut scripts = Scripts::default();
        scripts.add_part(text, row, Form::Cell(text.into(), cell));
        scripts
    }

    pub(super) fn of_json(members: &Members<'_>) -> Result<Scripts, Flaw> {
        let mut scripts = Scripts::default();
        let list = match members.get("scripts")? {
            Some(list) if list.starts_with('[') => list.items(FORMS)?,
            other => other.into_iter().collect(),
        };
        scripts.add_script(members)?;
        for item in list {
            match item.starts_with('{') {
                true if !scripts.add_script(&item.members(FORMS)?)? => {
                    return Err(item.flaw(format!("expected {FORMS}")));
                }
                true => {}
                false => scripts.add_text(item)?,
            }
        }
        Ok(scripts)
    }

    /// The edits to its file that put paths in the place of some references in its line.
    pub fn edits(&self, paths: &[Edit]) -> Vec<Edit> {
        let spelt = |(range, path): &Edit| {
            let spell = if self.text[range.start..].starts_with('@') { written_reference } else { quoted };
            (range.clone(), spell(path))
        };
        self.edits_of_parts(&Vec::from_iter(paths.iter().map(spelt)), |first, _| {
            serde_json::json!(paths[first].1).to_string()
        })
    }

    /// The edits to its file that put other names in the place of some in its line.
    pub fn renames(&self, names: &[Edit]) -> Vec<Edit> {
        self.edits_of_parts(names, |_, value| value)
    }

    /// `as_json` is given the position of a value's first edit, and the value as the line would then have it.
    fn edits_of_parts(&self, edits: &[Edit], as_json: impl Fn(usize, String) -> String) -> Vec<Edit> {
        let edit = |Part { in_line, in_file, form }: &Part| {
            let is_own = |(range, _): &Edit| in_line.start <= range.start && range.end <= in_line.end;
            let shifted = |(range, new): &Edit| (range.start - in_line.start..range.end - in_line.start, new.clone());
            let (first, inside) =
                (edits.iter().position(is_own)?, edits.iter().filter(|edit| is_own(edit)).map(shifted).collect());
            let new = match form {
                Form::Value => as_json(first, edited(&self.text[in_line.clone()], inside)),
                Form::Key => edits[first].1.clone(),
                Form::Text(text) => serde_json::json!(edited(text, inside)).to_string(),
                Form::Cell(text, cell) => cell.row_with(&edited(text, inside)),
            };
            Some((in_file.clone(), new))
        };
        self.parts.iter().filter_map(edit).collect()
    }

    fn add_part(&mut self, text: &str, in_file: Range<usize>, form: Form) {
        let start = self.text.len();
        self.text += &text.replace(|letter: char| letter.is_ascii_control(), " ");
        self.parts.push(Part { in_line: start..self.text.len(), in_file, form });
    }

    fn add_text(&mut self, written: Json<'_>) -> Result<(), Flaw> {
        let text: String = written.read(FORMS)?;
        if !text.trim().is_empty() {
            self.text += if self.text.is_empty() { "" } else { "; " };
            self.add_part(&text.clone(), written.range(), Form::Text(text));
        }
        Ok(())
    }

    /// Says whether they have a `script`.
    fn add_script(&mut self, members: &Members<'_>) -> Result<bool, Flaw> {
        let (script, params) = (members.get("script")?, members.get("params")?);
        let is_slip = |key: &str| {
            ["param", "parms", "parameters", "args", "arguments"].iter().any(|slip| key.eq_ignore_ascii_case(slip))
        };
        if let Some((key, value)) = members.0.iter().find(|(key, _)| script.is_some() && is_slip(key)) {
            return Err(value.flaw(format!("there is a field `{key}`; did you mean `params`?")));
        }
        match (script, params.filter(|_| script.is_some() || members.get("scripts").is_ok_and(|all| all.is_some()))) {
            (Some(script), Some(params)) if is_name(&members.text("script")?) => {
                self.add_text(script)?;
                self.add_members(params, 0)?;
            }
            (_, Some(params)) => {
                return Err(params.flaw("`params` needs a `script` beside it, which is just a script's name"));
            }
            (Some(script), None) => self.add_text(script)?,
            (None, None) => {}
        }
        Ok(script.is_some())
    }

    fn add_members(&mut self, object: Json<'_>, depth: u32) -> Result<(), Flaw> {
        self.text.push('(');
        for (position, (name, value)) in object.members(r#"params such as {"armour": 2}"#)?.0.into_iter().enumerate() {
            if !is_name(&name) {
                return Err(value.flaw(format!("no param or field can have the name `{}`", name.escape_debug())));
            }
            self.text += if position == 0 { "" } else { ", " };
            self.add_part(&name, value.key_range(), Form::Key);
            self.text += ": ";
            self.add_value(value, depth + 1)?;
        }
        self.text.push(')');
        Ok(())
    }

    fn add_value(&mut self, value: Json<'_>, depth: u32) -> Result<(), Flaw> {
        match value.text.as_bytes()[0] {
            _ if depth > MAX_TYPE_DEPTH => {
                return Err(value.flaw(format!("this is nested more than {MAX_TYPE_DEPTH} levels deep")));
            }
            b'"' => self.add_part(&quoted(&value.read::<String>("a text")?), value.range(), Form::Value),
            b'{' => {
                self.text.push('_');
                self.add_members(value, depth)?;
            }
            b'[' => {
                self.text.push('[');
                for (position, item) in value.items("a list")?.into_iter().enumerate() {
                    self.text += if position == 0 { "" } else { ", " };
                    self.add_value(item, depth + 1)?;
                }
                self.text.push(']');
            }
            b'n' => self.text += "none",
            b't' | b'f' => self.text += value.text,
            _ if value.text.contains(['e', 'E']) => {
                self.text += &format!("{:?}", value.read::<f64>("a smaller number")?)
            }
            _ => self.text += value.text,
        }
        Ok(())
    }
}
