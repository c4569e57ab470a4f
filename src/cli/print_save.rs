//! `cuewire print-save`: a save game as JSON, an entry a line.

use super::Failure;
use super::console::Console;
use super::run::in_file;
use crate::files;
use cuewire_runtime::Name;
use cuewire_runtime::internal::Token;
use cuewire_runtime::internal::abi::GUID_MARK;
use cuewire_runtime::internal::save::{Entry, SaveFile, VERSION};
use serde_json::json;
use std::collections::HashMap;
use std::path::Path;

pub(super) fn print(path: &Path, console: &Console) -> Result<(), Failure> {
    let bytes = files::read_stored(path)?;
    let file = SaveFile::read(&bytes).map_err(|error| in_file(path, &error))?;
    let names: HashMap<Name, &str> = file.names.iter().map(|&text| (Name::new(text), text)).collect();
    console.write(&format!("{{\"cuewire_save\": {VERSION}, \"entries\": ["));
    for (position, entry) in file.entries.iter().enumerate() {
        let (described, object) = (&file.variables[entry.variable as usize].1, place(file.paths[entry.path as usize]));
        let ty = if described.is_state { "state".into() } else { described.type_name() };
        let [script, name, ty] = [&described.script, &described.name, &ty].map(|text| json!(text));
        let (comma, value) = (if position == 0 { "" } else { "," }, value(&file, entry, &names));
        console.write(&format!("{comma}\n  {{\"object\": {object}, \"script\": {script}, \"name\": {name}, \"type\": {ty}, \"value\": {value}}}"));
    }
    console.write("\n]}\n");
    Ok(())
}

fn place(key: &str) -> String {
    key.strip_prefix(GUID_MARK).map_or(json!(key).to_string(), |guid| format!("{{\"guid\": {}}}", json!(guid)))
}

fn value(file: &SaveFile<'_>, entry: &Entry<'_>, names: &HashMap<Name, &str>) -> String {
    let (mut out, mut closers, mut follows_a_value) = (String::new(), Vec::new(), false);
    // JSON has no infinities and no NaN.
    let decimal = |text: String, is_finite: bool| if is_finite { text } else { json!(text).to_string() };
    file.variables[entry.variable as usize].1.walk(entry.value, &mut |token| {
        out += if follows_a_value && !matches!(token, Token::End) { ", " } else { "" };
        follows_a_value = !matches!(token, Token::Struct | Token::List | Token::Field(_));
        out += &match token {
            Token::Bool(value) => value.to_string(),
            Token::Whole(value) => value.to_string(),
            Token::Float(value) => decimal(format!("{value:?}"), value.is_finite()),
            Token::Double(value) => decimal(format!("{value:?}"), value.is_finite()),
            Token::Name(name) if name == Name::default() => json!("").to_string(),
            Token::Name(name) => {
                names.get(&name).map_or(format!("\"#{:016x}\"", name.0), |text| json!(text).to_string())
            }
            Token::Object(0) => "null".into(),
            Token::Object(number) => place(file.paths[entry.objects[number as usize - 1] as usize]),
            Token::Text(text) | Token::Variant(text) => json!(text).to_string(),
            Token::Field(name) => format!("{}: ", json!(name)),
            Token::Struct | Token::List => {
                let [opener, closer] = if matches!(token, Token::List) { ["[", "]"] } else { ["{", "}"] };
                closers.push(closer);
                opener.into()
            }
            Token::End => closers.pop().unwrap_or_default().into(),
        };
    });
    out
}
