//! Draws the cars at their poses.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;
use slipframe_rules::{Car, CarChoice};

use super::car_art;
use super::drawing::{LAYER_M, LEVELS, Layer, SHADOW_PER_M, plain_material, shown_if};
use super::ground::Ground;
use super::options::ViewOptions;
use super::poses::{Poses, level_near};
use crate::motion::{number, vector};
use crate::stage::{Stage, View};
use crate::storage::Settings;
use crate::theme::TEXT;

const FULL_LOCK_RADIANS: f32 = 0.5;
/// A car that is not solid blinks with this period. With flashes off, it stays an outline.
const BLINK_FRAMES: u32 = 16;
/// Of each slice of a ghost's body. Together they show about a third.
const GHOST_OPACITY: f32 = 0.04;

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
    meshes: Res<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let of_seat = |seat| {
        let [left, right] = car_art::FRONT_WHEELS.map(|hub| Part::Wheel(seat, hub));
        [
            Part::Body(seat),
            Part::Shadow(seat),
            Part::Outline(seat),
            Part::Confirmed(seat),
            left,
            right,
        ]
    };
    for part in (0..2).flat_map(of_seat).chain([Part::Ghost]) {
        // Each part fades by itself.
        let material = MeshMaterial2d(materials.add(plain_material()));
        commands.spawn((part, Mesh2d(meshes.reserve_handle()), material, NoFrustumCulling));
    }
}

/// Gives each part the shape and colour of the car that is in its seat.
pub(super) fn dress_cars(
    parts: Query<(&Part, &mut Mesh2d)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut dressed: Local<Option<([CarChoice; 2], Option<CarChoice>)>>,
    stage: Res<Stage>,
) {
    let (cars, ghost) = (stage.rules.cars(), stage.ghost.as_ref().map(|ghost| ghost.car));
    if dressed.replace((cars, ghost)) == Some((cars, ghost)) {
        return;
    }
    for (part, mut mesh) in parts {
        let shapes = match *part {
            Part::Body(seat) => car_art::body(cars[seat], seat),
            Part::Shadow(seat) => car_art::shadow(cars[seat].model),
            Part::Wheel(..) => car_art::wheel(),
            Part::Outline(seat) => car_art::outline_in_seat(cars[seat], seat),
            Part::Confirmed(seat) => car_art::outline(cars[seat].model, TEXT, 0.0),
            Part::Ghost => car_art::outline(ghost.unwrap_or_default().model, TEXT, 0.2),
        };
        mesh.0 = meshes.add(shapes.into_mesh());
    }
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
    (options, settings): (Res<ViewOptions>, Res<Settings>),
) {
    let scale = vec2(number(Car::LENGTH), number(Car::WIDTH)) / car_art::SIZE;
    let above_all = Layer::Car.z(LEVELS);
    let present = |seat| stage.seats().contains(&seat);
    let blinking = |seat| {
        let car = stage.car(seat);
        car.is_ghost() && car.finish_ms().is_none() && !poses.cars[seat].is_guess
    };
    let solid = |seat| {
        let is_dark = !settings.flashes || stage.state().frame() % BLINK_FRAMES < BLINK_FRAMES / 2;
        present(seat) && !(blinking(seat) && is_dark)
    };
    let hidden = |seat: usize| {
        !solid(seat) || ground.is_covered(poses.cars[seat].pose.position, poses.levels[seat])
    };
    let ghostliness = |seat: usize| poses.cars[seat].ghostliness;
    let z = |seat: usize| Layer::Car.z(poses.levels[seat]) + seat as f32 * 0.1 * LAYER_M;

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
                    poses.cars[seat].pose.position + SHADOW_PER_M * 0.6,
                    poses.cars[seat].pose.heading,
                    z(seat) - 0.5 * LAYER_M,
                )
            }),
            Part::Wheel(seat, hub) => {
                let (pose, lock) = (poses.cars[seat].pose, number(stage.car(seat).steering()));
                solid(seat).then(|| {
                    (
                        pose.point(hub * scale),
                        pose.heading - lock * FULL_LOCK_RADIANS,
                        z(seat) - 0.05 * LAYER_M,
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
            Part::Ghost => poses.ghost.zip(stage.ghost.as_ref()).map(|(pose, ghost)| {
                let level =
                    level_near(stage.rules.track(), ghost.clip.state().car(ghost.seat).gate());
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
