//! Adding a track to the player's own: one that is opened, hosted or in a replay.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_rules::Track;
use slipframe_tracks::design::Draft;

use super::race_picker::RaceChoice;
use super::track_requests::Keep;
use crate::notices::Notices;
use crate::step::Step;
use crate::storage::{Folders, TrackLibrary};
use crate::ui::Ui;

pub fn plugin(app: &mut App) {
    app.add_message::<Keep>().add_systems(Update, keep_tracks.in_set(Step::Session));
}

#[derive(SystemParam)]
pub struct Keeper<'w> {
    requests: MessageWriter<'w, Keep>,
    library: Res<'w, TrackLibrary>,
}

impl Keeper<'_> {
    pub fn keep(&mut self, track: &Track, draft: Option<Draft>) {
        self.requests.write(Keep { track: track.clone(), draft, is_chosen: false });
    }

    pub fn can_keep(&self, track: &Track) -> bool {
        !self.library.is_known_to_have(track)
    }

    /// Adds a row, unless the player has the track.
    pub fn button(&mut self, ui: &mut Ui, track: &Track, draft: Option<&Draft>) {
        if self.can_keep(track) && ui.button(tr!("tracks-keep-this-track")) {
            self.keep(track, draft.cloned());
        }
    }
}

fn keep_tracks(
    mut requests: MessageReader<Keep>,
    mut choice: ResMut<RaceChoice>,
    mut notices: ResMut<Notices>,
    folders: Res<Folders>,
    library: Res<TrackLibrary>,
) {
    for Keep { track, draft, is_chosen } in requests.read() {
        let Some(is_new) = notices.or_report(library.keep(track, draft.as_ref())) else {
            continue;
        };
        let name = crate::words::track(track.name(), 40);
        notices.tell(match is_new {
            true => message!("tracks-kept", name),
            false => message!("tracks-kept-before", name),
        });
        choice.forget_tracks();
        if *is_chosen {
            notices.or_report(choice.choose(track.clone(), &folders));
        }
    }
}
