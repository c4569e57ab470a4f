//! Random behaviour trees, as data.

use crate::common::dice::Dice;

/// Each routine has a parameter `input`, a variable `own` and an output `out`, and calls only those before it.
pub struct Forest {
    /// The last is the outermost tree.
    pub routines: Vec<Routine>,
}

/// The first so many routines are the values of the action type.
pub const STYLES: usize = 3;

pub struct Routine {
    /// `tree`, `action` or `fn`. The body of the last two is one `Do`.
    pub keyword: &'static str,
    pub body: Node,
}

pub struct Node {
    pub kind: Kind,
    pub children: Vec<Node>,
}

pub enum Kind {
    Check(Question),
    Do(Vec<Step>),
    /// `do frames(…)`, `do seconds(…)` or a native action.
    Wait(Step),
    /// Of a routine, or else of whichever one `style` holds. Its output goes to `own` or to `out`.
    Call(Option<usize>, &'static str),
    Succeed,
    Fail,
    KeepRunning,
    Sequence,
    Selector,
    ReactiveSequence,
    ReactiveSelector,
    MemorySequence,
    RandomSelector(Vec<Option<Number>>),
    Parallel(Option<Number>, Option<Number>),
    Match(Question, Arms),
    ReactiveMatch(Question, Arms),
    Invert,
    AlwaysSucceed,
    AlwaysFail,
    Repeat(Option<Number>),
    Retry(Option<Number>),
    Timeout(Number),
    Cooldown(Number),
    Delay(Number),
    Once,
    /// Over the global list, with the item as `input`.
    For,
}

/// The values of each arm. One with none is `_`.
pub type Arms = Vec<Vec<i32>>;

pub enum Step {
    /// Changes `own` and `out`, and prints the variables.
    Mark(i32),
    Defer(i32),
    /// Changes `style` and the global list.
    Stir,
    Frames(Number),
    Seconds(Number),
    Until(Question),
    Event,
    Act(i32),
    Tracks {
        is_race: bool,
        tracks: Vec<Vec<Step>>,
    },
    Return(Question),
}

/// The host writes down that it was asked, and gives an answer from 0 to 4 that changes with the frame.
#[derive(Clone, Copy)]
pub struct Question(pub i32);

/// Times are in tenths of a second.
#[derive(Clone, Copy)]
pub enum Number {
    Fixed(i32),
    Asked(Question),
}

impl Question {
    /// Some answers hold for several frames.
    pub fn answer(self, frame: i32) -> i32 {
        let mut dice = Dice((self.0 * 1009 + frame / (1 + self.0 % 5)) as u64);
        dice.0 ^= (dice.roll(1 << 30) as u64) << 7;
        dice.roll(5) as i32
    }
}

impl Forest {
    pub fn new(dice: &mut Dice) -> Forest {
        let mut grower = Grower { dice, labels: 0, callable: 0 };
        let plan = [("action", 0), ("tree", 3), ("tree", 5), ("fn", 0), ("tree", 5), ("tree", 6), ("tree", 18)];
        Forest { routines: plan.into_iter().map(|(keyword, size)| grower.routine(keyword, size)).collect() }
    }
}

struct Grower<'a> {
    dice: &'a mut Dice,
    labels: i32,
    callable: usize,
}

