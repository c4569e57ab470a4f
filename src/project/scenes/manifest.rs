//! A manifest as JSON: a list of rows.

use super::json::{Json, Members};
use super::{Row, Scripts};
use crate::project::text_file::Flaw;

const VERSION: u64 = 1;
const FORM: &str = r#"a manifest such as {"cuewire_manifest": 1, "assets": [{"path": "hall/gate"}]}"#;

pub(super) fn rows(text: &str) -> Result<Vec<Row>, Flaw> {
    let mut list = Json::of_file(text)?;
    if list.starts_with('{') {
        let top = list.members(FORM)?;
        if let Some(written) = top.get("cuewire_manifest")?.filter(|version| version.text != VERSION.to_string()) {
            let version: u64 = written.read("a version, as a whole number")?;
            return Err(
                written.flaw(format!("this manifest has format version {version}, and this Cuewire reads {VERSION}"))
            );
        }
        list = top.get("assets")?.ok_or_else(|| list.flaw(format!("this has no `assets`; expected {FORM}")))?;
    }
    let row = |written: Json<'_>| {
        let members = written.members(r#"a row such as {"path": "hall/gate"}"#)?;
        if let Some(nested) = members.get("children")?.filter(|children| children.text.contains('{')) {
            return Err(nested.flaw("a manifest is flat: give each child a row of its own, with its whole `path`"));
        }
        let row = Row { likeness: members.hash_without(&["path", "name"]), ..described(written, &members)? };
        row.of_manifest(members.text("path")?, members.text("name")?)
    };
    list.items(FORM)?
        .into_iter()
        .map(row)
        .collect::<Result<Vec<_>, _>>()
        .map(|rows| rows.into_iter().flatten().collect())
}

/// What a row and a glTF node's `extras` have in common.
pub(super) fn described(whole: Json<'_>, members: &Members<'_>) -> Result<Row, Flaw> {
    let (guid, kind, scripts) = (members.text("guid")?, members.text("kind")?, Scripts::of_json(members)?);
    Ok(Row { guid, kind, scripts, offset: whole.range().start, ..Row::default() }
        .with_other_fields(members.0.iter().map(|(key, _)| &**key)))
}
