//! What the two players agree on before a match, over the reliable channel.

use super::host_setup::{HostSetup, Offer};
use super::messages::{Message, Outbox, PROTOCOL_VERSION, Proposal, Start, Wishes};
use super::readiness::Readiness;
use super::scores::Scores;
use super::seed::{self, Proof, Share};
use super::timing::Timing;
use crate::error::ConnectError;
use crate::game::{Game, MatchTerms, by_seat, plain_cause};
use crate::game_checks::{read_back, write_setup};
use crate::link::RoundTrip;
use crate::path::Path;
use crate::player_name::plain_name;
use crate::player_token::{GuestId, PlayerToken, RoomNonce};
use crate::replay::{Origin, Recorder};
use crate::settings::PeerSettings;
use crate::timeline::{OUTAGE_LIMIT, Parameters};
use rand::{Rng, rngs::StdRng};
use serde::{Deserialize, Serialize};
use slipframe_message::message;
use std::time::Instant;
use xxhash_rust::xxh3::xxh3_64;

/// The longest choice for [`Peer::set_choice`](crate::Peer::set_choice).
pub const MAX_CHOICE_BYTES: usize = 256;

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
    /// The rollback window that a match would have.
    pub max_rollback: u8,
    /// Whether a match would play on through an outage, rather than wait.
    pub play_apart: bool,
    /// The way that datagrams take.
    pub path: Path,
    /// Wins by seat. A guest who comes back with the same [token](PeerSettings::token) and name
    /// finds them still there.
    pub score: [u32; 2],
    /// Who has seat 1, for a game that keeps more than the score for a guest who comes back.
    pub guest: GuestId,
    /// If the host has [chosen an opening](crate::Peer::set_opening): how many frames it has, and the
    /// seat that the host takes in the match. The guest takes the other.
    pub opening: Option<(u32, usize)>,
}

/// A match that the two have agreed on.
pub(crate) struct Agreed<G: Game> {
    pub parameters: Parameters<G>,
    pub recorder: Recorder<G>,
}

/// What a program that crashes in a match needs of its lobby. The other player sends the rest again.
#[derive(Serialize, Deserialize)]
pub(crate) struct LobbyMemory {
    pub seat: usize,
    names: [String; 2],
    guest: GuestId,
    nonce: RoomNonce,
    score: [u32; 2],
    proof: Proof,
    outbox: Outbox,
}

/// A start that the host has sent. It lacks only the guest's share of the seed.
struct SentStart {
    start: Start,
    commitment: seed::Commitment,
    at: Instant,
}

pub(crate) struct Lobby<G: Game> {
    pub seat: usize,
    pub ready: bool,
    pub(super) outbox: Outbox,
    spectators: u8,
    own_name: String,
    their_name: Option<String>,
    own_token: PlayerToken,
    guest: Option<GuestId>,
    setup: HostSetup<G>,
    own_wishes: Option<Wishes>,
    their_wishes: Option<Wishes>,
    readiness: Readiness,
    sent_start: Option<SentStart>,
    pub matches_started: u32,
    scores: Scores,
    earlier_wins: [u32; 2],
    wins: [u32; 2],
    /// After a crash. `earlier_wins` then has all the wins before that, which the host's message lacks.
    is_recalled: bool,
    /// Ours, of the next match's seed.
    share: Share,
    /// Of the last match that began.
    pub(super) proof: Proof,
    random: StdRng,
}

impl<G: Game> Lobby<G> {
    pub fn new(seat: usize, settings: &PeerSettings, scores: Scores, mut random: StdRng) -> Self {
        Self {
            seat,
            ready: false,
            outbox: Outbox::default(),
            spectators: 0,
            own_name: plain_name(&settings.name),
            their_name: None,
            own_token: settings.token.clone().unwrap_or_else(PlayerToken::random),
            guest: None,
            setup: HostSetup::new(),
            own_wishes: None,
            their_wishes: None,
            readiness: Readiness::default(),
            sent_start: None,
            matches_started: 0,
            scores,
            earlier_wins: [0; 2],
            wins: [0; 2],
            is_recalled: false,
            share: random.random(),
            proof: random.random(),
            random,
        }
    }

    /// `None` until a match has begun.
    pub fn memory(&self) -> Option<LobbyMemory> {
        Some(LobbyMemory {
            seat: self.seat,
            names: self.names()?,
            guest: self.guest?,
            nonce: self.scores.nonce,
            score: self.score(),
            proof: self.proof,
            outbox: self.outbox.clone(),
        })
    }

