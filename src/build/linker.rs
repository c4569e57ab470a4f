//! Finding a linker, and having it turn one object file into a shared library that depends on nothing.

use super::System;
use cuewire_runtime::internal::library::SYMBOL;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const OBJECT: &str = "cuewire.o";
/// A DLL records its own name, so every library is linked under this one.
const LIBRARY: &str = "cuewire.dll";

pub(crate) struct Linker {
    program: PathBuf,
    system: System,
}

pub(super) fn find(system: System, chosen: Option<&Path>) -> Result<Linker, String> {
    let (names, advice): (&[&str], &str) = match system {
        System::Linux if cfg!(target_os = "linux") => {
            (&["ld", "ld.lld", "cc"], "install binutils or lld, as with `apt install binutils`")
        }
        System::Linux => (&["ld.lld"], "install LLVM's lld"),
        System::Windows => (
            &["lld-link", "x86_64-w64-mingw32-ld"],
            "install LLVM's lld, as with `apt install lld` or `winget install LLVM.LLVM`",
        ),
    };
    let program = match chosen {
        Some(chosen) => on_path(chosen).ok_or_else(|| format!("there is no linker `{}`; {advice}", chosen.display()))?,
        None => names.iter().find_map(|name| on_path(name.as_ref())).or_else(rusts_own).ok_or_else(|| {
            format!("a shared library needs a linker, and there is no {} on the PATH; {advice}, or build an object file, which needs none", names.join(" or "))
        })?,
    };
    Ok(Linker { program, system })
}

/// The linker runs in another folder, so its path is made absolute.
fn on_path(program: &Path) -> Option<PathBuf> {
    let folders: Vec<PathBuf> = if program.components().count() > 1 {
        vec![PathBuf::new()]
    } else {
        env::split_paths(&env::var_os("PATH")?).collect()
    };
    let mut candidates = folders
        .into_iter()
        .map(|folder| folder.join(program))
        .flat_map(|path| [path.with_added_extension(env::consts::EXE_EXTENSION), path]);
    candidates.find(|path| path.is_file()).and_then(|path| std::path::absolute(path).ok())
}

/// A Rust toolchain comes with LLD, which links for every system.
fn rusts_own() -> Option<PathBuf> {
    let output = Command::new("rustc").args(["--print", "target-libdir"]).stderr(Stdio::null()).output().ok()?;
    on_path(&Path::new(str::from_utf8(&output.stdout).ok()?.trim()).parent()?.join("bin").join("rust-lld"))
}

impl Linker {
    pub fn link(&self, object: &[u8]) -> Result<Vec<u8>, String> {
        let cannot = |error: std::io::Error| format!("cannot link with `{}`: {error}", self.program.display());
        let folder = tempfile::tempdir().map_err(cannot)?;
        fs::write(folder.path().join(OBJECT), object).map_err(cannot)?;
        let output =
            Command::new(&self.program).args(self.arguments()).current_dir(folder.path()).output().map_err(cannot)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            return Err(format!(
                "the linker `{}` failed ({})\n{}",
                self.program.display(),
                output.status,
                said.trim_end()
            ));
        }
        fs::read(folder.path().join(LIBRARY)).map_err(cannot)
    }

    /// No start-up code, no libraries, and nothing that differs from one link to the next.
    fn arguments(&self) -> Vec<String> {
        let name = self.program.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let name = name.trim_end_matches(".exe");
        let is_driver = name.contains("cc") || name.contains("clang") || name.ends_with("++");
        let is_microsoft = self.system == System::Windows && (name.contains("link") || name == "rust-lld");
        let flags = match self.system {
            _ if is_microsoft => {
                format!("/nologo /dll /noentry /nodefaultlib /Brepro /export:{SYMBOL},DATA /out:{LIBRARY}")
            }
            System::Windows => "-e 0 --no-insert-timestamp --export-all-symbols --disable-auto-image-base".into(),
            System::Linux => "--no-undefined --build-id=none -z noexecstack -z relro".into(),
        };
        let flags = match (is_microsoft, is_driver) {
            (true, _) => flags,
            (false, true) => format!("-shared -nostdlib -Wl,{} -o {LIBRARY}", flags.replace(' ', ",")),
            (false, false) => format!("-shared {flags} -o {LIBRARY}"),
        };
        let flavour = (name == "rust-lld").then_some(if is_microsoft { "-flavor link" } else { "-flavor gnu" });
        format!("{} {flags} {OBJECT}", flavour.unwrap_or_default()).split_whitespace().map(String::from).collect()
    }
}
