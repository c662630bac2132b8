//! The token by which a host knows this window again.

use std::sync::OnceLock;

use slipframe_rollback::PlayerToken;

use super::folders::Folders;

/// Held from the first online race until the window closes, so that no other window takes it
/// between two visits to a room.
pub fn of_this_window(folders: &Folders) -> PlayerToken {
    static TOKEN: OnceLock<PlayerToken> = OnceLock::new();
    TOKEN.get_or_init(|| PlayerToken::kept_in(&folders.data.join("tokens"))).clone()
}
