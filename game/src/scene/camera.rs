//! Cameras that look ahead of a car and widen with its speed. They keep north up, or turn with it.
//! A duel has one for both cars.

use std::f32::consts::FRAC_PI_2;

use bevy::camera::Viewport;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::window::PrimaryWindow;
use slipframe_rules::Duel;

use super::options::ViewOptions;
use super::poses::Poses;
use crate::motion::Pose;
use crate::stage::{Audience, RunId, Stage, View};
use crate::storage::{CameraMode, Graphics, Settings};

/// From the middle of the picture to its nearest edge: at rest, and for each m/s.
const REACH_M: f32 = 21.0;
const REACH_PER_SPEED_S: f32 = 0.32;
/// The widest that a camera goes to keep both cars in sight.
const MAX_REACH_M: f32 = 75.0;
/// Holds a duel's distance and the leader's road, whichever way the cars go.
const DUEL_REACH_M: f32 = 40.0;
const DUEL_LOOK_AHEAD_S: f32 = 0.2;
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
    /// The car that `lead` is measured from, and its jumps so far.
    followed: (usize, u32),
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

/// The size of the smaller picture that the race is drawn into, at low quality.
#[derive(Resource, Default, PartialEq)]
pub(super) struct Reduced(pub Option<UVec2>);

/// The whole window's camera also draws the interface, so it stays on over the two halves. At a
/// [`Reduced`] size the first half's camera stands in for it.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum CameraRole {
    Half(usize),
    Whole,
}

pub(super) fn spawn_cameras(mut commands: Commands) {
    for (order, role) in (0..).zip([CameraRole::Half(0), CameraRole::Half(1), CameraRole::Whole]) {
        let camera = Camera { order, is_active: role == CameraRole::Whole, ..default() };
        let plain = (Tonemapping::None, DebandDither::Disabled, RenderLayers::default());
        let fov = 2.0 * DISTANCE.recip().atan();
        let lens = Projection::Perspective(PerspectiveProjection { fov, far: 3000.0, ..default() });
        commands
            .spawn((Camera2d, camera, lens, plain, role))
            .insert_if(IsDefaultUiCamera, || role == CameraRole::Whole);
    }
}

