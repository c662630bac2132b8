//! Draws the cars at their poses.

use bevy::prelude::*;
use slipframe_rules::Car;

use super::car_art;
use super::drawing::{LEVELS, Layer, SHADOW_PER_M, plain_material, shown_if};
use super::ground::Ground;
use super::options::ViewOptions;
use super::poses::{Poses, level_near};
use crate::motion::{number, vector};
use crate::stage::{Stage, View};
use crate::theme::{SEATS, TEXT};

const FULL_LOCK_RADIANS: f32 = 0.5;
/// A car that is not solid blinks with this period.
const BLINK_FRAMES: u32 = 16;
/// How much of a ghost's body shows.
const GHOST_OPACITY: f32 = 0.25;

#[derive(Component, Clone, Copy)]
pub(super) enum Part {
    Body(usize),
    Shadow(usize),
    Wheel(usize, Vec2),
    /// Shows through a bridge, while the body blinks, and round a ghost.
    Outline(usize),
    Confirmed(usize),
    Ghost,
}

pub(super) fn spawn_cars(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let mut spawn = |part: Part, mesh: Mesh| {
        // Each part fades by itself.
        commands.spawn((
            part,
            Mesh2d(meshes.add(mesh)),
            MeshMaterial2d(materials.add(plain_material())),
        ));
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
    mut parts: Query<(
        &Part,
        &mut Transform,
        &mut Visibility,
        &mut Mesh2d,
        &MeshMaterial2d<ColorMaterial>,
    )>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    poses: Res<Poses>,
    stage: Res<Stage>,
    ground: Res<Ground>,
    options: Res<ViewOptions>,
) {
    let scale = vec2(number(Car::LENGTH), number(Car::WIDTH)) / car_art::SIZE;
    let above_all = Layer::Car.z(LEVELS);
    let present = |seat| stage.seats().contains(&seat);
    let blinking = |seat| {
        let car = stage.car(seat);
        car.is_ghost() && car.finish_ms().is_none() && !poses.cars[seat].is_guess
    };
    let solid = |seat| {
        present(seat)
            && !(blinking(seat) && stage.state().frame() % BLINK_FRAMES < BLINK_FRAMES / 2)
    };
    let hidden = |seat: usize| {
        !solid(seat) || ground.is_covered(poses.cars[seat].pose.position, poses.levels[seat])
    };
    let ghostliness = |seat: usize| poses.cars[seat].ghostliness;
    let z = |seat: usize| Layer::Car.z(poses.levels[seat]) + seat as f32 * 0.1;

    for (part, mut transform, mut visibility, mut mesh, material) in &mut parts {
        let opacity = match *part {
            Part::Body(seat) => 1.0.lerp(GHOST_OPACITY, ghostliness(seat)),
            Part::Shadow(seat) | Part::Wheel(seat, _) => 1.0 - ghostliness(seat),
            Part::Outline(seat) if !hidden(seat) => ghostliness(seat),
            Part::Outline(_) | Part::Confirmed(_) | Part::Ghost => 1.0,
        };
        // Taking it mutably sends it to the renderer again.
        if materials.get(material).is_some_and(|material| material.color.alpha() != opacity)
            && let Some(mut material) = materials.get_mut(material)
        {
            material.color.set_alpha(opacity);
        }
        let placed = match *part {
            Part::Body(seat) => solid(seat)
                .then(|| (poses.cars[seat].pose.position, poses.cars[seat].pose.heading, z(seat))),
            Part::Shadow(seat) => solid(seat).then(|| {
                (
                    poses.cars[seat].pose.position + SHADOW_PER_M * 0.8,
                    poses.cars[seat].pose.heading,
                    z(seat) - 0.5,
                )
            }),
            Part::Wheel(seat, hub) => {
                let (pose, lock) = (poses.cars[seat].pose, number(stage.car(seat).steering()));
                solid(seat).then(|| {
                    (
                        pose.point(hub * scale),
                        pose.heading - lock * FULL_LOCK_RADIANS,
                        z(seat) - 0.05,
                    )
                })
            }
            Part::Outline(seat) => {
                let pose = poses.cars[seat].pose;
                present(seat).then_some((pose.position, pose.heading, above_all))
            }
            Part::Confirmed(seat) => {
                let car = stage.confirmed.car(seat);
                let wanted = options.overlay_is_showing && stage.view == View::Seat(1 - seat);
                wanted
                    .then(|| (vector(car.position()), vector(car.heading()).to_angle(), above_all))
            }
            Part::Ghost => poses.ghost.zip(stage.ghost.as_ref()).map(|(pose, clip)| {
                let level = level_near(stage.rules.track(), clip.state().car(0).gate());
                (pose.position, pose.heading, Layer::Ghost.z(level))
            }),
        };
        visibility.set_if_neq(shown_if(placed.is_some() && opacity > 0.0));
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
