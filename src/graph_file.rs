//! A graph as a source file: its document, and origins for its nodes and pins.
//!
//! An origin starts where its node's entry does, so that it has a line as any other. Its length says what is meant:
//! 0 is no node, 1 the node, and each length after that one of the node's pins.

use crate::document::{Document, Unreadable, read};
use crate::nodes::{Node, Wiring};
use crate::source::Origin;

#[derive(Debug)]
pub(crate) struct GraphFile {
    pub document: Document,
    /// In the order of their ids.
    entries: Vec<Entry>,
    by_start: Vec<usize>,
}

#[derive(Debug)]
struct Entry {
    id: String,
    start: u32,
    /// Sorted.
    pins: Vec<String>,
}

/// What an origin in a graph stands for.
#[derive(Clone, Copy)]
pub(crate) struct Blamed<'a> {
    pub document: &'a Document,
    pub node: &'a str,
    pub pin: Option<&'a str>,
}

impl GraphFile {
    pub fn read(text: &str) -> Result<GraphFile, Unreadable> {
        let (document, starts) = read(text)?;
        let wiring = Wiring::new(&document);
        let entry = |(node, start): (&Node<'_>, u32)| {
            let links = [&node.outputs, &node.entrances, &node.exits].into_iter().flatten().map(|link| link.pin);
            let fixed = node.kind.into_iter().flat_map(|kind| kind.inputs.names()).map(|pin| pin as &str);
            let pins = links.chain(fixed).chain(node.given_inputs()).chain(node.listed_exits());
            Entry { id: node.id.into(), start, pins: pins.map(String::from).collect() }
        };
        let mut entries: Vec<Entry> = wiring.nodes.iter().zip(starts).map(entry).collect();
        for end in wiring.dangling.iter().flat_map(|wire| [&wire.from, &wire.to]) {
            wiring.number(&end.node).into_iter().for_each(|node| entries[node].pins.push(end.name.clone()));
        }
        for entry in &mut entries {
            entry.pins.sort_unstable();
            entry.pins.dedup();
        }
        let mut by_start: Vec<usize> = (0..entries.len()).collect();
        by_start.sort_by_key(|&node| entries[node].start);
        Ok(GraphFile { document, entries, by_start })
    }

    /// A pin that the node has no word of stands for the node.
    pub fn origin(&self, file: u32, node: usize, pin: &str) -> Origin {
        let Entry { start, pins, .. } = &self.entries[node];
        let length = pins.binary_search_by(|other| other.as_str().cmp(pin)).map_or(1, |position| position as u32 + 2);
        Origin::new(file, *start, start + length)
    }

    pub fn blamed(&self, origin: Origin) -> Option<Blamed<'_>> {
        let found = self.by_start.binary_search_by_key(&origin.start, |&node| self.entries[node].start).ok()?;
        let (entry, length) = (&self.entries[self.by_start[found]], origin.end - origin.start);
        let pin = length.checked_sub(2).and_then(|position| entry.pins.get(position as usize));
        (length > 0).then_some(Blamed { document: &self.document, node: &entry.id, pin: pin.map(String::as_str) })
    }
}

impl std::fmt::Display for Blamed<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.document.describe(self.node))?;
        self.pin.map_or(Ok(()), |pin| write!(out, ", pin `{pin}`"))
    }
}
