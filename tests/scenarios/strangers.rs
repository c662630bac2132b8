//! With no flags, only an invited rival learns a player's address. In each test that uses badlink,
//! whoever must not learn it has a machine to themselves.

use crate::harness::{
    Badlink, Program, SERVER, World, assert_finished_on, assert_same_result, isolated,
    wait_for_metric, was_told_of,
};
use serde_json::Value;

/// A shell command for machine a: runs `then` once the host there has opened the room.
fn once_hosted(link: &mut Badlink, then: &str) {
    link.before[0] = format!("(until [ -e hosted ]; do sleep 0.1; done; {then}) &");
    link.before[1] = "touch hosted;".to_owned();
}

#[track_caller]
fn assert_machines_stay_unknown(world: &World, seen: &Value) {
    for (machine, others) in
        [("a", ["10.77.0.3", "192.168.2.2"]), ("b", ["10.77.0.2", "192.168.1.2"])]
    {
        let mut log = seen[machine]["stderr"].as_str().unwrap().to_owned();
        if machine == "a" {
            log += &std::fs::read_to_string(world.path("rival.log")).unwrap_or_default();
        }
        assert!(others.iter().all(|it| !was_told_of(&log, it)), "{machine}: {log}");
        assert_eq!(seen["sent"][machine]["bytes"], 0, "{machine} sent to the other");
    }
}

#[test]
fn quick_match_shows_neither_stranger_the_other() {
    isolated(|world| {
        let mut link = Badlink::new("--nat --server-rtt 20").race("").both(world.short_race());
        link.commands = link.commands.map(|peer| peer.replace("--room TEST", "--quick"));
        let (peers, seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        assert_finished_on(&["server"], world, &peers);
    });
}

#[test]
fn a_stranger_who_asks_for_a_direct_path_gets_none() {
    isolated(|world| {
        let mut link = Badlink::new("--nat --from waiting --stop 8").race("");
        link.commands = link.commands.map(|peer| peer.replace("--room TEST", "--quick"));
        link.peers[1] = "--path direct".to_owned();
        let (peers, seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        assert!(peers.iter().all(|peer| peer.stderr.contains("connecting to a player")));
    });
}

/// The host and its rival are on a, and the spectator is on b.
fn watched_race(race: &str, spectator: &str) -> Badlink {
    let mut link = Badlink::new("--nat").race(race);
    once_hosted(&mut link, &format!("{} >rival.json 2>rival.log", Badlink::lab("peer")));
    (link.commands[1], link.peers[1]) = (Badlink::lab("watch"), spectator.to_owned());
    link
}

#[test]
fn a_spectator_and_the_players_do_not_learn_each_other() {
    isolated(|world| {
        let ([host, spectator], seen) = watched_race(world.short_race(), "").observe(world);
        assert_machines_stay_unknown(world, &seen);
        assert_same_result(&spectator.success(), &host.success());
        assert_eq!(host.success()["path"], "direct");
    });
}

#[test]
fn a_spectator_who_asks_for_a_direct_path_is_told_why_there_is_none() {
    isolated(|world| {
        let link = watched_race(world.short_race(), "--path direct");
        let ([host, spectator], seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        spectator.assert_fails(1, "the host hides its address from spectators");
        host.success();
    });
}

#[test]
fn a_host_who_shows_its_address_does_not_learn_a_spectators() {
    isolated(|world| {
        let link = watched_race(&format!("{} --path direct", world.short_race()), "");
        let ([host, spectator], seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        assert_same_result(&spectator.success(), &host.success());
    });
}

/// A shell command that races as the guest, and gets `signal` once the race is under way.
fn guest_until_racing(signal: &str) -> String {
    format!(
        "{} >rival.json 2>rival.log & until grep -qs 'first frame' rival.log; do sleep 0.1; done; \
         kill -{signal} $!; wait $! || true; touch gone",
        Badlink::lab("peer")
    )
}

#[test]
fn a_stranger_who_takes_the_seat_in_mid_race_is_not_called() {
    isolated(|world| {
        let mut link = Badlink::new("--nat --from room.is.full --stop 0");
        // As after a restart, the server does not know whose seat it was.
        link.server += " --reservation-seconds 0";
        once_hosted(&mut link, &guest_until_racing("KILL"));
        link.before[1] += " until [ -e gone ]; do sleep 0.1; done; \
            until (exec 3<>/dev/tcp/10.77.0.1/3536; printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' >&3; \
            grep -qx 'slipframe_connections 1' <&3); do sleep 0.1; done;";
        // With the rival's files, it would be the rival who rejoins.
        link.before[1] += " export HOME=$HOME/stranger;";
        let ([_, stranger], seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        // The server let them in, so it was the host who turned them away.
        let left = r#"address=10.77.0.3 room="TEST" reason="goodbye""#;
        assert!(seen["server"]["stderr"].as_str().unwrap().contains(left), "{}", seen["server"]);
        assert!(stranger.stderr.contains("room is full"), "{}", stranger.stderr);
    });
}

#[test]
fn a_spectator_who_takes_the_seat_that_the_rival_left_races_through_the_server() {
    isolated(|world| {
        let race = format!("{} --keep-room --races 2", world.short_race());
        let mut link = Badlink::new("--nat").race(&race);
        once_hosted(&mut link, &guest_until_racing("INT"));
        link.before[1] += &format!(
            " {} --races 1 >seen.json; until [ -e gone ]; do sleep 0.1; done;",
            Badlink::lab("watch")
        );
        let (peers, seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        assert_finished_on(&["server"], world, &peers);
    });
}

#[test]
fn a_spectator_who_was_turned_away_and_takes_that_seat_races_through_the_server() {
    isolated(|world| {
        let race = format!("{} --keep-room --races 2 --no-spectators", world.short_race());
        let mut link = Badlink::new("--nat").race(&race);
        once_hosted(&mut link, &guest_until_racing("INT"));
        link.before[1] += &format!(
            " ! {} >seen.json; until [ -e gone ]; do sleep 0.1; done;",
            Badlink::lab("watch")
        );
        let (peers, seen) = link.observe(world);
        assert_machines_stay_unknown(world, &seen);
        assert_finished_on(&["server"], world, &peers);
    });
}

#[test]
fn with_no_relay_strangers_and_spectators_are_refused_unless_all_choose_a_direct_path() {
    isolated(|world| {
        let _server = world.server_with("--no-relay");
        let start = |command: &str| {
            world.start("slipframe-lab", &format!("{command} --json --server {SERVER}"))
        };
        let direct = format!("{} --path direct", world.short_race());
        let host = world.host(&direct);
        let spectator = start("watch --room TEST --path direct");
        spectator.wait_for_log("in the lobby");
        let (hidden, seeker) = (start("watch --room TEST"), start("peer --quick"));
        for refused in [hidden, seeker] {
            refused.wait_for_log("does not relay");
            refused.finish().assert_fails(1, "--path direct");
        }
        wait_for_metric("quick_match_waiting", 0);

        let strangers = [(); 2].map(|()| start(&format!("peer --quick {direct}")));
        let friends = [host, world.peer("")].map(Program::finish);
        assert_finished_on(&["direct"], world, &strangers.map(Program::finish));
        let reports = assert_finished_on(&["direct"], world, &friends);
        assert_same_result(&spectator.finish().success(), &reports[0]);
    });
}
