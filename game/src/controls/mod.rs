//! Keys, mouse buttons and gamepads, quantised for the rules.

mod devices;
mod layout;
mod pads;
mod queue;

use bevy::input::gamepad::RawGamepadEvent;
use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use slipframe_rules::{Aids, QuantizedInput};

use devices::Devices;
pub use layout::{LAST_LATIN, Layout};
pub use queue::InputQueue;

use crate::step::Step;
use crate::storage::Settings;

pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>().init_resource::<Layout>().add_systems(
        Update,
        (release_both_shifts.run_if(|| cfg!(windows)), read_controls, layout::follow_layout)
            .chain()
            .in_set(Step::Input),
    );
}

#[derive(Resource, Default)]
pub struct Controls {
    /// For one player, who may use any device.
    pub alone: Moves,
    /// For a split screen: the left keys and first gamepad, then the right keys and the second.
    pub shared: [Moves; 2],
}

/// What one player has done since the last drawn frame.
#[derive(Default)]
pub struct Moves {
    passed: Vec<QuantizedInput>,
    pub held: QuantizedInput,
    /// The gamepad that the player is driving with.
    pub pad: Option<Entity>,
    pub aids: Aids,
}

impl Moves {
    /// Every input in order, ending with the one that is held now.
    pub fn inputs(&self) -> impl Iterator<Item = QuantizedInput> {
        self.passed.iter().copied().chain([self.held])
    }

    fn follow(&mut self, seat: Option<usize>, devices: &Devices, settings: &Settings) {
        let input = devices.quantize(self.held, seat, settings);
        if input != self.held {
            self.passed.push(std::mem::replace(&mut self.held, input));
        }
        self.pad = devices.pad_in_hand(seat, settings).map(|pad| pad.entity);
        self.aids = if seat == Some(1) { settings.second_aids } else { settings.aids };
    }
}

impl Controls {
    fn follow(&mut self, devices: &Devices, settings: &Settings) {
        self.alone.follow(None, devices, settings);
        for (seat, moves) in self.shared.iter_mut().enumerate() {
            moves.follow(Some(seat), devices, settings);
        }
    }
}

/// With both held, Windows reports only the release of the last, and the other would stay down.
fn release_both_shifts(mut keys: ResMut<ButtonInput<KeyCode>>) {
    let shifts = [KeyCode::ShiftLeft, KeyCode::ShiftRight];
    if shifts.into_iter().any(|shift| keys.just_released(shift) && !keys.pressed(shift)) {
        shifts.into_iter().for_each(|shift| keys.release(shift));
    }
}

/// Goes through the events one by one, since a tap can begin and end between two drawn frames.
fn read_controls(
    mut controls: ResMut<Controls>,
    mut devices: Local<Devices>,
    (mut key_events, mut mouse_events): (
        MessageReader<KeyboardInput>,
        MessageReader<MouseButtonInput>,
    ),
    mut pad_events: MessageReader<RawGamepadEvent>,
    settings: Res<Settings>,
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    pads: Query<(Entity, &Gamepad)>,
) {
    let Controls { alone, shared: [left, right] } = &mut *controls;
    [alone, left, right].into_iter().for_each(|moves| moves.passed.clear());
    for event in key_events.read() {
        devices.note_key(event);
        controls.follow(&devices, &settings);
    }
    for event in mouse_events.read() {
        devices.note_mouse(event);
        controls.follow(&devices, &settings);
    }
    for event in pad_events.read() {
        devices.note_pad(event);
        controls.follow(&devices, &settings);
    }
    // Losing the focus or a pad lets go with no such event.
    let pads: Vec<_> = pads.iter().sort_by_key::<Entity, _>(|entity| entity.index()).collect();
    devices.catch_up(&keys, &mouse, &pads);
    controls.follow(&devices, &settings);
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;

    use super::*;

    #[test]
    fn a_split_screen_gives_each_device_to_one_seat() {
        let mut app = App::new();
        let world = app.add_plugins(bevy::input::InputPlugin).world_mut();
        world.resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::ArrowLeft);
        let mut pad = Gamepad::default();
        pad.analog_mut().set(GamepadAxis::LeftStickX, 0.5);
        pad.analog_mut().set(GamepadButton::RightTrigger2, 0.4);
        world.spawn(pad);
        world.init_resource::<Settings>();
        world.init_resource::<Controls>();
        world.run_system_once(read_controls).unwrap();

        let Controls { alone, shared } = world.resource();
        let drive = |moves: &Moves| (moves.held.steer(), moves.held.throttle());
        assert_eq!(shared.each_ref().map(drive), [(3, true), (-7, false)]);
        assert_eq!(drive(alone), (-3, true));
    }

    #[test]
    fn the_one_release_that_windows_reports_lets_go_of_both_shift_keys() {
        let (mut world, mut keys) = (World::new(), ButtonInput::default());
        keys.press(KeyCode::ShiftLeft);
        keys.press(KeyCode::ShiftRight);
        keys.release(KeyCode::ShiftRight);
        world.insert_resource(keys);
        world.run_system_once(release_both_shifts).unwrap();
        assert!(!world.resource::<ButtonInput<KeyCode>>().pressed(KeyCode::ShiftLeft));
    }
}
