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

fn line(label: String, value: Element) -> Element {
    row().spread().gap(14.0).child(text(label, 14.0).muted()).child(value)
}

/// How this race stands, and the series.
pub fn standing(stage: &Stage, poses: &Poses, seat: usize) -> Element {
    let named = stage.audience == Audience::Spectator || stage.view == View::Split;
    let name = named.then(|| heading(&stage.names[seat], 16.0).unbroken().color(stage.paint(seat)));
    let series = stage.series_score.as_ref().map(|(name, wins)| {
        let figure = |seat: usize| heading(wins[seat].to_string(), 17.0).color(stage.paint(seat));
        let colon = text(":", 17.0).muted();
        line(name.to_uppercase(), row().gap(4.0).children([figure(seat), colon, figure(1 - seat)]))
    });
    let race = duel::gap(stage, seat).unwrap_or_else(|| place(stage, poses, seat));
    card().children(name).child(race).children(series).children(sectors(stage))
}

/// Position, lap, and the gap to the other car or the ghost.
fn place(stage: &Stage, poses: &Poses, seat: usize) -> Element {
    let (state, laps) = (stage.state(), u32::from(stage.rules.options().laps));
    let leads = state.position(seat) == 1;
    let is_guess = poses.cars[1 - seat].is_guess;
    let (place, color) = if leads { (1, ACCENT) } else { (2, TEXT) };
    let (place, suffix, color) = match is_guess {
        true => ("?".to_owned(), String::new(), MUTED),
        false => (place.to_string(), tr!("hud-place-ending", place), color),
    };
    let scale = if stage.view == View::Split { 0.68 } else { 1.0 };
    let position = row()
        .min_width(62.0 * scale)
        .align(AlignItems::Start)
        .child(heading(place, 56.0 * scale).color(color))
        .child(heading(suffix, 20.0 * scale).color(color).pad(0.0, 9.0 * scale));
    let lap = column().child(text(tr!("hud-lap"), 14.0).muted()).child(heading(
        format!("{}/{laps}", (stage.car(seat).laps_done() + 1).min(laps)),
        32.0 * scale,
    ));
    let top = row().spread().gap(16.0).children((!stage.solo).then_some(position)).child(lap);

    let gap_ms = i64::from(state.gap_ms()) * if leads { -1 } else { 1 };
    let gap = if stage.solo {
        stage.trial.gap_ms.map(|ms| (tr!("hud-ghost"), ms))
    } else {
        Some((tr!("hud-gap"), gap_ms))
    };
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
        .min_width(176.0)
        .gap(1.0)
        .child(heading(words::time(race_ms), 31.0))
        .child(line(tr!("hud-this-lap"), time(lap_ms)))
        .child(line(tr!("hud-last-lap"), time(car.last_lap_ms())))
        .child(line(tr!("hud-best-lap"), time(car.best_lap_ms()).color(ACCENT)))
        .children(
            stage.solo.then(|| line(tr!("hud-record"), time(stage.trial.record_ms).color(GOOD))),
        )
}

/// Speed, boost, and the gun if there is one.
pub fn dashboard(stage: &Stage, seat: usize) -> Element {
    let (car, split) = (stage.car(seat), stage.view == View::Split);
    let speed = heading(
        format!("{:.0}", number(car.speed()) * KMH_PER_MPS),
        if split { 30.0 } else { 50.0 },
    )
    .color(if car.is_boosting() { BOOST } else { TEXT });
    let speed = row().gap(6.0).align(AlignItems::End).at_end().child(speed);
    let source = if number(car.drift()) > 0.5 {
        tr!("hud-boost-from-drift")
    } else if number(car.tow()) > 0.3 {
        tr!("hud-boost-from-catch-up")
    } else if number(car.slipstream()) > 0.3 {
        tr!("hud-boost-from-slipstream")
    } else {
        String::new()
    };
    let gun = stage.rules.options().weapons.then(|| match car.reload_frames() {
        0 => line(tr!("hud-shot"), heading(tr!("hud-shot-ready"), 14.0).color(ACCENT)),
        frames => line(
            tr!("hud-shot"),
            heading(tr!("unit-seconds", number = words::decimal(frames as f32 * FRAME_S, 1)), 14.0)
                .color(LINE.lighter(0.2)),
        ),
    });
    card()
        .min_width(if split { 128.0 } else { 164.0 })
        .gap(4.0)
        .child(speed.child(
            text(tr!("hud-speed-unit"), 15.0).muted().pad(0.0, if split { 4.0 } else { 9.0 }),
        ))
        .child(row().height(10.0).filled_to(number(car.boost_charge()), BOOST))
        .children((!split).then(|| line(tr!("hud-boost"), heading(source, 14.0).color(BOOST))))
        .children(gun)
}
