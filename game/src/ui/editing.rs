//! Keeps each text field's value and its `EditableText` in step. Bevy has the cursor, the
//! selection and the mouse.

use bevy::clipboard::Clipboard;
use bevy::input_focus::{FocusCause, InputFocus};
use bevy::prelude::*;
use bevy::text::{EditableText, EditableTextFilter, TextCursorStyle, TextEdit};

use super::element::Field;
use super::widgets::Ui;
use crate::theme::{ACCENT, Fonts, LINE, TEXT};

pub(super) fn editor(field: &Field, fonts: &Fonts) -> impl Bundle {
    let (max_characters, cursor_width) = (Some(field.limit), 0.12);
    (
        EditableText { max_characters, cursor_width, ..EditableText::new(&field.text) },
        EditableTextFilter::new(|letter| !letter.is_control()),
        TextFont::from_font_size(field.size).with_font(fonts.bold.clone()),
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
                Some(TextEdit::Paste) => paste(&mut clipboard, field, &editor),
                other => other,
            };
            editor.pending_edits.extend(edit);
        }
    }
    match focused {
        same if same == focus.get() => {}
        Some(entity) => focus.set(entity, FocusCause::Navigated),
        None => focus.clear(),
    }
}

/// Takes what fits. Bevy's own paste drops all of a text that is too long or ends in a line break.
fn paste(clipboard: &mut Clipboard, field: &Field, editor: &EditableText) -> Option<TextEdit> {
    let text = clipboard.fetch_text().poll_result()?.ok()?;
    let replaced = editor.editor.selected_text().map_or(0, |selected| selected.chars().count());
    let room = (field.limit + replaced).saturating_sub(field.text.chars().count());
    let text = text.trim().lines().collect::<Vec<_>>().join(" ");
    let fitting = text.chars().filter(|letter| !letter.is_control()).take(room);
    let fitting: String = fitting.collect();
    // Inserting nothing would delete the selection.
    (!fitting.is_empty()).then(|| TextEdit::Insert(fitting.into()))
}
