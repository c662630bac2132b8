//! The time from a key event to the presented frame in which the car answers, in a real window.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy::camera::primitives::Aabb;
use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput, NativeKey};
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, render_system};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use bevy::window::PrimaryWindow;
use bevy::winit::WinitSettings;
use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{InputDelay, PeerSettings};
use slipframe_rules::{Car, RaceFrameRules, RaceOptions, Track, Tuning};

use super::room::room_in_memory;
use crate::app;
use crate::motion::{FRAME_S, number};
use crate::navigation::{self, Screen};
use crate::process::Process;
use crate::scene::Poses;
use crate::session::offline::{Mode, Offline};
use crate::stage::{Audience, Stage};
use crate::storage::{Folders, SettingsFile};

/// Small enough for a software renderer to draw at 60 Hz.
const WINDOW_SIZE: UVec2 = uvec2(160, 120);
const ONE_WAY_MS: u32 = 30;
/// A car that has been drawn in one place for so many frames is at rest.
const STILL_FRAMES: u32 = 4;

/// In milliseconds.
#[derive(Default)]
pub struct Latencies {
    /// For each press of a key.
    pub key_to_picture: Vec<f32>,
    /// From each presented frame to the next.
    pub frame_periods: Vec<f32>,
}

/// What the keyboard's side and the renderer's side both see.
#[derive(Default)]
struct Trial {
    latencies: Latencies,
    /// When the key goes down, until the car has answered.
    press_at: Option<Instant>,
    last_presented: Option<(Instant, Vec2)>,
    still_frames: u32,
}

#[derive(Resource, Clone, Default)]
struct SharedTrial(Arc<Mutex<Trial>>);

impl SharedTrial {
    fn lock(&self) -> std::sync::MutexGuard<'_, Trial> {
        self.0.lock().expect("nothing panics holding it")
    }
}

/// Where the player's car is in the frame that is being rendered.
#[derive(Resource, Default)]
struct RenderedCar(Vec2);

/// Opens the game at 60 Hz, and presses the throttle `presses` times with the car at rest. The race
/// is online if there is an `input_delay`. A process can open only one window, so call it once.
///
/// `bare` leaves out the track and its scenery, which take a software renderer most of a frame.
pub fn latencies(input_delay: Option<u8>, presses: usize, bare: bool) -> anyhow::Result<Latencies> {
    let folder = tempfile::tempdir()?;
    let folders = Folders::within(folder.path());
    let (file, mut settings) = SettingsFile::open(&folders);
    settings.volume = 0;
    let mut app = app::open(Window { resolution: WINDOW_SIZE.into(), ..default() })?;
    app::add_game(&mut app, folders, (file, settings), Process::default(), Some(60));
    start_race(&mut app, input_delay)?;

    if bare {
        app.add_systems(Last, hide_landscape);
    }

    let trial = SharedTrial::default();
    let exit_when_done = move |trial: Res<SharedTrial>, mut exit: MessageWriter<AppExit>| {
        if trial.lock().latencies.key_to_picture.len() >= presses {
            exit.write(AppExit::Success);
        }
    };
    // As a window that has the focus runs, whether or not a window manager gives it.
    app.insert_resource(WinitSettings::continuous())
        .insert_resource(trial.clone())
        .add_systems(First, (work_keys, exit_when_done));
    app.sub_app_mut(RenderApp)
        .insert_resource(trial.clone())
        .init_resource::<RenderedCar>()
        .add_systems(ExtractSchedule, |poses: Extract<Res<Poses>>, mut car: ResMut<RenderedCar>| {
            car.0 = poses.cars[0].pose.position;
        })
        .add_systems(Render, note_presented.after(render_system).in_set(RenderSystems::Render));
    app.run();
    Ok(std::mem::take(&mut trial.lock().latencies))
}

fn start_race(app: &mut App, input_delay: Option<u8>) -> anyhow::Result<()> {
    let track = Track::built_in("oval").expect("the oval is built in");
    let rules = RaceFrameRules::new(track, Tuning::standard(), RaceOptions::default())?;
    let Some(frames) = input_delay else {
        let offline = Offline::new(Mode::TimeTrial, rules, "Player".to_owned());
        navigation::start_on(app, Screen::OfflineRace, offline);
        return Ok(());
    };
    let mut settings = PeerSettings::default();
    (settings.input_delay, settings.conditions.latency_ms) =
        (InputDelay::Frames(frames), ONE_WAY_MS);
    let [ours, mut theirs] = room_in_memory(rules, settings, None)?;
    navigation::start_on(app, Screen::Room, ours);
    app.add_systems(Last, move |stage: Res<Stage>| {
        if stage.audience == Audience::Nobody {
            theirs.send(PlayerCommand::SetReady(true));
        }
    });
    Ok(())
}

fn hide_landscape(meshes: Query<(&Aabb, &mut Visibility), (With<Mesh2d>, Added<Aabb>)>) {
    for (bounds, mut visibility) in meshes {
        if bounds.half_extents.max_element() > number(Car::LENGTH) {
            *visibility = Visibility::Hidden;
        }
    }
}

/// Hands over a key event at the start of the first frame after its time, as winit does.
fn work_keys(
    trial: Res<SharedTrial>,
    stage: Res<Stage>,
    window: Single<Entity, With<PrimaryWindow>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut events: MessageWriter<KeyboardInput>,
) {
    let (mut trial, now) = (trial.lock(), Instant::now());
    let is_racing = stage.audience == Audience::Driver && stage.state().clock_ms() > 0;
    if is_racing && trial.press_at.is_none() && trial.still_frames >= STILL_FRAMES {
        trial.press_at =
            Some(now + Duration::from_secs_f32(rand::random_range(1.0..2.0) * FRAME_S));
    }
    let is_down = trial.press_at.is_some_and(|at| at <= now);
    // The handbrake brings the car to rest again.
    let is_stopping = trial.press_at.is_none() && trial.still_frames == 0;
    for (key_code, down) in [(KeyCode::KeyW, is_down), (KeyCode::Space, is_stopping)] {
        if keys.pressed(key_code) != down {
            events.write(KeyboardInput {
                key_code,
                logical_key: Key::Unidentified(NativeKey::Unidentified),
                state: if down { ButtonState::Pressed } else { ButtonState::Released },
                text: None,
                repeat: false,
                window: *window,
            });
        }
    }
}

fn note_presented(trial: Res<SharedTrial>, car: Res<RenderedCar>, device: Res<RenderDevice>) {
    // Presenting only queues the frame, and the drawing counts too.
    device.poll(wgpu_types::PollType::wait_indefinitely()).expect("the frame is drawn");
    let (mut trial, now) = (trial.lock(), Instant::now());
    let Some((before, place)) = trial.last_presented.replace((now, car.0)) else { return };
    let milliseconds = |since: Instant| (now - since).as_secs_f32() * 1000.0;
    if trial.press_at.is_some() {
        trial.latencies.frame_periods.push(milliseconds(before));
    }
    if place == car.0 {
        trial.still_frames += 1;
        return;
    }
    trial.still_frames = 0;
    if let Some(pressed_at) = trial.press_at.take().filter(|at| *at <= now) {
        trial.latencies.key_to_picture.push(milliseconds(pressed_at));
    }
}
