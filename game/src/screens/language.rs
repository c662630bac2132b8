//! Choosing the language. Each is listed under its own name, behind a globe that needs no reading.

use bevy::prelude::*;

use super::pages::{MENU_WIDTH, drawing, remark, show_menu};
use crate::language::{self, Language};
use crate::navigation::{Navigator, Screen};
use crate::storage::Settings;
use crate::theme::{INK, TEXT};
use crate::ui::{Element, Ui, panel, row};

const GLOBE_SIZE: f32 = 26.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Language, language_screen));
}

fn globe() -> Element {
    let ball = row().size(GLOBE_SIZE, GLOBE_SIZE).round(f32::MAX).fill(TEXT).edge(2.0, INK);
    let line = |width: f32, y: f32| row().size(width, 2.0).fill(INK).pinned(vec2(0.5, y));
    let meridian = row().size(GLOBE_SIZE * 0.45, GLOBE_SIZE).round(f32::MAX).edge(2.0, INK);
    ball.child(meridian.pinned(Vec2::splat(0.5)))
        .children([0.32, 0.68].map(|y| line(GLOBE_SIZE - 4.0, y)))
}

pub(super) fn button(ui: &mut Ui, navigator: &mut Navigator) {
    if ui.button_showing(tr!("language"), language::current().own_name() + " ", globe()) {
        navigator.open(Screen::Language);
    }
}

fn language_screen(mut ui: ResMut<Ui>, mut navigator: Navigator, mut settings: ResMut<Settings>) {
    let is_opening = ui.page("language");
    let mut chosen = None;
    for language in Language::all() {
        if is_opening && language == language::current() {
            ui.focus_next_row();
        }
        if ui.button_with(language.own_name(), language.tag()) {
            chosen = Some(language.tag());
        }
    }
    if ui.button_with(tr!("language-of-system"), Language::of_system().own_name()) {
        chosen = Some("");
    }
    if let Some(tag) = chosen {
        settings.language = tag.to_owned();
    }
    if ui.back(tr!("back")) || chosen.is_some() {
        navigator.back();
    }
    let note = remark(tr!("language-note"));
    let page = panel(tr!("language")).width(MENU_WIDTH).child(ui.rows()).child(note);
    show_menu(&mut ui, page);
}
