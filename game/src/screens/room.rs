//! An online room from its first moment to its last: waiting, lobby, race, results or failure.

use bevy::clipboard::Clipboard;
use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use slipframe_netcode::PlayerCommand;
use slipframe_netcode::PlayerError::{Friendly, Ranked};
use slipframe_netcode::{PlayerError, PlayerView};
use slipframe_rollback::{ConnectError, LobbyView, Phase};
use slipframe_rules::{RaceFrameRules, RaceMode};

use super::keeping::Keeper;
use super::pages::{MENU_WIDTH, Recovery, drawing, problem_page, sheet, wrong_code_page};
use super::race_picker::RacePicker;
use super::track_grid::TrackGrid;
use super::{incidents, inviting, league, lobby, outage, results, series, takeover, waiting};
use crate::hud::{Overlay, Pictures};
use crate::language::{Message, translate};
use crate::logging::NOT_IN_FILE;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove, reset};
use crate::notices::Notices;
use crate::process::Process;
use crate::series::{ASK_FOR_CATCH_UP, Plan};
use crate::session::online::{Online, has_same_options, is_same_race};
use crate::session::setup::in_mode;
use crate::session::summary::is_scored;
use crate::storage::{Rival, Settings};
use crate::ui::{MenuInput, Ui, panel};
use crate::words;

/// A new window takes a few frames to show anything, and the countdown should not start unseen.
const WARM_UP_FRAMES: u32 = 8;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Room), reset::<LastPhase>)
        .add_systems(Update, drawing(Screen::Room, room_screen))
        .add_systems(OnClose(Screen::Room), remove::<LastPhase>);
}

#[derive(Resource, Default)]
struct LastPhase(Option<Phase>);

fn room_screen(
    mut navigator: Navigator,
    mut exit: MessageWriter<AppExit>,
    mut ui: ResMut<Ui>,
    mut online: ResMut<Online>,
    mut notices: ResMut<Notices>,
    mut clipboard: ResMut<Clipboard>,
    mut overlay: ResMut<Overlay>,
    mut picker: RacePicker,
    mut last: ResMut<LastPhase>,
    (mut settings, mut keeper): (ResMut<Settings>, Keeper),
    (process, frames): (Res<Process>, Res<FrameCount>),
) {
    let PlayerView { phase, lobby, error, .. } = online.snapshot.player.clone();
    if last.0.replace(phase) != Some(phase) {
        log_phase(phase, &online, error.as_ref());
    }
    let closed = phase == Phase::Closed;
    if closed && !online.has_raced() && online.summary.is_none() {
        process.set_failed(true);
    }
    if process.exits_after_race && (closed || online.summary.is_some())
        || process.exits_when_alone && closed
    {
        exit.write(AppExit::Success);
        return;
    }
    let is_unready = lobby.as_ref().is_some_and(|lobby| !lobby.ready[lobby.seat]);
    if phase == Phase::Lobby && is_unready && online.readies_itself() && frames.0 > WARM_UP_FRAMES {
        online.send(PlayerCommand::SetReady(true));
    }

    let is_for_want_of_server =
        matches!(error, Some(Friendly(ConnectError::ServerUnreachable { .. })))
            && Settings::default()
                .server_address()
                .is_ok_and(|local| local == *online.venue().server());
    let leave = match (phase, lobby) {
        (Phase::Playing, _) => race_page(&mut ui, &mut navigator, &mut online, &mut overlay),
        _ if online.summary.is_some() && online.venue().is_ranked() => {
            ranked_results_page(&mut ui, &mut navigator, &mut online, &process)
        }
        (_, lobby) if online.summary.is_some() => results_page(
            &mut ui,
            &mut navigator,
            &mut online,
            lobby,
            error,
            (&mut picker.pictures, &mut picker.grid, &mut keeper),
        ),
        (Phase::Lobby, Some(lobby)) => lobby::lobby_page(
            &mut ui,
            &mut online,
            &lobby,
            &mut picker,
            (&mut notices, &mut clipboard),
            (&mut settings, &mut keeper),
        ),
        (Phase::Closed, _)
            if error == Some(Friendly(ConnectError::NoSuchRoom))
                && navigator.is_open(Screen::CodeToJoin) =>
        {
            wrong_code_page(&mut ui, explain(error))
        }
        (Phase::Closed, _) if is_for_want_of_server => {
            waiting::no_server_page(&mut ui, &mut online, &process, &settings, &mut notices)
        }
        (Phase::Closed, _) => {
            let title = match error {
                Some(Friendly(ConnectError::OpponentLeft)) => tr!("room-the-room-has-closed"),
                Some(Friendly(ConnectError::NoSuchRoom)) => tr!("no-such-room"),
                Some(Friendly(ConnectError::HostUnreachable { .. } | ConnectError::HostSilent)) => {
                    tr!("room-no-way-to-host")
                }
                Some(Friendly(ConnectError::RoomFull)) => tr!("room-the-room-is-full"),
                Some(Friendly(ConnectError::VersionsDiffer { .. })) => {
                    tr!("room-the-versions-differ")
                }
                Some(Ranked(_)) => tr!("room-no-ranked-race"),
                _ => tr!("room-no-connection"),
            };
            let recovery = problem_page(&mut ui, title, explain(error));
            if let Some(Recovery::Retry) = recovery {
                *online = online.try_again(&process);
            }
            matches!(recovery, Some(Recovery::Back))
        }
        _ if online.plan.internet_host().is_some() => inviting::page(
            &mut ui,
            &mut navigator,
            &mut online,
            &mut settings,
            &mut clipboard,
            &mut notices,
        ),
        _ => waiting::page(&mut ui, &mut navigator, &mut online, &mut clipboard, &mut notices),
    };
    if leave {
        navigator.back();
    }
}

