//! Finding waits for signals that can never end. It takes every branch and lets every other wait end, so it is sure.

use crate::diagnostic::Report;
use crate::ir::{Block, BlockId, Expr, Function, Scalar, Timed, Timing};
use std::collections::{HashMap, HashSet};

/// A track, or the body of a `defer`.
struct Region {
    /// The block that starts it, and the region of that.
    start: usize,
    outer: Option<usize>,
    /// The block that starts the outermost `together` or `race` around it.
    outermost: Option<usize>,
    has_ended: bool,
    /// It may be cancelled while the outermost block goes on.
    can_be_cancelled: bool,
    /// The bodies of its `defer`s that cannot have run yet.
    deferred: Vec<Point>,
}

/// A block that flow gets to, and its region.
type Point = (usize, Option<usize>);

struct Search<'a> {
    function: &'a Function,
    pending: Vec<Point>,
    is_reached: Vec<bool>,
    regions: Vec<Region>,
    /// By the block that starts a `together` or `race`: how many more of its tracks must end.
    tracks_left: HashMap<usize, usize>,
    raised: HashSet<u32>,
    /// By flag.
    stuck: HashMap<u32, Vec<Point>>,
}

pub(super) fn find(function: &Function, report: &mut Report) {
    let mut search = Search {
        function,
        pending: vec![(0, None)],
        is_reached: vec![false; function.blocks.len()],
        regions: Vec::new(),
        tracks_left: HashMap::new(),
        // What follows from these errors is no error of its own.
        raised: report_unraised(function, report),
        stuck: HashMap::new(),
    };
    while let Some(point) = search.pending.pop() {
        if !std::mem::replace(&mut search.is_reached[point.0], true) {
            search.run(point);
        }
    }
    let with_wait = |&(block, region): &Point| Some((signal_wait(&function.blocks[block])?, region?));
    let mut stuck: Vec<_> = search.stuck.values().flatten().filter_map(with_wait).collect();
    stuck.sort_by_key(|((wait, ..), _)| wait.origin);
    let (mut blamed, mut harmless) = (HashSet::new(), Vec::new());
    for (index, &((wait, name, _), region)) in stuck.iter().enumerate() {
        let outermost = search.regions[region].outermost;
        if !search.keeps_outermost_from_ending(region) {
            harmless.push((outermost, wait, name));
        } else if blamed.insert(outermost) {
            let error = report.error("deadlock", wait.origin, format!("this wait for `{name}` can never end"));
            error.help(format!(
                "every `signal {name}` comes after a wait that is stuck; raise one of the signals first"
            ));
            let others =
                stuck[index + 1..].iter().take(4).filter(|(_, other)| search.regions[*other].outermost == outermost);
            others.for_each(|((other, ..), _)| _ = error.note(other.origin, "this is stuck too"));
        }
    }
    for (_, wait, name) in harmless.into_iter().filter(|(outermost, ..)| !blamed.contains(outermost)) {
        let warning = report.warning("stuck_wait", wait.origin, format!("this wait for `{name}` can never end"));
        warning.help(format!("every `signal {name}` comes after a wait that is stuck"));
    }
}

/// Gives the flags of the signals that nothing raises.
fn report_unraised(function: &Function, report: &mut Report) -> HashSet<u32> {
    let raised: HashSet<u32> = function.blocks.iter().flat_map(raised_in).collect();
    let mut waits: Vec<_> = function.blocks.iter().filter_map(signal_wait).collect();
    waits.sort_by_key(|(wait, ..)| wait.origin);
    let mut unraised = HashSet::new();
    for (wait, name, _) in waits.into_iter().filter(|&(.., flag)| !raised.contains(&flag) && unraised.insert(flag)) {
        let error = report.error("deadlock", wait.origin, format!("nothing raises the signal `{name}`"));
        error.help(format!("add `signal {name}` to a track of the same `together` or `race`"));
        let mut names: Vec<&str> =
            raised.iter().take(1000).map(|&flag| &*function.locals[flag as usize].name).collect();
        names.sort_unstable();
        error.suggest(name, names);
    }
    unraised
}

