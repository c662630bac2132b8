//! Many short matches on links drawn from a seed. `SLIPFRAME_SEEDS=5..6` runs just one, and a wide
//! range makes a soak test.

use super::*;
use rand::{Rng, SeedableRng, rngs::StdRng};

#[test]
fn confirmed_frames_equal_an_offline_run() {
    for seed in seeds("0..300") {
        let passed = std::panic::catch_unwind(|| match_with_faults(seed)).is_ok();
        assert!(
            passed,
            "seed {seed} failed: run it alone with SLIPFRAME_SEEDS={seed}..{}",
            seed + 1
        );
    }
}

fn match_with_faults(seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let settings = [(); 2].map(|()| PeerSettings {
        conditions: Conditions {
            latency_ms: random.random_range(0..200),
            jitter_ms: random.random_range(0..80),
            loss_percent: random.random_range(0.0..30.0),
            burst_length: random.random_range(1.0..6.0),
            duplicate_percent: random.random_range(0.0..20.0),
            seed: random.random(),
        },
        input_delay: InputDelay::Frames([0, 0, 1, 2, 4, 30][random.random_range(0..6)]),
        max_rollback: [0, 1, 8, 40, 40, 60, 60][random.random_range(0..7)],
        ..PeerSettings::default()
    });
    let game = Mixer::lasting(random.random_range(1..300));
    let mut pair = Pair::of_mixers(Peer::pair(game.clone(), settings));
    pair.matches_wanted = random.random_range(1..=2);

    // Every confirmed state that either peer shows, while the peers also tick unevenly.
    let mut confirmed = Vec::new();
    let started = pair.now;
    while pair.results.iter().any(|results| results.len() < pair.matches_wanted) {
        assert!(pair.now - started < Duration::from_secs(900), "stuck");
        pair.running = [(); 2].map(|()| random.random_bool(0.7));
        pair.tick();
        confirmed.extend(
            pair.peers
                .iter()
                .filter_map(Peer::current_match)
                .map(|view| (view.confirmed_frame, view.confirmed)),
        );
        confirmed.dedup();
    }

    let results = pair.finish_in_agreement();
    let delay = u32::from(results[0].stats.unwrap().input_delay);
    let offline = game.play(&Recording::Off, |seat, frame| {
        frame.checked_sub(delay).map_or(0, |read_at| Mixer::input(seat, read_at))
    });
    let states: Vec<_> = offline.replay.states().collect();
    assert!(confirmed.iter().all(|(frame, state)| states[*frame as usize] == *state));
    for result in &results {
        assert_eq!(summary(result), summary(&offline));
        assert_eq!(
            (result.replay.inputs(), result.stats.unwrap().desyncs),
            (offline.replay.inputs(), 0)
        );
    }
}

#[test]
fn predictions_raise_no_false_alarm_at_300_ms_with_no_delay() {
    for result in Pair::new(1800, settings(link(150, 40, 10.0), 0)).finish_in_agreement() {
        let stats = result.stats.unwrap();
        assert!(
            stats.rollbacks > 100 && stats.max_rollback_depth > 9 && stats.desyncs == 0,
            "{stats:?}"
        );
    }
}

#[test]
fn lockstep_never_rolls_back_and_never_stalls_with_enough_delay() {
    let mut settings = settings(link(75, 10, 0.0), 8);
    settings[1].max_rollback = 0;
    for result in Pair::new(1800, settings).finish_in_agreement() {
        let stats = result.stats.unwrap();
        assert_eq!(
            (stats.max_rollback, stats.rollbacks, stats.stalled_frames, stats.agreed_frame),
            (0, 0, 0, 1800)
        );
    }
}

#[test]
fn the_send_rate_falls_under_loss_and_rises_again() {
    let mut pair = Pair::new(u32::MAX, settings(link(50, 0, 0.0), 2));
    pair.controls = restless;
    for (loss_percent, rates) in [(0.0, 60.0..=60.0), (20.0, 15.0..=20.0), (0.0, 60.0..=60.0)] {
        pair.peers[0].set_conditions(link(50, 0, loss_percent));
        pair.run_for(Duration::from_secs(20));
        let sent_before = pair.peers[0].stats().datagrams_sent;
        pair.run_for(Duration::from_secs(5));
        let rate = (f64::from(pair.peers[0].stats().datagrams_sent - sent_before) / 5.0).round();
        assert!(rates.contains(&rate), "{rate} a second at {loss_percent}% loss");
    }
}

#[test]
fn inputs_that_stay_the_same_go_less_often_and_rollbacks_are_no_deeper() {
    let stats = |controls| {
        let mut pair = Pair::new(1800, settings(link(40, 0, 0.0), 0));
        pair.controls = controls;
        pair.finish_in_agreement()[0].stats.unwrap()
    };
    let [seldom, always] = [stats(|_, mix| mix.frame as u16 / 12), stats(restless)];
    assert!(seldom.datagrams_sent < 800 && always.datagrams_sent > 1790, "{seldom:?}");
    assert!(seldom.mean_rollback_depth <= always.mean_rollback_depth, "{seldom:?}\n{always:?}");
}
