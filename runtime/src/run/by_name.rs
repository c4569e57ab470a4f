//! Tables by name. They share one hash map's code, and leave SipHash out, which keeps the runtime small.

use crate::value::Name;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type SmallMap<K, V> = HashMap<K, V, BuildHasherDefault<NameHasher>>;

pub(crate) struct NameHasher(Name);

/// A name keeps its position once it has had a value.
pub(crate) struct ByName<V> {
    positions: SmallMap<String, usize>,
    values: Vec<Option<V>>,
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

    fn finish(&self) -> u64 {
        self.0.0 ^ self.0.0 >> 32
    }
}

impl<V> Default for ByName<V> {
    fn default() -> ByName<V> {
        ByName { positions: SmallMap::default(), values: Vec::new() }
    }
}

impl<V> ByName<V> {
    pub fn get(&self, name: &str) -> Option<&V> {
        self.values[*self.positions.get(name)?].as_ref()
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = (&str, &V)> {
        self.positions.iter().filter_map(|(name, &position)| Some((name.as_str(), self.values[position].as_ref()?)))
    }

    pub fn entry(&mut self, name: &str) -> &mut Option<V> {
        let position = *self.positions.entry(name.into()).or_insert(self.values.len());
        self.values.resize_with(self.positions.len(), || None);
        &mut self.values[position]
    }
}
