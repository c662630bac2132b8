//! The editor's panel: its tools, the track's settings and its commands, with the key for each.

use std::ops::RangeInclusive;

use bevy::prelude::*;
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

const COMMANDS: [(&str, &str, Shortcut, Command); 8] = [
    ("Test drive", "T", Shortcut::Letter('t'), Command::Drive),
    ("Watch a bot's lap", "B", Shortcut::Letter('b'), Command::BotsLap),
    ("Save", "Ctrl+S", Shortcut::Command('s'), Command::Save),
    ("Open", "Ctrl+O", Shortcut::Command('o'), Command::Open),
    ("New", "Ctrl+N", Shortcut::Command('n'), Command::New),
    ("Copy as a code", "Ctrl+C", Shortcut::Command('c'), Command::Copy),
    ("Paste a code or a file", "Ctrl+V", Shortcut::Command('v'), Command::Paste),
    ("Publish to the league", "by lapping it", Shortcut::Command('p'), Command::Publish),
];

pub fn panel(ui: &mut Ui, editor: &mut Editor) -> (Element, Option<Command>) {
    ui.compact = true;
    let mut chosen = None;
    for (index, (label, key, _, command)) in COMMANDS.into_iter().enumerate() {
        if index == 2 {
            track_rows(ui, editor);
        }
        chosen = chosen.or(ui.button_with(label, key).then_some(command));
    }
    // Escape ends a gesture before it ends the editor.
    if editor.mouse.gesture.is_some() && ui.take(MenuInput::Back) {
        editor.mouse.gesture = None;
    }
    chosen = chosen.or(ui.back("Leave").then_some(Command::Leave));
    let rows = ui.rows();
    ui.compact = false;
    // After the rows, so that the name's field has had the keys that it types.
    let pressed = COMMANDS.into_iter().find(|(_, _, shortcut, _)| ui.take_letter(*shortcut));
    let chips = column().gap(4.0).children(tool_chips(ui, editor));
    let unsaved = editor.document.is_unsaved().then(|| text("not saved", 14.0).color(ACCENT));
    let title = row().spread().child(heading("Track editor", 24.0)).children(unsaved);
    let side = column().width(PANEL_WIDTH).pad(12.0, 10.0).gap(8.0).fill(PANEL).clip();
    (side.child(title).child(chips).child(rows), chosen.or(pressed.map(|(.., command)| command)))
}

fn chip(key: &str, label: &str, target: Target, [fill, ink]: [Color; 2]) -> Element {
    let frame = column().grow().centered().height(38.0).round(6.0).fill(fill).target(target);
    frame.child(heading(label, 15.0).color(ink)).child(text(key, 11.0).color(ink.with_alpha(0.7)))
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
        chips.push(chip(&number.to_string(), &format!("{tool:?}"), target, colors));
    }
    let (can_undo, can_redo) = (editor.document.can_undo(), editor.document.can_redo());
    let mut action = |key, label, shortcuts: &[Shortcut], is_possible: bool| {
        let colors = if is_possible { [LINE, TEXT] } else { [ROW, MUTED] };
        chips.push(chip(key, label, Target::Named(label), colors));
        shortcuts.iter().any(|it| ui.take_letter(*it)) || ui.clicked(Target::Named(label))
    };
    let reverse = action("R", "Reverse", &[Shortcut::Letter('r')], true);
    let undo = action("Ctrl+Z", "Undo", &[Shortcut::Command('z')], can_undo);
    let redo =
        action("Ctrl+Y", "Redo", &[Shortcut::Command('y'), Shortcut::ShiftCommand('z')], can_redo);
    let fit = action("F", "See all", &[Shortcut::Letter('f')], true);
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
    [(); 3].map(|()| row().gap(4.0).children(chips.by_ref().take(4)))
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
    label: &str,
    mm: i64,
    notch_mm: i64,
    range: RangeInclusive<i64>,
) -> Option<i64> {
    let step = i64::from(ui.stepper(label, &format!("{} m", mm as f64 / 1000.0)));
    let notches =
        if step > 0 { mm.div_euclid(notch_mm) + 1 } else { (mm - 1).div_euclid(notch_mm) };
    (step != 0).then(|| (notches * notch_mm).clamp(*range.start(), *range.end()))
}

fn track_rows(ui: &mut Ui, editor: &mut Editor) {
    let Editor { document, mouse, .. } = editor;
    let mut name = document.draft().name.clone().unwrap_or_default();
    ui.field("Name", &mut name, MAX_NAME_CHARACTERS);
    if name != document.draft().name.as_deref().unwrap_or_default() {
        document.rename(name);
    }
    let mut draft: Draft = document.draft().clone();
    let mut setting = draft.setting.unwrap_or_default();
    if ui.choice("Setting", &mut setting, Setting::ALL, |it| words::capitalized(&it.to_string())) {
        draft.setting = Some(setting);
    }
    if let Some(width) = length_row(ui, "Width", draft.width, 1000, WIDTHS_MM) {
        // The points that have widths of their own keep their difference.
        for own in draft.knots.iter_mut().filter_map(|knot| knot.width.as_mut()) {
            *own = (*own + width - draft.width).clamp(*WIDTHS_MM.start(), *WIDTHS_MM.end());
        }
        draft.width = width;
    }
    draft.run_off =
        length_row(ui, "Run-off", draft.run_off, 1000, RUN_OFFS_MM).unwrap_or(draft.run_off);
    // One row in every case, so that none moves under the mouse.
    if let Some(knot) = mouse.selected.and_then(|index| draft.knots.get_mut(index)) {
        if let Some(width) =
            length_row(ui, "At point", knot.width.unwrap_or(draft.width), 1000, WIDTHS_MM)
        {
            knot.width = Some(width).filter(|width| *width != draft.width);
        }
    } else if mouse.tool == Tool::Obstacle {
        let radius = length_row(ui, "Radius", mouse.obstacle_radius_mm, 500, RADII_MM);
        mouse.obstacle_radius_mm = radius.unwrap_or(mouse.obstacle_radius_mm);
    } else if ui.stepper("At point", "click a point first") != 0 {
        mouse.tool = Tool::Points;
    }
    document.change(draft);
}
