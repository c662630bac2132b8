//! Choosing the keys, and the buttons of a gamepad and the mouse.

use bevy::prelude::*;

use super::pages::{MENU_WIDTH, drawing, show_menu};
use crate::controls::Layout;
use crate::language::Message;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove, reset};
use crate::notices::Notices;
use crate::storage::{Action, Bindings, Button, MAX_DEAD_ZONE, Settings};
use crate::ui::{Ui, panel};
use crate::words;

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
                    tell_of_swap(
                        mouse,
                        message!("controls-on-mouse"),
                        (button, old),
                        Button::label,
                        notices,
                    );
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
                tell_of_swap(
                    gamepad,
                    message!("controls-on-gamepad"),
                    swap,
                    Button::label,
                    notices,
                );
                gamepad.bind(action, button);
            }
            ((Some(key), _), Device::LeftKeys | Device::RightKeys) => {
                let mut sides =
                    [message!("controls-on-left-keys"), message!("controls-on-right-keys")];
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

fn action_name(action: Action) -> Message {
    match action {
        Action::Accelerate => message!("action-accelerate"),
        Action::Brake => message!("action-brake"),
        Action::Left => message!("action-left"),
        Action::Right => message!("action-right"),
        Action::Handbrake => message!("action-handbrake"),
        Action::Boost => message!("action-boost"),
        Action::Fire => message!("action-fire"),
        Action::Respawn => message!("action-respawn"),
    }
}

/// Says which action loses the `taken` button, and what it gets instead.
fn tell_of_swap<B: Button>(
    bindings: &Bindings<B>,
    device: Message,
    (taken, given): (B, Option<B>),
    label: impl Fn(B) -> Message,
    notices: &mut Notices,
) {
    if let Some(action) = bindings.action_of(taken).filter(|_| given != Some(taken)) {
        let now = given.map_or(message!("controls-unset"), &label);
        notices.tell(message!(
            "controls-swapped",
            action = action_name(action),
            device,
            before = label(taken),
            now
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
    let name = |device| match device {
        Device::LeftKeys => tr!("controls-left-keys"),
        Device::RightKeys => tr!("controls-right-keys"),
        Device::Mouse => tr!("controls-mouse"),
        Device::Gamepad => tr!("controls-gamepad"),
    };
    if ui.choice(
        tr!("controls-device"),
        &mut editing.device,
        &[Device::LeftKeys, Device::RightKeys, Device::Mouse, Device::Gamepad],
        name,
    ) {
        editing.listening = None;
    }
    for action in Action::ALL {
        let bound = match editing.device {
            Device::Gamepad if editing.listening == Some(action) => {
                message!("controls-press-button")
            }
            Device::Mouse if editing.listening == Some(action) => {
                message!("controls-click")
            }
            _ if editing.listening == Some(action) => message!("controls-press-key"),
            Device::LeftKeys => layout.label_for(&settings.left_keys, action),
            Device::RightKeys => layout.label_for(&settings.right_keys, action),
            Device::Gamepad => settings.gamepad.label(action),
            Device::Mouse => settings.mouse.label(action),
        };
        if ui.button_with(action_name(action), bound) {
            editing.listening = Some(action);
        }
    }
    if editing.device == Device::Gamepad {
        ui.slider(
            tr!("controls-dead-zone"),
            &mut settings.dead_zone,
            MAX_DEAD_ZONE,
            words::percent,
        );
        ui.toggle(tr!("rumble"), &mut settings.rumble);
    }
    if ui.button(tr!("controls-reset-all-controls")) {
        let defaults = Settings::default();
        (settings.left_keys, settings.right_keys, settings.gamepad) =
            (defaults.left_keys, defaults.right_keys, defaults.gamepad);
        (settings.dead_zone, settings.rumble, settings.mouse) =
            (defaults.dead_zone, defaults.rumble, defaults.mouse);
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let page = panel(tr!("controls")).width(MENU_WIDTH).child(ui.rows());
    show_menu(&mut ui, page);
}
