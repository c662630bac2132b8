//! What a ranked race did to the player's rating.

use slipframe_netcode::league::protocol::RatingChange;

use crate::screens::pages::inset;
use crate::theme::{ACCENT, BAD, GOOD};
use crate::ui::{Element, heading, text};
use crate::words;

pub fn plate(rated: Option<RatingChange>) -> Element {
    let Some(RatingChange { rating, change, unrated }) = rated else {
        return inset().centered().child(text(tr!("rating-unknown"), 14.0).muted());
    };
    let change = match (change, unrated) {
        (0, Some(_)) => heading(tr!("rating-not-rated"), 22.0).muted(),
        _ => heading(words::points(change), 28.0).color(if change < 0 { BAD } else { GOOD }),
    };
    inset()
        .centered()
        .child(text(words::rating_label(rating), 14.0).muted())
        .child(heading(rating.to_string(), 52.0).color(ACCENT))
        .child(change)
}
