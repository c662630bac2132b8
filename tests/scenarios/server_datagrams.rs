//! Ranked races, time trials and relayed races, as their UDP fails and their address changes.

use crate::harness::{
    Badlink, Finished, SERVER, World, assert_finished_on, binary, isolated, ways_to_server,
};
use serde_json::Value;

const UDP: &str = "over UDP";
const WEBSOCKET: &str = "by the WebSocket";
/// Counted from the countdown, and over before one lap of the oval is.
const FAULTS: &str = "--server-rtt 60 --udp-cut 4:4 --move 12";

fn assert_came_back_to_udp(peer: &Finished) {
    let ways = ways_to_server(&peer.stderr);
    assert!(ways.starts_with(&[UDP, WEBSOCKET, UDP]) && ways.ends_with(&[UDP]), "{ways:?}");
}

fn assert_races_through_the_faults(world: &World, link: &Badlink) {
    let peers = link.run(world);
    assert_came_back_to_udp(&peers[1]);
    for report in assert_finished_on(&["server"], world, &peers) {
        // The cut alone is 240 frames long.
        assert!(report["apart_frames"].as_u64() < Some(120), "{report}");
    }
}

#[test]
fn a_ranked_race_falls_back_comes_back_and_moves() {
    isolated(|world| {
        let link = Badlink::ranked(&format!("{FAULTS} --from first.frame"), 1);
        assert_races_through_the_faults(world, &link);
    });
}

#[test]
fn a_relayed_race_falls_back_comes_back_and_moves() {
    isolated(|world| {
        let link = Badlink::new(&format!("{FAULTS} --from first.frame")).both("--path server");
        assert_races_through_the_faults(world, &link);
    });
}

#[test]
fn a_time_trial_falls_back_comes_back_and_moves() {
    isolated(|world| {
        let mut link = Badlink::ranked(&format!("{FAULTS} --from driving"), 1);
        let trial = format!("trial --json --server {SERVER} --track oval --laps 1");
        link.commands =
            [":".to_owned(), format!("'{}' {trial}", binary("slipframe-lab").display())];
        link.peers[1] = "--key b.key".to_owned();
        let [_, driver] = link.run(world);
        assert_came_back_to_udp(&driver);
        assert_eq!(driver.success()["rank"], 1);
    });
}

fn rated_race(world: &World, faults: &str) -> ([Value; 2], [Finished; 2]) {
    let peers = Badlink::ranked(faults, 1).run(world);
    let reports = assert_finished_on(&["server"], world, &peers);
    for report in &reports {
        assert_eq!(report["rating_change"].as_i64().map(i64::abs), Some(162), "{report}");
    }
    (reports, peers)
}

#[test]
fn a_ranked_race_needs_no_udp() {
    isolated(|world| {
        let (_, peers) = rated_race(world, "--server-rtt 60 --no-udp");
        assert!(peers.iter().all(|peer| ways_to_server(&peer.stderr).is_empty()));
    });
}

#[test]
fn a_ranked_race_is_driven_together_on_a_long_and_lossy_link() {
    isolated(|world| {
        for report in rated_race(world, "--server-rtt 300 --server-jitter 40 --server-loss 10").0 {
            assert!(report["apart_frames"].as_u64() < Some(120), "{report}");
        }
    });
}

#[test]
fn a_full_uplink_at_the_league_costs_neither_player() {
    isolated(|world| {
        let jams: String = (1..6).map(|n| format!(" --server-jam {}:1.5", 3 * n)).collect();
        for report in rated_race(world, &format!("--server-rtt 60 --from first.frame{jams}")).0 {
            assert!(report["apart_frames"].as_u64() > Some(300), "{report}");
            assert!(report["budget_spent_ms"].as_u64() < Some(1000), "{report}");
        }
    });
}
