//! A car's place in floating point, from the rules' fixed point.

use glam::Vec2;
use slipframe_rules::{Car, FRAMES_PER_SECOND, Fixed, RaceState, Track};

pub const FRAME_S: f32 = 1.0 / FRAMES_PER_SECOND as f32;

/// A car as it is drawn. Angles are anticlockwise from the x axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub position: Vec2,
    pub velocity: Vec2,
    pub heading: f32,
    pub spin: f32,
    /// Respawns and regroupings so far.
    pub jumps: u32,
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
        self.position = vector(slipframe_rules::keep_inside(track, car, fixed(self.position)));
        self
    }
}

/// A car at one simulated frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Waypoint {
    pub position: Vec2,
    pub heading: f32,
    pub jumps: u32,
}

impl Waypoint {
    pub fn of(state: &RaceState, seat: usize) -> Self {
        let car = state.car(seat);
        Self {
            position: vector(car.position()),
            heading: vector(car.heading()).to_angle(),
            jumps: state.jumps(seat),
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
