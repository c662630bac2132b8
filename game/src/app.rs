//! Puts the game together, and looks after its window.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use bevy::app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin};
use bevy::input_focus::InputDispatchPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::window::{PrimaryWindow, WindowMode};

use crate::notices::Notices;
use crate::process::Process;
use crate::step::{self, Step};
use crate::storage::{Folders, Records, Settings, SettingsFile};
use crate::{controls, hud, navigation, scene, screens, session, sound, ui};

/// With no graphics card, drawing any faster than this would starve the race of processor time.
const SOFTWARE_RENDERING_FPS: u32 = 30;

#[derive(Resource, Default)]
pub struct FrameLimit(pub Option<u32>);

/// Bevy's own plugins. Logging is set up before there is a window, and signals with it. Keys reach
/// a text field through the menus' queue: `ui/keyboard.rs` says why.
pub fn engine(window: Window) -> PluginGroupBuilder {
    DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .disable::<InputDispatchPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// Bevy panics when it finds no display or no graphics driver, so that is turned into an error.
pub fn open(window: Window) -> anyhow::Result<App> {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| debug!("{panic}")));
    let opened = std::panic::catch_unwind(|| {
        let mut app = App::new();
        app.add_plugins(engine(window));
        app
    });
    std::panic::set_hook(usual_hook);
    opened.map_err(|panic| match panic.downcast_ref::<String>() {
        Some(cause) if cause.contains("event loop") => {
            anyhow!("there is no display to open a window on; slipframe-lab races without one")
        }
        cause => anyhow!(
            "cannot open a window: {}",
            cause.map_or("the graphics driver failed", String::as_str)
        ),
    })
}

/// The game, on top of [`engine`].
pub fn add_game(
    app: &mut App,
    folders: Folders,
    (file, settings): (SettingsFile, Settings),
    process: Process,
) {
    let (mut records, mut notices) = (Records::new(&folders), Notices::default());
    notices.or_report(records.read());

    app.insert_resource(folders)
        .insert_resource(file)
        .insert_resource(settings)
        .insert_resource(records)
        .insert_resource(notices)
        .insert_resource(process)
        .init_resource::<FrameLimit>()
        .add_plugins((
            step::plugin,
            navigation::plugin,
            ui::plugin,
            controls::plugin,
            session::plugin,
            scene::plugin,
            hud::plugin,
            screens::plugin,
            sound::plugin,
        ))
        .add_systems(
            Update,
            (apply_settings, TerminalCtrlCHandlerPlugin::exit_on_flag).in_set(Step::Present),
        )
        .add_systems(Last, limit_frame_rate)
        // Our systems run one after another anyway, and handing each to a thread costs more than it.
        .edit_schedule(Update, |update| {
            update.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
        });
}

fn apply_settings(
    mut settings: ResMut<Settings>,
    mut file: ResMut<SettingsFile>,
    mut notices: ResMut<Notices>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    mut was_fullscreen: Local<bool>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    settings.fullscreen ^= keys.just_pressed(KeyCode::F11);
    if std::mem::replace(&mut *was_fullscreen, settings.fullscreen) != settings.fullscreen {
        window.mode = if settings.fullscreen {
            WindowMode::BorderlessFullscreen(MonitorSelection::Current)
        } else {
            WindowMode::Windowed
        };
    }
    notices.or_report(file.save_changes(&settings));
}

fn limit_frame_rate(
    limit: Res<FrameLimit>,
    adapter: Option<Res<RenderAdapterInfo>>,
    mut last_frame: Local<Option<Instant>>,
) {
    let in_software =
        adapter.is_some_and(|adapter| adapter.device_type == wgpu_types::DeviceType::Cpu);
    if let (Some(fps), Some(last_frame)) =
        (limit.0.or(in_software.then_some(SOFTWARE_RENDERING_FPS)), *last_frame)
    {
        std::thread::sleep((Duration::from_secs(1) / fps).saturating_sub(last_frame.elapsed()));
    }
    *last_frame = Some(Instant::now());
}
