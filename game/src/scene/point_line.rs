//! In a duel, the line on the road that the car behind must stay ahead of.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;

use super::drawing::{LEVELS, Layer, plain_material, shown_if};
use super::poses::Poses;
use super::shapes::Shapes;
use crate::motion::road_behind;
use crate::stage::Stage;
use crate::theme::{BAD, TEXT};

/// It fades in between these shares of the distance.
const SHOWS: [f32; 2] = [0.25, 0.6];
const OVERHANG_M: f32 = 1.5;

#[derive(Component)]
pub(super) struct PointLine;

pub(super) fn spawn_line(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    // In metres along the road, and in widths across it.
    let mut shapes = Shapes::default();
    shapes.fringe = 0.0;
    for band in 0..6_u8 {
        let (behind_m, opacity) = (1.0 + f32::from(band), 0.6 - 0.1 * f32::from(band));
        shapes.rectangle(vec2(-behind_m + 0.5, 0.0), Vec2::ONE, BAD.with_alpha(opacity));
    }
    shapes.rectangle(Vec2::ZERO, vec2(0.4, 1.0), TEXT);
    let (mesh, material) = (meshes.add(shapes.into_mesh()), materials.add(plain_material()));
    let look = (Mesh2d(mesh), MeshMaterial2d(material), NoFrustumCulling, Visibility::Hidden);
    commands.spawn((PointLine, look, Transform::from_xyz(0.0, 0.0, Layer::Ghost.z(LEVELS))));
}

pub(super) fn place_line(
    line: Single<
        (&mut Transform, &mut Visibility, &MeshMaterial2d<ColorMaterial>),
        With<PointLine>,
    >,
    mut materials: ResMut<Assets<ColorMaterial>>,
    (stage, poses): (Res<Stage>, Res<Poses>),
) {
    let (mut transform, mut visibility, material) = line.into_inner();
    let near = stage.point_nearness().filter(|(_, share)| *share > SHOWS[0]).zip(stage.duel());
    visibility.set_if_neq(shown_if(near.is_some()));
    let Some(((leader, share), duel)) = near else { return };
    let (car, distance_m) = (&poses.cars[leader], duel.distance_mm() as f32 / 1000.0);
    let [left, right] = road_behind(stage.rules.track(), (car.pose, car.gate), distance_m);
    transform.translation = left.midpoint(right).extend(transform.translation.z);
    transform.rotation = Quat::from_rotation_z((right - left).perp().to_angle());
    transform.scale.y = left.distance(right) + 2.0 * OVERHANG_M;
    if let Some(mut material) = materials.get_mut(material) {
        material.color.set_alpha(f32::inverse_lerp(SHOWS[0], SHOWS[1], share).min(1.0));
    }
}
