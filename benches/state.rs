//! Reloads against a cold compile, memory over many of them, snapshots against `memcpy`, and what profiling costs:
//! `cargo bench --bench state`.

use cuewire::runtime::{Call, Config, Host, Instance, LibraryId, Object, ProfileOptions, World};
use cuewire::{Program, Sources, Watcher};
use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
/// A script's text at some turn.
type Edit<'a> = &'a dyn Fn(usize, &str) -> String;
type Table = fn() -> Outcome;

const ENGINE: &str = include_str!("workloads/engine.cw");
const UNIT: &str = include_str!("workloads/unit.cw");
const SCRIPTS: usize = 1000;
const EDITED: usize = 500;

/// A project on disk, whose `Main` spawns every script.
struct Project {
    folder: tempfile::TempDir,
    scripts_per_file: usize,
}

fn script(number: usize) -> String {
    UNIT.replace("7777", &number.to_string())
}

impl Project {
    fn new(scripts_per_file: usize) -> Outcome<Project> {
        let project = Project { folder: tempfile::tempdir()?, scripts_per_file };
        let spawns: String = (0..SCRIPTS).map(|number| format!("    spawn Chest{number}(pad: none)\n")).collect();
        fs::write(
            project.folder.path().join("main.cw"),
            format!("{ENGINE}script Main {{\n  on Start {{\n{spawns}  }}\n}}\n"),
        )?;
        (0..SCRIPTS)
            .step_by(scripts_per_file)
            .try_for_each(|number| project.prepare(number, &str::to_owned)?.save())?;
        Ok(project)
    }

    /// The file of a script, with that script edited.
    fn prepare(&self, edited: usize, edit: &dyn Fn(&str) -> String) -> Outcome<Unsaved> {
        let first = edited - edited % self.scripts_per_file;
        let text = |number: usize| if number == edited { edit(&script(number)) } else { script(number) };
        let path = self.folder.path().join(format!("chest{first:04}.cw"));
        fs::write(path.with_extension("tmp"), (first..first + self.scripts_per_file).map(text).collect::<String>())?;
        Ok(Unsaved(path))
    }
}

struct Unsaved(PathBuf);

impl Unsaved {
    fn save(self) -> Outcome {
        Ok(fs::rename(self.0.with_extension("tmp"), &self.0)?)
    }
}

/// A world with an instance of each script, whose files are watched.
struct Live {
    watcher: Watcher,
    world: World,
    library: LibraryId,
}

