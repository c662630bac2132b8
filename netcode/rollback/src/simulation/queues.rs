//! A host whose uplink is narrow and has a deep queue, which its spectators share.

use super::*;
use crate::transport::{Command, Transport};
use crate::{ConnectError, NetStats, Spectator};
use std::sync::{Arc, Mutex, MutexGuard};

/// What IP, UDP, DTLS and SCTP add to a datagram. An acknowledgement is about as long.
const HEADER_BYTES: usize = 93;
/// The host and the guest are the first two ends, and spectators the rest.
const HOST: usize = 0;
const GUEST: usize = 1;

struct Network {
    now: Instant,
    uplink_kbit: u32,
    uplink_free_at: Instant,
    one_way: Duration,
    /// Until then, packets wait as they do on a mobile link.
    gap_ends_at: Instant,
    packets_to_host: u32,
    reconnections_asked: u32,
    in_flight: Vec<(Instant, usize, Event)>,
}

impl Network {
    /// Gives the time at which the bytes have left the host.
    fn queue(&mut self, bytes: usize) -> Instant {
        let takes = Duration::from_millis(8 * (HEADER_BYTES + bytes) as u64) / self.uplink_kbit;
        self.uplink_free_at = self.uplink_free_at.max(self.now) + takes;
        self.uplink_free_at
    }

    fn carry(&mut self, from: usize, to: usize, bytes: usize, event: Event) {
        self.packets_to_host += u32::from(to == HOST);
        if to == HOST && self.packets_to_host.is_multiple_of(2) {
            self.queue(0);
        }
        let left_at = if from == HOST { self.queue(bytes) } else { self.now };
        self.in_flight.push((left_at.max(self.gap_ends_at) + self.one_way, to, event));
    }
}

struct End(usize, Arc<Mutex<Network>>);

impl Transport for End {
    fn poll(&mut self, now: Instant) -> Option<Event> {
        let mut network = self.1.lock().unwrap();
        network.now = now;
        let next = network.in_flight.iter().position(|(at, to, _)| *at <= now && *to == self.0)?;
        Some(network.in_flight.remove(next).2)
    }

    fn send(&mut self, command: Command) {
        let sender = if self.0 > GUEST { Remote::Spectator(self.0 as u32) } else { Remote::Player };
        let (remote, bytes, event) = match command {
            Command::Datagram(to, bytes) => (to, bytes.len(), Event::Datagram(sender, bytes)),
            Command::Message(to, bytes) => (to, bytes.len(), Event::Message(sender, bytes)),
            Command::Dismiss { spectator, reason } => {
                let error = ConnectError::Dismissed { reason: reason.message() };
                (Remote::Spectator(spectator), reason.to_string().len(), Event::Failed(error))
            }
            Command::Broken(true) => return self.1.lock().unwrap().reconnections_asked += 1,
            _ => return,
        };
        let to = match remote {
            Remote::Spectator(number) => number as usize,
            _ if self.0 == HOST => GUEST,
            _ => HOST,
        };
        self.1.lock().unwrap().carry(self.0, to, bytes, event);
    }
}

struct Venue {
    pair: Pair,
    network: Arc<Mutex<Network>>,
    spectators: Vec<Spectator<Mixer>>,
    longest_rtt_ms: u32,
    lowest_rate_hz: f32,
}

impl Venue {
    /// A match of 40 s with a setup of 3 kB, 60 ms apart.
    fn new(uplink_kbit: u32, conditions: Conditions, can_play_apart: bool) -> Self {
        let now = Instant::now();
        let connected =
            |end| (now, end, Event::Connected { remote: Remote::Player, hosting: end == HOST });
        let network = Arc::new(Mutex::new(Network {
            now,
            uplink_kbit,
            uplink_free_at: now,
            one_way: Duration::from_millis(30),
            gap_ends_at: now,
            packets_to_host: 0,
            reconnections_asked: 0,
            in_flight: vec![connected(HOST), connected(GUEST)],
        }));
        let game = Mixer { frames: 2400, ballast: vec![7; 3000], can_play_apart };
        let peers = [HOST, GUEST].map(|end| {
            let settings = settings(conditions, 2)[end].clone();
            Peer::over(End(end, network.clone()), game.clone(), settings)
        });
        let pair = Pair { now, controls: restless, ..Pair::of_mixers(peers) };
        Self { pair, network, spectators: Vec::new(), longest_rtt_ms: 0, lowest_rate_hz: 60.0 }
    }

    fn clean(uplink_kbit: u32) -> Self {
        Self::new(uplink_kbit, Conditions::default(), false)
    }

