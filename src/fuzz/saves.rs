//! Putting any bytes through the reader of save games, behind a header and a checksum that are right.

use crate::compile::compile;
use crate::source::Sources;
use cuewire_runtime::internal::save::{SaveFile, sealed};
use cuewire_runtime::{Config, Program, World};
use std::sync::LazyLock;

const SCRIPTS: &str = r#"
enum Rune { Red, Blue }
struct Item { kind: name, count: int = 1, owner: object, rune: Rune }
script Lock {
  saved var opened was used = true
  saved state
  state Shut { on Enter { go Open } }
  state Open { }
}
script Keeper {
  embed lock = Lock()
  saved var title: string<12> = "größe"
  saved var bag: list<Item, 3> = [Item("key", 2, @door, Rune.Blue), Item("coin", 5, self, Rune.Red)]
  saved var grid: [[float; 2]; 2] = [[1, 2], [3, 4]]
  saved var at = vec3(1, 2, 3)
  saved var score: long = 5
  saved var share: double = 0.5
  on Start { print("{title} {bag} {grid} {at} {score} {share} {lock.opened}") }
}"#;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    sure(compile(Sources::new().add("keeper.cw", SCRIPTS)).finish().and_then(|compiled| compiled.jit()))
});

struct Quiet;

impl cuewire_runtime::Host for Quiet {
    fn print(&self, _text: &str, _line_ends: bool) {}

    fn resolve(&self, _path: &str) -> Option<u64> {
        Some(0)
    }
}

/// Without its header.
pub fn sample_save() -> Vec<u8> {
    played(world()).split_off(sealed(&[]).len())
}

/// Says whether it was loaded.
pub fn try_save(body: &[u8]) -> bool {
    let mut world = world();
    let (hash, memory) = (world.state_hash(), world.memory().used_bytes);
    let is_loaded = world.load_save(&sealed(body)).is_ok();
    assert!(
        is_loaded || (hash, memory) == (world.state_hash(), world.memory().used_bytes),
        "a refused save has changed the world"
    );
    sure(SaveFile::read(&played(world)).map(drop));
    is_loaded
}

fn world() -> World {
    let mut config = Config::default();
    (config.heap_bytes, config.max_instances, config.max_objects, config.queue_entries) = (1 << 20, 16, 1024, 16);
    let mut world = sure(World::new(&config, Quiet));
    sure(world.load(&PROGRAM));
    world
}

/// Gives a save game of it afterwards.
fn played(mut world: World) -> Vec<u8> {
    ["hero", "chest"]
        .into_iter()
        .for_each(|path| _ = sure(world.spawn("Keeper", sure(world.object_at(path)).unwrap_or_default(), &[])));
    sure(world.frame(0.1));
    world.save()
}

fn sure<T>(outcome: Result<T, impl std::fmt::Display>) -> T {
    outcome.unwrap_or_else(|error| panic!("{error}"))
}
