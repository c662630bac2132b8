//! The tow for the car behind.

use super::*;

/// After a second at full throttle, with seat 1 so many gates behind and out of the slipstream.
fn after_a_second(mode: RaceMode, gates: i32, inputs: QuantizedInput) -> [Car; 2] {
    let mut race = Race::started(straight(14), 1).in_mode(mode);
    race.place(0, 100 + gates, Fixed::int(4), 30);
    race.place(1, 100, Fixed::int(-4), 30);
    race.hold([inputs; 2], FRAMES_PER_SECOND);
    race.state.cars
}

#[test]
fn the_help_grows_with_the_gap_and_leaves_the_leader_as_it_was() {
    let cars = [0, 3, 6, 12].map(|gates| {
        let [leader, behind] = after_a_second(RaceMode::CatchUp, gates, THROTTLE);
        assert_eq!(leader, after_a_second(RaceMode::Race, gates, THROTTLE)[0]);
        behind
    });
    assert_eq!(cars[0], after_a_second(RaceMode::Race, 0, THROTTLE)[1]);
    let is_more = |less: &Car, more: &Car| {
        less.speed() < more.speed() && less.boost_charge < more.boost_charge
    };
    assert!(cars.is_sorted_by(is_more));
}

#[test]
fn a_car_that_drives_apart_gets_no_tow() {
    let marked = THROTTLE.with_apart(true);
    let [towed, plain] =
        [RaceMode::CatchUp, RaceMode::Race].map(|it| after_a_second(it, 30, marked));
    assert_eq!(towed, plain);
}

#[test]
fn a_medium_bot_stays_with_a_hard_one() {
    let gap_ms = |mode| {
        let mut race = Race::started(Track::built_in("meadow").unwrap(), 3).in_mode(mode);
        let levels = [BotLevel::Medium, BotLevel::Hard];
        let mut bots = [0, 1].map(|seat| Bot::new(&race.rules, seat, levels[seat], 0));
        while !race.state.is_over() {
            race.step(bots.each_mut().map(|bot| bot.drive(&race.state)));
        }
        race.state.gap_ms()
    };
    assert!(gap_ms(RaceMode::CatchUp) < 1000 && gap_ms(RaceMode::Race) > 7000);
}

#[test]
fn hanging_back_for_a_tow_in_the_last_lap_wins_no_more_than_racing_does() {
    let wins = |hangs_back: bool| {
        let is_won = |&(name, swap_grid): &(&str, bool)| {
            let options = RaceOptions { laps: 2, swap_grid, ..RaceOptions::default() };
            let race = Race::on_grid(Track::built_in(name).unwrap(), options);
            let mut race = race.in_mode(RaceMode::CatchUp);
            let mut bots = [0, 1].map(|seat| Bot::new(&race.rules, seat, BotLevel::Hard, 0));
            while race.state.first == 0 {
                let [own, other] = bots.each_mut().map(|bot| bot.drive(&race.state));
                let gates_left = 2 * race.lap_gates() - race.car(0).place.progress;
                let lifts = hangs_back
                    && (150..300).contains(&gates_left)
                    && race.rules.lead_mm(&race.state) > -20_000;
                race.step([
                    if lifts { own.with_throttle(false).with_boost(false) } else { own },
                    other,
                ]);
            }
            race.state.winner() == Some(0)
        };
        Track::built_in_names()
            .flat_map(|name| [(name, false), (name, true)])
            .filter(is_won)
            .count()
    };
    let [honest, hanging_back] = [false, true].map(wins);
    assert!(hanging_back <= honest, "{hanging_back} against {honest}");
}
