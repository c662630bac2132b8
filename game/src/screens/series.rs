//! A series on the screen: choosing one, its standings, and its trophy.

use std::ops::Range;

use bevy::prelude::*;
use slipframe_rules::Track;

use super::pages::inset;
use super::track_grid::TrackGrid;
use crate::hud::Pictures;
use crate::medals::Medal;
use crate::series::{
    Cup, Format, Plan, Rotation, Round, Series, UNFINISHED_MARGIN_MS, WonBy, built_in_tracks,
    step_between,
};
use crate::session::Summary;
use crate::storage::Rival;
use crate::theme::{ACCENT, MUTED, paint};
use crate::ui::{Element, Ui, heading, row, text};
use crate::words;

/// A longer series shows its last races.
const MAX_ROUND_ROWS: usize = 7;

/// Returns whether the player changed something.
pub(super) fn plan_rows(ui: &mut Ui, plan: &mut Plan) -> bool {
    let changed = ui.choice(tr!("play-for"), &mut plan.format, &Format::ALL, Format::name);
    changed
        | (plan.cup().is_none()
            && ui.choice(tr!("after-a-race"), &mut plan.rotation, &Rotation::ALL, Rotation::name))
}

/// What the button that starts the next race says.
pub(super) fn onward(series: &Series) -> String {
    match series.plan {
        _ if series.is_over() => tr!("series-play-it-again"),
        plan if plan == Plan::default() => tr!("series-rematch"),
        _ => tr!("series-next-race"),
    }
}

/// Shows the next track, which one of `own_seats` may have the pick of. Returns the way it is moved.
pub(super) fn next_track_row(
    ui: &mut Ui,
    grid: &mut TrackGrid,
    series: &Series,
    next: &Track,
    own_seats: Range<usize>,
) -> i32 {
    let name = words::track(next.name(), 19);
    if series.picker().is_some_and(|seat| own_seats.contains(&seat)) {
        let picked = grid.row(ui, tr!("series-loser-picks"), next, (&built_in_tracks(), false));
        return picked.map_or(0, |picked| step_between(next, &picked));
    }
    if series.plan != Plan::default() {
        ui.fact(tr!("track"), &name);
    }
    0
}

/// The metal of the trophy for beating a rival.
pub(super) fn grade(rival: Rival) -> Medal {
    match rival {
        Rival::Easy => Medal::Bronze,
        Rival::Medium => Medal::Silver,
        Rival::Hard | Rival::Split | Rival::Online => Medal::Gold,
    }
}

/// Nothing for single races.
pub(super) fn standings(
    series: &Series,
    last: &Summary,
    rival: Rival,
    pictures: &mut Pictures,
) -> Option<Element> {
    let format = Some(series.plan.format).filter(|format| *format != Format::Open)?;
    let (names, paints) = (last.names(), last.result.replay.game().cars().map(paint));
    let line = |track: &str, result: Element| {
        row().spread().child(text(words::track(track, 14), 16.0)).child(result)
    };
    let played = |round: &Round| {
        let result = round.winner.map_or(text(tr!("series-dead-heat"), 15.0), |seat| {
            let name = words::shortened(&names[seat], 10);
            let how = match round.won_by {
                WonBy::Forfeit => tr!("won-by-forfeit"),
                WonBy::Points(points) => words::score(points, seat),
                WonBy::Time if round.margin_ms >= UNFINISHED_MARGIN_MS => tr!("won-by-far"),
                WonBy::Time => tr!("won-by-margin", margin = words::margin(round.margin_ms)),
            };
            heading(tr!("series-round-winner", name, how), 15.0).at_end().color(paints[seat])
        });
        line(&round.track, result)
    };
    let played = series.rounds.iter().rev().take(MAX_ROUND_ROWS).rev().map(played);
    let to_come = series.plan.cup().into_iter().flat_map(Cup::tracks).skip(series.rounds.len());
    let to_come =
        to_come.map(|track| line(track.name(), text(tr!("series-to-come"), 15.0).muted()));

    let wins = series.wins();
    let figure = |seat: usize| heading(wins[seat].to_string(), 44.0).color(paints[seat]);
    let score = row()
        .centered()
        .gap(14.0)
        .child(figure(0))
        .child(heading(":", 32.0).muted())
        .child(figure(1));
    let (headline, color) = match series.champion() {
        Some(seat) if wins[0] == wins[1] => {
            (tr!("series-wins-on-time", name = names[seat]), ACCENT)
        }
        Some(seat) => (tr!("series-takes-trophy", name = names[seat]), ACCENT),
        None if series.is_over() => (tr!("series-level"), ACCENT),
        None => (tr!("series-after-race", race = series.rounds.len()), MUTED),
    };
    // A bot's win puts nothing on the shelf.
    let is_bot = |seat: &usize| *seat == 1 && rival <= Rival::Hard;
    let trophy = series
        .champion()
        .map(|seat| pictures.trophy((!is_bot(&seat)).then(|| grade(rival)), 150.0));
    Some(
        inset()
            .child(row().centered().child(text(format.name().to_uppercase(), 14.0).muted()))
            .child(row().centered().children(trophy))
            .child(score)
            .child(heading(headline, 18.0).color(color).wrap().centered())
            .children(played)
            .children(to_come),
    )
}
