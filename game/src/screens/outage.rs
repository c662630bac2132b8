//! The countdown while the link to the other player, or to the league, is silent.

use std::time::Duration;

use bevy::prelude::*;
use slipframe_netcode::league::protocol::SILENCE_LIMIT;

use crate::hud::card;
use crate::session::online::Online;
use crate::theme::{BAD, PANEL};
use crate::ui::{Element, Spot, Ui, column, heading, text};

/// The player is still driving, so this keeps to the side, under the connection's badge.
fn side_note(news: String) -> Element {
    card().width(230.0).child(text(news, 15.0).wrap())
}

pub(super) fn show(ui: &mut Ui, online: &Online, left: Duration) {
    if online.venue().is_ranked() {
        let news = tr!("outage-ranked", seconds = SILENCE_LIMIT.as_secs());
        return ui.place(Spot::TopRight, [side_note(news)]);
    }
    let (seconds, key) = (left.as_secs() + 1, ui.cap(tr!("key-escape"), "Start"));
    let (title, outlook, hint) = if online.is_deserted() {
        let outlook = match online.is_decided() {
            true => tr!("outage-ends-in", seconds),
            false => tr!("outage-you-win-in", seconds),
        };
        (tr!("outage-dropped-out"), outlook, tr!("outage-press-to-stop", key))
    } else {
        let outlook = tr!("outage-reconnecting", seconds);
        (tr!("outage-interrupted"), outlook, tr!("outage-press-to-leave", key))
    };
    let hint = text(hint, 15.0).muted();
    if online.plays_apart() {
        let news = if online.is_deserted() {
            tr!("outage-title-and-outlook", title, outlook)
        } else {
            outlook
        };
        ui.place(Spot::TopRight, [side_note(news).child(hint)]);
    } else {
        let card = column().centered().gap(6.0).pad(28.0, 18.0).round(14.0).fill(PANEL);
        let card = card.edge(2.0, BAD).child(heading(title, 28.0)).child(text(outlook, 19.0));
        ui.place(Spot::Upper, [card.child(hint)]);
    }
}
