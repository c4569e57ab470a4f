//! Merging documents three ways. An edit of either side is in the result, or in that side of one of its conflicts.

use super::conflict::{Entry, Spot};
use super::lists::{NAMED_LISTS, merge_lists};
use super::values::{Three, merge_objects, pick};
use super::{Carries, Conflict, Document, Object, Pin, REFERENCES, Wire, id_for, inline_value, one_line, text};
use petgraph::unionfind::UnionFind;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const BASE: usize = 0;
const OURS: usize = 1;
const THEIRS: usize = 2;
const SIDE_NAMES: [&str; 3] = ["the base", "ours", "theirs"];

/// A pin that takes one wire.
type Socket<'a> = (Carries, &'a Pin);

struct Merger<'a> {
    sides: Three<&'a Document>,
    sockets: BTreeMap<Socket<'a>, Three<Vec<&'a Wire>>>,
    /// The fields and places of each new conflict, and all those places together.
    conflicts: Vec<(Value, BTreeSet<Spot>)>,
    disputed: BTreeSet<Spot>,
    merged: Document,
}

/// Wherever the result has a conflict, its nodes and wires are ours.
pub(crate) fn merge(base: &Document, ours: &Document, theirs: &Document) -> Document {
    let sides = [base, ours, theirs];
    let mut merger = Merger {
        sides,
        sockets: BTreeMap::new(),
        conflicts: Vec::new(),
        disputed: BTreeSet::new(),
        merged: Document::default(),
    };
    for (side, document) in sides.iter().enumerate() {
        for wire in document.wires.keys() {
            merger.sockets.entry((wire.carries, wire.single_end())).or_default()[side].push(wire);
        }
    }
    let disputes = merger.merge_all();
    merger.dispute_deletions(OURS, THEIRS);
    merger.dispute_deletions(THEIRS, OURS);
    merger.dispute_sockets();
    disputes.into_iter().for_each(|spot| merger.dispute_value(spot));
    merger.finish()
}

impl<'a> Merger<'a> {
    /// Takes each change that only one side made, and gives the values that both changed.
    fn merge_all(&mut self) -> Vec<Spot> {
        let (sides, merged, mut paths) = (self.sides, &mut self.merged, Vec::new());
        merged.unknown = merge_objects(sides.map(|side| Some(&side.unknown)), &[], &mut paths);
        let mut disputes: Vec<Spot> = paths.drain(..).map(Spot::Unknown).collect();
        for (id, conflicts) in side_by_side(sides.map(|side| &side.conflicts)) {
            let conflict = pick(conflicts).unwrap_or(conflicts[OURS].or(conflicts[THEIRS]));
            merged.conflicts.extend(conflict.map(|conflict| (id.clone(), conflict.clone())));
        }
        for (id, nodes) in side_by_side(sides.map(|side| &side.nodes)) {
            merged.nodes.extend(merge_entry(nodes, &mut paths).map(|node| (id.clone(), node)));
            disputes.extend(paths.drain(..).map(|keys| Spot::Node(id.clone(), keys)));
        }
        for (wire, fields) in side_by_side(sides.map(|side| &side.wires)) {
            merged.wires.extend(merge_entry(fields, &mut paths).map(|fields| (wire.clone(), fields)));
            let is_removed_and_changed = pick(fields).is_none() && fields[OURS].zip(fields[THEIRS]).is_none();
            if !std::mem::take(&mut paths).is_empty() || is_removed_and_changed {
                disputes.push(Spot::Wire(wire.clone()));
            }
        }
        for (id, places) in side_by_side(sides.map(|side| &side.layout)) {
            let is_deleted = sides[BASE].nodes.contains_key(id) && !merged.nodes.contains_key(id);
            merged.layout.extend(merge_place(places).filter(|_| !is_deleted).map(|place| (id.clone(), place)));
        }
        disputes
    }

