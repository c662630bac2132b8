//! The start lights, news of the race, and the finish. While a car is racing, all of it keeps to
//! the picture's edge, clear of the road ahead.

use bevy::prelude::*;
use slipframe_rules::{FRAMES_PER_SECOND, PlayerStatus, RacePhase};

use super::card::card;
use super::duel;
use super::pictures::Pictures;
use crate::controls::Layout;
use crate::cues::is_decided;
use crate::language::translate;
use crate::stage::{Audience, Stage, View};
use crate::storage::{Action, Button, Settings};
use crate::theme::{ACCENT, BAD, GOOD, LINE, TEXT};
use crate::ui::{Element, column, heading, key_hints, row, text};
use crate::words;

const GO_SHOWS_MS: u32 = 900;
const LAP_SHOWS_MS: u32 = 2000;

fn is_starting(stage: &Stage) -> bool {
    stage.state().clock_ms() < GO_SHOWS_MS && !stage.confirmed.is_over()
}

fn has_finished(stage: &Stage, seat: usize) -> bool {
    stage.confirmed.is_over() || stage.confirmed.car(seat).status() == PlayerStatus::Finished
}

pub fn start_lights(stage: &Stage) -> Option<Element> {
    let seconds = stage.state().countdown_frames().div_ceil(FRAMES_PER_SECOND);
    let light = |number: u32| {
        let color = match seconds {
            0 => GOOD,
            _ if seconds <= number => Color::srgb_u8(255, 64, 56),
            _ => LINE.darker(0.03),
        };
        row().size(40.0, 40.0).round(20.0).fill(color).picture()
    };
    let word = if seconds == 0 {
        heading(tr!("hud-go"), 42.0).color(GOOD)
    } else {
        heading(seconds.to_string(), 42.0)
    };
    let lights = row()
        .gap(10.0)
        .children([3, 2, 1].map(light))
        .child(row().centered().min_width(78.0).child(word));
    is_starting(stage).then(|| card().child(lights))
}

pub fn news(stage: &Stage, seat: usize) -> Option<Element> {
    let (state, car) = (stage.state(), stage.car(seat));
    let just_lapped =
        car.last_lap_ms().filter(|_| state.clock_ms() < car.lap_started_ms() + LAP_SHOWS_MS);
    let is_final_lap = car.laps_done() + 1 == u32::from(stage.rules.options().laps);
    let (headline, color, detail) = if has_finished(stage, seat)
        || car.status() == PlayerStatus::Finished
    {
        return None;
    } else if car.is_wrong_way() {
        (tr!("hud-wrong-way"), BAD, tr!("hud-turn-round"))
    } else if stage.rules.is_duel() {
        duel::news(stage, seat)?
    } else if let Some(frames) = stage.confirmed.time_limit_frames() {
        // In an outage the confirmed frames stand still, and the clock does not.
        let frames = frames.saturating_sub(state.frame().saturating_sub(stage.confirmed.frame()));
        let seconds = frames.div_ceil(FRAMES_PER_SECOND);
        (tr!("hud-time-to-finish", seconds), TEXT, tr!("hud-has-won", name = stage.names[1 - seat]))
    } else if is_final_lap {
        (tr!("hud-final-lap"), ACCENT, words::time(just_lapped?))
    } else {
        (
            tr!("hud-lap-number", lap = car.laps_done() + 1),
            TEXT,
            words::time(just_lapped.filter(|_| !stage.is_lesson)?),
        )
    };
    Some(card().child(heading(headline, 26.0).color(color)).child(text(detail, 17.0)))
}

