//! The editor's panel: its tools, the track's settings and its commands, with the key for each.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use slipframe_message::Value;
use slipframe_rules::Setting;
use slipframe_tracks::design::{Draft, edits};

use super::commands::Command;
use super::state::PANEL_WIDTH;
use crate::editor::{Editor, Tool};
use crate::theme::{ACCENT, INK, LINE, MUTED, PANEL, ROW, TEXT};
use crate::ui::{Element, MenuInput, Shortcut, Target, Ui, column, heading, row, text};
use crate::words;

const MAX_NAME_CHARACTERS: usize = 40;
const WIDTHS_MM: RangeInclusive<i64> = 5_000..=60_000;
const RUN_OFFS_MM: RangeInclusive<i64> = 0..=15_000;
const RADII_MM: RangeInclusive<i64> = 500..=3_000;
const ZOOM_A_PRESS: f64 = 1.4;

const TOOL_KEYS: [KeyCode; 8] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8]
};

fn commands() -> [(String, Shortcut, Command); 8] {
    [
        (tr!("editor-test-drive"), Shortcut::Letter('t'), Command::Drive),
        (tr!("editor-watch-a-bots-lap"), Shortcut::Letter('b'), Command::BotsLap),
        (tr!("editor-save"), Shortcut::Command('s'), Command::Save),
        (tr!("editor-open"), Shortcut::Command('o'), Command::Open),
        (tr!("editor-new"), Shortcut::Command('n'), Command::New),
        (tr!("editor-copy-as-a-code"), Shortcut::Command('c'), Command::Copy),
        (tr!("editor-paste-code-or-file"), Shortcut::Command('v'), Command::Paste),
        (tr!("editor-publish-to-the-league"), Shortcut::Command('p'), Command::Publish),
    ]
}

fn key_name(shortcut: Shortcut) -> String {
    match shortcut {
        Shortcut::Letter(letter) => letter.to_uppercase().collect(),
        Shortcut::Command(letter) | Shortcut::ShiftCommand(letter) => words::with_control(letter),
    }
}

pub fn panel(ui: &mut Ui, editor: &mut Editor) -> (Element, Option<Command>) {
    ui.compact = true;
    let (commands, mut chosen) = (commands(), None);
    for (index, (label, shortcut, command)) in commands.iter().enumerate() {
        if index == 2 {
            track_rows(ui, editor);
        }
        let remark = match command {
            Command::Publish => tr!("editor-by-lapping-it"),
            _ => key_name(*shortcut),
        };
        chosen = chosen.or(ui.button_with(label, remark).then_some(*command));
    }
    // Escape ends a gesture before it ends the editor.
    if editor.mouse.gesture.is_some() && ui.take(MenuInput::Back) {
        editor.mouse.gesture = None;
    }
    chosen = chosen.or(ui.back(tr!("editor-leave")).then_some(Command::Leave));
    let rows = ui.rows();
    ui.compact = false;
    // After the rows, so that the name's field has had the keys that it types.
    let pressed = commands.into_iter().find(|(_, shortcut, _)| ui.take_letter(*shortcut));
    let chips = column().gap(4.0).children(tool_chips(ui, editor));
    let unsaved =
        editor.document.is_unsaved().then(|| text(tr!("editor-not-saved"), 14.0).color(ACCENT));
    let title = row().spread().child(heading(tr!("track-editor"), 24.0)).children(unsaved);
    let side = column().width(PANEL_WIDTH).pad(12.0, 10.0).gap(8.0).fill(PANEL).scrolling();
    (side.child(title).child(chips).child(rows), chosen.or(pressed.map(|(.., command)| command)))
}

fn chip(key: String, label: String, target: Target, [fill, ink]: [Color; 2]) -> Element {
    let frame =
        column().fill_rest().centered().min_height(38.0).round(6.0).fill(fill).target(target);
    frame
        .child(heading(label, 15.0).centered().color(ink))
        .child(text(key, 11.0).color(ink.with_alpha(0.7)))
}