/// The wait that a block ends with, if it is for a signal, with that signal's name and flag.
fn signal_wait(block: &Block) -> Option<(&Timed, &str, u32)> {
    let wait = block.exit.as_timed()?;
    let Timing::Signal(name) = &wait.kind else { return None };
    Some((wait, name, wait.input.as_ref()?.as_local()?.0))
}

fn raised_in(block: &Block) -> impl Iterator<Item = u32> {
    let raised =
        |(flag, value): (&Expr, &Expr)| flag.as_local().filter(|_| value.as_scalar() == Some(Scalar::Bool(true)));
    block.steps.iter().filter_map(|step| step.as_assignment()).filter_map(raised).map(|flag| flag.0)
}

impl Search<'_> {
    fn run(&mut self, (index, region): Point) {
        let block = &self.function.blocks[index];
        for flag in raised_in(block) {
            self.raised.insert(flag);
            self.stuck.remove(&flag).into_iter().flatten().for_each(|wait| self.go_on(wait));
        }
        let Some(timed) = block.exit.as_timed() else {
            return self.pending.extend(block.exit.targets().into_iter().map(|next| (next.0 as usize, region)));
        };
        let is_joined = matches!(timed.kind, Timing::Together | Timing::Race) && !timed.regions().is_empty();
        for &BlockId(first) in timed.regions() {
            let outermost = region.and_then(|outer| self.regions[outer].outermost).or(is_joined.then_some(index));
            let body = (first as usize, Some(self.regions.len()));
            let outer = region.map(|outer| &mut self.regions[outer]).filter(|outer| outer.outermost.is_some());
            let can_be_cancelled =
                outer.as_ref().is_some_and(|outer| outer.can_be_cancelled || timed.kind != Timing::Together);
            match outer.filter(|outer| timed.kind == Timing::Defer && !outer.can_be_cancelled) {
                Some(outer) => outer.deferred.push(body),
                None => self.pending.push(body),
            }
            self.regions.push(Region {
                start: index,
                outer: region,
                outermost,
                has_ended: false,
                can_be_cancelled,
                deferred: Vec::new(),
            });
        }
        if let (Timing::Release, Some(region)) = (&timed.kind, region) {
            self.pending.append(&mut self.regions[region].deferred);
        }
        match (&timed.kind, signal_wait(block)) {
            (Timing::Race, _) if is_joined => _ = self.tracks_left.insert(index, 1),
            _ if is_joined => _ = self.tracks_left.insert(index, timed.regions().len()),
            (Timing::Tick(_), _) => self.pending.extend(timed.targets.iter().map(|next| (next.0 as usize, region))),
            (Timing::End | Timing::Ended(_) | Timing::Go(_), _) => {
                region.into_iter().for_each(|region| self.end(region))
            }
            (_, Some((.., flag))) if !self.raised.contains(&flag) => {
                self.stuck.entry(flag).or_default().push((index, region))
            }
            _ => self.go_on((index, region)),
        }
    }

    fn go_on(&mut self, (block, region): Point) {
        self.pending
            .extend(self.function.blocks[block].exit.as_timed().map(|timed| (timed.after().0 as usize, region)));
    }

    fn end(&mut self, region: usize) {
        let Region { start, outer, has_ended, .. } = self.regions[region];
        self.regions[region].has_ended = true;
        if let Some(left @ 1..) = self.tracks_left.get_mut(&start).filter(|_| !has_ended) {
            *left -= 1;
            if *left == 0 {
                self.go_on((start, outer));
            }
        }
    }

    fn keeps_outermost_from_ending(&self, region: usize) -> bool {
        let mut chain = std::iter::successors(Some(&self.regions[region]), |inner| Some(&self.regions[inner.outer?]));
        let is_awaited = |region: &Region| !region.has_ended && self.tracks_left.get(&region.start) > Some(&0);
        chain.find(|region| !is_awaited(region) || region.outermost == Some(region.start)).is_some_and(is_awaited)
    }
}