    fn network(&self) -> MutexGuard<'_, Network> {
        self.network.lock().unwrap()
    }

    fn admit_eight(&mut self) {
        for end in 2..10 {
            for (to, remote) in [(HOST, Remote::Spectator(end as u32)), (end, Remote::Player)] {
                let connected = Event::Connected { remote, hosting: to == HOST };
                self.network().in_flight.push((self.pair.now, to, connected));
            }
            self.spectators.push(Spectator::over(End(end, self.network.clone()), Recording::Off));
        }
    }

    fn run_for(&mut self, seconds: u64) {
        let end = self.pair.now + Duration::from_secs(seconds);
        while self.pair.now < end {
            self.pair.tick();
            self.spectators.iter_mut().for_each(|spectator| spectator.tick(self.pair.now));
            for peer in self.pair.peers.iter().filter(|peer| peer.phase() == Phase::Playing) {
                self.longest_rtt_ms = self.longest_rtt_ms.max(peer.stats().rtt_ms);
                self.lowest_rate_hz = self.lowest_rate_hz.min(peer.stats().send_rate_hz);
            }
        }
    }

    /// Plays to the end, where neither player may have stalled or lost 1% of their speed.
    #[track_caller]
    fn finish_at_full_speed(&mut self) -> MatchResult<Mixer> {
        self.run_for(50);
        let [host, guest] = self.pair.finish_in_agreement();
        for result in [&host, &guest] {
            let stats @ NetStats { stalled_frames, seconds, .. } = result.stats.unwrap();
            assert!(stalled_frames == 0 && seconds < 40.4, "{stats:?}");
        }
        host
    }

    /// How many spectators were told that there is no room. The rest must have seen the result.
    #[track_caller]
    fn turned_away(&mut self, played: &MatchResult<Mixer>) -> usize {
        for spectator in &mut self.spectators {
            match spectator.error() {
                Some(error) => assert!(error.to_string().contains("no room"), "{error}"),
                None => assert_eq!(summary(&spectator.take_result().unwrap()), summary(played)),
            }
        }
        self.spectators.iter().filter_map(Spectator::error).count()
    }
}

#[test]
fn a_narrow_uplink_keeps_its_speed_and_a_short_round_trip() {
    for (uplink_kbit, limit_ms) in [(32, 250), (48, 200), (64, 200)] {
        let mut venue = Venue::clean(uplink_kbit);
        venue.finish_at_full_speed();
        assert!(venue.longest_rtt_ms <= limit_ms, "{} ms at {uplink_kbit}", venue.longest_rtt_ms);
    }
}

#[test]
fn a_narrow_uplink_does_not_part_the_players() {
    let played = Venue::new(48, Conditions::default(), true).finish_at_full_speed();
    assert_eq!(played.replay.apart_frames(), 0);
}

#[test]
fn a_rematch_remembers_that_the_uplink_is_narrow() {
    let mut venue = Venue::clean(48);
    venue.finish_at_full_speed();
    venue.run_for(20);
    venue.pair.matches_wanted = 2;
    venue.pair.run_to_frame(HOST, 1);
    assert!(venue.pair.peers[HOST].stats().send_rate_hz < 45.0);
    venue.finish_at_full_speed();
}

#[test]
fn the_rate_falls_when_the_uplink_narrows_and_comes_back_with_it() {
    let mut venue = Venue::clean(1000);
    for (uplink_kbit, rates) in [(1000, 60.0..=60.0), (48, 12.0..=45.0), (1000, 60.0..=60.0)] {
        venue.network().uplink_kbit = uplink_kbit;
        venue.run_for(12);
        let stats = venue.pair.peers[HOST].stats();
        assert!(rates.contains(&stats.send_rate_hz), "{stats:?}");
    }
    venue.finish_at_full_speed();
}

#[test]
fn jitter_is_not_a_queue() {
    for (jitter_ms, seed) in [5, 20, 40].into_iter().flat_map(|ms| [(ms, 1), (ms, 2), (ms, 3)]) {
        let mut venue =
            Venue::new(10_000, Conditions { seed, ..link(jitter_ms, jitter_ms, 0.0) }, false);
        let stats = venue.finish_at_full_speed().stats.unwrap();
        assert!(stats.datagrams_sent > 2200, "± {jitter_ms} ms: {stats:?}");
    }
}

#[test]
fn a_longer_path_is_not_a_queue() {
    let mut venue = Venue::clean(10_000);
    venue.run_for(10);
    venue.network().one_way = Duration::from_millis(120);
    venue.finish_at_full_speed();
    assert_eq!(venue.lowest_rate_hz, 60.0);
}

#[test]
fn a_gap_spoils_neither_the_round_trip_nor_the_rate() {
    let mut venue = Venue::clean(10_000);
    for gap_ms in [300, 450, 1000, 4000] {
        venue.run_for(6);
        venue.network().gap_ends_at = venue.pair.now + Duration::from_millis(gap_ms);
    }
    venue.run_for(6);
    assert!(venue.longest_rtt_ms < 80, "{} ms", venue.longest_rtt_ms);
    assert_eq!(venue.lowest_rate_hz, 60.0);
}

#[test]
fn eight_who_join_at_once_watch_smoothly_and_cost_the_players_nothing() {
    let mut venue = Venue::clean(256);
    venue.run_for(15);
    venue.admit_eight();
    let played = venue.finish_at_full_speed();
    assert_eq!(venue.turned_away(&played), 0);
    for stats in venue.spectators.iter().map(Spectator::stats) {
        assert!(stats.played_frames > 900.0 && stats.held_frames < 5.0, "{stats:?}");
    }
}

#[test]
fn spectators_that_a_narrow_uplink_cannot_carry_are_told_so() {
    let mut venue = Venue::clean(48);
    venue.run_for(8);
    venue.admit_eight();
    let played = venue.finish_at_full_speed();
    assert!(venue.turned_away(&played) > 0);
    assert_eq!(venue.network().reconnections_asked, 0);
}

#[test]
fn spectators_are_shed_when_the_uplink_narrows() {
    let mut venue = Venue::clean(1000);
    venue.admit_eight();
    venue.run_for(12);
    venue.network().uplink_kbit = 96;
    venue.run_for(50);
    let [played, _] = venue.pair.finish_in_agreement();
    assert!(played.stats.unwrap().stalled_frames < 120, "{:?}", played.stats);
    assert!(venue.turned_away(&played) > 0);
}
