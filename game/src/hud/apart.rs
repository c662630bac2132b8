//! A small notice while the cars drive apart, at the top edge and clear of the road ahead.

use bevy::prelude::*;

use super::card::card;
use crate::scene::Poses;
use crate::stage::Stage;
use crate::theme::ACCENT;
use crate::ui::{Element, column, heading, row, text};

pub fn notice(stage: &Stage, poses: &Poses) -> Option<Element> {
    let is_showing = stage.is_apart() && poses.cars.iter().any(|car| car.ghostliness > 0.5);
    is_showing.then(|| {
        let words = row()
            .gap(10.0)
            .child(heading("Driving apart", 17.0).color(ACCENT))
            .child(text("The link is late, so the cars cannot touch.", 15.0));
        column().cover().child(card().pad(14.0, 5.0).child(words).pinned(vec2(0.5, 0.048)))
    })
}
