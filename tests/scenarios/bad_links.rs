//! Faults below WebRTC, where real ones are. These assert agreement; timing is in the benchmark.

use crate::harness::{
    Badlink, FROM_DIRECT_RACE, Program, World, assert_finished_on, assert_race_finished, isolated,
    wait_for_metric,
};
use nix::sys::signal::Signal;

#[test]
fn a_race_at_150_ms_and_5_percent_loss() {
    isolated(|world| {
        let reports =
            assert_race_finished(world, &Badlink::new("--rtt 150 --jitter 20 --loss 5").run(world));
        assert!(reports.iter().all(|report| report["rollbacks"].as_u64() > Some(0)));
    });
}

#[test]
fn a_race_can_wait_through_a_blackout() {
    isolated(|world| {
        let link = Badlink::new(&format!("--rtt 60 {FROM_DIRECT_RACE} --blackout 4:8"));
        let peers = link.race("--laps 1 --outage wait").run(world);
        for report in assert_race_finished(world, &peers) {
            assert!(report["longest_stall_frames"].as_u64() > Some(300));
            assert_eq!(report["apart_frames"], 0);
        }
    });
}

fn assert_driven_through(outage: &str, world: &World) {
    let link = Badlink::new(&format!("--rtt 60 {FROM_DIRECT_RACE} {outage} 4:8"));
    let [host, guest] = assert_race_finished(world, &link.run(world));
    assert!(host["apart_frames"].as_u64() > Some(400));
    assert_eq!(host["apart_frames"], guest["apart_frames"]);
}

#[test]
fn a_race_drives_on_through_a_blackout() {
    isolated(|world| assert_driven_through("--blackout", world));
}

#[test]
fn a_race_drives_on_through_a_suspension() {
    isolated(|world| assert_driven_through("--suspend", world));
}

#[test]
fn a_race_survives_a_changed_address() {
    isolated(|world| {
        let link = Badlink::new(&format!("--rtt 60 {FROM_DIRECT_RACE} --move 2"));
        let reports = assert_finished_on(&["direct"], world, &link.run(world));
        assert!(reports.iter().all(|report| report["reconnects"].as_u64() > Some(0)));
    });
}

#[test]
fn a_race_goes_on_through_the_server_when_the_direct_path_is_cut() {
    isolated(|world| {
        let faults = format!("--rtt 60 --server-rtt 60 {FROM_DIRECT_RACE} --cut 4:inf");
        let peers = Badlink::new(&faults).run(world);
        assert_finished_on(&["server"], world, &peers);
        assert!(peers.iter().all(|peer| peer.stderr.contains("path: direct")));
    });
}

#[test]
fn a_stranger_cannot_take_over_a_race() {
    isolated(|world| {
        let server = world.server();
        let peers = [world.host("--laps 1"), world.peer("")];
        peers.iter().for_each(|peer| peer.wait_for_log("racing"));
        peers[1].signal(Signal::SIGSTOP);
        // A new server has forgotten the seats, so only the players can tell a stranger apart.
        drop(server);
        let _server = world.server();
        peers[0].wait_for_log("the link is silent");
        wait_for_metric("rooms", 1);
        world.peer("--name Stranger").finish().assert_fails(1, "room is full");
        peers[1].signal(Signal::SIGCONT);

        assert_race_finished(world, &peers.map(Program::finish));
    });
}
