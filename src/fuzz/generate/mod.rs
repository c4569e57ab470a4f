//! Random programs that are well typed, as text with one statement to a line.
//!
//! Globals and functions are declared when an expression first wants one, so nearly all of a program is used. Each
//! program turns some options off and others up, which finds more than mixing them all evenly every time.

mod arrays;
mod calls;
mod crowds;
mod declarations;
mod drills;
mod expressions;
mod filters;
mod flow;
mod sentries;
mod statements;
mod sweeps;
mod time;
mod trees;
mod types;
mod variables;

pub(super) use crowds::{CALL, CROWD, CROWD_INSTANCES};

use super::dice::Dice;
use crate::ir::{Type, Types};
use std::hash::{DefaultHasher, Hash, Hasher};
use time::Standing;

/// With `has_jumps`, the text has the marks that [`tangle`](super::tangle) turns into wires.
pub(super) fn program(seed: u64, has_jumps: bool) -> String {
    let mut dice = Dice::new(seed);
    let mut generator = Generator {
        fuel: dice.one_of([10, 10, 10, 15, 15, 15, 20, 20, 20, 25, 30, 30, 40, 50, 80, 200]),
        taste: dice.bits(),
        takes_time: dice.percent(55),
        dice,
        has_jumps,
        types: Types::default(),
        palette: Vec::new(),
        key_types: Vec::new(),
        globals: Vec::new(),
        functions: Vec::new(),
        events: Vec::new(),
        scripts: Vec::new(),
        top_level: String::new(),
        names_used: 0,
        body: Body::default(),
    };
    generator.whole_program()
}

struct Generator {
    dice: Dice,
    /// How many more nodes may be written before every choice is the plainest.
    fuel: i32,
    /// Decides which options this program favours.
    taste: u64,
    /// Without this it has no waits, tracks or states, and so more of everything else.
    takes_time: bool,
    has_jumps: bool,
    types: Types,
    /// The types that this program uses, and those of them that its filters test.
    palette: Vec<Type>,
    key_types: Vec<Type>,
    globals: Vec<Variable>,
    functions: Vec<Function>,
    events: Vec<Event>,
    scripts: Vec<Script>,
    top_level: String,
    names_used: u32,
    body: Body,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_mutable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Routine {
    Query,
    Function,
    Action,
}

#[derive(Clone)]
struct Function {
    name: String,
    /// One that is mutable is a `ref`.
    params: Vec<Variable>,
    result: Type,
    routine: Routine,
    script: Option<usize>,
    /// Its first parameter counts down to the end of its recursion.
    recurses: bool,
    is_finished: bool,
}

#[derive(Clone)]
struct Event {
    name: String,
    fields: Vec<Variable>,
    /// For an output.
    script: Option<usize>,
}

#[derive(Default)]
struct Script {
    name: String,
    /// Its params, which are those that are not mutable, and its vars.
    members: Vec<Variable>,
    required_params: Vec<String>,
    embeds: Vec<(String, usize)>,
    states: Vec<String>,
    text: String,
}

/// The handler or function being written.
#[derive(Default)]
struct Body {
    text: String,
    script: Option<usize>,
    locals: Vec<Variable>,
    result: Option<Type>,
    is_query: bool,
    standing: Standing,
    /// Those that the outermost `together` or `race` is certain to raise.
    signals: Vec<String>,
    sees_only_locals: bool,
    /// The parameter that counts its recursion down.
    countdown: Option<String>,
    /// The labels that it may jump to, and the local that counts its jumps.
    labels: Vec<u32>,
    jumps: String,
    loops: u32,
    blocks: u32,
    operands: u32,
    /// How many other bodies wait for this one to be written.
    callers: u32,
}

/// A weight, and a way to write something that gives `None` where it does not apply.
type Way<'a, T> = (u32, &'a dyn Fn(&mut Generator) -> Option<T>);

impl Generator {
    /// Tries the ways in a weighted random order, until one applies.
    fn choose<T>(&mut self, ways: &[Way<'_, T>]) -> Option<T> {
        self.fuel -= 1;
        let liking = |position: usize| {
            let mut hasher = DefaultHasher::new();
            (self.taste, ways.len(), position).hash(&mut hasher);
            [1, 8, 8, 32][hasher.finish() as usize % 4]
        };
        let mut weights: Vec<u32> = ways.iter().enumerate().map(|(position, way)| way.0 * liking(position)).collect();
        while let total @ 1.. = weights.iter().sum::<u32>() {
            let mut left = self.dice.within(..total);
            let chosen =
                weights.iter().position(|&weight| left.checked_sub(weight).map(|rest| left = rest).is_none())?;
            weights[chosen] = 0;
            if let Some(written) = ways[chosen].1(self) {
                return Some(written);
            }
        }
        None
    }

    fn new_name(&mut self, prefix: &str) -> String {
        self.names_used += 1;
        format!("{prefix}{}", self.names_used)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        let indent = "  ".repeat(self.body.blocks as usize + usize::from(self.body.script.is_some()));
        self.body.text.extend([&indent, text.as_ref(), "\n"]);
    }

    /// Writes a declaration of a script, or of the top level, apart from the body in progress.
    fn declaration<T>(&mut self, body: Body, write: impl FnOnce(&mut Generator) -> T) -> T {
        let (script, (text, result)) = (body.script, self.apart(body, write));
        script.map_or(&mut self.top_level, |script| &mut self.scripts[script].text).push_str(&text);
        result
    }

    fn apart<T>(&mut self, body: Body, write: impl FnOnce(&mut Generator) -> T) -> (String, T) {
        let body = Body { callers: self.body.callers + 1, ..body };
        let outer = std::mem::replace(&mut self.body, body);
        let result = write(self);
        (std::mem::replace(&mut self.body, outer).text, result)
    }

    fn several<T>(&mut self, low: u32, high: u32, mut one: impl FnMut(&mut Generator) -> T) -> Vec<T> {
        (0..self.dice.within(low..=high)).map(|_| one(self)).collect()
    }
}
