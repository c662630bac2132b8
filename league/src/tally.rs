//! How many of something each holder has at once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

pub struct Tally<K>(Arc<Mutex<HashMap<K, u32>>>);

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

/// Counts until it is dropped.
pub struct Counted<K: Eq + Hash> {
    tally: Tally<K>,
    holder: K,
}

impl<K: Eq + Hash + Clone> Tally<K> {
    /// `None` if the holder is at the limit.
    pub fn add(&self, holder: K, limit: u32) -> Option<Counted<K>> {
        let mut counts = self.0.lock().expect("nothing panics under this lock");
        (counts.get(&holder).copied().unwrap_or(0) < limit).then(|| {
            *counts.entry(holder.clone()).or_default() += 1;
            Counted { tally: Self(self.0.clone()), holder }
        })
    }
}

impl<K: Eq + Hash> Drop for Counted<K> {
    fn drop(&mut self) {
        let mut counts = self.tally.0.lock().expect("nothing panics under this lock");
        let count = counts.get_mut(&self.holder).expect("it was counted");
        *count -= 1;
        if *count == 0 {
            counts.remove(&self.holder);
        }
    }
}
