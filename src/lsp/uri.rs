//! `file:` URIs, to and from paths.

use std::path::{Component, Path, PathBuf};

/// `None` unless it names a file by an absolute path.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|_| &uri[5..])?;
    let rest = decoded(rest)?;
    let path = rest.strip_prefix("//localhost/").or(rest.strip_prefix("///")).map(|path| format!("/{path}"));
    let path = path.unwrap_or(rest);
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(tidied(Path::new(path.strip_prefix('/').filter(|_| has_drive).unwrap_or(&path))))
        .filter(|path| path.is_absolute())
}

pub(super) fn of_path(path: &Path) -> String {
    let path = tidied(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    let encoded = path.bytes().map(|byte| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    });
    std::iter::once(start.into()).chain(encoded).collect()
}

/// With no `.` or `..` in it.
pub(super) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
    }
    tidy
}

fn decoded(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8(bytes).ok()
}