fn explain(error: Option<PlayerError>) -> String {
    match error {
        Some(Friendly(error @ ConnectError::ServerUnreachable { .. })) => {
            tr!("room-no-server-needed", error)
        }
        // The library's way out is a flag, which no menu has.
        Some(Friendly(ConnectError::ServerDoesNotRelay)) => tr!("room-server-does-not-relay"),
        error => error.map(|error| translate(&error.message())).unwrap_or_default(),
    }
}

fn log_phase(phase: Phase, online: &Online, error: Option<&PlayerError>) {
    let notes = online.summary.as_ref().map_or(&[][..], |summary| &summary.result.notes);
    match (phase, online.plan.code_to_show(), error) {
        // The result has said it.
        (Phase::Closed, _, Some(error)) if notes.contains(&error.message()) => {}
        (Phase::Waiting, Some(code), _) => info!(target: NOT_IN_FILE, "waiting in room {code}"),
        (Phase::Closed, _, Some(error)) if online.has_raced() => info!("{error}"),
        (Phase::Closed, _, Some(error)) => error!("{error}"),
        _ => debug!("phase: {phase:?}"),
    }
}

fn race_page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    overlay: &mut Overlay,
) -> bool {
    let mut leave = false;
    if online.in_menu {
        ui.page("race menu");
        online.in_menu = !ui.back(tr!("room-back-to-the-race"));
        ui.toggle(tr!("room-network-overlay"), &mut overlay.open);
        let is_ranked = online.venue().is_ranked();
        let (label, detail, command) = match (online.is_deserted(), online.is_decided(), is_ranked)
        {
            (true, true, _) => (
                tr!("room-stop-waiting"),
                tr!("room-the-result-stands"),
                PlayerCommand::StopWaiting,
            ),
            (true, false, _) => {
                (tr!("room-stop-waiting"), tr!("room-and-take-the-win"), PlayerCommand::StopWaiting)
            }
            (false, true, true) => {
                (tr!("end-the-race"), tr!("room-the-result-stands"), PlayerCommand::Resign)
            }
            (false, true, false) => {
                (tr!("end-the-race"), tr!("room-stay-for-rematch"), PlayerCommand::Resign)
            }
            (false, false, true) => {
                (tr!("room-give-up"), tr!("room-counts-as-loss"), PlayerCommand::Resign)
            }
            (false, false, false) => {
                (tr!("room-give-up"), tr!("room-stay-for-rematch"), PlayerCommand::Resign)
            }
        };
        if ui.button_with(label, detail) {
            online.send(command);
        }
        if ui.button(tr!("settings")) {
            navigator.open(Screen::Settings);
        }
        match &online.snapshot.player.ranked {
            Some(ranked) => ui.fact(tr!("room-code-to-watch"), &ranked.watch_code),
            None => leave = ui.button(tr!("leave-the-room")),
        }
        let page = panel(tr!("room-the-race-goes-on")).width(MENU_WIDTH - 30.0).child(ui.rows());
        ui.show(sheet(page));
    } else {
        online.in_menu = ui.take_pause();
        if let Some(left) = online.outage() {
            outage::show(ui, online, left);
        }
        league::in_race::show(ui, online);
        takeover::show_online_start(ui, online);
    }
    leave
}

