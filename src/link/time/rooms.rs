//! Where a machine's locals live: in the frame, or in the instance if a wait or another region needs them.
//!
//! Each has a span of positions in the handler, and those whose spans do not meet share room. An inner region's room is
//! one item of its outer region, which spans all the time that it may run.

use super::Lowering;
use super::regions::Regions;
use crate::digraph::Returns;
use crate::ir::{Action, Block, Expr, Function, LocalId, LocalKind, Op, Shape, Step, Timed, Timing, Type};
use cuewire_runtime::internal::abi::{ACTION_HEADER_BYTES, ACTION_LINK_BYTES};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

/// Looking at no more keeps the work linear.
const MAX_GAPS_TRIED: usize = 32;
const MAX_ITEMS_TRIED: usize = 256;

pub(super) struct Rooms {
    /// By local.
    pub kept: Vec<Option<Expr>>,
    pub frame_offsets: Vec<u32>,
    pub spans: Vec<Option<Span>>,
    /// By local, if the handler has marks: the first position past its span at which its room may be lost.
    pub reused_at: Vec<u32>,
    pub returns: Returns,
    /// Each region, as the one around it sees it.
    pub regions: Vec<Span>,
    /// The position of each block's exit.
    pub exits: Vec<u32>,
    /// By block: the deadline, the native action's record or the count of unfinished tracks that its exit needs.
    pub records: HashMap<usize, Expr>,
}

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub region: usize,
    pub first: u32,
    pub last: u32,
    /// Something else than its region's own flow reads or writes it.
    pub is_shared: bool,
}

#[derive(Clone, Copy)]
enum Owner {
    Local(usize),
    Record(usize, Type),
    Region(usize),
}

struct Item {
    owner: Owner,
    span: Span,
    size: u64,
    align: u32,
    offset: u64,
}

struct Survey<'a> {
    handler: &'a Function,
    regions: &'a Regions,
    /// The position of each block's exit. Position 0 is before the handler starts.
    exits: Vec<u32>,
    /// By cleanup, the last position at which it may run.
    ends: Vec<u32>,
    spans: Vec<Option<Span>>,
    /// The local that each alias leads into, if any.
    roots: Vec<Option<LocalId>>,
}

