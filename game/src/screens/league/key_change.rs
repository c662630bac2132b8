//! Making another key the player's own.

use bevy::clipboard::Clipboard;
use slipframe_netcode::league::PlayerKey;

use super::membership::Membership;
use crate::notices::Notices;
use crate::screens::clipboard::paste;
use crate::storage::{Folders, Settings};
use crate::ui::Ui;

/// Adds a row, and gives the clipboard's key when that is pressed.
pub fn pasted_key(
    ui: &mut Ui,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) -> Option<PlayerKey> {
    if !ui.button_with(tr!("account-paste-a-secret-key"), tr!("account-from-another-computer")) {
        return None;
    }
    let pasted = paste(clipboard, notices)?;
    notices.or_report(pasted.parse::<PlayerKey>())
}

/// Gives who the player is from now on.
pub fn install(
    key: PlayerKey,
    settings: &Settings,
    folders: &Folders,
    notices: &mut Notices,
) -> Option<Membership> {
    let server = notices.or_report(settings.server_address())?;
    if let Some(kept) = notices.or_report(key.install(&folders.key()))? {
        notices.tell(message!("account-old-key-kept", path = kept));
    }
    Some(Membership::new(server, key, settings, folders))
}
