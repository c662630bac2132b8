//! A league's whole life, on each database: races, times, accounts, the operator and a backup.

use crate::harness::{
    LeaguePlayer, PAGES, POSTGRES, Program, SERVER, World, api, assert_same_result, block_on,
    fetch, isolated, quick_race, rating_of, refusal, wait_until,
};
use serde_json::{Value, json};

// Each restores its backup to the other kind of database.

#[test]
fn on_sqlite() {
    isolated(|world| season(world, "", POSTGRES));
}

#[test]
fn on_postgres() {
    isolated(|world| season(world, POSTGRES, "--database restored.db"));
}

fn season(world: &World, database: &str, restored: &str) {
    let _postgres = world.postgres();
    let league = world.league(&format!("{database} --kept-replays 3"));
    let trials = [("Cy", "medium"), ("Di", "hard --car formula")].map(|(name, bot)| {
        world.bot(name, &format!("trial --track oval --laps 1 --bot-level {bot}"))
    });
    let race = ranked_race(world);
    let board = lap_records(world, trials);
    let routes = ["players".to_owned(), board.clone(), format!("races/{}", race["race_id"])];

    let before = routes.each_ref().map(|route| api(route));
    assert_eq!(world.operate(&format!("backup copy.db {database}")).code, Some(0));
    world.operate(&format!("backup copy.db {database}")).assert_fails(1, "already exists");
    accounts_and_repeats(world);
    operator(world, database, &race, &board);
    drop(league);

    world.operate(&format!("restore copy.db {database}")).assert_fails(1, "already has players");
    world.operate(&format!("restore Ada.key {restored}")).assert_fails(1, "holds no league");
    assert_eq!(world.operate(&format!("restore copy.db {restored}")).code, Some(0));
    let _league = world.league(restored);
    assert_eq!(routes.each_ref().map(|route| api(route)), before);
    world.verify_download(&race["race_id"]);
    let account = world.lab(&format!("account --server {SERVER} --key Ada.key")).success();
    assert_eq!((&account["name"], &account["wins"]), (&"Ada".into(), &1.into()));
}

/// Ada beats Bob, who edits his own state on the way, while somebody watches.
fn ranked_race(world: &World) -> Value {
    let bots = [("Ada", "--track knot --scale 2"), ("Bob", "--bot-level easy --inject-desync 400")]
        .map(|(name, flags)| world.bot(name, &format!("peer --ranked {flags}")));
    wait_until(|| api("live")["races"][0].is_object());
    let code = api("live")["races"][0]["code"].as_str().unwrap().to_owned();
    let watched = world.lab(&format!("watch --server {SERVER} --room {code}")).success();
    let [ada, bob] = bots.map(|bot| bot.finish().success());

    let (stored, download) =
        (api(&format!("races/{}", ada["race_id"])), world.verify_download(&ada["race_id"]));
    for copy in [&bob, &watched, &download] {
        assert_same_result(&ada, copy);
        assert_eq!(copy["race_id"], ada["race_id"]);
    }
    for key in ["outcome", "winner", "players", "checksum", "lap_times_ms", "track_hash"] {
        assert_eq!(stored[key], ada[key], "{key}");
    }
    world.assert_replay_verifies(&bob);
    assert_eq!(
        [&ada["outcome"], &ada["winner"], &ada["built_in_track"]],
        [&json!("finished"), &ada["seat"], &json!("Oval")]
    );
    assert_eq!([&bob["desyncs"], &bob["recoveries"], &ada["desyncs"]], [1, 1, 0]);
    assert_eq!([&ada["rating_change"], &bob["rating"]], [162, 1338]);
    assert_eq!(["Ada", "Bob"].map(rating_of), [Some([1662, 1, 0]), Some([1338, 0, 1])]);
    assert_eq!(
        (&api("players")["players"][0]["provisional"], &api("live")["races"]),
        (&true.into(), &json!([]))
    );
    ada
}

