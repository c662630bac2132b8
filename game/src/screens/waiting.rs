//! An online room with nobody else in it yet, or no server to hold it.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_netcode::Venue;
use slipframe_rollback::{Meeting, Phase};
use slipframe_signaling::DEFAULT_PORT;

use super::clipboard::copy;
use super::pages::{MENU_WIDTH, inset, paragraph, remark, show_dialog, show_menu};
use super::room_opener::start_inviting;
use crate::hud::card;
use crate::lan::LanServer;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::process::Process;
use crate::session::offline::{Mode, Offline};
use crate::session::online::{Online, RoomPlan};
use crate::session::setup;
use crate::storage::Settings;
use crate::theme::ACCENT;
use crate::ui::{Element, Spot, Ui, heading, panel, text};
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

fn plaque(label: String, value: Element) -> Element {
    inset().centered().gap(0.0).child(text(label, 14.0).muted()).child(value.wrap().centered())
}

fn code_plaque(code: String) -> Element {
    let size = if code.len() > 8 { 26.0 } else { 60.0 };
    plaque(tr!("waiting-room-code"), heading(code, size).color(ACCENT))
}

fn clock_plaque(online: &Online) -> Element {
    plaque(tr!("waiting-waiting-for"), heading(waited(online), 44.0))
}

pub(super) fn invitation_row(
    ui: &mut Ui,
    online: &mut Online,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) {
    if ui.button(tr!("waiting-copy-the-invitation"))
        && let Some(invitation) = online.plan.invitation()
        && copy(clipboard, invitation.to_string(), notices)
    {
        debug!("the invitation is on the clipboard");
        let reach = online.plan.hosted.as_ref().and_then(|host| host.reach());
        let limit =
            reach.filter(|reach| reach.can_host() != Some(true)).map(|reach| reach.verdict());
        let news = message!("invitation-copied");
        notices.tell(match limit {
            Some(limit) => message!("two-sentences", first = news, second = limit),
            None => news,
        });
        online.copied_invitation = Some(invitation);
    }
}

pub(super) fn drive_meanwhile(ui: &mut Ui, navigator: &mut Navigator, online: &Online) {
    let plan = &online.plan.player;
    if ui.button_with(tr!("waiting-drive-meanwhile"), tr!("waiting-until-someone-comes")) {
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
        let page =
            panel(tr!("waiting-a-rival-is-found")).child(paragraph(tr!("waiting-about-to-start")));
        show_menu(ui, page.width(MENU_WIDTH));
        return false;
    }
    ui.page("waiting");
    // The page stays while a friend connects, or Cancel would come under the focus or the mouse.
    online.has_waited |= phase == Phase::Waiting;
    if online.has_waited {
        if let Venue::Friendly { meeting: Meeting::Room(code), .. } = &venue {
            invitation_row(ui, online, clipboard, notices);
            if ui.button(tr!("waiting-copy-the-code")) && copy(clipboard, code.to_string(), notices)
            {
                notices.tell(message!("waiting-code-copied"));
            }
        }
        drive_meanwhile(ui, navigator, online);
    }
    let transfer = online.snapshot.player.transfer.map(words::transfer);
    let waiting = |title: String, advice: String| {
        let title = if phase == Phase::Waiting { title } else { tr!("connecting") };
        panel(title).child(paragraph(transfer.clone().unwrap_or(advice)))
    };
    let page = match &venue {
        Venue::Ranked { code: Some(code), .. } => panel(tr!("waiting-waiting-for-a-friend"))
            .child(paragraph(tr!("waiting-ranked-code-advice")))
            .child(code_plaque(code.to_string())),
        Venue::Ranked { code: None, .. } => panel(tr!("waiting-looking-for-a-rival"))
            .child(paragraph(tr!("waiting-queue-advice")))
            .child(clock_plaque(online)),
        Venue::Friendly { meeting: Meeting::Room(code), .. } if online.has_waited => {
            let plan = &online.plan;
            let advice = match plan.lan_server() {
                Some(server) if server.is_on_a_network() => {
                    tr!("waiting-listed-nearby")
                }
                Some(_) => {
                    tr!("waiting-no-home-network")
                }
                None => tr!("waiting-invitation-advice"),
            };
            waiting(tr!("waiting-waiting-for-a-friend"), advice)
                .child(code_plaque(code.to_string()))
                .child(plaque(
                    tr!("waiting-server"),
                    heading(
                        addresses_to_give(plan)
                            .into_iter()
                            .reduce(|one, other| tr!("one-or-other", one, other))
                            .unwrap_or_default(),
                        22.0,
                    ),
                ))
        }
        _ if online.has_waited => {
            waiting(tr!("waiting-looking-for-a-rival"), tr!("waiting-quick-match-advice"))
                .child(clock_plaque(online))
        }
        _ => panel(tr!("connecting")).child(match transfer {
            Some(transfer) => paragraph(transfer),
            None if venue.server().is_in_a_game() => remark(tr!("waiting-hosts-own-computer")),
            None => remark(tr!("waiting-through", server = venue.server().to_string())),
        }),
    };
    let leave = ui.back(tr!("cancel"));
    let page = page.width(MENU_WIDTH).child(ui.rows());
    show_menu(ui, page);
    leave
}

/// Over a race that passes the time.
pub(super) fn show_wait(ui: &mut Ui, online: &Online) {
    let words = text(tr!("waiting-while-driving", time = waited(online)), 15.0);
    ui.place(Spot::TopRight, [card().child(words)]);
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
    if ui.button_with(tr!("invite-a-friend"), tr!("waiting-needs-no-server"))
        && let Some(plan) =
            notices.or_report(online.plan.clone().hosted_by(start_inviting(settings)))
    {
        *online = Online::start(plan, process);
    }
    if ui.button_with(tr!("try-again"), tr!("waiting-if-server-started")) {
        *online = online.try_again(process);
    }
    let leave = ui.back(tr!("back"));
    let advice = paragraph(tr!("waiting-no-server-advice"));
    let title = if settings.has_server() {
        tr!("waiting-no-local-server")
    } else {
        tr!("no-server-is-set")
    };
    let page = panel(title).width(MENU_WIDTH + 60.0).child(advice).child(ui.rows());
    show_dialog(ui, page);
    leave
}
