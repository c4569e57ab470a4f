//! `cuewire lsp` in headless Neovim, set up by the lines in the manual. `cargo test --test neovim` needs `nvim`.

#[path = "../common/mod.rs"]
mod common;

use common::{CUEWIRE, copy_the_level, cuewire_in, root, run};
use std::path::Path;
use std::process::{Command, Stdio};

#[test]
fn neovim_edits_the_example_level() {
    let (home, level) = (tempfile::tempdir().unwrap(), tempfile::Builder::new().prefix("my gäme ").tempdir().unwrap());
    let manual = std::fs::read_to_string(root().join("docs/editors.md")).unwrap();
    let set_up = manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    std::fs::write(home.path().join("init.lua"), set_up).unwrap();
    copy_the_level(level.path());

    let path = std::env::var_os("PATH").unwrap();
    let folders = [Path::new(CUEWIRE).parent().unwrap().into()].into_iter().chain(std::env::split_paths(&path));
    let mut neovim = Command::new("nvim");
    neovim.current_dir(level.path()).env("PATH", std::env::join_paths(folders).unwrap()).stdin(Stdio::null());
    neovim.envs(["CONFIG", "DATA", "STATE", "CACHE"].map(|kind| (format!("XDG_{kind}_HOME"), home.path())));
    neovim.args(["--headless", "-n", "-u"]).arg(home.path().join("init.lua"));
    let ran = run(neovim.arg("-S").arg(root().join("tests/neovim/session.lua")));
    assert_eq!((ran.status, ran.stdout.as_str()), (0, "done"), "{}", ran.stderr);

    let graph = std::fs::read_to_string(level.path().join("chest.cwg")).unwrap();
    assert!(graph.contains("\"Zerstört\"") && !graph.contains("\"Broken\""));
    let tests = cuewire_in(level.path(), &["test"]);
    assert_eq!(tests.status, 0, "{tests:?}");
}
