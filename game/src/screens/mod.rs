//! Every screen: a system that draws it in its state, and what it sets up and cleans up.

#[cfg(test)]
mod access_tests;
mod aids;
mod bindings;
mod clipboard;
mod code_entry;
mod cups;
pub mod editor;
#[cfg(test)]
mod gamepad_tests;
mod garage;
mod incidents;
mod inviting;
mod keeping;
#[cfg(test)]
mod keyboard_tests;
mod language;
#[cfg(test)]
mod language_tests;
#[cfg(all(test, target_os = "linux"))]
mod layout_tests;
mod league;
mod lesson;
mod lobby;
#[cfg(test)]
mod mode_tests;
#[cfg(test)]
mod name_tests;
mod network_check;
mod notices;
mod offline;
mod online_menu;
#[cfg(all(test, target_os = "linux"))]
mod online_tests;
mod opening;
#[cfg(test)]
mod opening_tests;
mod outage;
#[cfg(test)]
mod pad_race_tests;
mod pages;
mod race_picker;
mod records;
pub mod rejoin;
mod replays;
mod results;
mod room;
mod room_opener;
mod series;
mod settings;
mod setup;
mod takeover;
#[cfg(test)]
mod takeover_tests;
mod title;
mod track_grid;
mod track_requests;
mod viewer;
mod waiting;
mod watch;
#[cfg(test)]
mod windowless;
#[cfg(test)]
mod wording_tests;

use bevy::prelude::*;

use crate::step::Step;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        title::plugin,
        online_menu::plugin,
        league::plugin,
        race_picker::plugin,
        setup::plugin,
        cups::plugin,
        records::plugin,
        offline::plugin,
        room::plugin,
        watch::plugin,
        replays::plugin,
        viewer::plugin,
        settings::plugin,
        bindings::plugin,
    ))
    .add_plugins((
        editor::plugin,
        keeping::plugin,
        opening::plugin,
        track_grid::plugin,
        code_entry::plugin,
        network_check::plugin,
        incidents::plugin,
        rejoin::plugin,
        aids::plugin,
        language::plugin,
    ))
    .add_systems(Update, notices::draw_notices.in_set(Step::Notices));
}
