//! The shipped configuration of the programs that stand beside our server.

use super::{World, in_repository};
use std::fs;

impl World {
    /// Copies a file of `signaling/deploy` here, replacing each old text with its new one.
    pub fn deploy(&self, name: &str, edits: &[(&str, &str)]) {
        let shipped = fs::read_to_string(in_repository("signaling/deploy").join(name)).unwrap();
        let edited = edits.iter().fold(shipped, |text, (old, new)| {
            assert!(text.contains(old), "{name} no longer has {old:?}");
            text.replace(old, new)
        });
        fs::write(self.path(name), edited).unwrap();
    }
}
