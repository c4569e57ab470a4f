//! The scripts that scenes place on objects, as data. A game that starts no scene links none of this.

use super::manifest::{Address, Manifest};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    /// The path of its file in the project.
    pub name: String,
    pub placements: Vec<Placement>,
    /// The texts of the names in their params.
    pub names: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Placement {
    pub on: Address,
    pub script: String,
    /// How many earlier placements put the same script on the same object.
    pub repeat: u32,
    /// Those that are not left to their defaults.
    pub params: Vec<Given>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub name: String,
    /// The rest of the value is zeros.
    pub start: Vec<u8>,
    /// Each with its offset in the value.
    pub objects: Vec<(u32, Address)>,
}

impl Scene {
    pub fn encode(scenes: &[Scene]) -> Vec<u8> {
        postcard::to_allocvec(scenes).unwrap_or_default()
    }
}

impl Manifest {
    pub fn scenes(&self) -> Vec<Scene> {
        postcard::from_bytes(&self.scenes).unwrap_or_default()
    }
}
