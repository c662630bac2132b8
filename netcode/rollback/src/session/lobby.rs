//! What the two players agree on before a match, over the reliable channel.

use super::messages::{Message, Outbox, PROTOCOL_VERSION, Start, Wishes};
use super::readiness::Readiness;
use super::seed::{self, Share};
use crate::encoding::{MAX_NAME_CHARS, plain_text};
use crate::error::ConnectError;
use crate::game::{FRAME, Game, MatchTerms, accept_setup, by_seat, plain_cause};
use crate::game_checks::{read_back, write_setup};
use crate::link::RoundTrip;
use crate::online_match::{MAX_INPUT_DELAY, MAX_ROLLBACK, OUTAGE_LIMIT, Parameters};
use crate::settings::{InputDelay, PeerSettings};
use rand::{Rng, rngs::StdRng};
use std::time::Instant;
use xxhash_rust::xxh3::xxh3_64;

/// The longest choice for [`Peer::set_choice`](crate::Peer::set_choice).
pub const MAX_CHOICE_BYTES: usize = 256;
/// Enough round trips to choose an input delay by.
pub(super) const SAMPLES_NEEDED: u32 = 8;
const MAX_AUTO_DELAY: u8 = 4;

/// The lobby as a screen shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LobbyView<G> {
    /// This player's seat. The host has seat 0.
    pub seat: usize,
    /// By seat.
    pub names: [String; 2],
    /// By seat. The match starts when both are.
    pub ready: [bool; 2],
    /// The host's choice.
    pub game: G,
    /// The smoothed round trip.
    pub rtt_ms: u32,
    /// The input delay that a match would have if it started now.
    pub input_delay: u8,
    /// How many are watching.
    pub spectators: u8,
    /// By seat: what each gave to [`Peer::set_choice`](crate::Peer::set_choice).
    pub choices: [Vec<u8>; 2],
}

/// The host's game.
struct Setup<G> {
    game: G,
    revision: u32,
    hash: u64,
}

/// A start that the host has sent. It lacks only the guest's share of the seed.
struct SentStart {
    start: Start,
    commitment: seed::Commitment,
    at: Instant,
}

pub(crate) struct Lobby<G> {
    pub seat: usize,
    pub ready: bool,
    pub(super) outbox: Outbox,
    spectators: u8,
    own_name: String,
    their_name: Option<String>,
    setup: Option<Setup<G>>,
    own_wishes: Option<Wishes>,
    their_wishes: Option<Wishes>,
    readiness: Readiness,
    sent_start: Option<SentStart>,
    matches_started: u32,
    /// Ours, of the next match's seed.
    share: Share,
    random: StdRng,
}

impl<G: Game> Lobby<G> {
    pub fn new(seat: usize, name: &str, mut random: StdRng) -> Self {
        Self {
            seat,
            ready: false,
            outbox: Outbox::default(),
            spectators: 0,
            own_name: plain_text(name, MAX_NAME_CHARS),
            their_name: None,
            setup: None,
            own_wishes: None,
            their_wishes: None,
            readiness: Readiness::default(),
            sent_start: None,
            matches_started: 0,
            share: random.random(),
            random,
        }
    }

    pub fn has_greeted(&self) -> bool {
        self.outbox.has_sent_any()
    }

    pub fn greet(&mut self, game: &G) -> Result<(), ConnectError> {
        self.outbox.send(&Message::Hello {
            protocol: PROTOCOL_VERSION,
            game: G::NAME,
            rules: G::VERSION,
            name: &self.own_name,
        });
        self.offer(game)
    }

    /// As host, chooses the game. The guest must then say again that it is ready.
    pub fn offer(&mut self, game: &G) -> Result<(), ConnectError> {
        if self.seat != 0 || !self.has_greeted() {
            return Ok(());
        }
        let unfit = |cause| ConnectError::UnfitGame { cause };
        let bytes = write_setup(game).map_err(unfit)?;
        let (hash, rules) = (xxh3_64(&bytes), game.version());
        if self.setup.as_ref().is_none_or(|old| (old.hash, old.game.version()) != (hash, rules)) {
            read_back(game, &bytes).map_err(unfit)?;
            let revision = self.revision().map_or(0, |revision| revision + 1);
            self.setup = Some(Setup { game: game.clone(), revision, hash });
            self.outbox.send(&Message::Setup { revision, hash, rules, game: &bytes });
        }
        Ok(())
    }

