//! Several races that count together: a cup, or the best of some number. No Bevy, files or network.

mod cup;
mod note;
mod plan;
mod standings;

pub use cup::Cup;
pub use note::{AFTER_A_RACE, ASK_FOR_CATCH_UP, Note, PHRASE_COUNT};
pub use plan::{Format, Plan, Rotation, built_in_tracks, step_among, step_between, step_track};
pub use standings::{Round, Series, UNFINISHED_MARGIN_MS, WonBy, is_one_sided};
