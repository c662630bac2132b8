//! Each confirmed frame is offered exactly once.

use super::*;
use crate::testing::Mix;

#[track_caller]
fn assert_each_offered_once(pair: &Pair) {
    for (offered, results) in pair.confirmed.iter().zip(&pair.results) {
        let played = results.iter().flat_map(|result| (1..).zip(result.replay.inputs()));
        assert!(offered.iter().map(|offer| (offer.frame, &offer.inputs)).eq(played));
    }
}

#[test]
fn through_rollbacks_and_rematches_they_are_the_replays_frames() {
    let mut pair = Pair::new(300, settings(link(100, 40, 15.0), 0));
    pair.matches_wanted = 2;
    assert!(pair.finish_in_agreement()[0].stats.unwrap().rollbacks > 20);
    assert_each_offered_once(&pair);
    let states = pair.results[1].iter().flat_map(|result| result.replay.states().skip(1));
    assert!(pair.confirmed[1].iter().map(|offer| *offer.state).eq(states));
}

#[test]
fn a_repair_offers_none_again() {
    let mut pair = Pair::new(300, settings(link(75, 20, 10.0), 2));
    pair.drivers[0] =
        PlainDriver::with_fault(|_, mix: &mut Mix| mix.totals[0] ^= u32::from(mix.frame == 100));
    assert_eq!(pair.finish_in_agreement()[0].stats.unwrap().recoveries, 1);
    assert_each_offered_once(&pair);
}

#[test]
fn an_adopted_state_skips_none() {
    for seed in 0..20 {
        let mut pair = Pair::new(300, settings(Conditions { seed, ..link(75, 20, 10.0) }, 4));
        pair.quirks[seed as usize % 2] = (100, 7);
        assert!(!pair.finish_in_agreement()[0].verified);
        assert_each_offered_once(&pair);
    }
}

#[test]
fn the_frame_of_a_forfeit_is_offered_too() {
    let mut pair = Pair::new(300, settings(link(75, 20, 10.0), 2));
    pair.run_to_frame(1, 100);
    pair.peers[1].leave();
    pair.finish_in_agreement();
    assert_each_offered_once(&pair);
    assert_eq!(pair.confirmed[0].last().unwrap().inputs[1], Mixer::RESIGN);
}
