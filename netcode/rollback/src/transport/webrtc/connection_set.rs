//! The connection in use to one remote, and the attempts to make or replace it.
//!
//! The host makes every call and takes the first attempt that opens. The other end follows: it
//! takes a newer attempt when the host's data first arrives on it.

use super::connection::{Connection, Outgoing};
use std::collections::BTreeMap;
use std::time::Duration;
use tokio::time::Instant;

/// Each lost handshake packet costs a second or more, so a fresh attempt often overtakes an old one.
const MAX_ATTEMPTS: usize = 4;
const ATTEMPT_LIMIT: Duration = Duration::from_secs(12);

#[derive(Default)]
pub(super) struct ConnectionSet {
    in_use: Option<(u32, Connection)>,
    attempts: BTreeMap<u32, Connection>,
    /// Attempts up to this number have been seen, so a late signal cannot revive one.
    newest_attempt: u32,
    attempted_at: Option<Instant>,
    tries_since_it_worked: u32,
    pub has_connected: bool,
}

impl ConnectionSet {
    pub fn is_new_attempt(&self, attempt: u32) -> bool {
        attempt > self.newest_attempt
    }

    pub fn attempted_within(&self, interval: Duration) -> bool {
        self.attempted_at.is_some_and(|at| at.elapsed() < interval)
    }

    /// Counts an attempt, even one that this machine cannot make.
    pub fn note_try(&mut self) {
        self.attempted_at = Some(Instant::now());
        self.tries_since_it_worked += 1;
    }

    pub fn tries_since_it_worked(&self) -> u32 {
        self.tries_since_it_worked
    }

    pub fn add(&mut self, attempt: u32, connection: Connection) {
        self.newest_attempt = attempt;
        self.attempts.insert(attempt, connection);
        if self.attempts.len() > MAX_ATTEMPTS {
            self.attempts.pop_first();
        }
    }

    pub fn get_mut(&mut self, attempt: u32) -> Option<&mut Connection> {
        match &mut self.in_use {
            Some((in_use, connection)) if *in_use == attempt => Some(connection),
            _ => self.attempts.get_mut(&attempt),
        }
    }

    /// Puts an attempt into use, and gives true if it was not already. It closes the older ones,
    /// and the newer ones too if this end is the one that chooses.
    pub fn adopt(&mut self, attempt: u32, choosing: bool) -> bool {
        let Some(connection) = self.attempts.remove(&attempt) else { return false };
        self.attempts.retain(|other, _| *other > attempt && !choosing);
        (self.in_use, self.has_connected) = (Some((attempt, connection)), true);
        // The host has yet to find out whether it works, and must not call again meanwhile.
        self.attempted_at = self.attempted_at.map(|at| if choosing { Instant::now() } else { at });
        true
    }

    pub fn is_connected(&self) -> bool {
        self.in_use.is_some()
    }

    pub fn set_relayed(&mut self, attempt: u32, relayed: bool) {
        if let Some(connection) = self.get_mut(attempt) {
            connection.relayed = relayed;
        }
    }

    pub fn is_using(&self, attempt: u32) -> bool {
        self.in_use.as_ref().is_some_and(|(in_use, _)| *in_use == attempt)
    }

    pub fn remove(&mut self, attempt: u32) {
        self.attempts.remove(&attempt);
        self.in_use.take_if(|(in_use, _)| *in_use == attempt);
    }

    pub fn is_relayed(&self) -> bool {
        self.in_use.as_ref().is_some_and(|(_, connection)| connection.relayed)
    }

    pub fn call_again_at_once(&mut self) {
        self.attempted_at = None;
    }

    pub fn drop_attempts(&mut self) {
        self.attempts.clear();
        self.tries_since_it_worked = 0;
    }

    pub fn drop_stale_attempts(&mut self) {
        self.attempts.retain(|_, connection| connection.started_at.elapsed() < ATTEMPT_LIMIT);
    }

    pub fn has_attempts(&self) -> bool {
        !self.attempts.is_empty()
    }

    pub fn is_idle(&self) -> bool {
        self.in_use.is_none() && self.attempts.is_empty()
    }

    pub fn send(&self, outgoing: Outgoing) {
        if let Some((_, connection)) = &self.in_use {
            connection.send(outgoing);
        }
    }
}
