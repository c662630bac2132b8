//! Cameras that look ahead of a car and widen with its speed. They keep north up, or turn with it.

use std::f32::consts::FRAC_PI_2;

use bevy::camera::Viewport;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::window::PrimaryWindow;

use super::options::ViewOptions;
use super::poses::Poses;
use crate::stage::{Audience, RunId, Stage, View};
use crate::storage::{CameraMode, Settings};

/// From the middle of the picture to its nearest edge: at rest, and for each m/s.
const REACH_M: f32 = 21.0;
const REACH_PER_SPEED_S: f32 = 0.32;
/// The widest that a camera goes to keep both cars in sight.
const MAX_REACH_M: f32 = 75.0;
const LOOK_AHEAD_S: f32 = 0.42;
/// How quickly the lead, the reach and the heading follow their targets, per second.
const LEAD_RATE: f32 = 2.6;
const REACH_RATE: f32 = 1.4;
const TURN_RATE: f32 = 4.0;
/// The camera's distance, in half heights of the picture.
pub(super) const DISTANCE: f32 = 2.4;
/// From straight down. A camera that turns can lean further, since the road ahead is always up.
const FIXED_TILT: f32 = 0.3;
const TURNING_TILT: f32 = 0.62;

/// What one camera sees.
#[derive(Clone, Copy)]
pub struct CameraView {
    /// The car that the HUD is about.
    pub seat: usize,
    center: Vec2,
    /// Of the picture, where it meets the ground at its middle.
    half_size: Vec2,
    lead: Vec2,
    reach: f32,
    /// Anticlockwise from north being up.
    turn: f32,
    tilt: f32,
}

impl CameraView {
    fn transform(&self) -> Transform {
        let rotation = Quat::from_rotation_z(self.turn) * Quat::from_rotation_x(self.tilt);
        let eye = self.center.extend(0.0) + rotation * Vec3::Z * DISTANCE * self.half_size.y;
        Transform::from_translation(eye).with_rotation(rotation)
    }

    /// From the line of sight to the picture's corner, one metre from the eye.
    fn spread(&self) -> Vec2 {
        self.half_size / (DISTANCE * self.half_size.y)
    }

    /// Holds all the ground that is in the picture.
    pub fn sight(&self) -> Rect {
        let eye = self.transform();
        let corners = [Vec2::ONE, Vec2::NEG_ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)];
        corners.into_iter().fold(Rect::EMPTY, |sight, corner| {
            let ray = eye.rotation * (corner * self.spread()).extend(-1.0);
            sight.union_point((eye.translation - ray * eye.translation.z / ray.z).truncate())
        })
    }

    /// Where a point on the ground is in the picture, from (0, 0) at the top left to (1, 1).
    pub fn project(&self, point: Vec2) -> Option<Vec2> {
        let eye = self.transform();
        let seen = eye.rotation.inverse() * (point.extend(0.0) - eye.translation);
        let across = seen.truncate() / -seen.z / self.spread();
        (seen.z < 0.0 && across.abs().max_element() < 1.0).then(|| across * vec2(0.5, -0.5) + 0.5)
    }

    /// The way from the middle of the picture to a point, with y downwards.
    pub fn towards(&self, point: Vec2) -> Vec2 {
        Vec2::from_angle(-self.turn).rotate(point - self.center) * vec2(1.0, -1.0)
    }

    pub fn half_size(&self) -> Vec2 {
        self.half_size
    }
}

/// One view, or on a split screen the left and then the right.
#[derive(Resource, Default)]
pub struct CameraViews(pub Vec<CameraView>);

/// The whole window's camera also draws the interface, so it stays on over the two halves.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum CameraRole {
    Half(usize),
    Whole,
}

pub(super) fn spawn_cameras(mut commands: Commands, adapter: Option<Res<RenderAdapterInfo>>) {
    // Multisampling costs a software renderer most of its frame.
    let has_card =
        adapter.is_some_and(|adapter| adapter.device_type != wgpu_types::DeviceType::Cpu);
    let samples = if has_card { Msaa::Sample4 } else { Msaa::Off };
    for (order, role) in (0..).zip([CameraRole::Half(0), CameraRole::Half(1), CameraRole::Whole]) {
        let camera = Camera { order, is_active: role == CameraRole::Whole, ..default() };
        let plain = (samples, Tonemapping::None, DebandDither::Disabled, RenderLayers::default());
        let fov = 2.0 * DISTANCE.recip().atan();
        let lens = Projection::Perspective(PerspectiveProjection { fov, far: 3000.0, ..default() });
        commands
            .spawn((Camera2d, camera, lens, plain, role))
            .insert_if(IsDefaultUiCamera, || role == CameraRole::Whole);
    }
}

