//! Checks that a repair costs no more late in a match than early, for a state of 49 kB:
//! `cargo bench -p slipframe-rollback --no-default-features`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../src/simulation/duel.rs"]
mod duel;

use slipframe_rollback::{
    FRAMES_PER_SECOND, Game, InputDelay, Outcome, Peer, PeerSettings, PlainDriver, Recording,
};
use std::process::ExitCode;
use std::time::{Duration, Instant};

type Duel = duel::Duel<duel::Kilobytes49, 1>;

const RUNS: u64 = 9;
/// Allows for the noise of timing a millisecond.
const MAX_RATIO: f64 = 1.25;

/// The time of the tick in which the corrupted peer repairs, over a round trip of 150 ms.
fn repair_tick(frame: u32, seed: u64) -> Duration {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = PeerSettings::default();
    (settings.input_delay, settings.conditions.latency_ms) = (InputDelay::Frames(2), 75);
    settings.recording = Recording::Folder(folder.path().to_owned());
    let mut peers = Peer::pair(Duel::lasting(u32::MAX), [settings.clone(), settings]);
    // Each run meets the checks and checkpoints at another point of their cycles.
    let corrupt = move |_: &Duel, state: &mut _| Duel::corrupt(state, frame + seed as u32);
    let (mut drivers, mut now) =
        ([PlainDriver::default(), PlainDriver::with_fault(corrupt)], Instant::now());
    loop {
        now += Duration::from_millis(2);
        for (seat, (peer, driver)) in peers.iter_mut().zip(&mut drivers).enumerate() {
            assert_eq!(peer.error(), None);
            peer.set_ready(true);
            let started = Instant::now();
            peer.tick(now, driver, |_, seat, state| Duel::restless(seat, state));
            if seat == 1 && peer.stats().desyncs == 1 {
                return started.elapsed();
            }
        }
    }
}

fn main() -> ExitCode {
    // Taken in turns, so that a busy spell weighs on both.
    let runs: Vec<_> = (0..RUNS)
        .map(|seed| [5, 300].map(|second| repair_tick(second * FRAMES_PER_SECOND, seed)))
        .collect();
    let [early, late] = [0, 1].map(|when| {
        let mut times: Vec<_> = runs.iter().map(|run| run[when]).collect();
        times.sort();
        times[times.len() / 2]
    });
    let ratio = late.div_duration_f64(early);
    println!("repair at second five: {early:.2?}\nrepair at minute five: {late:.2?}");
    println!("ratio {ratio:.2}, budget {MAX_RATIO}");
    if ratio <= MAX_RATIO { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
