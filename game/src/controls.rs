//! Keys and gamepads, quantised for the rules.

use bevy::prelude::*;
use slipframe_rules::QuantizedInput;

use crate::step::Step;
use crate::storage::{Action, Bindings, Settings};

/// A trigger counts as down from this far, well before Bevy calls it pressed.
const TRIGGER_THRESHOLD: f32 = 0.25;

pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>().add_systems(Update, read_controls.in_set(Step::Input));
}

#[derive(Resource, Default)]
pub struct Controls {
    /// For one player, who may use any device.
    pub alone: QuantizedInput,
    /// For a split screen: the left keys and first gamepad, then the right keys and the second.
    pub shared: [QuantizedInput; 2],
}

fn read_controls(
    mut controls: ResMut<Controls>,
    settings: Res<Settings>,
    keys: Res<ButtonInput<KeyCode>>,
    pads: Query<(Entity, &Gamepad)>,
) {
    let pads: Vec<_> =
        pads.iter().sort_by_key::<Entity, _>(|entity| entity.index()).map(|(_, pad)| pad).collect();
    let key_sets = [&settings.left_keys, &settings.right_keys];
    let read = |previous, key_sets: &[_], pads: &[_]| {
        quantize(previous, &keys, key_sets, pads, &settings.gamepad)
    };
    controls.alone = read(controls.alone, &key_sets, &pads);
    for (seat, input) in controls.shared.iter_mut().enumerate() {
        *input = read(*input, &key_sets[seat..=seat], pads.get(seat..=seat).unwrap_or_default());
    }
}

fn quantize(
    previous: QuantizedInput,
    keys: &ButtonInput<KeyCode>,
    key_sets: &[&Bindings<KeyCode>],
    pads: &[&Gamepad],
    buttons: &Bindings<GamepadButton>,
) -> QuantizedInput {
    let held = |action| {
        // A tap can begin and end within one slow frame.
        let key_down = |key| keys.pressed(key) || keys.just_pressed(key);
        let button_down = |button| {
            pads.iter().any(|pad| {
                pad.pressed(button) || pad.get(button).unwrap_or(0.0) > TRIGGER_THRESHOLD
            })
        };
        key_sets.iter().filter_map(|set| set.get(action)).any(key_down)
            || buttons.get(action).is_some_and(button_down)
    };
    let stick: f32 = pads.iter().map(|pad| pad.left_stick().x).sum();
    let steer = stick + f32::from(held(Action::Right)) - f32::from(held(Action::Left));
    previous
        .with_steer_axis((steer * f32::from(i16::MAX)) as i16)
        .with_throttle(held(Action::Accelerate))
        .with_brake(held(Action::Brake))
        .with_handbrake(held(Action::Handbrake))
        .with_boost(held(Action::Boost))
        .with_fire(held(Action::Fire))
        .with_respawn(held(Action::Respawn))
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;

    use super::*;

    #[test]
    fn a_split_screen_gives_each_device_to_one_seat() {
        let mut world = World::new();
        let mut keys = ButtonInput::default();
        keys.press(KeyCode::ArrowLeft);
        let mut pad = Gamepad::default();
        pad.analog_mut().set(GamepadAxis::LeftStickX, 0.5);
        pad.analog_mut().set(GamepadButton::RightTrigger2, 0.4);
        world.spawn(pad);
        world.insert_resource(keys);
        world.init_resource::<Settings>();
        world.init_resource::<Controls>();
        world.run_system_once(read_controls).unwrap();

        let Controls { alone, shared } = world.resource();
        assert_eq!(shared.map(|input| (input.steer(), input.throttle())), [(3, true), (-7, false)]);
        assert_eq!((alone.steer(), alone.throttle()), (-3, true));
    }
}
