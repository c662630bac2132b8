//! Tells whether a file has its author's own points.

use slipframe_rules::{Draft, Track};

use crate::code::{self, Shared};
use crate::design;

/// The draft in a TOML file or a code, if it gives this very track.
pub fn own_draft(track: &Track, text: &str) -> Option<Draft> {
    let draft = match code::read(text) {
        Ok(Shared::Draft(draft)) => draft,
        _ => design::read(text).ok()?,
    };
    Track::from_draft(&draft).is_ok_and(|built| built.hash() == track.hash()).then_some(draft)
}