fn world_for(program: &Program, config: &Config) -> Outcome<(World, LibraryId)> {
    let mut world = World::new(config, ())?;
    program.required_natives().try_for_each(|name| world.bind_untyped(name, |_: &mut Call<'_>| {}))?;
    let library = world.load(program)?;
    Ok((world, library))
}

impl Live {
    fn new(folder: &Path) -> Outcome<Live> {
        let mut watcher = Watcher::new(&[folder])?;
        let (mut world, library) = world_for(watcher.wait().program()?, &Config::default())?;
        world.spawn("Main", Object::NONE, &[])?;
        world.frame(0.1)?;
        assert_eq!(world.memory().instances as usize, SCRIPTS + 1);
        Ok(Live { watcher, world, library })
    }

    /// The time from saving to the end of the swap, the swap's own, and the scripts compiled.
    fn reload(&mut self, file: Unsaved) -> Outcome<(Duration, Duration, usize)> {
        let start = Instant::now();
        file.save()?;
        let (build, built) = (self.watcher.wait(), start.elapsed());
        self.world.reload(self.library, build.program()?)?;
        let whole = start.elapsed();
        self.world.frame(0.1)?;
        Ok((whole, whole - built, build.scripts_compiled()))
    }
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

fn with_a_line_more(turn: usize) -> impl Fn(&str) -> String {
    move |text| text.replace("    loot.clear()\n", &format!("    loot.clear()\n    health = {turn}\n"))
}

fn reloads() -> Outcome {
    println!(
        "| 1,000 scripts | Edit | Scripts compiled | Cold compile | Reload | Of which the swap | Faster |\n|---|---|---|---|---|---|---|"
    );
    for (layout, scripts_per_file) in [("A file each", 1), ("One file", SCRIPTS)] {
        let project = Project::new(scripts_per_file)?;
        let cold = |_| {
            let start = Instant::now();
            let program = cuewire::compile(&Sources::read(&[project.folder.path()])?).finish()?.jit()?;
            Ok((start.elapsed(), program).0)
        };
        let (cold, mut live) = (median((0..3).map(cold).collect::<Outcome<_>>()?), Live::new(project.folder.path())?);
        let edits: [(&str, Edit<'_>); 3] = [
            ("A handler", &|turn, text| with_a_line_more(turn)(text)),
            ("A new variable", &|turn, text| text.replace("  var loot", &format!("  var _new{turn} = 1\n  var loot"))),
            ("A param's default", &|turn, text| text.replace("armour = 3", &format!("armour = {}", turn + 4))),
        ];
        for (name, edit) in edits {
            let reload = |turn| live.reload(project.prepare(EDITED, &|text| edit(turn, text))?);
            let turns: Vec<_> = (0..21).map(reload).collect::<Outcome<_>>()?;
            let (whole, swap) =
                (median(turns.iter().map(|turn| turn.0).collect()), median(turns.iter().map(|turn| turn.1).collect()));
            println!(
                "| {layout} | {name} | {} | {cold:.2} s | {:.1} ms | {:.1} ms | {:.0}× |",
                turns[20].2,
                whole * 1e3,
                swap * 1e3,
                cold / whole
            );
        }
    }
    Ok(())
}

fn resident_megabytes() -> Outcome<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    Ok(kilobytes.ok_or("the system does not say")?.parse::<f64>()? / 1024.0)
}

fn memory() -> Outcome {
    println!("\n| Reloads | Resident memory | Mappings | In use in the world |\n|---|---|---|---|");
    let project = Project::new(SCRIPTS / 10)?;
    let mut live = Live::new(project.folder.path())?;
    for turn in 1..=5000 {
        live.reload(project.prepare(turn % 10 * SCRIPTS / 10, &with_a_line_more(turn))?)?;
        if turn == 100 || turn % 1000 == 0 {
            let mappings = fs::read_to_string("/proc/self/maps")?.lines().count();
            println!(
                "| {turn} | {:.1} MB | {mappings} | {} B |",
                resident_megabytes()?,
                live.world.memory().used_bytes
            );
        }
    }
    Ok(())
}

fn snapshots() -> Outcome {
    println!(
        "\n| Instances | In use | Snapshot | `memcpy` of what is in use | Taking | Restoring | Hashing |\n|---|---|---|---|---|---|---|"
    );
    let sentry = "script Sentry { param post: int; var laps = 0; on Start { while true { wait seconds(post % 50); laps += 1 } } }";
    let program =
        cuewire::compile(Sources::new().add("level.cw", format!("{ENGINE}{}{sentry}", script(1)))).finish()?.jit()?;
    for count in [1_000, 10_000, 100_000] {
        let mut config = Config::default();
        (config.max_instances, config.max_objects, config.queue_entries, config.heap_bytes) =
            (1 << 17, 1 << 17, 1 << 17, 1 << 26);
        let (mut world, _) = world_for(&program, &config)?;
        let spawn = |number: i32| -> Outcome<Instance> {
            let on = world.add_object(&format!("level/{number}"), 0)?;
            Ok(if number % 2 == 0 {
                world.spawn("Chest1", on, &[("pad", &on)])
            } else {
                world.spawn("Sentry", on, &[("post", &number)])
            }?)
        };
        (0..count).try_for_each(|number| spawn(number).map(drop))?;
        (0..10).try_for_each(|_| world.frame(0.1))?;
        let in_use = world.memory().used_bytes as usize;
        let (mut snapshot, from, mut to) = (vec![0; world.snapshot_size()], vec![1_u8; in_use], vec![0; in_use]);
        let mut times = [(); 4].map(|()| Vec::new());
        for turn in 0..201 * times.len() {
            let start = Instant::now();
            match turn % times.len() {
                0 => black_box(&mut to).copy_from_slice(black_box(&from)),
                1 => _ = world.snapshot(&mut snapshot)?,
                2 => world.restore(&snapshot, |_| {})?,
                _ => _ = black_box(world.state_hash()),
            }
            times[turn % times.len()].push(start.elapsed());
        }
        let [copy, others @ ..] = times.map(median);
        let others = others.map(|time| format!("{:.0} µs, {:.1}×", time * 1e6, time / copy)).join(" | ");
        println!("| {count} | {} KiB | {} KiB | {:.1} µs | {others} |", in_use >> 10, snapshot.len() >> 10, copy * 1e6);
    }
    Ok(())
}

/// Every path is an object, and nothing is printed.
struct Quiet;

impl Host for Quiet {
    fn print(&self, _text: &str, _line_ends: bool) {}

    fn resolve(&self, _path: &str) -> Option<u64> {
        Some(0)
    }
}

/// The example level's playtest, without its first frame, which starts every instance.
fn profiling() -> Outcome {
    const FRAMES: u32 = 299;
    let sources = Sources::read(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/level")])?;
    let program = cuewire::compile(&sources).finish()?.jit()?;
    let modes = [("Off", 0, 0), ("Sampling, 1 frame in 16", 16, 0), ("Exact", 1, 0), ("Exact, with a trace", 1, 1000)];
    let (mut times, mut outcome) = (modes.map(|_| Vec::new()), None);
    for turn in 0..201 * modes.len() {
        let (mut world, mut options) = (World::new(&Config::default(), Quiet)?, ProfileOptions::default());
        program.required_natives().try_for_each(|name| world.bind_untyped(name, |_: &mut Call<'_>| {}))?;
        let library = world.load(&program)?;
        world.start_scene(library, None)?;
        world.frame(1.0 / 30.0)?;
        (_, options.one_frame_in, options.trace_spans) = modes[turn % modes.len()];
        if options.one_frame_in > 0 {
            world.start_profiling(options)?;
        }
        let start = Instant::now();
        (0..FRAMES).try_for_each(|_| world.frame(1.0 / 30.0))?;
        times[turn % modes.len()].push(start.elapsed() / FRAMES);
        assert!(world.counts().handlers_run > 125 * u64::from(FRAMES) && world.counts().faults == 0);
        assert_eq!(*outcome.get_or_insert(world.state_hash()), world.state_hash());
    }
    println!("| Profiler | A frame of the example level | Against none |\n|---|---|---|");
    let times = times.map(median);
    for ((mode, ..), time) in modes.into_iter().zip(times) {
        println!("| {mode} | {:.2} µs | {:.2}× |", time * 1e6, time / times[0]);
    }
    Ok(())
}

/// Words on the command line choose tables.
fn main() -> Outcome {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let tables: [(&str, Table); 4] =
        [("reloads", reloads), ("memory", memory), ("snapshots", snapshots), ("profiling", profiling)];
    tables
        .into_iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
        .try_for_each(|(_, table)| table())
}
