//! Random scripts of waits, tracks, `defer`s and states, as data and as text.

use crate::common::dice::Dice;

pub const STATES: [&str; 3] = ["A", "B", "C"];
pub const EVENTS: [&str; 2] = ["Ping", "Pong"];
pub const HELD: usize = 2;
const ACTIONS: usize = 2;

/// A block has a local, which takes the next serial number and is printed by each of these that prints.
pub type Block = Vec<Statement>;

pub enum Statement {
    Mark,
    Defer,
    Frames(u32),
    /// The native action.
    Act,
    WaitFor(usize),
    /// For a frame whose number is a multiple of this.
    Until(u32),
    Signal,
    WaitSignal,
    Tracks {
        is_race: bool,
        tracks: Vec<Block>,
    },
    Background(Block),
    Repeat(u32, Block),
    Call(usize),
    /// In a frame whose number is a multiple of this.
    Sometimes(u32, Jump),
}

#[derive(Clone, Copy)]
pub enum Jump {
    Go(usize),
    Return,
    Break,
    RunAway,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Start,
    Enter,
    /// An event, and `ignore`, `restart` or `queue`.
    Event(usize, &'static str),
}

pub struct Handler {
    pub state: Option<usize>,
    pub trigger: Trigger,
    pub body: Block,
}

pub struct Plot {
    pub actions: Vec<Block>,
    /// In program order.
    pub handlers: Vec<Handler>,
}

#[derive(Clone, Copy, Default)]
struct Allowed {
    depth: u32,
    actions: usize,
    go: bool,
    leave: bool,
    in_loop: bool,
    signals: bool,
}

impl Plot {
    pub fn new(dice: &mut Dice) -> Plot {
        let allowed = |actions: usize| Allowed { depth: 2, actions, leave: true, ..Allowed::default() };
        let actions = (0..ACTIONS).map(|earlier| block(dice, allowed(earlier))).collect();
        let mut handlers = Vec::new();
        for state in [None, Some(0), Some(1), None, Some(2)] {
            let event = Trigger::Event(dice.roll(2), dice.pick(&["ignore", "restart", "queue"]));
            let mut triggers = [event, state.map_or(Trigger::Start, |_| Trigger::Enter)];
            triggers.rotate_left(dice.roll(2));
            for trigger in triggers {
                let mut body = block(dice, Allowed { go: true, ..allowed(ACTIONS) });
                if trigger == Trigger::Enter {
                    // Otherwise states could enter one another for ever.
                    let first = Statement::Repeat(1, block(dice, Allowed { depth: 1, ..allowed(ACTIONS) }));
                    body.splice(0..0, [Statement::Defer, first, Statement::Frames(1)]);
                }
                handlers.push(Handler { state, trigger, body });
            }
        }
        Plot { actions, handlers }
    }

