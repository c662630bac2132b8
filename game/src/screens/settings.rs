//! The settings. Each change is saved as it is made.

use bevy::prelude::*;
use slipframe_rollback::InputDelay;
use slipframe_rollback::MAX_NAME_LETTERS;

use super::pages::{MENU_WIDTH, drawing, remark, show_menu};
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::storage::{CameraMode, Graphics, MAX_SERVER_CHARACTERS, Settings, SettingsFile};
use crate::theme::BAD;
use crate::ui::{Ui, panel};
use crate::words;

const PING_LIMITS_MS: [u32; 8] = [50, 100, 150, 200, 300, 400, 600, 700];
const LONGEST_OFFERED_DELAY: u8 = 8;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Settings, settings_screen));
}

pub(super) fn input_delay_choice(ui: &mut Ui, delay: &mut InputDelay) -> bool {
    let choices: Vec<_> = std::iter::once(InputDelay::Auto)
        .chain((0..=LONGEST_OFFERED_DELAY).map(InputDelay::Frames))
        .collect();
    ui.choice("Input delay", delay, &choices, |delay| match delay {
        InputDelay::Auto => "Auto".to_owned(),
        InputDelay::Frames(frames) => words::count(frames, "frame"),
    })
}

pub(super) fn outage_choice(ui: &mut Ui, play_apart: &mut bool) -> bool {
    let name = |apart| if apart { "Drive on" } else { "Wait" }.to_owned();
    ui.choice("In an outage", play_apart, &[true, false], name)
}

fn settings_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut settings: ResMut<Settings>,
    mut file: ResMut<SettingsFile>,
    mut notices: ResMut<Notices>,
) {
    ui.page_keeping_focus("settings");
    // What is wrong with the file takes several lines.
    ui.compact = file.problem.is_some();
    // A room has taken these already, and its lobby changes them.
    let is_in_room = navigator.is_open(Screen::Room);
    if !is_in_room {
        ui.field("Name", &mut settings.name, MAX_NAME_LETTERS);
        ui.field("Server", &mut settings.server, MAX_SERVER_CHARACTERS);
        input_delay_choice(&mut ui, &mut settings.input_delay);
        outage_choice(&mut ui, &mut settings.play_apart);
        ui.choice("Quick match ping", &mut settings.max_ping_ms, &PING_LIMITS_MS, |ms| {
            format!("up to {ms} ms")
        });
    }
    ui.slider("Volume", &mut settings.volume, 100, "%");
    ui.slider("Music", &mut settings.music, 100, "%");
    ui.choice(
        "Camera",
        &mut settings.camera,
        &[CameraMode::Fixed, CameraMode::Turning],
        |camera| ["North is up", "Turns with the car"][camera as usize].to_owned(),
    );
    let qualities = [Graphics::Low, Graphics::Medium, Graphics::High];
    ui.choice("Graphics", &mut settings.graphics, &qualities, |quality| format!("{quality:?}"));
    ui.toggle("Full screen", &mut settings.fullscreen);
    if ui.button_with("Aids and comfort", "one hand is enough") {
        navigator.open(Screen::Aids);
    }
    if ui.button_with("Controls", "keys, gamepad and mouse") {
        navigator.open(Screen::Bindings);
    }
    if file.problem.is_some()
        && ui.button("Set the broken file aside, and save")
        && let Some(Some(kept)) = notices.or_report(file.set_aside(&settings))
    {
        notices.tell(&format!("The old file is now {}", kept.display()));
    }
    if ui.back("Back") {
        navigator.back();
    }
    let advice = match &file.problem {
        Some(problem) => remark(words::shortened(problem, 280)).color(BAD),
        None if is_in_room => remark("The race goes on meanwhile."),
        None => remark("More input delay: fewer corrections online, but later steering."),
    };
    let page = panel("Settings").width(MENU_WIDTH).child(ui.rows()).child(advice);
    ui.compact = false;
    show_menu(&mut ui, page);
}
