//! Two players agree on a race.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{LobbyView, PeerSettings};
use slipframe_rules::{CarChoice, RaceFrameRules};

use super::keeping::Keeper;
use super::pages::{COLUMN_WIDTH, WIDE_PAGE, columns, remark, show_dialog};
use super::race_picker::{RacePicker, Rows, mode_advice};
use super::settings::{input_delay_choice, outage_choice};
use super::{garage, series, waiting};
use crate::hud::{Pictures, connection_quality};
use crate::notices::Notices;
use crate::series_names::PHRASES;
use crate::session::evening::Evening;
use crate::session::online::Online;
use crate::session::setup::standard_rules;
use crate::storage::Settings;
use crate::theme::{ACCENT, GOOD, MUTED, ROW, paint};
use crate::ui::{Element, Ui, column, heading, panel, row, text};
use crate::words;

/// Returns whether the player leaves.
pub(super) fn lobby_page(
    ui: &mut Ui,
    online: &mut Online,
    lobby: &LobbyView<RaceFrameRules>,
    picker: &mut RacePicker,
    (notices, clipboard): (&mut Notices, &mut Clipboard),
    (saved, keeper): (&mut Settings, &mut Keeper),
) -> bool {
    ui.page("lobby");
    let mut settings = online.plan.player.settings.clone();
    let (ready, is_host) = (lobby.ready[lobby.seat], lobby.seat == 0);
    if ui.button(if ready { tr!("lobby-not-ready") } else { tr!("lobby-ready") }) {
        online.send(PlayerCommand::SetReady(!ready));
    }
    match lobby.opening {
        Some((frames, _)) => opening_rows(ui, online, lobby, frames),
        None => race_rows(ui, online, lobby, picker, notices),
    }
    phrase_row(ui, &mut online.evening);
    let left = ui.rows().width(COLUMN_WIDTH);
    let mut car = online.plan.player.car;
    if let Some(taken) = car_in_opening(lobby, lobby.seat) {
        car = taken;
        ui.fact(tr!("car"), words::car(car.model));
    } else if garage::car_rows(ui, &mut car, None, (!is_host).then(|| cars(lobby)[0].colour)) {
        saved.car = car;
        online.send(PlayerCommand::SetCar(car));
    }
    ui.add(garage::character(car));
    if is_host && ui.toggle(tr!("lobby-spectators"), &mut settings.allow_spectators) {
        online.send(PlayerCommand::AllowSpectators(settings.allow_spectators));
    }
    if input_delay_choice(ui, &mut settings.input_delay) {
        online.send(PlayerCommand::SetInputDelay(settings.input_delay));
    }
    // Before the switch, whose change the lobby shows only from the next frame.
    let is_overruled = settings.play_apart && !lobby.play_apart;
    if outage_choice(ui, &mut settings.play_apart) {
        saved.play_apart = settings.play_apart;
        online.send(PlayerCommand::SetPlayApart(settings.play_apart));
    }
    let leave = ui.back(tr!("leave-the-room"));
    // Last, so that its coming and going moves no row under the focus.
    if !is_host {
        keeper.button(ui, lobby.game.track(), None);
    } else if online.plan.internet_host().is_some() {
        // It has no code to read out to a spectator.
        waiting::invitation_row(ui, online, clipboard, notices);
    }

    let title = match online.venue().code() {
        Some(_) => words::room(online.plan.code_to_show()),
        None => tr!("quick-match"),
    };
    let score = online.wins();
    let players = row()
        .flowing()
        .gap(18.0)
        .children([0, 1].map(|seat| player(lobby, seat, score, &mut picker.pictures)));
    let delay = words::frames(lobby.input_delay);
    let delay = match lobby.max_rollback {
        usual if usual == PeerSettings::default().max_rollback => tr!("lobby-delay", delay),
        0 => tr!("lobby-delay-lockstep", delay),
        window => tr!("lobby-delay-window", delay, window),
    };
    let link = row()
        .flowing()
        .gap(22.0)
        .child(connection_quality(lobby.rtt_ms, 0.0))
        .child(text(words::path(lobby.path), 16.0).muted())
        .child(text(delay, 16.0).muted())
        .child(text(tr!("spectator-count", count = lobby.spectators), 16.0).muted());
    let body = columns([left, picker.preview(&lobby.game), ui.rows().width(COLUMN_WIDTH)]);
    let advice = if let Some(transfer) = online.snapshot.player.transfer {
        remark(words::transfer(transfer))
    } else if is_overruled {
        remark(match lobby.max_rollback {
            0 => tr!("lobby-freezes-in-lockstep"),
            _ => tr!("lobby-freezes-for-rival"),
        })
        .color(ACCENT)
    } else if let Some(advice) = mode_advice(lobby.game.options().mode) {
        remark(advice)
    } else if is_host {
        picker.where_tracks_go()
    } else {
        remark(tr!("lobby-guest-advice"))
    };
    show_dialog(
        ui,
        panel(&title)
            .width(WIDE_PAGE)
            .gap(14.0)
            .child(players)
            .child(body)
            .child(link)
            .child(advice),
    );
    leave
}

