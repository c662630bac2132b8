//! What goes wrong in one run. Times are milliseconds from its beginning.

use std::ops::Range;

use rand::{Rng, SeedableRng, rngs::StdRng};

use super::cheat::Trick;

/// The players meet within about a second, and the race is over in about twelve more.
const LAST_FAULT_MS: u32 = 14_000;
/// Between two absences of one player, so that they are heard.
const CLEAR_MS: u32 = 6000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absence {
    Cut,
    CutUpwards,
    CutDownwards,
    /// The program gets no time.
    Stalled,
    /// It is killed, and then started again.
    Killed,
}

#[derive(Debug, Default)]
pub struct Link {
    pub one_way_ms: u32,
    pub jitter_ms: u32,
    pub loss: f64,
    /// UDP is blocked in these, and the WebSocket carries the datagrams.
    pub without_udp: Range<u32>,
    pub absences: Vec<(Absence, Range<u32>)>,
    /// When its connections break, as when a router forgets them.
    pub reset_at: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub seed: u64,
    pub laps: u8,
    pub links: [Link; 2],
    /// In place of the second player.
    pub cheat: Option<Trick>,
    pub node_stalls: Range<u32>,
    /// It is killed at the first of these, and has started again at the last.
    pub node_is_down: Range<u32>,
    /// For how long after the finish.
    pub database_is_down_ms: u32,
    /// The first commit works, but its answer is lost.
    pub loses_a_commit: bool,
}

fn span(random: &mut StdRng, after: u32, chance: f64) -> Range<u32> {
    let longest = [500, 3000, 12_000, 24_000, 40_000][random.random_range(0..5)];
    let start = after + random.random_range(0..LAST_FAULT_MS);
    let length = random.random_range(0..longest);
    if random.random_bool(chance) { start..start + length } else { 0..0 }
}

impl Link {
    fn random(random: &mut StdRng) -> Self {
        let mut absences: Vec<(_, Range<u32>)> = Vec::new();
        while random.random_bool(0.4) {
            let kinds = [
                Absence::Cut,
                Absence::CutUpwards,
                Absence::CutDownwards,
                Absence::Stalled,
                Absence::Killed,
            ];
            let after = absences.last().map_or(0, |(_, last)| last.end + CLEAR_MS);
            absences.push((kinds[random.random_range(0..kinds.len())], span(random, after, 1.0)));
        }
        Self {
            one_way_ms: random.random_range(0..250),
            jitter_ms: random.random_range(0..40),
            loss: [0.0, 0.01, 0.05, 0.2][random.random_range(0..4)],
            without_udp: if random.random_bool(0.1) { 0..u32::MAX } else { span(random, 0, 0.2) },
            absences,
            reset_at: random.random_bool(0.2).then(|| random.random_range(0..LAST_FAULT_MS)),
        }
    }

    pub fn is(&self, kinds: &[Absence], ms: u32) -> bool {
        self.absences.iter().any(|(kind, span)| kinds.contains(kind) && span.contains(&ms))
    }

    pub fn longest_absence_ms(&self) -> usize {
        self.absences.iter().map(|(_, span)| span.len()).max().unwrap_or(0)
    }
}

impl Plan {
    pub fn random(seed: u64) -> Self {
        let random = &mut StdRng::seed_from_u64(seed);
        if random.random_bool(0.05) {
            // The referee forgives what a rival's bad link could explain, so this one is fair.
            let (one_way_ms, loss) = (random.random_range(0..250), random.random_range(0.0..0.05));
            let links =
                [Link { one_way_ms, jitter_ms: 10, loss, ..Link::default() }, Link::default()];
            let cheat = Some(Trick::ALL[random.random_range(0..Trick::ALL.len())]);
            return Self { seed, laps: 5, links, cheat, ..Self::default() };
        }
        Self {
            seed,
            laps: if random.random_bool(0.03) { 5 } else { 1 },
            links: [(); 2].map(|()| Link::random(random)),
            cheat: None,
            node_stalls: span(random, 0, 0.15),
            node_is_down: span(random, 0, 0.1),
            database_is_down_ms: span(random, 0, 0.2).len() as u32,
            loses_a_commit: random.random_bool(0.2),
        }
    }
}
