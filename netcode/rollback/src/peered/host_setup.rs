//! The host's game, as the host offers it and as the guest receives it.

use super::messages::{Message, Outbox};
use crate::error::ConnectError;
use crate::game::{Game, accept_setup};
use crate::game_checks::{read_back, write_setup};
use crate::replay::Opening;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Building and showing a setup takes time, so a guest rests this long after each...
const REST: Duration = Duration::from_millis(100);
/// ...and this long again for each of its bytes. Of those that come meanwhile, it builds the last.
const REST_A_BYTE: Duration = Duration::from_micros(20);
const MAX_REST: Duration = Duration::from_secs(10);

/// What the host would play.
#[derive(Clone)]
pub(crate) struct Offer<G: Game> {
    pub game: G,
    /// Of that game, with the host's seat in it.
    pub opening: Option<(Opening<G>, usize)>,
}

impl<G: Game> Offer<G> {
    fn stored_opening(&self) -> Option<(&[u8], u8)> {
        self.opening.as_ref().map(|(opening, seat)| (opening.records(), *seat as u8))
    }
}

fn hash_of(game: &[u8], opening: Option<(&[u8], u8)>) -> u64 {
    let of_game = xxh3_64(game);
    opening.map_or(of_game, |(records, seat)| xxh3_64_with_seed(records, of_game ^ u64::from(seat)))
}

pub(super) struct Setup<G: Game> {
    pub offer: Offer<G>,
    pub revision: u32,
    pub hash: u64,
}

struct Unbuilt {
    revision: u32,
    hash: u64,
    rules: u16,
    bytes: Vec<u8>,
    opening: Option<(Vec<u8>, u8)>,
}

pub(super) struct HostSetup<G: Game> {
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

    /// As host, sends `offer` if it is not the current one.
    pub fn offer(&mut self, offer: &Offer<G>, outbox: &mut Outbox) -> Result<(), ConnectError> {
        let (unfit, game) = (|cause| ConnectError::UnfitGame { cause }, &offer.game);
        let (bytes, opening) = (write_setup(game).map_err(unfit)?, offer.stored_opening());
        let (hash, rules) = (hash_of(&bytes, opening), game.version());
        if self
            .current
            .as_ref()
            .is_none_or(|old| (old.hash, old.offer.game.version()) != (hash, rules))
        {
            read_back(game, &bytes).map_err(unfit)?;
            let revision = self.revision().map_or(0, |revision| revision + 1);
            self.current = Some(Setup { offer: offer.clone(), revision, hash });
            outbox.send(&Message::Setup { revision, hash, rules, game: &bytes, opening });
        }
        Ok(())
    }

    /// Takes a [`Message::Setup`], and ignores any other.
    pub fn receive(&mut self, message: &Message<'_>) -> Result<(), ConnectError> {
        let Message::Setup { revision, hash, rules, game: bytes, opening } = *message else {
            return Ok(());
        };
        if hash_of(bytes, opening) != hash {
            return Err(ConnectError::bad_peer("a setup that does not match its hash"));
        }
        let unbuilt = self.unbuilt.as_ref().map(|new| (new.revision, new.hash, new.rules));
        let current =
            self.current.as_ref().map(|old| (old.revision, old.hash, old.offer.game.version()));
        match unbuilt.or(current) {
            // Sent again on a new connection.
            Some(newest) if newest == (revision, hash, rules) => {}
            Some((newest, ..)) if revision <= newest => {
                return Err(ConnectError::bad_peer("another setup under an old revision number"));
            }
            _ => {
                let opening = opening.map(|(records, seat)| (records.to_vec(), seat));
                self.unbuilt =
                    Some(Unbuilt { revision, hash, rules, bytes: bytes.to_vec(), opening });
            }
        }
        Ok(())
    }

    /// Builds the newest setup if it is time to. Gives true if that replaced another.
    pub fn build_if_due(&mut self, now: Instant) -> Result<bool, ConnectError> {
        let has_rested = self.resting_until.is_none_or(|until| now >= until);
        let Some(Unbuilt { revision, hash, rules, bytes, opening }) =
            self.unbuilt.take_if(|_| has_rested)
        else {
            return Ok(false);
        };
        let invalid = |cause| ConnectError::bad_peer(format!("a setup that is not valid: {cause}"));
        let game: G = accept_setup(rules, &bytes).map_err(invalid)?;
        let size = bytes.len() + opening.as_ref().map_or(0, |(records, _)| records.len());
        let read = |(records, seat): (Vec<u8>, u8)| {
            let opening = Opening::read(game.clone(), &records, Opening::<G>::MAX_ONLINE_FRAMES);
            Ok((opening.map_err(|error| invalid(error.to_string()))?, usize::from(seat != 0)))
        };
        let offer = Offer { opening: opening.map(read).transpose()?, game };
        self.resting_until = Some(now + (REST + REST_A_BYTE * size as u32).min(MAX_REST));
        Ok(self.current.replace(Setup { offer, revision, hash }).is_some())
    }
}
