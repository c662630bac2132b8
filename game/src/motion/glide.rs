//! Takes a car from where it was guessed to be to where it really is, by way of the road.

use glam::{FloatExt, Vec2, Vec3, vec3};
use slipframe_rules::Track;

use super::pose::Pose;
use super::road::{RoadPlace, Section};
use super::trail::shortest_turn;

/// How hard the car is pulled, per second. It covers 300 m in about a second and a half.
const PULL: f32 = 6.0;
/// The car has arrived when it is this near its true place, and the glide is over at the second.
const ARRIVED_M: f32 = 0.5;
const OVER_M: f32 = 0.01;
/// Further than this from both ends, the car keeps to the road even if an end is on the grass.
const MERGE_M: f32 = 15.0;
const FURTHEST_ACROSS: f32 = 0.8;

/// An offset from the car's true pose, which a critically damped spring takes away. It is in gates
/// along the road, in half widths across it, and in radians from its direction.
#[derive(Clone, Debug)]
pub(super) struct Glide {
    offset: Vec3,
    rate: Vec3,
    /// The offset along the road at which it set out.
    start: f32,
    /// What the road's measure misses of the starting point.
    rest: Vec2,
    left_m: f32,
}

/// A pose, and the gate that it is near.
pub(super) type Placed = (Pose, usize);

fn on_road(track: &Track, (pose, gate): Placed) -> (RoadPlace, f32) {
    let place = RoadPlace::of(track, gate, pose.position);
    (place, pose.heading - Section::at(track, place.along).forward.to_angle())
}

impl Glide {
    /// Sets out from where the car is `drawn`, at the pace of the glide that it was on.
    pub fn new(track: &Track, drawn: Placed, truth: Placed, before: Option<&Self>) -> Self {
        let [(from, from_yaw), (to, to_yaw)] = [drawn, truth].map(|car| on_road(track, car));
        let start = from.ahead_of(to, track);
        let mut glide = Self {
            offset: vec3(start, from.across - to.across, shortest_turn(from_yaw - to_yaw)),
            rate: before.map_or(Vec3::ZERO, |before| before.rate),
            start,
            rest: Vec2::ZERO,
            left_m: 0.0,
        };
        glide.rest = drawn.0.position - glide.advance(track, truth, 0.0).0.position;
        glide
    }

    /// Where to draw the car, `elapsed_s` after it was last drawn.
    pub fn advance(&mut self, track: &Track, truth: Placed, elapsed_s: f32) -> Placed {
        let (decay, push) = ((-PULL * elapsed_s).exp(), self.rate + self.offset * PULL);
        self.offset = (self.offset + push * elapsed_s) * decay;
        self.rate = (self.rate - push * PULL * elapsed_s) * decay;
        self.rest *= decay;

        let (mut pose, _) = truth;
        let (place, yaw) = on_road(track, truth);
        let [there, here] =
            [0.0, self.offset.x].map(|ahead| Section::at(track, place.along + ahead));
        let from_an_end_m =
            self.offset.x.abs().min((self.start - self.offset.x).abs()) * here.gate_m;
        let merged = (from_an_end_m / MERGE_M).min(1.0);
        let across = place.across + self.offset.y;
        let across = across.lerp(across.clamp(-FURTHEST_ACROSS, FURTHEST_ACROSS), merged);
        let missed = (pose.position - there.point(place.across)) * (1.0 - merged);
        let position = here.point(across) + missed + self.rest;

        self.left_m = position.distance(pose.position).max(self.offset.x.abs() * here.gate_m)
            + self.offset.z.abs();
        pose.position = position;
        pose.heading = here.forward.to_angle() + yaw + self.offset.z;
        (pose, here.gate)
    }

    pub fn has_arrived(&self) -> bool {
        self.left_m < ARRIVED_M
    }

    pub fn is_over(&self) -> bool {
        self.left_m < OVER_M
    }
}
