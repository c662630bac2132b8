//! The countdown while the link to the other player is silent.

use std::time::Duration;

use bevy::prelude::*;

use crate::hud::{MARGIN, card};
use crate::session::online::Online;
use crate::theme::{BAD, PANEL};
use crate::ui::{Ui, column, heading, text};

pub(super) fn show(ui: &mut Ui, online: &Online, left: Duration) {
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
        // The player is still driving, so this keeps to the side, under the connection's badge.
        let news = if online.is_deserted() { format!("{title}. {outlook}") } else { outlook };
        let note = card().width(230.0).child(text(news, 15.0).wrap()).child(hint);
        ui.show(note.corner(-MARGIN, 212.0));
    } else {
        let card = column().centered().gap(6.0).pad(28.0, 18.0).round(14.0).fill(PANEL);
        let card = card.edge(2.0, BAD).child(heading(title, 28.0)).child(text(outlook, 19.0));
        ui.show(card.child(hint).pinned(vec2(0.5, 0.42)));
    }
}
