//! What any screen may ask of `opening` and `keeping`.

use std::path::PathBuf;

use bevy::prelude::*;
use slipframe_rules::Track;
use slipframe_tracks::design::Draft;

use crate::ui::{Shortcut, Ui};

/// The editor opens a track, and any other screen keeps it. On the title screen and among the
/// replays, a replay plays.
#[derive(Message)]
pub enum Open {
    Dialog,
    Clipboard,
    File(PathBuf),
}

impl Open {
    /// Ctrl+O or Ctrl+V.
    pub fn by_shortcut(ui: &mut Ui) -> Option<Self> {
        let shortcuts = [('o', Self::Dialog), ('v', Self::Clipboard)];
        shortcuts.into_iter().find(|it| ui.take_letter(Shortcut::Command(it.0))).map(|it| it.1)
    }
}

/// Asks for a track to be kept, with its author's points if those are known.
#[derive(Message)]
pub struct Keep {
    pub track: Track,
    pub draft: Option<Draft>,
    /// It also becomes the track of the next race that the player sets up.
    pub is_chosen: bool,
}
