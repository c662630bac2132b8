//! What the lesson says.

use super::pages::{MENU_WIDTH, paragraph, show_dialog};
use crate::controls::Layout;
use crate::hud::card;
use crate::language::translate;
use crate::session::lesson::{Lesson, Skill};
use crate::storage::{Action, Button, Settings};
use crate::theme::{ACCENT, GOOD};
use crate::ui::{Spot, Ui, heading, key_hints, panel, row, text};

pub(super) fn show(ui: &mut Ui, lesson: &Lesson, settings: &Settings, layout: &Layout) {
    let Some(skill) = lesson.skill() else { return };
    let key = |action| {
        if ui.prefers_gamepad {
            settings.gamepad.label(action)
        } else {
            layout.label_for(&settings.left_keys, action)
        }
    };
    let (title, advice) = match skill {
        Skill::Steer if ui.prefers_gamepad => {
            (tr!("lesson-steer"), tr!("lesson-steer-with-stick", go = key(Action::Accelerate)))
        }
        Skill::Steer => (
            tr!("lesson-steer"),
            tr!(
                "lesson-steer-with-keys",
                go = key(Action::Accelerate),
                left = key(Action::Left),
                right = key(Action::Right)
            ),
        ),
        Skill::Brake if lesson.progress < 0.5 => (tr!("lesson-brake"), tr!("lesson-speed-up")),
        Skill::Brake => (tr!("lesson-brake"), tr!("lesson-brake-advice", key = key(Action::Brake))),
        Skill::Drift => {
            (tr!("lesson-drift"), tr!("lesson-drift-advice", key = key(Action::Handbrake)))
        }
        Skill::Boost => (tr!("lesson-boost"), tr!("lesson-boost-advice", key = key(Action::Boost))),
        Skill::Slipstream => (tr!("lesson-slipstream"), tr!("lesson-slipstream-advice")),
    };
    let skip = ui.cap(settings.restart_key().label(), "Select");
    let card = card()
        .width(350.0)
        .pad(18.0, 14.0)
        .gap(8.0)
        .child(
            text(tr!("lesson-step", step = lesson.learnt + 1, steps = Skill::ALL.len()), 14.0)
                .muted(),
        )
        .child(heading(title, 28.0).color(ACCENT))
        .child(paragraph(advice))
        .child(row().height(10.0).filled_to(lesson.progress, GOOD))
        .child(key_hints([
            (skip, tr!("hint-skip")),
            (translate(&key(Action::Respawn)), tr!("hint-respawn")),
        ]));
    ui.place(Spot::TopRight, [card]);
}

/// Returns whether the player leaves.
pub(super) fn last_page(ui: &mut Ui, lesson: &Lesson) -> bool {
    ui.page("lesson over");
    let leave = ui.back(tr!("back-to-the-menu"));
    let (title, so_far) = match lesson.skipped {
        0 => (tr!("lesson-well-driven"), tr!("lesson-all-learnt")),
        count => (tr!("lesson-end-of-the-lesson"), tr!("lesson-skipped", count)),
    };
    let advice = tr!("lesson-what-next", so_far);
    let page = panel(title).width(MENU_WIDTH).child(paragraph(advice)).child(ui.rows());
    show_dialog(ui, page);
    leave
}
