//! The countdown while the link to the other player, or to the league, is silent.

use std::time::Duration;

use bevy::prelude::*;
use slipframe_netcode::league::protocol::SILENCE_LIMIT;

use crate::hud::{MARGIN, card};
use crate::session::online::Online;
use crate::theme::{BAD, PANEL};
use crate::ui::{Element, Ui, column, heading, text};

/// The player is still driving, so this keeps to the side, under the connection's badge.
fn side_note(news: String) -> Element {
    card().width(230.0).child(text(news, 15.0).wrap()).corner(-MARGIN, 212.0)
}

pub(super) fn show(ui: &mut Ui, online: &Online, left: Duration) {
    if online.venue().is_ranked() {
        let news = format!(
            "You or your rival has lost touch with the league. Drive on: only {} s of silence lose the race.",
            SILENCE_LIMIT.as_secs()
        );
        return ui.show(side_note(news));
    }
    let (seconds, key) = (left.as_secs() + 1, ui.cap("Esc", "Start"));
    let (title, outlook, action) = if online.is_deserted() {
        let ending = if online.is_decided() { "The race ends" } else { "You win" };
        let outlook = format!("{ending} in {seconds} s unless they come back.");
        ("Your rival has dropped out", outlook, "stop waiting")
    } else {
        let outlook = format!("Reconnecting. The race ends in {seconds} s if that fails.");
        ("The connection is interrupted", outlook, "leave")
    };
    let hint = text(format!("Press {key} to {action}."), 15.0).muted();
    if online.plays_apart() {
        let news = if online.is_deserted() { format!("{title}. {outlook}") } else { outlook };
        ui.show(side_note(news).child(hint));
    } else {
        let card = column().centered().gap(6.0).pad(28.0, 18.0).round(14.0).fill(PANEL);
        let card = card.edge(2.0, BAD).child(heading(title, 28.0)).child(text(outlook, 19.0));
        ui.show(card.child(hint).pinned(vec2(0.5, 0.42)));
    }
}
