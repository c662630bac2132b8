//! A pilot who keeps clear of the sun, and otherwise aims and fires.

use crate::rules::{BULLET_SPEED, Pad, Ship, Velocity, heading};
use bevy::prelude::*;

pub type Ships<'w, 's> = Query<'w, 's, (&'static Ship, &'static Transform, &'static Velocity)>;

pub fn fly(seat: usize, ships: &Ships) -> Pad {
    let find = |seat| ships.iter().find(|(ship, ..)| ship.seat == seat);
    let Some((_, own, velocity)) = find(seat) else { return Pad::default() };
    let at = own.translation.truncate();
    let is_falling =
        [0.3, 0.6, 0.9].iter().any(|seconds| (at + velocity.0 * *seconds).length() < 130.0);
    let rival = find(1 - seat).map(|(_, rival, its)| (rival.translation.truncate(), its.0));
    let in_sight = rival.filter(|(its_at, _)| !is_falling && at.angle_to(*its_at).abs() < 2.4);
    let target = in_sight.map(|(its_at, its_velocity)| {
        its_at - at + (its_velocity - velocity.0) * (its_at.distance(at) / BULLET_SPEED)
    });
    // With the sun between them, the two go round it in opposite directions, and so meet.
    let course = if is_falling { at } else { at.perp() * [1.0, -1.0][seat] };
    let error = heading(own).angle_to(target.unwrap_or(course));
    let is_slow = velocity.0.dot(course.normalize_or_zero()) < 110.0;
    Pad {
        left: error > 0.08,
        right: error < -0.08,
        thrust: target.is_none() && is_slow && error.abs() < 0.7,
        // Two bots that were alike would always hit each other at once.
        fire: target.is_some() && error.abs() < [0.5, 0.15][seat],
    }
}
