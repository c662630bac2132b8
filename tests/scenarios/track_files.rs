//! `track check` and `track convert`, on files of each format.

use crate::harness::{World, in_repository};

#[test]
fn any_track_converts_to_a_few_points_that_bots_lap() {
    let world = World::new();
    world.lab("run --track knot --scale 0.8 --laps 1 --record race.slip").success();
    let cases = ["feet.csv", "lap.geojson", "lap.gpx", "lap.svg"].map(|name| {
        std::fs::copy(in_repository("tests/cases/tracks").join(name), world.path(name)).unwrap();
        name
    });
    for name in cases.into_iter().chain(["race.slip", "depot"]) {
        let given = world.lab(&format!("track check {name}")).success();
        let written = world.lab(&format!("track convert {name} out.toml --overwrite")).success();
        let raced = world.lab("run --track out.toml --laps 1 --no-record").success();
        let lengths = [&given, &written].map(|report| report["length_m"].as_f64().unwrap());
        assert!((lengths[1] / lengths[0] - 1.0).abs() < 0.01, "{name}: {lengths:?}");
        assert!(written["editable_points"].as_u64() < Some(70), "{written}");
        assert_eq!((&raced["track_hash"], &raced["laps"]), (&written["hash"], &[1, 1].into()));
    }
    world.lab("track convert oval out.toml").assert_fails(2, "--overwrite");
    world.lab("track convert oval out.csv").assert_fails(2, "must end in .toml");
    assert!(
        world.lab("track check feet.csv").success()["notes"][0]
            .as_str()
            .unwrap()
            .contains("0.3048")
    );
}
