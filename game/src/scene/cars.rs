//! Puts the cars where `motion` says that they should be seen.

use bevy::prelude::*;
use slipframe_rules::{Car, Track};

use super::ground::Ground;
use super::{LEVELS, Layer, Paint, SHADOW_PER_M, car_art, shown_if};
use crate::hud::Overlay;
use crate::motion::{Pose, Smoother, number, vector};
use crate::stage::{Stage, Take, View};
use crate::ui::theme::{SEATS, TEXT};

const FULL_LOCK_RADIANS: f32 = 0.5;
/// A car that is not solid blinks with this period.
const BLINK_FRAMES: u32 = 16;

/// Where the cars are drawn this frame.
#[derive(Resource, Default)]
pub struct Poses {
    pub cars: [Pose; 2],
    pub ghost: Option<Pose>,
    /// The level that each car is drawn on.
    pub(super) levels: [u8; 2],
    smoothers: [Smoother; 2],
    take: Option<Take>,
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
    overlay: Res<Overlay>,
    time: Res<Time<Real>>,
) {
    if poses.take.replace(stage.take) != Some(stage.take) {
        poses.smoothers = default();
    }
    let track = stage.rules.track();
    for seat in 0..2 {
        let (trail, car) = (stage.clip.trail(seat), stage.car(seat));
        let smoothed = poses.smoothers[seat].follow(&trail, time.delta_secs());
        poses.cars[seat] =
            if overlay.smoothing { smoothed } else { trail.pose() }.confined(track, car);
        poses.levels[seat] = level_near(track, car.gate());
    }
    poses.ghost = stage
        .ghost
        .as_ref()
        .filter(|clip| !clip.state().is_over())
        .map(|clip| clip.trail(0).pose());
}

#[derive(Component, Clone, Copy)]
pub(super) enum Part {
    Body(usize),
    Shadow(usize),
    Wheel(usize, Vec2),
    /// Shows through a bridge, and while the body blinks.
    Outline(usize),
    Confirmed(usize),
    Ghost,
}

pub(super) fn spawn_cars(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    paint: Res<Paint>,
) {
    let mut spawn = |part: Part, mesh: Mesh| {
        commands.spawn((part, paint.on(meshes.add(mesh), 0.0)));
    };
    for (seat, color) in SEATS.into_iter().enumerate() {
        spawn(Part::Body(seat), car_art::body(seat));
        spawn(Part::Shadow(seat), car_art::shadow());
        spawn(Part::Outline(seat), car_art::outline(color, 0.12));
        spawn(Part::Confirmed(seat), car_art::outline(TEXT, 0.0));
        for hub in car_art::FRONT_WHEELS {
            spawn(Part::Wheel(seat, hub), car_art::wheel());
        }
    }
    spawn(Part::Ghost, car_art::outline(TEXT, 0.16));
}

pub(super) fn place_cars(
    mut parts: Query<(&Part, &mut Transform, &mut Visibility, &mut Mesh2d)>,
    poses: Res<Poses>,
    stage: Res<Stage>,
    ground: Res<Ground>,
    overlay: Res<Overlay>,
) {
    let scale = vec2(number(Car::LENGTH), number(Car::WIDTH)) / car_art::SIZE;
    let above_all = Layer::Car.z(LEVELS);
    let present = |seat| stage.seats().contains(&seat);
    let blinking = |seat| stage.car(seat).is_ghost() && stage.car(seat).finish_ms().is_none();
    let solid = |seat| {
        present(seat)
            && !(blinking(seat) && stage.state().frame() % BLINK_FRAMES < BLINK_FRAMES / 2)
    };
    let z = |seat: usize| Layer::Car.z(poses.levels[seat]) + seat as f32 * 0.1;

    for (part, mut transform, mut visibility, mut mesh) in &mut parts {
        let placed = match *part {
            Part::Body(seat) => {
                solid(seat).then(|| (poses.cars[seat].position, poses.cars[seat].heading, z(seat)))
            }
            Part::Shadow(seat) => solid(seat).then(|| {
                (
                    poses.cars[seat].position + SHADOW_PER_M * 0.8,
                    poses.cars[seat].heading,
                    z(seat) - 0.5,
                )
            }),
            Part::Wheel(seat, hub) => {
                let (pose, lock) = (poses.cars[seat], number(stage.car(seat).steering()));
                solid(seat).then(|| {
                    (
                        pose.point(hub * scale),
                        pose.heading - lock * FULL_LOCK_RADIANS,
                        z(seat) - 0.05,
                    )
                })
            }
            Part::Outline(seat) => {
                let pose = poses.cars[seat];
                let hidden = !solid(seat) || ground.is_covered(pose.position, poses.levels[seat]);
                (present(seat) && hidden).then_some((pose.position, pose.heading, above_all))
            }
            Part::Confirmed(seat) => {
                let car = stage.confirmed.car(seat);
                let wanted = overlay.is_showing && stage.view == View::Seat(1 - seat);
                wanted
                    .then(|| (vector(car.position()), vector(car.heading()).to_angle(), above_all))
            }
            Part::Ghost => poses.ghost.zip(stage.ghost.as_ref()).map(|(pose, clip)| {
                let level = level_near(stage.rules.track(), clip.state().car(0).gate());
                (pose.position, pose.heading, Layer::Ghost.z(level))
            }),
        };
        visibility.set_if_neq(shown_if(placed.is_some()));
        if let Some((position, heading, z)) = placed {
            // Bevy keeps a mesh's place in the drawing order until the mesh changes, which would
            // leave a car under the bridge that it drives onto.
            if transform.translation.z != z {
                mesh.set_changed();
            }
            *transform = Transform {
                translation: position.extend(z),
                rotation: Quat::from_rotation_z(heading),
                scale: scale.extend(1.0),
            };
        }
    }
}
