//! The four cars.

use super::*;

fn in_cars(mut race: Race, models: [CarModel; 2]) -> Race {
    race.rules = race.rules.with_cars(models.map(|model| CarChoice::new(model, 0)));
    race
}

/// The hard bot's time for two laps alone.
fn race_ms(track: &Track, model: CarModel) -> u32 {
    let mut race = in_cars(Race::started(track.clone(), 2), [model; 2]);
    let mut bot = Bot::new(&race.rules, 0, BotLevel::Hard, 0);
    while race.state.winner().is_none() {
        race.step([bot.drive(&race.state), IDLE.with_apart(true)]);
    }
    assert_eq!(race.car(0).events().respawns, 0, "the {model} on {track:?}");
    race.car(0).finish_ms().unwrap()
}

#[test]
fn the_cars_are_within_two_percent_over_all_tracks_and_each_is_fastest_somewhere() {
    let (mut totals, mut wins) = ([0; 4], [0; 4]);
    for track in Track::built_in_names().filter_map(Track::built_in) {
        let times: [_; 4] = std::array::from_fn(|index| race_ms(&track, CarModel::ALL[index]));
        (0..4).for_each(|index| totals[index] += times[index]);
        wins[(0..4).min_by_key(|index| times[*index]).unwrap()] += 1;
    }
    totals.sort_unstable();
    assert!(totals[3] * 100 < totals[0] * 102 && !wins.contains(&0), "{totals:?} {wins:?}");
}

#[test]
fn the_heavier_car_wins_a_shove() {
    use CarModel::{Formula, Truck};
    let speed_of_the_struck = |models| {
        let mut race = in_cars(Race::started(straight(20), 1), models);
        race.place(0, 100, Fixed::ZERO, 30);
        race.place(1, 104, Fixed::ZERO, 0);
        race.hold([IDLE; 2], 12);
        race.car(1).speed()
    };
    let speeds = [[Formula, Truck], [Truck, Truck], [Truck, Formula]].map(speed_of_the_struck);
    let step = Fixed::int(4);
    assert!(speeds[0] + step < speeds[1] && speeds[1] + step < speeds[2], "{speeds:?}");
}

#[test]
fn stored_rules_keep_the_cars_and_two_cars_never_share_a_colour() {
    let cars = [CarChoice::new(CarModel::Truck, 7), CarChoice::new(CarModel::Formula, 7)];
    let stored = postcard::to_stdvec(&Race::oval(1).rules.with_cars(cars)).unwrap();
    let copy: RaceFrameRules = postcard::from_bytes(&stored).unwrap();
    assert_eq!(copy.cars(), [cars[0], CarChoice::new(CarModel::Formula, 0)]);
    assert!(copy.has_standard_tuning());
    assert_eq!(CarChoice::from_bytes(&cars[0].to_bytes()), Ok(cars[0]));
    assert!(CarChoice::from_bytes(&[4, 0]).is_err() && CarChoice::from_bytes(&[1]).is_err());
}