    /// As host, tells the guest how many are watching.
    pub fn set_spectators(&mut self, count: u8) {
        if self.seat == 0 && self.has_greeted() && self.spectators != count {
            self.spectators = count;
            self.outbox.send(&Message::Spectators(count));
        }
    }

    pub fn is_open(&self) -> bool {
        self.has_greeted() && self.their_name.is_some() && self.setup.is_some()
    }

    /// Whether the next match is fixed, and about to begin.
    pub fn is_starting(&self) -> bool {
        self.sent_start.is_some()
    }

    /// Takes a message, and gives a match if the message begins one.
    pub fn receive(&mut self, message: Message<'_>) -> Result<Option<Parameters<G>>, ConnectError> {
        match (message, self.seat) {
            (Message::Hello { protocol, game, rules, name }, _) => {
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
            (Message::Wishes(wishes), _) => {
                check_ranges(wishes.input_delay.unwrap_or(0), wishes.max_rollback)?;
                if wishes.choice.len() > MAX_CHOICE_BYTES {
                    return Err(ConnectError::bad_peer("a choice that is too long"));
                }
                self.their_wishes = Some(wishes);
            }
            (Message::Reveal { match_number, share }, 0) => {
                return self.accept_reveal(match_number, &share);
            }
            (Message::Setup { revision, hash, rules, game }, 1) => {
                self.accept_setup(revision, hash, rules, game)?;
            }
            (Message::Start(start), 1) => return self.accept_start(start),
            (Message::Spectators(count), 1) => self.spectators = count,
            // For a match that is over, sent again on a new connection.
            (Message::State { .. }, 1) => {}
            _ => return Err(ConnectError::bad_peer("a message that only our own seat sends")),
        }
        Ok(None)
    }

    fn accept_setup(
        &mut self,
        revision: u32,
        hash: u64,
        rules: u16,
        bytes: &[u8],
    ) -> Result<(), ConnectError> {
        if self.revision() == Some(revision) {
            return Ok(());
        }
        if xxh3_64(bytes) != hash {
            return Err(ConnectError::bad_peer("a setup that does not match its hash"));
        }
        let game = accept_setup(rules, bytes).map_err(|cause| {
            ConnectError::bad_peer(format!("a setup that is not valid: {cause}"))
        })?;
        if self.setup.replace(Setup { game, revision, hash }).is_some() {
            self.ready = false;
        }
        Ok(())
    }

    /// Between matches: tells the other player our wishes and, as host, starts when both are ready.
    pub fn update(
        &mut self,
        now: Instant,
        settings: &PeerSettings,
        round_trip: &RoundTrip,
    ) -> Result<(), ConnectError> {
        self.readiness.forget_old(now);
        match (&self.sent_start, self.revision()) {
            (Some(sent), _) if now - sent.at > OUTAGE_LIMIT => return Err(ConnectError::LinkLost),
            (None, Some(revision)) if self.is_open() => {
                self.send_wishes(now, revision, settings);
                if self.seat == 0 && self.ready && round_trip.samples >= SAMPLES_NEEDED {
                    self.start_if_they_are_ready(now, revision, round_trip);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn send_wishes(&mut self, now: Instant, revision: u32, settings: &PeerSettings) {
        let wishes = Wishes {
            ready_for: self.ready.then_some((self.matches_started, revision)),
            input_delay: match settings.input_delay {
                InputDelay::Auto => None,
                InputDelay::Frames(frames) => Some(frames.min(MAX_INPUT_DELAY)),
            },
            max_rollback: settings.max_rollback.min(MAX_ROLLBACK),
            choice: settings.choice.clone(),
            commitment: seed::commit(&self.share),
        };
        if self.own_wishes.as_ref() == Some(&wishes) {
            return;
        }
        self.readiness.note(now, &wishes);
        self.outbox.send(&Message::Wishes(wishes.clone()));
        self.own_wishes = Some(wishes);
    }

    fn start_if_they_are_ready(&mut self, now: Instant, revision: u32, round_trip: &RoundTrip) {
        let (Some(own), Some(theirs), true) =
            (&self.own_wishes, &self.their_wishes, self.they_are_ready())
        else {
            return;
        };
        let start = Start {
            match_number: self.matches_started,
            revision,
            input_delay: self.input_delay(round_trip),
            max_rollback: own.max_rollback.min(theirs.max_rollback),
            guest_choice: theirs.choice.clone(),
            host_share: self.share,
        };
        self.outbox.send(&Message::Start(start.clone()));
        self.sent_start = Some(SentStart { start, commitment: theirs.commitment, at: now });
    }

    fn accept_start(&mut self, start: Start) -> Result<Option<Parameters<G>>, ConnectError> {
        if start.match_number != self.matches_started {
            return Ok(None);
        }
        check_ranges(start.input_delay, start.max_rollback)?;
        if !self.readiness.allows(&start) || self.revision() != Some(start.revision) {
            return Err(ConnectError::bad_peer("a start for a match that was not agreed"));
        }
        let share = self.share;
        self.outbox.send(&Message::Reveal { match_number: start.match_number, share });
        self.begin_match(start, &share)
    }

    fn accept_reveal(
        &mut self,
        match_number: u32,
        share: &Share,
    ) -> Result<Option<Parameters<G>>, ConnectError> {
        match self.sent_start.take_if(|sent| sent.start.match_number == match_number) {
            Some(sent) if sent.commitment == seed::commit(share) => {
                self.begin_match(sent.start, share)
            }
            Some(_) => {
                Err(ConnectError::bad_peer("another share of the seed than it committed to"))
            }
            None => Ok(None),
        }
    }

    fn begin_match(
        &mut self,
        start: Start,
        guest_share: &Share,
    ) -> Result<Option<Parameters<G>>, ConnectError> {
        let (Some(setup), Some(names)) = (&self.setup, self.names()) else { return Ok(None) };
        let [host_choice, _] = self.choices();
        let terms = MatchTerms {
            played: start.match_number,
            seed: seed::combine(&start.host_share, guest_share),
            choices: [host_choice, start.guest_choice],
        };
        let refused = |cause| ConnectError::MatchRefused { cause: plain_cause(cause) };
        let game = setup.game.for_match(&terms).map_err(refused)?;
        let (known_hash, setup) = (setup.hash, write_setup(&game).map_err(refused)?);
        if xxh3_64(&setup) != known_hash {
            read_back(&game, &setup).map_err(refused)?;
        }
        self.matches_started += 1;
        (self.ready, self.share) = (false, self.random.random());
        let Start { match_number: number, input_delay, max_rollback, .. } = start;
        Ok(Some(Parameters {
            number,
            game,
            setup,
            names,
            seat: self.seat,
            input_delay,
            max_rollback,
        }))
    }

    fn input_delay(&self, round_trip: &RoundTrip) -> u8 {
        let wishes = self.own_wishes.iter().chain(&self.their_wishes);
        wishes
            .filter_map(|wishes| wishes.input_delay)
            .max()
            .unwrap_or_else(|| auto_delay(round_trip))
    }

    fn revision(&self) -> Option<u32> {
        self.setup.as_ref().map(|setup| setup.revision)
    }

    fn they_are_ready(&self) -> bool {
        let ready_for = self.their_wishes.as_ref().and_then(|wishes| wishes.ready_for);
        ready_for.is_some_and(|(number, revision)| {
            number == self.matches_started && Some(revision) == self.revision()
        })
    }

    fn names(&self) -> Option<[String; 2]> {
        Some(by_seat(self.seat, self.own_name.clone(), self.their_name.clone()?))
    }

    fn choices(&self) -> [Vec<u8>; 2] {
        by_seat(self.seat, &self.own_wishes, &self.their_wishes)
            .map(|wishes| wishes.as_ref().map(|wishes| wishes.choice.clone()).unwrap_or_default())
    }

    pub fn view(&self, round_trip: &RoundTrip) -> Option<LobbyView<G>> {
        Some(LobbyView {
            seat: self.seat,
            names: self.names()?,
            ready: by_seat(self.seat, self.ready, self.they_are_ready()),
            game: self.setup.as_ref()?.game.clone(),
            rtt_ms: round_trip.mean.as_millis() as u32,
            input_delay: self.input_delay(round_trip),
            spectators: self.spectators,
            choices: self.choices(),
        })
    }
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
