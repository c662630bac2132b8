//! What the lesson says.

use bevy::prelude::*;

use super::pages::{MENU_WIDTH, paragraph, show_dialog};
use crate::controls::Layout;
use crate::hud::{MARGIN, card};
use crate::session::lesson::{Lesson, Skill};
use crate::storage::{Action, Button, Settings};
use crate::theme::{ACCENT, GOOD};
use crate::ui::{Ui, heading, key_hints, panel, row, text};
use crate::words;

pub(super) fn show(ui: &mut Ui, lesson: &Lesson, settings: &Settings, layout: &Layout) {
    let Some(skill) = lesson.skill() else { return };
    let key = |action| {
        if ui.prefers_gamepad {
            settings.gamepad.label(action)
        } else {
            layout.label_for(&settings.left_keys, action)
        }
    };
    let steering = if ui.prefers_gamepad {
        "the stick".to_owned()
    } else {
        [Action::Left, Action::Right].map(key).join(" and ")
    };
    let advice = match skill {
        Skill::Steer => format!("Hold {} to go, and follow the coach round the bend with {steering}.", key(Action::Accelerate)),
        Skill::Brake if lesson.progress < 0.5 => "Get up to 80 km/h.".to_owned(),
        Skill::Brake => format!(
            "Now hold {} until you are down to 30. Arrows and boards warn of a corner: red ones mean brake hard.",
            key(Action::Brake)
        ),
        Skill::Drift => format!(
            "At speed, steer into a bend and hold {}. The tail slides out, and your boost charges.",
            key(Action::Handbrake)
        ),
        Skill::Boost => format!("On a straight, hold {} to spend the blue bar. Drift again if it is empty.", key(Action::Boost)),
        Skill::Slipstream => {
            "Tuck in close behind the coach, at speed. Its wake pulls you along, and charges your boost too.".to_owned()
        }
    };
    let skip =
        if ui.prefers_gamepad { "Select".to_owned() } else { settings.restart_key().label() };
    let card = card()
        .width(350.0)
        .pad(18.0, 14.0)
        .gap(8.0)
        .child(text(format!("LESSON {} OF {}", lesson.learnt + 1, Skill::ALL.len()), 14.0).muted())
        .child(heading(format!("{skill:?}"), 28.0).color(ACCENT))
        .child(paragraph(advice))
        .child(row().height(10.0).filled_to(lesson.progress, GOOD))
        .child(key_hints([(skip.as_str(), "skip"), (&key(Action::Respawn), "back on the road")]));
    ui.show(card.corner(-MARGIN, MARGIN));
}

/// Returns whether the player leaves.
pub(super) fn last_page(ui: &mut Ui, lesson: &Lesson) -> bool {
    ui.page("lesson over");
    let leave = ui.back("Back to the menu");
    let (title, so_far) = match lesson.skipped {
        0 => ("Well driven", "That is all there is to learn.".to_owned()),
        skipped => {
            let steps = words::count(skipped as u64, "step");
            (
                "End of the lesson",
                format!("You skipped {steps}, and can take it again at any time."),
            )
        }
    };
    let advice =
        format!("{so_far} Now try the Sunrise Cup, or go for a bronze medal in a time trial.");
    let page = panel(title).width(MENU_WIDTH).child(paragraph(advice)).child(ui.rows());
    show_dialog(ui, page);
    leave
}
