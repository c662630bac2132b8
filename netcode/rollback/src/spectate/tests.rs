use super::*;
use crate::simulation::{Pair, link, settings, summary};
use crate::testing::{FRAMES_SIMULATED, Mixer};
use crate::transport::{Command, Event, Inbox, MemoryTransport, Remote, Transport};
use crate::{ConnectError, Game, MatchResult, Outcome, Peer, Phase, Recording};
use rand::{Rng, SeedableRng, rngs::StdRng};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A spectator that has been sent a replay in one piece.
pub fn given<G: Game>(replay_bytes: &[u8]) -> Spectator<G> {
    let end = MemoryTransport::default();
    let piece = Feed::Piece { match_number: 0, live_frame: 0, offset: 0, bytes: replay_bytes };
    end.inbox.push(Event::Message(Remote::Player, crate::encoding::to_bytes(&piece)));
    Spectator::over(end, Recording::Off)
}

/// A transport that keeps what concerns the spectator for the test to carry.
struct Tapped {
    direct: Option<MemoryTransport>,
    inbox: Inbox,
    kept: Arc<Mutex<Vec<Command>>>,
}

impl Transport for Tapped {
    fn poll(&mut self, _: Instant) -> Option<Event> {
        self.inbox.pop()
    }

    fn send(&mut self, command: Command) {
        match (&mut self.direct, &command) {
            (
                Some(direct),
                Command::Message(Remote::Player, _) | Command::Datagram(Remote::Player, _),
            ) => direct.send(command),
            _ => self.kept.lock().unwrap().push(command),
        }
    }
}

/// Two players and a spectator, all 150 ± 20 ms and 5% loss apart.
struct Venue {
    pair: Pair,
    spectator: Spectator<Mixer>,
    watching: bool,
    seen: Vec<MatchResult<Mixer>>,
    /// The host's and the spectator's.
    inboxes: [Inbox; 2],
    kept: [Arc<Mutex<Vec<Command>>>; 2],
    in_flight: Vec<(Instant, usize, Event)>,
    random: StdRng,
}

impl Venue {
    fn new(game: Mixer) -> Self {
        let ([host_end, guest_end], [host, guest]) =
            (MemoryTransport::pair(), settings(link(75, 20, 5.0), 2));
        let (inboxes, kept) =
            ([host_end.inbox.clone(), Inbox::default()], [Arc::default(), Arc::default()]);
        let tapped = |direct, end: usize| Tapped {
            direct,
            inbox: inboxes[end].clone(),
            kept: Arc::clone(&kept[end]),
        };
        Self {
            pair: Pair::of_mixers([
                Peer::over(tapped(Some(host_end), 0), game.clone(), host),
                Peer::over(guest_end, game, guest),
            ]),
            spectator: Spectator::over(tapped(None, 1), Recording::Off),
            watching: false,
            seen: Vec::new(),
            inboxes,
            kept,
            in_flight: Vec::new(),
            random: StdRng::seed_from_u64(1),
        }
    }

    fn admit(&mut self) {
        self.inboxes[0].push(Event::Connected { remote: Remote::Spectator(1), hosting: true });
        self.inboxes[1].push(Event::Connected { remote: Remote::Player, hosting: false });
        self.watching = true;
    }

    fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        let started = self.pair.now;
        while !done(self) {
            assert!(
                self.pair.now - started < Duration::from_secs(600),
                "stuck: {:?}",
                self.spectator.error()
            );
            self.pair.tick();
            if self.watching {
                self.spectator.tick(self.pair.now);
                self.seen.extend(self.spectator.take_result());
            }
            self.carry();
        }
    }

    fn carry(&mut self) {
        let now = self.pair.now;
        for (from, sender) in [(0, Remote::Player), (1, Remote::Spectator(1))] {
            for command in self.kept[from].lock().unwrap().drain(..) {
                let (delay_ms, event) = match command {
                    Command::Message(_, bytes) => (95, Event::Message(sender, bytes)),
                    Command::Datagram(_, bytes) if self.random.random_bool(0.95) => {
                        (self.random.random_range(55..95), Event::Datagram(sender, bytes))
                    }
                    Command::Dismiss { reason, .. } => {
                        (95, Event::Failed(ConnectError::Dismissed { reason: reason.message() }))
                    }
                    _ => continue,
                };
                self.in_flight.push((now + Duration::from_millis(delay_ms), 1 - from, event));
            }
        }
        for (_, to, event) in self.in_flight.extract_if(.., |(due, ..)| *due <= now) {
            self.inboxes[to].push(event);
        }
    }

    fn spectators(&self) -> [u8; 2] {
        self.pair.peers.each_ref().map(|peer| peer.lobby().map_or(0, |lobby| lobby.spectators))
    }
}

