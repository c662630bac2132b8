//! Choosing the keys, and the buttons of a gamepad and the mouse.

use bevy::prelude::*;

use super::pages::{MENU_WIDTH, drawing, show_menu};
use crate::controls::Layout;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove, reset};
use crate::notices::Notices;
use crate::storage::{Action, Bindings, Button, MAX_DEAD_ZONE, Settings};
use crate::ui::{Ui, panel};

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Bindings), reset::<Editing>)
        .add_systems(Update, drawing(Screen::Bindings, bindings_screen))
        .add_systems(OnClose(Screen::Bindings), remove::<Editing>);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Device {
    #[default]
    LeftKeys,
    RightKeys,
    Mouse,
    Gamepad,
}

#[derive(Resource, Default)]
struct Editing {
    device: Device,
    /// The action that gets the next key or button.
    listening: Option<Action>,
}

impl Editing {
    fn listen(
        &mut self,
        ui: &mut Ui,
        settings: &mut Settings,
        action: Action,
        layout: &Layout,
        notices: &mut Notices,
    ) {
        let Settings { left_keys, right_keys, gamepad, mouse, .. } = settings;
        if self.device == Device::Mouse {
            match (ui.take_mouse_button(), ui.take_any(), mouse.get(action)) {
                (None, (None, None), _) => return,
                (Some(MouseButton::Other(_)), ..) => {}
                (Some(button), _, old) => {
                    tell_of_swap(mouse, "the mouse", (button, old), Button::label, notices);
                    mouse.bind(action, button);
                }
                (None, (Some(KeyCode::Delete | KeyCode::Backspace), _), Some(old)) => {
                    mouse.release(old, None)
                }
                _ => {}
            }
            self.listening = None;
            return;
        }
        let (these, others) = if self.device == Device::LeftKeys {
            (left_keys, right_keys)
        } else {
            (right_keys, left_keys)
        };
        match (ui.take_any(), self.device) {
            ((None, None), _) => return,
            // These open the menu and the overlay, or fill the screen.
            (
                (Some(KeyCode::Escape | KeyCode::F3 | KeyCode::F11 | KeyCode::Unidentified(_)), _),
                _,
            ) => {}
            (
                (_, Some(GamepadButton::Start | GamepadButton::Select | GamepadButton::Other(_))),
                _,
            ) => {}
            ((_, Some(button)), Device::Gamepad) => {
                let swap = (button, gamepad.get(action));
                tell_of_swap(gamepad, "the gamepad", swap, Button::label, notices);
                gamepad.bind(action, button);
            }
            ((Some(key), _), Device::LeftKeys | Device::RightKeys) => {
                let mut sides = ["the left keys", "the right keys"];
                sides.rotate_left(self.device as usize);
                for (keys, side) in [&*these, &*others].into_iter().zip(sides) {
                    tell_of_swap(
                        keys,
                        side,
                        (key, these.get(action)),
                        |it| layout.label(it),
                        notices,
                    );
                }
                others.release(key, these.get(action));
                these.bind(action, key);
            }
            _ => {}
        }
        self.listening = None;
    }
}

fn action_name(action: Action) -> String {
    match action {
        Action::Left => "Steer left".to_owned(),
        Action::Right => "Steer right".to_owned(),
        _ => format!("{action:?}"),
    }
}

/// Says which action loses the `taken` button, and what it gets instead.
fn tell_of_swap<B: Button>(
    bindings: &Bindings<B>,
    device: &str,
    (taken, given): (B, Option<B>),
    label: impl Fn(B) -> String,
    notices: &mut Notices,
) {
    if let Some(action) = bindings.action_of(taken).filter(|_| given != Some(taken)) {
        let now = given.map_or("unset".to_owned(), &label);
        notices.tell(&format!(
            "{} on {device} was {}, and is now {now}.",
            action_name(action),
            label(taken)
        ));
    }
}

fn bindings_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut settings: ResMut<Settings>,
    mut editing: ResMut<Editing>,
    mut notices: ResMut<Notices>,
    layout: Res<Layout>,
) {
    ui.page("controls");
    if let Some(action) = editing.listening {
        editing.listen(&mut ui, &mut settings, action, &layout, &mut notices);
    }
    let name = |device| ["Left keys", "Right keys", "Mouse", "Gamepad"][device as usize].to_owned();
    if ui.choice(
        "Device",
        &mut editing.device,
        &[Device::LeftKeys, Device::RightKeys, Device::Mouse, Device::Gamepad],
        name,
    ) {
        editing.listening = None;
    }
    for action in Action::ALL {
        let bound = match editing.device {
            Device::Gamepad if editing.listening == Some(action) => {
                "Press a button, or Start to cancel".to_owned()
            }
            Device::Mouse if editing.listening == Some(action) => {
                "Click, or Delete for none".to_owned()
            }
            _ if editing.listening == Some(action) => "Press a key, or Esc to cancel".to_owned(),
            Device::LeftKeys => layout.label_for(&settings.left_keys, action),
            Device::RightKeys => layout.label_for(&settings.right_keys, action),
            Device::Gamepad => settings.gamepad.label(action),
            Device::Mouse => settings.mouse.label(action),
        };
        if ui.button_with(&action_name(action), &bound) {
            editing.listening = Some(action);
        }
    }
    if editing.device == Device::Gamepad {
        ui.slider("Dead zone", &mut settings.dead_zone, MAX_DEAD_ZONE, "%");
        ui.toggle("Rumble", &mut settings.rumble);
    }
    if ui.button("Reset all controls") {
        let defaults = Settings::default();
        (settings.left_keys, settings.right_keys, settings.gamepad) =
            (defaults.left_keys, defaults.right_keys, defaults.gamepad);
        (settings.dead_zone, settings.rumble, settings.mouse) =
            (defaults.dead_zone, defaults.rumble, defaults.mouse);
    }
    if ui.back("Back") {
        navigator.back();
    }
    let page = panel("Controls").width(MENU_WIDTH).child(ui.rows());
    show_menu(&mut ui, page);
}
