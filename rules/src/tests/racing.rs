use super::*;

const RESIGN: QuantizedInput = QuantizedInput::RESIGN;

/// Steers seat 0 round the centre line, forwards or backwards, until it has passed `gates` gates.
fn tour(race: &mut Race, gates: i32) {
    let mut passed = 0;
    while passed * gates.signum() < gates.abs() {
        let (car, track) = (*race.car(0), race.rules.track.clone());
        let aim =
            track.gate(track.wrap(car.place.progress + 6 * gates.signum())).centre() - car.position;
        let steer = if aim.dot(car.heading) < Fixed::ZERO {
            7
        } else {
            aim.direction().cross(car.heading).times(20)
        };
        race.step([IDLE.with_steer(steer as i8).with_throttle(car.speed() < Fixed::int(20)), IDLE]);
        let lap = race.lap_gates();
        passed +=
            (race.car(0).place.progress - car.place.progress + lap / 2).rem_euclid(lap) - lap / 2;
    }
}

/// Seat 1 waits on the run-off, out of the way.
fn solo(laps: u8) -> Race {
    let mut race = Race::oval(laps);
    race.place(1, -3, Fixed::int(-11), 0);
    race
}

/// Both cars at speed, side by side, a few frames from the finish.
fn sprint() -> Race {
    let mut race = Race::started(straight(20), 1);
    let last = race.lap_gates() - 3;
    race.place(0, last, Fixed::int(3), 40);
    race.place(1, last, Fixed::int(-3), 40);
    race.state.cars[1].position.x = race.car(0).position.x;
    race
}

#[test]
fn nothing_moves_until_the_countdown_ends() {
    let mut race = Race::on_grid(Track::built_in("oval").unwrap(), RaceOptions::default());
    let grid = race.car(0).position();
    let stage = |race: &Race| (race.state.phase(), race.car(0).status());
    assert_eq!(stage(&race), (RacePhase::Waiting, PlayerStatus::Waiting));
    race.hold([THROTTLE; 2], 179);
    assert_eq!(stage(&race), (RacePhase::Countdown, PlayerStatus::Ready));
    race.step([THROTTLE; 2]);
    assert_eq!(stage(&race), (RacePhase::Racing, PlayerStatus::Racing));
    assert_eq!(race.car(0).position(), grid);
}

#[test]
fn a_rematch_swaps_the_grid() {
    let cars = |swap_grid| {
        let options = RaceOptions { swap_grid, ..RaceOptions::default() };
        Race::on_grid(Track::built_in("oval").unwrap(), options).state.cars
    };
    let [left, right] = cars(false);
    assert!(left.position.y > right.position.y + Car::WIDTH);
    assert_eq!(cars(true), [right, left]);
}

#[test]
fn sectors_add_up_to_laps_and_laps_to_the_race() {
    let mut race = solo(2);
    let lap = race.lap_gates();
    tour(&mut race, lap + 5);
    let first = race.car(0).last_lap_ms().unwrap();
    assert_eq!(race.car(0).sector_times_ms().into_iter().sum::<Option<u32>>(), Some(first));
    tour(&mut race, lap - 1);
    let second = race.car(0).last_lap_ms().unwrap();
    assert_eq!(race.car(0).finish_ms(), Some(first + second));
    assert_eq!(race.car(0).best_lap_ms(), Some(first.min(second)));
}

#[test]
fn laps_backwards_count_for_nothing_and_cost_nothing_afterwards() {
    let mut race = solo(3);
    let lap = race.lap_gates();
    tour(&mut race, -2 * lap);
    assert!(race.car(0).is_wrong_way());
    tour(&mut race, lap - 10);
    assert_eq!((race.car(0).laps_done(), race.car(0).is_wrong_way()), (0, false));
    tour(&mut race, 20);
    assert_eq!(race.car(0).laps_done(), 1);
}

#[test]
fn rocking_over_the_line_counts_once() {
    let mut race = solo(3);
    let lap = race.lap_gates();
    for laps in [0, 1] {
        for _ in 0..3 {
            tour(&mut race, 12);
            tour(&mut race, -12);
        }
        assert_eq!(race.car(0).laps_done(), laps);
        tour(&mut race, lap);
    }
}

