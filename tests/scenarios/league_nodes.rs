//! Two nodes behind the shipped nginx, with one PostgreSQL.

use crate::harness::{POSTGRES, Program, api, binary, isolated, rating_of, wait_until};

#[test]
fn two_nodes_share_a_league() {
    isolated(|world| {
        let _postgres = world.postgres();
        let flags = format!("{POSTGRES} --trusted-proxy 127.0.0.1");
        // The third serves only the API, and has seen none of the races.
        let nodes = [3541, 3542, 3536].map(|port| world.league_on(port, &flags));
        let _nginx = world.nginx();
        let lab = |command: &str| {
            let flags = format!("{command} --json --server wss://10.77.0.1");
            let mut command = world.command(binary("slipframe-lab"), &flags);
            Program::start(command.env("SSL_CERT_FILE", world.path("fullchain.pem")))
        };
        let bot = |name: &str, meeting: &str| {
            lab(&format!("peer --ranked --key {name}.key --name {name} {meeting}"))
        };
        let meetings = ["", "--room ALPHA", "--room BRAVO", "--room DELTA"];
        let pairs = meetings.map(|meeting| {
            ["A", "B"].map(|side| {
                bot(&format!("{side}{}", meeting.trim_start_matches("--room ")), meeting)
            })
        });
        // A code to watch with does not say which node has its race.
        wait_until(|| api("live")["races"][3].is_object());
        let watchers: Vec<_> = (api("live")["races"].as_array().unwrap().iter())
            .map(|race| lab(&format!("watch --room {}", race["code"].as_str().unwrap())))
            .collect();
        let watched: Vec<_> =
            watchers.into_iter().map(|it| it.finish().success()["race_id"].clone()).collect();
        for pair in pairs {
            let [one, other] = pair.map(|bot| bot.finish().success());
            assert!(watched.contains(&one["race_id"]));
            assert_eq!(one["race_id"], other["race_id"]);
            let stored = api(&format!("races/{}", one["race_id"]));
            assert_eq!(
                (&stored["checksum"], &stored["outcome"]),
                (&one["checksum"], &"finished".into())
            );
            let name = one["players"][one["seat"].as_u64().unwrap() as usize].as_str().unwrap();
            assert_eq!(one["rating"], rating_of(name).unwrap()[0]);
        }
        let refereed = nodes.each_ref().map(|node| node.log().matches("race stored").count());
        assert!(
            refereed[0] > 0 && refereed[1] > 0 && refereed[0] + refereed[1] == 4,
            "{refereed:?}"
        );
    });
}
