use super::*;

/// Seat 0 at speed on a wide straight, with seat 1 parked far behind.
fn alone(speed: i32) -> Race {
    let mut race = Race::started(straight(60), 1);
    race.place(0, 100, Fixed::ZERO, speed);
    race
}

fn slip_percent(car: &Car) -> Fixed {
    car.slip().abs() * 100 / car.speed()
}

#[test]
fn a_key_turns_the_wheel_gradually() {
    let mut race = alone(30);
    race.hold([IDLE.with_steer(7), IDLE], 3);
    assert_between(race.car(0).steering() * 100, 20, 40);
    race.hold([IDLE.with_steer(7), IDLE], 9);
    assert_eq!(race.car(0).steering(), Fixed::ONE);
    assert!(race.car(0).heading().y < Fixed::ZERO, "positive steering turns right");
}

#[test]
fn a_car_comes_to_a_dead_stop_and_then_reverses() {
    let mut race = alone(20);
    race.hold([IDLE, IDLE], 600);
    assert_eq!(race.car(0).velocity(), Vec2::ZERO);
    race.hold([IDLE.with_brake(true), IDLE], 180);
    assert_between(race.car(0).velocity().x, -13, -11);
    assert!(!race.car(0).is_wrong_way());
}

#[test]
fn full_lock_alone_grips() {
    for speed in [15, 30, 50] {
        let mut race = alone(speed);
        race.hold([THROTTLE.with_steer(7), IDLE], 80);
        assert_eq!(race.car(0).drift(), Fixed::ZERO, "at {speed} m/s");
    }
}

#[test]
fn a_drift_holds_charges_boost_and_ends_when_the_wheel_is_released() {
    let mut race = alone(35);
    race.place(0, 100, Fixed::int(25), 35);
    let turning = THROTTLE.with_steer(7);
    race.hold([turning.with_handbrake(true), IDLE], 14);
    race.hold([turning, IDLE], 66);
    assert_eq!(race.car(0).drift(), Fixed::ONE);
    assert_between(slip_percent(race.car(0)), 35, 60);
    assert_between(race.car(0).boost_charge() * 100, 25, 50);
    race.hold([THROTTLE, IDLE], 45);
    assert_eq!(race.car(0).drift(), Fixed::ZERO);
    assert_between(slip_percent(race.car(0)), 0, 3);
}

#[test]
fn the_handbrake_in_a_straight_line_earns_nothing() {
    let mut race = alone(40);
    race.hold([THROTTLE.with_handbrake(true), IDLE], 120);
    assert!(race.car(0).boost_charge() < Fixed::lit("0.001"));
}

#[test]
fn weaving_for_boost_is_slower_than_driving_straight() {
    let (mut straight, weaving) = (alone(50), alone(50));
    straight.hold([THROTTLE, IDLE], 1200);
    for swing in ["0.1", "0.2", "0.4"].map(Fixed::lit) {
        let (mut race, mut steer) = (weaving.clone(), 7);
        for _ in 0..1200 {
            let car = *race.car(0);
            let drift =
                car.velocity.direction().y + (car.position.y - weaving.car(0).position.y) / 100;
            if drift.abs() > swing / 2 {
                steer = 7 * drift.signum() as i8;
            }
            let boosts = car.is_boosting() || car.boost_charge > Fixed::lit("0.9");
            let input = match boosts {
                true => THROTTLE.with_boost(true).with_steer((drift * 40).times(1) as i8),
                false => THROTTLE.with_steer(steer).with_handbrake(car.drift < Fixed::HALF),
            };
            race.step([input, IDLE]);
        }
        assert!(race.car(0).events().boosts > 0, "the weave must earn some boost");
        assert!(race.car(0).position.x < straight.car(0).position.x, "swinging by {swing}");
    }
}

#[test]
fn boost_passes_top_speed_until_the_tank_is_empty() {
    let mut race = alone(52);
    race.state.cars[0].boost_charge = Fixed::ONE;
    race.hold([THROTTLE.with_boost(true), IDLE], 125);
    assert_between(race.car(0).speed(), 60, 68);
    assert!(!race.car(0).is_boosting());
    assert_eq!(race.car(0).events().boosts, 1);
}

#[test]
fn a_follower_gains_in_the_slipstream_and_not_beside_it() {
    let gap_after = |lane: i32| {
        let mut race = alone(52);
        race.place(1, 88, Fixed::int(lane), 52);
        race.hold([THROTTLE; 2], 180);
        assert_eq!(race.car(0).slipstream(), Fixed::ZERO);
        race.car(0).position.x - race.car(1).position.x
    };
    assert_between(gap_after(5), 23, 25);
    assert_between(gap_after(0), 8, 18);
}

#[test]
fn run_off_is_slow() {
    let mut race = Race::started(straight(12), 1);
    race.place(0, 100, Fixed::int(9), 50);
    race.hold([THROTTLE, IDLE], 300);
    assert_eq!(race.car(0).surface(), Surface::RunOff);
    assert_between(race.car(0).speed(), 15, 23);
}

#[test]
fn corners_have_kerbs_between_road_and_run_off_and_straights_have_none() {
    let track = Track::built_in("oval").unwrap();
    assert_eq!(track.gates()[0].kerb_edge(Side::Left), None);
    let apex = &track.gates()[track.gates().len() / 4];
    let surfaces =
        ["7.5", "8.5", "10"].map(|offset| apex.surface_at(apex.point_at(Fixed::lit(offset))));
    assert_eq!(surfaces, [Surface::Asphalt, Surface::Kerb, Surface::RunOff]);
}

#[test]
fn a_glancing_blow_slides_along_the_barrier() {
    let mut race = Race::started(straight(12), 1);
    let car = race.place(0, 100, Fixed::int(9), 0);
    car.heading = Vec2::new(Fixed::int(4), Fixed::ONE).direction();
    car.velocity = car.heading * 45;
    race.hold([THROTTLE, IDLE], 30);
    assert_eq!(race.car(0).events().impacts, 1);
    assert_between(race.car(0).velocity.x, 28, 42);
    assert_between(race.car(0).heading.y * 100, -20, 5);
}

#[test]
fn a_car_that_pushes_a_barrier_is_respawned_and_a_parked_one_is_not() {
    let mut race = Race::started(straight(12), 1);
    race.place(0, 100, Fixed::int(9), 0).heading = EAST.left();
    race.hold([THROTTLE, IDLE], 260);
    assert_eq!([0, 1].map(|seat| race.car(seat).events().respawns), [1, 0]);
    assert_eq!(race.car(0).surface(), Surface::Asphalt);
    assert!(race.car(0).velocity.x > Fixed::ONE);
}

#[test]
fn a_drawn_car_is_kept_inside_the_barriers() {
    let mut race = Race::started(straight(12), 1);
    let car = *race.place(0, 100, Fixed::ZERO, 0);
    let drawn = |x, y| {
        crate::keep_inside(
            &race.rules.track,
            &car,
            car.position + Vec2::new(Fixed::int(x), Fixed::int(y)),
        ) - car.position
    };
    assert_eq!(drawn(-20, 3), Vec2::new(Fixed::int(-20), Fixed::int(3)));
    assert_between(drawn(10, 30).y * 10, 109, 111);
    assert_between(drawn(10, -30).x, 8, 11);
}
