//! A server and two bots, over WebRTC.

use crate::harness::{Program, assert_race_finished, assert_same_result, isolated};

#[test]
fn two_peers_agree_at_150_ms_and_5_percent_loss() {
    isolated(|world| {
        let _server = world.server();
        let link = "--latency 75 --jitter 10 --loss 5";
        let host = world.host(&format!("--laps 1 --record host.slip {link}"));
        let guest = world.peer(&format!("--laps 9 --record guest.slip --link-seed 1 {link}"));
        let reports = [host, guest].map(|peer| peer.finish().success());

        assert_same_result(&reports[0], &reports[1]);
        assert_eq!(reports[0]["race_id"].as_str().unwrap(), reports[1]["race_id"]);
        assert_eq!(reports[0]["input_delay"], reports[1]["input_delay"]);
        for report in &reports {
            assert_eq!(report["outcome"], "finished");
            assert_eq!(report["laps"], serde_json::json!([1, 1]), "the host's options count");
            assert!(report["rollbacks"].as_u64() > Some(0), "{report}");
            assert!(report["rtt_ms"].as_u64() > Some(120), "{report}");
            assert_eq!(report["desyncs"], 0);
            world.assert_replay_verifies(report);
        }
    });
}

#[test]
fn the_hosts_own_track_reaches_the_guest() {
    isolated(|world| {
        // Enough points to need several chunks on the reliable channel.
        let point = |index| {
            let (sin, cos) = (f64::from(index) / 6000.0 * std::f64::consts::TAU).sin_cos();
            format!("{:.3},{:.3},7,7\n", 80.0 * cos, 50.0 * sin)
        };
        std::fs::write(world.path("Ring.csv"), (0..6000).map(point).collect::<String>()).unwrap();
        let _server = world.server();
        let peers =
            [world.host("--laps 1 --track Ring.csv --weapons --input-delay 0"), world.peer("")];
        let reports = assert_race_finished(world, &peers.map(Program::finish));

        let received =
            world.lab(&format!("replay info {}", reports[1]["replay"].as_str().unwrap())).success();
        assert_eq!(received["track_hash"], world.lab("track check Ring.csv").success()["hash"]);
        assert_eq!(
            (&received["options"]["weapons"], &reports[1]["input_delay"]),
            (&true.into(), &0.into())
        );
    });
}
