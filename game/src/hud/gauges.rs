//! The corners of the HUD.

use bevy::prelude::*;

use super::card::card;
use crate::motion::{FRAME_S, number};
use crate::scene::Poses;
use crate::stage::{Audience, Stage, View};
use crate::theme::{ACCENT, BAD, BOOST, GOOD, LINE, MUTED, SEATS, TEXT};
use crate::ui::{Element, column, heading, row, text};
use crate::words;

const KMH_PER_MPS: f32 = 3.6;

fn line(label: &str, value: Element) -> Element {
    row().spread().gap(14.0).child(text(label, 14.0).muted()).child(value)
}

/// Position, lap, and the gap to the other car or the ghost.
pub fn standing(stage: &Stage, poses: &Poses, seat: usize) -> Element {
    let (state, laps) = (stage.state(), u32::from(stage.rules.options().laps));
    let leads = state.position(seat) == 1;
    let is_guess = poses.cars[1 - seat].is_guess;
    let (place, suffix, color) = match leads {
        _ if is_guess => ("?", "", MUTED),
        true => ("1", "st", ACCENT),
        false => ("2", "nd", TEXT),
    };
    let position = row()
        .width(62.0)
        .align(AlignItems::Start)
        .child(heading(place, 56.0).color(color))
        .child(heading(suffix, 20.0).color(color).pad(0.0, 9.0));
    let lap = column()
        .child(text("LAP", 14.0).muted())
        .child(heading(format!("{}/{laps}", (stage.car(seat).laps_done() + 1).min(laps)), 32.0));
    let top = row().spread().gap(16.0).children((!stage.solo).then_some(position)).child(lap);

    let gap_ms = i64::from(state.gap_ms()) * if leads { -1 } else { 1 };
    let gap =
        if stage.solo { stage.ghost_gap_ms.map(|ms| ("GHOST", ms)) } else { Some(("GAP", gap_ms)) };
    let gap = gap.map(|(label, ms)| {
        let color = if ms > 0 { BAD } else { GOOD };
        let (gap, color) =
            if is_guess { (words::optional_time(None), MUTED) } else { (words::gap(ms), color) };
        line(label, heading(gap, 20.0).color(color))
    });
    let named = stage.audience == Audience::Spectator || stage.view == View::Split;
    let name = named.then(|| heading(&stage.names[seat], 16.0).color(SEATS[seat]));
    card().children(name).child(top).children(gap)
}

pub fn times(stage: &Stage, seat: usize) -> Element {
    let car = stage.car(seat);
    let race_ms = car.finish_ms().unwrap_or(stage.state().clock_ms());
    let lap_ms = car.finish_ms().is_none().then(|| race_ms.saturating_sub(car.lap_started_ms()));
    let time = |ms| heading(words::optional_time(ms), 17.0);
    card()
        .width(164.0)
        .gap(1.0)
        .child(heading(words::time(race_ms), 31.0))
        .child(line("LAP", time(lap_ms)))
        .child(line("LAST", time(car.last_lap_ms())))
        .child(line("BEST", time(car.best_lap_ms()).color(ACCENT)))
}

/// Speed, boost, and the gun if there is one.
pub fn dashboard(stage: &Stage, seat: usize) -> Element {
    let car = stage.car(seat);
    let speed = heading(format!("{:.0}", number(car.speed()) * KMH_PER_MPS), 50.0)
        .color(if car.is_boosting() { BOOST } else { TEXT });
    let speed = row()
        .gap(6.0)
        .align(AlignItems::End)
        .style(|node| node.justify_content = JustifyContent::End)
        .child(speed);
    let source = if number(car.drift()) > 0.5 {
        "drift"
    } else if number(car.slipstream()) > 0.3 {
        "slipstream"
    } else {
        ""
    };
    let gun = stage.rules.options().weapons.then(|| match car.reload_frames() {
        0 => line("SHOT", heading("ready", 14.0).color(ACCENT)),
        frames => line(
            "SHOT",
            heading(format!("{:.1} s", frames as f32 * FRAME_S), 14.0).color(LINE.lighter(0.2)),
        ),
    });
    card()
        .width(164.0)
        .gap(4.0)
        .child(speed.child(text("km/h", 15.0).muted().pad(0.0, 9.0)))
        .child(row().height(10.0).filled_to(number(car.boost_charge()), BOOST))
        .child(line("BOOST", heading(source, 14.0).color(BOOST)))
        .children(gun)
}
