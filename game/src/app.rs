//! Puts the game together, and looks after its window.

use anyhow::anyhow;
use bevy::app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::input_focus::InputDispatchPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::window::{PrimaryWindow, WindowMode};
use slipframe_netcode::racing::AuthorLap;

use crate::controls::Layout;
use crate::notices::Notices;
use crate::process::Process;
use crate::step::{self, Step};
use crate::storage::{Folders, Progress, Records, Settings, SettingsFile, TrackLibrary};
use crate::{
    controls, hud, language, navigation, presenting, rumble, scene, screens, session, sound, ui,
};

/// Bevy's own plugins. Logging is set up before there is a window, and signals with it. Keys reach
/// a text field through the menus' queue: `ui/keyboard.rs` says why. Pipelined rendering would
/// show every key a frame later. The editor's screen closes the window, as it may have to ask first.
pub fn engine(window: Window) -> PluginGroupBuilder {
    let window = Window { desired_maximum_frame_latency: presenting::QUEUED_FRAMES, ..window };
    DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            close_when_requested: false,
            ..default()
        })
        .disable::<InputDispatchPlugin>()
        .disable::<LogPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// Bevy panics when it finds no display or no graphics driver, so that is turned into an error.
pub fn open(window: Window) -> anyhow::Result<App> {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| debug!("{panic}")));
    let opened = std::panic::catch_unwind(|| {
        let mut app = App::new();
        app.add_plugins(engine(window)).insert_resource(Layout::of_system());
        #[cfg(windows)]
        app.add_systems(Update, crate::platform::windows::set_icon);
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
    max_fps: Option<u32>,
) {
    presenting::pace_frames(app, max_fps);
    language::set_current(settings.language());
    let (mut records, mut notices) = (Records::new(&folders), Notices::default());
    let mut progress = Progress::new(&folders);
    notices.or_report(records.read());
    notices.or_report(progress.read());
    std::thread::spawn(AuthorLap::read_all);
    let library = TrackLibrary::new(&folders);
    library.import_in_background();

    app.insert_resource(folders)
        .insert_resource(file)
        .insert_resource(settings)
        .insert_resource(library)
        .insert_resource(records)
        .insert_resource(progress)
        .insert_resource(notices)
        .insert_resource(process)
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
            rumble::plugin,
        ))
        .add_systems(First, |settings: Res<Settings>| language::set_current(settings.language()))
        .add_systems(
            Update,
            (apply_settings, TerminalCtrlCHandlerPlugin::exit_on_flag).in_set(Step::Present),
        );
    run_systems_in_turn(app.world_mut());
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        run_systems_in_turn(renderer.world_mut());
    }
}

/// The scene is so small that handing each system to a thread costs more than it saves. The player's
/// language is set for this thread only, too.
fn run_systems_in_turn(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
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
