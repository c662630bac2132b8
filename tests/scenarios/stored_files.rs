//! What each release stored still opens whole. The game's own tests read its settings and records.

use crate::harness::{
    Forwarder, PAGES, POSTGRES, SERVER, World, api, fetch, in_repository, isolated, rating_of,
};
use serde_json::Value;

fn copy_stored(world: &World, release: &str, files: &[&str]) {
    for file in files {
        let stored = in_repository("tests/stored").join(release).join(file);
        std::fs::copy(&stored, world.path("").join(stored.file_name().unwrap())).unwrap();
    }
}

fn with_stored(files: &[&str]) -> World {
    let world = World::new();
    copy_stored(&world, "e075f62", files);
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

#[test]
fn the_ghosts_and_tracks_of_fb3da44_keep_their_checksums_and_hashes() {
    let world = World::new();
    for (ghost, checksum) in
        [("6a6a3835eccd2722-1", "ff9a00da3e70e411"), ("a585153491db67d6-2", "fd099d1c30711da8")]
    {
        copy_stored(&world, "fb3da44", &[&format!("data/ghosts/{ghost}.slip")]);
        assert_eq!(
            world.lab(&format!("replay verify {ghost}.slip")).success()["checksum"],
            checksum
        );
    }
    for track in ["ada-ring.toml", "ada-ring.track"] {
        copy_stored(&world, "fb3da44", &[&format!("data/tracks/{track}")]);
        assert_eq!(
            world.lab(&format!("track check {track}")).success()["hash"],
            "6a6a3835eccd2722"
        );
    }
}

#[test]
fn the_league_of_fb3da44_opens_whole_and_moves_to_postgres() {
    isolated(|world| {
        copy_stored(world, "fb3da44", &["league/league.db", "league/blue-comet.key"]);
        let _postgres = world.postgres();
        assert_eq!(world.operate(&format!("restore league.db {POSTGRES}")).code, Some(0));
        for database in ["--database league.db", POSTGRES] {
            let _league = world.league(database);
            assert_league_is_whole(world);
            // Nobody knows where its players joined, so only the league's own address can be trusted.
            let rename = |server: &str| {
                world.lab(&format!("account --server {server} --key blue-comet.key --name Comet"))
            };
            std::fs::remove_file(world.path("blue-comet.key.leagues")).unwrap();
            if database == POSTGRES {
                return assert_eq!(rename(SERVER).success()["name"], "Comet");
            }
            let other = Forwarder::start(None).address;
            let refused = rename(&other);
            refused.assert_fails(1, "may only forward");
            let id = refused.json()["league_id"].clone();
            rename(&format!("{other} --accept-league {}", id.as_str().unwrap())).success();
            rename(&other).success();
            // That release had no league key, so each copy has made its own.
            std::fs::remove_file(world.path("blue-comet.key.leagues")).unwrap();
        }
    });
}

fn assert_league_is_whole(world: &World) {
    let list = |route: &str, key: &str| api(route)[key].as_array().unwrap().clone();
    let players = list("players", "players");
    assert_eq!((players.len(), &players[0]["name"]), (9, &"Дмитрий".into()));
    assert_eq!(rating_of("Zoë"), Some([1549, 4, 1]));
    let account = world.lab(&format!("account --server {SERVER} --key blue-comet.key")).success();
    assert_eq!(account["name"], "Blue Comet");
    assert_eq!([&account["wins"], &account["losses"]], [1, 7]);

    std::fs::write(
        world.path("needle.track"),
        fetch(&format!("{PAGES}/api/v1/published/375e6fc301316ca4")).1,
    )
    .unwrap();
    let needle = world.lab("track check needle.track").success();
    assert_eq!([&needle["name"], &needle["hash"]], ["Needle", "375e6fc301316ca4"]);

    let boards = ["a585153491db67d6", "041d09f680b7e2a1", "0f0db3795658026b", "375e6fc301316ca4"]
        .map(|track| list(&format!("tracks/{track}/times"), "times"));
    assert_eq!(boards.each_ref().map(Vec::len), [8, 8, 8, 1]);
    assert_eq!(boards[0][0]["lap_ms"], 16609);

    // Only the players' pages list races.
    let mut races: Vec<Value> =
        boards.concat().iter().map(|time| time["race_id"].clone()).collect();
    for player in &players {
        let page = fetch(&format!("{PAGES}/players/{}", player["id"].as_str().unwrap())).1;
        let page = String::from_utf8(page).unwrap();
        races.extend(page.split("href=\"/races/").skip(1).map(|link| Value::from(&link[..32])));
    }
    races.sort_by_key(Value::to_string);
    races.dedup();
    assert_eq!(races.len(), 48);
    for race in &races {
        let (stored, replayed) = (api(&format!("races/{race}")), world.verify_download(race));
        for key in ["checksum", "frames", "outcome", "winner"] {
            assert_eq!(stored[key], replayed[key], "{key} of {race}");
        }
    }
}