#[test]
fn a_latecomer_catches_up_and_shows_only_confirmed_frames_evenly() {
    let mut venue =
        Venue::new(Mixer { frames: 3 * 3600, ballast: vec![7; 200_000], can_play_apart: false });
    venue.pair.run_to_frame(0, 2 * 3600);
    venue.admit();
    let mut shown = Vec::new();
    venue.run_until(|venue| {
        let is_live = venue.spectator.stats().played_frames > 0.0;
        shown.extend(
            venue
                .spectator
                .playback()
                .filter(|_| is_live)
                .map(|playback| (playback.frame, playback.states[1])),
        );
        !venue.seen.is_empty()
    });

    let played = &venue.pair.results[0][0];
    assert_eq!(summary(&venue.seen[0]), summary(played));
    assert_eq!(venue.seen[0].replay.bytes(), played.replay.bytes());
    let seekable = played.replay.seekable();
    assert!(shown.iter().all(|(frame, state)| seekable.state_at(*frame) == *state));
    assert!(
        shown.windows(2).all(|step| (0..=1).contains(&step[1].0.wrapping_sub(step[0].0))),
        "playback jumped"
    );
    let stats = venue.spectator.stats();
    assert!(
        stats.catch_up_ms < 2000
            && stats.max_behind_ms < 900
            && stats.held_frames < stats.played_frames / 100.0,
        "{stats:?}"
    );
    assert_eq!(venue.spectators(), [1, 1]);
}

#[test]
fn an_early_spectator_stays_through_rematches_until_the_host_leaves() {
    let mut venue = Venue::new(Mixer::lasting(200));
    venue.pair.matches_wanted = 3;
    venue.admit();
    venue.run_until(|venue| venue.pair.results[0].len() == 3);
    venue.pair.peers[0].leave();
    venue.run_until(|venue| venue.spectator.phase() == Phase::Closed);
    assert_eq!(venue.spectator.error(), None);
    assert!(venue.seen.iter().map(summary).eq(venue.pair.results[0].iter().map(summary)));
}

#[test]
fn a_spectator_follows_a_match_through_a_state_transfer() {
    let mut venue = Venue::new(Mixer::lasting(400));
    venue.pair.quirks[0] = (100, 7);
    venue.admit();
    venue.run_until(|venue| !venue.seen.is_empty());
    assert_eq!(summary(&venue.seen[0]), summary(&venue.pair.results[0][0]));
    assert!(!venue.seen[0].verified);
}

#[test]
fn a_stuck_or_babbling_spectator_is_dropped_with_the_reason_and_costs_nothing() {
    let forged = crate::encoding::to_bytes(&Receipt::Some((0, u32::MAX)));
    for (garbage, reason) in [
        (None, "did not keep up"),
        (Some(vec![9; 5]), "makes no sense"),
        (Some(forged), "makes no sense"),
    ] {
        let mut venue = Venue::new(Mixer::lasting(1200));
        venue.admit();
        venue.run_until(|venue| {
            venue.spectator.playback().is_some_and(|playback| playback.frame > 60)
        });
        match garbage {
            Some(bytes) => {
                assert!(venue.inboxes[0].push(Event::Datagram(Remote::Spectator(1), bytes)))
            }
            None => venue.watching = false,
        }
        venue.run_until(|venue| venue.spectators() == [0, 0]);
        venue.watching = true;
        venue.run_until(|venue| venue.spectator.phase() == Phase::Closed);

        assert!(venue.spectator.error().unwrap().to_string().contains(reason));
        assert_eq!(venue.seen[0].outcome, Outcome::Abandoned);
        let results = venue.pair.finish_in_agreement();
        assert_eq!((results[0].frames, results[0].stats.unwrap().stalled_frames), (1200, 0));
    }
}

#[test]
fn a_host_cannot_fill_the_disk_with_new_matches() {
    let (end, folder) = (MemoryTransport::default(), tempfile::tempdir().unwrap());
    let replay = Mixer::lasting(1).play(&Recording::Off, Mixer::input).replay;
    for match_number in 0..500 {
        let piece = Feed::Piece { match_number, live_frame: 0, offset: 0, bytes: replay.bytes() };
        end.inbox.push(Event::Message(Remote::Player, crate::encoding::to_bytes(&piece)));
    }
    let mut spectator = Spectator::<Mixer>::over(end, Recording::Folder(folder.path().into()));
    spectator.tick(Instant::now());
    assert!(spectator.error().unwrap().to_string().contains("more matches than"));
    while spectator.take_result().is_some() {}
    assert_eq!(folder.path().read_dir().unwrap().count(), 64);
}

#[test]
fn a_long_match_is_caught_up_with_over_many_ticks() {
    let played = Mixer::lasting(20_000).play(&Recording::Off, Mixer::input);
    let (mut spectator, mut now) = (given::<Mixer>(played.replay.bytes()), Instant::now());
    for _ in 0..200 {
        now += Duration::from_millis(16);
        FRAMES_SIMULATED.set(0);
        spectator.tick(now);
        assert!(FRAMES_SIMULATED.get() <= 600);
    }
    assert_eq!(summary(&spectator.take_result().unwrap()), summary(&played));
}

#[test]
fn a_false_ending_closes_the_spectator_with_no_more_work_a_tick() {
    let played = Mixer::lasting(20_000).play(&Recording::Off, Mixer::input).replay;
    // In the stated checksum, and in the hash of the file.
    for (bytes_from_end, cause) in [(18, "stated result differs"), (9, "their hash")] {
        let mut bytes = played.bytes().to_vec();
        bytes[played.bytes().len() - bytes_from_end] ^= 1;
        let (mut spectator, now) = (given::<Mixer>(&bytes), Instant::now());
        for _ in 0..50 {
            FRAMES_SIMULATED.set(0);
            spectator.tick(now);
            assert!(FRAMES_SIMULATED.get() <= 600);
        }
        assert!(spectator.error().unwrap().to_string().contains(cause));
        assert!(spectator.take_result().is_none());
    }
}
