//! The disk and the wall clock. The protocol touches neither: it hands its bytes over as data.

mod file;
mod journal_file;
mod recording;
#[cfg(not(target_os = "unknown"))]
mod token_files;
mod wall_clock;
mod writer;

pub use recording::Recording;

pub(crate) use file::{ReplayFile, reports_beside};
pub(crate) use journal_file::JournalFile;
pub(crate) use wall_clock::{WallClock, unix_ms_now};
pub(crate) use writer::{MatchWriter, PendingSave};
