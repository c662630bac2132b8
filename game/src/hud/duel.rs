//! A duel's score, how near the next point is, and who has taken it.

use bevy::prelude::*;
use slipframe_rules::{Duel, DuelPeriod, FRAMES_PER_SECOND};

use super::card::card;
use crate::stage::{Audience, Stage, View};
use crate::theme::{ACCENT, BAD, GOOD, LINE, MUTED, TEXT};
use crate::ui::{Element, column, heading, row, text};
use crate::words;

/// The lights in the rope. With level points, each player has half of them.
const LIGHTS: i64 = 10;
/// From this share of the distance on, the player behind is warned.
const WARNING_SHARE: f32 = 0.6;
/// A smaller gap puts nobody ahead.
const LEVEL_SHARE: f32 = 0.02;
const RULES_SHOW_MS: u32 = 4000;

/// What the point that is winding up will lead to, and whether that is the duel's end.
fn counted_point(stage: &Stage) -> Option<(Duel, bool)> {
    stage.point_taker().and(stage.rules.duel(&stage.confirmed)).map(Duel::after_point)
}

/// The points as a tug of war, and what the next is worth.
pub fn scoreboard(stage: &Stage) -> Option<Element> {
    let duel = counted_point(stage).map_or(stage.duel(), |(duel, _)| Some(duel))?;
    let points = duel.points();
    let first_seats_lights = LIGHTS / 2 + i64::from(points[0]) - i64::from(points[1]);
    let light = |index| {
        let seat = usize::from(index >= first_seats_lights);
        // The shapes that the cars carry.
        match row().fill(stage.paint(seat)) {
            light if seat == 0 => light.size(16.0, 16.0).round(8.0),
            light => row()
                .size(16.0, 16.0)
                .centered()
                .child(light.size(12.0, 12.0).turned(std::f32::consts::FRAC_PI_4)),
        }
    };
    let middle = row().size(2.0, 26.0).fill(TEXT);
    let rope = row().gap(5.0).picture().children((0..LIGHTS / 2).map(light)).child(middle);
    let figure = |seat: usize| {
        let figure = heading(points[seat].to_string(), 32.0).color(stage.paint(seat));
        row().centered().width(42.0).child(figure)
    };
    let rope = rope.children((LIGHTS / 2..LIGHTS).map(light));
    let score = row().gap(8.0).child(figure(0)).child(rope).child(figure(1));
    Some(card().pad(10.0, 4.0).centered().child(score).child(period(stage, &duel)))
}

fn period(stage: &Stage, duel: &Duel) -> Element {
    let seconds = duel.period_frames_left().unwrap_or(0).div_ceil(FRAMES_PER_SECOND);
    let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
    let (words, color) = match (duel.period(), duel.leader()) {
        (DuelPeriod::Open, _) => (tr!("duel-match-point-in", clock), MUTED),
        (DuelPeriod::MatchPoint, Some(seat)) => {
            let name = words::shortened(&stage.names[seat], 12);
            (tr!("duel-match-point", name, clock), ACCENT)
        }
        (DuelPeriod::MatchPoint, None) => (tr!("duel-sudden-death-in", clock), TEXT),
        (DuelPeriod::SuddenDeath, None) => (tr!("duel-sudden-death"), BAD),
        (DuelPeriod::SuddenDeath, Some(_)) => (tr!("duel-decided"), TEXT),
    };
    heading(words, 15.0).color(color)
}

/// The gap, as a share of the distance that takes a point.
pub fn gap(stage: &Stage, seat: usize) -> Option<Element> {
    let (duel, (leader, share)) = (stage.duel()?, stage.point_nearness()?);
    let (label, color) = match leader == seat {
        _ if share < LEVEL_SHARE => (tr!("hud-gap"), LINE),
        true => (tr!("duel-ahead"), GOOD),
        false => (tr!("duel-behind"), BAD),
    };
    let [gap_m, distance_m] = [share, 1.0].map(|share| share * duel.distance_mm() as f32 / 1000.0);
    let figures = heading(
        tr!("duel-gap", gap = words::decimal(gap_m, 0), distance = words::decimal(distance_m, 0)),
        20.0,
    );
    let line = row().spread().flowing().child(text(label, 14.0).muted()).child(figures);
    Some(
        column()
            .width(176.0)
            .gap(4.0)
            .child(line)
            .child(row().height(10.0).filled_to(share, color)),
    )
}

/// A headline, its colour and a line under it, for the player in `seat`.
pub fn news(stage: &Stage, seat: usize) -> Option<(String, Color, String)> {
    let (duel, (leader, share)) = (stage.duel()?, stage.point_nearness()?);
    if stage.state().clock_ms() < RULES_SHOW_MS && duel.rounds() == 0 {
        let rule = tr!("duel-rule", metres = duel.distance_mm() / 1000);
        return Some((tr!("duel-headline"), ACCENT, rule));
    }
    let is_losing = leader != seat && share > WARNING_SHARE && stage.point_taker().is_none();
    let warning = if duel.has_match_point(leader) {
        tr!("duel-losing-the-duel")
    } else {
        tr!("duel-losing-a-point")
    };
    (is_losing && stage.audience == Audience::Driver).then(|| (tr!("duel-keep-up"), BAD, warning))
}

pub fn point_banner(stage: &Stage) -> Option<Element> {
    let ((_, is_last), taker) = (counted_point(stage)?, stage.point_taker()?);
    let is_own = stage.audience == Audience::Driver && stage.view == View::Seat(taker);
    let headline = if is_own {
        tr!("duel-your-point")
    } else {
        tr!("duel-point-to", name = stage.names[taker])
    };
    let next = match is_last {
        _ if stage.is_apart() => tr!("duel-counts-later"),
        true => tr!("duel-decided"),
        false => tr!("duel-get-ready"),
    };
    let banner = card().pad(22.0, 8.0).centered().edge(2.0, stage.paint(taker));
    Some(banner.child(heading(headline, 34.0).color(stage.paint(taker))).child(text(next, 17.0)))
}
