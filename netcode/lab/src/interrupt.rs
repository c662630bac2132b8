//! Ctrl-C and SIGTERM. Whatever the command is doing, it prints one report.

use crate::output::Report;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// As shells give for a program that Ctrl-C has killed.
const INTERRUPTED: u8 = 130;

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// From now on an interrupt prints a failure and ends the program, unless it is [deferred](defer).
pub fn catch(as_json: bool) -> anyhow::Result<()> {
    on_signal(move || {
        HAS_COME.store(true, Relaxed);
        if IS_DEFERRED.load(Relaxed) {
            return;
        }
        if !IS_REPORTED.swap(true, Relaxed) {
            Report::failure("interrupted").print(as_json);
        }
        std::process::exit(INTERRUPTED.into());
    })
}

/// Not through `ctrlc`, which would take SIGHUP too, and so undo `nohup`.
#[cfg(unix)]
fn on_signal(handle: impl Fn() + Send + 'static) -> anyhow::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().for_each(|_| handle()));
    Ok(())
}

#[cfg(not(unix))]
fn on_signal(handle: impl Fn() + Send + 'static) -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(handle)?)
}

/// For a command that has a race to leave first. It must watch [`has_come`].
pub fn defer() {
    IS_DEFERRED.store(true, Relaxed);
}

pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}

/// Prints the command's own report, unless an interrupt has just printed its own.
pub fn print_once(report: Report, as_json: bool) -> ExitCode {
    while IS_REPORTED.swap(true, Relaxed) {
        std::thread::park();
    }
    report.print(as_json)
}