/// The rules settle it when both want one colour.
fn cars(lobby: &LobbyView<RaceFrameRules>) -> [CarChoice; 2] {
    let wanted = lobby.choices.each_ref().map(|it| CarChoice::from_bytes(it).unwrap_or_default());
    lobby.game.clone().with_cars(wanted).cars()
}

fn car_in_opening(lobby: &LobbyView<RaceFrameRules>, seat: usize) -> Option<CarChoice> {
    lobby.opening.map(|(_, host_seat)| lobby.game.cars()[seat ^ host_seat])
}

fn opening_rows(ui: &mut Ui, online: &mut Online, lobby: &LobbyView<RaceFrameRules>, frames: u32) {
    ui.fact(tr!("lobby-from-a-replay-at"), words::time_of_frame(frames));
    ui.fact(tr!("track"), words::track(lobby.game.track().name(), 19));
    if lobby.seat == 0 && ui.button(tr!("lobby-race-from-the-grid")) {
        let rules = standard_rules(lobby.game.track().clone(), lobby.game.options());
        online.send(PlayerCommand::SetRules(Box::new(rules)));
    }
}

fn race_rows(
    ui: &mut Ui,
    online: &mut Online,
    lobby: &LobbyView<RaceFrameRules>,
    picker: &mut RacePicker,
    notices: &mut Notices,
) {
    let evening = &mut online.evening;
    let mut plan = evening.series.plan;
    if lobby.seat == 0 {
        if series::plan_rows(ui, &mut plan) {
            evening.choose(plan);
        }
        if let Some(rules) = picker.rows(ui, &lobby.game, &evening.series, Rows::All, notices) {
            picker.remember(&rules, notices);
            online.send(PlayerCommand::SetRules(Box::new(rules)));
        }
        return;
    }
    ui.fact(tr!("play-for"), plan.format.name());
    if plan.cup().is_none() {
        ui.fact(tr!("after-a-race"), plan.rotation.name());
    }
    let step =
        series::next_track_row(ui, &mut picker.grid, &evening.series, lobby.game.track(), 1..2);
    if step != 0 {
        evening.step_track(lobby, step);
    }
    let options = lobby.game.options();
    ui.fact(tr!("mode"), words::mode(options.mode));
    if !lobby.game.is_duel() {
        ui.fact(tr!("laps"), options.laps.to_string());
    }
    ui.fact(tr!("weapons"), words::on_or_off(options.weapons));
}

pub(super) fn phrase_row(ui: &mut Ui, evening: &mut Evening) {
    let (step, is_said) = ui.dial(
        if evening.has_just_spoken() { tr!("lobby-sent") } else { tr!("lobby-say") },
        PHRASES[evening.phrase](),
    );
    evening.phrase = (evening.phrase as i32 + step).rem_euclid(PHRASES.len() as i32) as usize;
    if is_said {
        evening.say();
    }
}

fn player(
    lobby: &LobbyView<RaceFrameRules>,
    seat: usize,
    score: [u32; 2],
    pictures: &mut Pictures,
) -> Element {
    let car = car_in_opening(lobby, seat).unwrap_or_else(|| cars(lobby)[seat]);
    let role = match (seat == lobby.seat, seat == 0) {
        (true, true) => tr!("lobby-you-the-host"),
        (true, false) => tr!("lobby-you"),
        (false, true) => tr!("lobby-the-host"),
        (false, false) => tr!("lobby-your-rival"),
    };
    let role =
        if score == [0; 2] { role } else { tr!("lobby-role-and-wins", role, count = score[seat]) };
    let name = heading(words::name(&lobby.names[seat]), 24.0).color(paint(car));
    let (state, color) = if lobby.ready[seat] {
        (tr!("lobby-is-ready"), GOOD)
    } else {
        (tr!("lobby-is-not-ready"), MUTED)
    };
    row()
        .grow_from(480.0)
        .pad(16.0, 2.0)
        .gap(12.0)
        .round(10.0)
        .fill(ROW)
        .edge(2.0, if lobby.ready[seat] { GOOD } else { ROW })
        .child(pictures.car(car, 130.0))
        .child(column().fill_rest().child(name).child(text(role, 14.0).muted()))
        .child(heading(state, 18.0).color(color))
}
