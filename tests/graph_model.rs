//! Random tangles of wires, against a model that does what the manual says in the slowest way.
//!
//! The interpreter is no oracle here, since it shares with the JIT all that turns wires into the IR.

mod common;

use common::dice::Dice;
use common::graph::{graph, outcome};
use std::collections::HashMap;

const BUDGET: u32 = 12;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Start,
    Print,
    Add,
    /// Keeps an array, so that it has room in the frame.
    Keep,
    Branch,
    While,
    For,
    Break,
}

#[derive(Clone, Copy)]
enum Data {
    Number(i32),
    Variable,
    Output(usize),
    Probe(usize),
    Sum(usize, usize),
    /// The second if the first is odd, else the third.
    Select(usize, usize, usize),
}

struct Tangle {
    /// Each flow node, with where its two pins lead and the data node that it reads.
    flow: Vec<(Kind, [Option<usize>; 2], usize)>,
    data: Vec<Data>,
}

#[derive(Default)]
struct Run {
    lines: Vec<String>,
    variable: i32,
    outputs: HashMap<usize, i32>,
}

fn exits(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Branch => &["then", "else"],
        Kind::While | Kind::For => &["body", "done"],
        Kind::Break => &[],
        _ => &["next"],
    }
}

impl Tangle {
    fn new(dice: &mut Dice) -> Tangle {
        use Kind::*;
        let (count, mut tangle) = (3 + dice.roll(14), Tangle { flow: Vec::new(), data: Vec::new() });
        for node in 0..count {
            let kind = if node == 0 {
                Start
            } else {
                dice.pick(&[Print, Print, Add, Keep, Keep, Branch, Branch, While, For, Break])
            };
            let targets = [0, 1].map(|pin| match dice.roll(6) {
                _ if pin >= exits(kind).len() => None,
                0 if node > 0 => None,
                1 => Some(1 + dice.roll(count - 1)),
                _ => Some(node + 1 + pin * dice.roll(5)).filter(|&next| next < count),
            });
            tangle.flow.push((kind, targets, 0));
        }
        for node in 0..count {
            if tangle.flow[node].0 == Break && tangle.innermost_loop(node).is_none() {
                tangle.flow[node].0 = Print;
            }
            let has_run = |giver: &usize| {
                *giver != node && matches!(tangle.flow[*giver].0, Keep | For) && tangle.needs(node, *giver)
            };
            let (givers, first): (Vec<usize>, _) = ((0..count).filter(has_run).collect(), tangle.data.len());
            tangle.data.extend([Data::Number(dice.roll(4) as i32), Data::Variable]);
            tangle.data.extend((0..givers.len().min(2)).map(|_| Data::Output(dice.pick(&givers))));
            for _ in 0..dice.roll(9) {
                let [a, b, c] = [0; 3].map(|_| tangle.data.len() - 1 - dice.roll((tangle.data.len() - first).min(4)));
                tangle.data.push(dice.pick(&[Data::Probe(a), Data::Sum(a, b), Data::Sum(a, b), Data::Select(a, b, c)]));
            }
            tangle.flow[node].2 = tangle.data.len() - 1;
        }
        tangle
    }