    /// Makes a new lobby the one that was there when match `number` began, and says it all again.
    pub fn recall(
        &mut self,
        now: Instant,
        memory: LobbyMemory,
        number: u32,
    ) -> Result<(), ConnectError> {
        let LobbyMemory { names, guest, nonce, score, proof, outbox, .. } = memory;
        let [own_name, their_name] = by_seat(self.seat, 0, 1).map(|seat| names[seat].clone());
        (self.own_name, self.their_name, self.guest) = (own_name, Some(their_name), Some(guest));
        (self.scores.nonce, self.earlier_wins, self.proof) = (nonce, score, proof);
        self.scores.note(guest, score);
        (self.matches_started, self.outbox) = (number.saturating_add(1), outbox);
        self.is_recalled = true;
        self.outbox.sent().try_for_each(|message| self.setup.receive(&message))?;
        self.outbox.send_all_again();
        self.setup.build_if_due(now).map(drop)
    }

    pub fn offered(&self) -> Option<&Offer<G>> {
        self.setup.current.as_ref().map(|setup| &setup.offer)
    }

    pub fn has_greeted(&self) -> bool {
        self.outbox.has_sent_any()
    }

    pub fn greet(&mut self, offer: &Offer<G>) -> Result<(), ConnectError> {
        self.outbox.send(&Message::Hello {
            protocol: PROTOCOL_VERSION,
            game: G::NAME,
            rules: G::VERSION,
            name: &self.own_name,
        });
        if self.seat == 0 {
            self.outbox.send(&Message::Room(self.scores.nonce));
        }
        self.send_own_id();
        self.offer(offer)
    }

    /// As guest, once we have both greeted and heard of the room, in either order.
    fn send_own_id(&mut self) {
        if let Some(id) = self.guest.filter(|_| self.seat == 1 && self.has_greeted()) {
            self.outbox.send(&Message::Guest(id));
        }
    }

    /// As host, chooses the game. The guest must then say again that it is ready.
    pub fn offer(&mut self, offer: &Offer<G>) -> Result<(), ConnectError> {
        if self.seat != 0 || !self.has_greeted() {
            return Ok(());
        }
        self.setup.offer(offer, &mut self.outbox)
    }

    /// As host, tells the guest how many are watching.
    pub fn set_spectators(&mut self, count: u8) {
        if self.seat == 0 && self.has_greeted() && self.spectators != count {
            self.spectators = count;
            self.outbox.send(&Message::Spectators(count));
        }
    }

    pub fn is_open(&self) -> bool {
        self.timing().is_some() && self.setup.current.is_some()
    }

    /// Whether the next match is fixed, and about to begin.
    pub fn is_starting(&self) -> bool {
        self.sent_start.is_some()
    }

    pub fn are_both_ready(&self) -> bool {
        self.ready && self.accepted_by_them().is_some()
    }

    pub fn has_met(&self) -> bool {
        self.is_open() || self.matches_started > 0
    }

    /// Takes a message, and gives a match if the message begins one. `unix_s` is for its replay.
    pub fn receive(
        &mut self,
        message: Message<'_>,
        unix_s: i64,
    ) -> Result<Option<Agreed<G>>, ConnectError> {
        match (message, self.seat) {
            (Message::Hello { protocol, game, rules, name }, _) => {
                if (protocol, game, rules) != (PROTOCOL_VERSION, G::NAME, G::VERSION) {
                    return Err(ConnectError::VersionsDiffer {
                        ours: describe_version(G::NAME, PROTOCOL_VERSION, G::VERSION),
                        theirs: describe_version(game, protocol, rules),
                    });
                }
                self.their_name.get_or_insert_with(|| plain_name(name));
            }
            _ if self.their_name.is_none() => {
                return Err(ConnectError::bad_peer("a message before its greeting"));
            }
            // Sent again on a new connection.
            (Message::Room(_), 1) | (Message::Guest(_), 0) if self.guest.is_some() => {}
            (Message::Room(nonce), 1) => {
                self.guest = Some(self.own_token.guest_id(&nonce, &self.own_name));
                self.send_own_id();
            }
            (Message::Guest(id), 0) => self.guest = Some(id),
            (Message::Wishes(wishes), _) => self.accept_wishes(wishes)?,
            (Message::Reveal { match_number, share }, 0) => {
                return self.accept_reveal(match_number, &share, unix_s);
            }
            (setup @ Message::Setup { .. }, 1) => self.setup.receive(&setup)?,
            (Message::Start(start), 1) => return self.accept_start(start, unix_s),
            (Message::EarlierWins(_), 1) if self.is_recalled => {}
            (Message::EarlierWins(wins), 1) => self.earlier_wins = wins,
            (Message::Spectators(count), 1) => self.spectators = count,
            // For a match that is over, sent again on a new connection.
            (Message::State { .. }, _) if self.seat == 1 || self.matches_started > 0 => {}
            _ => return Err(ConnectError::bad_peer("a message that only our own seat sends")),
        }
        Ok(None)
    }

