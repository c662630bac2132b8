use super::*;

fn gap(race: &Race) -> Vec2 {
    race.car(1).position - race.car(0).position
}

#[test]
fn cars_never_pass_through_each_other_even_flat_out() {
    let start = Race::started(straight(60), 1);
    for (one, other) in [(EAST, -EAST), (EAST, EAST.left()), (EAST.left(), EAST.left())] {
        for centimetres in (0..300).step_by(7) {
            let mut race = start.clone();
            let car = race.place(0, 100, Fixed::ZERO, 80);
            car.heading = one;
            let car = race.place(1, 104, Fixed::ZERO, -80);
            car.heading = other;
            car.position.x += Fixed::ratio(centimetres, 100);

            for _ in 0..20 {
                race.step([IDLE; 2]);
                assert!(gap(&race).x > Fixed::lit("1.9"), "{one:?} {other:?} {centimetres}");
            }
            assert_eq!(race.state.contacts(), 1);
        }
    }
}

#[test]
fn overlap_is_undone_without_launching_anyone() {
    let start = Race::started(straight(60), 1);
    for heading in [EAST, EAST.left(), (EAST + EAST.left()).direction()] {
        for lane in ["0.01", "0.5", "1.5"] {
            let mut race = start.clone();
            race.place(0, 100, Fixed::ZERO, 0);
            race.place(1, 100, Fixed::lit(lane), 0).heading = heading;
            race.hold([IDLE; 2], 10);
            assert!(gap(&race).length() > Fixed::lit("1.98"), "{heading:?} {lane}");
            assert_eq!(race.state.cars.map(|car| car.velocity), [Vec2::ZERO; 2]);
        }
    }
}

#[test]
fn a_shunt_passes_on_speed_and_one_off_centre_spins() {
    let shunt = |lane| {
        let mut race = Race::started(straight(60), 1);
        race.place(0, 100, Fixed::ZERO, 30);
        race.place(1, 103, Fixed::lit(lane), 10);
        race.hold([IDLE; 2], 8);
        race
    };
    let square = shunt("0");
    assert_between(square.car(0).velocity.x + square.car(1).velocity.x, 38, 40);
    assert!(square.car(1).velocity.x > square.car(0).velocity.x);
    assert!(square.car(1).spin.abs() < Fixed::lit("0.01"));
    assert!(shunt("1.2").car(1).spin < -Fixed::ONE, "pushed left at the tail, it turns right");
}

#[test]
fn cars_on_and_under_a_bridge_do_not_touch() {
    let mut race = Race::started(Track::built_in("knot").unwrap(), 1);
    let gates = race.rules.track.gates().to_vec();
    let at_level =
        |level| (0..gates.len()).filter(|&gate| gates[gate].level() == level).collect::<Vec<_>>();
    let over = at_level(1)[at_level(1).len() / 2];
    let under = at_level(0)
        .into_iter()
        .min_by_key(|&gate| (gates[gate].centre() - gates[over].centre()).length());
    race.place(0, over as i32 - 3, Fixed::ZERO, 20);
    race.place(1, under.unwrap() as i32 - 3, Fixed::ZERO, 20);
    race.hold([IDLE; 2], 16);
    assert!(gap(&race).length() < Car::WIDTH);
    assert_eq!([race.car(0).level(), race.car(1).level()], [1, 0]);
    assert_eq!(race.state.contacts(), 0);
}

#[test]
fn a_car_that_respawns_onto_the_other_stays_a_ghost_until_it_is_clear() {
    let mut race = Race::started(straight(12), 1);
    race.place(0, 101, Fixed::int(4), 0);
    race.place(1, 100, Fixed::ZERO, 0);
    race.step([IDLE.with_respawn(true), IDLE]);
    race.hold([IDLE; 2], 200);
    assert!(race.car(0).is_ghost());
    race.hold([THROTTLE, IDLE], 70);
    assert!(!race.car(0).is_ghost());
    assert_eq!(race.state.contacts(), 0);
}

fn chase(lane: i32) -> Race {
    let mut race = Race::started(straight(20), 1);
    race.place(0, 100, Fixed::ZERO, 52);
    race.place(1, 112, Fixed::int(lane), 52);
    race
}

#[test]
fn a_shot_winds_up_for_200_ms_and_then_slows_its_target() {
    let mut race = chase(0);
    race.step([THROTTLE.with_fire(true), THROTTLE]);
    for left in (1..=12).rev() {
        assert_eq!((race.car(0).wind_up_frames(), race.car(0).shot()), (Some(left), None));
        race.step([THROTTLE; 2]);
    }
    assert!(race.car(0).shot().is_some());
    race.hold([THROTTLE.with_fire(true), THROTTLE], 30);
    assert_eq!((race.car(0).events().shots, race.car(1).events().hits), (1, 1));
    assert_between(race.car(1).speed(), 28, 36);
}

#[test]
fn a_shot_can_miss_and_needs_the_option() {
    let (mut missed, mut unarmed) = (chase(2), chase(0));
    unarmed.rules.options.weapons = false;
    for (race, shots) in [(&mut missed, 1), (&mut unarmed, 0)] {
        race.hold([THROTTLE.with_fire(true), THROTTLE], 80);
        assert_eq!((race.car(0).events().shots, race.car(1).events().hits), (shots, 0));
    }
}
