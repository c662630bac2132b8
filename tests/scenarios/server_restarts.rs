//! The server goes away, and perhaps comes back knowing nothing.

use crate::harness::{
    MID_RACE, Program, SERVER, assert_finished_on, isolated, next_caller, wait_for_metric,
};

#[test]
fn those_who_wait_in_a_room_or_in_quick_match_go_on_waiting() {
    isolated(|world| {
        let server = world.server();
        let race = world.short_race();
        let queue = || {
            world.start("slipframe-lab", &format!("peer --json --quick --server {SERVER} {race}"))
        };
        let (host, seeker) = (world.host(race), queue());
        wait_for_metric("quick_match_waiting", 1);
        drop(server);
        // Their first tries must fail.
        let port = std::net::TcpListener::bind("0.0.0.0:3536").unwrap();
        (0..4).for_each(|_| drop(next_caller(&port)));
        drop(port);

        let _server = world.server();
        wait_for_metric("rooms", 1);
        let pairs = [[host, world.peer("--join")], [seeker, queue()]];
        for (peers, path) in pairs.into_iter().zip(["direct", "server"]) {
            assert_finished_on(&[path], world, &peers.map(Program::finish));
        }
    });
}

#[test]
fn a_race_through_the_server_outlasts_its_restart() {
    isolated(|world| {
        let server = world.server();
        let host = world.host(&format!("{} --path server --record host.slip", world.short_race()));
        let peers = [host, world.peer("")];
        world.wait_for_frame("host.slip", MID_RACE);
        drop(server);
        peers[0].wait_for_log("the link is silent");

        let _server = world.server();
        assert_finished_on(&["server"], world, &peers.map(Program::finish));
    });
}

#[test]
fn losing_the_server_does_not_touch_a_direct_race() {
    isolated(|world| {
        let server = world.server();
        let peers = [world.host(world.short_race()), world.peer("")];
        for peer in &peers {
            peer.wait_for_log("racing");
            peer.wait_for_log("path: direct");
        }
        drop(server);
        for report in assert_finished_on(&["direct"], world, &peers.map(Program::finish)) {
            assert_eq!(report["reconnects"], 0, "{report}");
        }
    });
}
