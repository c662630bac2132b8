//! How far the other car jumps on the screen, with smoothing and without.

use std::time::{Duration, Instant};

use glam::Vec2;
use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{InputDelay, Peer, PeerSettings, Phase};
use slipframe_rules::{Bot, BotLevel, RaceFrameRules};

use super::percentile::percentile;
use crate::motion::{FRAME_S, Pose, Smoother};
use crate::session::racer::{RaceSnapshot, Racer};
use crate::session::thread::Connection;

const TICKS_PER_FRAME: u32 = 8;
/// A window draws between two ticks: this far from one to the next, in turn.
const SNAPSHOT_AGES: [f32; 5] = [0.1, 0.9, 0.5, 0.3, 0.7];

/// A figure in metres for each drawn frame, with smoothing and without.
#[derive(Default)]
pub struct Compared {
    smoothed: Vec<f32>,
    raw: Vec<f32>,
}

impl Compared {
    fn push(&mut self, [smoothed, raw]: [Vec2; 2]) {
        self.smoothed.push(smoothed.length());
        self.raw.push(raw.length());
    }

    /// The 99th percentile with smoothing, and without.
    pub fn worst(&self) -> [f32; 2] {
        [&self.smoothed, &self.raw].map(|samples| percentile(samples, 0.99))
    }
}

/// What the other car did on the screen.
#[derive(Default)]
pub struct Jumps {
    /// How far it was from where its last two drawn positions pointed: what the eye sees as a
    /// jump. Real cornering and real knocks count too.
    pub jumps: Compared,
    /// How far it moved beyond its own driving. A blend has to pay every correction back, so
    /// this is spread out but never removed.
    pub slides: Compared,
    /// How many frames were drawn.
    pub frames: u32,
    /// How often the cars touched.
    pub contacts: u32,
}

/// One player's window, drawing at 60 Hz.
#[derive(Default)]
struct Screen {
    smoother: Smoother,
    /// The moment last drawn, and the other car then: smoothed and raw.
    last: Option<(f64, [Pose; 2])>,
    last_steps: Option<[Vec2; 2]>,
}

impl Screen {
    fn draw(&mut self, race: &RaceSnapshot, age: Duration, jumps: &mut Jumps) {
        let (race, clip) = (&race.view, race.present(age, []));
        if race.state.clock_ms() == 0 || race.state.is_over() {
            return;
        }
        let (trail, car) = (clip.trail(1 - race.seat), clip.state().car(1 - race.seat));
        let drawn = [self.smoother.follow(&trail, FRAME_S), trail.pose()]
            .map(|pose| pose.confined(race.game.track(), car));
        let last = self.last.replace((trail.now, drawn));
        // A respawn is meant to snap.
        let Some((then, before)) = last.filter(|(_, before)| before[0].jumps == drawn[0].jumps)
        else {
            self.last_steps = None;
            return;
        };
        let steps = [0, 1].map(|way| drawn[way].position - before[way].position);
        if let (Some(last_steps), Some(start)) =
            (self.last_steps.replace(steps), trail.pose_at(then))
        {
            jumps.frames += 1;
            jumps.jumps.push([0, 1].map(|way| steps[way] - last_steps[way]));
            jumps.slides.push(steps.map(|step| step - (trail.pose().position - start.position)));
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
        Racer::new(peer, None)
            .driven_by(move |rules, seat| Bot::new(rules, seat, BotLevel::Hard, seed))
    };
    let (mut racers, mut screens) =
        (Peer::pair(rules.clone(), settings).map(racer), [Screen::default(), Screen::default()]);
    let start = Instant::now();
    let tick_length = Duration::from_secs(1) / (60 * TICKS_PER_FRAME);
    for tick in 0.. {
        // Frames are drawn at even times, so it is the tick before each that comes early.
        let (frame, draws) = ((tick / TICKS_PER_FRAME) as usize, tick % TICKS_PER_FRAME == 0);
        let early = if draws { SNAPSHOT_AGES[frame % SNAPSHOT_AGES.len()] } else { 0.0 };
        let age = tick_length.mul_f32(early);
        for (racer, screen) in racers.iter_mut().zip(&mut screens) {
            racer.tick(start + tick_length * (tick + 1) - age);
            if let Some(result) = racer.take_result() {
                jumps.contacts += result.state.contacts();
                return;
            }
            let snapshot = racer.snapshot();
            assert_ne!(snapshot.player.phase, Phase::Closed, "{:?}", snapshot.player.error);
            racer.obey(PlayerCommand::SetReady(true).into());
            if let (Some(race), true) = (snapshot.race, draws) {
                screen.draw(&race, age, jumps);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::rules_for;

    #[test]
    fn smoothing_cuts_the_worst_jumps_to_a_quarter() {
        for rtt_ms in [150, 250] {
            let mut measured = Jumps::default();
            for (seed, track) in (0..).zip(["oval", "knot", "harbour"]) {
                jumps(&rules_for(track, 1, false), rtt_ms, seed, &mut measured);
            }
            let [smoothed, raw] = measured.jumps.worst();
            assert!(measured.contacts > 0 && raw > 0.02, "the races had nothing to smooth");
            assert!(smoothed <= raw / 4.0, "at {rtt_ms} ms: {smoothed} m against {raw} m");
        }
    }
}
