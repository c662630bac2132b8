//! Strangers meet with no code.

use crate::harness::{Program, SERVER, assert_race_finished, isolated};

#[test]
fn a_slow_pairing_is_declined_and_the_next_one_races() {
    isolated(|world| {
        let _server = world.server();
        let queue = |flags: &str| {
            world.start(
                "slipframe-lab",
                &format!("peer --json --quick --laps 1 --server {SERVER} {flags}"),
            )
        };
        let (picky, distant) = (
            queue("--name Picky --max-rtt 250"),
            queue("--name Distant --latency 400 --max-rtt 2000"),
        );
        picky.wait_for_log("declined");
        distant.wait_for_log("declined");
        drop(distant);

        let reports =
            assert_race_finished(world, &[picky, queue("--name Near")].map(Program::finish));
        assert!(reports[0]["players"].as_array().unwrap().contains(&"Near".into()));
    });
}
