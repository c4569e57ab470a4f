//! `cuewire new`.

use super::Failure;
use super::console::Console;
use crate::files::write_all_atomically;
use std::path::Path;

/// The project file is last, so that a project is whole once it is there.
const TEMPLATE: [(&str, &str); 3] = [
    ("scripts/door.cw", include_str!("template/door.cw")),
    ("scenes/level.gltf", include_str!("template/level.gltf")),
    (crate::project::FILE_NAME, include_str!("template/project.toml")),
];

pub(super) fn create(folder: &Path, console: &Console) -> Result<(), Failure> {
    let files = TEMPLATE.map(|(name, text)| (folder.join(name), text.as_bytes().to_vec()));
    if let Some((taken, _)) = files.iter().rev().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure::CannotLoad(format!("`{}` is there already, so nothing was written", taken.display())));
    }
    write_all_atomically(&files)?;
    if !console.is_json() {
        console.note(&format!(
            "made a project in `{}`; there, try `cuewire edit`, `cuewire run` and `cuewire test`",
            folder.display()
        ));
    }
    Ok(())
}
