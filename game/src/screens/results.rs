//! The results of a race, for players and spectators.

use bevy::prelude::*;
use slipframe_netcode::Outcome;
use slipframe_rules::FRAMES_PER_SECOND;

use super::pages::{remark, show_dialog};
use crate::navigation::{Navigator, Screen};
use crate::session::Summary;
use crate::session::offline::is_time_trial;
use crate::session::viewer::Viewer;
use crate::storage::MAX_NAME_CHARACTERS;
use crate::theme::{ACCENT, GOOD, LINE, ROW, SEATS, TEXT};
use crate::ui::{Element, Ui, column, heading, panel, row, text};
use crate::words;

/// A longer race shows its last laps.
const MAX_LAP_ROWS: usize = 10;

pub(super) fn replay_button(
    ui: &mut Ui,
    navigator: &mut Navigator,
    summary: &Summary,
    seat: usize,
) -> bool {
    let pressed = ui.button("Watch the replay");
    if pressed {
        navigator.open_with(Screen::Viewer, Viewer::new(&summary.result.replay, seat));
    }
    pressed
}

/// Shows the results beside the buttons that have been added, with a word on the other player.
pub(super) fn show(ui: &mut Ui, summary: &Summary, score: [u32; 2], status: Option<String>) {
    let result = &summary.result;
    let names =
        result.replay.players().each_ref().map(|name| words::shortened(name, MAX_NAME_CHARACTERS));
    let solo = is_time_trial(&result.replay);
    let title = match result.outcome {
        Outcome::Abandoned => "Race abandoned".to_owned(),
        _ if solo => "Time trial".to_owned(),
        Outcome::Finished { winner: None } => "A dead heat".to_owned(),
        Outcome::Finished { winner: Some(seat) } => format!("{} wins", names[seat]),
        Outcome::Forfeit { winner } => format!("{} wins by forfeit", names[winner]),
    };
    let good_news = summary.good_news.iter().map(|news| heading(news, 17.0).color(GOOD).wrap());
    let status = status.filter(|status| !result.notes.contains(status));
    let good_news = good_news.chain(status.map(|news| heading(news, 17.0).wrap()));
    let unverified =
        (!result.verified).then(|| "This race is unverified, so it sets no record.".to_owned());
    let notes = result
        .notes
        .iter()
        .cloned()
        .chain(unverified)
        .map(|note| remark(words::capitalized(&note)));
    let side = column()
        .width(290.0)
        .gap(12.0)
        .children((!solo).then(|| scoreboard(score)))
        .child(ui.rows())
        .children(good_news);
    let body = row()
        .gap(20.0)
        .align(AlignItems::Start)
        .child(table(summary, &names[..if solo { 1 } else { 2 }]).grow())
        .child(side);
    let rules = result.replay.game();
    let mut race =
        format!("{}, {}", rules.track().name(), words::count(rules.options().laps, "lap"));
    if summary.apart_frames > 0 {
        let tenths = (summary.apart_frames * 10).div_ceil(FRAMES_PER_SECOND);
        race += &format!(" · {}.{} s driven apart", tenths / 10, tenths % 10);
    }
    let race = text(race, 18.0).muted();
    show_dialog(
        ui,
        panel(&title)
            .width(if solo { 740.0 } else { 880.0 })
            .child(race)
            .child(body)
            .children(notes),
    );
}

fn scoreboard(score: [u32; 2]) -> Element {
    let wins = |seat: usize| heading(score[seat].to_string(), 44.0).color(SEATS[seat]);
    let figures = row().gap(14.0).child(wins(0)).child(heading(":", 32.0).muted()).child(wins(1));
    column()
        .centered()
        .pad(0.0, 8.0)
        .round(10.0)
        .fill(ROW)
        .child(text("RACES WON", 14.0).muted())
        .child(figures)
}

fn table(summary: &Summary, names: &[String]) -> Element {
    let line = |label: &str, cell: &dyn Fn(usize) -> Element| {
        let cells = (0..names.len()).map(|seat| {
            row()
                .grow()
                .clip()
                .style(|node| node.justify_content = JustifyContent::End)
                .child(cell(seat))
        });
        row().gap(8.0).child(text(label, 17.0).muted().width(76.0)).children(cells)
    };
    let (laps, state) = (&summary.lap_times_ms, &summary.result.state);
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
    let lap_rows = (count.saturating_sub(MAX_LAP_ROWS)..count)
        .map(|lap| line(&format!("Lap {}", lap + 1), &|seat| time(laps[seat].get(lap).copied())));
    column()
        .gap(7.0)
        .pad(20.0, 16.0)
        .round(10.0)
        .fill(ROW)
        .child(line("", &|seat| heading(&names[seat], 20.0).color(SEATS[seat])))
        .child(rule())
        .children(lap_rows)
        .child(rule())
        .child(line("Best lap", &|seat| time(state.car(seat).best_lap_ms())))
        .child(line("Total", &|seat| {
            heading(state.car(seat).finish_ms().map_or("No finish".to_owned(), words::time), 22.0)
        }))
}
