//! Bots lap surveyed centre lines: as they are, backwards, with noise and at a model's size.

use std::path::PathBuf;

use rand::{Rng, SeedableRng, rngs::StdRng};
use slipframe_rules::RoadPoint;

use super::*;

fn assert_bots_lap_it_and_its_variants(track: &Track) {
    let points = track.centre_line().iter();
    let backwards = |it: &RoadPoint| RoadPoint { left: it.right, right: it.left, ..*it };
    let mut dice = StdRng::seed_from_u64(1);
    let mut shake = |mm: i64| mm + dice.random_range(-800..=800);
    let shaken = |it: &RoadPoint| RoadPoint { x: shake(it.x), y: shake(it.y), ..*it };
    // A model-car collection's, at `--scale 5`: a wide road for its corners.
    let model = |it: &RoadPoint| RoadPoint {
        x: it.x * 5 / 12,
        y: it.y * 5 / 12,
        left: 5500,
        right: 5500,
        ..*it
    };
    for (variant, points) in [
        ("as it is", points.clone().copied().collect()),
        ("backwards", points.clone().rev().map(backwards).collect()),
        ("with noise", points.clone().map(shaken).collect()),
        ("as a model", points.map(model).collect()),
    ] {
        let name = format!("{} {variant}", track.name());
        let track = Track::from_centre_line(&name, points, Scale::default()).unwrap();
        let (state, changes) = assert_two_bots_lap(&track);
        assert_eq!(state.respawns(), 0, "{name}");
        assert!(changes * 100 <= state.clock_ms(), "{changes} changes of input on {name}");
    }
}

fn has_bridge(track: &Track) -> bool {
    track.gates().iter().any(|gate| gate.level() > 0)
}

#[test]
fn bots_lap_surveys_of_built_in_tracks() {
    for name in ["comet", "knot", "switchback"] {
        let line = points(&Track::built_in(name).unwrap());
        let survey =
            table("# x_m,y_m,w_tr_right_m,w_tr_left_m", &line, |x, y| format!("{x},{y},5.5,6.5"));
        let track = track(&format!("{name}.csv"), &survey);
        assert_eq!(has_bridge(&track), name == "knot");
        assert_bots_lap_it_and_its_variants(&track);
    }
}

#[test]
#[ignore = "needs the TUMFTM racetrack database's files, in the folder SLIPFRAME_CIRCUITS"]
fn bots_lap_real_circuits() {
    let folder = PathBuf::from(std::env::var_os("SLIPFRAME_CIRCUITS").expect("name their folder"));
    for name in ["Hockenheim", "Monza", "Norisring", "Shanghai", "Spa", "Suzuka"] {
        let file = format!("{name}.csv");
        let text = slipframe_tracks::read_text(&folder.join(&file), import::MAX_FILE_BYTES);
        let track = track(&file, &text.unwrap().text);
        assert_eq!(has_bridge(&track), name == "Suzuka");
        assert_bots_lap_it_and_its_variants(&track);
    }
}
