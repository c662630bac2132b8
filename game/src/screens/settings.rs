//! The settings. Each change is saved as it is made.

use bevy::prelude::*;
use slipframe_rollback::InputDelay;
use slipframe_rollback::MAX_NAME_LETTERS;

use super::pages::{MENU_WIDTH, drawing, remark, show_menu};
use crate::language::translate;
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
    ui.choice(tr!("settings-input-delay"), delay, &choices, |delay| match delay {
        InputDelay::Auto => tr!("settings-auto"),
        InputDelay::Frames(frames) => words::frames(frames),
    })
}

pub(super) fn outage_choice(ui: &mut Ui, play_apart: &mut bool) -> bool {
    let name = |apart| if apart { tr!("settings-drive-on") } else { tr!("settings-wait") };
    ui.choice(tr!("settings-in-an-outage"), play_apart, &[true, false], name)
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
        ui.field(tr!("name"), &mut settings.name, MAX_NAME_LETTERS);
        ui.field(tr!("server"), &mut settings.server, MAX_SERVER_CHARACTERS);
        input_delay_choice(&mut ui, &mut settings.input_delay);
        outage_choice(&mut ui, &mut settings.play_apart);
        ui.choice(
            tr!("settings-quick-match-ping"),
            &mut settings.max_ping_ms,
            &PING_LIMITS_MS,
            |ms| tr!("settings-up-to-ms", ms),
        );
    }
    ui.slider(tr!("settings-volume"), &mut settings.volume, 100, words::percent);
    ui.slider(tr!("settings-music"), &mut settings.music, 100, words::percent);
    ui.choice(
        tr!("settings-camera"),
        &mut settings.camera,
        &[CameraMode::Fixed, CameraMode::Turning],
        |camera| match camera {
            CameraMode::Fixed => tr!("settings-north-is-up"),
            CameraMode::Turning => tr!("settings-turns-with-the-car"),
        },
    );
    let qualities = [Graphics::Low, Graphics::Medium, Graphics::High];
    ui.choice(
        tr!("settings-graphics"),
        &mut settings.graphics,
        &qualities,
        |quality| match quality {
            Graphics::Low => tr!("settings-low"),
            Graphics::Medium => tr!("settings-medium"),
            Graphics::High => tr!("settings-high"),
        },
    );
    ui.toggle(tr!("settings-full-screen"), &mut settings.fullscreen);
    if ui.button_with(tr!("aids-and-comfort"), tr!("settings-one-hand-is-enough")) {
        navigator.open(Screen::Aids);
    }
    if ui.button_with(tr!("controls"), tr!("settings-keys-gamepad-and-mouse")) {
        navigator.open(Screen::Bindings);
    }
    if file.problem.is_some()
        && ui.button(tr!("settings-set-broken-file-aside"))
        && let Some(Some(kept)) = notices.or_report(file.set_aside(&settings))
    {
        notices.tell(message!("settings-set-aside", path = kept));
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let advice = match &file.problem {
        Some(problem) => remark(words::shortened(&translate(problem), 280)).color(BAD),
        None if is_in_room => remark(tr!("settings-race-goes-on")),
        None => remark(tr!("settings-delay-advice")),
    };
    let page = panel(tr!("settings")).width(MENU_WIDTH).child(ui.rows()).child(advice);
    ui.compact = false;
    show_menu(&mut ui, page);
}
