//! The middle of the HUD: the start lights, warnings and the finish.

use bevy::prelude::*;
use slipframe_rules::{FRAMES_PER_SECOND, PlayerStatus, RacePhase};

use super::card::card;
use crate::cues::is_decided;
use crate::stage::{Audience, Stage, View};
use crate::storage::{Action, Settings};
use crate::theme::{ACCENT, BAD, GOOD, LINE, TEXT};
use crate::ui::{Element, column, heading, key_hints, row, text};
use crate::words;

const GO_SHOWS_MS: u32 = 900;
const LAP_SHOWS_MS: u32 = 2000;

pub fn announce(stage: &Stage, seat: usize, settings: &Settings, on_gamepad: bool) -> Element {
    let starting = stage.state().clock_ms() < GO_SHOWS_MS && !stage.confirmed.is_over();
    let message = if starting { Some(start_lights(stage)) } else { banner(stage, seat) };
    let help = (starting && stage.audience == Audience::Driver)
        .then(|| control_hints(stage, seat, settings, on_gamepad));
    let height = if stage.view == View::Split { 0.29 } else { 0.2 };
    column().cover().child(column().children(message).pinned(vec2(0.5, height))).children(
        help.map(|help| {
            help.pinned(vec2(0.5, if stage.view == View::Split { 0.68 } else { 0.91 }))
        }),
    )
}

fn start_lights(stage: &Stage) -> Element {
    let seconds = stage.state().countdown_frames().div_ceil(FRAMES_PER_SECOND);
    let light = |number: u32| {
        let color = match seconds {
            0 => GOOD,
            _ if seconds <= number => Color::srgb_u8(255, 64, 56),
            _ => LINE.darker(0.03),
        };
        row().size(46.0, 46.0).round(23.0).fill(color)
    };
    let word = if seconds == 0 {
        heading("GO!", 56.0).color(GOOD)
    } else {
        heading(seconds.to_string(), 56.0)
    };
    card()
        .pad(20.0, 10.0)
        .centered()
        .child(row().gap(12.0).pad(0.0, 6.0).children([3, 2, 1].map(light)))
        .child(word)
}

fn banner(stage: &Stage, seat: usize) -> Option<Element> {
    let (state, car) = (stage.state(), stage.car(seat));
    let just_lapped =
        car.last_lap_ms().filter(|_| state.clock_ms() < car.lap_started_ms() + LAP_SHOWS_MS);
    let is_final_lap = car.laps_done() + 1 == u32::from(stage.rules.options().laps);
    let (headline, color, detail) = if stage.confirmed.is_over()
        || stage.confirmed.car(seat).status() == PlayerStatus::Finished
    {
        verdict(stage, seat)
    } else if car.status() == PlayerStatus::Finished {
        // Only a prediction so far.
        return None;
    } else if car.is_wrong_way() {
        ("WRONG WAY".to_owned(), BAD, String::new())
    } else if let Some(frames) = stage.confirmed.time_limit_frames() {
        // In an outage the confirmed frames stand still, and the clock does not.
        let frames = frames.saturating_sub(state.frame().saturating_sub(stage.confirmed.frame()));
        let words = format!(
            "{} has won. {} s left to finish",
            stage.names[1 - seat],
            frames.div_ceil(FRAMES_PER_SECOND)
        );
        return Some(card().child(heading(words, 20.0)));
    } else {
        let headline = if is_final_lap {
            "FINAL LAP".to_owned()
        } else {
            format!("LAP {}", car.laps_done() + 1)
        };
        (headline, TEXT, words::time(just_lapped?))
    };
    let detail = (!detail.is_empty()).then(|| text(detail, 20.0));
    Some(
        card()
            .pad(28.0, 10.0)
            .centered()
            .child(heading(headline, 42.0).color(color))
            .children(detail),
    )
}

/// From confirmed frames only.
fn verdict(stage: &Stage, seat: usize) -> (String, Color, String) {
    let state = &stage.confirmed;
    let detail = match state.car(seat).finish_ms() {
        _ if state.is_forfeit() => "by forfeit".to_owned(),
        finish_ms => finish_ms.map(words::time).unwrap_or_default(),
    };
    let (headline, color) = match state.winner() {
        _ if state.phase() == RacePhase::Abandoned || !is_decided(state) => {
            ("RACE ABANDONED".to_owned(), BAD)
        }
        _ if stage.solo => ("FINISH".to_owned(), ACCENT),
        None => ("DEAD HEAT".to_owned(), ACCENT),
        Some(winner) if stage.audience == Audience::Spectator => {
            return (format!("{} wins", stage.names[winner]), ACCENT, String::new());
        }
        Some(winner) if winner == seat => ("YOU WIN!".to_owned(), ACCENT),
        Some(_) => ("SECOND PLACE".to_owned(), TEXT),
    };
    (headline, color, detail)
}

fn control_hints(stage: &Stage, seat: usize, settings: &Settings, on_gamepad: bool) -> Element {
    use Action::*;
    let split = stage.view == View::Split;
    let keys = if split && seat == 1 { &settings.right_keys } else { &settings.left_keys };
    let on_gamepad = on_gamepad && !split;
    let label =
        |action| if on_gamepad { settings.gamepad.label(action) } else { keys.label(action) };
    let mut drive = [Accelerate, Left, Brake, Right].map(label).join(" ");
    if on_gamepad {
        drive = label(Accelerate) + " and stick";
    } else if !split && settings.right_keys == Settings::default().right_keys {
        drive += " or arrows";
    }
    let [drift, boost, fire, respawn] = [Handbrake, Boost, Fire, Respawn].map(label);
    let shoot = stage.rules.options().weapons.then_some((fire.as_str(), "shoot"));
    card()
        .gap(6.0)
        .centered()
        .child(key_hints([(drive.as_str(), "drive"), (&respawn, "back on the road")]))
        .child(key_hints(
            [(drift.as_str(), "drift, to charge boost"), (&boost, "boost")]
                .into_iter()
                .chain(shoot),
        ))
}
