//! An online room with nobody else in it yet, or no server to hold it.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_netcode::Venue;
use slipframe_rollback::{Meeting, Phase};
use slipframe_signaling::DEFAULT_PORT;

use super::pages::{MENU_WIDTH, inset, paragraph, remark, show_dialog, show_menu};
use crate::hud::{MARGIN, card};
use crate::lan::LanServer;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::process::Process;
use crate::session::offline::{Mode, Offline};
use crate::session::online::{Online, RoomPlan};
use crate::session::setup;
use crate::theme::ACCENT;
use crate::ui::{Element, Ui, heading, panel, text};
use crate::{invitation, words};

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

fn drive_meanwhile(ui: &mut Ui, navigator: &mut Navigator, online: &Online) {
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
    online: &Online,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) -> bool {
    let (plan, phase) = (&online.plan, online.snapshot.player.phase);
    if phase == Phase::Lobby && online.venue().is_ranked() {
        // It offers no way out, as the race may have begun and leaving would lose it.
        let page = panel("A rival is found").child(paragraph("The race is about to start."));
        show_menu(ui, page.width(MENU_WIDTH));
        return false;
    }
    ui.page("waiting");
    let page = match (phase, online.venue()) {
        (_, Venue::Ranked { code: Some(code), .. }) => panel("Waiting for a friend")
            .child(paragraph("They type this code under Ranked, and choose Race a friend."))
            .child(code_plaque(code.to_string())),
        (_, Venue::Ranked { code: None, .. }) => panel("Looking for a rival")
            .child(paragraph("The league looks near your rating first, and further as you wait."))
            .child(clock_plaque(online)),
        (Phase::Waiting, Venue::Friendly { meeting: Meeting::Room(code), .. }) => {
            let (code, addresses) = (code.to_string(), addresses_to_give(plan));
            for (what, words) in
                [("invitation", invitation::write(&addresses[0], &code)), ("code", code.clone())]
            {
                if ui.button(&format!("Copy the {what}"))
                    && notices.or_report(clipboard.set_text(words)).is_some()
                {
                    notices.tell(&format!("The {what} is on the clipboard."));
                }
            }
            let advice = match plan.lan_server() {
                Some(server) if server.is_on_a_network() => {
                    "On this network, they will find you listed under Race online."
                }
                Some(_) => {
                    "This computer has no private IPv4 address, so no other will find you. \
                    Join a home network and host again, or use a server."
                }
                None => "Send them the invitation, to paste under Race online, Join by code.",
            };
            panel("Waiting for a friend")
                .child(paragraph(advice))
                .child(code_plaque(code))
                .child(plaque("SERVER", heading(addresses.join(" or "), 22.0)))
        }
        (Phase::Waiting, _) => panel("Looking for a rival")
            .child(paragraph(
                "The next player to ask for a quick match on this server will join you.",
            ))
            .child(clock_plaque(online)),
        _ => panel("Connecting…").child(match online.snapshot.player.transfer {
            Some(transfer) => paragraph(words::transfer(transfer)),
            None => remark(format!("Through {}", online.venue().server())),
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
    notices: &mut Notices,
) -> bool {
    ui.page("problem");
    if ui.button_with("Host on this network", "needs no server")
        && let Some(plan) = notices.or_report(online.plan.clone().hosted_here())
    {
        *online = Online::start(plan, process);
    }
    if ui.button_with("Try again", "if you have started a server here") {
        *online = online.try_again(process);
    }
    let leave = ui.back("Back");
    let advice = paragraph(
        "On one network you need none: host here, and your friend will see your game in a list.\n\n\
         Over the internet, paste a friend's invitation under Join by code, or type a server's \
         address under Race online. One of you can run slipframe-signaling to be that server.",
    );
    let page = panel("No server is set").width(MENU_WIDTH + 60.0).child(advice).child(ui.rows());
    show_dialog(ui, page);
    leave
}
