//! A small notice while the cars drive apart.

use super::card::card;
use crate::scene::Poses;
use crate::stage::Stage;
use crate::theme::ACCENT;
use crate::ui::{Element, heading, text};

pub fn notice(stage: &Stage, poses: &Poses) -> Option<Element> {
    let is_showing = stage.is_apart() && poses.cars.iter().any(|car| car.ghostliness > 0.5);
    is_showing.then(|| {
        let title = heading(tr!("hud-apart"), 17.0).color(ACCENT);
        card().child(title).child(text(tr!("hud-apart-reason"), 14.0))
    })
}