    /// Nodes that one side deleted and the other changed or came to use. Those that are joined go together.
    fn dispute_deletions(&mut self, deleter: usize, keeper: usize) {
        let (base, kept) = (self.sides[BASE], self.sides[keeper]);
        let is_deleted = |id: &&String| base.nodes.contains_key(*id) && !self.sides[deleter].nodes.contains_key(*id);
        let deleted: Vec<&'a String> = kept.nodes.keys().filter(is_deleted).collect();
        let number = |id: &str| deleted.binary_search_by(|other| other.as_str().cmp(id)).ok();
        let (mut groups, mut wanted) = (UnionFind::<usize>::new(deleted.len()), BTreeMap::new());
        let mut spots: Vec<Vec<Spot>> =
            deleted.iter().map(|&id| vec![Spot::Node(id.clone(), Vec::new()), Spot::Layout(id.clone())]).collect();
        for (id, node) in &kept.nodes {
            let (own, before) = (number(id), base.nodes.get(id));
            wanted.extend(own.filter(|_| before != Some(node)).map(|own| (own, "changed it".to_owned())));
            for (key, other) in REFERENCES.into_iter().filter_map(|key| Some((key, number(text(node, key)?)?))) {
                own.into_iter().for_each(|own| _ = groups.union(own, other));
                if before.and_then(|before| before.get(key)) != node.get(key) {
                    wanted.entry(other).or_insert_with(|| format!("uses it in {}", kept.describe(id)));
                }
            }
        }
        for (socket, wires) in &self.sockets {
            let mut touched = None;
            for &wire in &wires[keeper] {
                for end in [&wire.from, &wire.to].into_iter().filter_map(|end| number(&end.node)) {
                    groups.union(*touched.get_or_insert(end), end);
                    if base.wires.get(wire) != kept.wires.get(wire) {
                        wanted.entry(end).or_insert_with(|| format!("wired `{}` to `{}`", wire.from, wire.to));
                    }
                }
            }
            // The deleter's wires to the same pin must go if the nodes come back.
            touched.into_iter().for_each(|node| spots[node].extend(self.spots_of(*socket)));
        }
        let mut by_group = BTreeMap::<usize, (Vec<Spot>, usize)>::new();
        for (node, spots) in spots.into_iter().enumerate() {
            let (all, count) = by_group.entry(groups.find_mut(node)).or_default();
            all.extend(spots);
            *count += 1;
        }
        for (node, deed) in wanted {
            let Some((spots, count)) = by_group.remove(&groups.find_mut(node)) else { continue };
            let others = if count > 1 { format!(", with {} more joined to it", count - 1) } else { String::new() };
            let (deleter, keeper, node) = (SIDE_NAMES[deleter], SIDE_NAMES[keeper], deleted[node]);
            let about = format!("{deleter} deleted {}{others}; {keeper} {deed}", kept.describe(node));
            self.add_conflict(json!({"kind": "deleted", "about": about, "node": node}), spots);
        }
    }

    /// Pins that the sides wired differently, or that one wired and the other gave a value, which the wire would hide.
    fn dispute_sockets(&mut self) {
        let sockets: Vec<Socket<'a>> = self.sockets.keys().copied().collect();
        for socket @ (carries, pin) in sockets {
            let (wires, values) = (&self.sockets[&socket], self.sides.map(|side| socket_value(side, socket)));
            let hides = |wirer: usize, setter: usize| {
                let is_newly_wired =
                    !wires[wirer].is_empty() && wires[wirer] != wires[BASE] && wires[wirer] != wires[setter];
                is_newly_wired
                    && values[setter].is_some()
                    && values[setter] != values[BASE]
                    && values[setter] != values[wirer]
            };
            if pick(wires.each_ref()).is_some() && !hides(OURS, THEIRS) && !hides(THEIRS, OURS) {
                continue;
            }
            let has = |side: usize| match (wires[side].first(), values[side]) {
                (Some(wire), _) if carries == Carries::Flow => format!("a wire to `{}`", wire.to),
                (Some(wire), _) => format!("a wire from `{}`", wire.from),
                (None, Some(value)) => one_line(value),
                (None, None) => "no wire".into(),
            };
            let (node, spots) = (self.describe(&pin.node), self.spots_of(socket));
            let about = format!("pin `{}` of {node} has {} in ours and {} in theirs", pin.name, has(OURS), has(THEIRS));
            if !spots.iter().all(|spot| self.disputed.contains(spot)) {
                self.add_conflict(json!({"kind": "wires", "about": about, "node": pin.node, "pin": pin.name}), spots);
            }
        }
    }

    fn dispute_value(&mut self, spot: Spot) {
        let (what, node, pin) = match &spot {
            _ if self.disputed.contains(&spot) => return,
            Spot::Node(id, keys) => match &keys[..] {
                [values, pin] if values == "values" => {
                    (format!("pin `{pin}` of {}", self.describe(id)), Some(id), Some(pin))
                }
                _ => (format!("`{}` of {}", keys.join("."), self.describe(id)), Some(id), None),
            },
            Spot::Wire(wire) => (format!("the wire from `{}` to `{}`", wire.from, wire.to), Some(&wire.to.node), None),
            Spot::Unknown(keys) => (format!("the field `{}`", keys.join(".")), None, None),
            Spot::Layout(_) => return,
        };
        let [ours, theirs] =
            [OURS, THEIRS].map(|side| self.sides[side].entry(&spot).value.as_ref().map_or("gone".into(), one_line));
        let about = format!("{what} is {ours} in ours and {theirs} in theirs");
        let spots = match &spot {
            // The side that removed a wire may have put another in its place.
            Spot::Wire(wire) => self.spots_of((wire.carries, wire.single_end())),
            _ => vec![spot.clone()],
        };
        self.add_conflict(json!({"kind": "value", "about": about, "node": node, "pin": pin}), spots);
    }

