//! A duel online, in a real window.

use crate::harness::{SERVER, assert_same_result, isolated};

#[test]
fn a_window_duels_a_peer_to_the_end_and_a_spectator_sees_the_same() {
    isolated(|world| {
        let _server = world.server();
        let peer = world.host("--mode duel --bot-level easy --latency 80 --loss 5");
        let room = format!("--server {SERVER} --room TEST --json");
        let watcher = world.start("slipframe-lab", &format!("watch {room} --races 1"));
        let window =
            world.window("ada", &format!("race {room} --bot --exit-after-race --max-fps 8"));
        let ours = window.finish();
        let cues = |cue: &str| ours.stderr.matches(cue).count() as u64;
        let (points, regroupings) = (cues("cue: Point(1)"), cues("cue: Regroup"));
        let ours = ours.success();

        for theirs in [peer, watcher] {
            assert_same_result(&ours, &theirs.finish().success());
        }
        assert!(
            ours["outcome"] == "finished" && ours["winner"] == 1 && ours["desyncs"] == 0,
            "{ours}"
        );
        assert!(ours["rollbacks"].as_u64() > Some(0));
        let score = [0, 1].map(|seat| ours["points"][seat].as_u64().unwrap());
        // A slow window may draw no frame of a wind-up, but it never shows a point twice.
        assert!((1..=score[1]).contains(&points), "{points} of {score:?}");
        assert!((1..score[0] + score[1]).contains(&regroupings), "{regroupings} of {score:?}");
        world.assert_replay_verifies(&ours);
    });
}
