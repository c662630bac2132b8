//! The list of saved replays.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use slipframe_netcode::racing::time_trial::is_time_trial;
use slipframe_rollback::{Inspection, Outcome, Replay};
use slipframe_rules::RaceFrameRules;

use super::pages::{drawing, paragraph, remark, show_dialog};
use super::track_requests::Open;
use crate::background::in_our_language;
use crate::language::{Message, translate};
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove};
use crate::notices::Notices;
use crate::session::viewer::Viewer;
use crate::storage::{Folders, files, library};
use crate::ui::{Hotkey, Ui, key_hints, panel, row};
use crate::words;

const PER_PAGE: usize = 7;
const MAX_FILTER_CHARACTERS: usize = 40;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Replays), list_replays)
        .add_systems(Update, drawing(Screen::Replays, replays_screen))
        .add_systems(OnClose(Screen::Replays), remove::<ReplayList>);
}

#[derive(Resource)]
struct ReplayList {
    /// Newest first. A thread reads the files, so a long list holds up no frame.
    entries: Vec<Entry>,
    arriving: SyncCell<Receiver<Entry>>,
    filter: String,
    page: usize,
    /// The replay that one more press would delete.
    to_delete: Option<PathBuf>,
}

struct Entry {
    path: PathBuf,
    title: String,
    remark: String,
    /// All that the filter can find, in lower case.
    words: String,
}

fn list_replays(mut commands: Commands, folders: Res<Folders>) {
    let ((sender, arriving), folders) = (mpsc::channel(), folders.clone());
    std::thread::spawn(in_our_language(move || {
        library::replays(&folders).into_iter().all(|path| sender.send(Entry::read(path)).is_ok())
    }));
    let (entries, filter, page, to_delete) = default();
    let arriving = SyncCell::new(arriving);
    commands.insert_resource(ReplayList { entries, arriving, filter, page, to_delete });
}

impl Entry {
    fn read(path: PathBuf) -> Self {
        let (title, remark, names) = match Replay::<RaceFrameRules>::load(&path) {
            Ok(replay) => {
                let ([one, other], track) = (replay.players(), replay.game().track().name());
                let (title, remark) = describe(&replay);
                (title, remark, format!("{one} {other} {track}"))
            }
            Err(error) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                (
                    words::shortened(&name, 30),
                    words::shortened(&translate(&error.message()), 50),
                    name,
                )
            }
        };
        Self { words: format!("{title} {remark} {names}").to_lowercase(), path, title, remark }
    }
}

fn describe(replay: &Replay<RaceFrameRules>) -> (String, String) {
    let names = replay.players().each_ref().map(|name| words::shortened(name, 10));
    let solo = is_time_trial(replay);
    let who = if solo {
        tr!("replays-time-trial", name = names[0])
    } else {
        tr!("replays-one-against-other", one = names[0], other = names[1])
    };
    let time = |seat: usize| replay.states().last()?.car(seat).finish_ms().map(words::time);
    let outcome = match replay.stated_outcome().map(|outcome| outcome.winner()) {
        _ if matches!(replay.stated_outcome(), None | Some(Outcome::Abandoned)) => {
            tr!("replays-unfinished")
        }
        _ if solo => {
            let laps = tr!("contest-race", count = replay.game().options().laps);
            time(0).map_or(laps.clone(), |time| tr!("replays-laps-in-time", laps, time))
        }
        Some(Some(seat)) => {
            let duel =
                || replay.game().duel(&replay.states().last().filter(|it| !it.is_forfeit())?);
            let name = &names[seat % 2];
            if let Some(time) = time(seat % 2) {
                tr!("replays-won-in-time", name, time)
            } else if let Some(duel) = duel() {
                tr!("replays-won-on-points", name, score = words::score(duel.points(), seat % 2))
            } else {
                tr!("replays-won-by-forfeit", name)
            }
        }
        _ => tr!("replays-draw"),
    };
    let outcome = match replay.taken_over_at() {
        Some(frame) => tr!("replays-taken-over", time = words::time_of_frame(frame)),
        None => outcome,
    };
    let started = Timestamp::from_second(replay.started_unix_s()).unwrap_or_default();
    let started = started.to_zoned(TimeZone::system());
    let (day, month, year) =
        (i32::from(started.day()), i32::from(started.month()), i32::from(started.year()));
    let when = tr!("replays-date", day, month, year, time = started.strftime("%H:%M").to_string());
    (
        format!("{} · {who}", words::track(replay.game().track().name(), 14)),
        format!("{outcome} · {when}"),
    )
}

