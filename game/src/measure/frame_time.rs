//! How long the game's own systems take, in an online race with no renderer attached.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::winit::WinitPlugin;
use slipframe_netcode::PlayerCommand;
use slipframe_netcode::racing::RaceFlags;
use slipframe_rollback::PeerSettings;

use super::room::room_in_memory;
use crate::app;
use crate::hud::Overlay;
use crate::navigation::{self, Screen};
use crate::process::Process;
use crate::session::online::Online;
use crate::step::Step;
use crate::storage::{Folders, Settings, SettingsFile};

/// Milliseconds spent in the game's systems, for each frame drawn.
#[derive(Resource, Default)]
pub struct FrameTimes {
    /// By the clock on the wall, which on a busy machine includes waiting for a core.
    pub elapsed: Vec<f32>,
    /// By the processor time of the one thread that runs them all.
    pub busy: Vec<f32>,
}

#[derive(Resource)]
struct FrameStart(Instant, Duration);

/// The whole game with no window or renderer.
pub(crate) fn headless_app(folders: Folders, max_fps: Option<u32>) -> App {
    let renderer = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(app::engine(Window::default()).set(renderer).disable::<WinitPlugin>());
    app::add_game(
        &mut app,
        folders.clone(),
        SettingsFile::open(&folders),
        Process::default(),
        max_fps,
    );
    app.world_mut().resource_mut::<Settings>().volume = 0;
    app.finish();
    app.cleanup();
    app
}

/// Plays `duration` of a race between two bots at 60 frames a second, with a 150 ms round trip
/// and the network overlay open.
pub fn frame_times(
    race: &RaceFlags,
    duration: Duration,
    thread_time: fn() -> Duration,
) -> anyhow::Result<FrameTimes> {
    let mut settings = PeerSettings::default();
    (settings.conditions.latency_ms, settings.conditions.loss_percent) = (75, 5.0);
    let [ours, mut theirs] = room_in_memory(race.rules()?, settings, Some(race.clone()))?;

    let folder = tempfile::tempdir()?;
    let mut app = headless_app(Folders::within(folder.path()), Some(60));
    let start =
        move |mut start: ResMut<FrameStart>| *start = FrameStart(Instant::now(), thread_time());
    let stop = move |start: Res<FrameStart>, mut times: ResMut<FrameTimes>, online: Res<Online>| {
        if online.has_raced() {
            times.busy.push((thread_time() - start.1).as_secs_f32() * 1000.0);
            times.elapsed.push(start.0.elapsed().as_secs_f32() * 1000.0);
        }
    };
    navigation::start_on(&mut app, Screen::Room, ours);
    app.insert_resource(FrameStart(Instant::now(), Duration::ZERO))
        .init_resource::<FrameTimes>()
        .add_systems(Update, (start.before(Step::Input), stop.after(Step::Present)));
    app.world_mut().resource_mut::<Overlay>().open = true;
    let begun = Instant::now();
    while begun.elapsed() < duration {
        theirs.send(PlayerCommand::SetReady(true));
        app.update();
    }
    Ok(app.world_mut().remove_resource().expect("it was added above"))
}
