//! Sound: one endless stream from a synthesiser, which the race steers.

mod band;
mod race;
mod speaker;
mod synth;
mod tunes;

use bevy::audio::AddAudioSource;
use bevy::prelude::*;

pub use speaker::Speaker;
pub use synth::Effect;

use crate::step::Step;

pub fn plugin(app: &mut App) {
    app.init_resource::<Speaker>()
        .add_audio_source::<Speaker>()
        .add_systems(Startup, speaker::start_stream)
        .add_systems(
            Update,
            (speaker::set_volume, race::choose_tune, race::voice_cars, race::play_cues)
                .in_set(Step::Present),
        );
}
