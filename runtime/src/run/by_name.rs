//! Tables by name. A game that only loads and runs links no `HashMap`, and none links SipHash, which keeps the runtime small.

use crate::value::Name;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

pub(crate) type SmallMap<K, V> = HashMap<K, V, BuildHasherDefault<NameHasher>>;

pub(crate) struct NameHasher(Name);

/// A name keeps its position once it has had a value.
pub(crate) struct ByName<V> {
    names: Names,
    values: Vec<Option<V>>,
}

/// Texts by their hash. One whose slot is taken has the next that is free, and half are always free.
#[derive(Default)]
pub(crate) struct Names {
    slots: Vec<Option<(Name, usize)>>,
    pub texts: Vec<String>,
}

impl Default for NameHasher {
    fn default() -> NameHasher {
        NameHasher(Name::new(""))
    }
}

impl Hasher for NameHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |name, &byte| name.followed_by(byte));
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = Name((self.0.0 ^ number).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    }

    fn finish(&self) -> u64 {
        self.0.0 ^ self.0.0 >> 32
    }
}

impl Names {
    /// Of two texts with one hash, it is the earlier.
    pub fn text_of(&self, name: Name) -> Option<&str> {
        Some(&self.texts[self.probe(name, None).ok()?])
    }

    /// Gives its position.
    pub fn add(&mut self, text: &str) -> usize {
        self.find(text).unwrap_or_else(|_| {
            let mut first_unplaced = self.texts.len();
            self.texts.push(text.into());
            if self.slots.len() < 2 * self.texts.len() {
                (self.slots, first_unplaced) = (vec![None; (4 * self.texts.len()).next_power_of_two()], 0);
            }
            for (position, text) in self.texts.iter().enumerate().skip(first_unplaced) {
                if let Err(free) = self.find(text) {
                    self.slots[free] = Some((Name::new(text), position));
                }
            }
            self.texts.len() - 1
        })
    }

    fn find(&self, text: &str) -> Result<usize, usize> {
        self.probe(Name::new(text), Some(text))
    }

    /// The position of the text, or else the slot for it.
    fn probe(&self, name: Name, text: Option<&str>) -> Result<usize, usize> {
        let mask = self.slots.len().saturating_sub(1);
        let mut slot = BuildHasherDefault::<NameHasher>::new().hash_one(name.0) as usize & mask;
        while let Some(&Some((own, position))) = self.slots.get(slot) {
            if own == name && text.is_none_or(|text| self.texts[position] == text) {
                return Ok(position);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }
}

impl<V> Default for ByName<V> {
    fn default() -> ByName<V> {
        ByName { names: Names::default(), values: Vec::new() }
    }
}

impl<V> ByName<V> {
    pub fn get(&self, name: &str) -> Option<&V> {
        self.values[self.names.find(name).ok()?].as_ref()
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &V)> {
        self.names.texts.iter().zip(&self.values).filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
    }

    pub fn entry(&mut self, name: &str) -> &mut Option<V> {
        let position = self.names.add(name);
        self.values.resize_with(self.names.texts.len(), || None);
        &mut self.values[position]
    }
}
