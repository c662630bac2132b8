//! Cameras that look ahead of a car and widen with its speed. North is always up.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{ScalingMode, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::options::ViewOptions;
use super::poses::Poses;
use crate::motion::Pose;
use crate::stage::{Audience, RunId, Stage, View};

/// From the middle of the picture to its nearest edge: at rest, and for each m/s.
const REACH_M: f32 = 21.0;
const REACH_PER_SPEED_S: f32 = 0.32;
/// The widest that a camera goes to keep both cars in sight.
const MAX_REACH_M: f32 = 75.0;
const LOOK_AHEAD_S: f32 = 0.42;
/// How quickly the lead and the reach follow their targets, per second.
const LEAD_RATE: f32 = 2.6;
const REACH_RATE: f32 = 1.4;

/// What one camera sees.
#[derive(Clone, Copy)]
pub struct CameraView {
    /// The car that the HUD is about.
    pub seat: usize,
    center: Vec2,
    half_size: Vec2,
    lead: Vec2,
    reach: f32,
}

impl CameraView {
    pub fn sight(&self) -> Rect {
        Rect::from_center_half_size(self.center, self.half_size)
    }

    /// Where a point is in the picture, from (0, 0) at the top left to (1, 1).
    pub fn project(&self, point: Vec2) -> Vec2 {
        (point - self.center) / self.half_size * vec2(0.5, -0.5) + 0.5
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

pub(super) fn spawn_cameras(mut commands: Commands) {
    for (order, role) in (0..).zip([CameraRole::Half(0), CameraRole::Half(1), CameraRole::Whole]) {
        let camera = Camera { order, is_active: role == CameraRole::Whole, ..default() };
        let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled, RenderLayers::default());
        commands
            .spawn((Camera2d, camera, plain, role))
            .insert_if(IsDefaultUiCamera, || role == CameraRole::Whole);
    }
}

fn follow(pose: &Pose) -> (Vec2, f32) {
    (
        pose.velocity * LOOK_AHEAD_S + pose.forward() * 3.0,
        REACH_M + pose.velocity.length() * REACH_PER_SPEED_S,
    )
}

impl CameraView {
    /// `shape` is the picture's size over its shorter side. The overlay may have `covered` its left.
    fn aim(
        before: Option<&Self>,
        stage: &Stage,
        poses: &Poses,
        seat: usize,
        shape: Vec2,
        covered: bool,
        elapsed_s: f32,
    ) -> Self {
        let pose = &poses.cars[seat].pose;
        let (mut lead, mut reach) = follow(pose);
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
        }
        if covered {
            lead.x -= reach * shape.x * 0.25;
        }
        if let Some(before) = before {
            lead = lead.lerp(before.lead, (-LEAD_RATE * elapsed_s).exp());
            reach = reach.lerp(before.reach, (-REACH_RATE * elapsed_s).exp());
        }
        let half_size = shape * reach;
        let offset = if stage.view == View::Both { lead + to_middle } else { lead };
        let center = pose.position + offset.clamp(half_size * -0.68, half_size * 0.68);
        Self { seat, center, half_size, lead, reach }
    }
}

pub(super) fn aim_cameras(
    mut views: ResMut<CameraViews>,
    mut run: Local<Option<RunId>>,
    mut cameras: Query<(
        &CameraRole,
        &mut Camera,
        &mut Projection,
        &mut Transform,
        &mut RenderLayers,
    )>,
    window: Single<&Window, With<PrimaryWindow>>,
    stage: Res<Stage>,
    poses: Res<Poses>,
    options: Res<ViewOptions>,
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
    let shape = (pixels.as_vec2() / pixels.min_element() as f32).min(Vec2::splat(4.0));
    let aim = |(index, seat)| {
        CameraView::aim(
            views.0.get(index),
            &stage,
            &poses,
            seat,
            shape,
            options.overlay_is_showing,
            time.delta_secs(),
        )
    };
    views.0 = seats.enumerate().map(aim).collect();

    for (role, mut camera, mut projection, mut transform, mut layers) in &mut cameras {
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
        if let (Some(view), Projection::Orthographic(flat)) = (views.0.get(index), &mut *projection)
        {
            transform.translation = view.center.extend(0.0);
            flat.scaling_mode = ScalingMode::Fixed {
                width: view.half_size.x * 2.0,
                height: view.half_size.y * 2.0,
            };
        }
    }
}
