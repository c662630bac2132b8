//! A curve through a car's simulated positions, which can be read between frames.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

use super::pose::{FRAME_S, Pose, Waypoint};

/// One car's last few frames, as they are now believed to have gone.
#[derive(Clone, Debug)]
pub struct Trail {
    first_frame: i64,
    points: Vec<Waypoint>,
    /// The moment to draw, in frames. Past the last frame, the car goes straight on until then.
    pub now: f64,
    /// How long the simulation has been stuck at `now`.
    pub overrun_s: f32,
}

impl Trail {
    /// `points` holds at least one frame, starting at `first_frame`.
    pub(super) fn through(
        first_frame: i64,
        points: Vec<Waypoint>,
        now: f64,
        overrun_s: f32,
    ) -> Self {
        Self { first_frame, points, now: now.max(first_frame as f64), overrun_s }
    }

    /// The moment to draw, or the last frame if that comes sooner.
    pub fn last_simulated(&self) -> f64 {
        self.now.min((self.first_frame + self.points.len() as i64 - 1) as f64)
    }

    pub fn pose(&self) -> Pose {
        self.pose_at(self.now).expect("the trail reaches to `now`")
    }

    pub fn pose_at(&self, time: f64) -> Option<Pose> {
        let (along, last) = (time - self.first_frame as f64, self.points.len() - 1);
        if along > last as f64 && time <= self.now {
            let mut pose = self.pose_at(self.last_simulated())?;
            let lead_s = (along - last as f64) as f32 * FRAME_S;
            pose.position += pose.velocity * lead_s;
            pose.heading += pose.spin * lead_s;
            return Some(pose);
        }
        if !(0.0..=last as f64).contains(&along) {
            return None;
        }
        let index = (along as usize).min(last.saturating_sub(1));
        let (t, to) = ((along - index as f64) as f32, self.points[(index + 1).min(last)]);
        // The curve never bridges a jump.
        let joined = |index: usize| self.points.get(index).filter(|point| point.jumps == to.jumps);
        let from = *joined(index).unwrap_or(&to);
        let chord = to.position - from.position;
        let before = index.checked_sub(1).and_then(joined);
        let leaving = before.map_or(chord, |before| (to.position - before.position) / 2.0);
        let arriving =
            joined(index + 2).map_or(chord, |after| (after.position - from.position) / 2.0);
        let turn = shortest_turn(to.heading - from.heading);
        Some(Pose {
            position: from.position + hermite(chord, leaving, arriving, t),
            velocity: chord / FRAME_S,
            heading: from.heading + turn * t,
            spin: turn / FRAME_S,
            jumps: to.jumps,
        })
    }
}

/// The cubic from the origin to `chord` that has the given tangents at its ends.
fn hermite(chord: Vec2, leaving: Vec2, arriving: Vec2, t: f32) -> Vec2 {
    chord * t * t * (3.0 - 2.0 * t) + (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t)
}

pub(super) fn shortest_turn(radians: f32) -> f32 {
    (radians + PI).rem_euclid(TAU) - PI
}
