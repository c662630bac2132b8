//! What release e075f62 stored still opens whole. The game's own tests read its settings and records.

use crate::harness::{World, in_repository};

fn with_stored(files: &[&str]) -> World {
    let world = World::new();
    for file in files {
        let stored = in_repository("tests/released/e075f62").join(file);
        std::fs::copy(&stored, world.path("").join(stored.file_name().unwrap())).unwrap();
    }
    world
}

#[test]
fn a_ghost_keeps_its_checksum_and_its_track_its_hash() {
    let world = with_stored(&[
        "data/ghosts/34af6a67b5ce4933-2.slip",
        "data/tracks/ring.toml",
        "data/tracks/needle.toml",
    ]);
    let ghost = world.lab("replay verify 34af6a67b5ce4933-2.slip").success();
    assert_eq!(ghost["checksum"], "f69059a75a137b31");
    assert_eq!(ghost["lap_times_ms"][0], serde_json::json!([9520, 8989]));
    assert_eq!(world.lab("track check ring.toml").success()["hash"], "34af6a67b5ce4933");
    assert_eq!(world.lab("track check needle.toml").success()["hash"], "375e6fc301316ca4");
}

#[test]
fn desync_reports_still_name_the_frame_and_field() {
    let world = with_stored(&["desync/host.desync", "desync/guest.desync"]);
    let difference = world.lab("replay diff host.desync guest.desync").json();
    assert_eq!(
        (&difference["frame"], difference["fields"].as_array().unwrap().len()),
        (&400.into(), 1)
    );
    assert_eq!(difference["fields"][0]["field"], "cars[1].position.x");
}

#[test]
fn the_example_games_files_of_version_1_open_in_version_2() {
    let world = with_stored(&["tug_of_war/a.slip", "tug_of_war/a.desync", "tug_of_war/b.desync"]);
    let printed = |arguments| world.start("examples/tug_of_war", arguments).finish().stdout;
    assert!(printed("verify a.slip").contains("finished, won by seat 0 after 143 frames"));
    assert!(printed("diff a.desync b.desync").contains("frame 50\n  offset: 155 vs -345\n"));
}
