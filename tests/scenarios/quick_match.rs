//! Strangers meet with no code.

use crate::harness::{
    Program, SERVER, assert_finished_on, assert_race_finished, isolated, wait_for_metric,
};
use nix::sys::signal::Signal;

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

#[test]
fn a_refusal_by_the_server_is_reported() {
    isolated(|world| {
        let _server = world.server_with("--max-connections-per-address 1");
        let _first = world.host("");
        world.lab(&format!("peer --quick --server {SERVER}")).assert_fails(1, "your address");
    });
}

#[test]
fn a_stranger_with_no_path_in_common_is_passed_over() {
    isolated(|world| {
        let _server = world.server();
        let queue = |path: &str| {
            let flags = format!("--server {SERVER} {} --path {path}", world.short_race());
            world.start("slipframe-lab", &format!("peer --json --quick {flags}"))
        };
        let (hidden, direct) = (queue("server"), queue("direct"));
        // Both have been in the queue, in a room, and in the queue again.
        wait_for_metric("admitted_total", 6);
        drop(direct);
        wait_for_metric("quick_match_waiting", 1);
        assert_finished_on(&["server"], world, &[hidden, queue("auto")].map(Program::finish));
    });
}

#[test]
fn a_stranger_who_came_too_late_is_raced_the_next_time() {
    isolated(|world| {
        let _server = world.server();
        let flags = format!("peer --json --quick --server {SERVER} {}", world.short_race());
        let late = world.start("slipframe-lab", &flags);
        late.wait_for_log("waiting for a player");
        late.signal(Signal::SIGSTOP);
        let other = world.start("slipframe-lab", &flags);
        // The other has been in the queue, in the room, and in the queue again.
        wait_for_metric("admitted_total", 4);
        late.signal(Signal::SIGCONT);
        assert_race_finished(world, &[late, other].map(Program::finish));
    });
}
