//! Sound: one endless stream from a synthesiser, which the race steers.

mod band;
mod output;
mod race;
mod speaker;
mod synth;
mod tunes;

use bevy::prelude::*;

pub use output::play_on_default_device;
pub use speaker::Speaker;
pub use synth::Effect;

use crate::step::Step;

pub fn plugin(app: &mut App) {
    app.init_resource::<Speaker>().add_systems(
        Update,
        (speaker::set_volume, race::choose_tune, race::voice_cars, race::play_cues)
            .in_set(Step::Present),
    );
}
