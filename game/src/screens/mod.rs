//! Every screen. The session that is running chooses which one is up; with none, [`Menu`] does.

mod bindings;
mod lobby;
mod notices;
mod offline;
mod online_menu;
mod race_picker;
mod replays;
mod results;
mod room;
mod settings;
mod title;
mod viewer;
mod watch;

use bevy::prelude::*;

pub use notices::Notices;

use crate::app::Step;
use crate::session::offline::{Mode, Offline};
use crate::session::online::Online;
use crate::session::viewer::Viewer;
use crate::session::watch::Watch;
use crate::ui::theme::SHADE;
use crate::ui::{Element, Ui, column, panel, row, text};

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
enum Menu {
    #[default]
    Title,
    Online,
    Join,
    Watch,
    Offline(Mode),
    Replays,
    Settings,
    Bindings,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Menu>()
        .add_systems(Update, (draw_screen, notices::draw_notices).chain().in_set(Step::Screens));
    app.init_resource::<race_picker::Picker>().init_resource::<replays::Shelf>();
}

fn draw_screen(world: &mut World) -> Result {
    if world.contains_resource::<Viewer>() {
        world.run_system_cached(viewer::viewer_screen)?;
    } else if world.contains_resource::<Offline>() {
        world.run_system_cached(offline::race_screen)?;
    } else if world.contains_resource::<Online>() {
        world.run_system_cached(room::room_screen)?;
    } else if world.contains_resource::<Watch>() {
        world.run_system_cached(watch::watch_screen)?;
    } else {
        match *world.resource::<Menu>() {
            Menu::Title => world.run_system_cached(title::title_screen)?,
            Menu::Online => world.run_system_cached(online_menu::online_screen)?,
            Menu::Join | Menu::Watch => world.run_system_cached(online_menu::code_screen)?,
            Menu::Offline(_) => world.run_system_cached(offline::setup_screen)?,
            Menu::Replays => world.run_system_cached(replays::replays_screen)?,
            Menu::Settings => world.run_system_cached(settings::settings_screen)?,
            Menu::Bindings => world.run_system_cached(bindings::bindings_screen)?,
        }
    }
    Ok(())
}

const MENU_WIDTH: f32 = 520.0;

/// Shows a panel on the left, which leaves the backdrop's race in sight.
fn show_menu(ui: &mut Ui, panel: Element) {
    ui.show(row().cover().pad(56.0, 0.0).child(panel));
}

/// Shows a panel in the middle, over a dimmed race.
fn show_dialog(ui: &mut Ui, panel: Element) {
    ui.show(column().cover().centered().fill(SHADE).child(panel));
}

fn paragraph(words: impl Into<String>) -> Element {
    text(words, 18.0).wrap()
}

fn remark(words: impl Into<String>) -> Element {
    text(words, 15.0).muted().wrap()
}

enum Recovery {
    Retry,
    Back,
}

/// Says what went wrong, and offers to try again.
fn problem_page(ui: &mut Ui, title: &str, explanation: &str) -> Option<Recovery> {
    ui.page("problem");
    let (retry, back) = (ui.button("Try again"), ui.back("Back"));
    let page = panel(title).width(MENU_WIDTH + 60.0).child(paragraph(explanation)).child(ui.rows());
    show_dialog(ui, page);
    retry.then_some(Recovery::Retry).or(back.then_some(Recovery::Back))
}
