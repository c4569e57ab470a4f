//! Trees are compiled away before the interpreter sees them, so comparing back ends says nothing of their rules.
//! Here random trees are held to a model, also across a snapshot and a reload.

use super::forest::{Forest, Question};
use super::model::{Live, called_with};
use super::text::text;
use super::work::{Scene, Variables, finishes_at_once};
use crate::common::dice::Dice;
use crate::common::world::{Log, compile, config};
use cuewire::runtime::{Action, ChangeKind, LibraryId, Object, Stage, World};
use cuewire::{Compiled, Program};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex};

/// What the host does.
#[derive(Clone, Copy, Debug)]
enum Move {
    /// Of so many tenths of a second.
    Frame(i32),
    RunQueue,
    Post(Post),
    /// The native action that started so many before the last. Many have been finished or cancelled already.
    Finish(usize, bool),
}

#[derive(Clone, Copy, Debug)]
enum Post {
    Ping,
    Restart,
    Cancel,
}

fn moves(dice: &mut Dice) -> Vec<Move> {
    let mut moves = vec![Move::Post(Post::Restart)];
    for _ in 0..120 {
        match dice.roll(60) {
            0..32 => moves.push(Move::Frame(dice.pick(&[1, 1, 1, 2]))),
            32..40 => moves.push(Move::Post(Post::Ping)),
            40..44 => moves.push(Move::RunQueue),
            44 => moves.push(Move::Post(Post::Restart)),
            45 => moves.extend([Move::Post(Post::Cancel), Move::Frame(1), Move::Post(Post::Restart)]),
            _ => moves.push(Move::Finish(dice.roll(3), dice.roll(3) > 0)),
        }
    }
    [moves, vec![Move::Post(Post::Cancel), Move::Frame(1), Move::Frame(1)]].concat()
}

/// What `random()` gives in a new world.
static DRAWS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let source = "script Main { on Start { for _ in 0..5000 { print(random()) } } }";
    let mut game = Game::new(&compile(source).interpreted());
    game.play(&[Move::RunQueue])[1..].iter().map(|line| line.parse().unwrap()).collect()
});

/// The script `Main`, in the model.
struct Driver<'a> {
    forest: &'a Forest,
    total: Rc<Cell<i32>>,
    runs: i32,
    tree: Option<(Live<'a>, Variables)>,
    /// The last frame in which it did anything.
    frame: i32,
}

impl Driver<'_> {
    fn turn(&mut self, scene: &mut Scene) {
        self.frame = scene.frame;
        loop {
            let body = &self.forest.routines.last().unwrap().body;
            let fresh = || (Live::new(body, self.forest), called_with(self.runs, &self.total));
            let (tree, variables) = self.tree.get_or_insert_with(fresh);
            let Some(ok) = tree.tick(scene, variables) else { return };
            scene.log.push(format!("gives {ok} {}", self.total.get()));
            (self.tree, self.runs) = (None, self.runs + 1);
            if self.runs % 2 == 1 {
                return;
            }
        }
    }
}

