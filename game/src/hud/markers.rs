//! A name over the other car, or an arrow towards it when it is out of the picture.

use bevy::prelude::*;

use super::pictures::Pictures;
use crate::scene::{CameraView, Poses};
use crate::stage::{Audience, Stage, View};
use crate::theme::{GLASS, INK};
use crate::ui::{Element, column, heading, row};

/// As a share of the picture's height.
const TAG_OFFSET: f32 = 0.075;
/// After a regrouping, a player has to find their car again.
const OWN_TAG_FRAMES: u32 = 75;

pub fn markers(
    stage: &Stage,
    poses: &Poses,
    view: &CameraView,
    pictures: &mut Pictures,
) -> Element {
    let is_shared =
        stage.audience == Audience::Spectator || stage.view == View::Split && stage.rules.is_duel();
    let on_grid = stage.state().clock_ms() == 0
        || stage.duel().is_some_and(|duel| duel.round_frames() < OWN_TAG_FRAMES);
    // A duel's camera leaves the loser of a point behind.
    let is_lost = |seat: usize| view.project(poses.cars[seat].pose.position).is_none();
    let labelled = |seat: &usize| {
        !stage.solo && (*seat != view.seat || is_shared || on_grid || is_lost(*seat))
    };
    let marker = |seat: usize| {
        let [position, other] = [seat, 1 - seat].map(|seat| poses.cars[seat].pose.position);
        if let Some(at) = view.project(position) {
            let is_own = seat == view.seat && !is_shared;
            let name = if is_own {
                heading(tr!("hud-you"), 20.0)
            } else {
                heading(&stage.names[seat], 13.0)
            };
            // The tags of two cars that are side by side go to opposite sides.
            let lower_by = view.towards(position).y - view.towards(other).y;
            let below = position.distance(other) < 9.0 && lower_by > seat as f32 - 0.5;
            let tag = row()
                .pad(7.0, 1.0)
                .round(6.0)
                .fill(GLASS)
                .child(name.color(stage.paint(seat).lighter(0.1)));
            return column()
                .cover()
                .child(tag.pinned(at + Vec2::Y * if below { TAG_OFFSET } else { -TAG_OFFSET }));
        }
        let towards = view.towards(position);
        let outward = towards / view.half_size();
        let at = 0.5 + outward / (outward.abs() / vec2(0.45, 0.42)).max_element();
        let arrow =
            pictures.pointer().color(stage.paint(seat)).size(72.0, 72.0).turned(towards.to_angle());
        let metres = position.distance(other);
        column()
            .cover()
            .child(arrow.pinned(at))
            .child(heading(format!("{metres:.0}"), 15.0).color(INK).picture().pinned(at))
    };
    column().cover().children(stage.seats().filter(labelled).map(marker))
}
