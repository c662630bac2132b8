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
    let target = find(1 - seat).filter(|_| !is_falling).map(|(_, rival, its_velocity)| {
        let way = rival.translation.truncate() - at;
        way + (its_velocity.0 - velocity.0) * (way.length() / BULLET_SPEED)
    });
    let error = heading(own).angle_to(target.unwrap_or(at));
    let is_far = target.is_some_and(|way| way.length() > 380.0);
    Pad {
        left: error > 0.08,
        right: error < -0.08,
        thrust: (is_falling || is_far) && error.abs() < 0.7,
        fire: target.is_some() && error.abs() < 0.3,
    }
}
