//! A world with `Main` running on `@main`, and the ways to get its programs.

use crate::common::world::{Log, compile};
use cuewire::runtime::{Change, ChangeKind, Config, Instance, LibraryId, Object, World};
use cuewire::{Program, Recompiler, Sources};

pub struct Game {
    pub world: World,
    pub library: LibraryId,
    pub log: Log,
}

impl Game {
    pub fn load(program: &Program) -> Game {
        Game::with(&Config::default(), program, |_, _| {})
    }

    pub fn with(config: &Config, program: &Program, prepare: impl FnOnce(&mut World, &Log)) -> Game {
        let log = Log::default();
        let mut world = World::new(config, log.clone()).unwrap();
        prepare(&mut world, &log);
        Game { library: world.load(program).unwrap(), world, log }
    }

    pub fn at(&self, path: &str) -> Object {
        self.world.object_at(path).unwrap().unwrap()
    }

    pub fn spawn_main(&self) -> Instance {
        self.world.spawn("Main", self.at("main"), &[]).unwrap()
    }

    /// Gives what has been printed since the last call.
    pub fn frames(&mut self, count: u32) -> Vec<String> {
        (0..count).for_each(|_| self.world.frame(0.25).unwrap());
        self.log.take()
    }

    pub fn reload(&mut self, program: &Program) -> Vec<String> {
        losses(self.world.reload(self.library, program).unwrap())
    }
}

/// All of a report but what was kept.
pub fn losses(changes: &[Change]) -> Vec<String> {
    changes.iter().filter(|change| change.kind != ChangeKind::Kept).map(Change::to_string).collect()
}

pub fn sources(text: &str) -> Sources {
    let mut sources = Sources::new();
    sources.add(if text.starts_with('{') { "test.cwg" } else { "test.cw" }, text);
    sources
}

pub fn jit(text: &str) -> Program {
    cuewire::compile(&sources(text)).finish().unwrap().jit().unwrap()
}

/// The interpreter's, the JIT's and a library.
pub fn back_ends(text: &str) -> [Program; 3] {
    let (compiled, folder) = (compile(text), tempfile::tempdir().unwrap());
    compiled.build(folder.path().join("test.so"), &Default::default()).unwrap();
    [compiled.interpreted(), compiled.jit().unwrap(), Program::open(folder.path().join("test.so")).unwrap()]
}

/// Runs two frames of `old` and then five of `old` with each edit made, on each back end. The frames last 0.25 s.
#[track_caller]
pub fn check_reload(old: &str, edits: &[[&str; 2]], report: &[&str], printed: &[&str]) {
    let new = edits.iter().fold(old.to_owned(), |text, [from, to]| {
        assert!(text.contains(from), "there is no `{from}`");
        text.replace(from, to)
    });
    let mut recompiler = Recompiler::new();
    let recompiled = [old, &new].map(|text| recompiler.compile(sources(text)).program().unwrap().clone());
    let [[interpreted, _, library], [new_interpreted, _, new_library]] = [old, &new].map(back_ends);
    for [old, new] in [[interpreted, new_interpreted], recompiled, [library, new_library]] {
        let mut game = Game::load(&old);
        game.spawn_main();
        game.frames(2);
        assert_eq!(game.reload(&new), report);
        assert_eq!(game.frames(5), printed);
    }
}