fn tool_chips(ui: &mut Ui, editor: &mut Editor) -> [Element; 3] {
    // First, because some layouts type a plus or a minus with a digit's key.
    map_keys(ui, editor);
    let mut chips = Vec::new();
    for (number, (tool, key)) in (1..).zip(Tool::ALL.into_iter().zip(TOOL_KEYS)) {
        let target = Target::Numbered("tool", number);
        if ui.take_key(key) || ui.clicked(target) {
            editor.mouse.let_go();
            editor.mouse.tool = tool;
        }
        let colors = if editor.mouse.tool == tool { [TEXT, INK] } else { [ROW, TEXT] };
        chips.push(chip(number.to_string(), tool.name(), target, colors));
    }
    let (can_undo, can_redo) = (editor.document.can_undo(), editor.document.can_redo());
    let mut action = |label, shortcuts: &[Shortcut], is_possible: bool| {
        let target = Target::Numbered("action", chips.len() as u32);
        let colors = if is_possible { [LINE, TEXT] } else { [ROW, MUTED] };
        chips.push(chip(key_name(shortcuts[0]), label, target, colors));
        shortcuts.iter().any(|it| ui.take_letter(*it)) || ui.clicked(target)
    };
    let reverse = action(tr!("editor-reverse"), &[Shortcut::Letter('r')], true);
    let undo = action(tr!("editor-undo"), &[Shortcut::Command('z')], can_undo);
    let redo = action(
        tr!("editor-redo"),
        &[Shortcut::Command('y'), Shortcut::ShiftCommand('z')],
        can_redo,
    );
    let fit = action(tr!("editor-see-all"), &[Shortcut::Letter('f')], true);
    if reverse {
        editor.document.change(edits::reverse(editor.document.draft()));
    } else if undo {
        editor.document.undo();
    } else if redo {
        editor.document.redo();
    } else if fit {
        editor.fit_view();
    }
    if reverse || undo || redo {
        editor.mouse.let_go();
    }
    let mut chips = chips.into_iter();
    [(); 3].map(|()| {
        row().flowing().align(AlignItems::Stretch).gap(4.0).children(chips.by_ref().take(4))
    })
}

fn map_keys(ui: &mut Ui, editor: &mut Editor) {
    for (letter, factor) in [('+', ZOOM_A_PRESS), ('=', ZOOM_A_PRESS), ('-', ZOOM_A_PRESS.recip())]
    {
        if ui.take_letter(Shortcut::Letter(letter)) && editor.mouse.gesture.is_none() {
            editor.view.zoom(factor, editor.view.canvas.center());
        }
    }
    if let Some(knot) = editor.mouse.selected
        && (ui.take_key(KeyCode::Delete) || ui.take_key(KeyCode::Backspace))
    {
        // With four points left, the key does nothing.
        let _ = editor.mouse.remove_knot(&mut editor.document, knot);
    }
}

/// Gives the new length if the player has moved it by a notch.
fn length_row(
    ui: &mut Ui,
    label: String,
    mm: i64,
    notch_mm: i64,
    range: RangeInclusive<i64>,
) -> Option<i64> {
    let step = i64::from(ui.stepper(
        label,
        tr!("unit-metres", number = Value::Decimal((mm as f64 / 1000.0).to_string())),
    ));
    let notches =
        if step > 0 { mm.div_euclid(notch_mm) + 1 } else { (mm - 1).div_euclid(notch_mm) };
    (step != 0).then(|| (notches * notch_mm).clamp(*range.start(), *range.end()))
}

fn track_rows(ui: &mut Ui, editor: &mut Editor) {
    let Editor { document, mouse, .. } = editor;
    let mut name = document.draft().name.clone().unwrap_or_default();
    ui.field(tr!("name"), &mut name, MAX_NAME_CHARACTERS);
    if name != document.draft().name.as_deref().unwrap_or_default() {
        document.rename(name);
    }
    let mut draft: Draft = document.draft().clone();
    let mut setting = draft.setting.unwrap_or_default();
    if ui.choice(tr!("editor-scenery"), &mut setting, Setting::ALL, |it| {
        words::capitalized(&words::setting(it))
    }) {
        draft.setting = Some(setting);
    }
    if let Some(width) = length_row(ui, tr!("editor-width"), draft.width, 1000, WIDTHS_MM) {
        // The points that have widths of their own keep their difference.
        for own in draft.knots.iter_mut().filter_map(|knot| knot.width.as_mut()) {
            *own = (*own + width - draft.width).clamp(*WIDTHS_MM.start(), *WIDTHS_MM.end());
        }
        draft.width = width;
    }
    draft.run_off = length_row(ui, tr!("editor-run-off"), draft.run_off, 1000, RUN_OFFS_MM)
        .unwrap_or(draft.run_off);
    // One row in every case, so that none moves under the mouse.
    if let Some(knot) = mouse.selected.and_then(|index| draft.knots.get_mut(index)) {
        if let Some(width) = length_row(
            ui,
            tr!("editor-at-point"),
            knot.width.unwrap_or(draft.width),
            1000,
            WIDTHS_MM,
        ) {
            knot.width = Some(width).filter(|width| *width != draft.width);
        }
    } else if mouse.tool == Tool::Obstacle {
        let radius = length_row(ui, tr!("editor-radius"), mouse.obstacle_radius_mm, 500, RADII_MM);
        mouse.obstacle_radius_mm = radius.unwrap_or(mouse.obstacle_radius_mm);
    } else if ui.stepper(tr!("editor-at-point"), tr!("editor-click-a-point-first")) != 0 {
        mouse.tool = Tool::Points;
    }
    document.change(draft);
}
