//! A log or a report that cannot be written costs no race.

use crate::harness::{Program, SERVER, World, binary, isolated};
use std::process::Stdio;

/// As after `| head -1`.
fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn full_disk() -> Stdio {
    std::fs::File::options().write(true).open("/dev/full").unwrap().into()
}

fn start(world: &World, program: &str, arguments: &str, sink: fn() -> Stdio) -> Program {
    Program::start_writing_to(&mut world.command(binary(program), arguments), sink)
}

#[test]
fn the_lab_finishes_its_race() {
    isolated(|world| {
        let _server = world.server();
        // Only a full disk loses a report that someone wanted.
        for (sink, code) in [(closed_pipe as fn() -> _, 0), (full_disk, 1)] {
            let host = world.host(world.short_race());
            let guest = format!("peer --server {SERVER} --room TEST");
            assert_eq!(start(world, "slipframe-lab", &guest, sink).finish().code, Some(code));
            assert_eq!(host.finish().success()["outcome"], "finished");
        }
    });
}

#[test]
fn the_game_finishes_its_race() {
    isolated(|world| {
        let _server = world.server();
        for (sink, code) in [(closed_pipe as fn() -> _, 0), (full_disk, 1)] {
            let host = world.host(world.short_race());
            let guest =
                format!("race --server {SERVER} --room TEST --bot --exit-after-race --json");
            assert_eq!(world.window_writing_to("ada", &guest, sink).finish().code, Some(code));
            assert_eq!(host.finish().success()["outcome"], "finished");
        }
    });
}

#[test]
fn bad_input_keeps_its_exit_code() {
    let world = World::new();
    for sink in [closed_pipe, full_disk] {
        let codes = [
            ("slipframe-lab", "run --no-such-flag --json"),
            ("slipframe-lab", "track check missing.toml"),
            ("slipframe", "replay missing.slip"),
        ]
        .map(|(program, arguments)| start(&world, program, arguments, sink).finish().code);
        assert_eq!(codes, [Some(2); 3]);
    }
}
