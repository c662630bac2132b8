//! The corners of the HUD.

use bevy::prelude::*;

use super::card::card;
use super::duel;
use crate::motion::{FRAME_S, number};
use crate::scene::Poses;
use crate::stage::{Audience, Stage, View};
use crate::theme::{ACCENT, BAD, BOOST, GOOD, LINE, MUTED, ROW, TEXT};
use crate::ui::{Element, column, heading, row, text};
use crate::words;

const KMH_PER_MPS: f32 = 3.6;

fn line(label: &str, value: Element) -> Element {
    row().spread().gap(14.0).child(text(label, 14.0).muted()).child(value)
}

/// How this race stands, and the series.
pub fn standing(stage: &Stage, poses: &Poses, seat: usize) -> Element {
    let named = stage.audience == Audience::Spectator || stage.view == View::Split;
    let name = named.then(|| heading(&stage.names[seat], 16.0).color(stage.paint(seat)));
    let series = stage.series_score.as_ref().map(|(name, wins)| {
        let figure = |seat: usize| heading(wins[seat].to_string(), 17.0).color(stage.paint(seat));
        let colon = text(":", 17.0).muted();
        line(&name.to_uppercase(), row().gap(4.0).children([figure(seat), colon, figure(1 - seat)]))
    });
    let race = duel::gap(stage, seat).unwrap_or_else(|| place(stage, poses, seat));
    card().children(name).child(race).children(series).children(sectors(stage))
}

/// Position, lap, and the gap to the other car or the ghost.
fn place(stage: &Stage, poses: &Poses, seat: usize) -> Element {
    let (state, laps) = (stage.state(), u32::from(stage.rules.options().laps));
    let leads = state.position(seat) == 1;
    let is_guess = poses.cars[1 - seat].is_guess;
    let (place, suffix, color) = match leads {
        _ if is_guess => ("?", "", MUTED),
        true => ("1", "st", ACCENT),
        false => ("2", "nd", TEXT),
    };
    let scale = if stage.view == View::Split { 0.68 } else { 1.0 };
    let position = row()
        .width(62.0 * scale)
        .align(AlignItems::Start)
        .child(heading(place, 56.0 * scale).color(color))
        .child(heading(suffix, 20.0 * scale).color(color).pad(0.0, 9.0 * scale));
    let lap = column().child(text("LAP", 14.0).muted()).child(heading(
        format!("{}/{laps}", (stage.car(seat).laps_done() + 1).min(laps)),
        32.0 * scale,
    ));
    let top = row().spread().gap(16.0).children((!stage.solo).then_some(position)).child(lap);

    let gap_ms = i64::from(state.gap_ms()) * if leads { -1 } else { 1 };
    let gap =
        if stage.solo { stage.trial.gap_ms.map(|ms| ("GHOST", ms)) } else { Some(("GAP", gap_ms)) };
    let gap = gap.map(|(label, ms)| {
        let (gap, color) = if is_guess {
            (words::optional_time(None), MUTED)
        } else {
            (words::gap(ms), gap_color(ms))
        };
        line(label, heading(gap, 20.0).color(color))
    });
    column().child(top).children(gap)
}

fn gap_color(ms: i64) -> Color {
    if ms > 0 { BAD } else { GOOD }
}

/// What each sector has gained or lost against the ghost.
fn sectors(stage: &Stage) -> Option<Element> {
    let sector = |index: usize| {
        let gap = stage.trial.sector_gaps_ms.get(index);
        let figure = gap.map_or(text("–", 14.0).muted(), |ms| {
            heading(words::gap(*ms), 14.0).color(gap_color(*ms))
        });
        row().centered().size(52.0, 22.0).round(4.0).fill(ROW).child(figure)
    };
    let name = text(stage.trial.ghost_name.as_ref()?, 14.0).muted();
    let boxes = row().gap(3.0).children((0..stage.car(0).sector_times_ms().len()).map(sector));
    Some(column().gap(3.0).pad(0.0, 4.0).child(name).child(boxes))
}

pub fn times(stage: &Stage, seat: usize) -> Element {
    let car = stage.car(seat);
    let race_ms = car.finish_ms().unwrap_or(stage.state().clock_ms());
    let lap_ms = car.finish_ms().is_none().then(|| race_ms.saturating_sub(car.lap_started_ms()));
    let time = |ms| heading(words::optional_time(ms), 17.0);
    card()
        .width(176.0)
        .gap(1.0)
        .child(heading(words::time(race_ms), 31.0))
        .child(line("LAP", time(lap_ms)))
        .child(line("LAST", time(car.last_lap_ms())))
        .child(line("BEST", time(car.best_lap_ms()).color(ACCENT)))
        .children(stage.solo.then(|| line("RECORD", time(stage.trial.record_ms).color(GOOD))))
}

/// Speed, boost, and the gun if there is one.
pub fn dashboard(stage: &Stage, seat: usize) -> Element {
    let (car, split) = (stage.car(seat), stage.view == View::Split);
    let speed = heading(
        format!("{:.0}", number(car.speed()) * KMH_PER_MPS),
        if split { 30.0 } else { 50.0 },
    )
    .color(if car.is_boosting() { BOOST } else { TEXT });
    let speed = row()
        .gap(6.0)
        .align(AlignItems::End)
        .style(|node| node.justify_content = JustifyContent::End)
        .child(speed);
    let source = if number(car.drift()) > 0.5 {
        "drift"
    } else if number(car.tow()) > 0.3 {
        "catch-up"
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
        .width(if split { 128.0 } else { 164.0 })
        .gap(4.0)
        .child(speed.child(text("km/h", 15.0).muted().pad(0.0, if split { 4.0 } else { 9.0 })))
        .child(row().height(10.0).filled_to(number(car.boost_charge()), BOOST))
        .children((!split).then(|| line("BOOST", heading(source, 14.0).color(BOOST))))
        .children(gun)
}
