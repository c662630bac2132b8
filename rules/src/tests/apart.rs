//! Driving apart.

use super::*;

const APART: QuantizedInput = IDLE.with_apart(true);

/// Seat 0 is just behind seat 1, and much faster.
fn tailgating() -> Race {
    let mut race = Race::started(straight(12), 1);
    race.place(0, 10, Fixed::ZERO, 45);
    race.place(1, 16, Fixed::ZERO, 30);
    race
}

#[test]
fn either_mark_stops_contact_wake_and_shots() {
    let effects = |marks: [bool; 2]| {
        let mut race = tailgating();
        let inputs = [THROTTLE.with_fire(true), THROTTLE];
        let mut wake = Fixed::ZERO;
        for _ in 0..120 {
            race.step([0, 1].map(|seat| inputs[seat].with_apart(marks[seat])));
            wake = wake.max(race.car(0).slipstream());
        }
        [race.state.contacts() > 0, wake > Fixed::ZERO, race.car(1).events().hits > 0]
    };
    assert_eq!(effects([false, false]), [true; 3]);
    for marks in [[true, false], [false, true], [true, true]] {
        assert_eq!(effects(marks), [false; 3], "{marks:?}");
    }
}

#[test]
fn a_marked_car_depends_on_its_own_inputs_alone() {
    for seed in 0..60 {
        let (mut dice, seat) = (Dice(seed), seed as usize % 2);
        let mut race = Race::started(straight(5), 1);
        race.place(0, 10, Fixed::ZERO, dice.roll(0, 50) as i32);
        let oncoming = race.place(1, dice.roll(10, 20) as i32, Fixed::ZERO, 30);
        if seed % 3 == 0 {
            (oncoming.heading, oncoming.velocity) = (-oncoming.heading, -oncoming.velocity);
        }
        let mut races = [race.clone(), race];
        for _ in 0..30 {
            let own = dice.input().with_apart(true).with_respawn(dice.one_in(10));
            for race in &mut races {
                let mut inputs = [dice.input().with_respawn(dice.one_in(10)); 2];
                inputs[seat] = own;
                race.hold(inputs, 10);
            }
            assert_eq!(races[0].car(seat), races[1].car(seat), "seed {seed}");
        }
    }
}

#[test]
fn cars_turn_solid_only_when_clear_of_each_other() {
    let mut race = Race::started(straight(12), 1);
    race.place(0, 10, Fixed::ZERO, 0);
    race.place(1, 10, Fixed::HALF, 0);
    race.step([APART, IDLE]);
    race.hold([IDLE; 2], 100);
    assert!(race.state.is_apart());
    while race.state.is_apart() {
        race.step([THROTTLE, IDLE]);
    }
    assert_between((race.car(0).position - race.car(1).position).length(), 4, 5);
    assert_eq!(race.state.contacts(), 0);
}

#[test]
fn the_mark_does_nothing_under_rules_1() {
    let mut race = tailgating().under(1);
    let mut unmarked = race.clone();
    race.hold([THROTTLE.with_apart(true); 2], 120);
    unmarked.hold([THROTTLE; 2], 120);
    assert!(race.state == unmarked.state && race.state.contacts() > 0);
}

#[test]
fn a_guessed_car_follows_the_road_at_a_racing_pace() {
    for name in Track::built_in_names() {
        let mut race = Race::started(Track::built_in(name).unwrap(), 1);
        let mut easy = Bot::new(&race.rules, 0, BotLevel::Easy, 0);
        while race.state.winner().is_none() {
            race.state = race.rules.advance_guessing(&race.state, 0, easy.drive(&race.state));
        }
        let events = race.car(1).events();
        assert_eq!((race.state.winner(), events.respawns), (Some(1), 0), "{name}");
        // With no plan, it can clip an obstacle in a slalom.
        assert!(events.impacts as usize <= race.rules.track().obstacles().len() / 3, "{name}");
    }
}

#[test]
fn a_guessed_finish_never_stops_the_other_car() {
    let mut race = Race::oval(1);
    for _ in 0..60 * FRAMES_PER_SECOND {
        race.state = race.rules.advance_guessing(&race.state, 0, APART);
    }
    assert!(race.car(1).finish_ms().is_some() && !race.state.is_over());
}
