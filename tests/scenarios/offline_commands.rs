//! The lab at a shell: its input files, progress, Ctrl-C, limits and completions.

use crate::harness::{Program, World, assert_same_result, binary};
use nix::sys::signal::Signal;
use nix::sys::stat::Mode;
use std::io::Write;

#[test]
fn an_export_races_the_same_after_windows_powershell_has_saved_it() {
    let world = World::new();
    let race = world.lab("run --laps 1 --record race.slip").success();
    let export = world.lab("replay export race.slip").success();
    let text = format!("\u{feff}{}", export["csv"].as_str().unwrap().replace('\n', "\r\n"));
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(world.path("inputs.csv"), bytes).unwrap();
    let again = world.lab("run --inputs inputs.csv --like race.slip --no-record").success();
    assert_same_result(&race, &again);
}

#[test]
fn a_run_that_reaches_six_hours_says_so() {
    let world = World::new();
    for (stop, is_over_the_limit) in [(6 * 3600 * 60 + 1, true), (600, false)] {
        std::fs::write(world.path("idle.csv"), format!("frame,stop\n{stop},1\n")).unwrap();
        let notes = world.lab("run --inputs idle.csv --no-record").success()["notes"].to_string();
        assert_eq!(notes.contains("six hours"), is_over_the_limit, "{notes}");
        assert_eq!(notes.contains("--like"), !is_over_the_limit, "{notes}");
    }
}

#[test]
fn an_interrupted_command_still_prints_its_json_object() {
    let world = World::new();
    nix::unistd::mkfifo(&world.path("pipe"), Mode::S_IRWXU).unwrap();
    for (command, signal) in [
        ("run --inputs", Signal::SIGINT),
        ("synctest --inputs", Signal::SIGTERM),
        ("bench --track", Signal::SIGINT),
    ] {
        let lab = world.start("slipframe-lab", &format!("{command} pipe --json"));
        // This opens once the command is under way, and it then waits for bytes that never come.
        let _writer = std::fs::File::create(world.path("pipe")).unwrap();
        lab.signal(signal);
        let finished = lab.finish();
        assert_eq!(finished.code, None, "it must die of the signal, or a shell's loop goes on");
        assert_eq!(finished.json()["error"], "interrupted");
    }
}

#[test]
fn a_command_under_nohup_outlasts_its_terminal() {
    let world = World::new();
    nix::unistd::mkfifo(&world.path("pipe"), Mode::S_IRWXU).unwrap();
    let mut nohup = world.command("nohup", "");
    nohup.arg(binary("slipframe-lab")).args(["run", "--inputs", "pipe", "--no-record", "--json"]);
    let lab = Program::start(&mut nohup);
    let mut writer = std::fs::File::create(world.path("pipe")).unwrap();
    lab.signal(Signal::SIGHUP);
    writer.write_all(b"frame,stop\n60000,1\n").unwrap();
    drop(writer);
    assert_eq!(lab.finish().success()["frames"], 60000);
}

#[test]
fn a_name_with_bytes_that_are_not_text_is_remarked_on_when_it_is_raced() {
    let world = World::new();
    let track = b"name = 'Zo\xeb'\npoints = [[0, -60], [60, 0], [0, 60], [-60, 0]]";
    std::fs::write(world.path("track.toml"), track).unwrap();
    let run = world.lab("run --laps 1 --track track.toml --no-record");
    assert!(
        run.code == Some(0) && run.stderr.contains("bytes that are not text"),
        "{}",
        run.stderr
    );
}

#[test]
fn progress_shows_on_a_terminal_and_nowhere_else() {
    let world = World::new();
    std::os::unix::fs::symlink(binary("slipframe-lab"), world.path("lab")).unwrap();
    for (command, doing) in [("synctest --laps 1", "Rolling back"), ("bench", "Timing frames")] {
        // `script` runs a command on a terminal of its own, and prints all that was shown there.
        let mut terminal = world.command("script", "--quiet --return /dev/null --command");
        terminal.arg(format!("./lab {command} --json > report.json")).env("TERM", "xterm");
        let shown = Program::start(&mut terminal).finish();
        assert!(shown.code == Some(0) && shown.stdout.contains(doing), "{}", shown.stdout);
        let report = std::fs::read(world.path("report.json")).unwrap();
        assert!(serde_json::from_slice::<serde_json::Value>(&report).unwrap().is_object());
        assert_eq!(world.lab(command).stderr, "");
    }
}

#[test]
fn bash_completes_a_flag_of_a_subcommand() {
    let world = World::new();
    let script = world.start("slipframe-lab", "completions bash").finish().stdout;
    let press_tab = r#"
        COMP_WORDS=(slipframe-lab replay export --ou) COMP_CWORD=3
        function=$(complete -p slipframe-lab | sed -E 's/.*-F ([^ ]+).*/\1/')
        $function slipframe-lab --ou export
        echo "${COMPREPLY[@]}"
    "#;
    std::fs::write(world.path("tab.sh"), script + press_tab).unwrap();
    assert_eq!(Program::start(&mut world.command("bash", "tab.sh")).finish().stdout, "--output\n");
}