fn modelled(forest: &Forest, moves: &[Move]) -> Scene {
    let (mut scene, mut queue, mut driver) = (Scene::default(), Vec::new(), None::<Driver<'_>>);
    scene.draws = DRAWS.clone().into_iter();
    for &next in moves {
        if let Move::Frame(tenths) = next {
            (scene.frame, scene.time) = (scene.frame + 1, scene.time + tenths);
        }
        scene.log.push(heading(next, scene.frame));
        match next {
            Move::Post(post) => queue.push(post),
            Move::Finish(back, ok) => scene.actions.iter_mut().nth_back(back).into_iter().for_each(|result| {
                result.get_or_insert(ok);
            }),
            Move::Frame(_) | Move::RunQueue => {
                for post in queue.drain(..) {
                    let tree = driver.as_mut().and_then(|driver| driver.tree.as_mut());
                    if let Post::Ping = post {
                        tree.into_iter().for_each(|(tree, _)| tree.deliver(&mut scene));
                        continue;
                    }
                    tree.into_iter().for_each(|(tree, _)| tree.halt(&mut scene));
                    let fresh = Driver { forest, total: Rc::default(), runs: 0, tree: None, frame: 0 };
                    driver = matches!(post, Post::Restart).then_some(fresh);
                    driver.iter_mut().for_each(|driver| driver.turn(&mut scene));
                }
            }
        }
        if let Move::Frame(_) = next {
            if let Some(driver) = driver.as_mut().filter(|driver| driver.frame < scene.frame) {
                driver.turn(&mut scene);
            }
            scene.stir();
        }
    }
    scene
}

fn heading(next: Move, frame: i32) -> String {
    format!("-- {next:?} in frame {frame}")
}

struct Game {
    world: World,
    library: LibraryId,
    log: Log,
    started: Arc<Mutex<Vec<Action<bool>>>>,
}

impl Game {
    fn new(program: &Program) -> Game {
        let small = config(|config| (config.heap_bytes, config.max_instances, config.max_objects) = (1 << 20, 64, 8));
        let (log, started) = (Log::default(), Arc::new(Mutex::new(Vec::new())));
        let mut world = World::new(&small, log.clone()).unwrap();
        let (for_start, for_cancel) = (started.clone(), started.clone());
        let say = |stage: &Stage, line: String| stage.host::<Log>().unwrap().push(line);
        let start = move |stage: &Stage, action: Action<bool>, label: i32| {
            let serial = for_start.lock().unwrap().len();
            for_start.lock().unwrap().push(action);
            say(stage, format!("starts {serial} at {label}"));
            finishes_at_once(serial).then(|| stage.finish(action, true));
        };
        let cancel = move |stage: &Stage, action: Action<bool>| {
            let serial = for_cancel.lock().unwrap().iter().position(|known| *known == action).unwrap();
            say(stage, format!("cancels {serial}"));
        };
        let ask = move |stage: &Stage, question: i32| {
            say(stage, format!("asks {question}"));
            Question(question).answer(stage.frame_number())
        };
        world.bind_action("act", start, cancel).unwrap();
        world.bind("ask", ask).unwrap();
        let library = world.load(program).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        Game { world, library, log, started }
    }

    fn play(&mut self, moves: &[Move]) -> Vec<String> {
        for &next in moves {
            self.log.push(heading(next, self.world.frame_number() + i32::from(matches!(next, Move::Frame(_)))));
            match next {
                Move::Frame(tenths) => self.world.frame(0.1 * f64::from(tenths)).unwrap(),
                Move::RunQueue => self.world.run_queue(),
                Move::Post(post) => _ = self.world.spawn("Poster", Object::NONE, &[("what", &(post as i32))]).unwrap(),
                Move::Finish(back, ok) => {
                    let action = self.started.lock().unwrap().iter().nth_back(back).copied();
                    action.into_iter().for_each(|action| self.world.finish(action, ok));
                }
            }
        }
        self.log.take()
    }

    /// Takes a snapshot, plays a future that never happens, and goes back.
    fn roll_back(&mut self, future: &[Move]) {
        let (mut snapshot, started) = (vec![0; self.world.snapshot_size()], self.started.lock().unwrap().len());
        self.world.snapshot(&mut snapshot).unwrap();
        self.play(future);
        self.world.restore(&snapshot, |_| {}).unwrap();
        self.started.lock().unwrap().truncate(started);
    }

    fn reload(&mut self, program: &Program) {
        let changes = self.world.reload(self.library, program).unwrap();
        let losses = changes
            .iter()
            .filter(|change| !matches!(change.kind, ChangeKind::Kept | ChangeKind::Added | ChangeKind::Dropped));
        losses.for_each(|change| self.log.push(change.to_string()));
    }
}

/// Holds one random tree to the model, and gives what it came to.
fn try_seed(seed: u64) -> BTreeSet<(&'static str, &'static str)> {
    let mut dice = Dice(seed);
    let (forest, moves, future) = (Forest::new(&mut dice), moves(&mut dice), moves(&mut dice));
    let Scene { log: expected, mut seen, .. } = modelled(&forest, &moves);
    let source = text(&forest, false);
    let compare = |how: &str, log: Vec<String>| {
        if let Some(line) = (0..log.len().max(expected.len())).find(|&line| log.get(line) != expected.get(line)) {
            let around = |log: &[String]| log.iter().skip(line.saturating_sub(8)).take(14).cloned().collect::<Vec<_>>();
            panic!("seed {seed}, {how}:\n it did {:?}\nand not {:?}", around(&log), around(&expected));
        }
    };
    // The JIT is slow to compile, so it gets few of the first seeds.
    let back_end = |compiled: Compiled| {
        if seed % 16 == 7 || seed > 100 && seed % 2 == 1 { compiled.jit().unwrap() } else { compiled.interpreted() }
    };
    let program = back_end(compile(&source));
    compare("undisturbed", Game::new(&program).play(&moves));

    let (before, after) = moves.split_at(dice.roll(moves.len()));
    let mut game = Game::new(&program);
    let log = game.play(before);
    game.roll_back(&future[1..30]);
    compare("with a snapshot", [log, game.play(after)].concat());

    let (edited, mut game) = (back_end(compile(&text(&forest, true))), Game::new(&program));
    let mut log = Vec::new();
    // Compiling takes far longer than playing, so the edit is made and undone several times.
    for (part, next) in moves.chunks(10 + dice.roll(20)).zip([&edited, &program].into_iter().cycle()) {
        log.extend(game.play(part));
        game.reload(next);
    }
    compare("with reloads", log);

    let verbs = ["cleans", "cancels", "gives true", "gives false"].into_iter();
    seen.extend(verbs.filter(|verb| expected.iter().any(|line| line.starts_with(verb))).map(|verb| ("log", verb)));
    seen
}

#[test]
fn random_trees_agree_with_a_tick_from_the_root_model_also_across_snapshots_and_reloads() {
    let count = std::env::var("TREES").map_or(72, |count| count.parse().unwrap());
    // Caught, so that a panic in the compiler also comes with a script.
    let attempt = |seed: u64| (seed, std::panic::catch_unwind(|| try_seed(seed)).ok());
    // Not on Rayon's threads: one that waits for the JIT would start on further seeds, until its stack was full.
    let outcomes = std::thread::scope(|scope| {
        let halves =
            [0..count / 2, count / 2..count].map(|seeds| scope.spawn(move || Vec::from_iter(seeds.map(attempt))));
        halves.map(|half| half.join().unwrap()).concat()
    });
    let failed: Vec<u64> = outcomes.iter().filter(|(_, seen)| seen.is_none()).map(|&(seed, _)| seed).collect();
    let all: Vec<_> = outcomes.into_iter().filter_map(|(_, seen)| seen).collect();
    let scripts = failed.iter().map(|&seed| format!("// seed {seed}{}", text(&Forest::new(&mut Dice(seed)), false)));
    if let Some(shortest) = scripts.min_by_key(String::len) {
        panic!("{shortest}\nthese seeds failed: {failed:?}");
    }
    let any_way = "do act, do call, do style, do, sequence, selector, reactive sequence, reactive selector, \
        memory sequence, random selector, parallel, match, reactive match, invert, repeat, retry, timeout, cooldown, \
        delay, once, for";
    let wanted = [
        ("succeeded", any_way),
        ("failed", any_way),
        ("halted", any_way),
        ("succeeded", "check, do wait, succeed, always_succeed"),
        ("failed", "check, fail, always_fail"),
        ("halted", "do wait, keep_running, always_succeed, always_fail"),
        ("remembered", "cooldown, once, memory sequence"),
    ];
    let wanted = wanted.into_iter().flat_map(|(what, kinds)| kinds.split(", ").map(move |kind| (kind, what)));
    for thing in wanted.chain(["cleans", "cancels", "gives true", "gives false"].map(|verb| ("log", verb))) {
        let times = all.iter().filter(|seen| seen.contains(&thing)).count();
        assert!(times > all.len() / 60, "only {times} trees came to {thing:?}");
    }
}
