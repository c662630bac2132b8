//! Watching a race.

use crate::harness::{
    MID_RACE, Program, SERVER, World, assert_race_finished, assert_same_result, isolated,
    wait_until,
};
use nix::sys::signal::Signal;

fn watch(world: &World) -> Program {
    world.start("slipframe-lab", &format!("watch --json --server {SERVER} --room TEST"))
}

#[test]
fn eight_may_watch_and_none_can_hurt_the_race() {
    isolated(|world| {
        let _server = world.server();
        let early = watch(world);
        early.wait_for_log("waiting for a player");
        let peers = [world.host("--laps 2 --record host.slip"), world.peer("")];
        early.wait_for_log("racing");
        world.wait_for_frame("host.slip", MID_RACE);

        let mut late: Vec<_> = (0..7).map(|_| watch(world)).collect();
        late.iter().for_each(|spectator| spectator.wait_for_log("racing"));
        watch(world).finish().assert_fails(1, "all the spectators that it takes");
        let (killed, suspended) = (late.remove(0), late.remove(0));
        killed.signal(Signal::SIGKILL);
        suspended.signal(Signal::SIGSTOP);
        peers[0].wait_for_log("dropped a spectator");
        suspended.signal(Signal::SIGCONT);
        suspended.finish().assert_fails(1, "did not keep up");

        let reports = assert_race_finished(world, &peers.map(Program::finish));
        assert_eq!([&reports[0]["spectators"], &reports[1]["spectators"]], [8, 8]);
        for spectator in late.into_iter().chain([early]) {
            let seen = spectator.finish().success();
            assert_same_result(&seen, &reports[0]);
            world.assert_replay_verifies(&seen);
        }
    });
}

#[test]
fn a_spectator_stays_through_a_rematch() {
    isolated(|world| {
        let _server = world.server();
        let (host, spectator) = (world.host("--laps 1 --races 2"), watch(world));
        spectator.wait_for_log("in the lobby");
        let reports =
            assert_race_finished(world, &[host, world.peer("--races 2")].map(Program::finish));
        let seen = spectator.finish().success();
        assert_same_result(&seen, &reports[0]);
        assert_eq!(seen["races"], 2);
    });
}

#[test]
fn the_host_can_turn_spectating_off() {
    isolated(|world| {
        let _server = world.server();
        let _host = world.host("--no-spectators");
        watch(world).finish().assert_fails(1, "spectating is turned off");
    });
}

#[test]
fn a_race_is_not_called_abandoned_because_its_spectator_left() {
    isolated(|world| {
        let _server = world.server();
        let _peers = [world.host(""), world.peer("")];
        let watch = format!("watch --json --server {SERVER} --room TEST --record seen.slip");
        let spectator = world.start("slipframe-lab", &watch);
        let saved = world.path("seen.slip");
        wait_until(|| saved.metadata().is_ok_and(|file| file.len() > 0));
        spectator.signal(Signal::SIGINT);
        let left = spectator.finish();
        assert!(!(left.stdout.clone() + &left.stderr).contains("abandoned"), "{}", left.stderr);
        let report = left.success();
        assert!(report["outcome"].is_null() && report["race_id"].is_string(), "{report}");
    });
}