/// Gives the board's route.
fn lap_records(world: &World, trials: [Program; 2]) -> String {
    let [cy, di] = trials.map(|trial| trial.finish().success());
    let board = format!("tracks/{}/times", cy["track_hash"]);
    let first_page = api(&format!("{board}?limit=1"));
    let second_page = api(&format!("{board}?limit=1&after={}", first_page["next"]));
    assert_eq!((&second_page["next"], &second_page["times"][0]["rank"]), (&Value::Null, &2.into()));
    for (page, run, who) in
        [(&first_page, &di, ["Di", "formula"]), (&second_page, &cy, ["Cy", "coupe"])]
    {
        let time = &page["times"][0];
        assert_eq!([&time["name"], &time["car"]], who);
        assert_eq!(
            [&time["race_id"], &time["lap_ms"]],
            [&run["race_id"], &run["lap_times_ms"][0][0]]
        );
        assert_eq!(world.verify_download(&time["race_id"])["lap_times_ms"][0][0], time["lap_ms"]);
    }

    let [copy, better, worse, resized] = [
        ("Ed", "--car formula"),
        ("Cy", "--seed 1"),
        ("Di", "--bot-level easy"),
        ("Fay", "--scale 0.9"),
    ]
    .map(|(name, flags)| world.bot(name, &format!("trial --track oval --laps 1 {flags}")))
    .map(Program::finish);
    copy.assert_fails(1, "the same, frame for frame");
    world.assert_replay_verifies(&copy.json());
    resized.assert_fails(1, "does not know this track");
    assert_eq!(
        [&better.success()["personal_best"], &worse.success()["personal_best"]],
        [true, false]
    );
    let times = api(&board)["times"].as_array().unwrap().clone();
    let mut ids: Vec<_> =
        times.iter().map(|time| (time["name"].to_string(), time["race_id"].clone())).collect();
    ids.sort_by_key(|(name, _)| name.clone());
    assert_eq!(
        ids.into_iter().map(|(_, id)| id).collect::<Vec<_>>(),
        [better.json()["race_id"].clone(), di["race_id"].clone()]
    );
    board
}

fn accounts_and_repeats(world: &World) {
    let [gil, hal] = ["Gil", "Hal"].map(LeaguePlayer::called);
    let races = [(); 4].map(|()| block_on(quick_race(&gil, &hal, "FRIENDS")).unwrap());
    let loss = |race: &String| {
        let changes = api(&format!("races/{race}"))["rating_changes"].clone();
        -(changes[0].as_i64().unwrap() + changes[1].as_i64().unwrap())
    };
    // With no discount, the second would cost 88.
    assert_eq!((loss(&races[0]), loss(&races[1])), (162, 44));
    let replay_status = |race: &String| fetch(&format!("{PAGES}/api/v1/races/{race}/replay")).0;
    assert_eq!(races.each_ref().map(replay_status), [404, 200, 200, 200]);

    assert!(refusal(hal.league.rename("gIL")).contains("taken"));
    assert_eq!(hal.league.rename("HAL").unwrap().losses, 4);
    gil.league.delete().unwrap();
    assert_eq!(
        (gil.league.profile(), rating_of("Gil"), replay_status(&races[3])),
        (Ok(None), None, 200)
    );
    let names = api(&format!("races/{}", races[3]))["players"].to_string();
    assert!(names.contains("Deleted player") && names.contains("HAL"), "{names}");
    let renamed =
        world.lab(&format!("account --server {SERVER} --key Ed.key --name Gil")).success();
    assert_eq!((&renamed["name"], &renamed["rating"]), (&"Gil".into(), &1500.into()));
}

fn operator(world: &World, database: &str, race: &Value, board: &str) {
    let order = |order: &str| world.operate(&format!("{} {database}", order.replace('"', "")));
    for _ in 0..2 {
        assert_eq!(order(&format!("strike {}", race["race_id"])).code, Some(0));
        assert_eq!(["Ada", "Bob"].map(rating_of), [Some([1500, 0, 0]); 2]);
    }
    let leader = api(board)["times"][0].clone();
    let count = || api(board)["times"].as_array().unwrap().len();
    assert_eq!(order("ban dI").code, Some(0));
    assert_eq!((count(), rating_of("Di")), (1, None));
    world.bot("Di", "peer --ranked").finish().assert_fails(1, "banned");
    assert_eq!((order("unban Di").code, count()), (Some(0), 2));
    assert_eq!((order(&format!("strike {}", leader["race_id"])).code, count()), (Some(0), 1));
    order("ban Nobody").assert_fails(1, "no player is called");
    order("strike 12").assert_fails(1, "no race or time");
}