    /// Every wire that any side has at a pin, and the value that stands on it.
    fn spots_of(&self, socket @ (_, pin): Socket<'_>) -> Vec<Spot> {
        let sockets: &BTreeMap<Socket<'_>, _> = &self.sockets;
        let wires = sockets[&socket].iter().flatten().map(|&wire| Spot::Wire(wire.clone()));
        let has_value = self.sides.iter().any(|side| socket_value(side, socket).is_some());
        let is_everywhere = self.sides[OURS..].iter().all(|side| side.nodes.contains_key(&pin.node));
        let value = Spot::Node(pin.node.clone(), vec!["values".into(), pin.name.clone()]);
        wires.chain((has_value && is_everywhere).then_some(value)).collect()
    }

    fn describe(&self, id: &str) -> String {
        self.sides[if self.sides[OURS].nodes.contains_key(id) { OURS } else { THEIRS }].describe(id)
    }

    fn add_conflict(&mut self, fields: Value, spots: Vec<Spot>) {
        self.disputed.extend(spots.iter().cloned());
        self.conflicts.push((fields, spots.into_iter().collect()));
    }

    fn finish(mut self) -> Document {
        for (fields, spots) in std::mem::take(&mut self.conflicts) {
            let [ours, theirs]: [Vec<Entry>; 2] =
                [OURS, THEIRS].map(|side| spots.iter().map(|spot| self.entry(side, spot)).collect());
            ours.iter().for_each(|entry| self.merged.set(entry));
            let fields = fields.as_object().cloned().into_iter().flatten().filter(|(_, value)| !value.is_null());
            let conflict = Conflict { ours, theirs, fields: fields.collect() };
            let mut id = id_for(conflict.about())[..6].to_owned();
            while self.merged.conflicts.contains_key(&id) {
                id = id_for(&format!("{id}{}", self.merged.conflicts.len()))[..6].to_owned();
            }
            self.merged.conflicts.insert(id, conflict);
        }
        self.merged
    }

    /// What a side has at a place, except that no wire outlives a node whose deletion is not in dispute, and that a
    /// list keeps the other side's independent edits.
    fn entry(&self, side: usize, spot: &Spot) -> Entry {
        let is_gone = |pin: &Pin| {
            let is_deleted =
                self.sides[side].nodes.contains_key(&pin.node) && !self.merged.nodes.contains_key(&pin.node);
            is_deleted && !self.disputed.contains(&Spot::Node(pin.node.clone(), Vec::new()))
        };
        match spot {
            Spot::Wire(wire) if is_gone(&wire.from) || is_gone(&wire.to) => Entry { at: spot.clone(), value: None },
            Spot::Node(_, keys) if matches!(&keys[..], [key] if NAMED_LISTS.contains(&key.as_str())) => {
                let lists = [BASE, side, OURS + THEIRS - side].map(|side| self.sides[side].entry(spot).value);
                let merged = merge_lists(lists.each_ref().map(Option::as_ref));
                Entry { at: spot.clone(), value: merged.map(|merged| merged.list).or_else(|| lists[1].clone()) }
            }
            _ => self.sides[side].entry(spot),
        }
    }
}

fn side_by_side<Key: Ord, Item>(maps: Three<&BTreeMap<Key, Item>>) -> BTreeMap<&Key, Three<Option<&Item>>> {
    let mut all = BTreeMap::new();
    for (side, map) in maps.into_iter().enumerate() {
        map.iter().for_each(|(key, item)| all.entry(key).or_insert([None; 3])[side] = Some(item));
    }
    all
}

/// A node or a wire. One that a side deleted is gone.
fn merge_entry(entries: Three<Option<&Object>>, disputes: &mut Vec<Vec<String>>) -> Option<Object> {
    let both = || entries[OURS].zip(entries[THEIRS]).map(|_| merge_objects(entries, &[], disputes));
    pick(entries).map_or_else(both, Option::<&Object>::cloned)
}

/// Where both sides moved a node, it stays where ours put it.
fn merge_place(places: Three<Option<&Object>>) -> Option<Object> {
    let Some(mut place) = merge_entry(places, &mut Vec::new()) else {
        return pick(places).unwrap_or(places[OURS].or(places[THEIRS])).cloned();
    };
    let positions = places.map(|place| ["x", "y"].map(|axis| place?.get(axis)));
    let position = ["x", "y"].into_iter().zip(pick(positions).unwrap_or(positions[OURS]));
    place.extend(position.filter_map(|(axis, value)| Some((axis.to_owned(), value?.clone()))));
    Some(place)
}

fn socket_value<'a>(document: &'a Document, (carries, pin): Socket<'_>) -> Option<&'a Value> {
    inline_value(document.nodes.get(&pin.node).filter(|_| carries == Carries::Data)?, &pin.name)
}