impl Lowering<'_> {
    /// `fields` get their values before the handler starts. `None` after an error.
    pub(super) fn find_rooms(&mut self, handler: &Function, regions: &Regions, fields: &[LocalId]) -> Option<Rooms> {
        let mut survey = Survey::new(handler, regions);
        fields.iter().for_each(|&field| survey.mention(field, Span { region: 0, first: 0, last: 0, is_shared: true }));
        let results = survey.visit_blocks();
        let [mut in_instance, mut in_frame]: [Vec<Vec<Item>>; 2] =
            [(); 2].map(|()| regions.all.iter().map(|_| Vec::new()).collect());
        let (cuts, returns) = (survey.cuts(), survey.returns());
        survey.spans.iter_mut().flatten().for_each(|span| span.last = returns.stretched(span.first, span.last));
        for (local, span) in survey.spans.iter().enumerate().filter_map(|(local, span)| Some((local, (*span)?))) {
            let next_cut = cuts[span.region].get(cuts[span.region].partition_point(|&cut| cut < span.first));
            let (is_kept, ty) =
                (span.is_shared || next_cut.is_some_and(|&cut| cut < span.last), handler.locals[local].ty);
            if is_kept && handler.locals[local].kind == LocalKind::Alias {
                return self.refuse_alias(handler, LocalId(local as u32));
            }
            let items = if is_kept { &mut in_instance } else { &mut in_frame };
            items[span.region].push(self.item(Owner::Local(local), ty, span));
            // A step gives its result in the frame.
            if let Some(&span) = results.get(&local).filter(|_| is_kept) {
                in_frame[span.region].push(self.item(Owner::Local(local), ty, span));
            }
        }
        for (index, block) in handler.blocks.iter().enumerate() {
            let Some(ty) = block.exit.as_timed().and_then(|timed| self.record_type(timed, &block.steps)) else {
                continue;
            };
            let (last, is_action) = (survey.exits[index], !ty.is_number());
            let before = block.steps.iter().rev().position(|step| step.callee().is_some()).filter(|_| is_action);
            let span = Span { first: last - before.map_or(0, |steps| steps as u32 + 1), ..survey.at(index, last) };
            in_instance[span.region].push(self.item(Owner::Record(index, ty), ty, span));
        }
        let mut rooms = Rooms {
            kept: vec![None; handler.locals.len()],
            frame_offsets: vec![0; handler.locals.len()],
            records: HashMap::new(),
            spans: survey.spans.clone(),
            regions: (0..regions.all.len()).map(|region| survey.seen_from_outside(region)).collect(),
            exits: survey.exits.clone(),
            reused_at: vec![0; if handler.blocks.iter().any(Block::is_marked) { handler.locals.len() } else { 0 }],
            returns,
        };
        for (items, cuts) in in_frame.iter_mut().zip(&cuts) {
            pack(items);
            note_reuse(items, cuts, &mut rooms.reused_at);
            for Item { owner, offset, .. } in items {
                if let Owner::Local(local) = *owner {
                    rooms.frame_offsets[local] = (*offset).min(1 << 30) as u32;
                }
            }
        }
        self.place_in_instance(&survey, in_instance, &mut rooms);
        Some(rooms)
    }

    fn place_in_instance(&mut self, survey: &Survey<'_>, mut items: Vec<Vec<Item>>, rooms: &mut Rooms) {
        for region in (1..items.len()).rev() {
            let ((size, align), span) = (pack(&mut items[region]), survey.seen_from_outside(region));
            items[span.region].push(Item { owner: Owner::Region(region), span, size, align, offset: 0 });
        }
        let ((size, align), origin) = (pack(&mut items[0]), survey.handler.origin);
        items.iter().for_each(|items| note_reuse(items, &[], &mut rooms.reused_at));
        let mut starts = vec![self.reserve_for_handler(size, align); items.len()];
        let first_member = self.members().len();
        for (region, item) in
            items.iter().enumerate().flat_map(|(region, items)| items.iter().map(move |item| (region, item)))
        {
            let offset = starts[region] + item.offset;
            match item.owner {
                Owner::Region(inner) => starts[inner] = offset,
                Owner::Local(local) => {
                    let (name, ty) = (&survey.handler.locals[local].name, survey.handler.locals[local].ty);
                    let name = if name.is_empty() { "(temporary)" } else { name };
                    rooms.kept[local] = Some(self.hidden_var_at(offset, name, ty, origin));
                }
                Owner::Record(block, ty) => {
                    let name = match survey.handler.blocks[block].exit.as_timed().map(|timed| &timed.kind) {
                        Some(Timing::Sleep | Timing::NextFrame(_)) => "(deadline)",
                        Some(Timing::Together) => "(tracks left)",
                        Some(Timing::Gone) => "(watch on an actor)",
                        _ => "(native action)",
                    };
                    rooms.records.insert(block, self.hidden_var_at(offset, name, ty, origin));
                }
            }
        }
        let members = first_member..self.members().len();
        self.overlay.iter_mut().for_each(|overlay| overlay.members.extend(members.clone()));
    }

    fn item(&self, owner: Owner, ty: Type, span: Span) -> Item {
        Item { owner, span, size: self.types[ty].size.max(1).into(), align: self.types[ty].align, offset: 0 }
    }

    fn record_type(&mut self, timed: &Timed, steps: &[Step]) -> Option<Type> {
        match timed.kind {
            Timing::Sleep | Timing::NextFrame(_) => timed.input.as_ref().map(|amount| amount.ty),
            Timing::Together => Some(Type::INT),
            Timing::Host(_) | Timing::Gone => {
                let start = steps.iter().rfind(|step| step.callee().is_some()).filter(|_| timed.kind != Timing::Gone);
                let bytes = ACTION_HEADER_BYTES
                    + ACTION_LINK_BYTES * start.map_or(1, |start| objects_given(start).count() as u32);
                Some(self.types.intern(Shape::Array { item: Type::LONG, count: bytes.div_ceil(8) }))
            }
            _ => None,
        }
    }

    fn refuse_alias(&mut self, handler: &Function, alias: LocalId) -> Option<Rooms> {
        let origin = handler.steps().find(|step| step.result == Some(alias)).map_or(handler.origin, |step| step.origin);
        let message = "a place that is found here is used after a wait, or in a track or `defer`";
        let error = self.report.error("place_across_wait", origin, message);
        error.help("keep the index in a `let` node, and find the place again there");
        None
    }
}

