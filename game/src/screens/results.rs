//! The results of a race, for players and spectators.

use bevy::prelude::*;
use slipframe_netcode::racing::time_trial::is_time_trial;
use slipframe_rollback::Outcome;
use slipframe_rules::FRAMES_PER_SECOND;

use super::pages::{COLUMN_WIDTH, WIDE_PAGE, columns, inset, remark, show_dialog};
use crate::language::{Message, translate};
use crate::navigation::{Navigator, Screen};
use crate::session::Summary;
use crate::session::viewer::Viewer;
use crate::theme::{ACCENT, GOOD, LINE, ROW, TEXT, paint};
use crate::ui::{Element, Ui, column, heading, panel, row, text};
use crate::words;

/// A longer race shows its last laps.
const MAX_LAP_ROWS: usize = 9;

pub(super) fn replay_button(
    ui: &mut Ui,
    navigator: &mut Navigator,
    summary: &Summary,
    seat: usize,
) -> bool {
    let pressed = ui.button(tr!("results-watch-the-replay"));
    if pressed {
        navigator.open_with(
            Screen::Viewer,
            Viewer::new(&summary.result.replay, seat)
                .with_incidents_beside(summary.result.replay_path.as_deref()),
        );
    }
    pressed
}

/// Shows the results and `standings` beside the buttons that have been added, with a word on the
/// other player.
pub(super) fn show(ui: &mut Ui, summary: &Summary, standings: Element, status: Option<Message>) {
    let result = &summary.result;
    let names = summary.names();
    let solo = is_time_trial(&result.replay);
    let title = match result.outcome {
        Outcome::Abandoned => tr!("results-race-abandoned"),
        _ if solo => tr!("time-trial"),
        Outcome::Finished { winner: None } => tr!("results-a-dead-heat"),
        Outcome::Finished { winner: Some(seat) } => {
            let finishes = result.state.car(0).finish_ms().zip(result.state.car(1).finish_ms());
            let name = &names[seat];
            if let Some(duel) = result.replay.game().duel(&result.state) {
                tr!("results-wins-on-points", name, score = words::score(duel.points(), seat))
            } else if let Some((one, other)) = finishes {
                tr!("results-wins-by-margin", name, margin = words::margin(one.abs_diff(other)))
            } else {
                tr!("wins", name)
            }
        }
        Outcome::Forfeit { winner } => tr!("results-wins-by-forfeit", name = names[winner]),
    };
    let good_news = summary.good_news.iter().map(|news| heading(news, 17.0).color(GOOD).wrap());
    let status = status.filter(|status| !result.notes.contains(status));
    let good_news = good_news.chain(status.map(|news| heading(news, 17.0).wrap()));
    let unverified = (!result.verified).then(|| message!("results-unverified"));
    let notes = result
        .notes
        .iter()
        .cloned()
        .chain(unverified)
        .map(|note| remark(words::capitalized(&translate(&note))));
    let side = column().width(COLUMN_WIDTH - 30.0).gap(12.0).child(ui.rows()).children(good_news);
    let laps = table(summary, &names[..if solo { 1 } else { 2 }]).grow_from(380.0);
    let standings = result.replay.taken_over_at().map_or(standings, |frame| {
        let time = heading(words::time_of_frame(frame), 36.0);
        inset().centered().child(text(tr!("results-taken-over-at"), 14.0).muted()).child(time)
    });
    let body = columns([laps, standings.width(330.0), side]);
    let rules = result.replay.game();
    let mut race = words::race(rules);
    if summary.apart_frames > 0 {
        let tenths = (summary.apart_frames * 10).div_ceil(FRAMES_PER_SECOND);
        let seconds = words::decimal(f64::from(tenths) / 10.0, 1);
        race = tr!("results-driven-apart", race, seconds);
    }
    let race = text(race, 18.0).muted();
    show_dialog(ui, panel(&title).width(WIDE_PAGE).child(race).child(body).children(notes));
}

pub(super) fn scoreboard(summary: &Summary, score: [u32; 2]) -> Element {
    let cars = summary.result.replay.game().cars();
    let wins = |seat: usize| heading(score[seat].to_string(), 44.0).color(paint(cars[seat]));
    let figures = row().gap(14.0).child(wins(0)).child(heading(":", 32.0).muted()).child(wins(1));
    inset().centered().child(text(tr!("results-races-won"), 14.0).muted()).child(figures)
}

fn table(summary: &Summary, names: &[String]) -> Element {
    let line = |label: String, cell: &dyn Fn(usize) -> Element| {
        let cells = (0..names.len()).map(|seat| row().grow().at_end().child(cell(seat)));
        row().gap(8.0).child(text(label, 17.0).muted().width(86.0)).children(cells)
    };
    let (laps, state) = (&summary.lap_times_ms, &summary.result.state);
    let cars = summary.result.replay.game().cars();
    let fastest = laps.iter().flatten().min().copied();
    let time = |ms: Option<u32>| {
        text(words::optional_time(ms), 19.0).color(if ms.is_some() && ms == fastest {
            ACCENT
        } else {
            TEXT
        })
    };
    let rule = || row().height(1.0).fill(LINE);
    let count = laps.iter().map(Vec::len).max().unwrap_or(0).max(1);
    let lap_rows = (count.saturating_sub(MAX_LAP_ROWS)..count).map(|lap| {
        line(tr!("results-lap", lap = lap + 1), &|seat| time(laps[seat].get(lap).copied()))
    });
    let table = column()
        .gap(7.0)
        .pad(20.0, 16.0)
        .round(10.0)
        .fill(ROW)
        .child(line(String::new(), &|seat| {
            heading(&names[seat], 20.0).wrap().at_end().color(paint(cars[seat]))
        }))
        .child(line(tr!("car"), &|seat| text(words::car(cars[seat].model), 17.0)))
        .child(rule());
    if let Some(duel) = summary.result.replay.game().duel(state) {
        let points =
            line(tr!("results-points"), &|seat| heading(duel.points()[seat].to_string(), 44.0));
        let time =
            text(tr!("results-duel-length", time = words::time(state.clock_ms())), 17.0).muted();
        return table.child(points).child(rule()).child(time);
    }
    table
        .children(lap_rows)
        .child(rule())
        .child(line(tr!("best-lap"), &|seat| time(state.car(seat).best_lap_ms())))
        .child(line(tr!("results-total"), &|seat| {
            heading(state.car(seat).finish_ms().map_or(tr!("results-no-finish"), words::time), 22.0)
        }))
}
