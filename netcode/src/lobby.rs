//! What the two players agree on before a race, over the reliable channel.
//!
//! Each message states a present value and replaces the last of its kind. A new connection can
//! therefore be brought up to date by sending the newest of each kind again.

use crate::encoding::{MAX_NAME_CHARS, encode, plain_text};
use crate::link::RoundTrip;
use crate::race::{FRAME, Terms};
use crate::{ConnectError, Game, InputDelay, MAX_INPUT_DELAY, MAX_ROLLBACK, PeerSettings};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use xxhash_rust::xxh3::xxh3_64;

/// Must change with anything that peers send each other.
pub(crate) const PROTOCOL_VERSION: u16 = 1;
/// Enough round trips to choose an input delay by.
pub(crate) const SAMPLES_NEEDED: u32 = 8;
const MAX_AUTO_DELAY: u8 = 4;

/// In the order in which a new connection needs them.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Message<'a> {
    /// Keeps its place and these fields in every version, so that any two can say that they differ.
    Hello {
        protocol: u16,
        game: &'a str,
        rules: u16,
        name: &'a str,
    },
    Setup {
        revision: u32,
        hash: u64,
        game: &'a [u8],
    },
    Wishes(Wishes),
    Start {
        race: u32,
        revision: u32,
        input_delay: u8,
        max_rollback: u8,
    },
    Spectators(u8),
    /// The host's state, for a guest that still differs after a repair.
    State {
        race: u32,
        frame: u32,
        state: &'a [u8],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wishes {
    /// The race and the setup's revision that the sender is ready for.
    ready_for: Option<(u32, u32)>,
    input_delay: Option<u8>,
    max_rollback: u8,
}

/// The lobby as a screen shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LobbyView<G> {
    /// This player's seat. The host has seat 0.
    pub seat: usize,
    /// By seat.
    pub names: [String; 2],
    /// By seat. The race starts when both are.
    pub ready: [bool; 2],
    /// The host's choice.
    pub game: G,
    /// The smoothed round trip.
    pub rtt_ms: u32,
    /// The input delay that a race would have if it started now.
    pub input_delay: u8,
    /// How many are watching.
    pub spectators: u8,
}

pub(crate) struct Lobby<G> {
    pub seat: usize,
    pub ready: bool,
    pub spectators: u8,
    own_name: String,
    their_name: Option<String>,
    /// The host's game and its revision.
    setup: Option<(G, u32)>,
    own_wishes: Option<Wishes>,
    /// What we last said we were ready for. A start may cross with our taking that back.
    was_ready_for: Option<(u32, u32)>,
    their_wishes: Option<Wishes>,
    races_started: u32,
    newest_sent: BTreeMap<u8, Vec<u8>>,
    outbox: VecDeque<Vec<u8>>,
}

impl<G: Game> Lobby<G> {
    pub fn new(seat: usize, name: &str) -> Self {
        Self {
            seat,
            ready: false,
            spectators: 0,
            own_name: plain_text(name, MAX_NAME_CHARS),
            their_name: None,
            setup: None,
            own_wishes: None,
            was_ready_for: None,
            their_wishes: None,
            races_started: 0,
            newest_sent: BTreeMap::new(),
            outbox: VecDeque::new(),
        }
    }

    pub fn has_greeted(&self) -> bool {
        !self.newest_sent.is_empty()
    }

    pub fn greet(&mut self, game: &G) {
        let name = &self.own_name.clone();
        self.send(&Message::Hello {
            protocol: PROTOCOL_VERSION,
            game: G::NAME,
            rules: G::VERSION,
            name,
        });
        self.offer(game);
    }

    /// As host, chooses the game. The guest must then say again that it is ready.
    pub fn offer(&mut self, game: &G) {
        if self.seat != 0 || !self.has_greeted() {
            return;
        }
        let bytes = encode(game);
        if self.setup.as_ref().is_none_or(|(offered, _)| encode(offered) != bytes) {
            let revision = self.setup.as_ref().map_or(0, |(_, revision)| revision + 1);
            self.setup = Some((game.clone(), revision));
            self.send(&Message::Setup { revision, hash: xxh3_64(&bytes), game: &bytes });
        }
    }

    pub fn is_open(&self) -> bool {
        self.has_greeted() && self.their_name.is_some() && self.setup.is_some()
    }

    /// Takes a message, and gives the terms of a race if the message starts one.
    pub fn receive(&mut self, message: Message<'_>) -> Result<Option<Terms<G>>, ConnectError> {
        match message {
            Message::Hello { protocol, game, rules, name } => {
                if (protocol, game, rules) != (PROTOCOL_VERSION, G::NAME, G::VERSION) {
                    return Err(ConnectError::VersionsDiffer {
                        ours: describe_version(G::NAME, PROTOCOL_VERSION, G::VERSION),
                        theirs: describe_version(game, protocol, rules),
                    });
                }
                self.their_name = Some(plain_text(name, MAX_NAME_CHARS));
            }
            _ if self.their_name.is_none() => {
                return Err(ConnectError::bad_peer("a message before its greeting"));
            }
            Message::Wishes(wishes) => {
                check_ranges(wishes.input_delay.unwrap_or(0), wishes.max_rollback)?;
                self.their_wishes = Some(wishes);
            }
            _ if self.seat == 0 => {
                return Err(ConnectError::bad_peer("a message that only a host sends"));
            }
            Message::Setup { revision, hash, game } => self.accept_setup(revision, hash, game)?,
            Message::Start { race, revision, input_delay, max_rollback }
                if race == self.races_started =>
            {
                check_ranges(input_delay, max_rollback)?;
                if self.was_ready_for != Some((race, revision)) || self.revision() != Some(revision)
                {
                    return Err(ConnectError::bad_peer("a start for a race that was not agreed"));
                }
                return Ok(self.begin_race(input_delay, max_rollback));
            }
            Message::Spectators(count) => self.spectators = count,
            Message::Start { .. } | Message::State { .. } => {}
        }
        Ok(None)
    }

