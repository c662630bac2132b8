//! A ranked race, from the queue to the rating. It has no lobby, as the league chooses the race.

use bevy::prelude::*;
use slipframe_league_client::protocol::{BUDGET, RatingChange};
use slipframe_netcode::{Meeting, Phase};

use crate::hud::{MARGIN, Overlay, card};
use crate::navigation::{Navigator, Screen};
use crate::process::Process;
use crate::screens::pages::{MENU_WIDTH, Recovery, inset, paragraph, problem_page, show_menu};
use crate::screens::{results, waiting};
use crate::session::online::Online;
use crate::session::player_end::Ranking;
use crate::session::racer::RoomCommand;
use crate::theme::{ACCENT, BAD, GOOD};
use crate::ui::{Element, Ui, column, heading, panel, text};
use crate::words;

/// Returns whether the player leaves.
pub fn page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    ranking: &Ranking,
    (overlay, process): (&mut Overlay, &Process),
) -> bool {
    let recovery = match (online.snapshot.phase, &online.summary) {
        (Phase::Racing, _) => {
            race_page(ui, navigator, online, ranking, overlay);
            None
        }
        (_, Some(summary)) if summary.is_due() || !online.has_raced() => {
            ui.page("results");
            let again = ui.button("Race again");
            results::replay_button(ui, navigator, summary, online.seat);
            let back = ui.back("Back to the league");
            results::show(ui, summary, rating_plate(ranking.rating), None);
            again.then_some(Recovery::Retry).or(back.then_some(Recovery::Back))
        }
        (_, Some(_)) => None,
        (Phase::Closed, None) => {
            let cause = ranking.error.as_ref().map(ToString::to_string);
            problem_page(ui, "No ranked race", &cause.unwrap_or_default())
        }
        // It offers no way out, as the race may have begun and leaving would lose it.
        (Phase::Lobby, None) => {
            let page = panel("A rival is found").child(paragraph("The race is about to start."));
            show_menu(ui, page.width(MENU_WIDTH));
            None
        }
        _ => waiting_page(ui, navigator, online).then_some(Recovery::Back),
    };
    if let Some(Recovery::Retry) = recovery {
        *online = online.try_again(process);
    }
    matches!(recovery, Some(Recovery::Back))
}

fn waiting_page(ui: &mut Ui, navigator: &mut Navigator, online: &Online) -> bool {
    ui.page("waiting");
    let page = match &online.plan.meeting {
        Meeting::Room(code) => panel("Waiting for a friend")
            .child(paragraph("They type this code under Ranked, and choose Race a friend."))
            .child(waiting::code_plaque(code.to_string())),
        _ => panel("Looking for a rival")
            .child(paragraph("The league looks near your rating first, and further as you wait."))
            .child(waiting::clock_plaque(online)),
    };
    waiting::drive_meanwhile(ui, navigator, online);
    let leave = ui.back("Cancel");
    let page = page.width(MENU_WIDTH).child(ui.rows());
    show_menu(ui, page);
    leave
}

fn race_page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    ranking: &Ranking,
    overlay: &mut Overlay,
) {
    if !online.in_menu {
        online.in_menu = ui.take_pause();
        if online.outage().is_some() {
            let news = format!(
                "You or your rival has lost touch with the league. Drive on: whoever is out for {} s in all loses.",
                BUDGET.as_secs()
            );
            ui.show(card().width(230.0).child(text(news, 15.0).wrap()).corner(-MARGIN, 212.0));
        }
        return;
    }
    ui.page("race menu");
    online.in_menu = !ui.back("Back to the race");
    ui.toggle("Network overlay", &mut overlay.open);
    let (label, cost) = match online.is_decided() {
        true => ("End the race", "the result stands"),
        false => ("Give up", "it counts as a loss"),
    };
    if ui.button_with(label, cost) {
        online.send(RoomCommand::Resign);
    }
    if ui.button("Settings") {
        navigator.open(Screen::Settings);
    }
    ui.fact("Code to watch", ranking.watch_code.as_deref().unwrap_or_default());
    let page = panel("The race goes on").width(MENU_WIDTH - 30.0).child(ui.rows());
    ui.show(column().cover().centered().child(page));
}

fn rating_plate(rated: Option<RatingChange>) -> Element {
    let Some(RatingChange { rating, change }) = rated else {
        return inset().centered().child(text("NO WORD ON THE RATING", 14.0).muted());
    };
    inset()
        .centered()
        .child(text(words::rating_label(rating), 14.0).muted())
        .child(heading(rating.to_string(), 52.0).color(ACCENT))
        .child(heading(words::points(change), 28.0).color(if change < 0 { BAD } else { GOOD }))
}
