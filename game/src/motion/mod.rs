//! Where to draw a car, given states that come 60 times a second and are sometimes taken back.
//!
//! This is plain maths with no Bevy in it, and nothing here feeds back into the rules.

mod clip;
mod smoothing;
mod trail;

use glam::Vec2;
use slipframe_rules::{Car, FRAMES_PER_SECOND, Fixed, Track};

pub use clip::{Clip, Playhead};
pub use smoothing::Smoother;
pub use trail::Trail;

pub const FRAME_S: f32 = 1.0 / FRAMES_PER_SECOND as f32;

/// A car as it is drawn. Angles are anticlockwise from the x axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub position: Vec2,
    pub velocity: Vec2,
    pub heading: f32,
    pub spin: f32,
    pub respawns: u32,
}

impl Pose {
    pub fn forward(&self) -> Vec2 {
        Vec2::from_angle(self.heading)
    }

    /// A point on the car, given with x towards its nose.
    pub fn point(&self, local: Vec2) -> Vec2 {
        self.position + self.forward().rotate(local)
    }

    /// Moves the pose clear of the barriers around `car`. A blend or a coast knows nothing of them.
    pub fn confined(mut self, track: &Track, car: &Car) -> Self {
        self.position = vector(track.keep_inside(car, fixed(self.position)));
        self
    }
}

/// A car at one simulated frame.
#[derive(Clone, Copy, Debug)]
struct Waypoint {
    position: Vec2,
    heading: f32,
    respawns: u32,
}

impl Waypoint {
    fn of(car: &Car) -> Self {
        Self {
            position: vector(car.position()),
            heading: vector(car.heading()).to_angle(),
            respawns: car.events().respawns,
        }
    }
}

pub fn vector(fixed: slipframe_rules::Vec2) -> Vec2 {
    Vec2::from(fixed.to_num::<f32>())
}

pub fn number(fixed: Fixed) -> f32 {
    fixed.to_num()
}

fn fixed(vector: Vec2) -> slipframe_rules::Vec2 {
    let [x, y] = vector.to_array().map(|part| Fixed::from_num(part).unwrap_or(Fixed::ZERO));
    slipframe_rules::Vec2::new(x, y)
}

#[cfg(test)]
mod tests {
    use slipframe_rules::{QuantizedInput, Side};

    use super::*;
    use crate::measure::rules_for;

    /// How far a point is inside the nearer barrier of the gate that it is closest to.
    fn clearance(track: &Track, point: Vec2) -> f32 {
        let distance = |gate: &&slipframe_rules::Gate| vector(gate.centre()).distance(point);
        let gate = track.gates().iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        let leftwards = vector(gate.forward()).perp();
        let [left, right] =
            Side::BOTH.map(|side| (vector(gate.barrier(side)) - point).dot(leftwards));
        left.min(-right)
    }

    #[test]
    fn a_car_that_coasts_through_a_stall_stops_at_the_barrier() {
        let rules = rules_for("oval", 1, false);
        let flat_out = [QuantizedInput::default().with_throttle(true); 2];
        let (mut state, mut worst) = (rules.initial_state(), [f32::MAX; 2]);
        for _ in 0..900 {
            let next = rules.advance_one_frame(&state, flat_out);
            let stalled = Clip::new([state, next], next.frame().into(), 1.0);
            let coasting = Smoother::default().follow(&stalled.trail(0), FRAME_S);
            for (worst, pose) in
                worst.iter_mut().zip([coasting, coasting.confined(rules.track(), next.car(0))])
            {
                *worst = worst.min(clearance(rules.track(), pose.position));
            }
            state = next;
        }
        let [unconfined, drawn] = worst;
        assert!(unconfined < 0.0 && drawn > 0.9, "{worst:?}");
    }
}
