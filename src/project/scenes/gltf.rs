//! The nodes and named parts of a glTF 2 scene. Geometry is never looked at, so no extension keeps a file from being read.

use super::Row;
use super::json::{Json, Members};
use super::manifest::described;
use crate::assets::paths;
use crate::project::text_file::Flaw;
use cuewire_runtime::internal::abi::MAX_PATH_BYTES;

/// The lists whose items are assets of a kind, by their names.
const NAMED: [(&str, &str); 5] = [
    ("animations", "animation"),
    ("materials", "material"),
    ("meshes", "mesh"),
    ("images", "image"),
    ("skins", "skin"),
];

pub(super) fn rows(text: &str) -> Result<Vec<Row>, Flaw> {
    let whole = Json::of_file(text)?;
    let top = whole.members("a glTF scene")?;
    let asset = top.get("asset")?.ok_or_else(|| whole.flaw("this is no glTF scene: it has no `asset`"))?;
    let version = asset.members("an object for `asset`")?.text("version")?;
    if version.split('.').next() != Some("2") {
        return Err(asset.flaw(format!("this scene has glTF version `{version}`, and Cuewire reads 2")));
    }
    let mut rows = objects(&top.items("nodes")?)?;
    for (list, kind) in NAMED {
        for item in top.items(list)? {
            let members = item.members(&format!("an object among the `{list}`"))?;
            let (path, guid) = (members.text("name")?, extras(&members)?.text("guid")?);
            let row = Row { path, guid, kind: kind.into(), offset: item.range().start, ..Row::default() };
            rows.extend((!row.path.is_empty()).then_some(row));
        }
    }
    Ok(rows)
}

/// They may be of any type, and be another tool's.
fn extras<'a>(of: &Members<'a>) -> Result<Members<'a>, Flaw> {
    let own = |extras: Option<Json<'a>>| {
        extras.filter(|extras| extras.starts_with('{')).map(|extras| extras.members("an object"))
    };
    let all = own(of.get("extras")?).transpose()?.unwrap_or(Members(Vec::new()));
    own(all.get("cuewire")?).unwrap_or(Ok(all))
}

fn objects(nodes: &[Json<'_>]) -> Result<Vec<Row>, Flaw> {
    let (mut rows, mut children): (Vec<Row>, Vec<Vec<usize>>) =
        nodes.iter().map(|&node| object(node)).collect::<Result<_, _>>()?;
    let mut is_child = vec![false; nodes.len()];
    for (parent, child) in
        children.iter().enumerate().flat_map(|(parent, own)| own.iter().map(move |&child| (parent, child)))
    {
        match is_child.get_mut(child).map(|is_child| std::mem::replace(is_child, true)) {
            Some(false) => {}
            Some(true) => return Err(nodes[parent].flaw(format!("this node's child {child} has a parent already"))),
            None => return Err(nodes[parent].flaw(format!("this node's child {child} is not among the nodes"))),
        }
    }
    let roots: Vec<usize> = (0..nodes.len()).filter(|&node| !is_child[node]).collect();
    let (mut pending, mut is_reached) = (vec![(Some(String::new()), roots)], vec![false; nodes.len()]);
    while let Some((parent, siblings)) = pending.pop() {
        let mut names: Vec<String> = siblings.iter().map(|&node| std::mem::take(&mut rows[node].path)).collect();
        paths::tell_apart(names.iter_mut());
        for (node, name) in siblings.into_iter().zip(names) {
            // The far bones of a rig may be past the limit, and no script can name those.
            let path = parent
                .as_ref()
                .map(|parent| paths::join(parent, &name))
                .filter(|path| path.len() <= MAX_PATH_BYTES as usize);
            if path.is_none() && !rows[node].scripts.text.is_empty() {
                return Err(
                    nodes[node].flaw(format!("this node's path is longer than the limit of {MAX_PATH_BYTES} bytes"))
                );
            }
            (rows[node].path, is_reached[node]) = (path.clone().unwrap_or_default(), true);
            pending.extend(Some((path, std::mem::take(&mut children[node]))).filter(|(_, own)| !own.is_empty()));
        }
    }
    if let Some(node) = is_reached.iter().position(|is_reached| !is_reached) {
        return Err(nodes[node].flaw("this node is below itself, or below one that is"));
    }
    rows.retain(|row| !row.path.is_empty());
    Ok(rows)
}

/// Its path is its name for now.
fn object(node: Json<'_>) -> Result<(Row, Vec<usize>), Flaw> {
    let members = node.members("an object among the `nodes`")?;
    let children = members.get("children")?.map(|list| list.read("a list of the positions of nodes")).transpose()?;
    let mut row = described(node, &extras(&members)?)?;
    if row.kind.is_empty() {
        let has_light =
            members.get("extensions")?.is_some_and(|extensions| extensions.text.contains("\"KHR_lights_punctual\""));
        let kinds = [
            (members.get("camera")?.is_some(), "camera"),
            (has_light, "light"),
            (members.get("mesh")?.is_some(), "model"),
        ];
        row.kind = kinds.into_iter().find(|(has_it, _)| *has_it).map(|(_, kind)| kind.into()).unwrap_or_default();
    }
    // Positions in the file's lists change from one export to the next.
    let likeness = members.hash_without(&["name", "children", "mesh", "camera", "skin", "extensions"]);
    let path = members.text("name")?.replace(|letter: char| letter == '/' || letter.is_control(), "_");
    Ok((Row { path, is_object: true, likeness, ..row }, children.unwrap_or_default()))
}