#[test]
fn respawning_never_gains_ground_or_counts_a_lap_twice() {
    let mut race = solo(3);
    let lap = race.lap_gates();
    tour(&mut race, lap + 3);
    race.hold([IDLE.with_respawn(true), IDLE], 300);
    assert_eq!((race.state.respawns(), race.car(0).place.progress), (4, lap - 4));
    tour(&mut race, 20);
    assert_eq!(race.car(0).laps_done(), 1);
}

#[test]
fn a_lapped_car_is_still_second() {
    let mut race = solo(3);
    let lap = race.lap_gates();
    tour(&mut race, 2 * lap - 5);
    assert_eq!(
        [0, 1].map(|seat| (race.state.position(seat), race.car(seat).laps_done())),
        [(1, 1), (2, 0)]
    );
    assert_eq!(race.state.gap_ms(), race.state.clock_ms());
}

#[test]
fn a_millimetre_decides_a_photo_finish() {
    for seat in [0, 1] {
        let mut race = sprint();
        race.state.cars[seat].position.x += Fixed::lit("0.001");
        while race.state.winner().is_none() {
            race.step([THROTTLE; 2]);
        }
        assert_eq!((race.state.winner(), race.state.is_over()), (Some(seat), true));
    }
}

#[test]
fn an_exact_tie_is_a_draw_and_the_state_then_stays() {
    let mut race = sprint();
    race.hold([THROTTLE; 2], 20);
    assert_eq!((race.state.phase(), race.state.winner()), (RacePhase::Finished, None));
    assert_eq!(race.rules.advance_one_frame(&race.state, [RESIGN, THROTTLE]), race.state);
}

#[test]
fn the_second_car_has_twenty_seconds() {
    let mut race = sprint();
    race.place(1, 100, Fixed::ZERO, 0);
    while race.state.time_limit_frames().is_none() {
        race.step([THROTTLE, IDLE]);
    }
    race.hold([THROTTLE, IDLE], 1199);
    assert!(!race.state.is_over());
    assert_eq!(race.car(0).velocity(), Vec2::ZERO, "a finished car ignores its player");
    race.step([THROTTLE, IDLE]);
    assert_eq!((race.state.phase(), race.state.winner()), (RacePhase::Finished, Some(0)));
    assert_eq!(race.car(1).finish_ms(), None);
}

#[test]
fn resigning_ends_the_race_at_once_in_every_phase() {
    for frames in [0, 1, 179, 180, 300] {
        let mut start = Race::on_grid(Track::built_in("oval").unwrap(), RaceOptions::default());
        start.hold([THROTTLE; 2], frames);
        let (mut one, mut both) = (start.clone(), start);
        one.step([RESIGN, THROTTLE]);
        assert_eq!(
            (one.state.phase(), one.state.winner(), one.state.is_forfeit()),
            (RacePhase::Finished, Some(1), true)
        );
        assert_eq!(
            (one.car(0).status(), one.state.frame()),
            (PlayerStatus::Disconnected, frames + 1)
        );
        both.step([RESIGN; 2]);
        assert_eq!(
            (both.state.phase(), both.state.winner(), both.state.is_forfeit()),
            (RacePhase::Abandoned, None, false)
        );
    }
}

#[test]
fn a_finish_stands_whoever_resigns_on_that_frame_or_later() {
    let mut race = sprint();
    race.place(1, 100, Fixed::ZERO, 0);
    while race.rules.advance_one_frame(&race.state, [IDLE; 2]).winner().is_none() {
        race.step([IDLE; 2]);
    }
    for _ in 0..2 {
        for inputs in [[RESIGN, IDLE], [IDLE, RESIGN], [RESIGN; 2]] {
            let end = race.rules.advance_one_frame(&race.state, inputs);
            assert_eq!(
                (end.phase(), end.winner(), end.is_forfeit()),
                (RacePhase::Finished, Some(0), false)
            );
        }
        race.step([IDLE; 2]);
    }
}

#[test]
fn a_race_left_running_is_abandoned_before_its_clock_overflows() {
    let mut race = solo(1);
    race.state.frame = RaceState::MAX_FRAMES - 1;
    race.state.clock_frames = race.state.frame;
    race.step([IDLE; 2]);
    assert_eq!(race.state.phase(), RacePhase::Abandoned);
}
