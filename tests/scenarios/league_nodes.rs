//! Two nodes behind the shipped nginx, with one PostgreSQL.

use crate::harness::{
    MID_RACE, POSTGRES, Program, World, api, assert_race_finished, binary, fetch, isolated,
    rating_of, wait_until, ways_to_server,
};
use nix::sys::signal::Signal;

/// Only the one at 3541 names an address for datagrams.
fn node(world: &World, port: u16) -> Program {
    let udp = if port == 3541 { "--udp-address 10.77.0.1:3541" } else { "" };
    world.league_on(port, &format!("{POSTGRES} --trusted-proxy 127.0.0.1 {udp}"))
}

fn lab(world: &World, command: &str) -> Program {
    let flags = format!("{command} --json --server wss://10.77.0.1");
    let mut command = world.command(binary("slipframe-lab"), &flags);
    Program::start(command.env("SSL_CERT_FILE", world.path("fullchain.pem")))
}

fn bot(world: &World, name: &str, meeting: &str) -> Program {
    lab(world, &format!("peer --ranked --key {name}.key --name {name} {meeting}"))
}

#[test]
fn two_nodes_share_a_league() {
    isolated(|world| {
        let _postgres = world.postgres();
        // The third serves only the API, and has seen none of the races.
        let nodes = [3541, 3542, 3536].map(|port| node(world, port));
        let _nginx = world.nginx();
        let meetings = ["", "--room ALPHA", "--room BRAVO", "--room DELTA"];
        let pairs = meetings.map(|meeting| {
            ["A", "B"].map(|side| {
                bot(world, &format!("{side}{}", meeting.trim_start_matches("--room ")), meeting)
            })
        });
        // A code to watch with does not say which node has its race.
        wait_until(|| api("live")["races"][3].is_object());
        let watchers: Vec<_> = (api("live")["races"].as_array().unwrap().iter())
            .map(|race| lab(world, &format!("watch --room {}", race["code"].as_str().unwrap())))
            .collect();
        let watched: Vec<_> =
            watchers.into_iter().map(|it| it.finish().success()["race_id"].clone()).collect();
        for pair in pairs {
            let pair = pair.map(Program::finish);
            let [one, other] = pair.each_ref().map(|bot| bot.success());
            let has_udp = nodes[0].log().contains(one["race_id"].as_str().unwrap());
            assert_eq!(!ways_to_server(&pair[0].stderr).is_empty(), has_udp);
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

/// Stops whichever node a queued player is on, and gives it back once she has gone to the other.
fn restart_under(
    world: &World,
    player: &Program,
    nodes: [Program; 2],
    meanwhile: impl FnOnce(),
) -> [Program; 2] {
    player.wait_for_log("waiting for a player");
    let mut nodes = Vec::from(nodes);
    let hers = usize::from(!has_a_waiting_player(3541));
    let stopping = nodes.remove(hers);
    stopping.signal(Signal::SIGTERM);
    assert_eq!(stopping.finish().code, Some(0));
    wait_until(|| has_a_waiting_player([3542, 3541][hers]));
    meanwhile();
    [nodes.remove(0), node(world, [3541, 3542][hers])]
}

fn has_a_waiting_player(port: u16) -> bool {
    let metrics = fetch(&format!("http://10.77.0.1:{port}/metrics")).1;
    String::from_utf8(metrics).unwrap().contains("slipframe_connections 1")
}

#[test]
fn the_queue_stays_one_through_a_restart() {
    isolated(|world| {
        let _postgres = world.postgres();
        let (nodes, _nginx) = ([3541, 3542].map(|port| node(world, port)), world.nginx());
        let ada = bot(world, "Ada", "");
        let _nodes = restart_under(world, &ada, nodes, || ());
        assert_race_finished(world, &[ada, bot(world, "Bob", "")].map(Program::finish));
    });
}

#[test]
fn a_race_that_began_during_a_restart_is_found_again() {
    isolated(|world| {
        let _postgres = world.postgres();
        // With no UDP, the players need new connections once nginx has gone.
        let nodes = [3541, 3542]
            .map(|port| world.league_on(port, &format!("{POSTGRES} --trusted-proxy 127.0.0.1")));
        let nginx = world.nginx();
        let (ada, mut bob) = (bot(world, "Ada", "--room ALPHA"), None);
        let _nodes = restart_under(world, &ada, nodes, || {
            bob.insert(bot(world, "Bob", "--room ALPHA")).wait_for_log("first frame");
        });
        drop(nginx);
        let _nginx = world.nginx();
        for report in assert_race_finished(world, &[ada, bob.unwrap()].map(Program::finish)) {
            assert!(report["reconnects"].as_u64() > Some(0), "{report}");
        }
    });
}

#[test]
fn a_time_trial_needs_only_its_datagrams() {
    isolated(|world| {
        let _league =
            world.league_on(3541, "--trusted-proxy 127.0.0.1 --udp-address 10.77.0.1:3541");
        let nginx = world.nginx();
        let trial = lab(world, "trial --key Cy.key --track oval --laps 1 --record Cy.slip");
        world.wait_for_frame("Cy.slip", MID_RACE);
        drop(nginx);
        assert_eq!(trial.finish().success()["rank"], 1);
    });
}

#[test]
fn a_browser_finds_each_races_node_through_the_proxy() {
    isolated(|world| {
        let _postgres = world.postgres();
        let flags = format!("{POSTGRES} --trusted-proxy 127.0.0.1 --ranked-laps 5");
        let _nodes = [3541, 3542, 3536].map(|port| world.league_on(port, &flags));
        let (_nginx, browser) = (world.nginx(), world.browser());
        let _bots = ["Ada", "Bob"].map(|name| bot(world, name, ""));
        wait_until(|| api("live")["races"][0].is_object());
        let race = api("live")["races"][0]["race_id"].as_str().unwrap().to_owned();
        // Each visit's first try goes to either node.
        for _ in 0..6 {
            browser.open(&format!("https://10.77.0.1/races/{race}"));
            browser.wait_for_text(".clock", "0:");
        }
        browser.use_scripts(false);
        browser.open("https://10.77.0.1/join");
        browser.use_scripts(true);
        assert_eq!(browser.text_of("code"), "wss://10.77.0.1");
    });
}