    pub fn text(&self) -> String {
        let mut text = String::from(
            "event Ping(n: int)\nevent Pong(n: int)\nnative action act(serial: int) -> int\n\
             var serials = 0\nfn serial() -> int { serials += 1; return serials }\n",
        );
        for (number, body) in self.actions.iter().enumerate() {
            text += &format!("action action{number}(owner: string<4>) {}\n", braced(body, ""));
        }
        text += "script Main {\n";
        for handlers in self.handlers.chunk_by(|a, b| a.state == b.state) {
            let owner = handlers[0].state.map_or("-", |state| STATES[state]);
            let handler = |handler: &Handler| {
                let (head, first) = match handler.trigger {
                    Trigger::Start => ("Start".into(), String::new()),
                    Trigger::Enter => ("Enter".into(), String::new()),
                    Trigger::Event(event, policy) => {
                        let policy = policy.replace("queue", &format!("queue({HELD})"));
                        (format!("{}(n) {policy}", EVENTS[event]), "print(\"{owner} hears {n}\");".into())
                    }
                };
                format!(
                    "on {head} {}\n",
                    braced(&handler.body, &format!("let owner: string<4> = \"{owner}\"; {first}"))
                )
            };
            let handlers: String = handlers.iter().map(handler).collect();
            text += &match owner {
                "-" => handlers,
                _ => format!(
                    "state {owner} {{\non Enter {{ print(\"{owner} enters\") }}\n{handlers}on Exit {{ print(\"{owner} exits\") }}\n}}\n"
                ),
            };
        }
        text + "}\n"
    }
}

fn block(dice: &mut Dice, allowed: Allowed) -> Block {
    (0..1 + dice.roll(4)).map(|_| statement(dice, allowed)).collect()
}

fn statement(dice: &mut Dice, allowed: Allowed) -> Statement {
    let inner = Allowed { depth: allowed.depth.saturating_sub(1), ..allowed };
    let in_track = Allowed { leave: false, in_loop: false, ..inner };
    let period = 2 + dice.roll(3) as u32;
    match dice.roll(if allowed.depth > 0 { 32 } else { 23 }) {
        0..4 => Statement::Defer,
        4..6 => Statement::Frames(dice.roll(3) as u32),
        6..9 => Statement::Act,
        9..11 => Statement::WaitFor(dice.roll(2)),
        11 => Statement::Until(period),
        12..14 if allowed.signals => Statement::Signal,
        14 if allowed.signals => Statement::WaitSignal,
        15 if allowed.actions > 0 => Statement::Call(dice.roll(allowed.actions)),
        16..18 if allowed.go => Statement::Sometimes(period, Jump::Go(dice.roll(STATES.len()))),
        18 if allowed.leave => Statement::Sometimes(period, Jump::Return),
        19 if allowed.in_loop => Statement::Sometimes(period, Jump::Break),
        20 if dice.roll(3) == 0 => Statement::Sometimes(period, Jump::RunAway),
        23..28 => {
            let tracks = (0..2 + dice.roll(2)).map(|_| block(dice, Allowed { signals: true, ..in_track })).collect();
            Statement::Tracks { is_race: dice.roll(2) == 0, tracks }
        }
        28..30 => Statement::Background(block(dice, in_track)),
        30.. => Statement::Repeat(1 + dice.roll(3) as u32, block(dice, Allowed { in_loop: true, ..inner })),
        _ => Statement::Mark,
    }
}

fn braced(block: &Block, first: &str) -> String {
    format!(
        "{{ {first} let here = serial()\n{}}}",
        block.iter().enumerate().map(|(position, inner)| written(position, inner) + "\n").collect::<String>()
    )
}

fn written(position: usize, statement: &Statement) -> String {
    match statement {
        Statement::Mark => "print(\"{owner} marks {here}\")".into(),
        Statement::Defer => {
            let name = format!("serial{position}");
            format!(
                "let {name} = serial(); print(\"{{owner}} defers {{{name}}}\"); defer {{ print(\"{{owner}} cleans {{{name}}} {{here}}\") }}"
            )
        }
        Statement::Frames(count) => format!("wait frames({count})"),
        Statement::Act => "{ let got = wait act(serial()); print(\"{owner} gets {got}\") }".into(),
        Statement::WaitFor(event) => {
            format!("{{ wait for {}(n: m) where m % 4 != here % 4; print(\"{{owner}} wakes {{m}}\") }}", EVENTS[*event])
        }
        Statement::Until(period) => format!("wait until frame() % {period} == 0"),
        Statement::Signal => "signal flag".into(),
        Statement::WaitSignal => "wait signal flag".into(),
        Statement::Tracks { is_race, tracks } => {
            // This keeps the compiler from being sure of a deadlock.
            let track = |track: &Block| format!("track {}\n", braced(track, "if frame() < 0 { signal flag };"));
            format!(
                "{} {{\n{}}}",
                if *is_race { "race" } else { "together" },
                tracks.iter().map(track).collect::<String>()
            )
        }
        Statement::Background(body) => format!("background {}", braced(body, "")),
        Statement::Repeat(times, body) => format!("for _ in 0..{times} {}", braced(body, "")),
        Statement::Call(action) => format!("wait action{action}(owner)"),
        Statement::Sometimes(period, jump) => {
            let jump = match jump {
                Jump::Go(state) => format!("go {}", STATES[*state]),
                Jump::Return => "return".into(),
                Jump::Break => "break".into(),
                Jump::RunAway => "while true { }".into(),
            };
            format!("if frame() % {period} == 0 {{ {jump} }}")
        }
    }
}
