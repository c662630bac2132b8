//! Hides a rollback's corrections, and keeps a car moving through a stall.

use glam::Vec2;

use super::pose::Pose;
use super::trail::{Trail, shortest_turn};

/// How long a correction takes to vanish.
const BLEND_S: f32 = 0.3;
/// How much of the old velocity a correction keeps at first. More means smaller jumps, but a longer
/// way to slide back.
const VELOCITY_KEPT: f32 = 0.87;
/// In a stall a car coasts as far as this much time would have taken it. It is well under
/// `BLEND_S`, so that paying the distance back afterwards never moves the car backwards.
const COAST_S: f32 = 0.1;

/// Follows one car from one drawn frame to the next.
#[derive(Clone, Debug, Default)]
pub struct Smoother {
    last: Option<Drawn>,
    corrections: Vec<Correction>,
}

#[derive(Clone, Copy, Debug)]
struct Drawn {
    time: f64,
    /// Where the trail had the car then, before coasting or blending.
    pose: Pose,
    overrun_s: f32,
    /// The latest moment up to `time` that had been simulated, and the car's position then.
    simulated: (f64, Option<Vec2>),
}

fn position_at(trail: &Trail, time: f64) -> Option<Vec2> {
    trail.pose_at(time).map(|pose| pose.position)
}

/// How far the old belief about a car was from the new one. The heading rides along as `z`.
#[derive(Clone, Copy, Debug)]
struct Correction {
    position: glam::Vec3,
    velocity: glam::Vec3,
    age_s: f32,
}

impl Correction {
    fn between(old: &Pose, new: &Pose) -> Self {
        Self {
            position: (old.position - new.position)
                .extend(shortest_turn(old.heading - new.heading)),
            velocity: (old.velocity - new.velocity).extend(old.spin - new.spin),
            age_s: 0.0,
        }
    }

    /// Projective velocity blending: project the old path with a velocity that turns into the new
    /// one, and cross-fade from that projection to the new path. Written as an offset from the new
    /// path it is linear, so corrections that overlap simply add up, each on its own clock.
    fn offset(&self) -> glam::Vec3 {
        let left = 1.0 - self.age_s / BLEND_S;
        (self.position + self.velocity * VELOCITY_KEPT * left * self.age_s) * left
    }
}

/// Dead reckoning that eases to a stop.
fn coast(pose: &Pose, overrun_s: f32) -> Vec2 {
    pose.velocity * COAST_S * (1.0 - (-overrun_s / COAST_S).exp())
}

impl Smoother {
    /// Where to draw the car, `elapsed_s` after it was last drawn.
    pub fn follow(&mut self, trail: &Trail, elapsed_s: f32) -> Pose {
        let mut pose = trail.pose();
        let simulated = (trail.last_simulated(), position_at(trail, trail.last_simulated()));
        let drawn = Drawn { time: trail.now, pose, overrun_s: trail.overrun_s, simulated };
        match self.last.replace(drawn) {
            Some(last) if last.pose.jumps == pose.jumps => self.notice_changes(&last, trail),
            _ => self.corrections.clear(),
        }
        self.corrections.retain_mut(|correction| {
            correction.age_s += elapsed_s;
            correction.age_s < BLEND_S
        });
        let offset: glam::Vec3 = self.corrections.iter().map(Correction::offset).sum();
        pose.position += coast(&pose, trail.overrun_s) + offset.truncate();
        pose.heading += offset.z;
        pose.velocity *= (-trail.overrun_s / COAST_S).exp();
        pose
    }

    fn notice_changes(&mut self, last: &Drawn, trail: &Trail) {
        // The same moment, read from the trail as it is now: any difference is a rollback's doing.
        let revised = trail.pose_at(last.time).filter(|pose| pose.jumps == last.pose.jumps);
        if let Some(revised) = revised {
            let mut correction = Correction::between(&last.pose, &revised);
            // Where the trail ended, its speed was that of the frame before.
            if position_at(trail, last.simulated.0) == last.simulated.1 {
                correction.velocity = glam::Vec3::ZERO;
            }
            self.corrections.push(correction);
        }
        if last.overrun_s > 0.0 && (trail.now > last.time || trail.overrun_s < last.overrun_s) {
            let coasted = coast(&last.pose, last.overrun_s) - coast(&trail.pose(), trail.overrun_s);
            self.corrections.push(Correction {
                position: coasted.extend(0.0),
                velocity: glam::Vec3::ZERO,
                age_s: 0.0,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::pose::{FRAME_S, Waypoint};
    use super::*;

    const STEP_M: f32 = 0.5;

    /// A car that drives along the line `y`, as believed at the time `now`.
    fn straight(now: f64, y: f32, jumps: u32, overrun_s: f32) -> Trail {
        let point =
            |frame| Waypoint { position: Vec2::new(frame as f32 * STEP_M, y), heading: 0.0, jumps };
        Trail::through(0, (0..=now.ceil() as i64).map(point).collect(), now, overrun_s)
    }

    #[test]
    fn motion_is_even_at_any_refresh_rate() {
        for hz in [30.0, 75.0, 144.0, 240.0] {
            let mut smoother = Smoother::default();
            let mut x_at = |draw| {
                smoother
                    .follow(&straight(f64::from(draw) * 60.0 / hz, 0.0, 0, 0.0), 1.0 / hz as f32)
            };
            let xs: Vec<_> = (1..100).map(|draw| x_at(draw).position.x).collect();
            let expected = STEP_M * 60.0 / hz as f32;
            assert!(
                xs.windows(2).all(|pair| (pair[1] - pair[0] - expected).abs() < 1e-3),
                "{hz} Hz"
            );
        }
    }

    #[test]
    fn a_correction_is_spread_over_300_ms() {
        let mut smoother = Smoother::default();
        smoother.follow(&straight(10.0, 0.0, 0, 0.0), FRAME_S);
        let y_at =
            |frame| smoother.follow(&straight(f64::from(frame), 3.0, 0, 0.0), FRAME_S).position.y;
        let ys: Vec<_> = std::iter::once(0.0).chain((11..=29).map(y_at)).collect();
        assert!(ys.windows(2).all(|pair| (0.0..0.17).contains(&(pair[1] - pair[0]))), "{ys:?}");
        assert_eq!(ys.last(), Some(&3.0));
    }

    #[test]
    fn a_respawn_snaps() {
        let mut smoother = Smoother::default();
        smoother.follow(&straight(10.0, 0.0, 0, 0.0), FRAME_S);
        smoother.follow(&straight(11.0, 1.0, 0, 0.0), FRAME_S);
        assert_eq!(smoother.follow(&straight(12.0, 9.0, 1, 0.0), FRAME_S).position.y, 9.0);
    }

    #[test]
    fn a_stalled_car_eases_to_a_stop_and_never_backs_up() {
        let stalled = (0..60).map(|frame| straight(10.0, 0.0, 0, frame as f32 * FRAME_S));
        let resumed = (11..30).map(|frame| straight(f64::from(frame), 0.0, 0, 0.0));
        let mut smoother = Smoother::default();
        let xs: Vec<_> = stalled
            .chain(resumed)
            .map(|trail| smoother.follow(&trail, FRAME_S).position.x)
            .collect();
        let steps: Vec<_> = xs.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert!(steps[0] > 0.9 * STEP_M && steps[58] < 0.001, "{steps:?}");
        assert!(steps.iter().all(|step| (0.0..=STEP_M + 1e-3).contains(step)), "{steps:?}");
        assert_eq!(xs.last(), Some(&(29.0 * STEP_M)));
    }
}
