//! What a plot does, by the words of `docs/language.md`. It keeps real stacks, and shares no code with the compiler.

use crate::plot::{Block, HELD, Jump, Plot, STATES, Statement, Trigger};
use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

/// The host finishes these from inside their start.
pub fn finishes_at_once(serial: u32) -> bool {
    serial.is_multiple_of(5)
}

struct Track<'a> {
    scopes: Vec<Scope<'a>>,
    wait: Wait<'a>,
}

struct Scope<'a> {
    block: &'a Block,
    next: usize,
    here: u32,
    kind: Kind,
    signal: Option<Rc<Cell<bool>>>,
    cleanups: Vec<Cleanup<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Body,
    Loop { passes_left: u32 },
}

enum Cleanup<'a> {
    Defer(u32),
    Background(Track<'a>),
}

enum Wait<'a> {
    /// It has yet to begin this block.
    Start(&'a Block, Option<Rc<Cell<bool>>>),
    /// It is ready, and may have something to print first.
    Over(Option<String>),
    Frame(u32),
    Until(u32),
    Action(u32),
    Event(usize),
    Signal(Rc<Cell<bool>>),
    Tracks {
        is_race: bool,
        tracks: Vec<Track<'a>>,
    },
    Ended,
}

#[derive(Default)]
pub struct Model<'a> {
    pub log: Vec<String>,
    plot: Option<&'a Plot>,
    frame: u32,
    serials: u32,
    /// The native actions in progress, and whether each is finished.
    actions: HashMap<u32, bool>,
    running: HashMap<usize, Track<'a>>,
    held: HashMap<usize, VecDeque<u32>>,
    state: Option<usize>,
    has_gone: bool,
    /// The state of the handler whose turn it is, or `-`.
    owner: &'static str,
    jump: Option<Jump>,
}

impl<'a> Track<'a> {
    fn new(block: &'a Block, signal: Option<Rc<Cell<bool>>>) -> Track<'a> {
        Track { scopes: Vec::new(), wait: Wait::Start(block, signal) }
    }

    /// In source order.
    fn children(&mut self) -> impl Iterator<Item = &mut Track<'a>> {
        let cleanups = self.scopes.iter_mut().flat_map(|scope| &mut scope.cleanups);
        let tracks = if let Wait::Tracks { tracks, .. } = &mut self.wait { &mut tracks[..] } else { &mut [] };
        cleanups
            .filter_map(|cleanup| if let Cleanup::Background(track) = cleanup { Some(track) } else { None })
            .chain(tracks)
    }

    /// Makes ready each track for which `is_over` gives something, and says whether there was one.
    fn wake(&mut self, is_over: &mut dyn FnMut(&Wait<'a>, u32) -> Option<Option<String>>) -> bool {
        let woken = self.children().map(|child| child.wake(is_over)).filter(|woke| *woke).count();
        let own = self.scopes.last().and_then(|scope| is_over(&self.wait, scope.here));
        own.map(|words| self.wait = Wait::Over(words)).is_some() || woken > 0
    }
}

impl<'a> Model<'a> {
    pub fn spawn(plot: &'a Plot) -> Model<'a> {
        let mut model = Model { plot: Some(plot), ..Model::default() };
        for (number, _) in model.handlers().filter(|(_, handler)| handler.trigger == Trigger::Start) {
            model.begin(number, None);
        }
        if model.state.is_none() {
            model.change_state(Some(0));
        }
        model
    }

    pub fn despawn(&mut self) {
        self.handlers().for_each(|(number, _)| self.cancel_handler(number));
        self.change_state(None);
    }

    pub fn finish(&mut self, serial: u32) {
        self.actions.entry(serial).and_modify(|is_finished| *is_finished = true);
    }

    pub fn frame(&mut self) {
        self.frame += 1;
        for (number, _) in self.handlers() {
            let (frame, actions) = (self.frame, &mut self.actions);
            let mut is_over = |wait: &Wait<'_>, _| match *wait {
                Wait::Frame(deadline) => (deadline <= frame).then_some(None),
                Wait::Until(period) => frame.is_multiple_of(period).then_some(None),
                Wait::Action(serial) if actions[&serial] => {
                    actions.remove(&serial).map(|_| Some(format!("gets {serial}")))
                }
                _ => None,
            };
            if self.running.get_mut(&number).is_some_and(|track| track.wake(&mut is_over)) {
                self.take_turn(number);
            }
        }
    }

