//! Faults below WebRTC, where real ones are. These assert agreement; timing is in the benchmark.

use crate::harness::{Badlink, Finished, Program, World, assert_same_result, isolated};
use nix::sys::signal::Signal;
use serde_json::Value;

pub fn assert_race_finished(world: &World, peers: &[Finished; 2]) -> [Value; 2] {
    let reports = peers.each_ref().map(Finished::success);
    assert_same_result(&reports[0], &reports[1]);
    for report in &reports {
        assert_eq!((&report["outcome"], &report["desyncs"]), (&"finished".into(), &0.into()));
        world.assert_replay_verifies(report);
    }
    reports
}

#[test]
fn a_race_at_150_ms_and_5_percent_loss() {
    isolated(|world| {
        let reports =
            assert_race_finished(world, &Badlink::new("--rtt 150 --jitter 20 --loss 5").run(world));
        assert!(reports.iter().all(|report| report["rollbacks"].as_u64() > Some(0)));
    });
}

#[test]
fn a_race_survives_a_blackout() {
    isolated(|world| {
        let reports =
            assert_race_finished(world, &Badlink::new("--rtt 60 --blackout 14:8").run(world));
        assert!(reports.iter().all(|report| report["longest_stall_frames"].as_u64() > Some(300)));
    });
}

#[test]
fn a_race_survives_a_changed_address() {
    isolated(|world| {
        let reports = assert_race_finished(world, &Badlink::new("--rtt 60 --move 14").run(world));
        assert!(reports.iter().all(|report| report["reconnects"].as_u64() > Some(0)));
    });
}

#[test]
fn a_blackout_that_lasts_gives_nobody_the_win() {
    isolated(|world| {
        for peer in Badlink::new("--rtt 60 --blackout 14:100").run(world) {
            peer.assert_fails(1, "did not come back");
            assert_eq!(peer.json()["outcome"], "abandoned");
            world.assert_replay_verifies(&peer.json());
        }
    });
}

#[test]
fn a_stranger_cannot_take_over_a_race() {
    isolated(|world| {
        let server = world.server();
        let peers = [world.host("--laps 2"), world.peer("")];
        peers[1].wait_for_log("racing");
        peers[1].signal(Signal::SIGSTOP);
        // A new server has forgotten the seats, so only the players can tell a stranger apart.
        drop(server);
        let _server = world.server();
        peers[0].wait_for_log("the link is silent");
        std::thread::sleep(std::time::Duration::from_secs(1));
        let stranger = world.peer("--name Stranger");
        std::thread::sleep(std::time::Duration::from_secs(5));
        peers[1].signal(Signal::SIGCONT);
        stranger.finish().assert_fails(1, "does not answer");

        assert_race_finished(world, &peers.map(Program::finish));
    });
}
