//! Where the names of a machine's marks are, once its locals have their rooms.

use super::machine::Machine;
use super::member_of;
use super::rooms::Span;
use super::writer::Writer;
use crate::ir::{Edge, Expr, Home, LocalId, LocalKind, Named, Op, Types};

impl Machine<'_> {
    /// `fields` are those of its event that are copied, each with its copy.
    pub(super) fn settle_marks(&mut self, fields: &[(Expr, LocalId)], types: &Types) {
        let (mut blocks, resume_point) = (std::mem::take(&mut self.handler.blocks), member_of(&self.root().point));
        for (index, block) in blocks.iter_mut().enumerate() {
            let (exit, is_timed) = (self.rooms.exits[index], block.exit.as_timed().is_some());
            let (region, first) = (self.regions.places[index].region, exit - block.steps.len() as u32);
            let marked = Vec::from_iter(
                block.steps.iter().zip(first..).filter(|(step, _)| !step.marks.is_empty()).map(|(_, at)| at),
            );
            let last_unmarked =
                exit - u32::from(block.exit.input().is_none() || block.marks.iter().any(|mark| mark.edge.is_none()));
            for (marks, position) in
                block.steps.iter_mut().map(|step| &mut step.marks).chain([&mut block.marks]).zip(first..)
            {
                let statement_end =
                    marked.get(marked.partition_point(|&at| at <= position)).map_or(last_unmarked, |next| next - 1);
                for mark in marks {
                    let has_waited = is_timed && mark.edge.is_some();
                    let position = position + u32::from(has_waited);
                    let here = Span { region, first: position - 1, last: position, is_shared: has_waited };
                    mark.resume_point = Some(resume_point);
                    for named in mark.names_mut() {
                        move_to_copy(named, fields, types);
                        self.settle(named, here, statement_end);
                    }
                }
            }
        }
        self.handler.blocks = blocks;
    }

    /// Passes the marks on one edge of a block's timed exit.
    pub(super) fn pass_marks(&self, out: &mut Writer, block: usize, edge: Edge) {
        out.add_marks(self.handler.blocks[block].marks_on(Some(edge)));
    }

    /// A local has its room until another takes it, and one in the frame only in its own region's flow.
    fn settle(&self, named: &mut Named, mut here: Span, statement_end: u32) {
        let Home::Local(local) = named.home else { return };
        named.home = Home::Gone;
        let Some(span) = self.rooms.spans[local.0 as usize] else { return };
        while here.region != span.region && here.region != 0 {
            here = self.rooms.regions[here.region];
        }
        if here.region != span.region || span.first > here.first {
            return;
        }
        // A loop that it was set before may come back here from further on. So may an inner region, at any time.
        let (reused_at, reach) =
            (self.rooms.reused_at[local.0 as usize], self.rooms.returns.stretched(span.first, here.last));
        if span.last < here.last && reused_at < reach.saturating_add(here.is_shared.into()) {
            return;
        }
        named.is_fleeting = span.last < statement_end && reused_at <= statement_end;
        match &self.rooms.kept[local.0 as usize] {
            Some(kept) => named.move_to(kept),
            None if here.is_shared || self.handler.local(local).kind == LocalKind::Alias => {}
            None => {
                (named.home, named.offset) = (Home::Frame, named.offset + self.rooms.frame_offsets[local.0 as usize])
            }
        }
    }
}

fn move_to_copy(named: &mut Named, fields: &[(Expr, LocalId)], types: &Types) {
    if matches!(named.home, Home::Local(LocalId(0))) {
        let within = |(field, copy): &(Expr, LocalId)| {
            let Op::Field(start) = field.kind else { return None };
            let offset = named.offset.checked_sub(start)?;
            (offset + types[named.ty].size <= types[field.ty].size).then_some((Home::Local(*copy), offset))
        };
        (named.home, named.offset) = fields.iter().find_map(within).unwrap_or((Home::Gone, 0));
    }
}