pub fn finish(stage: &Stage, seat: usize, pictures: &mut Pictures) -> Option<Element> {
    let (headline, color, detail) = has_finished(stage, seat).then(|| verdict(stage, seat))?;
    let state = &stage.confirmed;
    let margin =
        match (state.car(seat).finish_ms(), state.car(1 - seat).finish_ms(), stage.trial.gap_ms) {
            (_, _, Some(gap_ms)) => Some(tr!("hud-gap-to-ghost", gap = words::gap(gap_ms))),
            (Some(own), Some(other), _) if own != other => {
                Some(tr!("won-by-margin", margin = words::margin(own.abs_diff(other))))
            }
            _ => None,
        };
    let details = row()
        .flowing()
        .gap(14.0)
        .child(text(detail, 22.0))
        .children(margin.map(|margin| text(margin, 22.0).muted()));
    let words = column().child(heading(headline, 44.0).color(color)).child(details);
    let medal = stage.trial.medal.map(|medal| pictures.medal(Some(medal), 92.0));
    let banner = row().gap(18.0).child(pictures.flag(88.0)).child(words).children(medal);
    Some(card().pad(22.0, 12.0).child(banner))
}

/// From confirmed frames only.
fn verdict(stage: &Stage, seat: usize) -> (String, Color, String) {
    let state = &stage.confirmed;
    let detail = match state.car(seat).finish_ms() {
        _ if state.is_forfeit() => tr!("won-by-forfeit"),
        Some(finish_ms) => words::time(finish_ms),
        None => {
            stage.rules.duel(state).map(|it| words::score(it.points(), seat)).unwrap_or_default()
        }
    };
    let (headline, color) = match state.winner() {
        _ if state.phase() == RacePhase::Abandoned || !is_decided(state) => {
            (tr!("hud-abandoned"), BAD)
        }
        _ if stage.solo => (tr!("hud-finish"), ACCENT),
        None => (tr!("hud-dead-heat"), ACCENT),
        Some(winner) if stage.audience == Audience::Spectator => {
            return (tr!("wins", name = stage.names[winner]), ACCENT, String::new());
        }
        Some(winner) if winner == seat => (tr!("hud-you-win"), ACCENT),
        Some(_) if stage.rules.is_duel() => (tr!("hud-you-lose"), TEXT),
        Some(_) => (tr!("hud-second-place"), TEXT),
    };
    (headline, color, detail)
}

pub fn control_hints(
    stage: &Stage,
    seat: usize,
    settings: &Settings,
    layout: &Layout,
    on_gamepad: bool,
) -> Option<Element> {
    use Action::*;
    if !is_starting(stage) || stage.audience != Audience::Driver || stage.is_lesson {
        return None;
    }
    let split = stage.view == View::Split;
    let keys = if split && seat == 1 { &settings.right_keys } else { &settings.left_keys };
    let on_gamepad = on_gamepad && !split;
    let label = |action| {
        translate(&if on_gamepad {
            settings.gamepad.label(action)
        } else {
            layout.label_for(keys, action)
        })
    };
    let driving_keys = [Accelerate, Left, Brake, Right].map(label).join(" ");
    let arrows_drive = [Accelerate, Left, Brake, Right].map(|it| settings.right_keys.get(it))
        == [KeyCode::ArrowUp, KeyCode::ArrowLeft, KeyCode::ArrowDown, KeyCode::ArrowRight]
            .map(Some);
    let drive = if on_gamepad {
        tr!("hud-button-and-stick", button = label(Accelerate))
    } else if !split && arrows_drive {
        tr!("hud-keys-or-arrows", keys = driving_keys)
    } else {
        driving_keys
    };
    let shoot = stage.rules.options().weapons.then(|| (label(Fire), tr!("hint-shoot")));
    let restart =
        if on_gamepad { "Select".to_owned() } else { translate(&settings.restart_key().label()) };
    let again = stage.solo.then(|| (restart, tr!("hint-restart")));
    let moving = [(drive, tr!("hint-drive")), (label(Respawn), tr!("hint-respawn"))];
    let racing = [(label(Handbrake), tr!("hint-drift")), (label(Boost), tr!("hint-boost"))];
    let racing = racing.into_iter().chain(shoot).chain(again);
    Some(card().gap(6.0).child(key_hints(moving).centered()).child(key_hints(racing).centered()))
}
