//! The scripts in the README and the docs are cases too.

mod common;

use common::case::{ROUTES, failure};

#[test]
fn every_example_in_the_docs_does_what_it_says() {
    let mut examples = 0;
    for page in common::files_in("docs", "md").into_iter().chain([common::root().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for source in text.split("```cuewire\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            examples += 1;
            let source = &common::with_its_library(source);
            if source.contains("\ntest \"") {
                let ran = common::cuewire_on(source, &["test"]);
                assert_eq!(ran.status, 0, "{}:\n{source}\n{}", page.display(), ran.stderr);
            } else {
                ROUTES
                    .into_iter()
                    .for_each(|route| assert_eq!(failure(source, route), None, "{}:\n{source}", page.display()));
            }
        }
    }
    assert!(examples >= 9);
}

#[test]
fn the_graph_and_the_pictures_in_the_manual_are_true() {
    let (page, folder) =
        (std::fs::read_to_string(common::root().join("docs/graphs.md")).unwrap(), tempfile::tempdir().unwrap());
    let graph = page.split("```json\n").nth(1).unwrap().split("```").next().unwrap();
    std::fs::write(folder.path().join("a.cwg"), graph).unwrap();
    assert_eq!(common::cuewire_in(folder.path(), &["run", "a.cwg"]).stdout, "3\ngo\n");
    for paths in [["examples/level/cube.cwg", "docs/cube.svg"], ["examples/time/ambush.cwg", "docs/ambush.svg"]] {
        let [graph, picture] = paths.map(|path| common::root().join(path));
        common::cuewire_in(folder.path(), &["graph", graph.to_str().unwrap(), "-o", "a.svg"]);
        assert!(
            std::fs::read(folder.path().join("a.svg")).unwrap() == std::fs::read(picture).unwrap(),
            "draw {paths:?} again"
        );
    }
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    for page in common::files_in("docs", "md").into_iter().chain([common::root().join("README.md")]) {
        for link in std::fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(page.parent().unwrap().join(target).exists(), "{} links to {target}", page.display());
        }
    }
}

#[test]
fn the_first_native_walkthrough_works_as_written() {
    let page = std::fs::read_to_string(common::root().join("docs/embedding.md")).unwrap();
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.cw"), block("cuewire")).unwrap();
    std::fs::write(folder.path().join("game.c"), block("c")).unwrap();
    // The tests have a dev build of the same things.
    let library = common::c::runtime_library("libcuewire_runtime.a");
    let commands = block("sh").replace("$CUEWIRE/target/release/libcuewire_runtime.a", library.to_str().unwrap());
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", &format!("cuewire() {{ \"$0\" \"$@\"; }}\n{commands}"), common::CUEWIRE]);
    let printed = common::c::succeeds(shell.current_dir(folder.path()).env("CUEWIRE", common::root()));
    assert!(printed.lines().count() == 1 && page.contains(&format!("It prints `{}`", printed.trim_end())), "{printed}");
}
