//! Desyncs are noticed, explained and repaired.

use super::*;
use crate::testing::Mix;
use crate::{ConnectError, Outcome, StateDifference, SyncTestError, synctest};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceOptions, RaceState, Track, Tuning};

fn corrupting(frames: &'static [u32]) -> PlainDriver<Mixer> {
    PlainDriver::with_fault(|_, mix: &mut Mix| {
        mix.totals[0] ^= u32::from(frames.contains(&mix.frame))
    })
}

fn first_difference<G: Game>(results: &[RaceResult<G>; 2]) -> StateDifference {
    let [a, b] =
        results.each_ref().map(|result| Replay::<G>::load(&result.desync_reports[0]).unwrap());
    a.difference(&b).first_state.unwrap()
}

fn counts(results: &[RaceResult<Mixer>; 2]) -> [(u32, u32); 2] {
    results
        .each_ref()
        .map(|result| result.stats.map(|stats| (stats.desyncs, stats.recoveries)).unwrap())
}

#[test]
fn corrupted_memory_is_noticed_within_a_second_named_and_undone() {
    for (victim, seed, max_rollback) in
        (0..20).map(|seed| (seed as usize % 2, seed, if seed < 16 { 40 } else { 0 }))
    {
        let folder = tempfile::tempdir().unwrap();
        let mut settings =
            recording_into(&folder, settings(Conditions { seed, ..link(75, 20, 10.0) }, 2));
        settings[0].max_rollback = max_rollback;
        let mut pair = Pair::new(400, settings);
        pair.drivers[victim] = corrupting(&[200]);
        pair.run_to_frame(victim, 260);
        assert_eq!(pair.peers.each_ref().map(|peer| peer.stats().desyncs), [1, 1]);

        let results = pair.finish_in_agreement();
        assert!(results[0].verified && results[0].frames == 400);
        assert_eq!(counts(&results), [(1, 1); 2]);
        let difference = first_difference(&results);
        assert_eq!((difference.frame, &*difference.fields[0].field), (200, "totals[0]"));
    }
}

#[test]
fn the_very_last_state_is_compared() {
    let mut pair = Pair::new(100, settings(link(75, 20, 10.0), 2));
    pair.drivers[1] = corrupting(&[100]);
    assert_eq!(counts(&pair.finish_in_agreement()), [(1, 1); 2]);
}

#[test]
fn a_false_win_in_memory_does_not_end_the_race() {
    let mut pair = Pair::new(300, settings(link(75, 20, 10.0), 2));
    pair.drivers[0] =
        PlainDriver::with_fault(|_, mix: &mut Mix| mix.resigned[1] |= u16::from(mix.frame == 50));
    assert_eq!(pair.finish_in_agreement()[0].frames, 300);
}

#[test]
fn two_separate_corruptions_are_both_undone_without_trust() {
    let mut pair = Pair::new(600, settings(link(75, 20, 10.0), 2));
    pair.drivers[0] = corrupting(&[100, 400]);
    let results = pair.finish_in_agreement();
    assert_eq!((counts(&results), results[0].verified), ([(2, 2); 2], true));
}

#[test]
fn machines_that_really_differ_go_on_from_the_hosts_state_unverified() {
    for (odd_one, frame) in [(0, 100), (1, 100), (0, 300), (1, 300)] {
        let mut pair = Pair::new(300, settings(link(75, 20, 10.0), 2));
        pair.quirks[odd_one] = (frame, 7);
        let results = pair.finish_in_agreement();
        assert_eq!(
            (counts(&results), results[0].verified, results[0].frames),
            ([(2, 1); 2], false, 300)
        );
        assert!(results.iter().all(|result| result.notes[0].starts_with("Unverified")));
    }
}

#[test]
fn a_third_desync_abandons_the_race() {
    let mut pair = Pair::new(2000, settings(link(75, 20, 10.0), 2));
    pair.drivers[1] = corrupting(&[100, 400, 700]);
    let results = pair.finish();
    assert_eq!(results.each_ref().map(|result| result.outcome), [Outcome::Abandoned; 2]);
    pair.run_until(Pair::has_closed);
    assert_eq!(pair.peers.each_ref().map(Peer::error), [Some(&ConnectError::Desynced); 2]);
}

