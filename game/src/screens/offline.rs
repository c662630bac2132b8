//! Setting up, pausing and ending a race on this machine.

use bevy::prelude::*;
use slipframe_rules::BotLevel;

use super::pages::{MENU_WIDTH, drawing, remark, show_dialog};
use super::race_picker::RacePicker;
use super::results;
use crate::navigation::{Navigator, OnClose, Screen, remove};
use crate::notices::Notices;
use crate::session::offline::{Mode, Offline};
use crate::storage::Settings;
use crate::ui::{Ui, panel, row};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (drawing(Screen::RaceSetup, setup_screen), drawing(Screen::OfflineRace, race_screen)),
    )
    .add_systems(OnClose(Screen::RaceSetup), remove::<Mode>);
}

fn setup_screen(
    mut mode: ResMut<Mode>,
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut notices: ResMut<Notices>,
    mut picker: RacePicker,
    settings: Res<Settings>,
) {
    ui.page("setup");
    let (rules, is_trial) = (picker.choice.rules.clone(), *mode == Mode::TimeTrial);
    if ui.button("Start") {
        let rules = if is_trial { RacePicker::without_weapons(&rules) } else { rules.clone() };
        navigator
            .open_with(Screen::OfflineRace, Offline::new(*mode, rules, settings.player_name()));
    }
    picker.rows(&mut ui, &rules, !is_trial, &mut notices);
    let (title, advice) = match &mut *mode {
        Mode::Bot(level) => {
            ui.choice("Bot", level, &[BotLevel::Easy, BotLevel::Medium, BotLevel::Hard], |level| {
                format!("{level:?}")
            });
            (
                "Race a bot",
                "Drift through corners and follow closely to charge your boost.".to_owned(),
            )
        }
        Mode::TimeTrial => {
            let advice = match picker.records.best_time_trial_ms(&rules) {
                Some(ms) => format!("Your ghost does this in {}.", words::time(ms)),
                None => "Finish once, and your run becomes the ghost to beat.".to_owned(),
            };
            ("Time trial", advice)
        }
        Mode::SplitScreen => (
            "Split screen",
            "Left: the left keys or the first gamepad. Right: the right keys or the second."
                .to_owned(),
        ),
    };
    if ui.back("Back") {
        navigator.back();
    }
    let choices = ui.rows().width(420.0).child(remark(advice).pad(2.0, 6.0));
    let body =
        row().gap(20.0).align(AlignItems::Start).child(choices).child(picker.preview(&rules));
    show_dialog(&mut ui, panel(title).width(864.0).child(body).child(picker.where_tracks_go()));
}

fn race_screen(mut navigator: Navigator, mut ui: ResMut<Ui>, mut offline: ResMut<Offline>) {
    let (restart, leave);
    match &offline.summary {
        Some(summary) if summary.is_due() => {
            ui.page("results");
            restart =
                ui.button(if offline.mode == Mode::TimeTrial { "Try again" } else { "Rematch" });
            results::replay_button(&mut ui, &mut navigator, summary, 0);
            leave = ui.back("Back to the menu");
            results::show(&mut ui, summary, offline.score, None);
        }
        None if offline.paused => {
            ui.page("paused");
            offline.paused = !ui.back("Resume");
            restart = ui.button("Restart");
            if ui.button("Settings") {
                navigator.open(Screen::Settings);
            }
            leave = ui.button("Leave the race");
            let page = panel("Paused").width(MENU_WIDTH - 100.0).child(ui.rows());
            show_dialog(&mut ui, page);
        }
        summary => {
            offline.paused = summary.is_none() && ui.take_pause();
            return;
        }
    }
    if restart {
        offline.restart();
    }
    if leave {
        navigator.back();
    }
}
