//! Tables by name. They share one hash map's code, and leave SipHash out, which keeps the runtime small.

use crate::value::Name;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type SmallMap<K, V> = HashMap<K, V, BuildHasherDefault<NameHasher>>;

pub(crate) struct NameHasher(Name);

/// A name keeps its position once it has had a value.
pub(crate) struct ByName<V> {
    names: Names,
    values: Vec<Option<V>>,
}

/// Texts by their hash. One whose hash is taken has the next that is free.
#[derive(Default)]
pub(crate) struct Names {
    positions: SmallMap<u64, usize>,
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
    pub fn text_of(&self, name: Name) -> Option<&str> {
        Some(&self.texts[*self.positions.get(&name.0)?])
    }

    /// Gives its position.
    pub fn add(&mut self, text: &str) -> usize {
        self.find(text).unwrap_or_else(|free| {
            self.positions.insert(free, self.texts.len());
            self.texts.push(text.into());
            self.texts.len() - 1
        })
    }

    fn find(&self, text: &str) -> Result<usize, u64> {
        let mut hash = Name::new(text).0;
        loop {
            match *self.positions.get(&hash).ok_or(hash)? {
                position if self.texts[position] == text => return Ok(position),
                _ => hash = hash.wrapping_add(1),
            }
        }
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
