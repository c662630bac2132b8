//! The example game gets everything from the public trait alone.

use crate::harness::{SERVER, isolated};

#[test]
fn tug_of_war_has_synctest_rollback_replays_and_desync_reports() {
    isolated(|world| {
        let start = |arguments: &str| world.start("examples/tug_of_war", arguments);
        let output = |program: crate::harness::Program| {
            let finished = program.finish();
            assert_eq!(finished.code, Some(0), "{}", finished.stderr);
            finished
        };
        assert!(output(start("synctest")).stdout.ends_with("frames passed\n"));

        let _server = world.server();
        let [honest, cheat] = ["a.slip", "b.slip --cheat"]
            .map(|flags| start(&format!("play {SERVER} ROPE {flags}")))
            .map(output);
        assert!(
            honest.stdout.starts_with("finished, won by seat") && honest.stdout == cheat.stdout,
            "{}",
            honest.stdout
        );
        assert!(
            honest.stderr.ends_with(" rollbacks\n") && !honest.stderr.starts_with("0 "),
            "{}",
            honest.stderr
        );
        assert_eq!(output(start("verify b.slip")).stdout, honest.stdout);
        assert!(output(start("diff a.desync b.desync")).stdout.contains("frame 50\n  offset: "));
    });
}
