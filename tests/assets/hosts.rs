//! A game whose objects have GUIDs: resolving, streaming, saving, reloading and recording.

use crate::common::world::Log;
use crate::project::Project;
use cuewire::Program;
use cuewire::runtime::{Config, ErrorKind, Host, LibraryId, Object, Stage, World};
use serde_json::json;
use std::sync::{Arc, Mutex};

/// It writes down what it is asked.
#[derive(Clone, Default)]
struct Engine {
    log: Log,
    /// Each with its path and GUID.
    objects: Arc<Mutex<Vec<(&'static str, &'static str)>>>,
}

impl Host for Engine {
    fn print(&self, text: &str, _line_ends: bool) {
        self.log.push(text);
    }

    fn resolve_with_guid(&self, stage: &Stage, path: &str, guid: &str) -> Option<u64> {
        self.log.push(format!("? {path} {guid}"));
        let is_it = |object: &&(&str, &str)| if guid.is_empty() { object.0 == path } else { object.1 == guid };
        let (path, guid) = *self.objects.lock().unwrap().iter().find(is_it)?;
        stage.add_object_with_guid(path, guid, 1).unwrap();
        None
    }
}

impl Engine {
    fn with(objects: &[(&'static str, &'static str)], program: &Program) -> (Engine, World, LibraryId) {
        let engine = Engine { objects: Arc::new(Mutex::new(objects.into())), ..Engine::default() };
        let mut world = World::new(&Config::default(), engine.clone()).unwrap();
        let library = world.load(program).unwrap();
        (engine, world, library)
    }

    fn frame(&self, world: &mut World) -> Vec<String> {
        world.frame(0.1).unwrap();
        self.log.take()
    }
}

fn back_ends(project: &Project) -> [Program; 3] {
    let compiled = project.compile();
    compiled.build(project.path("game.so"), &Default::default()).unwrap();
    [compiled.interpreted(), compiled.jit().unwrap(), Program::open(project.path("game.so")).unwrap()]
}

#[test]
fn a_reference_is_resolved_once_by_its_guid_and_again_when_a_level_streams_in() {
    let script = "script Main { on Tick { print(\"{@gate} {@well} {@well == none}\") } }";
    let project = Project::of(script, json!([{"path": "gate", "guid": "g"}, {"path": "well", "guid": "w"}]));
    for program in back_ends(&project) {
        // The gate has moved since the build, and another object has the well's path.
        let (engine, mut world, _) = Engine::with(&[("castle/door", "g")], &program);
        world.add_object_with_guid("well", "other", 2).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        assert_eq!(engine.frame(&mut world), ["? gate g", "? well w", "castle/door none true"]);
        engine.objects.lock().unwrap().push(("spring", "w"));
        assert_eq!(engine.frame(&mut world), ["castle/door none true"]);
        world.resolve_references().unwrap();
        assert_eq!(engine.frame(&mut world), ["? well w", "castle/door spring false"]);

        let mut snapshot = vec![0; world.snapshot_size()];
        let (len, spring) = (world.snapshot(&mut snapshot).unwrap(), world.object_at("spring").unwrap().unwrap());
        assert_eq!(world.add_object_with_guid("twin", "w", 3).unwrap_err().kind(), ErrorKind::InvalidArgument);
        engine.objects.lock().unwrap().pop();
        world.destroy(spring).and_then(|()| world.resolve_references()).unwrap();
        assert_eq!(engine.frame(&mut world), ["? well w", "castle/door none true"]);
        world.add_object_with_guid("", "w", 4).unwrap();
        assert_eq!(engine.frame(&mut world), ["castle/door object#4 false"]);
        world.restore(&snapshot[..len], |_| {}).unwrap();
        assert_eq!(
            (engine.frame(&mut world), world.guid(spring)),
            (vec!["castle/door spring false".into()], Some("w"))
        );
    }
}

