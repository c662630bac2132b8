//! A player goes away.

use crate::harness::{MID_RACE, assert_same_result, assert_won_by_forfeit, isolated};
use nix::sys::signal::Signal;

#[test]
fn quitting_in_the_countdown_or_in_mid_race_is_a_forfeit() {
    isolated(|world| {
        let _server = world.server();
        for (leaver, frame, signal) in
            [(0, 0, Signal::SIGTERM), (1, 60, Signal::SIGINT), (0, MID_RACE, Signal::SIGINT)]
        {
            let file = format!("{frame}.slip");
            let host = world.host(&format!("--latency 40 --record {file}"));
            let peers = [host, world.peer("--latency 40")];
            peers.iter().for_each(|peer| peer.wait_for_log("racing"));
            world.wait_for_frame(&file, frame);
            peers[leaver].signal(signal);

            let reports = peers.map(|peer| peer.finish().success());
            assert_same_result(&reports[0], &reports[1]);
            assert_eq!(
                (&reports[0]["outcome"], &reports[0]["winner"]),
                (&"forfeit".into(), &(1 - leaver).into())
            );
            reports.iter().for_each(|report| world.assert_replay_verifies(report));
        }
    });
}

#[test]
fn quitting_on_the_last_frame_leaves_the_result_standing() {
    isolated(|world| {
        let _server = world.server();
        // The guest's last inputs are still on their slow way when it has finished and goes.
        let (host, guest) = (world.host("--laps 1 --races 2"), world.peer("--latency 300"));
        let reports = [host, guest].map(|peer| peer.finish().success());
        assert_same_result(&reports[0], &reports[1]);
        assert_eq!(reports[0]["outcome"], "finished");
        world.assert_replay_verifies(&reports[0]);
    });
}

#[test]
fn a_killed_peer_forfeits_and_its_replay_plays_to_the_kill() {
    isolated(|world| {
        let _server = world.server();
        let (host, guest) = (world.host(""), world.peer("--record killed.slip"));
        world.wait_for_frame("killed.slip", MID_RACE);
        guest.signal(Signal::SIGKILL);

        let survivor = assert_won_by_forfeit(world, &host.finish(), 0);
        // The survivor's replay ends with the last input that the victim ever sent.
        let cut = world.lab("replay verify killed.slip").success();
        let [frames_played, frames_kept] =
            [&survivor, &cut].map(|report| report["frames"].as_u64().unwrap());
        assert_eq!(cut["outcome"], "abandoned");
        assert!(
            frames_played > 200 && frames_played - frames_kept < 120,
            "{frames_kept} of {frames_played}"
        );
    });
}
