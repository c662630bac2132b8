//! Asks `motion` where the cars should be seen.

use bevy::prelude::*;
use slipframe_rules::Track;

use super::options::ViewOptions;
use crate::motion::{Pose, Smoother};
use crate::stage::{RunId, Stage};

/// Where the cars are drawn this frame.
#[derive(Resource, Default)]
pub struct Poses {
    pub cars: [Pose; 2],
    pub ghost: Option<Pose>,
    /// The level that each car is drawn on.
    pub(super) levels: [u8; 2],
    smoothers: [Smoother; 2],
    run: Option<RunId>,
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
        poses.smoothers = default();
    }
    let track = stage.rules.track();
    for seat in 0..2 {
        let (trail, car) = (stage.clip.trail(seat), stage.car(seat));
        let smoothed = poses.smoothers[seat].follow(&trail, time.delta_secs());
        poses.cars[seat] =
            if options.smoothing { smoothed } else { trail.pose() }.confined(track, car);
        poses.levels[seat] = level_near(track, car.gate());
    }
    poses.ghost = stage
        .ghost
        .as_ref()
        .filter(|clip| !clip.state().is_over())
        .map(|clip| clip.trail(0).pose());
}