    pub fn deliver(&mut self, event: usize, n: u32) {
        self.has_gone = false;
        for (number, handler) in self.handlers() {
            if handler.state.is_some() && (self.has_gone || handler.state != self.state) {
                continue;
            }
            let mut is_over = |wait: &Wait<'_>, here: u32| {
                matches!(*wait, Wait::Event(awaited) if awaited == event && n % 4 != here % 4)
                    .then(|| Some(format!("wakes {n}")))
            };
            if self.running.get_mut(&number).is_some_and(|track| track.wake(&mut is_over)) {
                self.take_turn(number);
            } else if let Trigger::Event(own, policy) = handler.trigger
                && own == event
            {
                let held = self.held.entry(number).or_default();
                match policy {
                    "ignore" if self.running.contains_key(&number) => {}
                    "queue" if held.len() == HELD => self.log.push("overflow".into()),
                    "queue" if self.running.contains_key(&number) => held.push_back(n),
                    _ => {
                        self.cancel_handler(number);
                        self.begin(number, Some(n));
                    }
                }
            }
        }
    }

    fn handlers(&self) -> impl Iterator<Item = (usize, &'a crate::plot::Handler)> + use<'a> {
        self.plot.unwrap().handlers.iter().enumerate()
    }

    fn say(&mut self, words: String) {
        self.log.push(format!("{} {words}", self.owner));
    }

    fn serial(&mut self) -> u32 {
        self.serials += 1;
        self.serials
    }

    fn speak_as(&mut self, number: usize) {
        self.owner = self.plot.unwrap().handlers[number].state.map_or("-", |state| STATES[state]);
    }

    fn begin(&mut self, number: usize, n: Option<u32>) {
        self.speak_as(number);
        n.into_iter().for_each(|n| self.say(format!("hears {n}")));
        self.running.insert(number, Track::new(&self.plot.unwrap().handlers[number].body, None));
        self.take_turn(number);
    }

    fn take_turn(&mut self, number: usize) {
        self.speak_as(number);
        let mut track = self.running.remove(&number).unwrap();
        while self.jump.is_none() && self.run_first_ready(&mut track) {}
        let has_ended = matches!(track.wait, Wait::Ended);
        self.running.extend((!has_ended).then_some((number, track)));
        match self.jump.take() {
            Some(Jump::Go(state)) => {
                self.cancel_handler(number);
                self.change_state(Some(state));
            }
            Some(_) => {
                self.log.push("budget".into());
                self.cancel_handler(number);
            }
            None if has_ended => {
                let next = self.held.entry(number).or_default().pop_front();
                next.into_iter().for_each(|n| self.begin(number, Some(n)));
            }
            None => {}
        }
    }

    fn change_state(&mut self, next: Option<usize>) {
        if let Some(old) = self.state {
            self.handlers()
                .filter(|(_, handler)| handler.state == Some(old))
                .for_each(|(number, _)| self.cancel_handler(number));
            self.log.push(format!("{} exits", STATES[old]));
        }
        (self.state, self.has_gone) = (next, true);
        self.log.extend(next.map(|next| format!("{} enters", STATES[next])));
        for (number, _) in
            self.handlers().filter(|(_, handler)| handler.trigger == Trigger::Enter && handler.state == next)
        {
            self.begin(number, None);
        }
    }

    fn cancel_handler(&mut self, number: usize) {
        self.speak_as(number);
        self.held.remove(&number);
        self.running.remove(&number).into_iter().for_each(|mut track| self.cancel(&mut track));
    }

    fn cancel(&mut self, track: &mut Track<'a>) {
        match std::mem::replace(&mut track.wait, Wait::Ended) {
            Wait::Action(serial) if self.actions.remove(&serial) == Some(false) => {
                self.log.push(format!("cancel {serial}"))
            }
            Wait::Tracks { mut tracks, .. } => tracks.iter_mut().for_each(|inner| self.cancel(inner)),
            _ => {}
        }
        while self.leave(track).is_some() {}
    }

    fn leave(&mut self, track: &mut Track<'a>) -> Option<Scope<'a>> {
        let mut scope = track.scopes.pop()?;
        while let Some(cleanup) = scope.cleanups.pop() {
            match cleanup {
                Cleanup::Defer(serial) => self.say(format!("cleans {serial} {}", scope.here)),
                Cleanup::Background(mut inner) => self.cancel(&mut inner),
            }
        }
        Some(scope)
    }

    fn enter(&mut self, track: &mut Track<'a>, block: &'a Block, kind: Kind, signal: Option<Rc<Cell<bool>>>) {
        track.scopes.push(Scope { block, next: 0, here: self.serial(), kind, signal, cleanups: Vec::new() });
    }

    fn run_first_ready(&mut self, track: &mut Track<'a>) -> bool {
        if track.children().any(|child| self.run_first_ready(child)) {
            if let Wait::Tracks { is_race, tracks } = &mut track.wait {
                let ended = tracks.iter().filter(|inner| matches!(inner.wait, Wait::Ended)).count();
                if ended == tracks.len() || *is_race && ended > 0 {
                    tracks.iter_mut().for_each(|inner| self.cancel(inner));
                    track.wait = Wait::Over(None);
                }
            }
            return true;
        }
        match &mut track.wait {
            Wait::Start(block, signal) => {
                let (block, signal) = (*block, signal.take());
                self.enter(track, block, Kind::Body, signal);
            }
            Wait::Over(words) => words.take().into_iter().for_each(|words| self.say(words)),
            Wait::Signal(signal) if signal.get() => {}
            _ => return false,
        }
        track.wait = loop {
            if let Some(wait) = self.step(track) {
                break wait;
            }
        };
        true
    }

    /// Runs one statement, and gives what the track then waits for, if anything.
    fn step(&mut self, track: &mut Track<'a>) -> Option<Wait<'a>> {
        let Some(scope) = track.scopes.last_mut() else { return Some(Wait::Ended) };
        let (statement, signal) = (scope.block.get(scope.next), scope.signal.clone());
        scope.next += 1;
        let Some(statement) = statement else {
            if let Some(Scope { kind: Kind::Loop { passes_left: left @ 1.. }, block, .. }) = self.leave(track) {
                self.enter(track, block, Kind::Loop { passes_left: left - 1 }, signal);
            }
            return None;
        };
        match statement {
            Statement::Mark => self.say(format!("marks {}", scope.here)),
            Statement::Defer => {
                scope.cleanups.push(Cleanup::Defer(self.serial()));
                self.say(format!("defers {}", self.serials));
            }
            Statement::Frames(count) => return (*count > 0).then_some(Wait::Frame(self.frame + count)),
            Statement::Until(period) => return (!self.frame.is_multiple_of(*period)).then_some(Wait::Until(*period)),
            Statement::Act => {
                let serial = self.serial();
                self.log.push(format!("start {serial}"));
                self.actions.insert(serial, finishes_at_once(serial));
                return Some(Wait::Action(serial));
            }
            Statement::WaitFor(event) => return Some(Wait::Event(*event)),
            Statement::Signal => signal.unwrap().set(true),
            Statement::WaitSignal => return signal.filter(|signal| !signal.get()).map(Wait::Signal),
            Statement::Tracks { is_race, tracks } => {
                let signal = signal.unwrap_or_default();
                let tracks = tracks.iter().map(|block| Track::new(block, Some(signal.clone()))).collect();
                return Some(Wait::Tracks { is_race: *is_race, tracks });
            }
            Statement::Background(block) => {
                scope.cleanups.push(Cleanup::Background(Track::new(block, signal)));
                return Some(Wait::Over(None));
            }
            Statement::Repeat(times, block) => self.enter(track, block, Kind::Loop { passes_left: times - 1 }, signal),
            Statement::Call(action) => self.enter(track, &self.plot.unwrap().actions[*action], Kind::Body, None),
            Statement::Sometimes(period, _) if !self.frame.is_multiple_of(*period) => {}
            Statement::Sometimes(_, Jump::Break) => _ = self.leave(track),
            Statement::Sometimes(_, Jump::Return) => while self.leave(track).unwrap().kind != Kind::Body {},
            Statement::Sometimes(_, jump) => {
                self.jump = Some(*jump);
                return Some(Wait::Over(None));
            }
        }
        None
    }
}
