//! Tracks to race on, and what to assert of two players' reports.

use super::{Finished, World, assert_same_result, wait_until};
use serde_json::Value;
use slipframe_rollback::ReplayInfo;

/// The countdown is over, and the cars are at speed.
pub const MID_RACE: u32 = 300;

impl World {
    /// Waits until the replay that is being recorded in `file` has so many frames.
    #[track_caller]
    pub fn wait_for_frame(&self, file: &str, frames: u32) {
        wait_until(|| ReplayInfo::load(&self.path(file)).is_ok_and(|info| info.frames >= frames));
    }

    /// Writes a circle of 160 m, and gives the flags for one lap of it: ten seconds in all.
    pub fn short_race(&self) -> &'static str {
        self.ring_of(40)
    }

    /// The same race on a track of so many points. Its edges are ragged, so that it packs badly.
    pub fn ring_of(&self, points: u32) -> &'static str {
        let point = |index| {
            let angle = f64::from(index) / f64::from(points) * std::f64::consts::TAU;
            let width = 7.0 + 0.1 * f64::from(index % 2);
            format!("{:.3},{:.3},{width:.1},{width:.1}\n", 25.0 * angle.cos(), 25.0 * angle.sin())
        };
        // Other races may be reading it.
        let text: String = (0..points).map(point).collect();
        slipframe_tracks::write_atomically(&self.path("ring.csv"), text.as_bytes()).unwrap();
        "--laps 1 --track ring.csv"
    }
}

#[track_caller]
pub fn assert_race_finished(world: &World, peers: &[Finished; 2]) -> [Value; 2] {
    let reports = peers.each_ref().map(Finished::success);
    assert_same_result(&reports[0], &reports[1]);
    for report in &reports {
        assert_eq!((&report["outcome"], &report["desyncs"]), (&"finished".into(), &0.into()));
        world.assert_replay_verifies(report);
    }
    reports
}

/// Checks that both finished the same race, each on one of `paths`.
#[track_caller]
pub fn assert_finished_on(paths: &[&str], world: &World, peers: &[Finished; 2]) -> [Value; 2] {
    let reports = assert_race_finished(world, peers);
    for report in &reports {
        assert!(paths.iter().any(|path| report["path"] == *path), "not on {paths:?}: {report}");
        assert_eq!(report["relayed"], report["path"] != "direct", "{report}");
    }
    reports
}

#[track_caller]
pub fn assert_won_by_forfeit(world: &World, peer: &Finished, seat: usize) -> Value {
    let report = peer.success();
    assert_eq!((&report["outcome"], &report["winner"]), (&"forfeit".into(), &seat.into()));
    world.assert_replay_verifies(&report);
    report
}

#[track_caller]
pub fn assert_abandoned(world: &World, peer: &Finished) {
    let report = peer.json();
    assert_eq!(
        (peer.code, &report["outcome"], &report["winner"]),
        (Some(1), &"abandoned".into(), &Value::Null)
    );
    world.assert_replay_verifies(&report);
}

/// Each way that a bot's datagrams have taken since UDP first worked.
pub fn ways_to_server(log: &str) -> Vec<&str> {
    log.lines().filter_map(|line| Some(line.split_once("datagrams reach the server ")?.1)).collect()
}
