//! The log: on standard error, and in a file of bounded size for bug reports.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use bevy::log::tracing_subscriber::prelude::*;
use bevy::log::tracing_subscriber::{self, EnvFilter, fmt};
use bevy::prelude::*;

/// WebRTC's crates log routine events as errors. What matters of them reaches us as a `ConnectError`.
const DEFAULT_FILTER: &str =
    "error,slipframe=info,slipframe_signaling=warn,webrtc=off,rtc=off,matchbox_socket=off";
/// Of the file, and of the one before it.
const MAX_BYTES: u64 = 1 << 20;
const MAX_LINE_BYTES: usize = 4096;
/// Of a line for the file alone, since standard error has it already.
const FILE_ONLY: &str = "slipframe::file_only";

/// Of a line with a secret in it, since the file is for sending to others.
pub const NOT_IN_FILE: &str = "slipframe::not_in_file";

/// `RUST_LOG` sets the level of standard error only. More detail would put addresses in the file.
pub fn start(file: Option<PathBuf>) {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| DEFAULT_FILTER.into());
    let filter =
        filter.add_directive(format!("{FILE_ONLY}=off").parse().expect("it is a directive"));
    // It would report a log that cannot be written with `eprintln!`, which then panics.
    let layer = || fmt::layer().with_target(false).log_internal_errors(false);
    let to_stderr = layer().with_writer(io::stderr).with_ansi(io::stderr().is_terminal());
    let to_file = file.map(|path| {
        let writer = layer().with_ansi(false).with_writer(move || LogFile(path.clone()));
        writer.with_filter(EnvFilter::new(format!("{DEFAULT_FILTER},{NOT_IN_FILE}=off")))
    });
    let layers = vec![to_file.boxed(), to_stderr.with_filter(filter).boxed()];
    tracing_subscriber::registry().with(layers).init();

    let (version, system) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    info!(target: FILE_ONLY, "Slipframe {version} starts on {system}");
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        note_failure(panic);
        usual_hook(panic);
    }));
}

/// For what is printed, and not logged.
pub fn note_failure(failure: impl std::fmt::Display) {
    error!(target: FILE_ONLY, "{failure:#}");
}

/// It is opened for each line, since two windows may share it and either may move it aside.
struct LogFile(PathBuf);

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let kept = &line[..line.len().min(MAX_LINE_BYTES)];
        match self.0.metadata() {
            Ok(found) if found.len() + kept.len() as u64 >= MAX_BYTES => {
                fs::rename(&self.0, self.0.with_extension("old.log"))?;
            }
            Ok(_) => {}
            Err(_) => self.0.parent().map_or(Ok(()), fs::create_dir_all)?,
        }
        let mut file = File::options().create(true).append(true).open(&self.0)?;
        file.write_all(&[kept.trim_ascii_end(), b"\n"].concat()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_its_newest_lines_in_two_files_of_bounded_size() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = LogFile(folder.path().join("new").join("slipframe.log"));
        for number in 0..1000 {
            log.write_all(format!("{number} {}\n", "x".repeat(10_000)).as_bytes()).unwrap();
        }
        let files: Vec<_> = log.0.parent().unwrap().read_dir().unwrap().flatten().collect();
        assert_eq!(files.len(), 2);
        assert!(files.iter().all(|file| file.metadata().unwrap().len() <= MAX_BYTES));
        assert!(fs::read_to_string(&log.0).unwrap().lines().last().unwrap().starts_with("999 x"));
    }
}
