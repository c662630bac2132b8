//! The plate that every part of the HUD sits on.

use crate::theme::GLASS;
use crate::ui::{Element, column};

/// From a card to the picture's edge.
pub const MARGIN: f32 = 18.0;

pub fn card() -> Element {
    column().pad(14.0, 8.0).round(10.0).fill(GLASS)
}
