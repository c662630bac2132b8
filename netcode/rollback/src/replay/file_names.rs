//! The names of the files that go with a replay.

use std::path::{Path, PathBuf};

pub(crate) const RECORD: &str = "net";
pub(crate) const RIVALS_RECORD: &str = "rival.net";
pub(crate) const REPORT: &str = "desync";
pub(crate) const RIVALS_REPORT: &str = "rival.desync";

/// The name of a file that goes with a replay. `race.1` and `race.2` must not share one.
pub(crate) fn beside(replay: &Path, extension: &str) -> PathBuf {
    match replay.extension() {
        Some(usual) if usual == "slip" => replay.with_extension(extension),
        _ => replay.with_added_extension(extension),
    }
}

/// Of a replay's desync reports, from 1. With `-2` it would be the first of the replay `name-2`.
pub(crate) fn report(replay: &Path, extension: &str, number: u32) -> PathBuf {
    match number {
        1 => beside(replay, extension),
        _ => beside(replay, &format!("no{number}.{extension}")),
    }
}

/// `name.ext` for 1, and then `name-2.ext`, `name-3.ext` and so on.
pub(crate) fn numbered(first: &Path, number: u32) -> PathBuf {
    let mut path = first.to_owned();
    if number > 1 {
        let mut stem = first.file_stem().unwrap_or_default().to_owned();
        stem.push(format!("-{number}"));
        path.set_file_name(stem);
        path.add_extension(first.extension().unwrap_or_default());
    }
    path
}
