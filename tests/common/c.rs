//! Building C programs against the runtime.

use super::{Ran, cuewire_in, root, run};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

/// One of the runtime's C libraries, which `cargo test` does not build by itself.
pub fn runtime_library(name: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    let target = Path::new(super::CUEWIRE).ancestors().nth(2).unwrap();
    // With a test among the targets, every dependency has the features that it has been built with.
    BUILD.call_once(|| {
        _ = succeeds(
            Command::new(env!("CARGO"))
                .current_dir(root())
                .args(["build", "--lib", "--test", "c_api", "--target-dir"])
                .arg(target),
        )
    });
    target.join("debug").join(name)
}

pub fn succeeds(command: &mut Command) -> String {
    let ran = run(command);
    assert_eq!(ran.status, 0, "{command:?}\n{}\n{}", ran.stdout, ran.stderr);
    ran.stdout
}

pub fn cuewire_makes(folder: &Path, args: &[&str]) {
    assert_eq!(cuewire_in(folder, args), Ran { status: 0, stdout: String::new(), stderr: String::new() }, "{args:?}");
}

pub fn c_compiler(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-I."])
        .arg("-I")
        .arg(root().join("runtime/include"));
    command
}

/// Builds `tests/hosts/c_api.c` with some flags and a library of the runtime, and gives the command that runs it.
pub fn c_api_test(folder: &Path, compiler: &str, flags: &[&str], library: &Path) -> Command {
    let (script, source) = (root().join("tests/hosts/every_type.cw"), root().join("tests/hosts/c_api.c"));
    cuewire_makes(folder, &["bindgen", script.to_str().unwrap(), "-o", "every_type.h"]);
    cuewire_makes(folder, &["build", script.to_str().unwrap(), "-o", "every_type.so"]);
    succeeds(c_compiler(compiler, folder).args(flags).arg(source).args(["-x", "none"]).arg(library).args([
        "-lm",
        "-lpthread",
        "-ldl",
        "-o",
        "c_api",
    ]));
    let mut command = Command::new(folder.join("c_api"));
    command.current_dir(folder).arg("every_type.so").arg(runtime_library("libcuewire_runtime.so"));
    command
}
