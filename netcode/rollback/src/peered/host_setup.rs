//! The host's game, as the host offers it and as the guest receives it.

use super::messages::{Message, Outbox};
use crate::error::ConnectError;
use crate::game::{Game, accept_setup};
use crate::game_checks::{read_back, write_setup};
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_64;

/// Building and showing a setup takes time, so a guest rests this long after each...
const REST: Duration = Duration::from_millis(100);
/// ...and this long again for each of its bytes. Of those that come meanwhile, it builds the last.
const REST_A_BYTE: Duration = Duration::from_micros(20);
const MAX_REST: Duration = Duration::from_secs(10);

pub(super) struct Setup<G> {
    pub game: G,
    pub revision: u32,
    pub hash: u64,
}

struct Unbuilt {
    revision: u32,
    hash: u64,
    rules: u16,
    bytes: Vec<u8>,
}

pub(super) struct HostSetup<G> {
    pub current: Option<Setup<G>>,
    unbuilt: Option<Unbuilt>,
    resting_until: Option<Instant>,
}

impl<G: Game> HostSetup<G> {
    pub fn new() -> Self {
        Self { current: None, unbuilt: None, resting_until: None }
    }

    /// The revision that a match could start with. There is none while a newer one waits.
    pub fn revision(&self) -> Option<u32> {
        self.current.as_ref().filter(|_| self.unbuilt.is_none()).map(|setup| setup.revision)
    }

    /// As host, sends `game` if it is not the current one.
    pub fn offer(&mut self, game: &G, outbox: &mut Outbox) -> Result<(), ConnectError> {
        let unfit = |cause| ConnectError::UnfitGame { cause };
        let bytes = write_setup(game).map_err(unfit)?;
        let (hash, rules) = (xxh3_64(&bytes), game.version());
        if self.current.as_ref().is_none_or(|old| (old.hash, old.game.version()) != (hash, rules)) {
            read_back(game, &bytes).map_err(unfit)?;
            let revision = self.revision().map_or(0, |revision| revision + 1);
            self.current = Some(Setup { game: game.clone(), revision, hash });
            outbox.send(&Message::Setup { revision, hash, rules, game: &bytes });
        }
        Ok(())
    }

    pub fn receive(
        &mut self,
        revision: u32,
        hash: u64,
        rules: u16,
        bytes: &[u8],
    ) -> Result<(), ConnectError> {
        if xxh3_64(bytes) != hash {
            return Err(ConnectError::bad_peer("a setup that does not match its hash"));
        }
        let unbuilt = self.unbuilt.as_ref().map(|new| (new.revision, new.hash, new.rules));
        let current = self.current.as_ref().map(|old| (old.revision, old.hash, old.game.version()));
        match unbuilt.or(current) {
            // Sent again on a new connection.
            Some(newest) if newest == (revision, hash, rules) => {}
            Some((newest, ..)) if revision <= newest => {
                return Err(ConnectError::bad_peer("another setup under an old revision number"));
            }
            _ => self.unbuilt = Some(Unbuilt { revision, hash, rules, bytes: bytes.to_vec() }),
        }
        Ok(())
    }

    /// Builds the newest setup if it is time to. Gives true if that replaced another.
    pub fn build_if_due(&mut self, now: Instant) -> Result<bool, ConnectError> {
        let has_rested = self.resting_until.is_none_or(|until| now >= until);
        let Some(Unbuilt { revision, hash, rules, bytes }) = self.unbuilt.take_if(|_| has_rested)
        else {
            return Ok(false);
        };
        let game = accept_setup(rules, &bytes).map_err(|cause| {
            ConnectError::bad_peer(format!("a setup that is not valid: {cause}"))
        })?;
        self.resting_until = Some(now + (REST + REST_A_BYTE * bytes.len() as u32).min(MAX_REST));
        Ok(self.current.replace(Setup { game, revision, hash }).is_some())
    }
}
