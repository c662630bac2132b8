//! Points, regrouping, and how a duel ends.

use super::*;

const SECOND: u32 = FRAMES_PER_SECOND;
const WIND_UP: u32 = Duel::WIND_UP_FRAMES as u32;
const LEFT: Fixed = Fixed::int(2);

fn duel_on(track: Track) -> Race {
    Race::started(track, 1).in_mode(RaceMode::Duel)
}

/// Both at rest, with seat 0 so many gates ahead.
fn leading_by(gates: i32) -> Race {
    let mut race = duel_on(straight(14));
    race.set_lead(gates);
    race
}

impl Race {
    fn set_lead(&mut self, gates: i32) {
        self.place(0, 100 + gates, LEFT, 0);
        self.place(1, 100, -LEFT, 0);
    }

    fn score_for(&mut self, seat: usize) {
        self.set_lead([30, -30][seat]);
        self.hold([IDLE; 2], WIND_UP + 1);
    }

    fn regroup_at(&mut self, progress: i32) {
        let duel = &mut self.state.duel;
        (duel.taker, duel.wind_up_frames, duel.takers_side, duel.regroup_at) = (1, 1, 1, progress);
        self.step([IDLE; 2]);
    }

    fn at_second(mut self, second: u32, points: [u16; 2]) -> Self {
        (self.state.duel.clock_frames, self.state.duel.points) = ((second * SECOND) as u16, points);
        self
    }
}

#[test]
fn a_lead_of_the_distance_begins_a_point_that_nothing_takes_away() {
    let mut race = leading_by(22);
    race.hold([IDLE; 2], 5 * SECOND);
    assert_eq!(race.state.duel.taker(), None);
    race.set_lead(23);
    race.step([IDLE; 2]);
    assert_eq!(race.state.duel.taker(), Some(0));
    race.set_lead(-40);
    race.hold([IDLE.with_respawn(true), THROTTLE], WIND_UP - 1);
    assert_eq!(race.state.duel.points(), [0, 0]);
    race.step([IDLE; 2]);
    assert_eq!((race.state.duel.points(), race.state.duel.taker()), ([1, 0], None));
}

#[test]
fn the_cars_regroup_level_and_at_speed_ahead_of_where_the_point_began() {
    let mut race = leading_by(0);
    race.score_for(1);
    let [loser, taker] = race.state.cars;
    assert_eq!([loser, taker].map(|car| car.place.progress), [110; 2]);
    assert_eq!((loser.velocity, race.rules.lead_mm(&race.state)), (taker.velocity, 0));
    assert_between(taker.speed(), 27, 29);
    assert!(taker.position.y < loser.position.y - Car::WIDTH, "it has changed sides");
    assert_eq!([loser.boost_charge, taker.boost_charge], [Fixed::ONE, Fixed::ZERO]);
    assert_eq!((race.state.jumps(0), race.state.jumps(1), race.state.respawns()), (1, 1, 0));
}

#[test]
fn bots_drive_on_unharmed_from_a_regrouping_anywhere_on_any_track() {
    for name in Track::built_in_names() {
        let start = duel_on(Track::built_in(name).unwrap());
        let bots = [0, 1].map(|seat| Bot::new(&start.rules, seat, BotLevel::Medium, 0));
        for progress in (0..start.lap_gates()).step_by(17) {
            let (mut race, mut bots) = (start.clone(), bots.clone());
            race.regroup_at(progress);
            assert!(race.car(0).speed() > Fixed::int(7), "{name}, at {progress}");
            for _ in 0..SECOND * 2 / 3 {
                race.step(bots.each_mut().map(|bot| bot.drive(&race.state)));
            }
            let blow = race.state.cars.map(|car| car.events.impact_strength).into_iter().max();
            assert!(blow < Some(Fixed::int(6)), "{name}, at {progress}: {blow:?}");
        }
    }
}

#[test]
fn nothing_that_is_driven_during_a_wind_up_moves_the_regrouping() {
    let regrouped = |input: QuantizedInput| {
        let mut race = leading_by(0);
        race.place(0, 130, LEFT, 40);
        race.step([IDLE; 2]);
        race.hold([input; 2], WIND_UP);
        race.state.cars.map(|car| (car.position, car.velocity))
    };
    assert_eq!(regrouped(THROTTLE.with_steer(2)), regrouped(IDLE.with_brake(true)));
}

