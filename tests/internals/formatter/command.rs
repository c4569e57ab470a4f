//! What the command does to files, and what it says.

use super::folder_with;
use crate::common::{self, cuewire_in, cuewire_on};
use std::fs;

const UNTIDY: &str = "script Main{\n// größe\n}";
const TIDY: &str = "script Main {\n  // größe\n}\n";

#[test]
fn check_names_what_would_change_and_only_that_is_written() {
    let folder = folder_with(&[("a.cw", UNTIDY), ("b.cw", TIDY)]);
    let [untidy, tidy] = ["a.cw", "b.cw"].map(|name| folder.path().join(name));
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    fs::File::options().write(true).open(&tidy).unwrap().set_modified(long_ago).unwrap();

    let ran = cuewire_in(folder.path(), &["fmt", "--check", "a.cw", "b.cw"]);
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (3, "would format a.cw\n", ""));
    assert_eq!(fs::read_to_string(&untidy).unwrap(), UNTIDY);

    let ran = cuewire_in(folder.path(), &["fmt", "a.cw", "b.cw"]);
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, "formatted a.cw\n", ""));
    assert_eq!(fs::read_to_string(&untidy).unwrap(), TIDY);
    assert_eq!(tidy.metadata().unwrap().modified().unwrap(), long_ago);
}

#[test]
fn a_file_that_cannot_be_read_is_reported_with_its_place_and_left_alone() {
    let broken: [(&str, &[u8]); 3] =
        [("a.cw", b"var a=1\nvar b=*"), ("b.cw", b"var a=1 // \xE9"), ("c.cwg", b"{\n\n?")];
    let folder = folder_with(&[&broken[..], &[("d.cw", UNTIDY.as_bytes())]].concat());
    let ran = cuewire_in(folder.path(), &["fmt", "."]);
    assert_eq!(ran.status, 1);
    for expected in ["a.cw:2:7", "b.cw:1:12", "c.cwg:3:1", "3 files could not be formatted"] {
        assert!(ran.stderr.contains(expected), "{}", ran.stderr);
    }
    broken.iter().for_each(|(name, bytes)| assert_eq!(fs::read(folder.path().join(name)).unwrap(), *bytes));
    assert_eq!(fs::read_to_string(folder.path().join("d.cw")).unwrap(), TIDY);
}

#[test]
fn scripts_and_graphs_keep_their_encoding_mark_and_line_ends() {
    let graph = fs::read_to_string(common::root().join("examples/level/cube.cwg")).unwrap();
    let respaced = serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(&graph).unwrap()).unwrap();
    let ways_to_save: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| format!("\u{FEFF}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for saved in ways_to_save {
        let folder = folder_with(&[("a.cw", saved(UNTIDY)), ("b.cwg", saved(&respaced))]);
        assert_eq!(cuewire_in(folder.path(), &["fmt", "."]).status, 0);
        assert_eq!(fs::read(folder.path().join("a.cw")).unwrap(), saved(TIDY));
        assert_eq!(fs::read(folder.path().join("b.cwg")).unwrap(), saved(&graph));
    }
}

#[test]
fn with_no_path_it_formats_the_project() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(cuewire_in(folder.path(), &["fmt"]).status, 2);
    common::copy_the_level(folder.path());
    let pots = folder.path().join("pots.cw");
    let tidy = fs::read_to_string(&pots).unwrap();
    fs::write(&pots, tidy.replace("\n  ", "\n\t")).unwrap();
    assert_eq!(cuewire_in(folder.path(), &["fmt"]).stdout.lines().count(), 1);
    assert_eq!(fs::read_to_string(&pots).unwrap(), tidy);
}

#[test]
fn deep_nesting_is_formatted_unless_the_result_would_be_too_large_to_compile() {
    let nested = |lines: usize| format!("fn f() {}{}{}", "{\n".repeat(900), "f()\n".repeat(lines), "}\n".repeat(900));
    assert_eq!(cuewire_on(nested(1), &["fmt"]).status, 0);
    let ran = cuewire_on(nested(10_000), &["fmt"]);
    assert!(ran.status == 1 && ran.stderr.contains("larger than the limit of 16 MiB"), "{ran:?}");
}
