//! The plate that every part of the HUD sits on.

use crate::theme::GLASS;
use crate::ui::{Element, column};

pub fn card() -> Element {
    column().pad(14.0, 8.0).round(10.0).fill(GLASS)
}
