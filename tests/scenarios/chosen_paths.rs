//! `--path` on a player, and `--no-relay` on the server.

use crate::harness::{
    Badlink, Program, World, assert_finished_on, assert_same_result, isolated, was_told_of,
};

/// Runs a race with one hidden player, and a spectator on each machine that `spectators` names
/// with its flags. Whoever shares the hidden player's machine must hide too.
fn assert_address_stays_hidden(world: &World, seat: usize, spectators: &[(usize, &str)]) {
    let mut link = Badlink::new("--nat").race(world.short_race());
    link.peers[seat] += " --path server";
    for &(machine, flags) in spectators {
        let watch = Badlink::lab("watch");
        link.before[machine] = format!("{watch} {flags} >{machine}.json 2>{machine}.log &");
    }
    let (peers, seen) = link.observe(world);

    let reports = assert_finished_on(&["server"], world, &peers);
    for (machine, _) in spectators {
        let [report, log] = ["json", "log"]
            .map(|kind| std::fs::read_to_string(world.path(&format!("{machine}.{kind}"))).unwrap());
        assert_same_result(&serde_json::from_str(&report).expect(&log), &reports[0]);
    }
    assert_eq!([&seen["sent"]["a"]["bytes"], &seen["sent"]["b"]["bytes"]], [0, 0]);
    let log = seen[["b", "a"][seat]]["stderr"].as_str().unwrap().to_owned()
        + &std::fs::read_to_string(world.path(&format!("{}.log", 1 - seat))).unwrap_or_default();
    for address in [["10.77.0.2", "192.168.1.2"], ["10.77.0.3", "192.168.2.2"]][seat] {
        assert!(!was_told_of(&log, address), "the other machine was told {address}");
    }
}

#[test]
fn a_hidden_host_shows_its_address_to_neither_guest_nor_spectator() {
    isolated(|world| assert_address_stays_hidden(world, 0, &[(1, "")]));
}

#[test]
fn a_hidden_guest_and_a_hidden_spectator_show_their_address_to_nobody() {
    isolated(|world| assert_address_stays_hidden(world, 1, &[(0, ""), (1, "--path server")]));
}

#[test]
fn direct_against_server_has_no_path_in_common() {
    isolated(|world| {
        let _server = world.server();
        for (room, [host, guest]) in [("A", ["direct", "server"]), ("B", ["server", "direct"])] {
            let host = world.peer_in(room, &format!("--path {host}"));
            host.wait_for_log("waiting for a player");
            for peer in [host, world.peer_in(room, &format!("--path {guest}"))] {
                peer.finish().assert_fails(1, "no path in common");
            }
        }
    });
}

#[test]
fn a_server_that_does_not_relay_still_introduces_players() {
    isolated(|world| {
        let _server = world.server_with("--no-relay");
        let hidden = [(); 2].map(|()| world.peer_in("HIDDEN", "--path server"));
        let peers = [world.host(world.short_race()), world.peer("")].map(Program::finish);
        assert_finished_on(&["direct"], world, &peers);
        assert!(peers.iter().all(|peer| !peer.stderr.contains("path: server")));
        for peer in hidden {
            peer.finish().assert_fails(1, "does not relay");
        }
    });
}
