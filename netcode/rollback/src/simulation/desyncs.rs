//! Desyncs are noticed, explained and repaired.

use super::*;
use crate::testing::{FRAMES_SIMULATED, Mix};
use crate::{ConnectError, Outcome, StateDifference};

fn corrupting(frames: &'static [u32]) -> PlainDriver<Mixer> {
    PlainDriver::with_fault(|_, mix: &mut Mix| {
        mix.totals[0] ^= u32::from(frames.contains(&mix.frame))
    })
}

fn first_difference<G: Game>(results: &[MatchResult<G>; 2]) -> StateDifference {
    let [a, b] =
        results.each_ref().map(|result| Replay::<G>::load(&result.desync_reports[0]).unwrap());
    a.difference(&b).first_state.unwrap()
}

fn counts(results: &[MatchResult<Mixer>; 2]) -> [(u32, u32); 2] {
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
        assert!(pair.peers[victim].current_match().unwrap().verified);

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
fn a_false_win_in_memory_does_not_end_the_match() {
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
        assert!(results.iter().all(|result| result.notes[0].english().starts_with("Unverified")));
    }
}

#[test]
fn a_third_desync_abandons_the_match() {
    let mut pair = Pair::new(2000, settings(link(75, 20, 10.0), 2));
    pair.drivers[1] = corrupting(&[100, 400, 700]);
    let results = pair.finish();
    assert_eq!(results.each_ref().map(|result| result.outcome), [Outcome::Abandoned; 2]);
    pair.run_until(Pair::has_closed);
    assert_eq!(pair.peers.each_ref().map(Peer::error), [Some(&ConnectError::Desynced); 2]);
}

#[test]
fn a_repair_simulates_no_more_at_minute_five_than_at_second_five() {
    let busiest_tick = |frames: &'static [u32]| {
        let mut pair = Pair::new(u32::MAX, settings(link(75, 0, 0.0), 2));
        pair.drivers[1] = corrupting(frames);
        let mut most = 0;
        // In turns, or two repairs that fall in one tick would count as one.
        pair.running = [true, false];
        while pair.peers[1].stats().recoveries == 0 {
            pair.running.reverse();
            FRAMES_SIMULATED.set(0);
            pair.tick();
            most = most.max(FRAMES_SIMULATED.get());
        }
        most
    };
    let (early, late) = (busiest_tick(&[300]), busiest_tick(&[18_000]));
    assert!(
        late <= early + crate::replay::FRAMES_PER_CHECK && early < 100,
        "{early} and {late} frames"
    );
}
