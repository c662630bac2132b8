//! Races through outages of every length, one way and both, wherever in the race they fall.

mod bot_race;
mod duels;

use bot_race::BotRace;
use slipframe_rollback::{MatchResult, Outcome, Phase, Replay};
use slipframe_rules::{RaceFrameRules, RaceState};
use std::time::Duration;

const LENGTHS_MS: [u64; 8] = [150, 350, 600, 1000, 2200, 4000, 20_000, 28_500];
const DIRECTIONS: [[bool; 2]; 3] = [[true, true], [true, false], [false, true]];

fn race(seed: u64) -> BotRace {
    BotRace::new("oval", 1, seed, 60, 1)
}

/// Plays each outage from the moment that `lead_up` stops at, and gives all the results.
fn every_outage(seed: u64, lead_up: impl Fn(&mut BotRace)) -> Vec<MatchResult<RaceFrameRules>> {
    let outages = LENGTHS_MS.into_iter().flat_map(|ms| DIRECTIONS.map(|senders| (ms, senders)));
    let play = |(ms, senders)| {
        let mut race = race(seed);
        lead_up(&mut race);
        race.cut(senders);
        race.run_for(Duration::from_millis(ms));
        race.cut([false; 2]);
        race.run_until(|race| race.results.iter().all(Option::is_some));

        let [host, guest] = race.results.map(Option::unwrap);
        let replay = Replay::<RaceFrameRules>::from_bytes(guest.replay.bytes()).unwrap();
        assert!(matches!(host.outcome, Outcome::Finished { .. }), "{ms} ms, {senders:?}");
        assert_eq!([guest.state, replay.verify().unwrap().state], [host.state; 2]);
        assert!(race.confirmed.iter().all(|states| replay.states().eq(states.iter().copied())));
        [host, guest]
    };
    outages.flat_map(play).collect()
}

fn assert_no_stall(results: &[MatchResult<RaceFrameRules>]) {
    assert!(results.iter().all(|result| result.stats.unwrap().stalled_frames == 0));
    assert!(results.iter().any(|result| result.replay.apart_frames() > 0));
}

fn first_frame(seed: u64, wanted: impl Fn(&RaceState) -> bool) -> Option<u32> {
    let mut race = race(seed);
    race.run_until(|race| race.results[0].is_some());
    race.confirmed[0].iter().find(|state| wanted(state)).map(RaceState::frame)
}

/// If the guest misses the start time, the host drives on alone and then waits for it.
#[test]
fn while_the_start_is_being_agreed() {
    for ms in [0, 40, 80, 120] {
        every_outage(0, |race| {
            race.run_until(|race| race.peers[1].phase() == Phase::Playing);
            race.run_for(Duration::from_millis(ms));
        });
    }
}

#[test]
fn at_the_start() {
    for frame in [0, 170] {
        assert_no_stall(&every_outage(0, |race| {
            race.run_to_frame(frame);
            race.run_for(Duration::from_millis(200));
        }));
    }
}

#[test]
fn in_contact() {
    let touch = |seed| Some((seed, first_frame(seed, |state| state.contacts() > 0)?));
    let (seed, frame) = (0..50).find_map(touch).unwrap();
    for before in [0, 10, 22] {
        let results = every_outage(seed, |race| race.run_to_frame(frame - before));
        assert_no_stall(&results);
        assert!(before > 0 || results.iter().all(|result| result.state.contacts() > 0));
    }
}

#[test]
fn across_the_finish() {
    let line = first_frame(0, |state| state.winner().is_some()).unwrap();
    for before in [0, 5, 25, 120] {
        assert_no_stall(&every_outage(0, |race| race.run_to_frame(line - before)));
    }
}

#[test]
fn the_other_car_follows_the_road_and_no_result_comes_before_it_is_confirmed() {
    let mut race = race(0);
    race.run_to_frame(400);
    race.cut([true; 2]);
    race.run_for(Duration::from_secs(25));
    for seat in 0..2 {
        let (seen, confirmed) = (race.seen_by(seat).unwrap(), race.confirmed[seat].last().unwrap());
        assert!((0..2).all(|car| seen.car(car).finish_ms().is_some()));
        assert!(confirmed.winner().is_none() && race.results[seat].is_none());
    }
}
