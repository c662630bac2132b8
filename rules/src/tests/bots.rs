use std::collections::VecDeque;

use super::*;

const LEVELS: [BotLevel; 3] = [BotLevel::Easy, BotLevel::Medium, BotLevel::Hard];

fn bots(race: &Race, level: BotLevel, seed: u64) -> [Bot; 2] {
    [0, 1].map(|seat| Bot::new(&race.rules, seat, level, seed + seat as u64))
}

/// Plays to the end with inputs arriving `delay` frames late. Also counts seat 0's changes.
fn finish(mut race: Race, mut bots: [Bot; 2], delay: usize) -> (RaceState, u32) {
    let mut queue = VecDeque::from(vec![[IDLE; 2]; delay]);
    let (mut changes, mut before) = (0, IDLE);
    while !race.state.is_over() {
        assert!(race.state.clock_ms() < 400_000, "no finish on {:?}", race.rules.track);
        queue.push_back(bots.each_mut().map(|bot| bot.drive(&race.state)));
        let inputs = queue.pop_front().unwrap();
        changes += u32::from(std::mem::replace(&mut before, inputs[0]) != inputs[0]);
        race.step(inputs);
    }
    (race.state, changes)
}

fn unarmed(track: &Track, laps: u8) -> Race {
    Race::on_grid(track.clone(), RaceOptions { laps, ..RaceOptions::default() })
}

/// Returns the winner's time.
#[track_caller]
fn clean_lap(track: &Track, level: BotLevel, delay: usize, told: u32) -> u32 {
    let race = unarmed(track, 1);
    let bots = bots(&race, level, 1).map(|bot| bot.with_delay(told));
    let (state, changes) = finish(race, bots, delay);
    let laps = state.cars.map(|car| car.laps_done());
    assert_eq!((laps, state.respawns()), ([1, 1], 0), "{level} on {track:?}, {delay} frames late");
    assert!(changes * 1000 <= state.clock_ms() * 10, "{changes} changes on {track:?}");
    state.cars.iter().filter_map(Car::finish_ms).min().unwrap()
}

#[test]
fn each_level_laps_each_built_in_track_faster_than_the_one_below() {
    for name in Track::built_in_names() {
        let track = Track::built_in(name).unwrap();
        let [easy, medium, hard] = LEVELS.map(|level| clean_lap(&track, level, 0, 0));
        assert!(easy > medium && medium > hard, "{name}: {easy} {medium} {hard}");
        let lap = if name.starts_with("oval") { 14_000..=21_000 } else { 25_000..=60_000 };
        assert!(lap.contains(&easy) && lap.contains(&hard), "{name}: {easy} {hard}");
    }
}

#[test]
fn late_inputs_cost_little() {
    for track in Track::built_in_names().filter_map(Track::built_in) {
        let prompt = clean_lap(&track, BotLevel::Hard, 0, 0);
        for (delay, told) in [(4, 4), (4, 0), (20, 20)] {
            assert!(
                clean_lap(&track, BotLevel::Hard, delay, told) < prompt * 112 / 100,
                "{track:?}"
            );
        }
    }
}

/// A lap by the medium bot alone, with its inputs passed through `hands`.
fn lap_with(track: &Track, hands: impl Fn(QuantizedInput) -> QuantizedInput) -> Car {
    let mut race = unarmed(track, 1);
    race.place(1, -40, Fixed::ZERO, 0);
    let mut bot = Bot::new(&race.rules, 0, BotLevel::Medium, 1);
    while race.state.winner().is_none() {
        race.step([hands(bot.drive(&race.state)), IDLE]);
    }
    *race.car(0)
}

#[test]
fn steering_with_keys_is_nearly_as_fast_as_with_a_stick() {
    for track in Track::built_in_names().filter_map(Track::built_in) {
        let stick = lap_with(&track, |input| input);
        let keys = lap_with(&track, |input| input.with_steer((input.steer() / 3).signum() * 7));

        assert!(keys.finish_ms().unwrap() < stick.finish_ms().unwrap() * 105 / 100, "{track:?}");
    }
}

#[test]
fn riding_the_barriers_is_slower_than_braking() {
    for track in ["harbour", "switchback"].into_iter().filter_map(Track::built_in) {
        let flat_out = lap_with(&track, |input| input.with_throttle(true).with_brake(false));
        assert!(flat_out.events().impacts > 3);
        let hard = clean_lap(&track, BotLevel::Hard, 0, 0);

        assert!(flat_out.finish_ms().unwrap() > hard + 1000, "{track:?}");
    }
}

#[test]
fn hard_bots_on_the_oval_touch_boost_and_shoot() {
    let mut checksums = Vec::new();
    for seed in 0..10 {
        let race = unarmed(&Track::built_in("OVAL").unwrap(), 3);
        let state = finish(race.clone(), bots(&race, BotLevel::Hard, seed), 0).0;
        assert!(state.contacts() > 0 && state.car(0).events().boosts > 0, "seed {seed}");
        assert!(!checksums.contains(&state.checksum()), "seeds must differ");
        checksums.push(state.checksum());
    }
    let race = Race::oval(3);
    let state = finish(race.clone(), bots(&race, BotLevel::Hard, 1), 0).0;
    assert!(state.cars.iter().any(|car| car.events().hits > 0));
}

#[test]
fn a_faster_bot_overtakes_a_slower_one_and_a_parked_car() {
    let mut race = unarmed(&Track::built_in("harbour").unwrap(), 1);
    race.hold([IDLE; 2], 180);
    race.place(1, 30, Fixed::ZERO, 0);
    let pair = [(0, BotLevel::Hard), (1, BotLevel::Easy)]
        .map(|(seat, level)| Bot::new(&race.rules, seat, level, 1));
    assert_eq!(finish(race.clone(), pair.clone(), 0).0.winner(), Some(0));

    let [mut bot, _] = pair;
    race.place(0, 0, Fixed::ZERO, 30);
    for _ in 0..200 {
        race.step([bot.drive(&race.state), IDLE]);
    }
    assert_eq!((race.state.position(0), race.state.contacts()), (1, 0));
}

#[test]
fn a_bot_recovers_from_any_spin_without_a_respawn() {
    let dice = &mut Dice(1);
    let start = Race::started(Track::built_in("harbour").unwrap(), 2);
    let fresh = Bot::new(&start.rules, 0, BotLevel::Hard, 1);
    for _ in 0..60 {
        let (mut race, mut bot) = (start.clone(), fresh.clone());
        let progress = dice.roll(40, 500) as i32;
        let car =
            race.place(0, progress, Fixed::int(dice.roll(-5, 5) as i32), dice.roll(0, 30) as i32);
        car.heading =
            (0..dice.roll(0, 314)).fold(EAST, |heading, _| heading.turned(Fixed::lit("0.02")));
        for _ in 0..480 {
            race.step([bot.drive(&race.state), IDLE]);
        }
        assert!(
            race.car(0).place.progress > progress + 20 && race.state.respawns() == 0,
            "from gate {progress}"
        );
    }
}