    fn accept_setup(&mut self, revision: u32, hash: u64, bytes: &[u8]) -> Result<(), ConnectError> {
        if self.revision() == Some(revision) {
            return Ok(());
        }
        if xxh3_64(bytes) != hash {
            return Err(ConnectError::bad_peer("a track that does not match its hash"));
        }
        let game = postcard::from_bytes(bytes)
            .map_err(|_| ConnectError::bad_peer("a track or options that are not valid"))?;
        if self.setup.replace((game, revision)).is_some() {
            self.ready = false;
        }
        Ok(())
    }

    /// Between races: tells the other player our wishes and, as host, starts when both are ready.
    pub fn update(&mut self, settings: &PeerSettings, round_trip: &RoundTrip) -> Option<Terms<G>> {
        let (race, revision) = (self.races_started, self.revision().filter(|_| self.is_open())?);
        let wishes = Wishes {
            ready_for: self.ready.then_some((race, revision)),
            input_delay: match settings.input_delay {
                InputDelay::Auto => None,
                InputDelay::Frames(frames) => Some(frames.min(MAX_INPUT_DELAY)),
            },
            max_rollback: settings.max_rollback.min(MAX_ROLLBACK),
        };
        self.was_ready_for = wishes.ready_for.or(self.was_ready_for);
        if self.own_wishes.replace(wishes) != Some(wishes) {
            self.send(&Message::Wishes(wishes));
        }
        if self.seat != 0
            || !self.ready
            || !self.they_are_ready()
            || round_trip.samples < SAMPLES_NEEDED
        {
            return None;
        }
        let input_delay = self.input_delay(round_trip);
        let max_rollback = wishes.max_rollback.min(self.their_wishes?.max_rollback);
        self.send(&Message::Start { race, revision, input_delay, max_rollback });
        self.begin_race(input_delay, max_rollback)
    }

    fn begin_race(&mut self, input_delay: u8, max_rollback: u8) -> Option<Terms<G>> {
        let terms = Terms {
            number: self.races_started,
            game: self.setup.as_ref()?.0.for_rematch(self.races_started),
            names: self.names()?,
            seat: self.seat,
            input_delay,
            max_rollback,
        };
        self.races_started += 1;
        self.ready = false;
        Some(terms)
    }

    fn input_delay(&self, round_trip: &RoundTrip) -> u8 {
        let chosen = [self.own_wishes, self.their_wishes]
            .into_iter()
            .filter_map(|wishes| wishes?.input_delay)
            .max();
        chosen.unwrap_or_else(|| auto_delay(round_trip))
    }

    fn revision(&self) -> Option<u32> {
        self.setup.as_ref().map(|(_, revision)| *revision)
    }

    fn they_are_ready(&self) -> bool {
        let ready_for = self.their_wishes.and_then(|wishes| wishes.ready_for);
        ready_for.is_some_and(|(race, revision)| {
            race == self.races_started && Some(revision) == self.revision()
        })
    }

    fn names(&self) -> Option<[String; 2]> {
        Some(by_seat(self.seat, self.own_name.clone(), self.their_name.clone()?))
    }

    pub fn view(&self, round_trip: &RoundTrip) -> Option<LobbyView<G>> {
        Some(LobbyView {
            seat: self.seat,
            names: self.names()?,
            ready: by_seat(self.seat, self.ready, self.they_are_ready()),
            game: self.setup.as_ref()?.0.clone(),
            rtt_ms: round_trip.mean.as_millis() as u32,
            input_delay: self.input_delay(round_trip),
            spectators: self.spectators,
        })
    }

    pub fn send(&mut self, message: &Message<'_>) {
        let bytes = encode(message);
        // postcard begins an enum with the number of its variant.
        self.newest_sent.insert(bytes[0], bytes.clone());
        self.outbox.push_back(bytes);
    }

    pub fn send_all_again(&mut self) {
        self.outbox = self.newest_sent.values().cloned().collect();
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front()
    }
}

pub(crate) fn by_seat<T>(own_seat: usize, own: T, theirs: T) -> [T; 2] {
    if own_seat == 0 { [own, theirs] } else { [theirs, own] }
}

/// Delay hides half of the one-way time, and rollback the rest.
fn auto_delay(round_trip: &RoundTrip) -> u8 {
    let one_way = round_trip.mean / 2 + round_trip.deviation;
    ((one_way.div_duration_f32(FRAME) / 2.0).round() as u8).min(MAX_AUTO_DELAY)
}

fn check_ranges(input_delay: u8, max_rollback: u8) -> Result<(), ConnectError> {
    if input_delay > MAX_INPUT_DELAY || max_rollback > MAX_ROLLBACK {
        return Err(ConnectError::bad_peer(
            "an input delay or rollback window that is out of range",
        ));
    }
    Ok(())
}

fn describe_version(game: &str, protocol: u16, rules: u16) -> String {
    format!("{} with protocol {protocol} and rules {rules}", plain_text(game, MAX_NAME_CHARS))
}
