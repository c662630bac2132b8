//! The public code with which a ranked race is watched.

use crate::harness::{SERVER, api, assert_same_result, isolated, wait_until};

#[test]
fn it_shows_that_race_alone_and_tells_nothing_of_the_friends_code() {
    isolated(|world| {
        let _league = world.league("");
        let friends = ["Ada", "Bob"].map(|name| world.bot(name, "peer --ranked --room QJXK4M"));
        wait_until(|| api("live")["races"][0].is_object());
        let code = api("live")["races"][0]["code"].as_str().unwrap().to_owned();
        let impostors =
            ["Ada", "Bob"].map(|name| world.peer_in(&code, &format!("--laps 1 --name {name}")));
        impostors.iter().for_each(|impostor| impostor.wait_for_log("racing"));

        let watch = |code: &str| {
            world.start(
                "slipframe-lab",
                &format!("watch --json --races 1 --server {SERVER} --room {code}"),
            )
        };
        let watchers = [watch(&code.to_lowercase()), watch("QJXK4M")];
        let [ada, _] = friends.map(|friend| friend.finish().success());
        for watched in watchers.map(|watcher| watcher.finish().success()) {
            assert_eq!(watched["race_id"], ada["race_id"]);
            assert_same_result(&watched, &ada);
        }
        assert!(!code.contains(['Q', 'J', 'X']), "{code}");

        watch(&code).finish().assert_fails(1, "no ranked race is running under that code");
        let under_it = world.bot("Cy", &format!("peer --ranked --room {code}"));
        under_it.finish().assert_fails(1, "for watching");
    });
}

#[test]
fn looking_for_a_race_that_a_crash_ended_stays_within_the_limit_on_joins() {
    isolated(|world| {
        let league = world.league("");
        let _bots = world.racing_bots();
        wait_until(|| api("live")["races"][0].is_object());
        let code = api("live")["races"][0]["code"].as_str().unwrap().to_owned();
        drop(league);
        let _league = world.league("--max-joins-per-minute 200");
        let watcher = world.lab(&format!("watch --server {SERVER} --room {code}"));
        watcher.assert_fails(1, "no ranked race is running under that code");
    });
}
