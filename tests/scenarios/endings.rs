//! A player is lost in mid-race, and the server is the witness of who left.

use crate::harness::{
    Badlink, FROM_DIRECT_RACE, assert_abandoned, assert_won_by_forfeit, isolated,
};
use nix::sys::signal::Signal;

#[test]
fn pulling_the_cable_does_not_escape_the_loss() {
    isolated(|world| {
        let link = Badlink::new(&format!("--rtt 60 {FROM_DIRECT_RACE} --blackout 4:inf"));
        let [stayed, left] = link.run(world);
        assert_won_by_forfeit(world, &stayed, 0);
        assert_abandoned(world, &left);
    });
}

#[test]
fn a_player_who_lost_the_server_long_before_does_not_forfeit() {
    isolated(|world| {
        // The server notices after 8 s, and the direct link lasts over 10 s beyond even that.
        let faults = format!("--rtt 60 {FROM_DIRECT_RACE} --server-cut 0:inf --cut 20:inf");
        for peer in Badlink::new(&faults).race("--laps 3").run(world) {
            assert_abandoned(world, &peer);
            assert!(peer.json()["frames"].as_u64() > Some(600), "it ended with the server");
        }
    });
}

#[test]
fn giving_up_on_a_killed_opponent_is_still_a_win() {
    isolated(|world| {
        let _server = world.server();
        for (room, survivor) in [("A", 0), ("B", 1)] {
            let host = world.peer_in(room, &format!("--record {room}.slip"));
            host.wait_for_log("waiting for a player");
            let peers = [host, world.peer_in(room, "")];
            world.wait_for_frame(&format!("{room}.slip"), 60);
            peers[1 - survivor].signal(Signal::SIGKILL);
            peers[survivor].wait_for_log("the link is silent");
            peers[survivor].wait_for_log("the server saw the other player leave");
            peers[survivor].signal(Signal::SIGINT);

            assert_won_by_forfeit(world, &peers.map(|peer| peer.finish())[survivor], survivor);
        }
    });
}