#[test]
fn every_byte_of_the_racing_state_is_detected_and_named() {
    const FRAME: u32 = 20;
    let rules = RaceFrameRules::new(
        Track::built_in("oval").unwrap(),
        Tuning::standard(),
        RaceOptions::default(),
    )
    .unwrap();
    let mut named = std::collections::BTreeSet::new();
    for byte in 0..size_of::<RaceState>() {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = recording_into(&folder, settings(Conditions::default(), 2));
        settings[0].max_rollback = 0;
        let mut pair =
            Pair::of(Peer::pair(rules.clone(), settings), |_, _| QuantizedInput::default());
        // The state that is reported is changed, and the one that is advanced is not: a change
        // that lasts one frame is the hardest to catch, and any byte can be tried safely.
        let mut driver = Misreporting { inner: PlainDriver::default(), frame: FRAME, byte };
        pair.running[1] = false;
        while pair.results[1].is_empty() {
            pair.tick();
            pair.peers[1].set_ready(true);
            pair.peers[1].tick(pair.now, &mut driver, |_, _, _| QuantizedInput::default());
            pair.results[1].extend(pair.peers[1].take_result());
            if pair.peers[1].race().is_some_and(|race| race.frame > 3 * FRAME) {
                pair.peers[1].resign();
            }
        }
        pair.running[1] = true;
        let difference = first_difference(&pair.finish_in_agreement());
        assert_eq!(
            (difference.frame, difference.fields.len()),
            (FRAME, 1),
            "byte {byte}: {difference}"
        );
        assert!(!difference.fields[0].field.starts_with("bytes"), "byte {byte} is in no field");
        named.insert(difference.fields[0].field.clone());
    }
    assert!(named.contains("cars[1].velocity.x"), "{named:?}");
}

struct Misreporting {
    inner: PlainDriver<RaceFrameRules>,
    frame: u32,
    byte: usize,
}

impl crate::Driver<RaceFrameRules> for Misreporting {
    fn start(
        &mut self,
        game: &RaceFrameRules,
        session: ggrs::P2PSession<crate::GgrsConfig<RaceFrameRules>>,
        state: RaceState,
    ) {
        self.inner.start(game, session, state);
    }

    fn advance(&mut self, input: QuantizedInput, simulated: &mut Vec<RaceState>) {
        self.inner.advance(input, simulated);
        for state in simulated.iter_mut().filter(|state| state.frame() == self.frame) {
            bytemuck::bytes_of_mut(state)[self.byte] ^= 1;
        }
    }
}

#[test]
fn synctest_names_the_frame_and_field_where_a_game_is_not_deterministic() {
    for (distance, quirky_frame) in [(2, 50), (7, 50), (29, 50), (7, 100)] {
        let inputs = |frame, _: &Mix| [0, 1].map(|seat| Mixer::input(seat, frame));
        QUIRK.set((0, 0));
        assert_eq!(synctest(&Mixer::lasting(100), distance, u32::MAX, inputs).unwrap().0, 100);

        let outcome =
            synctest(&Moody(Mixer::lasting(100), quirky_frame), distance, u32::MAX, inputs);
        let Err(SyncTestError::Mismatch(difference)) = outcome else {
            panic!("it passed at distance {distance}")
        };
        assert_eq!((difference.frame, &*difference.fields[0].field), (quirky_frame, "totals[1]"));
    }
}

/// A game in which one frame comes out differently each time.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Moody(Mixer, u32);

impl Game for Moody {
    const NAME: &'static str = "Moody";
    const VERSION: u16 = 1;
    const RESIGN: u16 = Mixer::RESIGN;

    type State = Mix;
    type Input = u16;

    fn start(&self) -> Mix {
        self.0.start()
    }

    fn advance(&self, mix: &Mix, inputs: [u16; 2]) -> Mix {
        QUIRK.set((self.1, QUIRK.get().1 + 1));
        self.0.advance(mix, inputs)
    }

    fn outcome(&self, mix: &Mix) -> Option<Outcome> {
        self.0.outcome(mix)
    }

    fn validate(&self, mix: &Mix) -> Result<(), String> {
        self.0.validate(mix)
    }
}