fn delete(path: &Path) -> Result<(), Message> {
    files::delete(path)?;
    for record in Inspection::record_paths(path).into_iter().chain(Inspection::report_paths(path)) {
        // Only an online race has them.
        let _ = std::fs::remove_file(record);
    }
    info!("deleted {path:?}");
    Ok(())
}

fn replays_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut list: ResMut<ReplayList>,
    mut notices: ResMut<Notices>,
    mut opener: MessageWriter<Open>,
    folders: Res<Folders>,
) {
    ui.page_keeping_focus("replays");
    let ReplayList { entries, arriving, filter, page, to_delete } = &mut *list;
    entries.extend(arriving.get().try_iter());
    ui.field(tr!("replays-find"), filter, MAX_FILTER_CHARACTERS);
    let wanted = filter.to_lowercase();
    let matches = |entry: &&Entry| wanted.split(' ').all(|word| entry.words.contains(word));
    let found: Vec<_> = entries.iter().filter(matches).collect();
    let pages = found.len().div_ceil(PER_PAGE).max(1);
    *page = (*page).min(pages - 1);
    if pages > 1 {
        ui.pager(page, pages);
    }

    let (asked_before, mut deleted) = (to_delete.take(), None);
    let delete_key = ui.cap(tr!("key-delete"), "X");
    for Entry { path, title, remark, .. } in found.iter().skip(*page * PER_PAGE).take(PER_PAGE) {
        let is_asked = asked_before.as_ref() == Some(path);
        let warning = tr!("replays-confirm-delete", key = delete_key);
        if ui.button_with(title, if is_asked { &warning } else { remark })
            && let Some(viewer) =
                notices.or_report(Viewer::open(path).map_err(|it| words::about(path.display(), it)))
        {
            navigator.open_with(Screen::Viewer, viewer);
        }
        if ui.is_last_row_in_focus() {
            match (
                is_asked,
                ui.take_fresh_shortcut(Hotkey::At(KeyCode::Delete), GamepadButton::West),
            ) {
                (true, true) => deleted = notices.or_report(delete(path)).map(|()| path.clone()),
                (false, false) => {}
                _ => *to_delete = Some(path.clone()),
            }
        }
    }
    if found.is_empty() {
        let why = match entries.is_empty() {
            true => tr!("replays-empty"),
            false => tr!("replays-none-found"),
        };
        ui.add(paragraph(why).pad(0.0, 10.0));
    }
    entries.retain(|entry| Some(&entry.path) != deleted.as_ref());
    let asks_for_file = ui.button_with(tr!("open-a-file"), words::with_control('o'));
    opener.write_batch(Open::by_shortcut(&mut ui).or(asks_for_file.then_some(Open::Dialog)));
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let kept_in = remark(tr!("replays-kept-in", path = folders.replays()));
    let foot =
        row().gap(20.0).child(kept_in.grow()).child(key_hints([(delete_key, tr!("hint-delete"))]));
    let page = panel(tr!("replays")).width(920.0).child(ui.rows()).child(foot);
    show_dialog(&mut ui, page);
}

#[cfg(test)]
mod tests {
    use slipframe_rules::BotLevel;

    use super::*;
    use crate::fixtures::{bot_result, rules_for};

    #[test]
    fn an_entry_gives_the_winning_time() {
        let result = bot_result(&rules_for("oval", 1, false), BotLevel::Hard);
        let time_ms = result.state.car(result.outcome.winner().unwrap()).finish_ms().unwrap();
        assert!(describe(&result.replay).1.contains(&format!("won in {}", words::time(time_ms))));
    }
}
