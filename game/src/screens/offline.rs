//! Pausing, restarting and ending a race on this machine.

use bevy::prelude::*;

use super::pages::{MENU_WIDTH, drawing, inset, remark, show_dialog};
use super::records::medal_times;
use super::track_grid::TrackGrid;
use super::{lesson, results, series, takeover, waiting};
use crate::controls::Layout;
use crate::hud::{Pictures, metal};
use crate::language::translate;
use crate::navigation::{Navigator, Screen};
use crate::series::step_track;
use crate::session::offline::{Mode, Offline};
use crate::session::online::Online;
use crate::session::{Summary, held_medal};
use crate::storage::{Records, Settings};
use crate::theme::{BAD, GOOD};
use crate::ui::{Element, Hotkey, Shortcut, Ui, heading, panel, row, text};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::OfflineRace, race_screen));
}

fn race_screen(
    mut navigator: Navigator,
    mut ui: ResMut<Ui>,
    mut offline: ResMut<Offline>,
    (mut pictures, mut grid): (Pictures, ResMut<TrackGrid>),
    (settings, layout, records): (Res<Settings>, Res<Layout>, Res<Records>),
    online: Option<Res<Online>>,
) {
    if let Some(online) = online {
        waiting::show_wait(&mut ui, &online);
    }
    // The key that began a test drive ends it, unless it is one of the player's driving keys.
    if navigator.is_open(Screen::Editor)
        && !ui.pressed_key().is_some_and(|key| settings.drives_with(key))
        && ui.take_letter(Shortcut::Letter('t'))
    {
        navigator.back();
    }
    if let Some(ended) = offline.lesson().filter(|lesson| lesson.skill().is_none()).copied() {
        offline.paused = true;
        if lesson::last_page(&mut ui, &ended) {
            navigator.back();
        }
    } else if offline.summary.as_ref().is_some_and(Summary::is_due) {
        results_page(&mut ui, &mut navigator, &mut offline, &records, (&mut pictures, &mut grid));
    } else if offline.paused {
        pause_page(&mut ui, &mut navigator, &mut offline);
    } else {
        offline.paused = offline.summary.is_none() && ui.take_pause();
        let is_pressed =
            ui.take_fresh_shortcut(Hotkey::At(settings.restart_key()), GamepadButton::Select);
        if let Some(lesson) = offline.lesson() {
            if is_pressed {
                lesson.skip();
            }
            lesson::show(&mut ui, lesson, &settings, &layout);
        } else if is_pressed && (offline.mode == Mode::TimeTrial || offline.taken_over.is_some()) {
            offline.restart();
        } else if offline.is_waiting() {
            takeover::show_start(&mut ui, &settings, &layout);
        }
    }
}

fn pause_page(ui: &mut Ui, navigator: &mut Navigator, offline: &mut Offline) {
    ui.page("paused");
    offline.paused = !ui.back(tr!("offline-resume"));
    // A result stands: it can be neither taken back nor lost.
    let is_decided = offline.is_decided();
    if ui.button(if is_decided { tr!("end-the-race") } else { tr!("offline-restart") }) {
        if is_decided { offline.end_race() } else { offline.restart() }
    }
    if ui.button(tr!("settings")) {
        navigator.open(Screen::Settings);
    }
    if !is_decided {
        back_to_replay_button(ui, navigator, offline);
    }
    if !is_decided && ui.button(tr!("offline-leave-the-race")) {
        navigator.back();
    }
    let page = panel(tr!("offline-paused")).width(MENU_WIDTH - 100.0).child(ui.rows());
    show_dialog(ui, page);
}

fn back_to_replay_button(ui: &mut Ui, navigator: &mut Navigator, offline: &Offline) {
    if let Some(taken_over) = &offline.taken_over
        && ui.button(tr!("offline-choose-another-moment"))
    {
        let mut viewer = taken_over.viewer.clone();
        (viewer.paused, viewer.is_in_menu) = (true, false);
        navigator.move_to(Screen::Viewer, viewer);
    }
}

fn results_page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    offline: &mut Offline,
    records: &Records,
    (pictures, grid): (&mut Pictures, &mut TrackGrid),
) {
    let (Some(summary), rival) = (&offline.summary, offline.mode.rival()) else { return };
    ui.page("results");
    let rival = rival.filter(|_| offline.taken_over.is_none());
    let restart = ui.button(rival.map_or(tr!("try-again"), |_| series::onward(&offline.series)));
    let is_for_trophy = offline.series.plan.cup().is_some() && offline.mode != Mode::SplitScreen;
    let wants_catch_up = rival.is_some()
        && !is_for_trophy
        && summary.is_one_sided()
        && ui.button_with(tr!("with-catch-up"), tr!("for-a-closer-race"));
    let step = series::next_track_row(
        ui,
        grid,
        &offline.series,
        offline.next_track(),
        offline.mode.drivers(),
    );
    let taken_over = offline.taken_over.as_ref();
    results::replay_button(ui, navigator, summary, taken_over.and_then(|it| it.seat).unwrap_or(0));
    back_to_replay_button(ui, navigator, offline);
    if ui.back(if navigator.is_open(Screen::Editor) {
        tr!("offline-back-to-the-editor")
    } else {
        tr!("back-to-the-menu")
    }) {
        navigator.back();
    }
    let standings = match rival {
        Some(rival) => series::standings(&offline.series, summary, rival, pictures)
            .unwrap_or_else(|| results::scoreboard(summary, offline.series.wins())),
        None => trial_standings(summary, records, pictures),
    };
    let asking = offline.league.as_ref().map(|_| message!("asking-the-league"));
    results::show(ui, summary, standings, offline.league_news.clone().or(asking));
    if step != 0 {
        offline.pick_track(step_track(offline.next_track(), step));
    }
    if wants_catch_up {
        offline.turn_on_catch_up();
    }
    if restart || wants_catch_up {
        offline.restart();
    }
}

/// The medal, and the margins to the ghost and the record.
fn trial_standings(summary: &Summary, records: &Records, pictures: &mut Pictures) -> Element {
    let (trial, rules) = (&summary.trial, summary.result.replay.game());
    let medal = summary.medal.map(|(medal, is_new)| {
        let words = if is_new {
            tr!("results-medal-won", medal = medal.full_name())
        } else {
            translate(&medal.full_name())
        };
        inset()
            .centered()
            .child(pictures.medal(Some(medal), 120.0))
            .child(heading(words, 22.0).color(metal(Some(medal))))
    });
    let margin = |(label, ms): (String, i64)| {
        let figure = heading(words::gap(ms), 20.0).color(if ms > 0 { BAD } else { GOOD });
        row().spread().child(text(label, 16.0).muted()).child(figure)
    };
    let times = summary.result.state.car(0).finish_ms().zip(trial.record_ms);
    let to_record = times
        .map(|(own, record)| (tr!("offline-to-your-record"), i64::from(own) - i64::from(record)));
    let medals = medal_times(rules.track(), held_medal(records, rules), pictures);
    inset()
        .gap(10.0)
        .children(medal)
        .child(medals.unwrap_or_else(|| remark(tr!("offline-no-medals"))))
        .children(to_record.map(margin))
        .children(trial.gap_ms.map(|ms| margin((tr!("offline-to-the-ghost"), ms))))
}