fn ranked_results_page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    process: &Process,
) -> bool {
    // A race that was missed whole has no finish to show first.
    let Some(summary) = online.summary.as_ref().filter(|it| it.is_due() || !online.has_raced())
    else {
        return false;
    };
    ui.page("results");
    let again = ui.button(tr!("room-race-again"));
    results::replay_button(ui, navigator, summary, online.seat);
    let leave = ui.back(tr!("room-back-to-the-league"));
    incidents::button(ui, navigator, summary, online.seat);
    results::show(ui, summary, league::rating::plate(online.snapshot.player.rating), None);
    if again {
        *online = online.try_again(process);
    }
    leave
}

fn results_page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    lobby: Option<LobbyView<RaceFrameRules>>,
    error: Option<PlayerError>,
    (pictures, grid, keeper): (&mut Pictures, &mut TrackGrid, &mut Keeper),
) -> bool {
    let Some(summary) = online.summary.as_ref().filter(|summary| summary.is_due()) else {
        return false;
    };
    ui.page("results");
    let is_open = online.snapshot.player.phase != Phase::Closed;
    let (mut status, mut ready, mut to_lobby) = (error.map(Message::from), None, false);
    let mut new_rules = None;
    if let Some(lobby) = &lobby {
        let (mine, theirs) = (lobby.ready[lobby.seat], lobby.ready[1 - lobby.seat]);
        let rival = words::name(&lobby.names[1 - lobby.seat]);
        status = theirs
            .then(|| message!("results-rival-ready", name = rival))
            .or(mine.then(|| message!("results-waiting-for", name = rival)));
        let evening = &mut online.evening;
        ready = ui
            .button(if mine { tr!("room-not-yet") } else { series::onward(&evening.series) })
            .then_some(!mine);
        let offer =
            if lobby.seat == 0 { tr!("with-catch-up") } else { tr!("room-ask-for-catch-up") };
        let remark = if lobby.seat == 1 && evening.has_just_spoken() {
            tr!("room-one-moment")
        } else {
            tr!("for-a-closer-race")
        };
        let wants_catch_up = summary.is_one_sided() && ui.button_with(offer, remark);
        if wants_catch_up && lobby.seat == 0 {
            new_rules = Some(in_mode(&lobby.game, RaceMode::CatchUp));
        } else if wants_catch_up {
            evening.phrase = ASK_FOR_CATCH_UP;
            evening.say();
        }
        let step = series::next_track_row(
            ui,
            grid,
            &evening.series,
            lobby.game.track(),
            lobby.seat..lobby.seat + 1,
        );
        if step != 0 {
            evening.step_track(lobby, step);
        }
        lobby::phrase_row(ui, evening);
        // A guest is taken to the lobby when the host picks another race, to see what it is.
        let (last, opening) = (&summary.result.replay, lobby.opening.map(|(frames, _)| frames));
        let is_news = opening != last.taken_over_at()
            || !has_same_options(&lobby.game, last.game())
            || evening.series.plan == Plan::default() && !is_same_race(&lobby.game, last.game());
        let is_new_series =
            evening.series.rounds.is_empty() && evening.series.plan != Plan::default();
        to_lobby = ui.button(tr!("room-back-to-the-lobby"))
            || is_news
            || is_new_series && is_scored(&summary.result);
    } else if is_open {
        to_lobby = ui.button(tr!("room-wait-for-a-rival"));
    }
    if results::replay_button(ui, navigator, summary, online.seat) {
        ready = Some(false);
    }
    let leave =
        if is_open { ui.button(tr!("leave-the-room")) } else { ui.back(tr!("back-to-the-menu")) };
    if online.seat != 0 || summary.result.replay.taken_over_at().is_some() {
        keeper.button(ui, summary.result.replay.game().track(), None);
    }
    if incidents::button(ui, navigator, summary, online.seat) {
        ready = Some(false);
    }
    let standings = series::standings(&online.evening.series, summary, Rival::Online, pictures);
    results::show(
        ui,
        summary,
        standings.unwrap_or_else(|| results::scoreboard(summary, online.score)),
        status,
    );
    if let Some(rules) = new_rules {
        online.send(PlayerCommand::SetRules(Box::new(rules)));
    }
    if let Some(ready) = ready {
        online.send(PlayerCommand::SetReady(ready));
    }
    if to_lobby || ui.take(MenuInput::Back) {
        online.summary = None;
    }
    leave
}
