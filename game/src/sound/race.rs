//! What the race sounds like from the camera's seat.

use bevy::prelude::*;
use slipframe_rules::{PatchKind, Surface};

use super::speaker::Speaker;
use super::synth::{CarNoise, Effect};
use super::tunes;
use crate::cues::{CarCue, Cue, impact_share};
use crate::scene::{CameraViews, Poses};
use crate::stage::{Audience, Stage, View, tyre_slide};

/// The speed that each gear covers, in m/s. The rules have no gears: they are for the ear.
const GEAR_SPAN: f32 = 13.0;
const TOP_GEAR: f32 = 3.0;
/// Another car is half as loud at this distance.
const EARSHOT_M: f32 = 18.0;

fn loudness(seat: usize, stage: &Stage, poses: &Poses, views: &CameraViews) -> f32 {
    let is_there = stage.seats().contains(&seat) && !poses.cars[seat].is_guess;
    if stage.audience == Audience::Nobody || stage.speed == 0.0 || !is_there {
        return 0.0;
    }
    let heard_from = |ear: usize| {
        let distance = poses.cars[ear].pose.position.distance(poses.cars[seat].pose.position);
        if ear == seat || stage.view == View::Split {
            1.0
        } else {
            0.7 / (1.0 + (distance / EARSHOT_M).powi(2))
        }
    };
    views.0.iter().map(|view| heard_from(view.seat)).fold(0.0, f32::max)
}

fn revs(speed: f32) -> f32 {
    let gear = (speed / GEAR_SPAN).floor().min(TOP_GEAR);
    (speed / GEAR_SPAN - gear) * 0.42 + gear.sqrt() * 0.24
}

pub(super) fn choose_tune(speaker: Res<Speaker>, stage: Res<Stage>) {
    speaker.synth().band.wanted = match stage.audience {
        Audience::Nobody => Some(&tunes::MENU),
        // The finish has its own fanfare.
        _ if stage.confirmed.is_over() => None,
        _ => Some(tunes::of(stage.rules.track().setting())),
    };
}

pub(super) fn voice_cars(
    speaker: Res<Speaker>,
    stage: Res<Stage>,
    poses: Res<Poses>,
    views: Res<CameraViews>,
) {
    speaker.synth().cars = [0, 1].map(|seat| {
        let (car, speed) = (stage.car(seat), poses.cars[seat].pose.velocity.length());
        let (squeal, roughness) = match car.surface() {
            _ if car.patch(stage.rules.track()) == Some(PatchKind::Dirt) => (0.0, 0.8),
            Surface::Asphalt => (tyre_slide(car), 0.0),
            Surface::Kerb => (tyre_slide(car), 0.5),
            Surface::RunOff => (0.0, 1.0),
        };
        let moving = (speed / 20.0).min(1.0);
        CarNoise {
            loudness: loudness(seat, &stage, &poses, &views),
            // The second engine runs a little higher, so that the two can be told apart.
            revs: revs(speed) + seat as f32 * 0.08,
            throttle: f32::from(car.is_accelerating()) + f32::from(car.is_boosting()) * 0.5,
            squeal: squeal * moving,
            rumble: roughness * moving,
        }
    });
}

pub(super) fn play_cues(
    mut cues: MessageReader<Cue>,
    speaker: Res<Speaker>,
    stage: Res<Stage>,
    poses: Res<Poses>,
    views: Res<CameraViews>,
) {
    let is_rival =
        |seat: usize| stage.audience == Audience::Driver && stage.view == View::Seat(1 - seat);
    for cue in cues.read().filter(|_| stage.audience != Audience::Nobody) {
        match *cue {
            Cue::Count => speaker.play(Effect::Count, 1.0),
            Cue::Go | Cue::Regroup => speaker.play(Effect::Go, 1.0),
            Cue::Point(seat) if is_rival(seat) => speaker.play(Effect::Hit, 0.7),
            Cue::Point(_) => speaker.play(Effect::Lap, 1.0),
            Cue::Decided(winner) => {
                let lost = winner.is_some_and(is_rival);
                speaker.play(if lost { Effect::Lose } else { Effect::Win }, 1.0);
            }
            Cue::Car(seat, cue) => {
                let (effect, gain) = match cue {
                    CarCue::Impact => (Effect::Impact, impact_share(stage.car(seat))),
                    CarCue::Boost => (Effect::Boost, 1.0),
                    CarCue::WindUp => (Effect::WindUp, 1.0),
                    CarCue::Shot => (Effect::Shot, 1.0),
                    CarCue::Hit => (Effect::Hit, 1.0),
                    CarCue::Respawn => (Effect::Respawn, 1.0),
                    CarCue::Lap if views.0.iter().any(|view| view.seat == seat) => {
                        (Effect::Lap, 1.0)
                    }
                    CarCue::Lap => continue,
                };
                speaker.play(effect, gain * loudness(seat, &stage, &poses, &views));
            }
        }
    }
}
