//! What goes wrong in a run, and when.

use crate::network::{Links, Ms};
use crate::script::SCRIPTS;
use rand::{Rng, SeedableRng, rngs::StdRng};

pub const FOR_GOOD: Ms = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Both ways, or only what one seat sends.
    CutDirect {
        from: Option<usize>,
        lasting: Ms,
    },
    CutFromServer {
        seat: usize,
        lasting: Ms,
    },
    PullCable {
        seat: usize,
        lasting: Ms,
    },
    Suspend {
        seat: usize,
        lasting: Ms,
    },
    Kill(usize),
    /// Kills the process, and starts another at once.
    Restart(usize),
    /// Kills the process, and so much later starts another, which rejoins the race if it can.
    Crash {
        seat: usize,
        away_for: Ms,
    },
    Quit(usize),
    /// Gives up the race, and stays in the room.
    Resign(usize),
    /// Does nothing unless the server has seen the other player go.
    StopWaiting(usize),
    RestartServer {
        down_for: Ms,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Cue {
    /// This long after the fault before it, or after the programs start.
    After(Ms),
    /// Once either player has come to this frame.
    Frame(u32),
}

#[derive(Debug)]
pub struct Plan {
    pub seed: u64,
    pub script: usize,
    pub links: Links,
    pub input_delay: u8,
    pub play_apart: bool,
    pub steps: Vec<(Cue, Fault)>,
}

impl Plan {
    /// These faults on a plain link.
    pub fn of(script: usize, steps: &[(Cue, Fault)]) -> Self {
        let links = Links { direct_latency: 50, server_latency: [30; 2], loss: 0.0, relays: true };
        Self { seed: 0, script, links, input_delay: 2, play_apart: true, steps: steps.to_vec() }
    }

    pub fn random(seed: u64) -> Self {
        let random = &mut StdRng::seed_from_u64(seed);
        let script = random.random_range(0..SCRIPTS.len());
        let links = Links {
            direct_latency: random.random_range(5..150),
            server_latency: [(); 2].map(|()| random.random_range(5..100)),
            loss: [0.0, 0.0, 0.02, 0.1][random.random_range(0..4)],
            relays: random.random_bool(0.9),
        };
        let steps = (0..random.random_range(1..=4))
            .map(|step| (random_cue(random, script, step == 0), random_fault(random)))
            .collect();
        let (input_delay, play_apart) = (random.random_range(0..4), random.random_bool(0.75));
        Self { seed, script, links, input_delay, play_apart, steps }
    }
}

fn random_cue(random: &mut StdRng, script: usize, is_first: bool) -> Cue {
    let (decided_on, frames) = (SCRIPTS[script].decided_on, SCRIPTS[script].frames());
    match random.random_range(0..if is_first { 10 } else { 25 }) {
        // While they connect, in the lobby, or as the race starts.
        0 | 1 => Cue::After(random.random_range(0..2500)),
        2 | 3 => Cue::Frame(random.random_range(0..frames)),
        4..8 => Cue::Frame(random.random_range(decided_on - 15..decided_on + 25)),
        8 | 9 => Cue::Frame(random.random_range(frames - 15..frames)),
        _ => Cue::After(random_span(random)),
    }
}

/// Often near one of the protocol's limits.
fn random_span(random: &mut StdRng) -> Ms {
    let spans = [0..20, 0..300, 0..2000, 1000..5000, 5000..12_000, 0..40_000, 27_000..35_000];
    let span = spans[random.random_range(0..spans.len())].clone();
    random.random_range(span)
}

fn random_fault(random: &mut StdRng) -> Fault {
    let seat = random.random_range(0..2);
    let lasting = if random.random_bool(0.4) { FOR_GOOD } else { random_span(random) };
    match random.random_range(0..19) {
        0 | 1 => Fault::CutDirect { from: None, lasting },
        2 => Fault::CutDirect { from: Some(seat), lasting },
        3 => Fault::CutFromServer { seat, lasting },
        4..7 => Fault::PullCable { seat, lasting },
        7 => Fault::Suspend { seat, lasting: random_span(random) },
        8 => Fault::Kill(seat),
        9 => Fault::Restart(seat),
        10 | 11 => Fault::Quit(seat),
        12 => Fault::StopWaiting(seat),
        13 => Fault::Resign(seat),
        15.. => Fault::Crash { seat, away_for: random_span(random) },
        _ => Fault::RestartServer { down_for: lasting },
    }
}
