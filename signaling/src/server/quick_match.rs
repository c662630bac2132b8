//! Strangers waiting for a partner of the same version, in order of arrival.

use std::collections::HashMap;

use matchbox_protocol::PeerId;

use super::room::Client;
use super::route::Seeker;

/// Bounds the cost of a match. A line holds only clients who all refuse one another, so it is
/// short, and a full one still serves anybody who suits one of them.
const MAX_WAITING_PER_VERSION: usize = 256;

pub struct Waiter {
    pub client: Client,
    pub seeker: Seeker,
}

#[derive(Default)]
pub struct QuickMatch {
    lines: HashMap<String, Vec<Waiter>>,
}

impl QuickMatch {
    pub fn clients(&self) -> impl Iterator<Item = &Client> {
        self.lines.values().flatten().map(|waiter| &waiter.client)
    }

    pub fn waiting(&self) -> usize {
        self.lines.values().map(Vec::len).sum()
    }

    pub fn take_partner(&mut self, seeker: &Seeker) -> Option<Waiter> {
        let accepts = |a: &Seeker, b: &Seeker| a.tag != b.tag && !a.avoid.contains(&b.tag);
        self.take_first(&seeker.version, |waiter| {
            accepts(seeker, &waiter.seeker) && accepts(&waiter.seeker, seeker)
        })
    }

    pub fn is_full(&self, version: &str) -> bool {
        (self.lines.get(version)).is_some_and(|line| line.len() >= MAX_WAITING_PER_VERSION)
    }

    pub fn wait(&mut self, waiter: Waiter) {
        let version = waiter.seeker.version.clone();
        self.lines.entry(version).or_default().push(waiter);
    }

    /// None if that connection has already been matched.
    pub fn remove(&mut self, version: &str, id: PeerId) -> Option<Client> {
        let waiter = self.take_first(version, |waiter| waiter.client.id == id)?;
        Some(waiter.client)
    }

    fn take_first(&mut self, version: &str, wanted: impl Fn(&Waiter) -> bool) -> Option<Waiter> {
        let line = self.lines.get_mut(version)?;
        let waiter = line.remove(line.iter().position(wanted)?);
        if line.is_empty() {
            self.lines.remove(version);
        }
        Some(waiter)
    }
}
