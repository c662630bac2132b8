//! Two peers in one process, on a clock that runs as fast as the test can turn it.

mod apart;
mod confirmed_frames;
mod desyncs;
pub mod duel;
mod faulty_links;
mod game_messages;
mod growing_states;
mod hostile_hosts;
mod hostile_peers;
mod incidents;
mod large_states;
mod lobby;
mod look_ahead;
mod match_ids;
mod match_terms;
mod openings;
mod outages;
mod over_udp;
mod pacing;
mod queues;
mod record_swap;
mod rejoins;
mod rooms;
mod versions;
mod wide_inputs;

use crate::peered::messages::Message;
use crate::testing::{Mixer, QUIRK};
use crate::transport::{Event, Inbox, MemoryTransport, Remote};
use crate::{
    Conditions, ConfirmedFrame, Game, InputDelay, MatchResult, Peer, PeerSettings, Phase,
    PlainDriver, Recording, Replay,
};
use std::time::{Duration, Instant};

pub const TICK: Duration = Duration::from_millis(2);

/// `SLIPFRAME_SEEDS`, or else the `usual` ones.
pub fn seeds(usual: &str) -> std::ops::Range<u64> {
    let seeds = std::env::var("SLIPFRAME_SEEDS").unwrap_or_else(|_| usual.to_owned());
    let (first, last) = seeds.split_once("..").expect("SLIPFRAME_SEEDS is FIRST..LAST");
    first.parse().unwrap()..last.parse().unwrap()
}

pub fn link(latency_ms: u32, jitter_ms: u32, loss_percent: f32) -> Conditions {
    Conditions { latency_ms, jitter_ms, loss_percent, ..Conditions::default() }
}

/// Controls that change on every other frame. With each change repeated, that takes the full rate.
pub fn restless(_: usize, mix: &crate::testing::Mix) -> u16 {
    (mix.frame / 2 % 1000) as u16
}

/// The same settings for both peers, apart from the seed of their faults.
pub fn settings(conditions: Conditions, input_delay: u8) -> [PeerSettings; 2] {
    [0, 1].map(|seat| PeerSettings {
        conditions: Conditions { seed: conditions.seed * 2 + seat, ..conditions },
        input_delay: InputDelay::Frames(input_delay),
        ..PeerSettings::default()
    })
}

/// As [`Peer::pair`], with a way to speak to each peer in the other's name.
pub fn tapped_peers<G: Game>(
    game: G,
    [host, guest]: [PeerSettings; 2],
) -> ([Peer<G>; 2], [Inbox; 2]) {
    let [host_end, guest_end] = MemoryTransport::pair();
    let inboxes = [host_end.inbox.clone(), guest_end.inbox.clone()];
    ([Peer::over(host_end, game.clone(), host), Peer::over(guest_end, game, guest)], inboxes)
}

pub fn message_event(message: &Message<'_>) -> Event {
    Event::Message(Remote::Player, crate::encoding::to_bytes(message))
}

pub struct Pair<G: Game = Mixer> {
    pub now: Instant,
    pub peers: [Peer<G>; 2],
    pub drivers: [PlainDriver<G>; 2],
    pub results: [Vec<MatchResult<G>>; 2],
    pub confirmed: [Vec<ConfirmedFrame<G>>; 2],
    pub matches_wanted: usize,
    /// A peer that is not running gets no ticks, as if its process were suspended.
    pub running: [bool; 2],
    /// How far each peer's own clock is behind `now`.
    pub clock_lags: [Duration; 2],
    pub quirks: [(u32, u32); 2],
    pub controls: fn(usize, &G::State) -> G::Input,
}

impl Pair {
    pub fn new(frames: u32, settings: [PeerSettings; 2]) -> Self {
        Self::of_mixers(Peer::pair(Mixer::lasting(frames), settings))
    }

    pub fn tapped(game: Mixer, settings: [PeerSettings; 2]) -> (Self, [Inbox; 2]) {
        let (peers, inboxes) = tapped_peers(game, settings);
        (Self::of_mixers(peers), inboxes)
    }

    pub fn of_mixers(peers: [Peer<Mixer>; 2]) -> Self {
        Self::of(peers, |seat, mix| Mixer::input(seat, mix.frame))
    }
}

impl<G: Game> Pair<G> {
    pub fn of(peers: [Peer<G>; 2], controls: fn(usize, &G::State) -> G::Input) -> Self {
        Self {
            now: Instant::now(),
            peers,
            drivers: Default::default(),
            results: Default::default(),
            confirmed: Default::default(),
            matches_wanted: 1,
            running: [true; 2],
            clock_lags: [Duration::ZERO; 2],
            quirks: [(0, 0); 2],
            controls,
        }
    }

    pub fn tick(&mut self) {
        self.now += TICK;
        for seat in (0..2).filter(|&seat| self.running[seat]) {
            QUIRK.set(self.quirks[seat]);
            let peer = &mut self.peers[seat];
            peer.set_ready(self.results[seat].len() < self.matches_wanted);
            peer.tick_with_confirmed(
                self.now - self.clock_lags[seat],
                &mut self.drivers[seat],
                |_, seat, state| (self.controls)(seat, state),
                |frame| self.confirmed[seat].push(frame),
            );
            self.results[seat].extend(peer.take_result());
        }
        QUIRK.set((0, 0));
    }

    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let started = self.now;
        while !done(self) {
            assert!(
                self.now - started < Duration::from_secs(900),
                "stuck: {:?}",
                self.peers.each_ref().map(|peer| (peer.phase(), peer.error()))
            );
            self.tick();
        }
    }

    pub fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        self.run_until(|pair| pair.now >= end);
    }

    #[track_caller]
    pub fn run_to_frame(&mut self, seat: usize, frame: u32) {
        self.run_until(|pair| {
            pair.peers[seat].current_match().is_some_and(|view| view.frame >= frame)
        });
    }

    pub fn frames(&self) -> [u32; 2] {
        self.peers.each_ref().map(|peer| peer.current_match().unwrap().frame)
    }

    pub fn has_closed(&self) -> bool {
        self.peers.iter().all(|peer| peer.phase() == Phase::Closed)
    }

    /// Plays the matches out, and gives the results of the last. Each has a replay that verifies.
    #[track_caller]
    pub fn finish(&mut self) -> [MatchResult<G>; 2] {
        self.run_until(|pair| {
            pair.results.iter().all(|results| results.len() == pair.matches_wanted)
        });
        self.results.each_ref().map(|results| {
            let result = results.last().unwrap().clone();
            let verified =
                Replay::<G>::from_bytes(result.replay.bytes()).unwrap().verify().unwrap();
            assert_eq!(summary(&verified), summary(&result));
            result
        })
    }

    /// As [`finish`](Self::finish), where both peers must have the same result.
    #[track_caller]
    pub fn finish_in_agreement(&mut self) -> [MatchResult<G>; 2] {
        let results = self.finish();
        assert_eq!(summary(&results[0]), summary(&results[1]));
        results
    }
}

pub fn summary<G: Game>(result: &MatchResult<G>) -> (crate::Outcome, u32, u64, bool) {
    (result.outcome, result.frames, G::checksum(&result.state), result.verified)
}

pub fn recording_into(
    folder: &tempfile::TempDir,
    mut settings: [PeerSettings; 2],
) -> [PeerSettings; 2] {
    for (settings, name) in settings.iter_mut().zip(["host.slip", "guest.slip"]) {
        settings.recording = Recording::File { path: folder.path().join(name), overwrite: false };
    }
    settings
}