pub(super) fn smooth_edges(
    cameras: Query<&mut Msaa>,
    adapter: Option<Res<RenderAdapterInfo>>,
    settings: Res<Settings>,
) {
    // Multisampling costs a software renderer most of its frame.
    let has_card =
        adapter.is_some_and(|adapter| adapter.device_type != wgpu_types::DeviceType::Cpu);
    let is_wanted = has_card && settings.graphics == Graphics::High;
    for mut samples in cameras {
        samples.set_if_neq(if is_wanted { Msaa::Sample4 } else { Msaa::Off });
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
    /// In a duel, the car that must stay in the picture. Cars that drive apart can be anywhere,
    /// so each driver then follows their own.
    fn duel_leader(&self) -> Option<usize> {
        let (stage, (leader, _)) = (self.stage, self.stage.point_nearness()?);
        let is_alone = stage.is_apart() && matches!(stage.view, View::Seat(_));
        (!is_alone && stage.audience != Audience::Nobody).then_some(leader)
    }

    fn aim(&self, before: Option<&CameraView>, seat: usize) -> CameraView {
        let Self { stage, poses, shape, elapsed_s, .. } = *self;
        let duel_leader = self.duel_leader();
        let followed = duel_leader.unwrap_or(seat);
        let [pose, other] = [followed, 1 - followed].map(|seat| &poses.cars[seat].pose);
        let followed = (followed, pose.jumps);
        let mut lead = pose.velocity * LOOK_AHEAD_S + pose.forward() * 3.0;
        let mut reach = REACH_M + pose.velocity.length() * REACH_PER_SPEED_S;
        let (mut turn, mut tilt) = (0.0, FIXED_TILT);
        let to_middle = (other.position - pose.position) / 2.0;
        let is_between = stage.view == View::Both && !stage.rules.is_duel();
        if stage.audience == Audience::Spectator {
            // Only a driver needs to see that far, and a spectator's controls cover the bottom edge.
            lead *= 0.4;
        }
        if duel_leader.is_some() {
            (lead, reach) = (shared_lead(pose, to_middle), DUEL_REACH_M);
        } else if is_between {
            reach = reach.max((to_middle.abs() / shape).max_element() + 24.0).min(MAX_REACH_M);
        } else if stage.audience == Audience::Nobody {
            // A menu covers the left of the window.
            lead = lead / 4.0 - Vec2::X * reach * shape.x * 0.38;
        } else if self.turns && !stage.rules.is_duel() {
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
            // A duel's picture glides on when the lead changes hands or the cars regroup.
            let glides = stage.rules.is_duel() && before.followed != followed;
            let carried_on = before.center + pose.velocity * elapsed_s - pose.position;
            lead = lead.lerp(if glides { carried_on } else { before.lead }, left(LEAD_RATE));
            reach = reach.lerp(before.reach, left(REACH_RATE));
            turn +=
                Vec2::from_angle(turn).angle_to(Vec2::from_angle(before.turn)) * left(TURN_RATE);
            tilt = tilt.lerp(before.tilt, left(TURN_RATE));
        }
        let half_size = shape * reach;
        let offset = if is_between { lead + to_middle } else { lead };
        let (rotation, limit) = (Rot2::radians(turn), half_size * 0.66);
        let center = pose.position + rotation * (rotation.inverse() * offset).clamp(-limit, limit);
        CameraView { seat, center, half_size, followed, lead, reach, turn, tilt }
    }
}

/// From a duel's leader to the middle of the picture. A car that has lost the point drops out of it.
fn shared_lead(leader: &Pose, to_middle: Vec2) -> Vec2 {
    let furthest_m = Duel::DISTANCE_MM as f32 / 1000.0 / 2.0;
    to_middle.clamp_length_max(furthest_m) + leader.velocity * DUEL_LOOK_AHEAD_S
}

pub(super) fn aim_cameras(
    mut views: ResMut<CameraViews>,
    mut run: Local<Option<RunId>>,
    mut cameras: Query<(&CameraRole, &mut Camera, &mut Transform, &mut RenderLayers)>,
    window: Single<&Window, With<PrimaryWindow>>,
    (stage, poses): (Res<Stage>, Res<Poses>),
    (options, settings, reduced): (Res<ViewOptions>, Res<Settings>, Res<Reduced>),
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
        View::Split if stage.rules.is_duel() => 0..1,
        View::Split => 0..2,
    };
    let split = seats.len() == 2;
    let whole = reduced.0.unwrap_or(window.physical_size());
    let pixels = (whole / uvec2(seats.len() as u32, 1)).max(UVec2::ONE);
    let halves = if split { 2 } else { usize::from(reduced.0.is_some()) };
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
                camera.is_active = index < halves;
                let physical_position = uvec2(pixels.x * index as u32, 0);
                camera.viewport = split.then(|| Viewport {
                    physical_position,
                    physical_size: pixels,
                    ..default()
                });
                index
            }
            CameraRole::Whole => {
                layers.set_if_neq(if halves > 0 { RenderLayers::none() } else { default() });
                0
            }
        };
        // The first to draw on its target.
        let is_first = match role {
            CameraRole::Half(index) => *index == 0,
            CameraRole::Whole => !split || reduced.0.is_some(),
        };
        camera.clear_color =
            if is_first { ClearColorConfig::Default } else { ClearColorConfig::None };
        if let Some(view) = views.0.get(index) {
            *transform = view.transform();
        }
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::{Bot, BotLevel, RaceMode, RaceOptions, Track};

    use super::*;
    use crate::motion::{Clip, FRAME_S};
    use crate::session::setup::standard_rules;

    /// Calls `look` with both drivers' views of each frame, as a medium bot races a hard one.
    fn film(mode: RaceMode, size: Vec2, mut look: impl FnMut(&Stage, &Poses, &[CameraView; 2])) {
        for track in Track::built_in_names().filter_map(Track::built_in) {
            let rules = standard_rules(track, RaceOptions { mode, ..default() });
            let levels = [BotLevel::Medium, BotLevel::Hard];
            let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, levels[seat], 0));
            let (mut state, mut poses, mut views) = (rules.initial_state(), Poses::default(), None);
            let mut stage =
                Stage::new(RunId::fresh(), &rules, &default(), Clip::new([state], 0.0, 0.0));
            stage.audience = Audience::Driver;
            while state.winner().is_none() {
                let next =
                    rules.advance_one_frame(&state, bots.each_mut().map(|it| it.drive(&state)));
                stage.clip = Clip::new([state, next], next.frame().into(), 0.0);
                (0..2).for_each(|seat| poses.cars[seat].pose = stage.clip.trail(seat).pose());
                let (shape, stage, poses) = (size / size.min_element(), &stage, &poses);
                let framing = Framing {
                    stage,
                    poses,
                    shape,
                    covered: false,
                    turns: false,
                    elapsed_s: FRAME_S,
                };
                let before: Option<[CameraView; 2]> = views;
                let aimed =
                    [0, 1].map(|seat| framing.aim(before.as_ref().map(|it| &it[seat]), seat));
                look(stage, poses, views.insert(aimed));
                state = next;
            }
        }
    }

    fn shows_both(view: &CameraView, poses: &Poses) -> bool {
        poses.cars.iter().all(|car| view.project(car.pose.position).is_some())
    }

    #[test]
    #[allow(clippy::print_stdout, reason = "the docs give its figure")]
    fn with_catch_up_both_drivers_mostly_see_both_cars() {
        let percent_in_view = |mode| {
            let (mut in_view, mut frames) = (0, 0);
            film(mode, vec2(1280.0, 720.0), |_, poses, views| {
                in_view += u32::from(views.iter().all(|view| shows_both(view, poses)));
                frames += 1;
            });
            100.0 * in_view as f32 / frames as f32
        };
        let [plain, towed] = [RaceMode::Race, RaceMode::CatchUp].map(percent_in_view);
        println!(
            "both cars are in both views on {towed:.1}% of frames, and {plain:.1}% with no catch-up"
        );
        assert!(towed >= 80.0 && plain < 30.0);
    }

    #[test]
    fn a_duel_has_one_picture_in_any_window_which_holds_both_cars_and_seldom_cuts() {
        for size in [vec2(1280.0, 720.0), vec2(600.0, 900.0)] {
            let (mut last, mut cuts, mut regroupings) = (Vec2::ZERO, 0, 0);
            film(RaceMode::Duel, size, |stage, poses, [one, other]| {
                let (frame, track) = (stage.state().frame(), stage.rules.track().name());
                assert_eq!(one.center, other.center);
                let step_m = one.center.distance(std::mem::replace(&mut last, one.center));
                // A taker who has crashed since is taken further than the picture can glide.
                let duel = stage.duel().unwrap();
                let may_cut = frame == 1 || duel.round_frames() == 0 && duel.rounds() > 0;
                cuts += u32::from(step_m > 3.0 && frame > 1);
                regroupings += u32::from(may_cut);
                assert!(step_m < 3.0 || may_cut, "{track}, {frame}: {step_m} m");
                let has_begun = stage.duel().unwrap().taker().is_some() || stage.state().is_over();
                assert!(has_begun || shows_both(one, poses), "{track}, {frame}");
            });
            assert!(cuts * 5 < regroupings, "{cuts} of {regroupings}");
        }
    }
}
