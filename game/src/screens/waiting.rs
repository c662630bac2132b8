//! An online room with nobody else in it yet, or no server to hold it.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_netcode::Venue;
use slipframe_rollback::{Meeting, Phase};
use slipframe_signaling::DEFAULT_PORT;

use super::pages::{MENU_WIDTH, inset, paragraph, remark, show_dialog, show_menu};
use super::room_opener::start_inviting;
use crate::hud::{MARGIN, card};
use crate::lan::LanServer;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::process::Process;
use crate::session::offline::{Mode, Offline};
use crate::session::online::{Online, RoomPlan};
use crate::session::setup;
use crate::storage::Settings;
use crate::theme::ACCENT;
use crate::ui::{Element, Ui, heading, panel, text};
use crate::words;

/// What the other player could type as the server. There is at least one.
fn addresses_to_give(plan: &RoomPlan) -> Vec<String> {
    let Some(LanServer { addresses, port }) = plan.lan_server() else {
        return vec![plan.player.venue.server().to_string()];
    };
    let port = if port == DEFAULT_PORT { String::new() } else { format!(":{port}") };
    addresses.iter().take(3).map(|ip| format!("{ip}{port}")).collect()
}

fn waited(online: &Online) -> String {
    let seconds = online.since.elapsed().as_secs();
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

fn plaque(label: &str, value: Element) -> Element {
    inset().centered().gap(0.0).child(text(label, 14.0).muted()).child(value.wrap().centered())
}

fn code_plaque(code: String) -> Element {
    let size = if code.len() > 8 { 26.0 } else { 60.0 };
    plaque("ROOM CODE", heading(code, size).color(ACCENT))
}

fn clock_plaque(online: &Online) -> Element {
    plaque("WAITING FOR", heading(waited(online), 44.0))
}

pub(super) fn invitation_row(
    ui: &mut Ui,
    online: &mut Online,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) {
    if ui.button("Copy the invitation")
        && let Some(invitation) = online.plan.invitation()
        && notices.or_report(clipboard.set_text(invitation.to_string())).is_some()
    {
        debug!("the invitation is on the clipboard");
        let reach = online.plan.hosted.as_ref().and_then(|host| host.reach());
        let limit =
            reach.filter(|reach| reach.can_host() != Some(true)).map(|reach| reach.verdict());
        notices.tell(
            format!("The invitation is on the clipboard. {}", limit.unwrap_or_default()).trim(),
        );
        online.copied_invitation = Some(invitation);
    }
}

pub(super) fn drive_meanwhile(ui: &mut Ui, navigator: &mut Navigator, online: &Online) {
    let (plan, is_waiting) = (&online.plan.player, online.snapshot.player.phase == Phase::Waiting);
    if is_waiting && ui.button_with("Drive meanwhile", "until someone comes") {
        let rules = setup::time_trial(plan.rules.track(), plan.rules.options().laps, plan.car);
        navigator.open_with(
            Screen::OfflineRace,
            Offline::new(Mode::TimeTrial, rules, plan.settings.name.clone()),
        );
    }
}

/// Returns whether the player leaves.
pub(super) fn page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) -> bool {
    let (venue, phase) = (online.venue().clone(), online.snapshot.player.phase);
    if phase == Phase::Lobby && venue.is_ranked() {
        // It offers no way out, as the race may have begun and leaving would lose it.
        let page = panel("A rival is found").child(paragraph("The race is about to start."));
        show_menu(ui, page.width(MENU_WIDTH));
        return false;
    }
    ui.page("waiting");
    let page = match (phase, &venue) {
        (_, Venue::Ranked { code: Some(code), .. }) => panel("Waiting for a friend")
            .child(paragraph("They type this code under Ranked, and choose Race a friend."))
            .child(code_plaque(code.to_string())),
        (_, Venue::Ranked { code: None, .. }) => panel("Looking for a rival")
            .child(paragraph("The league looks near your rating first, and further as you wait."))
            .child(clock_plaque(online)),
        (Phase::Waiting, Venue::Friendly { meeting: Meeting::Room(code), .. }) => {
            invitation_row(ui, online, clipboard, notices);
            let (plan, code) = (&online.plan, code.to_string());
            if ui.button("Copy the code") && notices.or_report(clipboard.set_text(&code)).is_some()
            {
                notices.tell("The code is on the clipboard.");
            }
            let advice = match plan.lan_server() {
                Some(server) if server.is_on_a_network() => {
                    "On this network, they will find you listed under Race online."
                }
                Some(_) => {
                    "This computer has no private IPv4 address, so no other will find you. \
                    Join a home network and host again, or choose Invite a friend."
                }
                None => "Send them the invitation, to paste under Race online, Join by code.",
            };
            panel("Waiting for a friend")
                .child(paragraph(advice))
                .child(code_plaque(code))
                .child(plaque("SERVER", heading(addresses_to_give(plan).join(" or "), 22.0)))
        }
        (Phase::Waiting, _) => panel("Looking for a rival")
            .child(paragraph(
                "The next player to ask for a quick match on this server will join you.",
            ))
            .child(clock_plaque(online)),
        _ => panel("Connecting…").child(match online.snapshot.player.transfer {
            Some(transfer) => paragraph(words::transfer(transfer)),
            None if venue.server().is_in_a_game() => remark("To the host's own computer"),
            None => remark(format!("Through {}", venue.server())),
        }),
    };
    drive_meanwhile(ui, navigator, online);
    let leave = ui.back("Cancel");
    let page = page.width(MENU_WIDTH).child(ui.rows());
    show_menu(ui, page);
    leave
}

/// Over a race that passes the time.
pub(super) fn show_wait(ui: &mut Ui, online: &Online) {
    let words = text(format!("Waiting for a rival  {}", waited(online)), 15.0);
    ui.show(card().child(words).corner(-MARGIN, 170.0));
}

/// Returns whether the player leaves.
pub(super) fn no_server_page(
    ui: &mut Ui,
    online: &mut Online,
    process: &Process,
    settings: &Settings,
    notices: &mut Notices,
) -> bool {
    ui.page("problem");
    if ui.button_with("Invite a friend", "needs no server")
        && let Some(plan) =
            notices.or_report(online.plan.clone().hosted_by(start_inviting(settings)))
    {
        *online = Online::start(plan, process);
    }
    if ui.button_with("Try again", "if you have started a server here") {
        *online = online.try_again(process);
    }
    let leave = ui.back("Back");
    let advice = paragraph(
        "To race a friend you need none: invite them, or paste their invitation under Join by code.\n\n\
         Room codes, quick match and ranked races need one. Type its address under Race online.",
    );
    let title =
        if settings.has_server() { "No server runs on this computer" } else { "No server is set" };
    let page = panel(title).width(MENU_WIDTH + 60.0).child(advice).child(ui.rows());
    show_dialog(ui, page);
    leave
}
