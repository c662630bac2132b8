//! What the game keeps between runs, in the platform's folders.

mod bindings;
mod button;
pub mod files;
mod folders;
mod garage;
pub mod last_race;
pub mod library;
mod physics;
mod progress;
mod records;
mod records_file;
#[cfg(test)]
mod released_files;
mod settings;
mod source;
mod toml_update;
mod track_file;
mod unsaved_track;
mod usable_lines;

pub use bindings::{Action, Bindings};
pub use button::Button;
pub use folders::Folders;
pub use library::TrackLibrary;
pub use progress::{Progress, Rival};
pub use records::{Record, Records, RecordsUpdate};
pub use settings::{
    CameraMode, Graphics, MAX_DEAD_ZONE, MAX_SERVER_CHARACTERS, Settings, SettingsFile, TEXT_SIZES,
};
pub use source::{FileContents, Source};
pub use track_file::TrackFile;
pub use unsaved_track::UnsavedTrack;
