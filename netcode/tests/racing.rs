//! The real rules on the library, between two peers in memory.

use slipframe_rollback::{
    Driver, Game, GgrsConfig, InputDelay, MatchResult, Peer, PeerSettings, PlainDriver, Recording,
    Replay, ggrs,
};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceOptions, RaceState, Track, Tuning};
use std::time::{Duration, Instant};

fn oval() -> RaceFrameRules {
    let track = Track::built_in("oval").unwrap();
    RaceFrameRules::new(track, Tuning::standard(), RaceOptions::default()).unwrap()
}

/// Plays races in which the guest resigns after a second, and gives each seat's results.
fn short_races(
    races: usize,
    settings: [PeerSettings; 2],
    mut guests_driver: impl Driver<RaceFrameRules>,
) -> [Vec<MatchResult<RaceFrameRules>>; 2] {
    let (mut peers, mut hosts_driver) = (Peer::pair(oval(), settings), PlainDriver::default());
    let (mut now, mut results) = (Instant::now(), [Vec::new(), Vec::new()]);
    let controls = |_: &RaceFrameRules, seat, state: &RaceState| match (seat, state.frame()) {
        (1, 60..) => QuantizedInput::RESIGN,
        _ => QuantizedInput::default(),
    };
    while results.iter().any(|results| results.len() < races) {
        now += Duration::from_millis(2);
        peers[0].tick(now, &mut hosts_driver, controls);
        peers[1].tick(now, &mut guests_driver, controls);
        for (peer, results) in peers.iter_mut().zip(&mut results) {
            assert_eq!(peer.error(), None);
            results.extend(peer.take_result());
            peer.set_ready(results.len() < races);
        }
    }
    for (host, guest) in results[0].iter().zip(&results[1]) {
        assert_eq!((host.state, host.verified), (guest.replay.verify().unwrap().state, true));
    }
    results
}

#[test]
fn twenty_rematches_alternate_the_grid() {
    let mut settings = PeerSettings::default();
    let link = &mut settings.conditions;
    (link.latency_ms, link.jitter_ms, link.loss_percent) = (75, 30, 10.0);
    for results in short_races(21, [settings.clone(), settings], PlainDriver::default()) {
        let swapped = results.iter().map(|result| result.replay.game().options().swap_grid);
        assert!(swapped.eq((0..21).map(|race| race % 2 == 1)));
    }
}

/// Changes the state that is reported, and not the one that is advanced: a change that lasts one
/// frame is the hardest to catch, and any byte can be tried safely.
struct Misreporting {
    inner: PlainDriver<RaceFrameRules>,
    frame: u32,
    byte: usize,
}

impl Driver<RaceFrameRules> for Misreporting {
    fn start(
        &mut self,
        game: &RaceFrameRules,
        session: ggrs::P2PSession<GgrsConfig<RaceFrameRules>>,
        state: RaceState,
    ) {
        self.inner.start(game, session, state);
    }

    fn advance(&mut self, input: QuantizedInput, simulated: &mut Vec<RaceState>) {
        self.inner.advance(input, simulated);
        for state in simulated.iter_mut().filter(|state| state.frame() == self.frame) {
            // The first byte is the rules' version, and 2 and 3 hash a plain race alike.
            bytemuck::bytes_of_mut(state)[self.byte] ^= if self.byte == 0 { 4 } else { 1 };
        }
    }
}

#[test]
fn every_byte_of_the_state_is_detected_and_every_stored_one_named() {
    const FRAME: u32 = 20;
    let mut named = Vec::new();
    for byte in 0..size_of::<RaceState>() {
        let folder = tempfile::tempdir().unwrap();
        let settings = ["host.slip", "guest.slip"].map(|name| {
            let mut settings = PeerSettings::default();
            (settings.input_delay, settings.max_rollback) = (InputDelay::Frames(2), 0);
            settings.recording =
                Recording::File { path: folder.path().join(name), overwrite: false };
            settings
        });
        let driver = Misreporting { inner: PlainDriver::default(), frame: FRAME, byte };
        let [a, b] = short_races(1, settings, driver)
            .map(|results| Replay::<RaceFrameRules>::load(&results[0].desync_reports[0]).unwrap());
        if let Some(difference) = a.difference(&b).first_state {
            assert_eq!((difference.frame, difference.fields.len()), (FRAME, 1), "{difference}");
            assert!(!difference.fields[0].field.starts_with("bytes"), "byte {byte} is in no field");
            named.push(difference.fields[0].field.clone());
        }
    }
    assert_eq!(named.len(), oval().write_state(&oval().start()).len());
    assert!(named.iter().any(|field| field == "cars[1].velocity.x"), "{named:?}");
}

#[test]
fn each_rules_version_stores_its_own_layout() {
    for (version, bytes) in [(1, 340), (2, 344), (3, 368)] {
        let golden = ["v1-oval", "v2-apart", "v3-duel"][version - 1];
        let path = format!("{}/../tests/golden/{golden}.slip", env!("CARGO_MANIFEST_DIR"));
        let setup =
            Replay::<RaceFrameRules>::load(path.as_ref()).unwrap().game().write_setup().unwrap();
        assert_eq!(usize::from(setup[0]), version - 1);
        let rules = RaceFrameRules::read_setup(version as u16, &setup).unwrap();
        assert_eq!(rules.write_setup(), Ok(setup));
        let input = QuantizedInput::default().with_throttle(true).with_apart(true);
        let state = (0..400).fold(rules.start(), |state, _| rules.advance(&state, [input; 2]));
        let stored = rules.write_state(&state);
        assert_eq!((stored.len(), rules.read_state(&stored)), (bytes, Some(state)));
        assert_eq!(rules.read_state(bytemuck::bytes_of(&state)), None);
    }
}

#[test]
fn a_refused_setup_keeps_its_cause() {
    let mut setup = oval().write_setup().unwrap();
    // The layout's number comes first, and then the laps.
    setup[1] = 0;
    assert!(RaceFrameRules::read_setup(1, &setup).unwrap_err().contains("1 to 99 laps"));
}
