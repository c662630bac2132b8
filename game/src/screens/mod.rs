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

/// No virtual display has a gamepad, so these feed one's events to the whole game, with no window.
#[cfg(test)]
mod tests {
    use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp, East, South, Start};
    use bevy::input::gamepad::{
        GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
    };

    use super::*;
    use crate::measure::headless_app;
    use crate::storage::{Action, Folders, Settings};

    fn press(app: &mut App, gamepad: Entity, buttons: &[GamepadButton]) {
        for (button, value) in buttons.iter().flat_map(|button| [(*button, 1.0), (*button, 0.0)]) {
            app.world_mut().write_message(RawGamepadEvent::Button(
                RawGamepadButtonChangedEvent::new(gamepad, button, value),
            ));
            app.update();
        }
    }

    #[test]
    fn a_gamepad_alone_spells_a_name_rebinds_a_button_and_starts_a_race() {
        let folder = tempfile::tempdir().unwrap();
        let mut app = headless_app(Folders::within(folder.path()));
        let pad = app.world_mut().spawn_empty().id();
        let connection = GamepadConnection::Connected {
            name: "Pad".to_owned(),
            vendor_id: None,
            product_id: None,
        };
        app.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
        app.update();

        press(&mut app, pad, &[DPadUp, DPadUp, South]);
        assert_eq!(*app.world().resource::<Menu>(), Menu::Settings);
        press(&mut app, pad, &[South, DPadLeft, DPadRight, DPadUp, DPadUp, South]);
        assert_eq!(app.world().resource::<Settings>().name, "PlayeC");

        press(&mut app, pad, &[DPadUp, DPadUp, South, DPadLeft, DPadDown, South, East]);
        assert_eq!(app.world().resource::<Settings>().gamepad.get(Action::Accelerate), Some(East));

        press(&mut app, pad, &[East, East, DPadDown, DPadDown, DPadDown, South, South, East]);
        let offline = app.world().resource::<Offline>();
        assert!(matches!(offline.mode, Mode::Bot(_)) && !offline.paused);
        press(&mut app, pad, &[Start]);
        assert!(app.world().resource::<Offline>().paused);
    }
}
