//! What the game keeps between runs, in the platform's folders.

mod bindings;
mod files;
mod folders;
pub mod last_race;
pub mod library;
mod physics;
mod records;
mod records_file;
#[cfg(test)]
mod released_files;
mod settings;
mod toml_update;

pub use bindings::{Action, Bindings, Button};
pub use folders::Folders;
pub use records::Records;
pub use settings::{MAX_NAME_CHARACTERS, MAX_SERVER_CHARACTERS, Settings, SettingsFile};
