//! Copying and pasting text, with a word to the player if that fails.

use bevy::clipboard::{Clipboard, ClipboardError};

use crate::language::Message;
use crate::notices::Notices;

pub(super) fn problem(error: ClipboardError) -> Message {
    match error {
        ClipboardError::ContentNotAvailable => message!("clipboard-empty"),
        other => message!("clipboard-failed", cause = other.to_string()),
    }
}

/// Returns whether it is on the clipboard.
pub(super) fn copy(clipboard: &mut Clipboard, text: String, notices: &mut Notices) -> bool {
    notices.or_report(clipboard.set_text(text).map_err(problem)).is_some()
}

pub(super) fn paste(clipboard: &mut Clipboard, notices: &mut Notices) -> Option<String> {
    let text = clipboard.fetch_text().poll_result().ok_or_else(|| message!("clipboard-busy"));
    notices.or_report(text.and_then(|it| it.map_err(problem)))
}
