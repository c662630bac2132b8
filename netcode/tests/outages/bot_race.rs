//! Two hard bots racing over a link in memory, on a clock that runs as fast as it can be turned.
//! The link benchmark uses this file too.

use slipframe_rollback::{InputDelay, MatchResult, Peer, PeerSettings, PlainDriver};
use slipframe_rules::{Bot, BotLevel, RaceFrameRules, RaceOptions, RaceState, Track, Tuning};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(3);

pub struct BotRace {
    pub peers: [Peer<RaceFrameRules>; 2],
    /// By seat, and then by frame.
    pub confirmed: [Vec<RaceState>; 2],
    pub results: [Option<MatchResult<RaceFrameRules>>; 2],
    now: Instant,
    settings: [PeerSettings; 2],
    drivers: [PlainDriver<RaceFrameRules>; 2],
    bots: [Bot; 2],
}

impl BotRace {
    pub fn new(track: &str, laps: u8, seed: u64, rtt_ms: u32, input_delay: u8) -> Self {
        let options = RaceOptions { laps, ..RaceOptions::default() };
        Self::with_options(track, options, seed, (rtt_ms, 0.0), input_delay)
    }

    /// The jitter is a tenth of the round trip, each way.
    pub fn with_options(
        track: &str,
        options: RaceOptions,
        seed: u64,
        (rtt_ms, loss_percent): (u32, f32),
        input_delay: u8,
    ) -> Self {
        let track = Track::built_in(track).unwrap();
        let rules = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
        let settings = [0, 1].map(|seat| {
            let mut settings = PeerSettings::default();
            let link = &mut settings.conditions;
            (link.latency_ms, link.jitter_ms, link.seed) =
                (rtt_ms / 2, rtt_ms / 10, seed * 2 + seat);
            link.loss_percent = loss_percent;
            settings.input_delay = InputDelay::Frames(input_delay);
            settings
        });
        let bot =
            |seat| Bot::new(&rules, seat, BotLevel::Hard, seed).with_delay(input_delay.into());
        Self {
            bots: [0, 1].map(bot),
            confirmed: [(); 2].map(|()| vec![rules.initial_state()]),
            peers: Peer::pair(rules, settings.clone()),
            results: [None, None],
            now: Instant::now(),
            settings,
            drivers: Default::default(),
        }
    }

    /// Drops all that these seats send, and lets the rest through.
    pub fn cut(&mut self, senders: [bool; 2]) {
        for (seat, is_cut) in senders.into_iter().enumerate() {
            let mut conditions = self.settings[seat].conditions;
            conditions.loss_percent = if is_cut { 100.0 } else { conditions.loss_percent };
            self.peers[seat].set_conditions(conditions);
        }
    }

    pub fn tick(&mut self) {
        self.now += TICK;
        for (seat, peer) in self.peers.iter_mut().enumerate() {
            peer.set_ready(self.results[seat].is_none());
            peer.tick_with_confirmed(
                self.now,
                &mut self.drivers[seat],
                |_, _, state| self.bots[seat].drive(state),
                |frame| self.confirmed[seat].push(*frame.state),
            );
            self.results[seat] = peer.take_result().or(self.results[seat].take());
        }
    }

    pub fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        let started = self.now;
        while !done(self) {
            assert!(self.now - started < Duration::from_secs(600), "the race is stuck");
            self.tick();
        }
    }

    pub fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        self.run_until(|race| race.now >= end);
    }

    /// What a seat's screen shows, while it is racing.
    pub fn seen_by(&self, seat: usize) -> Option<RaceState> {
        self.peers[seat].current_match().map(|view| view.state)
    }

    pub fn run_to_frame(&mut self, frame: u32) {
        self.run_until(|race| race.seen_by(0).is_some_and(|state| state.frame() >= frame));
    }
}
