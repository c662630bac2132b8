//! The track of the week, on a league whose clock is set.

use crate::harness::{PAGES, POSTGRES, Program, SERVER, World, api, binary, fetch, isolated};
use serde_json::{Value, json};

/// Noon on this day of March 2027, whose Mondays are the 1st, 8th, 15th and 22nd.
fn on_day(world: &World, day: u32, arguments: &str) -> Program {
    let mut command = world.command(binary("slipframe-league"), arguments);
    command.env("FAKETIME", format!("@2027-03-{day:02} 12:00:00")).envs([
        ("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ("TZ", "UTC"),
    ]);
    Program::start(&mut command)
}

fn node(world: &World, day: u32, port: u16, database: &str) -> Program {
    let node = on_day(world, day, &format!("--listen 0.0.0.0:{port} {database}"));
    node.wait_for_log("listening");
    node
}

fn laps<const N: usize>(world: &World, runs: [(&str, &str); N]) -> [Value; N] {
    let runs = runs.map(|(name, flags)| world.bot(name, &format!("trial {flags}")));
    runs.map(|run| run.finish().success())
}

fn names_this_week() -> Value {
    api("week")["times"].as_array().unwrap().iter().map(|time| time["name"].clone()).collect()
}

fn page(path: &str) -> String {
    String::from_utf8(fetch(&format!("{PAGES}{path}")).1).unwrap()
}

fn a_week_closes(world: &World, database: &str) {
    let operate =
        |day, command: &str| on_day(world, day, &format!("{command} {database}")).finish();
    let nodes = [3536, 3537].map(|port| node(world, 3, port, database));
    let [one, other] = [3536, 3537]
        .map(|port| {
            std::thread::spawn(move || fetch(&format!("http://10.77.0.1:{port}/api/v1/week")))
        })
        .map(|asking| asking.join().unwrap());
    assert_eq!((one.0, &one), (200, &other));
    let week = api("week");
    assert_eq!([&week["track"]["name"], &week["ends_at"]], ["Oval", "2027-03-08T00:00:00Z"]);
    let [cy, _] = laps(
        world,
        [("Cy", "--track oval --laps 1"), ("Di", "--track oval --laps 1 --bot-level medium")],
    );
    assert_eq!((&cy["week_rank"], names_this_week()), (&json!(1), json!(["Cy", "Di"])));
    operate(3, "set-week knot").assert_fails(1, "--next");
    operate(3, "set-week nowhere --next").assert_fails(1, "one of oval");
    assert_eq!(operate(3, "set-week oval --next").code, Some(0));
    assert_eq!(fetch(&format!("{PAGES}/weeks/2027-03-08")).0, 404);
    drop(nodes);

    let restarted = node(world, 7, 3536, database);
    assert!(names_this_week() == json!(["Cy", "Di"]) && !page("/weeks").contains("Cy"));
    drop(restarted);

    // A lap that is no personal best still counts for the new week, and the old board stays as it was.
    let next_week = node(world, 8, 3536, database);
    let (closed, best_ever) =
        (page("/weeks/2027-03-01"), api(&format!("tracks/{}/times", cy["track_hash"])));
    assert_eq!(names_this_week(), json!([]));
    let [slower] = laps(world, [("Cy", "--track oval --laps 1 --car formula")]);
    assert_eq!([&slower["personal_best"], &slower["week_rank"]], [&json!(false), &json!(1)]);
    assert_eq!(
        world.verify_download(&api("week")["times"][0]["race_id"])["race_id"],
        slower["race_id"]
    );
    assert!(
        closed.contains("closed") && closed.contains("Di") && closed == page("/weeks/2027-03-01")
    );
    assert_eq!(best_ever, api(&format!("tracks/{}/times", cy["track_hash"])));
    assert!(page("/weeks").contains(cy["race_id"].as_str().unwrap()));
    drop(next_week);

    let _later = node(world, 22, 3536, database);
    assert_ne!(api("week")["track"]["name"], "Oval");
    assert_eq!(operate(22, "backup copy.db").code, Some(0));
    let _copy = node(world, 22, 3537, "--database copy.db");
    assert_eq!(fetch("http://10.77.0.1:3537/weeks").1, page("/weeks").into_bytes());
}

#[test]
fn a_week_closes_on_sqlite() {
    isolated(|world| a_week_closes(world, ""));
}

#[test]
fn a_week_closes_on_postgres() {
    isolated(|world| {
        let _postgres = world.postgres();
        a_week_closes(world, POSTGRES);
    });
}

#[test]
fn a_published_track_has_a_week_once_three_have_driven_it_and_its_winner_stays() {
    isolated(|world| {
        std::fs::write(world.path("ring.toml"), "points = [[0, -30], [30, 0], [0, 30], [-30, 0]]")
            .unwrap();
        let league = node(world, 1, 3536, "");
        let [published] = laps(world, [("Ada", "--track ring.toml --publish")]);
        laps(world, [("Bob", "--track ring.toml --laps 1 --car formula")]);
        drop(league);
        let picks = |days: [u32; 2]| {
            days.map(|day| {
                let _league = node(world, day, 3536, "");
                api("week")["track"]["hash"] == published["track_hash"]
            })
        };
        assert_eq!(picks([1, 8]), [false, false]);
        let league = node(world, 8, 3536, "");
        laps(world, [("Cy", "--track ring.toml --laps 1 --bot-level easy")]);
        drop(league);
        let day = match picks([15, 22]) {
            [true, false] => 15,
            [false, true] => 22,
            picks => panic!("{picks:?}"),
        };

        let league = node(world, day, 3536, "");
        laps(world, [("Di", "--track ring.toml --laps 1 --bot-level medium")]);
        let winner = api("week")["times"][0].clone();
        let hash = published["track_hash"].as_str().unwrap();
        let withdraw =
            || world.lab(&format!("account --server {SERVER} --key Ada.key --withdraw {hash}"));
        withdraw().assert_fails(1, "track of the week");
        drop(league);
        let _league = node(world, 29, 3536, "");
        withdraw().success();
        let lap = format!("/races/{}", winner["race_id"].as_str().unwrap());
        assert!(page("/weeks").contains(&lap), "{}", page("/weeks"));
        assert!(page(&lap).contains("no longer kept"), "{}", page(&lap));
        assert_eq!(on_day(world, 29, &format!("remove-track {hash}")).finish().code, Some(0));
        assert!(!page("/weeks").contains(&lap));
    });
}