impl Grower<'_> {
    fn routine(&mut self, keyword: &'static str, size: usize) -> Routine {
        let body = if keyword == "tree" {
            self.node(size)
        } else {
            let mut steps = if keyword == "fn" { vec![Step::Mark(self.label())] } else { self.steps(false) };
            steps.push(Step::Return(self.question()));
            Node { kind: Kind::Do(steps), children: Vec::new() }
        };
        self.callable += 1;
        Routine { keyword, body }
    }

    fn label(&mut self) -> i32 {
        self.labels += 1;
        self.labels
    }

    fn question(&mut self) -> Question {
        Question(self.label())
    }

    fn number(&mut self) -> Number {
        match self.dice.roll(2) {
            0 => Number::Fixed(self.dice.pick(&[-1, 0, 1, 1, 2, 2, 2, 3, 3, 4, 7])),
            _ => Number::Asked(self.question()),
        }
    }

    fn perhaps_number(&mut self) -> Option<Number> {
        (self.dice.roll(3) > 0).then(|| self.number())
    }

    fn node(&mut self, size: usize) -> Node {
        let node = self.bare_node(size);
        // Memory shows only in a node that runs again, which chance alone seldom brings about.
        let parents = match node.kind {
            _ if self.dice.roll(3) == 0 => vec![],
            Kind::Once | Kind::Cooldown(_) => vec![Kind::AlwaysSucceed, Kind::Repeat(Some(Number::Fixed(3)))],
            Kind::MemorySequence => vec![Kind::Timeout(Number::Fixed(3)), Kind::Retry(Some(Number::Fixed(4)))],
            _ => vec![],
        };
        parents.into_iter().fold(node, |child, kind| Node { kind, children: vec![child] })
    }

    fn bare_node(&mut self, size: usize) -> Node {
        if size <= 1 {
            return Node { kind: self.leaf(), children: Vec::new() };
        }
        if self.dice.roll(5) < 2 || size == 2 {
            return Node { kind: self.decorator(), children: vec![self.node(size - 1)] };
        }
        let mut sizes = vec![1; self.dice.pick(&[1, 2, 2, 2, 3, 3, 3, 4]).min(size - 1)];
        let count = sizes.len();
        (count..size - 1).for_each(|_| sizes[self.dice.roll(count)] += 1);
        Node { kind: self.composite(count), children: sizes.into_iter().map(|size| self.node(size)).collect() }
    }

    fn leaf(&mut self) -> Kind {
        let output = self.dice.pick(&["own", "out"]);
        match self.dice.roll(24) {
            0..4 => Kind::Check(self.question()),
            4..6 => Kind::Wait(Step::Act(self.label())),
            6 => Kind::Wait(Step::Frames(self.number())),
            7 => Kind::Wait(Step::Seconds(self.number())),
            8 => Kind::Succeed,
            9 => Kind::Fail,
            10 => Kind::KeepRunning,
            11..15 => Kind::Call(Some(self.dice.roll(self.callable)), output),
            15..17 if self.callable >= STYLES => Kind::Call(None, output),
            _ => Kind::Do(self.steps(false)),
        }
    }

    fn decorator(&mut self) -> Kind {
        match self.dice.roll(13) {
            0 => Kind::Invert,
            1 => Kind::AlwaysSucceed,
            2 => Kind::AlwaysFail,
            3..5 => Kind::Repeat(self.perhaps_number()),
            5..7 => Kind::Retry(self.perhaps_number()),
            7 => Kind::Timeout(self.number()),
            8..10 => Kind::Cooldown(self.number()),
            10 => Kind::Delay(self.number()),
            11 => Kind::Once,
            _ => Kind::For,
        }
    }

    fn composite(&mut self, count: usize) -> Kind {
        match self.dice.roll(15) {
            0..2 => Kind::Sequence,
            2..4 => Kind::Selector,
            4..6 => Kind::ReactiveSequence,
            6..8 => Kind::ReactiveSelector,
            8..10 => Kind::MemorySequence,
            10 => Kind::RandomSelector((0..count).map(|_| self.perhaps_number()).collect()),
            11..13 => Kind::Parallel(self.perhaps_number(), self.perhaps_number()),
            13 => Kind::Match(self.question(), self.arms(count)),
            _ => Kind::ReactiveMatch(self.question(), self.arms(count)),
        }
    }

    fn arms(&mut self, count: usize) -> Arms {
        let mut arms: Arms = (0..count as i32).map(|value| vec![value]).collect();
        for value in count as i32..4 {
            arms[self.dice.roll(count)].push(value);
        }
        if self.dice.roll(2) == 0 {
            arms[count - 1].clear();
        }
        arms
    }

    fn steps(&mut self, is_track: bool) -> Vec<Step> {
        let mut steps = vec![Step::Mark(self.label()), Step::Defer(self.label())];
        for _ in 0..self.dice.roll(3) {
            steps.push(match self.dice.roll(11) {
                0..2 => Step::Seconds(self.number()),
                2..4 => Step::Event,
                4 => Step::Act(self.label()),
                5 => Step::Stir,
                6 => Step::Defer(self.label()),
                // Tracks test all their waits before any goes on, and the model has no such step.
                7 if !is_track => Step::Until(self.question()),
                8 if !is_track => {
                    Step::Tracks { is_race: self.dice.roll(2) == 0, tracks: vec![self.steps(true), self.steps(true)] }
                }
                _ => Step::Frames(self.number()),
            });
            steps.push(Step::Mark(self.label()));
        }
        steps
    }
}