#[test]
fn a_game_that_knows_only_paths_gets_the_guids_from_the_scripts() {
    let project = Project::of(
        "const ALL = [@early, @late, @asked]\nfn f() { print(ALL) }",
        json!([{"path": "unloaded/early", "guid": "e"}, {"path": "unloaded/late", "guid": "l"}, {"path": "asked", "guid": "a"}]),
    );
    let mut world = World::new(&Config::default(), Log::default()).unwrap();
    let early = world.add_object("unloaded/early", 1).unwrap();
    world.load(&project.compile().interpreted()).unwrap();
    let (late, asked) = (world.add_object("unloaded/late", 2).unwrap(), world.object_at("asked").unwrap().unwrap());
    assert_eq!([early, late, asked].map(|object| world.guid(object).unwrap()), ["e", "l", "a"]);
}

#[test]
fn objects_with_guids_give_all_their_room_back_and_a_full_heap_takes_none() {
    let mut world = World::new(&crate::common::world::config(|config| config.heap_bytes = 1024), ()).unwrap();
    let (empty, long) = (world.memory().used_bytes, "x".repeat(128));
    assert_eq!(
        world.add_object_with_guid("a", &(long.clone() + "x"), 0).unwrap_err().kind(),
        ErrorKind::InvalidArgument
    );
    assert_eq!(world.add_object_with_guid(&"p".repeat(880), &long, 0).unwrap_err().kind(), ErrorKind::OutOfMemory);
    for _ in 0..20 {
        world.add_object_with_guid("a", &long, 0).and_then(|object| world.destroy(object)).unwrap();
        world.run_queue();
    }
    assert_eq!(world.memory().used_bytes, empty);
}

const LAMP: &str = "script Lamp { param glow = 1; param to: object = none\n on Start { print(\"{self} starts\") }\n\
    on Tick where frame() > 1 { print(\"{self} {glow} {to}\") }\n on Stop { print(\"{self} stops\") } }";

#[test]
fn a_scene_starts_what_is_there_and_not_running_yet() {
    let (a, b) = ("path,guid,scripts\na,1,Lamp; Lamp\nlate,2,Lamp\n", "path,guid,scripts\nb,3,Lamp\n");
    let project = Project::new(&[("game.cw", LAMP), ("scenes/a.csv", a), ("scenes/b.csv", b)]);
    for program in back_ends(&project) {
        assert_eq!(Vec::from_iter(program.scenes()), ["scenes/a.csv", "scenes/b.csv"]);
        let (engine, mut world, library) = Engine::with(&[("moved", "1"), ("b", "3")], &program);
        let mut start = |scene: &str| {
            world.start_scene(library, Some(scene)).unwrap();
            world.run_queue();
            engine.log.take()
        };
        assert_eq!(start("scenes/a.csv"), ["? a 1", "? late 2", "moved starts", "moved starts"]);
        engine.objects.lock().unwrap().push(("late", "2"));
        assert_eq!(start("scenes/a.csv"), ["? late 2", "late starts"]);
        assert_eq!(start("scenes/b.csv"), ["? b 3", "b starts"]);
    }
}

#[test]
fn a_placed_param_gets_an_object_that_streams_in_later() {
    let rows = json!([{"path": "a", "script": "Lamp", "params": {"to": 2}}, {"path": "late", "guid": 2}]);
    let (engine, mut world, library) = Engine::with(&[("a", "")], &Project::of(LAMP, rows).compile().interpreted());
    world.start_scene(library, None).unwrap();
    engine.frame(&mut world);
    assert_eq!(engine.frame(&mut world), ["a 1 none"]);
    engine.objects.lock().unwrap().push(("late", "2"));
    world.resolve_references().unwrap();
    assert_eq!(engine.frame(&mut world), ["? late 2", "a 1 late"]);

    let [a, late] = ["a", "late"].map(|path| world.object_at(path).unwrap().unwrap());
    assert!(world.move_object(a, "b").is_err() && world.move_object(late, "a").is_err());
    world.move_object(late, "early").unwrap();
    assert_eq!(engine.frame(&mut world), ["a 1 early"]);
    world.add_object("late", 9).unwrap();
}