/// The objects whose destruction ends the native action that a call starts.
pub(super) fn objects_given(start: &Step) -> impl Iterator<Item = &Expr> {
    start.args.iter().filter(|arg| arg.ty == Type::OBJECT && arg.kind != Op::Place)
}

impl<'a> Survey<'a> {
    fn new(handler: &'a Function, regions: &'a Regions) -> Survey<'a> {
        let (mut exits, mut ends) = (Vec::new(), vec![0; regions.cleanups.len()]);
        let mut next = 1;
        for (block, place) in handler.blocks.iter().zip(&regions.places) {
            ends[place.cleanup] = next + block.steps.len() as u32;
            exits.push(ends[place.cleanup]);
            // The position at which flow leaves a wait is not that of the next block.
            next = ends[place.cleanup] + 1 + u32::from(block.exit.as_timed().is_some());
        }
        for (number, cleanup) in regions.cleanups.iter().enumerate().rev() {
            ends[cleanup.before_in_region] = ends[number].max(ends[cleanup.before_in_region]);
        }
        let count = handler.locals.len();
        Survey { handler, regions, exits, ends, spans: vec![None; count], roots: vec![None; count] }
    }

    fn at(&self, block: usize, position: u32) -> Span {
        Span { region: self.regions.places[block].region, first: position, last: position, is_shared: false }
    }

    fn seen_from_outside(&self, region: usize) -> Span {
        let region = self.regions.all[region];
        let first = self.exits[region.start];
        let last = if region.cleanup == 0 { first } else { self.ends[region.cleanup] };
        Span { region: region.outer, first, last, is_shared: true }
    }

    /// Notes every mention, and gives where each local that is a step's result gets it.
    fn visit_blocks(&mut self) -> HashMap<usize, Span> {
        let mut results = HashMap::new();
        for (index, block) in self.handler.blocks.iter().enumerate() {
            for (step, position) in block.steps.iter().zip(self.exits[index] - block.steps.len() as u32..) {
                let here = self.at(index, position);
                step.args.iter().for_each(|input| self.mention_all(input, here));
                let Some(result) = step.result else { continue };
                if step.kind == Action::Bind {
                    let root = step.args[0].root().as_local();
                    self.roots[result.0 as usize] = root.map(|root| self.roots[root.0 as usize].unwrap_or(root));
                }
                self.mention(result, here);
                results.insert(result.0 as usize, here);
            }
            // The host writes an action's result.
            let is_shared = block.exit.as_timed().is_some_and(|timed| matches!(timed.kind, Timing::Host(_)));
            let here = Span { is_shared, ..self.at(index, self.exits[index]) };
            block.exit.input().into_iter().for_each(|input| self.mention_all(input, here));
        }
        results
    }

    fn mention_all(&mut self, input: &Expr, here: Span) {
        input.visit(&mut |node| {
            let root = node.as_local().and_then(|local| self.roots[local.0 as usize]);
            node.as_local().into_iter().chain(root).for_each(|local| self.mention(local, here));
        });
    }

    fn mention(&mut self, local: LocalId, here: Span) {
        let mut spans = [self.spans[local.0 as usize].unwrap_or(here), here];
        while spans[0].region != spans[1].region {
            let [first, second] = spans.map(|span| self.regions.all[span.region].depth);
            let deeper = &mut spans[usize::from(second > first)];
            *deeper = self.seen_from_outside(deeper.region);
        }
        let [a, b] = spans;
        self.spans[local.0 as usize] = Some(Span {
            first: a.first.min(b.first),
            last: a.last.max(b.last),
            is_shared: a.is_shared || b.is_shared,
            ..a
        });
    }

    /// By region, the positions at which its flow may be set aside.
    fn cuts(&self) -> Vec<Vec<u32>> {
        let mut cuts = vec![Vec::new(); self.regions.all.len()];
        for ((block, place), &exit) in self.handler.blocks.iter().zip(&self.regions.places).zip(&self.exits) {
            cuts[place.region].extend(block.exit.as_timed().filter(|timed| timed.kind.is_cut()).map(|_| exit));
        }
        cuts
    }

    fn returns(&self) -> Returns {
        let start = |block: usize| self.exits[block] - self.handler.blocks[block].steps.len() as u32;
        // Flow leaves a wait after the wait's own position, so what the next pass needs lives across it.
        let leaves_at = |(block, &exit): (&Block, &u32)| exit + u32::from(block.exit.as_timed().is_some());
        let edges =
            self.handler.successors().into_iter().zip(self.handler.blocks.iter().zip(&self.exits).map(leaves_at));
        let edges = edges.flat_map(|(targets, from)| targets.into_iter().map(move |to| (from, start(to))));
        Returns::new(self.exits.last().map_or(0, |&last| last as usize + 2), edges)
    }
}

