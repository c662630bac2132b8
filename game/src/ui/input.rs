//! Keyboard, gamepad and mouse, reduced to what a menu understands.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy::text::{PreeditCursor, TextEdit};
use bevy::ui::CalculatedClip;
use bevy::window::{PrimaryWindow, WindowEvent};

use super::element::Target;
use super::keyboard::Keyboard;
use super::press::{MenuInput, Pointer, Press};
use super::widgets::Ui;

const PAD_REPEAT_AFTER_S: f32 = 0.4;
const PAD_REPEAT_EVERY_S: f32 = 0.09;
const STICK_THRESHOLD: f32 = 0.6;
const MAX_WAITING_INPUTS: usize = 64;

#[derive(Default)]
pub(super) struct Waiting {
    /// A menu takes one press a frame, so that fast typing on a slow machine keeps its order.
    presses: VecDeque<Press>,
    /// The key that may repeat: one pressed on this page, not a throttle held since the race.
    repeating: Option<(KeyCode, &'static str)>,
    /// An input method has a draft, and every key is its own.
    is_composing: bool,
    pad_direction: Option<GamepadButton>,
    pad_repeat_in_s: f32,
}

pub(super) fn read_menu_input(
    mut ui: ResMut<Ui>,
    mut waiting: Local<Waiting>,
    mut events: MessageReader<WindowEvent>,
    mut keyboard: Local<Keyboard>,
    pads: Query<&Gamepad>,
    time: Res<Time<Real>>,
    window: Single<&Window, With<PrimaryWindow>>,
) {
    for event in events.read() {
        match event {
            WindowEvent::KeyboardInput(event) => {
                let Some(press) = keyboard.read(event) else { continue };
                waiting.add_key(press, (event.key_code, ui.page_name()));
            }
            WindowEvent::Ime(event) => waiting.add_composed(event),
            // Bevy releases no key if the focus comes back within the frame, so a modifier would stick.
            WindowEvent::WindowFocused(change) if !change.focused => {
                *keyboard = Keyboard::default()
            }
            _ => {}
        }
    }
    // The field may have lost the focus, and not every system then ends the draft.
    waiting.is_composing &= window.ime_enabled;
    ui.is_composing = waiting.is_composing;
    waiting.read_pads(&pads, time.delta_secs());
    waiting.presses.truncate(MAX_WAITING_INPUTS);
    ui.press = waiting.presses.pop_front().unwrap_or_default();
    if ui.press.key.is_some() || ui.press.button.is_some() {
        ui.prefers_gamepad = ui.press.button.is_some();
    }
}

impl Waiting {
    fn add_key(&mut self, press: Press, key: (KeyCode, &'static str)) {
        if self.is_composing
            || press.repeated && (self.repeating != Some(key) || !self.presses.is_empty())
        {
            return;
        }
        let once = matches!(press.meaning, Some(MenuInput::Accept | MenuInput::Back));
        self.repeating = (!once).then_some(key);
        self.presses.push_back(press);
    }

    fn add_composed(&mut self, event: &Ime) {
        let edit = match event {
            Ime::Preedit { value, cursor, .. } => {
                let cursor = cursor.map(|(anchor, focus)| PreeditCursor { anchor, focus });
                TextEdit::ImeSetCompose { value: value.into(), cursor }
            }
            Ime::Commit { value, .. } => TextEdit::ImeCommit { value: value.into() },
            Ime::Enabled { .. } | Ime::Disabled { .. } => TextEdit::clear_ime_compose(),
        };
        let was_composing = self.is_composing;
        self.is_composing = matches!(event, Ime::Preedit { value, .. } if !value.is_empty());
        if was_composing || self.is_composing || matches!(event, Ime::Commit { .. }) {
            // Each draft replaces the one before.
            self.presses.pop_back_if(|it| matches!(it.edit, Some(TextEdit::ImeSetCompose { .. })));
            self.presses.push_back(Press { edit: Some(edit), ..default() });
        }
    }

    fn read_pads(&mut self, pads: &Query<&Gamepad>, elapsed_s: f32) {
        let mut pressed: Vec<_> =
            pads.iter().flat_map(Gamepad::get_just_pressed).copied().collect();
        let direction = pads.iter().find_map(held_direction);
        self.pad_repeat_in_s -= elapsed_s;
        let fresh = direction != self.pad_direction;
        if fresh || self.pad_repeat_in_s <= 0.0 {
            self.pad_repeat_in_s = if fresh { PAD_REPEAT_AFTER_S } else { PAD_REPEAT_EVERY_S };
            pressed.extend(direction.filter(|button| !pressed.contains(button)));
        }
        self.pad_direction = direction;
        self.presses.extend(pressed.into_iter().map(|button| Press {
            meaning: button_meaning(button),
            button: Some(button),
            ..default()
        }));
    }
}

/// The left stick counts as the directional pad.
fn held_direction(pad: &Gamepad) -> Option<GamepadButton> {
    let push = pad.left_stick() + pad.dpad();
    [
        (push.y, GamepadButton::DPadUp),
        (-push.y, GamepadButton::DPadDown),
        (-push.x, GamepadButton::DPadLeft),
        (push.x, GamepadButton::DPadRight),
    ]
    .into_iter()
    .find_map(|(amount, button)| (amount > STICK_THRESHOLD).then_some(button))
}

fn button_meaning(button: GamepadButton) -> Option<MenuInput> {
    Some(match button {
        GamepadButton::DPadUp => MenuInput::Up,
        GamepadButton::DPadDown => MenuInput::Down,
        GamepadButton::DPadLeft => MenuInput::Left,
        GamepadButton::DPadRight => MenuInput::Right,
        GamepadButton::South => MenuInput::Accept,
        GamepadButton::East | GamepadButton::Start => MenuInput::Back,
        _ => return None,
    })
}

pub(super) fn read_pointer(
    mut ui: ResMut<Ui>,
    mut events: MessageReader<WindowEvent>,
    window: Single<&Window, With<PrimaryWindow>>,
    buttons: Res<ButtonInput<MouseButton>>,
    targets: Query<(&Target, &ComputedNode, &UiGlobalTransform, Option<&CalculatedClip>)>,
) {
    let cursor = window.physical_cursor_position().unwrap_or(Vec2::NEG_ONE);
    let mut under: Vec<_> = (targets.iter())
        .filter(|(_, node, place, shown)| {
            node.contains_point(**place, cursor) && shown.is_none_or(|it| it.clip.contains(cursor))
        })
        .collect();
    under.sort_by(|a, b| a.1.size().x.total_cmp(&b.1.size().x));
    let over: Vec<_> = under.into_iter().map(|(target, ..)| *target).collect();

    let clicked = buttons.just_pressed(MouseButton::Left);
    let dragged = match ui.pointer.drag {
        _ if clicked => over.first().copied(),
        Some((target, _)) if buttons.pressed(MouseButton::Left) => Some(target),
        _ => None,
    };
    let drag = (targets.iter())
        .find(|(target, ..)| Some(**target) == dragged && cursor.x >= 0.0)
        .map(|(target, node, place, _)| {
            let across = (cursor.x - place.translation.x) / node.size().x + 0.5;
            (*target, across.clamp(0.0, 1.0))
        });
    // A window that opens under a resting mouse reports one move, with no delta.
    let moves = events.read().filter(|event| {
        matches!(event, WindowEvent::CursorMoved(cursor) if cursor.delta.is_some_and(|d| d != Vec2::ZERO))
    });
    let pressed = buttons.get_just_pressed().next().copied();
    ui.pointer = Pointer { moved: moves.count() > 0, over, clicked, pressed, drag };
}