#[test]
fn a_scene_that_overfills_the_queue_can_be_started_again_or_spread_over_frames() {
    let program = Project::new(&[("game.cw", LAMP), ("scenes/a.csv", "path,script\na,Lamp\nb,Lamp\nc,Lamp\n")])
        .compile()
        .interpreted();
    let (log, config) = (
        Log::default(),
        crate::common::world::config(|config| (config.queue_entries, config.starts_per_frame) = (2, 1)),
    );
    let mut world = World::new(&config, log.clone()).unwrap();
    let library = world.load(&program).unwrap();
    assert_eq!(
        world.start_scene_not_urgent(library, None).unwrap_err().to_string(),
        "placing `Lamp` on `c`: the queue is full"
    );
    world.frame(0.1).unwrap();
    assert_eq!(log.take(), ["a starts"]);
    world.start_scene(library, None).unwrap();
    world.run_queue();
    assert_eq!((log.take(), world.memory().instances), (vec!["c starts".into()], 3));
}

#[test]
fn a_reload_follows_the_edits_to_a_started_scene_and_a_recording_of_it_plays() {
    let rows = "path,guid,scripts\nsame,,Lamp(2)\nedited,1,\"Lamp(3, @same)\"\ngone,,Lamp\ngains,,Lamp(4)\n";
    let project = Project::new(&[("game.cw", LAMP), ("scenes/a.csv", rows), ("scenes/idle.csv", "path,scripts\n")]);
    let log = Log::default();
    let mut world = World::new(&Config::default(), log.clone()).unwrap();
    world.record(std::fs::File::create(project.path("a.cwr")).unwrap()).unwrap();
    let library = world.load(&project.compile().jit().unwrap()).unwrap();
    world.start_scene(library, Some("scenes/a.csv")).and_then(|()| world.frame(0.1)).unwrap();
    let first = log.take();

    project.write(
        "scenes/a.csv",
        "path,guid,scripts\nsame,,Lamp(2)\nedited,1,Lamp(to: @new)\ngains,5,Lamp(4)\nnew,,Lamp\n",
    );
    project.write("scenes/idle.csv", "path,scripts\nidle,Lamp\n");
    project.edit("game.cw", "{glow}", "{glow}{@\"1\" == self ? \"!\" : \"\"}");
    let report = world.reload(library, &project.compile().jit().unwrap()).unwrap();
    let report = Vec::from_iter(report.iter().map(ToString::to_string).filter(|line| !line.starts_with("kept")));
    assert_eq!(
        report,
        ["dropped: a placement of `Lamp`", "reset: the placed params of `Lamp`", "added: a placement of `Lamp`"]
    );
    world.frame(0.1).and_then(|()| world.stop_recording()).unwrap();
    let second = log.take();
    assert_eq!(second, ["gone stops", "new starts", "same 2 none", "edited 1! new", "gains 4 none", "new 1 none"]);

    std::fs::remove_file(project.path("cuewire.toml")).unwrap();
    for backend in ["jit", "interp"] {
        assert_eq!(
            Vec::from_iter(project.prints(&["replay", "a.cwr", "--backend", backend]).lines()),
            [&first[..], &second].concat()
        );
    }
}

#[test]
fn a_save_game_follows_guids_and_takes_over_what_was_saved_by_path() {
    let script = "script Chest { param first: object = none\n saved var visits = 0\n saved var key = first\n\
        on Start { visits += 1; print(\"{self} {visits} {key}\") } }";
    let project = Project::new(&[("game.cw", script)]);
    let play = |rows: &str, load: &[&str]| {
        project.write("scenes/a.csv", format!("path,guid,scripts\n{rows}"));
        project.prints(&[&["run", "--save", "a.sav"], load].concat())
    };
    assert_eq!(play("chest,,Chest(@key)\nkey,k,\n", &[]), "chest 1 key\n");
    assert_eq!(play("chest,c,Chest\nkey,k,\n", &["--load", "a.sav"]), "chest 2 key\n");
    assert_eq!(
        play("attic/box,c,Chest\nchest,other,Chest\nkey,x,\nmat/latchkey,k,\n", &["--load", "a.sav"]),
        "attic/box 3 mat/latchkey\nchest 1 none\n"
    );
    let entry =
        r#"{"object": {"guid": "c"}, "script": "Chest", "name": "key", "type": "object", "value": {"guid": "k"}}"#;
    assert!(project.prints(&["print-save", "a.sav"]).contains(entry));
}
