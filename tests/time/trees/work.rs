//! The model's surroundings, and the statements of a `do`.

use super::forest::{Number, Question, STYLES, Step};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Default)]
pub struct Scene {
    pub log: Vec<String>,
    /// What has happened at least once, such as `timeout halted`.
    pub seen: BTreeSet<(&'static str, &'static str)>,
    pub frame: i32,
    /// In tenths of a second.
    pub time: i32,
    /// Each native action that was started, and its result once the host has given one.
    pub actions: Vec<Option<bool>>,
    /// What `random()` will give.
    pub draws: std::vec::IntoIter<f32>,
    pub style: Option<usize>,
    pub items: Vec<i32>,
    stirs: i32,
}

#[derive(Clone, Default)]
pub struct Variables {
    pub input: i32,
    pub own: Rc<Cell<i32>>,
    pub out: Rc<Cell<i32>>,
}

/// Why statements get a chance to go on.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Tick,
    Event,
}

pub struct Work<'a> {
    steps: std::slice::Iter<'a, Step>,
    variables: Variables,
    wait: Wait<'a>,
    defers: Vec<i32>,
    /// Whether it has ended, and what it returned.
    pub result: Option<bool>,
    /// What its last native action gave.
    pub got: Option<bool>,
}

enum Wait<'a> {
    Nothing,
    Frame(i32),
    Time(i32),
    Until(Question),
    Event,
    Action(usize),
    Tracks { is_race: bool, tracks: Vec<Work<'a>> },
}

/// The host finishes these from inside their start.
pub fn finishes_at_once(serial: usize) -> bool {
    serial % 5 == 4
}

impl Scene {
    pub fn ask(&mut self, question: Question) -> i32 {
        self.log.push(format!("asks {}", question.0));
        question.answer(self.frame)
    }

    pub fn holds(&mut self, question: Question) -> bool {
        self.ask(question) >= 2
    }

    pub fn number(&mut self, number: Number) -> i32 {
        match number {
            Number::Fixed(value) => value,
            Number::Asked(question) => self.ask(question),
        }
    }

    pub fn stir(&mut self) {
        self.stirs += 1;
        self.style = Some(self.stirs as usize / 2 % 4).filter(|style| *style < STYLES);
        self.items = (0..(self.stirs / 3 + 2) % 4).map(|i| self.stirs + 100 * i).collect();
    }
}

impl<'a> Work<'a> {
    pub fn new(steps: &'a [Step], variables: &Variables) -> Work<'a> {
        let (steps, variables) = (steps.iter(), variables.clone());
        Work { steps, variables, wait: Wait::Nothing, defers: Vec::new(), result: None, got: None }
    }

    pub fn go_on(&mut self, scene: &mut Scene, cause: Cause) {
        let mut cause = Some(cause);
        while self.result.is_none() && self.wait_is_over(scene, cause.take()) {
            self.wait = Wait::Nothing;
            match self.steps.next() {
                Some(step) => self.run(step, scene),
                None => self.result = Some(true),
            }
        }
        if self.result.is_some() {
            self.cancel(scene);
        }
    }

    pub fn cancel(&mut self, scene: &mut Scene) {
        match std::mem::replace(&mut self.wait, Wait::Nothing) {
            Wait::Action(serial) if scene.actions[serial].is_none() => scene.log.push(format!("cancels {serial}")),
            Wait::Tracks { mut tracks, .. } => tracks.iter_mut().for_each(|track| track.cancel(scene)),
            _ => {}
        }
        while let Some(label) = self.defers.pop() {
            self.say("cleans", label, scene);
        }
    }

    /// With no cause, the wait has only just begun.
    fn wait_is_over(&mut self, scene: &mut Scene, cause: Option<Cause>) -> bool {
        match &mut self.wait {
            Wait::Nothing => true,
            Wait::Event => cause == Some(Cause::Event),
            Wait::Tracks { is_race, tracks } => {
                for at in 0..tracks.len() {
                    tracks[at].go_on(scene, cause.unwrap_or(Cause::Tick));
                    if *is_race && tracks[at].result.is_some() {
                        tracks.iter_mut().for_each(|track| track.cancel(scene));
                        return true;
                    }
                }
                tracks.iter().all(|track| track.result.is_some())
            }
            _ if cause == Some(Cause::Event) => false,
            Wait::Frame(deadline) => scene.frame >= *deadline,
            Wait::Time(deadline) => scene.time >= *deadline,
            Wait::Until(question) => scene.holds(*question),
            Wait::Action(serial) => {
                self.got = scene.actions[*serial];
                cause.is_some() && self.got.is_some()
            }
        }
    }

    fn run(&mut self, step: &'a Step, scene: &mut Scene) {
        match step {
            Step::Mark(label) => {
                self.variables.own.update(|own| own + 1);
                self.variables.out.update(|out| out + 2);
                self.say("marks", *label, scene);
            }
            Step::Defer(label) => self.defers.push(*label),
            Step::Stir => scene.stir(),
            Step::Frames(count) => self.wait = Wait::Frame(scene.frame + scene.number(*count)),
            Step::Seconds(time) => self.wait = Wait::Time(scene.time + scene.number(*time)),
            Step::Until(question) => self.wait = Wait::Until(*question),
            Step::Event => self.wait = Wait::Event,
            Step::Act(label) => {
                let serial = scene.actions.len();
                scene.log.push(format!("starts {serial} at {label}"));
                scene.actions.push(finishes_at_once(serial).then_some(true));
                self.wait = Wait::Action(serial);
            }
            Step::Tracks { is_race, tracks } => {
                let tracks = tracks.iter().map(|steps| Work::new(steps, &self.variables)).collect();
                self.wait = Wait::Tracks { is_race: *is_race, tracks };
            }
            Step::Return(question) => self.result = Some(scene.holds(*question)),
        }
    }

    fn say(&self, verb: &str, label: i32, scene: &mut Scene) {
        let Variables { input, own, out } = &self.variables;
        scene.log.push(format!("{verb} {label}: {input} {} {}", own.get(), out.get()));
    }
}