/// What all of a frame's cameras are aimed by.
struct Framing<'a> {
    stage: &'a Stage,
    poses: &'a Poses,
    /// The picture's size over its shorter side.
    shape: Vec2,
    /// The overlay is over the left of the picture.
    covered: bool,
    turns: bool,
    elapsed_s: f32,
}

impl Framing<'_> {
    fn aim(&self, before: Option<&CameraView>, seat: usize) -> CameraView {
        let Self { stage, poses, shape, elapsed_s, .. } = *self;
        let pose = &poses.cars[seat].pose;
        let mut lead = pose.velocity * LOOK_AHEAD_S + pose.forward() * 3.0;
        let mut reach = REACH_M + pose.velocity.length() * REACH_PER_SPEED_S;
        let (mut turn, mut tilt) = (0.0, FIXED_TILT);
        let to_middle = (poses.cars[1 - seat].pose.position - pose.position) / 2.0;
        if stage.audience == Audience::Spectator {
            // Only a driver needs to see that far, and a spectator's controls cover the bottom edge.
            lead *= 0.4;
        }
        if stage.view == View::Both {
            reach = reach.max((to_middle.abs() / shape).max_element() + 24.0).min(MAX_REACH_M);
        } else if stage.audience == Audience::Nobody {
            // A menu covers the left of the window.
            lead = lead / 4.0 - Vec2::X * reach * shape.x * 0.38;
        } else if self.turns {
            // It follows the way that the car moves, so that a drift is seen from the side.
            let onward =
                pose.velocity * pose.velocity.dot(pose.forward()).signum() + pose.forward() * 12.0;
            (turn, tilt) = (onward.to_angle() - FRAC_PI_2, TURNING_TILT);
            reach *= 0.85;
        }
        if self.covered {
            lead -= Vec2::from_angle(turn) * reach * shape.x * 0.25;
        }
        if let Some(before) = before {
            let left = |rate: f32| (-rate * elapsed_s).exp();
            lead = lead.lerp(before.lead, left(LEAD_RATE));
            reach = reach.lerp(before.reach, left(REACH_RATE));
            turn +=
                Vec2::from_angle(turn).angle_to(Vec2::from_angle(before.turn)) * left(TURN_RATE);
            tilt = tilt.lerp(before.tilt, left(TURN_RATE));
        }
        let half_size = shape * reach;
        let offset = if stage.view == View::Both { lead + to_middle } else { lead };
        let (rotation, limit) = (Rot2::radians(turn), half_size * 0.66);
        let center = pose.position + rotation * (rotation.inverse() * offset).clamp(-limit, limit);
        CameraView { seat, center, half_size, lead, reach, turn, tilt }
    }
}

pub(super) fn aim_cameras(
    mut views: ResMut<CameraViews>,
    mut run: Local<Option<RunId>>,
    mut cameras: Query<(&CameraRole, &mut Camera, &mut Transform, &mut RenderLayers)>,
    window: Single<&Window, With<PrimaryWindow>>,
    (stage, poses): (Res<Stage>, Res<Poses>),
    (options, settings): (Res<ViewOptions>, Res<Settings>),
    time: Res<Time>,
) {
    if run.replace(stage.run) != Some(stage.run) {
        views.0.clear();
    }
    let seats = match stage.view {
        View::Seat(seat) => seat..seat + 1,
        View::Both => {
            let leader = usize::from(stage.state().position(0) == 2);
            leader..leader + 1
        }
        View::Split => 0..2,
    };
    let split = seats.len() == 2;
    let pixels = (window.physical_size() / uvec2(seats.len() as u32, 1)).max(UVec2::ONE);
    let framing = Framing {
        stage: &stage,
        poses: &poses,
        shape: (pixels.as_vec2() / pixels.min_element() as f32).min(Vec2::splat(4.0)),
        covered: options.overlay_is_showing,
        turns: settings.camera == CameraMode::Turning,
        elapsed_s: time.delta_secs(),
    };
    views.0 =
        seats.enumerate().map(|(index, seat)| framing.aim(views.0.get(index), seat)).collect();

    for (role, mut camera, mut transform, mut layers) in &mut cameras {
        let index = match *role {
            CameraRole::Half(index) => {
                camera.is_active = split;
                let physical_position = uvec2(pixels.x * index as u32, 0);
                camera.viewport = split.then(|| Viewport {
                    physical_position,
                    physical_size: pixels,
                    ..default()
                });
                index
            }
            CameraRole::Whole => {
                layers.set_if_neq(if split { RenderLayers::none() } else { default() });
                0
            }
        };
        let is_first = *role == if split { CameraRole::Half(0) } else { CameraRole::Whole };
        camera.clear_color =
            if is_first { ClearColorConfig::Default } else { ClearColorConfig::None };
        if let Some(view) = views.0.get(index) {
            *transform = view.transform();
        }
    }
}