    /// Between matches: tells the other player our wishes. A host that is given the `round_trip`
    /// starts when both are ready.
    pub fn update(
        &mut self,
        now: Instant,
        settings: &PeerSettings,
        round_trip: Option<&RoundTrip>,
    ) -> Result<(), ConnectError> {
        self.readiness.forget_old(now);
        if self.setup.build_if_due(now)? {
            self.ready = false;
        }
        match &self.sent_start {
            Some(sent) if now - sent.at > OUTAGE_LIMIT => return Err(ConnectError::LinkLost),
            // With no wishes of ours the lobby stays shut, so nobody plays as an unknown guest.
            None if self.has_greeted() && self.guest.is_some() => {
                self.recall_score();
                self.send_wishes(now, settings);
                if let Some(round_trip) = round_trip.filter(|_| self.seat == 0 && self.ready) {
                    self.start_if_they_are_ready(now, round_trip);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn recall_score(&mut self) {
        let known = self.guest.map(|guest| self.scores.against(guest));
        if let Some(wins) = known.filter(|wins| self.seat == 0 && *wins != self.earlier_wins) {
            self.earlier_wins = wins;
            self.outbox.send(&Message::EarlierWins(wins));
        }
    }

    fn send_wishes(&mut self, now: Instant, settings: &PeerSettings) {
        let timing = Timing::wished_in(settings);
        let wishes = Wishes {
            ready_for: self.proposal_with(timing).filter(|_| self.ready),
            timing,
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

    fn accept_wishes(&mut self, wishes: Wishes) -> Result<(), ConnectError> {
        wishes.timing.check_ranges()?;
        if wishes.choice.len() > MAX_CHOICE_BYTES {
            return Err(ConnectError::bad_peer("a choice that is too long"));
        }
        let before = self.timing();
        self.their_wishes = Some(wishes);
        self.ready &= before.is_none() || before == self.timing();
        Ok(())
    }

    fn start_if_they_are_ready(&mut self, now: Instant, round_trip: &RoundTrip) {
        let (Some(proposal), Some(theirs)) = (self.accepted_by_them(), &self.their_wishes) else {
            return;
        };
        let start = Start {
            match_number: proposal.match_number,
            revision: proposal.revision,
            timing: proposal.timing,
            input_delay: proposal.timing.delay_at(round_trip),
            guest_choice: theirs.choice.clone(),
            host_share: self.share,
        };
        self.outbox.send(&Message::Start(start.clone()));
        self.sent_start = Some(SentStart { start, commitment: theirs.commitment, at: now });
    }

    fn accept_start(
        &mut self,
        start: Start,
        unix_s: i64,
    ) -> Result<Option<Agreed<G>>, ConnectError> {
        if start.match_number != self.matches_started {
            return Ok(None);
        }
        if !self.readiness.allows(&start) || self.setup.revision() != Some(start.revision) {
            return Err(ConnectError::bad_peer("a start for a match that was not agreed"));
        }
        let share = self.share;
        self.outbox.send(&Message::Reveal { match_number: start.match_number, share });
        self.begin_match(start, &share, unix_s)
    }

    fn accept_reveal(
        &mut self,
        match_number: u32,
        share: &Share,
        unix_s: i64,
    ) -> Result<Option<Agreed<G>>, ConnectError> {
        match self.sent_start.take_if(|sent| sent.start.match_number == match_number) {
            Some(sent) if sent.commitment == seed::commit(share) => {
                self.begin_match(sent.start, share, unix_s)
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
        unix_s: i64,
    ) -> Result<Option<Agreed<G>>, ConnectError> {
        let (Some(setup), Some(names)) = (&self.setup.current, self.names()) else {
            return Ok(None);
        };
        let [host_choice, _] = self.choices();
        let terms = MatchTerms {
            played: start.match_number,
            seed: seed::combine(&start.host_share, guest_share),
            choices: [host_choice, start.guest_choice],
        };
        let refused = |cause| ConnectError::MatchRefused { cause: plain_cause(cause) };
        let (opening, host_seat) =
            setup.offer.opening.as_ref().map(|(it, seat)| (it, *seat)).unzip();
        let game = match opening {
            Some(_) => setup.offer.game.clone(),
            None => setup.offer.game.for_match(&terms).map_err(refused)?,
        };
        let (known_hash, setup) = (setup.hash, write_setup(&game).map_err(refused)?);
        if xxh3_64(&setup) != known_hash {
            read_back(&game, &setup).map_err(refused)?;
        }
        let (host_seat, [host, guest]) = (host_seat.unwrap_or(0), names);
        let (names, seed) = (&by_seat(host_seat, host, guest), Some(terms.seed));
        let recorder = Recorder::new(
            game.clone(),
            &setup,
            Origin { names, started_unix_s: unix_s, seed, opening },
        );
        self.matches_started += 1;
        self.proof = seed::prove(&start.host_share, guest_share);
        (self.ready, self.share) = (false, self.random.random());
        let Start { match_number: number, input_delay, timing, .. } = start;
        let parameters = Parameters {
            max_apart_frames: crate::timeline::MAX_APART_FRAMES,
            play_apart: timing.plays_apart(&game),
            number,
            game,
            is_refereed: false,
            seat: self.seat ^ host_seat,
            input_delay,
            max_rollback: timing.max_rollback,
        };
        Ok(Some(Agreed { parameters, recorder }))
    }

    /// What follows from both players' wishes.
    fn timing(&self) -> Option<Timing> {
        Some(self.own_wishes.as_ref()?.timing.with(self.their_wishes.as_ref()?.timing))
    }

    fn proposal_with(&self, own: Timing) -> Option<Proposal> {
        Some(Proposal {
            match_number: self.matches_started,
            revision: self.setup.revision()?,
            timing: own.with(self.their_wishes.as_ref()?.timing),
        })
    }

    /// The match that would start now, if the other player is ready for just that.
    fn accepted_by_them(&self) -> Option<Proposal> {
        let proposal = self.proposal_with(self.own_wishes.as_ref()?.timing);
        proposal
            .filter(|_| self.their_wishes.as_ref().and_then(|their| their.ready_for) == proposal)
    }

    pub fn count_win(&mut self, winner: Option<usize>) {
        winner.inspect(|seat| self.wins[*seat] += 1);
    }

    fn score(&self) -> [u32; 2] {
        [0, 1].map(|seat| self.earlier_wins[seat].saturating_add(self.wins[seat]))
    }

    /// The scores that the lobby began with, and as host this guest's as it is now.
    pub fn into_scores(mut self) -> Scores {
        // They may have gone before the lobby's first update.
        self.recall_score();
        if let Some(guest) = self.guest.filter(|_| self.seat == 0) {
            self.scores.note(guest, self.score());
        }
        self.scores
    }

    fn names(&self) -> Option<[String; 2]> {
        Some(by_seat(self.seat, self.own_name.clone(), self.their_name.clone()?))
    }

    fn choices(&self) -> [Vec<u8>; 2] {
        by_seat(self.seat, &self.own_wishes, &self.their_wishes)
            .map(|wishes| wishes.as_ref().map(|wishes| wishes.choice.clone()).unwrap_or_default())
    }

    pub fn view(&self, round_trip: &RoundTrip, path: Path) -> Option<LobbyView<G>> {
        let (timing, Offer { game, opening }) = (self.timing()?, self.offered()?);
        Some(LobbyView {
            seat: self.seat,
            names: self.names()?,
            ready: by_seat(self.seat, self.ready, self.accepted_by_them().is_some()),
            game: game.clone(),
            rtt_ms: round_trip.mean.as_millis() as u32,
            input_delay: timing.delay_at(round_trip),
            spectators: self.spectators,
            choices: self.choices(),
            max_rollback: timing.max_rollback,
            play_apart: timing.plays_apart(game),
            path,
            score: self.score(),
            guest: self.guest?,
            opening: opening.as_ref().map(|(opening, host_seat)| (opening.frames(), *host_seat)),
        })
    }
}

fn describe_version(game: &str, protocol: u16, rules: u16) -> slipframe_message::Message {
    message!(
        "connect-version",
        "{game} with protocol {protocol} and rules {rules}",
        game = plain_name(game),
        protocol,
        rules
    )
}
