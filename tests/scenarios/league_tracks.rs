//! Publishing a track to a league, setting times on it, and removing it.

use crate::harness::{
    LeaguePlayer, PAGES, POSTGRES, Program, SERVER, World, api, block_on, fetch, isolated, refusal,
};
use slipframe_netcode::league::protocol::{Errand, Request};
use slipframe_tracks::{code, design};

fn ring(name: &str, radius: u32) -> String {
    format!(
        "name = '{name}'\nauthor_time = 1\npoints = [[0, -{radius}], [{radius}, 0], [0, {radius}], [-{radius}, 0]]"
    )
}

#[test]
fn on_sqlite() {
    isolated(|world| life_of_a_track(world, ""));
}

#[test]
fn on_postgres() {
    isolated(|world| {
        let _postgres = world.postgres();
        life_of_a_track(world, POSTGRES);
    });
}

fn life_of_a_track(world: &World, database: &str) {
    let _league = world.league(&format!("{database} --max-tracks-per-player 2"));
    for (file, name, radius) in
        [("a", "<b>Ring", 30), ("renamed", "Mine", 30), ("b", "Edit", 31), ("c", "More", 32)]
    {
        std::fs::write(world.path(&format!("{file}.toml")), ring(name, radius)).unwrap();
    }
    let trial = |name, flags: &str| world.bot(name, &format!("trial --track {flags}"));
    trial("Ada", "a.toml --laps 1").finish().assert_fails(1, "does not know this track");
    let [first, edit] = ["a", "b"]
        .map(|it| trial("Ada", &format!("{it}.toml --publish")))
        .map(|it| it.finish().success());
    assert_eq!([&first["published"], &edit["published"]], [true, true]);
    trial("Ada", "c.toml --publish").finish().assert_fails(1, "published 2 tracks");

    let hash = first["track_hash"].as_str().unwrap();
    let (status, file) = fetch(&format!("{PAGES}/api/v1/published/{hash}"));
    std::fs::write(world.path("got.track"), file).unwrap();
    let [bob, cy] = [
        trial("Bob", "got.track --laps 1 --bot-level easy"),
        trial("Cy", "renamed.toml --publish --car truck"),
    ]
    .map(Program::finish);
    assert_eq!(
        (status, &bob.success()["track_hash"], &cy.success()["published"]),
        (200, &hash.into(), &false.into())
    );
    assert_eq!(api(&format!("tracks/{hash}/times"))["times"].as_array().unwrap().len(), 3);
    world.verify_download(&bob.json()["race_id"]);

    let (league, number) =
        (crate::harness::LeaguePlayer::stranger().league, u64::from_str_radix(hash, 16).unwrap());
    let listed =
        || league.fetch_tracks(None).unwrap().tracks.into_iter().find(|it| it.hash == number);
    assert_eq!(listed().map(|it| [it.name, it.author]), Some(["<b>Ring", "Ada"].map(String::from)));
    assert_eq!(
        league.fetch_track(number).unwrap().0.author_time_ms(),
        first["lap_ms"].as_u64().map(|ms| ms as u32)
    );
    for page in [
        "published".to_owned(),
        format!("tracks/{hash}"),
        format!("races/{}", first["race_id"].as_str().unwrap()),
    ] {
        let html = String::from_utf8(fetch(&format!("{PAGES}/{page}")).1).unwrap();
        assert!(html.contains("Ring") && !html.contains("<b>Ring"), "{html}");
    }

    assert_eq!(world.operate(&format!("remove-track {hash} {database}")).code, Some(0));
    world.operate(&format!("remove-track 12 {database}")).assert_fails(1, "no published track");
    assert_eq!((listed(), api("published")["tracks"][0]["name"].as_str()), (None, Some("Edit")));
    for route in
        [format!("tracks/{hash}/times"), format!("races/{}", first["race_id"].as_str().unwrap())]
    {
        assert_eq!(fetch(&format!("{PAGES}/api/v1/{route}")).0, 404);
    }
    trial("Bob", "a.toml --publish").finish().assert_fails(1, "has removed this track");

    let hash = edit["track_hash"].as_str().unwrap();
    let withdraw = |name: &str| {
        world.lab(&format!("account --server {SERVER} --key {name}.key --withdraw {hash}"))
    };
    withdraw("Bob").assert_fails(1, "no such track");
    assert_eq!(withdraw("Ada").success()["withdrawn"], hash);
    assert!(api("published")["tracks"][0].is_null());
    assert_eq!(fetch(&format!("{PAGES}/api/v1/tracks/{hash}/times")).0, 404);
    trial("Ada", "b.toml --publish").finish().assert_fails(1, "has withdrawn this track");
}

#[test]
fn nothing_is_published_without_a_lap_of_that_track() {
    isolated(|world| {
        let _league = world.league("");
        let ada = LeaguePlayer::called("Ada");
        let draft = |text: &str| design::read(text).unwrap();
        let hash = design::check(&draft(&ring("A", 30))).unwrap().hash();
        let padded = ring(&"x".repeat(70_000), 30);
        for (code, cause) in [
            (code::of_draft(&draft(&ring("A", 30))), "did not start"),
            (code::of_draft(&draft(&ring("0VAL", 30))), "Oval is a built-in track"),
            (code::of_draft(&draft(&ring("A\u{202e}B", 30))), "U+202E"),
            (code::of_draft(&draft(&ring("A", 31))), "of another track"),
            (code::of_draft(&draft(&ring("A", 3000))), "at most 15 km"),
            (code::of_draft(&draft(&padded)), "more than 64 kB"),
            ("x".repeat(17_000), "over 16 kB"),
            ("x".to_owned(), "no track's code"),
        ] {
            let answer = block_on(async {
                let errand =
                    Errand::Publish { track: hash, car: [0; 2], code_bytes: code.len() as u32 };
                let mut socket = ada.open("QUEUE", errand).await?;
                socket.send(&Request::Piece(code.bytes().take(1024).collect())).await?;
                socket.answer().await
            });
            let refused = refusal(answer);
            assert!(refused.contains(cause), "{refused}");
        }
        assert!(api("published")["tracks"][0].is_null());
    });
}
