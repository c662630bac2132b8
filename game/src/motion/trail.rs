//! A curve through a car's simulated positions, which can be read between frames.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use slipframe_rules::Car;

use super::{FRAME_S, Pose, Waypoint};

/// One car's last few frames, as they are now believed to have gone.
#[derive(Clone, Debug)]
pub struct Trail {
    first_frame: i64,
    points: Vec<Waypoint>,
    /// The moment to draw, in frames.
    pub now: f64,
    /// How long the simulation has been stuck at `now`.
    pub overrun_s: f32,
}

impl Trail {
    /// `cars` holds at least one frame, starting at `first_frame`.
    pub fn new<'a>(
        first_frame: i64,
        cars: impl IntoIterator<Item = &'a Car>,
        now: f64,
        overrun_s: f32,
    ) -> Self {
        Self::through(first_frame, cars.into_iter().map(Waypoint::of).collect(), now, overrun_s)
    }

    pub(super) fn through(
        first_frame: i64,
        points: Vec<Waypoint>,
        now: f64,
        overrun_s: f32,
    ) -> Self {
        let last_frame = first_frame + points.len() as i64 - 1;
        let now = now.clamp(first_frame as f64, last_frame as f64);
        Self { first_frame, points, now, overrun_s }
    }

    pub fn pose(&self) -> Pose {
        self.pose_at(self.now).expect("`now` is clamped to the trail")
    }

    pub fn pose_at(&self, time: f64) -> Option<Pose> {
        let (along, last) = (time - self.first_frame as f64, self.points.len() - 1);
        if !(0.0..=last as f64).contains(&along) {
            return None;
        }
        let index = (along as usize).min(last.saturating_sub(1));
        let (t, to) = ((along - index as f64) as f32, self.points[(index + 1).min(last)]);
        // The curve never bridges a respawn.
        let joined =
            |index: usize| self.points.get(index).filter(|point| point.respawns == to.respawns);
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
            respawns: to.respawns,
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
