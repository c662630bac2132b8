//! Ctrl-C and SIGTERM. Whatever the command is doing, it prints one report.

use crate::output::Report;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// From now on an interrupt prints a failure and ends the program, unless it is [deferred](defer).
#[cfg(unix)]
pub fn catch(as_json: bool) -> anyhow::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    // `ctrlc` would take SIGHUP too, and so undo `nohup`.
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in signals.forever().filter(|_| must_stop(as_json)) {
            // A shell leaves its loop only if the program died of the signal.
            signal_hook::low_level::emulate_default_handler(signal).expect("it is a known signal");
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn catch(as_json: bool) -> anyhow::Result<()> {
    const INTERRUPTED: i32 = 130;
    Ok(ctrlc::set_handler(move || {
        if must_stop(as_json) {
            std::process::exit(INTERRUPTED);
        }
    })?)
}

/// Notes an interrupt, and reports it if it ends the program.
fn must_stop(as_json: bool) -> bool {
    HAS_COME.store(true, Relaxed);
    let must_stop = !IS_DEFERRED.load(Relaxed);
    if must_stop && !IS_REPORTED.swap(true, Relaxed) {
        Report::failure("interrupted").print(as_json);
    }
    must_stop
}

/// For a command that has a race to leave first. It must watch [`has_come`].
pub fn defer() {
    IS_DEFERRED.store(true, Relaxed);
}

pub fn stop_deferring() {
    IS_DEFERRED.store(false, Relaxed);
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