    /// Whether flow cannot get to `node` without leaving `other` by its first pin.
    fn needs(&self, node: usize, other: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.flow.len()], vec![0]);
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut seen[at], true) {
                pending.extend(self.flow[at].1[usize::from(at == other)..].iter().flatten());
            }
        }
        !seen[node]
    }

    fn innermost_loop(&self, node: usize) -> Option<usize> {
        let is_around = |node: usize, outer: usize| {
            matches!(self.flow[outer].0, Kind::While | Kind::For) && self.needs(node, outer)
        };
        let around: Vec<usize> = (0..self.flow.len()).filter(|&outer| is_around(node, outer)).collect();
        around.iter().copied().max_by_key(|&inner| around.iter().filter(|&&outer| is_around(inner, outer)).count())
    }

    fn back_edges(&self, node: usize, path: &mut Vec<usize>, seen: &mut Vec<usize>) -> Vec<(usize, usize)> {
        path.push(node);
        seen.push(node);
        let mut found = Vec::new();
        for &next in self.flow[node].1.iter().flatten() {
            if path.contains(&next) {
                found.push((node, next));
            } else if !seen.contains(&next) {
                found.extend(self.back_edges(next, path, seen));
            }
        }
        path.pop();
        found
    }

    fn evaluate(&self, id: usize, run: &mut Run, known: &mut HashMap<usize, i32>) -> i32 {
        if let Some(&value) = known.get(&id) {
            return value;
        }
        let value = match self.data[id] {
            Data::Number(value) => value,
            Data::Variable => run.variable,
            Data::Output(node) => run.outputs[&node],
            Data::Probe(input) => {
                let input = self.evaluate(input, run, known);
                run.lines.push(format!("[host] probe({input})"));
                0
            }
            Data::Sum(a, b) => self.evaluate(a, run, known).wrapping_add(self.evaluate(b, run, known)),
            Data::Select(test, a, b) => {
                self.evaluate(if self.evaluate(test, run, known) & 1 == 1 { a } else { b }, run, known)
            }
        };
        known.insert(id, value);
        value
    }

    fn expected_lines(&self) -> Vec<String> {
        let (back_edges, mut run, mut budget) =
            (self.back_edges(0, &mut Vec::new(), &mut Vec::new()), Run::default(), BUDGET);
        let (mut node, mut is_next_pass) = (0, false);
        loop {
            let (kind, _, input) = self.flow[node];
            let mut input = || self.evaluate(input, &mut run, &mut HashMap::new());
            let value = if matches!(kind, Kind::Start | Kind::Break | Kind::For) { 0 } else { input() };
            let mut pin = 0;
            match kind {
                Kind::Start => {}
                Kind::Print => run.lines.push(value.to_string()),
                Kind::Add => run.variable = run.variable.wrapping_add(value).wrapping_add(1),
                Kind::Keep => _ = run.outputs.insert(node, value),
                Kind::Branch | Kind::While => pin = 1 - (value & 1) as usize,
                Kind::For => {
                    let index = if is_next_pass { run.outputs[&node] + 1 } else { 0 };
                    run.outputs.insert(node, index);
                    pin = usize::from(index == 2);
                }
                Kind::Break => (node, pin) = (self.innermost_loop(node).unwrap(), 1),
            }
            let (starts_pass, next) = (matches!(kind, Kind::While | Kind::For) && pin == 0, self.flow[node].1[pin]);
            let cost = u32::from(starts_pass) + u32::from(next.is_some_and(|next| back_edges.contains(&(node, next))));
            let onward = next.or(if starts_pass { Some(node) } else { self.innermost_loop(node) });
            let (Some(left), Some(onward)) = (budget.checked_sub(cost), onward) else { return run.lines };
            (budget, node, is_next_pass) = (left, onward, next.is_none());
        }
    }

    /// With every id starting with `n`.
    fn sketch(&self, n: &str, order: usize) -> String {
        let mut lines = vec![format!("{n}v: var {n}v {{\"in\": \"main\"}}; {n}v.value = 0")];
        let odd = |id: &str, input: usize| {
            format!(
                "{id}m: bit_and; {id}m.b = 1; {n}d{input} => {id}m.a; {id}e: equal; {id}e.b = 1; {id}m => {id}e.a; {id}e => {id}.condition"
            )
        };
        for (id, data) in self.data.iter().enumerate().map(|(id, data)| (format!("{n}d{id}"), data)) {
            lines.push(match *data {
                Data::Number(value) => format!("{id}: literal; {id}.value = {value}"),
                Data::Variable => format!("{id}: get {{\"of\": \"{n}v\"}}"),
                Data::Output(node) if self.flow[node].0 == Kind::For => format!("{id}: get {{\"of\": \"{n}f{node}\"}}"),
                Data::Output(node) => format!("{id}: index; {id}.index = 2; {n}f{node} => {id}.items"),
                Data::Probe(a) => format!("{id}: query probe; {n}d{a} => {id}.x"),
                Data::Sum(a, b) => format!("{id}: add; {n}d{a} => {id}.a; {n}d{b} => {id}.b"),
                Data::Select(test, a, b) => {
                    format!("{id}: select; {n}d{a} => {id}.then; {n}d{b} => {id}.else; {}", odd(&id, test))
                }
            });
        }
        for (node, &(kind, targets, input)) in self.flow.iter().enumerate() {
            let (id, from) = (format!("{n}f{node}"), format!("{n}d{input} => {n}f{node}"));
            lines.push(match kind {
                Kind::Start => format!("{id}: on Start {{\"in\": \"main\", \"order\": {order}}}"),
                Kind::Print => format!("{id}: call print; {from}.x"),
                Kind::Add => format!("{id}: set {{\"of\": \"{n}v\", \"operator\": \"add\"}}; {id}s: add; {id}s.b = 1; {from}s.a; {id}s => {id}.value"),
                Kind::Keep => format!("{id}: let; {id}r: repeat; {id}r.count = 3; {from}r.item; {id}r => {id}.value"),
                Kind::Branch => format!("{id}: branch; {}", odd(&id, input)),
                Kind::While => format!("{id}: while; {}", odd(&id, input)),
                Kind::For => format!("{id}: for_range; {id}.from = 0; {id}.to = 2"),
                Kind::Break => format!("{id}: break"),
            });
            lines.extend(
                exits(kind).iter().zip(targets).filter_map(|(pin, next)| Some(format!("{id}.{pin} -> {n}f{}", next?))),
            );
        }
        lines.join("\n") + "\n"
    }
}

#[test]
fn random_graphs_do_what_the_model_does() {
    let (mut dice, mut lines_seen, mut budget_faults) = (Dice(1), 0, 0);
    for round in 0..20 {
        let tangles: Vec<Tangle> = (0..100).map(|_| Tangle::new(&mut dice)).collect();
        let sketches = tangles.iter().enumerate().map(|(number, tangle)| tangle.sketch(&format!("t{number}"), number));
        let graph = graph(&format!("main: script Main\n{}", sketches.collect::<String>()));
        let mut got =
            outcome(&graph, "native query probe(x: int) -> int", &["--budget", &BUDGET.to_string()]).into_iter();
        for (number, tangle) in tangles.iter().enumerate() {
            let expected = tangle.expected_lines();
            let lines: Vec<String> = got.by_ref().take(expected.len()).collect();
            assert_eq!(lines, expected, "round {round}:\n{}", tangle.sketch(&format!("t{number}"), 0));
            lines_seen += lines.len();
        }
        for report in got {
            assert!(
                ["budget", "unreachable_code", "unused_variable"].contains(&report.split(' ').next().unwrap()),
                "{report}"
            );
            budget_faults += usize::from(report.starts_with("budget"));
        }
    }
    assert!(lines_seen > 10_000 && budget_faults > 100, "{lines_seen} lines, {budget_faults} faults");
}
