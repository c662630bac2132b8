//! Dirt, ice, boost pads and obstacles.

use super::*;

const ROAD: &str = "width = 20\npoints = [[0, 0], [3000, 0], [3300, 0], [3300, 600], [-600, 600], [-600, 0], [-300, 0]]\n";

fn with(features: &str) -> Track {
    toml(&format!("{ROAD}{features}"))
}

/// The first car, `frames` after it passes 200 m at 30 m/s.
fn after(features: &str, input: QuantizedInput, frames: u32) -> Car {
    let mut race = Race::started(with(features), 1);
    race.place(0, 100, Fixed::ZERO, 30);
    race.hold([input, IDLE], frames);
    *race.car(0)
}

#[test]
fn dirt_and_then_ice_lengthen_a_stop_and_widen_a_turn() {
    let grounds = ["", "dirt = [[100, 600]]", "ice = [[100, 600]]"];
    let speeds = grounds.map(|ground| after(ground, IDLE.with_brake(true), 30).speed());
    assert!(speeds[0] < speeds[1] && speeds[1] < speeds[2], "{speeds:?}");
    let turns = grounds.map(|ground| after(ground, THROTTLE.with_steer(-7), 35).velocity.y);
    assert!(turns[0] > turns[1] && turns[1] > turns[2], "{turns:?}");
}

#[test]
fn a_patch_does_nothing_to_a_car_beside_it() {
    let input = IDLE.with_brake(true);
    assert_eq!(after("ice = [[100, 600, 2, 10]]", input, 30), after("", input, 30));
}

#[test]
fn a_pad_pushes_once_and_not_against_the_brake() {
    let [bare, pushed] = ["", "boost_pads = [[210, 0]]"].map(|pad| after(pad, THROTTLE, 30));
    assert_between(pushed.speed() - bare.speed(), 8, 14);
    assert_eq!((bare.events().boosts, pushed.events().boosts), (0, 1));
    let braked = ["", "boost_pads = [[205, 0]]"].map(|pad| after(pad, IDLE.with_brake(true), 30));
    assert_eq!(braked[0].velocity, braked[1].velocity);
}

#[test]
fn the_thinnest_obstacle_stops_the_fastest_car_and_a_shot() {
    let track = with("obstacles = [[240, 0, 0.5]]");
    let east = track.obstacles()[0].centre.x;
    for lead in 0..4 {
        let mut race = Race::started(track.clone(), 1);
        race.place(0, 100 + lead, Fixed::ZERO, 80);
        race.hold([THROTTLE, IDLE], 45);
        assert!(race.car(0).position.x < east && race.car(0).events().impacts > 0);
    }
    let hits = [with(""), track].map(|track| {
        let mut race = Race::started(track, 1);
        race.place(0, 114, Fixed::ZERO, 0);
        race.place(1, 125, Fixed::ZERO, 0);
        race.hold([IDLE.with_fire(true), IDLE], 90);
        race.car(1).events().hits
    });
    assert_eq!(hits, [1, 0]);
}

#[test]
fn a_respawn_puts_no_car_in_an_obstacle() {
    let start = Race::started(with("obstacles = [[240, 0, 3], [250, 3, 3], [250, -3, 3]]"), 1);
    for progress in 110..135 {
        let mut race = start.clone();
        race.place(0, progress, Fixed::int(9), 0);
        race.step([IDLE.with_respawn(true), IDLE]);
        let car = race.car(0);
        let is_clear = |it: &Obstacle| (it.centre - car.position).length() >= it.radius;
        assert!(race.rules.track.obstacles().iter().all(is_clear) && car.events().respawns == 1);
    }
}

#[test]
fn a_respawn_beside_a_row_of_obstacles_does_not_go_back_to_its_start() {
    let row: String = (20..80).map(|number| format!("[{}, 0, 1], ", number * 5)).collect();
    let mut race = Race::started(with(&format!("obstacles = [{row}]")), 1);
    race.place(0, 190, Fixed::int(6), 0);
    race.step([IDLE.with_respawn(true), IDLE]);
    assert_eq!(race.car(0).gate(), 189);
}

#[test]
fn features_count_in_the_hash_but_their_order_and_the_setting_do_not() {
    let hash = |features: &str| with(features).hash();
    let kinds = ["", "dirt = [[9, 50]]", "ice = [[9, 50]]", "boost_pads = [[50, 0]]"];
    let mut hashes = Vec::from(kinds.map(hash));
    hashes.extend(["obstacles = [[50, 0, 1]]", "obstacles = [[50, 0, 2]]"].map(hash));
    assert!((1..hashes.len()).all(|index| !hashes[..index].contains(&hashes[index])));
    assert_eq!(hash("dirt = [[9, 50], [70, 90]]"), hash("DIRT = [[70.0, 90], [9, 50]]"));
    assert_eq!(hash("setting = 'Snow'"), hash(""));
}

#[test]
fn a_stored_track_keeps_its_features_and_its_setting() {
    for track in Track::built_in_names().filter_map(Track::built_in) {
        let rules = Race::started(track.clone(), 1).rules;
        let stored = postcard::to_stdvec(&rules).unwrap();
        let copy = postcard::from_bytes::<RaceFrameRules>(&stored).unwrap().track;
        let facts =
            |it: &Track| (it.hash(), it.setting(), it.patches().len(), it.obstacles().len());
        assert_eq!(facts(&copy), facts(&track));
    }
    let own = Race::started(with("setting = 'city'"), 1).rules;
    let copy: RaceFrameRules = postcard::from_bytes(&postcard::to_stdvec(&own).unwrap()).unwrap();
    assert_eq!(copy.track.setting(), Setting::City);
}

#[test]
fn a_reversed_track_has_its_obstacles_in_the_same_places() {
    let [there, back] = ["depot", "Depot reversed"].map(|name| Track::built_in(name).unwrap());
    assert_eq!((back.name(), back.reversed().unwrap().hash()), ("Depot reversed", there.hash()));
    assert!(there.gates()[0].forward().dot(back.gates()[0].forward()) < Fixed::lit("-0.99"));
    for one in there.obstacles() {
        let is_same = |other: &Obstacle| other.centre.is_within(Fixed::lit("2.1"), one.centre);
        assert!(back.obstacles().iter().any(is_same), "{one:?}");
    }
}

#[test]
fn a_bad_feature_is_refused_by_its_line_and_cause() {
    let crowd = format!("boost_pads = [{}]", "[50, 0], ".repeat(1001));
    for (features, cause) in [
        ("dirt = [[50, 10]]", "must end after it begins"),
        ("ice = [[50, 90000]]", "not within the lap"),
        ("ice = [[50, 60, 20, 30]]", "beside the road"),
        ("boost_pads = [[50]]", "[distance, offset]"),
        ("obstacles = [[50, 0, 9]]", "a radius is"),
        ("obstacles = [[5, 0, 1]]", "from the start"),
        ("obstacles = [[50, 40, 1]]", "behind the barrier"),
        ("run_off = 0\nobstacles = [[50, 7, 3], [50, 0, 3], [50, -7, 3]]", "no gap"),
        ("setting = 'moon'", "setting must be"),
        (&crowd, "1,000"),
    ] {
        let text = format!("{ROAD}{features}");
        let error = Track::from_toml("t", &text, Scale::default()).unwrap_err().to_string();
        assert!(error.contains(cause) && (error.contains("line") || features == crowd), "{error}");
    }
}
