//! An online room from its first moment to its last: waiting, lobby, race, results or failure.

use bevy::clipboard::Clipboard;
use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use slipframe_netcode::{ConnectError, LobbyView, Meeting, Phase};
use slipframe_rules::RaceFrameRules;
use slipframe_signaling::DEFAULT_PORT;

use super::pages::{
    MENU_WIDTH, Recovery, drawing, paragraph, problem_page, remark, show_menu, wrong_code_page,
};
use super::race_picker::RacePicker;
use super::{lobby, outage, results};
use crate::hud::Overlay;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove, reset};
use crate::notices::Notices;
use crate::process::Process;
use crate::session::online::{Online, RoomPlan, is_same_race};
use crate::session::racer::{RoomCommand, RoomSnapshot};
use crate::storage::{MAX_NAME_CHARACTERS, Settings};
use crate::theme::{ACCENT, ROW};
use crate::ui::{Element, MenuInput, Ui, column, heading, panel, text};
use crate::words;

/// A new window takes a few frames to show anything, and the countdown should not start unseen.
const WARM_UP_FRAMES: u32 = 8;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Room), reset::<LastPhase>)
        .add_systems(Update, drawing(Screen::Room, room_screen))
        .add_systems(OnClose(Screen::Room), remove::<LastPhase>);
}

#[derive(Resource, Default)]
struct LastPhase {
    phase: Option<Phase>,
    /// Asked of the system once a phase, not once a frame.
    addresses: String,
}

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
    mut settings: ResMut<Settings>,
    (process, frames): (Res<Process>, Res<FrameCount>),
) {
    let RoomSnapshot { phase, lobby, error, .. } = online.snapshot.clone();
    if last.phase.replace(phase) != Some(phase) {
        last.addresses = addresses_to_give(&online.plan);
        log_phase(phase, &online, error.as_ref());
    }
    let closed = phase == Phase::Closed;
    if closed && !online.has_raced() {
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
        online.send(RoomCommand::SetReady(true));
    }

    let leave = match (phase, lobby) {
        (Phase::Racing, _) => race_page(&mut ui, &mut navigator, &mut online, &mut overlay),
        (_, lobby) if online.summary.is_some() => {
            results_page(&mut ui, &mut navigator, &mut online, lobby, error)
        }
        (Phase::Lobby, Some(lobby)) => lobby::lobby_page(
            &mut ui,
            &mut online,
            &lobby,
            &mut picker,
            &mut notices,
            &mut settings,
        ),
        (Phase::Closed, _)
            if error == Some(ConnectError::NoSuchRoom) && navigator.is_open(Screen::CodeToJoin) =>
        {
            wrong_code_page(&mut ui, &explain(error))
        }
        (Phase::Closed, _) => {
            let title = match error {
                Some(ConnectError::OpponentLeft) => "The room has closed",
                Some(ConnectError::NoSuchRoom) => "No such room",
                Some(ConnectError::RoomFull) => "The room is full",
                Some(ConnectError::VersionsDiffer { .. }) => "The versions differ",
                _ => "No connection",
            };
            let recovery = problem_page(&mut ui, title, &explain(error));
            if let Some(Recovery::Retry) = recovery {
                *online = online.try_again(&process);
            }
            matches!(recovery, Some(Recovery::Back))
        }
        _ => waiting_page(&mut ui, &online, &last.addresses, &mut clipboard, &mut notices),
    };
    if leave {
        navigator.back();
    }
}

fn explain(error: Option<ConnectError>) -> String {
    match error {
        Some(error @ ConnectError::ServerUnreachable { .. }) => {
            format!("{error}\n\nOn one network you need no server: choose Host on this network.")
        }
        error => error.map(|error| error.to_string()).unwrap_or_default(),
    }
}

fn log_phase(phase: Phase, online: &Online, error: Option<&ConnectError>) {
    let notes = online.summary.as_ref().map_or(&[][..], |summary| &summary.result.notes);
    match (phase, &online.plan.meeting, error) {
        // The result has said it.
        (Phase::Closed, _, Some(error)) if notes.contains(&error.to_string()) => {}
        (Phase::Waiting, Meeting::Room(code), _) => info!("waiting in room {code}"),
        (Phase::Closed, _, Some(error)) if online.has_raced() => info!("{error}"),
        (Phase::Closed, _, Some(error)) => error!("{error}"),
        _ => debug!("phase: {phase:?}"),
    }
}

