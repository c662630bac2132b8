//! Neither player gets all the rollbacks.

use super::*;

fn assert_level(results: &[MatchResult<Mixer>; 2], frames: f64) {
    let [a, b] = results.each_ref().map(|result| result.stats.unwrap().mean_rollback_depth);
    assert!((a - b).abs() <= frames, "mean rollback depths of {a} and {b}");
}

#[test]
fn peers_start_together_and_keep_full_speed() {
    let mut pair = Pair::new(1800, settings(link(75, 20, 5.0), 2));
    pair.run_to_frame(0, 5);
    assert!(pair.frames()[1].abs_diff(5) <= 2, "{:?}", pair.frames());
    let results = pair.finish_in_agreement();
    assert_level(&results, 1.0);
    for stats in results.map(|result| result.stats.unwrap()) {
        assert!(stats.stalled_frames == 0 && (stats.seconds - 30.0).abs() < 0.15, "{stats:?}");
    }
}

#[test]
fn a_peer_that_wakes_only_on_the_coarse_ticks_of_windows_keeps_full_speed() {
    let mut pair = Pair::new(1800, settings(link(75, 20, 5.0), 2));
    for tick in 0..30_000 {
        pair.running[1] = tick % 8 == 0;
        pair.tick();
        if pair.results.iter().all(|results| !results.is_empty()) {
            break;
        }
    }
    let results = pair.finish_in_agreement();
    assert_level(&results, 1.0);
    for stats in results.map(|result| result.stats.unwrap()) {
        assert!(stats.stalled_frames == 0 && (stats.seconds - 30.0).abs() < 0.15, "{stats:?}");
    }
}

#[test]
fn a_lopsided_link_is_shared() {
    let mut settings = settings(link(20, 0, 0.0), 1);
    settings[0].conditions.latency_ms = 180;
    assert_level(&Pair::new(3600, settings).finish_in_agreement(), 1.0);
}

#[test]
fn a_computer_that_cannot_keep_up_slows_both() {
    let mut pair = Pair::new(7200, settings(link(60, 0, 0.0), 1));
    pair.run_to_frame(1, 1);
    // The guest's time passes a tenth more slowly than the host's.
    while pair.results.iter().any(Vec::is_empty) {
        pair.clock_lags[1] += TICK / 10;
        pair.tick();
    }
    let results = pair.finish_in_agreement();
    assert_level(&results, 1.5);
    assert_eq!(results[0].stats.unwrap().stalled_frames, 0);
}

#[test]
fn full_speed_returns_after_a_suspension() {
    for (latency_ms, suspended_s) in [(0, 3), (75, 1), (150, 20)] {
        let mut pair = Pair::new(u32::MAX, settings(link(latency_ms, latency_ms / 4, 2.0), 2));
        pair.run_to_frame(0, 300);
        pair.running[1] = false;
        pair.run_for(Duration::from_secs(suspended_s));
        pair.running[1] = true;
        pair.run_for(Duration::from_secs(15));
        let before = pair.frames();
        pair.run_for(Duration::from_secs(10));
        for (before, after) in before.into_iter().zip(pair.frames()) {
            assert!((after - before).abs_diff(600) <= 4, "{} frames in 10 s", after - before);
        }
    }
}
