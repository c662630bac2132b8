//! Two players agree on a race.

use bevy::prelude::*;
use slipframe_netcode::{LobbyView, Meeting, PeerSettings};
use slipframe_rules::RaceFrameRules;

use super::pages::{remark, show_dialog};
use super::race_picker::RacePicker;
use super::settings::{input_delay_choice, outage_choice};
use crate::hud::connection_quality;
use crate::notices::Notices;
use crate::session::online::Online;
use crate::session::racer::RoomCommand;
use crate::storage::{MAX_NAME_CHARACTERS, Settings};
use crate::theme::{ACCENT, GOOD, MUTED, ROW, SEATS};
use crate::ui::{Element, Ui, column, heading, panel, row, text};
use crate::words;

/// Returns whether the player leaves.
pub(super) fn lobby_page(
    ui: &mut Ui,
    online: &mut Online,
    lobby: &LobbyView<RaceFrameRules>,
    picker: &mut RacePicker,
    notices: &mut Notices,
    saved: &mut Settings,
) -> bool {
    ui.page("lobby");
    let mut settings = online.plan.settings.clone();
    let (ready, is_host) = (lobby.ready[lobby.seat], lobby.seat == 0);
    if ui.button(if ready { "Not ready" } else { "Ready" }) {
        online.send(RoomCommand::SetReady(!ready));
    }
    if is_host {
        if let Some(rules) = picker.rows(ui, &lobby.game, true, notices) {
            online.send(RoomCommand::SetRules(Box::new(rules)));
        }
        if ui.toggle("Spectators", &mut settings.allow_spectators) {
            online.send(RoomCommand::AllowSpectators(settings.allow_spectators));
        }
    } else {
        let options = lobby.game.options();
        ui.fact("Laps", &options.laps.to_string());
        ui.fact("Weapons", if options.weapons { "On" } else { "Off" });
    }
    if input_delay_choice(ui, &mut settings.input_delay) {
        online.send(RoomCommand::SetInputDelay(settings.input_delay));
    }
    // Before the switch, whose change the lobby shows only from the next frame.
    let is_overruled = settings.play_apart && !lobby.play_apart;
    if outage_choice(ui, &mut settings.play_apart) {
        saved.play_apart = settings.play_apart;
        online.send(RoomCommand::SetPlayApart(settings.play_apart));
    }
    let leave = ui.back("Leave the room");

    let title = match &online.plan.meeting {
        Meeting::Room(code) | Meeting::Join(code) => format!("Room {code}"),
        _ => "Quick match".to_owned(),
    };
    let players = row().gap(20.0).children([0, 1].map(|seat| player(lobby, seat, online.score)));
    let delay = words::count(lobby.input_delay, "frame");
    let window = match lobby.max_rollback {
        usual if usual == PeerSettings::default().max_rollback => String::new(),
        0 => ", lockstep".to_owned(),
        frames => format!(", window {frames}"),
    };
    let link = row()
        .gap(22.0)
        .child(connection_quality(lobby.rtt_ms, 0.0))
        .child(text(words::path(lobby.path), 16.0).muted())
        .child(text(format!("Input delay: {delay}{window}"), 16.0).muted())
        .child(text(format!("{} watching", lobby.spectators), 16.0).muted());
    let body = row()
        .gap(20.0)
        .align(AlignItems::Start)
        .child(ui.rows().width(420.0))
        .child(picker.preview(&lobby.game));
    let advice = if let Some(transfer) = online.snapshot.transfer {
        remark(words::transfer(transfer))
    } else if is_overruled {
        let cause = if lobby.max_rollback == 0 {
            "The race is in lockstep"
        } else {
            "Your rival chose to wait"
        };
        remark(format!("{cause}, so an outage will freeze the race for both of you.")).color(ACCENT)
    } else if is_host {
        picker.where_tracks_go()
    } else {
        remark("The host chooses the race. It starts when you are both ready.")
    };
    show_dialog(
        ui,
        panel(&title).width(864.0).gap(14.0).child(players).child(body).child(link).child(advice),
    );
    leave
}

fn player(lobby: &LobbyView<RaceFrameRules>, seat: usize, score: [u32; 2]) -> Element {
    let role = match (seat == lobby.seat, seat == 0) {
        (true, true) => "You, the host",
        (true, false) => "You",
        (false, true) => "The host",
        (false, false) => "Your rival",
    };
    let role = if score == [0; 2] {
        role.to_owned()
    } else {
        format!("{role} · {}", words::count(score[seat], "win"))
    };
    let name =
        heading(words::shortened(&lobby.names[seat], MAX_NAME_CHARACTERS), 24.0).color(SEATS[seat]);
    let (state, color) = if lobby.ready[seat] { ("READY", GOOD) } else { ("not ready", MUTED) };
    row()
        .grow()
        .pad(16.0, 8.0)
        .round(10.0)
        .fill(ROW)
        .edge(2.0, if lobby.ready[seat] { GOOD } else { ROW })
        .child(column().grow().clip().child(name).child(text(role, 14.0).muted()))
        .child(heading(state, 18.0).color(color))
}
