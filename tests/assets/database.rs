//! Scanning: what it reads again, and what it survives.

use crate::common::{CUEWIRE, root};
use crate::project::Project;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const DATABASE: &str = ".cuewire/assets.db";

#[test]
fn only_what_has_changed_is_read_again() {
    let project = Project::new(&[("scenes/a.csv", "path,guid\na,1\nb,2\n"), ("scenes/b.csv", "path,guid\nc,3\n")]);
    let scan = || project.prints(&["assets", "scan"]);
    assert_eq!(scan(), "read 2 of 2 scenes; objects: 3 added, 0 moved, 0 removed\n");
    project.write("scenes/a.csv", project.read("scenes/a.csv"));
    assert_eq!(scan(), "read 0 of 2 scenes; objects: 0 added, 0 moved, 0 removed\n");
    // A copy may have the same size and time.
    let time = project.path("scenes/a.csv").metadata().unwrap().modified().unwrap();
    project.edit("scenes/a.csv", "b,2", "x,2");
    fs::File::options().write(true).open(project.path("scenes/a.csv")).unwrap().set_modified(time).unwrap();
    assert_eq!(scan(), "read 1 of 2 scenes; objects: 0 added, 1 moved, 0 removed\n");
    fs::remove_file(project.path("scenes/b.csv")).unwrap();
    assert_eq!(scan(), "read 0 of 1 scenes; objects: 0 added, 0 moved, 1 removed\n");
    assert_eq!(project.assets(), ["a object 1", "x object 2"]);
    assert_eq!(project.read(".cuewire/.gitignore"), "*\n");
}

/// So many that a scan takes a while.
fn write_many(project: &Project, word: &str) {
    for scene in 0..4 {
        let rows: String =
            (0..3000).map(|row| format!("{}/{word}{scene}_{row},{scene}-{row}\n", "long ".repeat(20))).collect();
        project.write(&format!("scenes/{scene}.csv"), format!("path,guid\n{rows}"));
    }
}

fn start_scan(project: &Project) -> Child {
    Command::new(CUEWIRE).current_dir(project.0.path()).args(["assets", "scan"]).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_scan_that_is_killed_loses_nothing() {
    let project = Project::new(&[("game.cw", "const A: object = @old2_7")]);
    write_many(&project, "old");
    project.prints(&["check"]);
    write_many(&project, "new");
    let (journal, mut scan) = (project.path(".cuewire/assets.db-journal"), start_scan(&project));
    while !journal.metadata().is_ok_and(|journal| journal.len() > 100_000) {
        assert!(scan.try_wait().unwrap().is_none(), "the scan ended before it could be killed");
        std::thread::sleep(Duration::from_millis(1));
    }
    scan.kill().and(scan.wait()).unwrap();
    assert!(journal.exists(), "it was not killed in the middle of its writes");
    assert_eq!(project.prints(&["assets", "scan"]), "read 4 of 4 scenes; objects: 0 added, 12000 moved, 0 removed\n");
    project.prints(&["assets", "fix"]);
    assert!(project.read("game.cw").ends_with("/new2_7\""));
}

#[test]
fn scans_at_once_do_the_work_once() {
    let project = Project::new(&[]);
    write_many(&project, "a");
    let scans = [(); 4].map(|()| start_scan(&project));
    let mut said = scans.map(|scan| String::from_utf8(scan.wait_with_output().unwrap().stdout).unwrap());
    said.sort();
    let scan = |read: u32| format!("read {read} of 4 scenes; objects: {} added, 0 moved, 0 removed\n", 3000 * read);
    assert_eq!(said, [0, 0, 0, 4].map(scan));
}

#[test]
fn a_damaged_database_is_set_aside_and_a_newer_one_left_alone() {
    let project = Project::new(&[("scenes/a.csv", "path\ngate\n")]);
    project.assets();
    let whole = fs::read(project.path(DATABASE)).unwrap();
    for damaged in [&b"not a database, but long enough to seem one"[..], &whole[..5000]] {
        project.write(DATABASE, damaged);
        assert_eq!(project.assets(), ["gate object"]);
        assert_eq!(fs::read(project.path(".cuewire/assets.damaged")).unwrap(), damaged);
    }
    let mut newer = whole;
    // The last byte of SQLite's `user_version`.
    newer[63] = 2;
    project.write(DATABASE, &newer);
    let ran = project.cuewire(&["assets", "list"]);
    assert!(ran.status == 1 && ran.stderr.contains("it has format version 2, and this Cuewire reads 1"), "{ran:?}");
    assert!(fs::read(project.path(DATABASE)).unwrap() == newer);
}

#[test]
fn where_it_cannot_be_written_it_is_made_in_memory() {
    let project = Project::new(&[("scenes/a.csv", "path\ngate\n"), (".cuewire", "a file in the place of its folder")]);
    assert_eq!(project.assets(), ["gate object"]);
}

/// The database was made while `door` was called `gate`, and `shed` was `hut`.
#[test]
fn the_frozen_project_still_runs_and_its_database_still_knows_what_has_moved() {
    let (frozen, project) = (root().join("tests/frozen/project-1"), Project::new(&[]));
    for name in ["cuewire.toml", "game.cw", "scenes/hall.json", "scenes/yard.csv"] {
        project.write(name, fs::read(frozen.join(name)).unwrap());
    }
    project.write(DATABASE, fs::read(frozen.join("assets.db")).unwrap());
    assert_eq!(project.prints(&["assets", "fix"]).lines().count(), 2);
    let save = frozen.join("guids.sav");
    assert_eq!(project.prints(&["run", "--load", save.to_str().unwrap()]), "door 3 2 shed\nshed 5 2 door\n");
}