/// `items` have been packed, and all of their room is lost at each of `cuts`.
fn note_reuse(items: &[Item], cuts: &[u32], reused_at: &mut [u32]) {
    for (position, item) in items.iter().enumerate().filter(|_| !reused_at.is_empty()).collect::<Vec<_>>() {
        let Owner::Local(local) = item.owner else { continue };
        let overlaps = |later: &Item| later.offset < item.offset + item.size && item.offset < later.offset + later.size;
        let mut later = items[position + 1..].iter().enumerate();
        let next = later
            .find(|&(tried, later)| tried == MAX_ITEMS_TRIED || overlaps(later))
            .map(|(_, later)| later.span.first);
        let cut = cuts.get(cuts.partition_point(|&cut| cut < item.span.last));
        reused_at[local] = next.into_iter().chain(cut.copied()).min().unwrap_or(u32::MAX);
    }
}

/// Gives each item the lowest offset that it finds free, and gives the size and alignment of them all.
fn pack(items: &mut [Item]) -> (u64, u32) {
    items.sort_by_key(|item| (item.span.first, Reverse(item.align)));
    // The gaps by where they start. The last has no end.
    let (mut gaps, mut in_use, mut size) = (BTreeMap::from([(0, u64::MAX)]), BinaryHeap::new(), 0);
    for item in items.iter_mut().filter(|item| item.size > 0) {
        while let Some(&Reverse((last, mut start, end))) = in_use.peek()
            && last < item.span.first
        {
            in_use.pop();
            let end = gaps.remove(&end).unwrap_or(end);
            if let Some((&before, _)) = gaps.range(..start).next_back().filter(|(_, end)| **end == start) {
                start = before;
            }
            gaps.insert(start, end);
        }
        let aligned = |start: u64| start.next_multiple_of(item.align.into());
        let mut tried = gaps.iter().take(MAX_GAPS_TRIED).chain(gaps.last_key_value());
        let (&start, &end) = tried.find(|&(&start, &end)| aligned(start) + item.size <= end).unwrap_or((&0, &0));
        item.offset = aligned(start);
        gaps.remove(&start);
        gaps.extend(
            [(start, item.offset), (item.offset + item.size, end)].into_iter().filter(|(start, end)| start < end),
        );
        in_use.push(Reverse((item.span.last, item.offset, item.offset + item.size)));
        size = size.max(item.offset + item.size);
    }
    (size, items.iter().map(|item| item.align).max().unwrap_or(1))
}
