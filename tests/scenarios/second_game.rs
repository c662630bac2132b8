//! The example game gets everything from the library's public items alone.

use crate::harness::{Finished, Program, SERVER, World, isolated};

fn start(world: &World, arguments: &str) -> Program {
    world.start("examples/tug_of_war", arguments)
}

fn output(program: Program) -> Finished {
    let finished = program.finish();
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    finished
}

/// One player is heavy and the other cheats. Gives the line with the result.
fn play(world: &World, [first, second]: [&str; 2]) -> String {
    let [honest, cheat] = [format!("{first} a.slip --heavy"), format!("{second} b.slip --cheat")]
        .map(|arguments| start(world, &arguments))
        .map(output);
    let (result, pulls) = honest.stdout.split_once('\n').unwrap();
    assert!(
        result.starts_with("finished, won by seat") && honest.stdout == cheat.stdout,
        "{result}"
    );
    assert!(pulls.contains("Heavy") && pulls.contains("Even"), "{pulls}");
    let (message, rollbacks) = honest.stderr.split_once('\n').unwrap();
    assert_eq!(message, "They say \"Good luck!\"");
    assert!(rollbacks.ends_with(" rollbacks\n") && !rollbacks.starts_with("0 "), "{rollbacks}");
    result.to_owned()
}

#[test]
fn tug_of_war_has_synctest_rollback_replays_and_desync_reports() {
    isolated(|world| {
        assert!(output(start(world, "synctest")).stdout.ends_with("frames passed\n"));
        let _server = world.server();
        let result = play(world, [&format!("play {SERVER} ROPE"); 2]);
        assert!(
            output(start(world, "verify b.slip")).stdout.starts_with(&format!("b.slip: {result}"))
        );
        let difference = start(world, "diff a.desync b.desync").finish();
        assert!(difference.code == Some(1) && difference.stdout.contains("frame 50\n  offset: "));
    });
}

#[test]
fn tug_of_war_plays_over_plain_udp_and_its_replay_has_tools() {
    isolated(|world| {
        let result = play(world, ["host 127.0.0.1:7000", "join 127.0.0.1:7000"]);
        let info = world.lab("replay info a.slip").success();
        assert_eq!((&info["game"], &info["rules_version"]), (&"Tug of war".into(), &2.into()));
        assert!(result.ends_with(&format!("after {} frames", info["frames"])), "{info}");
        assert!(output(start(world, "info a.slip")).stdout.starts_with("Game     Tug of war\n"));

        let csv = output(start(world, "export a.slip")).stdout;
        assert!(csv.starts_with("frame,p1,p2\n0,") && info["frames"] == csv.lines().count() - 1);
        output(start(world, "diff a.slip b.slip"));
        let missing = start(world, "verify a.slip missing.slip").finish();
        assert!(missing.code == Some(2) && missing.stderr.contains("missing.slip: cannot read"));
    });
}
