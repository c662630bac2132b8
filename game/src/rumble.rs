//! Shakes the gamepad of a player whose car is struck.

use std::time::Duration;

use bevy::input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest};
use bevy::prelude::*;

use crate::controls::Controls;
use crate::cues::{CarCue, Cue, impact_share};
use crate::stage::{Audience, Stage, View};
use crate::step::Step;
use crate::storage::Settings;

const LONGEST: Duration = Duration::from_millis(300);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, rumble.in_set(Step::Present));
}

fn rumble(
    mut cues: MessageReader<Cue>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
    (stage, controls, settings): (Res<Stage>, Res<Controls>, Res<Settings>),
) {
    for cue in cues.read().filter(|_| settings.rumble && stage.audience == Audience::Driver) {
        let (seat, strength) = match *cue {
            Cue::Car(seat, CarCue::Impact) => (seat, impact_share(stage.car(seat))),
            Cue::Car(seat, CarCue::Hit) => (seat, 1.0),
            _ => continue,
        };
        let pad = match stage.view {
            View::Split => controls.shared[seat].pad,
            view => controls.alone.pad.filter(|_| view == View::Seat(seat)),
        };
        requests.write_batch(pad.map(|gamepad| GamepadRumbleRequest::Add {
            gamepad,
            intensity: GamepadRumbleIntensity {
                strong_motor: strength,
                weak_motor: strength / 2.0,
            },
            duration: LONGEST.mul_f32(strength),
        }));
    }
}
