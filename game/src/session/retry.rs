//! What changes when a player tries a room again.

use slipframe_netcode::Recording;

/// `--overwrite` is for the first race, and not for one after "Try again".
pub(super) fn stop_overwriting(recording: &mut Recording) {
    if let Recording::File { overwrite, .. } = recording {
        *overwrite = false;
    }
}
