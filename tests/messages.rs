//! What errors and warnings look like: each script in `tests/messages` has a snapshot.

mod common;

use std::collections::BTreeSet;

#[test]
fn messages_read_as_in_their_snapshots() {
    for script in ["cw", "cwg"].into_iter().flat_map(|extension| common::files_in("tests/messages", extension)) {
        let name = script.file_name().unwrap().to_str().unwrap();
        let ran = common::cuewire_in(script.parent().unwrap(), &["run", "--budget", "100", name]);
        insta::assert_snapshot!(name.split('.').next().unwrap(), ran.stderr);
    }
}

#[test]
fn every_code_has_a_snapshot() {
    let read = |folder: &str, extension: &str| -> String {
        common::files_in(folder, extension).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
    };
    let (source, snapshots) = (
        ["src/check", "src/syntax", "src/lower"].map(|folder| read(folder, "rs")).concat(),
        read("tests/snapshots", "snap"),
    );
    let calls = source.split(".error(").skip(1).chain(source.split(".warning(").skip(1));
    let codes: BTreeSet<&str> =
        calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next()).collect();
    let missing: Vec<&&str> = codes.iter().filter(|code| !snapshots.contains(&format!("[{code}]"))).collect();
    assert!(codes.len() > 30 && missing.is_empty(), "no snapshot shows {missing:?}");
}
