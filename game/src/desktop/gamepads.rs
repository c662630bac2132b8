//! Joins gilrs to Bevy's gamepad messages. Bevy's own plugin for this sends both strengths of a
//! rumble to the strong motor, and lets nobody else reach gilrs.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bevy::input::InputSystems;
use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, GamepadRumbleIntensity, GamepadRumbleRequest,
    RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::prelude::*;
use gilrs::ev::filter::axis_dpad_to_button;
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Replay};
use gilrs::{Axis, Button, EventType, Filter, GamepadId, Gilrs, GilrsBuilder};

struct Gamepads {
    gilrs: Gilrs,
    /// A pad that is plugged in again keeps its entity, and so its seat.
    entities: HashMap<GamepadId, Entity>,
    /// An effect stops when it is dropped.
    rumbling: Vec<(Instant, Effect)>,
}

pub fn plugin(app: &mut App) {
    // Dead zones are the settings' to choose.
    match GilrsBuilder::new().with_default_filters(false).set_update_state(false).build() {
        Ok(gilrs) => {
            app.insert_non_send(Gamepads { gilrs, entities: default(), rumbling: Vec::new() })
                .add_systems(PreUpdate, read_events.before(InputSystems))
                .add_systems(PostUpdate, run_motors);
        }
        Err(cause) => warn!("gamepads will not work: {cause}"),
    }
}

macro_rules! same_name {
    ($value:expr, $from:ident => $to:ident: $($name:ident)*) => {
        match $value {
            $($from::$name => Some($to::$name),)*
            _ => None,
        }
    };
}

fn button_of(button: Button) -> Option<GamepadButton> {
    same_name!(button, Button => GamepadButton: South East North West C Z Select Start Mode
        LeftTrigger LeftTrigger2 LeftThumb RightTrigger RightTrigger2 RightThumb
        DPadUp DPadDown DPadLeft DPadRight)
}

fn axis_of(axis: Axis) -> Option<GamepadAxis> {
    same_name!(axis, Axis => GamepadAxis: LeftStickX LeftStickY LeftZ RightStickX RightStickY RightZ)
}

fn read_events(
    mut commands: Commands,
    mut pads: NonSendMut<Gamepads>,
    mut raw: MessageWriter<RawGamepadEvent>,
    mut connections: MessageWriter<GamepadConnectionEvent>,
    mut has_begun: Local<bool>,
) {
    let Gamepads { gilrs, entities, .. } = &mut *pads;
    let mut events = Vec::new();
    if !std::mem::replace(&mut *has_begun, true) {
        events.extend(gilrs.gamepads().map(|(id, _)| (id, EventType::Connected)));
    }
    while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
        gilrs.update(&event);
        events.push((event.id, event.event));
    }
    gilrs.inc();
    for (id, event) in events {
        let entity = *entities.entry(id).or_insert_with(|| commands.spawn_empty().id());
        let pad = gilrs.gamepad(id);
        let arrival = || GamepadConnection::Connected {
            name: pad.name().to_owned(),
            vendor_id: pad.vendor_id(),
            product_id: pad.product_id(),
        };
        let event = translate(entity, event, arrival);
        if let Some(RawGamepadEvent::Connection(connection)) = &event {
            connections.write(connection.clone());
        }
        raw.write_batch(event);
    }
}

fn translate(
    pad: Entity,
    event: EventType,
    arrival: impl FnOnce() -> GamepadConnection,
) -> Option<RawGamepadEvent> {
    Some(match event {
        EventType::Connected => GamepadConnectionEvent::new(pad, arrival()).into(),
        EventType::Disconnected => {
            GamepadConnectionEvent::new(pad, GamepadConnection::Disconnected).into()
        }
        EventType::ButtonChanged(button, depth, _) => {
            RawGamepadButtonChangedEvent::new(pad, button_of(button)?, depth).into()
        }
        EventType::AxisChanged(axis, position, _) => {
            RawGamepadAxisChangedEvent::new(pad, axis_of(axis)?, position).into()
        }
        _ => return None,
    })
}

fn motors(intensity: GamepadRumbleIntensity, duration: Duration) -> [BaseEffect; 2] {
    let magnitude = |share: f32| (share * f32::from(u16::MAX)) as u16;
    let scheduling = Replay { play_for: duration.into(), ..default() };
    [
        BaseEffectType::Strong { magnitude: magnitude(intensity.strong_motor) },
        BaseEffectType::Weak { magnitude: magnitude(intensity.weak_motor) },
    ]
    .map(|kind| BaseEffect { kind, scheduling, ..default() })
}

fn run_motors(mut pads: NonSendMut<Gamepads>, mut requests: MessageReader<GamepadRumbleRequest>) {
    let (Gamepads { gilrs, entities, rumbling }, now) = (&mut *pads, Instant::now());
    rumbling.retain(|(until, _)| now < *until);
    for request in requests.read() {
        let GamepadRumbleRequest::Add { gamepad, intensity, duration } = *request else { continue };
        let Some((id, _)) = entities.iter().find(|(_, it)| **it == gamepad) else { continue };
        let [strong, weak] = motors(intensity, duration);
        let started = (EffectBuilder::new().add_effect(strong).add_effect(weak))
            .repeat(Repeat::For(duration.into()))
            .gamepads(&[*id])
            .finish(gilrs)
            .and_then(|effect| effect.play().map(|()| effect));
        match started {
            Ok(effect) => rumbling.push((now + duration, effect)),
            Err(cause) => debug!("a gamepad does not rumble: {cause}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_motor_gets_its_own_strength_for_the_whole_rumble() {
        let intensity = GamepadRumbleIntensity { strong_motor: 1.0, weak_motor: 0.5 };
        let effects = motors(intensity, Duration::from_millis(300));
        let kinds = [
            BaseEffectType::Strong { magnitude: u16::MAX },
            BaseEffectType::Weak { magnitude: u16::MAX / 2 },
        ];
        assert_eq!(effects.map(|it| it.kind), kinds);
        assert_eq!(effects.map(|it| it.scheduling.play_for), [gilrs::ff::Ticks::from_ms(300); 2]);
    }
}
