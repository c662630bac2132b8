//! `verify`, `info`, `export`, `diff` and `inspect` as a ready-made command line, for any game.

use crate::game::Game;
use crate::inspection::Inspection;
use crate::replay::{Replay, ReplayDifference, ReplayError, ReplayInfo};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: verify FILE... | info FILE | export FILE | diff FILE FILE | inspect FILE [--html OUT] [--trace OUT]";
const FAILED_CHECK: u8 = 1;
const BAD_INPUT: u8 = 2;

struct Failure {
    exit_code: u8,
    message: String,
}

/// Runs `verify FILE...`, `info FILE`, `export FILE`, `diff FILE FILE` or
/// `inspect FILE [--html OUT] [--trace OUT]`, and prints the answer.
///
/// The exit code is 0 for success, 1 for a failed check or files that differ, and 2 for bad usage
/// or a file that cannot be read.
pub fn replay_command<G: Game>(arguments: impl IntoIterator<Item: Into<OsString>>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let command = arguments.first().and_then(|command| command.to_str());
    let files: Vec<_> = arguments.iter().skip(1).map(Path::new).collect();
    let answers = match (command, &files[..]) {
        (Some("verify"), [_, ..]) => files.iter().map(|file| verify::<G>(file)).collect(),
        (Some("info"), [file]) => vec![info::<G>(file)],
        (Some("export"), [file]) => vec![export::<G>(file)],
        (Some("diff"), [a, b]) => vec![diff::<G>(a, b)],
        (Some("inspect"), [file, flags @ ..]) => vec![inspect::<G>(file, flags)],
        _ => vec![Err(bad_input(USAGE))],
    };
    let mut worst = 0;
    for Failure { exit_code, message } in answers.into_iter().filter_map(Result::err) {
        // `eprintln!` would panic on a closed pipe.
        let _ = writeln!(io::stderr(), "error: {message}");
        worst = worst.max(exit_code);
    }
    ExitCode::from(worst)
}

fn verify<G: Game>(file: &Path) -> Result<(), Failure> {
    let replay = load::<G>(file)?;
    let (frames, state) = replay.referee().map_err(about(file))?;
    let result = replay.into_result(frames, &state);
    let (outcome, checksum) = (result.outcome, G::checksum(&state));
    let caveat = match (result.replay.is_complete(), result.verified) {
        (true, true) => "",
        (true, false) => "unverified: ",
        (false, true) => "cut short: ",
        (false, false) => "cut short and unverified: ",
    };
    print(format!(
        "{}: {caveat}{outcome} after {frames} frames, checksum {checksum:016x}, id {}",
        file.display(),
        result.replay.match_id(),
    ))?;
    result.notes.iter().try_for_each(print)
}

fn info<G: Game>(file: &Path) -> Result<(), Failure> {
    let mut info = ReplayInfo::load(file).map_err(about(file))?;
    // With no seed the id takes the inputs, which only the file's own game can read.
    info.match_id = info.match_id.or_else(|| Some(Replay::<G>::load(file).ok()?.match_id()));
    print(info)
}

fn export<G: Game>(file: &Path) -> Result<(), Failure> {
    let mut csv = Vec::new();
    printed(load::<G>(file)?.write_csv(&mut csv).and_then(|()| io::stdout().write_all(&csv)))
}

fn diff<G: Game>(a: &Path, b: &Path) -> Result<(), Failure> {
    let difference = load::<G>(a)?.difference(&load(b)?);
    print(&difference)?;
    if difference != ReplayDifference::default() {
        return Err(Failure { exit_code: FAILED_CHECK, message: "the files differ".to_owned() });
    }
    Ok(())
}

fn inspect<G: Game>(file: &Path, flags: &[&Path]) -> Result<(), Failure> {
    let inspection = Inspection::of(&load::<G>(file)?, file).map_err(bad_input)?;
    for flag in flags.chunks(2) {
        let (text, out) = match (flag[0].to_str(), flag.get(1)) {
            (Some("--html"), Some(out)) => (inspection.html(), out),
            (Some("--trace"), Some(out)) => (inspection.trace(), out),
            _ => return Err(bad_input(USAGE)),
        };
        let written = File::create_new(out).and_then(|mut out| out.write_all(text.as_bytes()));
        written.map_err(|error| bad_input(format!("cannot write {}: {error}", out.display())))?;
    }
    print(inspection)
}

fn bad_input(message: impl ToString) -> Failure {
    Failure { exit_code: BAD_INPUT, message: message.to_string() }
}

fn load<G: Game>(file: &Path) -> Result<Replay<G>, Failure> {
    Replay::load(file).map_err(about(file))
}

fn about(file: &Path) -> impl Fn(ReplayError) -> Failure {
    move |error| Failure {
        exit_code: if error.is_failed_check() { FAILED_CHECK } else { BAD_INPUT },
        message: format!("{}: {error}", file.display()),
    }
}

fn print(line: impl std::fmt::Display) -> Result<(), Failure> {
    printed(writeln!(io::stdout(), "{line}"))
}

fn printed(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure {
            exit_code: FAILED_CHECK,
            message: format!("cannot write the output: {error}"),
        }),
        _ => Ok(()),
    }
}