/// What the other player should type as the server.
fn addresses_to_give(plan: &RoomPlan) -> String {
    let Some(listening) = plan
        .hosted
        .as_ref()
        .map(|server| server.address())
        .filter(|address| address.ip().is_unspecified())
    else {
        return plan.server.to_string();
    };
    let port = if listening.port() == DEFAULT_PORT {
        String::new()
    } else {
        format!(":{}", listening.port())
    };
    let ips =
        if_addrs::get_if_addrs().unwrap_or_default().into_iter().map(|interface| interface.ip());
    let addresses: Vec<_> = ips
        .filter(|ip| ip.is_ipv4() && !ip.is_loopback())
        .take(3)
        .map(|ip| format!("{ip}{port}"))
        .collect();
    if addresses.is_empty() { format!("localhost{port}") } else { addresses.join(" or ") }
}

fn waiting_page(
    ui: &mut Ui,
    online: &Online,
    addresses: &str,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) -> bool {
    ui.page("waiting");
    let (plan, phase) = (&online.plan, online.snapshot.phase);
    let page = match (phase, &plan.meeting) {
        (Phase::Waiting, Meeting::Room(code)) => {
            if ui.button("Copy the code")
                && notices.or_report(clipboard.set_text(code.to_string())).is_some()
            {
                notices.tell("The code is on the clipboard.");
            }
            let code = code.to_string();
            let size = if code.len() > 8 { 26.0 } else { 68.0 };
            panel("Waiting for a friend")
                .child(paragraph("Tell them to choose Race online, then Join by code."))
                .child(plaque("ROOM CODE", heading(code, size).color(ACCENT)))
                .child(plaque("SERVER", heading(addresses, 22.0)))
        }
        (Phase::Waiting, _) => panel("Looking for a rival").child(paragraph(
            "The next player to ask for a quick match on this server will join you.",
        )),
        _ => panel("Connecting…").child(match online.snapshot.transfer {
            Some(transfer) => paragraph(words::transfer(transfer)),
            None => remark(format!("Through {}", plan.server)),
        }),
    };
    let leave = ui.back("Cancel");
    let page = page.width(MENU_WIDTH).child(ui.rows());
    show_menu(ui, page);
    leave
}

fn plaque(label: &str, value: Element) -> Element {
    column()
        .centered()
        .pad(12.0, 10.0)
        .round(10.0)
        .fill(ROW)
        .child(text(label, 14.0).muted())
        .child(value.wrap().centered())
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
        online.in_menu = !ui.back("Back to the race");
        ui.toggle("Network overlay", &mut overlay.open);
        if online.is_deserted() {
            let gain = if online.is_decided() { "the result stands" } else { "and take the win" };
            if ui.button_with("Stop waiting", gain) {
                online.send(RoomCommand::StopWaiting);
            }
        } else if ui.button_with("Give up", "and stay for a rematch") {
            online.send(RoomCommand::Resign);
        }
        if ui.button("Settings") {
            navigator.open(Screen::Settings);
        }
        leave = ui.button("Leave the room");
        let page = panel("The race goes on").width(MENU_WIDTH - 30.0).child(ui.rows());
        ui.show(column().cover().centered().child(page));
    } else {
        online.in_menu = ui.take_pause();
        if let Some(left) = online.outage() {
            outage::show(ui, online, left);
        }
    }
    leave
}

fn results_page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    lobby: Option<LobbyView<RaceFrameRules>>,
    error: Option<ConnectError>,
) -> bool {
    let Some(summary) = online.summary.as_ref().filter(|summary| summary.is_due()) else {
        return false;
    };
    ui.page("results");
    let is_open = online.snapshot.phase != Phase::Closed;
    let (mut status, mut ready, mut to_lobby) = (error.map(|error| error.to_string()), None, false);
    if let Some(lobby) = &lobby {
        let (mine, theirs) = (lobby.ready[lobby.seat], lobby.ready[1 - lobby.seat]);
        let rival = words::shortened(&lobby.names[1 - lobby.seat], MAX_NAME_CHARACTERS);
        status = theirs
            .then(|| format!("{rival} is ready for a rematch."))
            .or(mine.then(|| format!("Waiting for {rival}…")));
        ready = ui.button(if mine { "Not yet" } else { "Rematch" }).then_some(!mine);
        // A guest is taken to the lobby when the host picks another race, to see what it is.
        to_lobby = ui.button("Back to the lobby")
            || !is_same_race(&lobby.game, summary.result.replay.game());
    } else if is_open {
        to_lobby = ui.button("Wait for a rival");
    }
    if results::replay_button(ui, navigator, summary, online.seat) {
        ready = Some(false);
    }
    let leave = if is_open { ui.button("Leave the room") } else { ui.back("Back to the menu") };
    results::show(ui, summary, online.score, status);
    if let Some(ready) = ready {
        online.send(RoomCommand::SetReady(ready));
    }
    if to_lobby || ui.take(MenuInput::Back) {
        online.summary = None;
    }
    leave
}
