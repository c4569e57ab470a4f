//! A project in a folder of its own.

use crate::common::{Ran, cuewire_in};
use cuewire::{Compiled, Sources};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;

pub struct Project(pub tempfile::TempDir);

impl Project {
    /// Its scripts are anywhere in it, and its scenes in `scenes`.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::Builder::new().prefix("my game ").tempdir().unwrap());
        project.write("cuewire.toml", "scenes = [\"scenes\"]\n");
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// With one script file, and a manifest of these rows.
    pub fn of(script: &str, rows: Value) -> Project {
        Project::new(&[("game.cw", script), ("scenes/level.json", &format!("{rows:#}"))])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "there is no `{from}`");
        self.write(name, self.read(name).replace(from, to));
    }

    pub fn cuewire(&self, args: &[&str]) -> Ran {
        cuewire_in(self.0.path(), args)
    }

    #[track_caller]
    pub fn prints(&self, args: &[&str]) -> String {
        let ran = self.cuewire(args);
        assert_eq!(ran.status, 0, "{args:?}: {}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    /// Each as `file:line code: message`.
    pub fn errors(&self) -> Vec<String> {
        let ran = self.cuewire(&["check", "--message-format", "json"]);
        let all = ran.stderr.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let shown = |error: Value| {
            let [file, code, message] = ["file", "code", "message"].map(|key| error[key].as_str().unwrap_or_default());
            format!("{}:{} {code}: {message}", file.trim_start_matches("./"), error["line"])
        };
        let errors: Vec<String> = all.filter(|one| one["severity"] == "error").map(shown).collect();
        assert_eq!(ran.status, i32::from(!errors.is_empty()), "{}", ran.stderr);
        errors
    }

    /// Each as `path kind`, and its GUID if that is its own.
    #[track_caller]
    pub fn assets(&self) -> Vec<String> {
        let shown = |line: &str| {
            let asset: Value = serde_json::from_str(line).unwrap();
            let guid = Some(&asset["guid"]).filter(|_| asset["is_derived"] == false);
            let parts = [asset.get("path"), asset.get("name"), asset.get("kind"), guid].into_iter().flatten();
            Vec::from_iter(parts.map(|part| part.as_str().unwrap())).join(" ")
        };
        self.prints(&["assets", "list", "--message-format", "json"]).lines().map(shown).collect()
    }

    pub fn sources(&self) -> Sources {
        Sources::read(&[self.0.path()]).unwrap()
    }

    pub fn compile(&self) -> Compiled {
        cuewire::compile(&self.sources()).finish().unwrap()
    }

    /// The same on the interpreter, the JIT, a built library, and with `game.cw` as a graph.
    #[track_caller]
    pub fn prints_on_every_route(&self) -> String {
        let printed = self.prints(&["run"]);
        assert_eq!(self.prints(&["run", "--backend", "interp"]), printed);
        self.prints(&["build", "-o", "game.so"]);
        assert_eq!(self.prints(&["run", "game.so"]), printed);
        self.prints(&["graph", "game.cw", "-o", "game.cwg"]);
        fs::rename(self.path("game.cw"), self.path("game.txt")).unwrap();
        assert_eq!(self.prints(&["run"]), printed);
        fs::rename(self.path("game.txt"), self.path("game.cw")).and(fs::remove_file(self.path("game.cwg"))).unwrap();
        printed
    }
}

pub fn gltf(nodes: Value) -> String {
    format!("{:#}", json!({"asset": {"version": "2.0"}, "nodes": nodes}))
}

/// With a binary chunk after its JSON.
pub fn glb(json: &str) -> Vec<u8> {
    let json = format!("{json:0$}", json.chars().count() + json.len().next_multiple_of(4) - json.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    [
        &b"glTF"[..],
        &word(2),
        &word(32 + json.len()),
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(4),
        b"BIN\0\xFF\0\xFE\x01",
    ]
    .concat()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn paths(all: &[&str]) -> Value {
    all.iter().map(|path| json!({"path": path})).collect()
}
