//! Keeps each text field's value and its `EditableText` in step. Bevy has the cursor, the
//! selection and the mouse.

use bevy::clipboard::Clipboard;
use bevy::input_focus::{FocusCause, InputFocus};
use bevy::prelude::*;
use bevy::text::{EditableText, EditableTextFilter, TextCursorStyle, TextEdit};
use slipframe_rollback::first_letters;

use super::element::Field;
use super::fonts::font;
use super::spoken::Spoken;
use super::widgets::Ui;
use crate::theme::{ACCENT, LINE, TEXT};

pub(super) fn editor(field: &Field) -> impl Bundle {
    (
        EditableText { cursor_width: 0.12, ..EditableText::new(&field.text) },
        EditableTextFilter::new(|letter| !letter.is_control()),
        font(field.size, true),
        TextColor(TEXT),
        TextLayout::new(Justify::Left, LineBreak::NoWrap),
        TextCursorStyle {
            color: ACCENT,
            selection_color: LINE.lighter(0.1),
            unfocused_selection_color: Color::NONE,
            selected_text_color: None,
        },
    )
}

/// Tells the widgets what the player has changed since they were drawn.
pub(super) fn read_editors(mut ui: ResMut<Ui>, fields: Query<(&Field, &EditableText)>) {
    let edited = fields.iter().filter(|(field, editor)| editor.value() != field.text.as_str());
    ui.edited =
        edited.map(|(field, text)| (field.name.clone(), text.value().to_string())).collect();
}

pub(super) fn update_editors(
    mut ui: ResMut<Ui>,
    mut fields: Query<(Entity, &Field, &mut EditableText)>,
    spoken: Query<(Entity, &Spoken)>,
    mut focus: ResMut<InputFocus>,
    mut clipboard: ResMut<Clipboard>,
) {
    let (mut edit, mut focused) = (ui.edit.take(), None);
    for (entity, field, mut editor) in &mut fields {
        if editor.value() != field.text.as_str() {
            let same_letters = editor.value().to_string().eq_ignore_ascii_case(&field.text);
            editor.editor.set_text(&field.text);
            if !same_letters {
                editor.queue_edit(TextEdit::TextEnd(false));
            }
        }
        if field.focused {
            focused = Some(entity);
            let edit = match edit.take() {
                Some(TextEdit::Paste) => pasted_line(&mut clipboard)
                    .and_then(|line| what_fits(&line, field, &editor))
                    .map(|text| TextEdit::Insert(text.into())),
                Some(TextEdit::Insert(typed)) => {
                    what_fits(&typed, field, &editor).map(|text| TextEdit::Insert(text.into()))
                }
                Some(TextEdit::ImeCommit { value }) => {
                    Some(match what_fits(&value, field, &editor) {
                        Some(text) => TextEdit::ImeCommit { value: text.into() },
                        None => TextEdit::clear_ime_compose(),
                    })
                }
                other => other,
            };
            editor.pending_edits.extend(edit);
        }
    }
    // A screen reader follows the same focus.
    match focused.or_else(|| spoken.iter().find(|(_, it)| it.is_focused).map(|(entity, _)| entity))
    {
        same if same == focus.get() => {}
        Some(entity) => focus.set(entity, FocusCause::Navigated),
        None => focus.clear(),
    }
}

fn pasted_line(clipboard: &mut Clipboard) -> Option<String> {
    let text = clipboard.fetch_text().poll_result()?.ok()?;
    Some(text.trim().lines().collect::<Vec<_>>().join(" "))
}

/// As much of `new` as the field has room for. Bevy's own limit counts an accent as a letter, and
/// drops all of a text that is too long. `None` for nothing, as inserting that would delete the selection.
fn what_fits(new: &str, field: &Field, editor: &EditableText) -> Option<String> {
    let kept = field.text.replacen(editor.editor.selected_text().unwrap_or_default(), "", 1);
    let both = kept.clone() + &new.replace(char::is_control, "");
    let fitting = first_letters(&both, field.limit).get(kept.len()..)?;
    (!fitting.is_empty()).then(|| fitting.to_owned())
}
