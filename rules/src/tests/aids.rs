//! One hand is enough, and each aid does only its own job.

use std::collections::VecDeque;

use crate::{
    Aids, Assistant, Bot, BotLevel, CarChoice, CarModel, Fixed, QuantizedInput as Input,
    RaceFrameRules, RaceOptions, RaceState, Track, Tuning,
};

const ALL: Aids = Aids { throttle: true, braking: true, steering: true };
/// 300 ms.
const LATE_FRAMES: usize = 18;

fn one_lap(track: Track, model: CarModel) -> RaceFrameRules {
    let options = RaceOptions { laps: 1, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
    rules.with_cars([CarChoice::new(model, 0); 2])
}

/// Holds left, right or neither, towards the middle of the road ahead.
fn left_or_right(rules: &RaceFrameRules, seen: &RaceState) -> Input {
    let (car, gates) = (seen.car(0), rules.track().gates());
    let way = (gates[(car.gate() + 10) % gates.len()].centre() - car.position()).direction();
    let error = way.cross(car.heading());
    let is_off = error.abs() > Fixed::ratio(1, 8) || way.dot(car.heading()) < Fixed::ZERO;
    Input::default().with_steer(if is_off { error.signum() as i8 * Input::MAX_STEER } else { 0 })
}

struct Lap {
    ms: u32,
    impacts: u32,
}

/// The other car stays on the grid. `None` if the lap takes over five minutes.
fn lap(
    rules: &RaceFrameRules,
    input_delay: usize,
    mut drive: impl FnMut(&RaceState) -> Input,
) -> Option<Lap> {
    let (mut state, mut delayed) =
        (rules.initial_state(), VecDeque::from(vec![Input::default(); input_delay]));
    let mut impacts = 0;
    for _ in 0..5 * 3600 {
        delayed.push_back(drive(&state));
        let (before, input) = (state.car(0).events(), delayed.pop_front().unwrap());
        state = rules.advance_one_frame(&state, [input, Input::default().with_apart(true)]);
        impacts += u32::from(state.car(0).events().impacts != before.impacts);
        if let Some(ms) = state.car(0).finish_ms() {
            return Some(Lap { ms, impacts });
        }
    }
    None
}

fn late_drivers_lap(rules: &RaceFrameRules, aids: Aids, input_delay: usize) -> Option<Lap> {
    let (mut seen, mut assistant) = (
        VecDeque::from([rules.initial_state(); LATE_FRAMES]),
        Assistant::new(aids, input_delay as u64),
    );
    lap(rules, input_delay, |state| {
        seen.push_back(*state);
        assistant.assist(rules, state, 0, left_or_right(rules, &seen.pop_front().unwrap()))
    })
}

fn every_track() -> impl Iterator<Item = Track> {
    Track::built_in_names()
        .map(|name| Track::built_in(name).unwrap())
        .flat_map(|it| [it.reversed().unwrap(), it])
}

#[test]
fn a_driver_with_only_left_and_right_who_is_300_ms_late_finishes_every_track() {
    for (track, model) in
        every_track().flat_map(|track| CarModel::ALL.iter().map(move |it| (track.clone(), *it)))
    {
        let rules = one_lap(track, model);
        let mut bot = Bot::new(&rules, 0, BotLevel::Easy, 0);
        let easy_ms = lap(&rules, 0, |state| bot.drive(state)).unwrap().ms;
        for input_delay in [0, 4] {
            let case =
                format!("{} in a {model}, at a delay of {input_delay}", rules.track().name());
            let Lap { ms, impacts } = late_drivers_lap(&rules, ALL, input_delay).expect(&case);
            println!("{case}: {}% of an easy bot's time, {impacts} impacts", 100 * ms / easy_ms);
            assert!(ms < easy_ms * 5 / 4, "{case}");
        }
    }
}

#[test]
fn braking_and_steering_each_save_that_driver_from_crashes() {
    let impacts = |aids| -> u32 {
        let laps =
            every_track().map(|track| late_drivers_lap(&one_lap(track, CarModel::Coupe), aids, 0));
        laps.map(|lap| lap.unwrap().impacts).sum()
    };
    let unaided = Aids { throttle: true, ..Aids::default() };
    let [none, braking, steering, both] =
        [unaided, Aids { braking: true, ..unaided }, Aids { steering: true, ..unaided }, ALL]
            .map(impacts);
    assert!(braking < none && steering < none && both < braking.min(steering));
}

#[test]
fn each_aid_leaves_the_other_controls_alone() {
    let rules = one_lap(Track::built_in("oval").unwrap(), CarModel::Coupe);
    let mut bot = Bot::new(&rules, 0, BotLevel::Hard, 0);
    let (off, mut changed) = (Aids::default(), [false; 3]);
    lap(&rules, 0, |state| {
        let own = bot.drive(state).with_fire(true);
        let with = |aids: Aids| Assistant::new(aids, 0).assist(&rules, state, 0, own);
        let [throttle, braking, steering] = [
            Aids { throttle: true, ..off },
            Aids { braking: true, ..off },
            Aids { steering: true, ..off },
        ]
        .map(with);
        assert_eq!(with(off), own);
        assert_eq!(throttle.with_throttle(own.throttle()), own);
        assert_eq!(braking.with_throttle(own.throttle()).with_brake(own.brake()), own);
        assert_eq!(steering.with_steer(own.steer()), own);
        changed
            .iter_mut()
            .zip([throttle, braking, steering])
            .for_each(|(it, input)| *it |= input != own);
        own
    });
    assert_eq!(changed, [true; 3]);
}

#[test]
fn the_player_still_chooses_a_side_of_the_road_and_can_back_up() {
    let rules = one_lap(Track::built_in("oval").unwrap(), CarModel::Coupe);
    let after_five_seconds = |own: Input| {
        let frames = rules.initial_state().countdown_frames() + 300;
        let aided = |state: &RaceState| {
            [
                Assistant::new(ALL, 0).assist(&rules, state, 0, own),
                Input::default().with_apart(true),
            ]
        };
        *(0..frames)
            .fold(rules.initial_state(), |state, _| rules.advance_one_frame(&state, aided(&state)))
            .car(0)
    };
    let [left, right] = [-7, 7].map(|steer| after_five_seconds(Input::default().with_steer(steer)));
    let offset = |car: crate::Car| rules.track().gates()[car.gate()].offset(car.position());
    assert!(offset(left) > offset(right) + Fixed::int(5));
    let backing = after_five_seconds(Input::default().with_brake(true).with_steer(7));
    assert!(backing.velocity().dot(backing.heading()) < -Fixed::ONE && !backing.is_accelerating());
    assert_eq!(backing.steering(), Fixed::ONE);
}
