//! Every screen: a system that draws it in its state, and what it sets up and cleans up.

mod bindings;
mod cups;
mod garage;
mod lesson;
mod lobby;
mod notices;
mod offline;
mod online_menu;
mod outage;
mod pages;
mod race_picker;
mod records;
mod replays;
mod results;
mod room;
mod room_opener;
mod series;
mod settings;
mod setup;
mod title;
mod viewer;
mod waiting;
mod watch;

use bevy::prelude::*;

use crate::step::Step;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        title::plugin,
        online_menu::plugin,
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
    .add_systems(Update, notices::draw_notices.in_set(Step::Notices));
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
    use crate::navigation::Screen;
    use crate::session::offline::{Mode, Offline};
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
        let mut app = headless_app(Folders::within(folder.path()), None);
        let pad = app.world_mut().spawn_empty().id();
        let connection = GamepadConnection::Connected {
            name: "Pad".to_owned(),
            vendor_id: None,
            product_id: None,
        };
        app.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
        app.update();

        press(&mut app, pad, &[DPadUp, DPadUp, South]);
        assert_eq!(*app.world().resource::<State<Screen>>(), Screen::Settings);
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