#[test]
fn among_obstacles_the_cars_still_regroup_near_by_and_moving() {
    for (every_m, offsets) in [(20, &["3, 0.5", "-3, 0.5"][..]), (5, &["2.4, 1"])] {
        let at = |along| offsets.iter().map(move |it| format!("[{along}, {it}]"));
        let obstacles = Vec::from_iter((40..900).step_by(every_m).flat_map(at)).join(", ");
        let ring = "width = 12\npoints = [[160, 0], [0, 160], [-160, 0], [0, -160]]";
        for progress in (100..400).step_by(7) {
            let mut race = duel_on(toml(&format!("{ring}\nobstacles = [{obstacles}]")));
            race.regroup_at(progress);
            assert!(race.car(0).place.progress >= progress - 20, "{every_m}, at {progress}");
            assert!(race.car(0).speed() > Fixed::int(15), "{every_m}, at {progress}");
        }
    }
}

#[test]
fn apart_no_point_begins_and_one_that_has_begun_waits() {
    for marked in [[IDLE.with_apart(true), IDLE], [IDLE, IDLE.with_apart(true)]] {
        let mut race = leading_by(60);
        let before = race.state.duel;
        race.hold(marked, 5 * SECOND);
        assert_eq!(race.state.duel, before);
        race.hold([IDLE; 2], 10);
        let begun = race.state.duel;
        race.set_lead(0);
        race.hold(marked, 5 * SECOND);
        assert_eq!((race.state.duel, begun.taker()), (begun, Some(0)));
        race.hold([IDLE; 2], WIND_UP - 9);
        assert_eq!(race.state.duel.points(), [1, 0]);
    }
}

#[test]
fn from_two_minutes_on_a_point_for_the_leader_wins() {
    for (second, points, scorer, winner) in [
        (100, [9, 0], 0, None),
        (120, [1, 0], 0, Some(0)),
        (120, [1, 0], 1, None),
        (120, [2, 2], 1, None),
        (120, [2, 3], 1, Some(1)),
        // It has begun when the time is up.
        (179, [1, 0], 1, None),
        (179, [2, 0], 1, Some(0)),
        (185, [2, 2], 1, Some(1)),
    ] {
        let mut race = leading_by(0).at_second(second, points);
        let mut begun = race.clone();
        begun.set_lead([30, -30][scorer]);
        begun.step([IDLE; 2]);
        race.score_for(scorer);
        assert_eq!(begun.state.duel.after_point(), (race.state.duel, winner.is_some()));
        assert_eq!((race.state.winner(), race.state.is_over()), (winner, winner.is_some()));
        assert_eq!(race.state.duel.points[scorer], points[scorer] + 1);
        assert_eq!(race.state.jumps(0), race.state.duel.rounds() - u32::from(winner.is_some()));
    }
}

#[test]
fn a_duel_ends_within_four_minutes_even_if_nobody_drives() {
    for (points, lead, winner, seconds) in [
        ([0, 1], 1, Some(1), 183..184),
        ([1, 1], 1, Some(0), 200..215),
        ([0, 0], 0, None, 215..240),
    ] {
        let mut race = leading_by(lead).at_second(0, points);
        race.hold([IDLE; 2], 240 * SECOND);
        assert_eq!((race.state.phase(), race.state.winner()), (RacePhase::Finished, winner));
        assert!(seconds.contains(&(race.state.frame() / SECOND)), "{}", race.state.frame());
    }
}

#[test]
fn bots_duel_for_two_to_four_minutes_and_time_no_laps() {
    use BotLevel::*;
    for (name, levels) in
        [("oval", [Hard, Hard]), ("depot", [Hard, Easy]), ("knot", [Hard, Medium])]
    {
        let mut race = duel_on(Track::built_in(name).unwrap());
        let mut bots = [0, 1].map(|seat| Bot::new(&race.rules, seat, levels[seat], 0));
        while !race.state.is_over() {
            race.step(bots.each_mut().map(|bot| bot.drive(&race.state)));
        }
        assert!((120..240).contains(&(race.state.clock_ms() / 1000)), "{name}");
        assert!(race.state.winner() == Some(0) || levels[1] == Hard, "{name}");
        assert_eq!(race.car(0).best_lap_ms(), None);
    }
}

#[test]
fn in_a_duel_a_bot_blocks_a_faster_car_and_spends_its_boost_near_a_point() {
    let answer = |mode, behind_gates: i32| {
        let mut race = Race::started(straight(14), 1).in_mode(mode);
        let line = race.rules.track.gate(300).offset(Bot::line(&race.rules.track)[300]);
        let side = if line > Fixed::ZERO { -1 } else { 1 };
        race.place(0, 300, line, 30).boost_charge = Fixed::lit("0.3");
        race.place(1, 300 - behind_gates, line + Fixed::int(6) * side, 33);
        let input = Bot::new(&race.rules, 0, BotLevel::Hard, 0).drive(&race.state);
        (i32::from(input.steer()) * -side >= 3, input.boost())
    };
    assert_eq!([5, 16].map(|gates| answer(RaceMode::Race, gates)), [(false, false); 2]);
    assert_eq!([5, 16].map(|gates| answer(RaceMode::Duel, gates)), [(true, false), (false, true)]);
}
