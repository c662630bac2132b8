//! Keys and gamepads, quantised for the rules.

mod devices;
mod queue;

use bevy::input::gamepad::RawGamepadEvent;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use slipframe_rules::QuantizedInput;

use devices::Devices;
pub use queue::InputQueue;

use crate::step::Step;
use crate::storage::Settings;

pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>().add_systems(Update, read_controls.in_set(Step::Input));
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
}

impl Moves {
    /// Every input in order, ending with the one that is held now.
    pub fn inputs(&self) -> impl Iterator<Item = QuantizedInput> {
        self.passed.iter().copied().chain([self.held])
    }

    fn move_to(&mut self, input: QuantizedInput) {
        if input != self.held {
            self.passed.push(std::mem::replace(&mut self.held, input));
        }
    }
}

impl Controls {
    fn follow(&mut self, devices: &Devices, settings: &Settings) {
        self.alone.move_to(devices.quantize(self.alone.held, 0..usize::MAX, settings));
        for (seat, moves) in self.shared.iter_mut().enumerate() {
            moves.move_to(devices.quantize(moves.held, seat..seat + 1, settings));
        }
    }
}

/// Goes through the events one by one, since a tap can begin and end between two drawn frames.
fn read_controls(
    mut controls: ResMut<Controls>,
    mut devices: Local<Devices>,
    mut key_events: MessageReader<KeyboardInput>,
    mut pad_events: MessageReader<RawGamepadEvent>,
    settings: Res<Settings>,
    keys: Res<ButtonInput<KeyCode>>,
    pads: Query<(Entity, &Gamepad)>,
) {
    let Controls { alone, shared: [left, right] } = &mut *controls;
    [alone, left, right].into_iter().for_each(|moves| moves.passed.clear());
    for event in key_events.read() {
        devices.note_key(event);
        controls.follow(&devices, &settings);
    }
    for event in pad_events.read() {
        devices.note_pad(event);
        controls.follow(&devices, &settings);
    }
    // Losing the focus or a pad lets go with no such event.
    devices.catch_up(&keys, pads.iter().sort_by_key::<Entity, _>(|entity| entity.index()));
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
}
