//! How far the other car jumps on the screen, with smoothing and without.

use std::time::{Duration, Instant};

use glam::Vec2;
use slipframe_netcode::{InputDelay, Peer, PeerSettings, Phase};
use slipframe_rules::{Bot, BotLevel, RaceFrameRules};

use crate::motion::{FRAME_S, Pose, Smoother};
use crate::session::online::Racer;

const TICKS_PER_FRAME: u32 = 8;

/// Metres that the other car moved in a drawn frame, beyond its own driving in that frame.
#[derive(Default)]
pub struct Jumps {
    /// With smoothing.
    pub smoothed: Vec<f32>,
    /// With the car drawn where the newest prediction has it.
    pub raw: Vec<f32>,
    /// How often the cars touched.
    pub contacts: u32,
}

/// One player's window, drawing at 60 Hz.
#[derive(Default)]
struct Screen {
    smoother: Smoother,
    /// The moment last drawn, and the other car then: smoothed and raw.
    last: Option<(f64, [Pose; 2])>,
}

impl Screen {
    fn draw(&mut self, racer: &Racer, jumps: &mut Jumps) {
        let Some((race, clip)) =
            racer.latest().filter(|(race, _)| race.state.clock_ms() > 0 && !race.state.is_over())
        else {
            return;
        };
        let (trail, car) = (clip.trail(1 - race.seat), clip.state().car(1 - race.seat));
        let drawn = [self.smoother.follow(&trail, FRAME_S), trail.pose()]
            .map(|pose| pose.confined(race.game.track(), car));
        if let Some((then, before)) = self.last.replace((trail.now, drawn))
            && let Some(start) =
                trail.pose_at(then).filter(|_| before[0].respawns == drawn[0].respawns)
        {
            let driven: Vec2 = trail.pose().position - start.position;
            let [smoothed, raw] =
                [0, 1].map(|way| (drawn[way].position - before[way].position - driven).length());
            jumps.smoothed.push(smoothed);
            jumps.raw.push(raw);
        }
    }
}

/// Races two bots through the real netcode and driver, on a simulated clock and link: the round
/// trip is `rtt_ms` ± 20 ms, 5% of datagrams are lost, and the input delay is 2 frames.
pub fn jumps(rules: &RaceFrameRules, rtt_ms: u32, seed: u64, jumps: &mut Jumps) {
    let settings = [0, 1].map(|seat| {
        let mut settings = PeerSettings::default();
        settings.input_delay = InputDelay::Frames(2);
        let link = &mut settings.conditions;
        (link.latency_ms, link.jitter_ms, link.loss_percent, link.seed) =
            (rtt_ms / 2, 10, 5.0, seed * 2 + seat);
        settings
    });
    let racer = |peer| {
        Racer::new(peer).driven_by(move |rules, seat| Bot::new(rules, seat, BotLevel::Hard, seed))
    };
    let (mut racers, mut screens) =
        (Peer::pair(rules.clone(), settings).map(racer), [Screen::default(), Screen::default()]);
    let start = Instant::now();
    for tick in 0.. {
        for (racer, screen) in racers.iter_mut().zip(&mut screens) {
            racer.tick(start + Duration::from_secs(1) * tick / (60 * TICKS_PER_FRAME));
            if let Some(result) = racer.peer.take_result() {
                jumps.contacts += result.state.contacts();
                return;
            }
            assert_ne!(racer.peer.phase(), Phase::Closed, "{:?}", racer.peer.error());
            racer.peer.set_ready(true);
            if tick % TICKS_PER_FRAME == 0 {
                screen.draw(racer, jumps);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::{percentile, rules_for};

    #[test]
    fn smoothing_cuts_the_worst_jumps_to_a_quarter() {
        for rtt_ms in [150, 250] {
            let mut measured = Jumps::default();
            for (seed, track) in (0..).zip(["oval", "knot", "harbour"]) {
                jumps(&rules_for(track, 1, false), rtt_ms, seed, &mut measured);
            }
            let [smoothed, raw] =
                [&measured.smoothed, &measured.raw].map(|jumps| percentile(jumps, 0.99));
            assert!(measured.contacts > 0 && raw > 0.05, "the races had nothing to smooth");
            assert!(smoothed <= raw / 4.0, "at {rtt_ms} ms: {smoothed} m against {raw} m");
        }
    }
}
