//! Asks `motion` where the cars should be seen.

use bevy::prelude::*;
use slipframe_rules::Track;

use super::options::ViewOptions;
use crate::motion::{Follower, Pose, Sighting};
use crate::stage::{GhostCar, RunId, Stage};

/// Where the cars are drawn this frame.
#[derive(Resource, Default)]
pub struct Poses {
    pub cars: [Sighting; 2],
    pub ghost: Option<Pose>,
    /// The level that each car is drawn on.
    pub(super) levels: [u8; 2],
    followers: [Follower; 2],
    run: Option<RunId>,
}

impl Poses {
    /// The seats whose cars are known to be where they are drawn.
    pub(super) fn known_seats(&self, stage: &Stage) -> impl Iterator<Item = usize> {
        stage.seats().filter(|seat| !self.cars[*seat].is_guess)
    }
}

/// A car counts as on a bridge from a little before it, or the deck would hide its nose.
pub(super) fn level_near(track: &Track, gate: usize) -> u8 {
    let gates = track.gates();
    (0..=8)
        .map(|step| gates[(gate + gates.len() + step - 4) % gates.len()].level())
        .max()
        .unwrap_or(0)
}

pub(super) fn pose_cars(
    mut poses: ResMut<Poses>,
    stage: Res<Stage>,
    options: Res<ViewOptions>,
    time: Res<Time<Real>>,
) {
    if poses.run.replace(stage.run) != Some(stage.run) {
        poses.followers = default();
    }
    let track = stage.rules.track();
    for seat in 0..2 {
        let (follower, presence) = (&mut poses.followers[seat], stage.presence(seat));
        let mut seen = follower.follow(track, &stage.clip, seat, presence, time.delta_secs());
        if !options.smoothing {
            let car = stage.car(seat);
            (seen.pose, seen.gate) =
                (stage.clip.trail(seat).pose().confined(track, car), car.gate());
        }
        (poses.cars[seat], poses.levels[seat]) = (seen, level_near(track, seen.gate));
    }
    let is_driving = |ghost: &&GhostCar| {
        let state = ghost.clip.state();
        !state.is_over() && state.car(ghost.seat).finish_ms().is_none()
    };
    let ghost = stage.ghost.as_ref().filter(is_driving);
    poses.ghost = ghost.map(|ghost| ghost.clip.trail(ghost.seat).pose());
}
