//! What a tree does, by the words of `docs/trees.md`. It ticks from the root, and shares no code with the compiler.

use super::forest::{Forest, Kind, Node, Number, STYLES};
use super::work::{Cause, Scene, Variables, Work};
use std::cell::Cell;
use std::rc::Rc;

/// Success or failure, or `None` while running.
pub type Status = Option<bool>;

/// One use of a node. The children of a call are the bodies that it could run.
pub struct Live<'a> {
    kind: &'a Kind,
    children: Vec<Live<'a>>,
    run: Option<Run<'a>>,
    memory: Memory,
}

/// What a node forgets when it ends or is halted.
#[derive(Default)]
struct Run<'a> {
    arguments: Vec<i32>,
    began: i32,
    /// The child that it has chosen or come to.
    child: Option<usize>,
    count: usize,
    results: Vec<Status>,
    inner: Option<Variables>,
    work: Option<Work<'a>>,
}

#[derive(Default)]
struct Memory {
    cool_at: i32,
    result: Status,
    halted_child: usize,
}

impl<'a> Live<'a> {
    pub fn new(node: &'a Node, forest: &'a Forest) -> Live<'a> {
        let children: Vec<&Node> = match node.kind {
            Kind::Call(Some(routine), _) => vec![&forest.routines[routine].body],
            Kind::Call(None, _) => forest.routines[..STYLES].iter().map(|routine| &routine.body).collect(),
            _ => node.children.iter().collect(),
        };
        let children = children.into_iter().map(|child| Live::new(child, forest)).collect();
        Live { kind: &node.kind, children, run: None, memory: Memory::default() }
    }

    pub fn tick(&mut self, scene: &mut Scene, variables: &Variables) -> Status {
        let mut run = self.run.take().unwrap_or_else(|| self.start(scene, variables));
        let status = self.decide(&mut run, scene, variables);
        match status {
            None => self.run = Some(run),
            Some(ok) => {
                self.children.iter_mut().for_each(|child| child.halt(scene));
                scene.seen.insert((self.kind.name(), if ok { "succeeded" } else { "failed" }));
            }
        }
        status
    }

    pub fn halt(&mut self, scene: &mut Scene) {
        let Some(run) = self.run.take() else { return };
        scene.seen.insert((self.kind.name(), "halted"));
        run.work.into_iter().for_each(|mut work| work.cancel(scene));
        self.children.iter_mut().for_each(|child| child.halt(scene));
        if let Kind::MemorySequence = self.kind {
            self.memory.halted_child = run.count;
        }
    }

    pub fn deliver(&mut self, scene: &mut Scene) {
        self.run.iter_mut().flat_map(|run| &mut run.work).for_each(|work| work.go_on(scene, Cause::Event));
        self.children.iter_mut().for_each(|child| child.deliver(scene));
    }

    fn start(&mut self, scene: &mut Scene, variables: &Variables) -> Run<'a> {
        let mut run = Run { began: scene.time, results: vec![None; self.children.len()], ..Run::default() };
        let mut argument = |number: Option<Number>, default| {
            run.arguments.push(number.map_or(default, |number| scene.number(number)));
        };
        match self.kind {
            Kind::Do(steps) => run.work = Some(Work::new(steps, variables)),
            Kind::Wait(step) => run.work = Some(Work::new(std::slice::from_ref(step), variables)),
            Kind::Call(routine, output) => {
                let out = if *output == "own" { &variables.own } else { &variables.out };
                run.inner = Some(called_with(variables.own.get(), out));
                run.child = if routine.is_some() { Some(0) } else { scene.style };
            }
            Kind::MemorySequence => {
                run.count = std::mem::take(&mut self.memory.halted_child);
                scene.seen.extend((run.count > 0).then_some(("memory sequence", "remembered")));
            }
            Kind::RandomSelector(weights) => weights.iter().for_each(|weight| argument(*weight, 1)),
            Kind::Parallel(successes, failures) => {
                argument(*successes, self.children.len() as i32);
                argument(*failures, 1);
            }
            Kind::Match(question, arms) => run.child = arm(arms, scene.ask(*question)),
            Kind::Repeat(times) | Kind::Retry(times) => argument(*times, i32::MAX),
            Kind::Timeout(time) | Kind::Cooldown(time) | Kind::Delay(time) => argument(Some(*time), 0),
            _ => {}
        }
        run
    }

    /// Whoever calls this halts the children if it gives a result.
    fn decide(&mut self, run: &mut Run<'a>, scene: &mut Scene, variables: &Variables) -> Status {
        let (kind, children, memory) = (self.kind, &mut self.children, &mut self.memory);
        // The result of a child that makes its parent go on to another, or to another run.
        let onward = !matches!(kind, Kind::Selector | Kind::ReactiveSelector | Kind::Retry(_));
        match kind {
            Kind::Check(question) => Some(scene.holds(*question)),
            Kind::Do(_) | Kind::Wait(_) => {
                let work = run.work.as_mut().unwrap();
                work.go_on(scene, Cause::Tick);
                work.result.map(|ok| if matches!(kind, Kind::Wait(_)) { work.got.unwrap_or(true) } else { ok })
            }
            Kind::Succeed => Some(true),
            Kind::Fail => Some(false),
            Kind::KeepRunning => None,
            Kind::Call(..) | Kind::Match(..) => {
                run.child.map_or(Some(false), |at| children[at].tick(scene, run.inner.as_ref().unwrap_or(variables)))
            }
            Kind::Sequence | Kind::Selector | Kind::MemorySequence => {
                while run.count < children.len() {
                    if children[run.count].tick(scene, variables)? != onward {
                        return Some(!onward);
                    }
                    run.count += 1;
                }
                Some(onward)
            }
            Kind::ReactiveSequence | Kind::ReactiveSelector => {
                for at in 0..children.len() {
                    let status = children[at].tick(scene, variables);
                    if status != Some(onward) {
                        children[at + 1..].iter_mut().for_each(|later| later.halt(scene));
                        return status;
                    }
                }
                Some(onward)
            }
            Kind::ReactiveMatch(question, arms) => {
                let chosen = arm(arms, scene.ask(*question));
                let status = chosen.map_or(Some(false), |at| children[at].tick(scene, variables));
                (0..children.len()).filter(|at| Some(*at) != chosen).for_each(|at| children[at].halt(scene));
                status
            }
            Kind::RandomSelector(_) => loop {
                run.child = run.child.or_else(|| draw(&mut run.arguments, scene));
                let Some(at) = run.child else { return Some(false) };
                if children[at].tick(scene, variables)? {
                    return Some(true);
                }
                run.child = None;
            },
            Kind::Parallel(..) => {
                for (at, child) in children.iter_mut().enumerate() {
                    if run.results[at].is_some() {
                        continue;
                    }
                    run.results[at] = child.tick(scene, variables);
                    let count = |status: Status| run.results.iter().filter(|result| **result == status).count() as i32;
                    if count(Some(true)) >= run.arguments[0] {
                        return Some(true);
                    }
                    if count(Some(false)) >= run.arguments[1] || count(Some(true)) + count(None) < run.arguments[0] {
                        return Some(false);
                    }
                }
                None
            }
            Kind::Invert => children[0].tick(scene, variables).map(|ok| !ok),
            Kind::AlwaysSucceed => children[0].tick(scene, variables).map(|_| true),
            Kind::AlwaysFail => children[0].tick(scene, variables).map(|_| false),
            Kind::Repeat(_) | Kind::Retry(_) if run.arguments[0] <= 0 => Some(onward),
            Kind::Repeat(_) | Kind::Retry(_) => {
                let ok = children[0].tick(scene, variables)?;
                run.count += 1;
                (ok != onward || run.count as i32 == run.arguments[0]).then_some(ok)
            }
            Kind::Timeout(_) if scene.time >= run.began + run.arguments[0] => Some(false),
            Kind::Delay(_) if scene.time < run.began + run.arguments[0] => None,
            Kind::Timeout(_) | Kind::Delay(_) => children[0].tick(scene, variables),
            Kind::Cooldown(_) if scene.time < memory.cool_at => {
                scene.seen.insert(("cooldown", "remembered"));
                Some(false)
            }
            Kind::Cooldown(_) => {
                let ok = children[0].tick(scene, variables)?;
                if ok {
                    memory.cool_at = scene.time + run.arguments[0];
                }
                Some(ok)
            }
            Kind::Once => {
                scene.seen.extend(memory.result.map(|_| ("once", "remembered")));
                memory.result = memory.result.or_else(|| children[0].tick(scene, variables));
                memory.result
            }
            Kind::For => loop {
                if run.inner.is_none() {
                    let Some(&input) = scene.items.get(run.count) else { return Some(true) };
                    run.inner = Some(Variables { input, ..variables.clone() });
                }
                if !children[0].tick(scene, run.inner.as_ref().unwrap())? {
                    return Some(false);
                }
                (run.inner, run.count) = (None, run.count + 1);
            },
        }
    }
}

pub fn called_with(input: i32, out: &Rc<Cell<i32>>) -> Variables {
    Variables { input, own: Rc::new(Cell::new(input + 1)), out: out.clone() }
}

fn arm(arms: &[Vec<i32>], value: i32) -> Option<usize> {
    arms.iter().position(|values| values.is_empty() || values.contains(&value))
}

/// Gives each child, in order, its share of the range of `random()`. The one that is drawn loses its weight.
fn draw(weights: &mut [i32], scene: &mut Scene) -> Option<usize> {
    let mut tickets = Vec::new();
    weights.iter().enumerate().for_each(|(at, weight)| tickets.extend((0..*weight).map(|_| at)));
    if tickets.is_empty() {
        return None;
    }
    let at = tickets[(f64::from(scene.draws.next().unwrap()) * tickets.len() as f64) as usize];
    weights[at] = 0;
    Some(at)
}
