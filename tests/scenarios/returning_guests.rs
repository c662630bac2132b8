//! A room outlives its guest.

use crate::harness::{
    Program, SERVER, assert_finished_on, assert_won_by_forfeit, binary, isolated, wait_for_metric,
};
use nix::sys::signal::Signal;
use serde_json::json;

#[test]
fn a_guest_killed_while_connecting_can_start_again_at_once() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host(world.short_race());
        // A host that cannot answer keeps the guest connecting.
        host.signal(Signal::SIGSTOP);
        let killed = world.peer("");
        wait_for_metric("admitted_total", 2);
        drop(killed);
        host.signal(Signal::SIGCONT);

        let guest = world.peer("").finish();
        guest.success();
        assert_finished_on(&["direct"], world, &[host.finish(), guest]);
    });
}

#[test]
fn a_guest_killed_in_the_lobby_can_start_again_at_once() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host(world.short_race());
        // No race starts before the round trip is measured, which takes datagrams.
        let killed = world.peer("--loss 100");
        killed.wait_for_log("in the lobby");
        host.wait_for_log("in the lobby");
        drop(killed);

        let guest = world.peer("").finish();
        guest.success();
        assert_finished_on(&["direct"], world, &[host.finish(), guest]);
    });
}

#[test]
fn the_host_goes_on_waiting_and_keeps_the_score_of_a_guest_who_returns() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host(&format!("{} --keep-room --races 3", world.short_race()));
        // Ann does not inherit Bob's loss.
        for (visits, name) in [(1, "Bob"), (2, "Ann")] {
            let guest = world.peer(&format!("--join --name {name}"));
            guest.wait_for_log("racing");
            host.wait_for_log_count("racing", visits);
            guest.signal(Signal::SIGINT);
            assert_eq!(assert_won_by_forfeit(world, &guest.finish(), 0)["score"], json!([1, 0]));
            host.wait_for_log_count("waiting for a player", visits + 1);
        }

        let peers = [host, world.peer("--join --name Ann")].map(Program::finish);
        for report in assert_finished_on(&["direct"], world, &peers) {
            let score = if report["winner"] == 0 { [2, 0] } else { [1, 1] };
            assert_eq!(report["score"], json!(score), "{report}");
        }
    });
}

#[test]
fn guests_of_one_name_have_a_score_each_on_two_computers_and_on_one() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host("--keep-room --races 9");
        let start_on = |computer: &str, room: &str| {
            let peer = format!("peer --json --server {SERVER} --room {room}");
            let mut command = world.command(binary("slipframe-lab"), &peer);
            Program::start(command.env("HOME", world.path(computer)))
        };
        let mut visits = 0;
        let mut lose_on = |computer: &str| {
            let guest = start_on(computer, "TEST");
            visits += 1;
            guest.wait_for_log("racing");
            host.wait_for_log_count("racing", visits);
            guest.signal(Signal::SIGINT);
            let report = assert_won_by_forfeit(world, &guest.finish(), 0);
            host.wait_for_log_count("waiting for a player", visits + 1);
            report["score"][0].clone()
        };
        assert_eq!(["ann", "stranger", "ann"].map(&mut lose_on), [1, 1, 2]);

        let first_program = start_on("ann", "ELSEWHERE");
        first_program.wait_for_log("waiting for a player");
        assert_eq!(lose_on("ann"), 1, "a second program is another player");
        drop(first_program);
        assert_eq!(lose_on("ann"), 3, "a killed program is itself again");
    });
}

#[test]
fn a_guest_who_wakes_after_its_forfeit_does_not_close_the_room() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host(&format!("{} --keep-room --races 2", world.short_race()));
        let sleeper = world.peer("");
        [&host, &sleeper].iter().for_each(|peer| peer.wait_for_log("first frame"));
        sleeper.signal(Signal::SIGSTOP);
        host.wait_for_log_count("waiting for a player", 2);
        sleeper.signal(Signal::SIGCONT);
        sleeper.finish();
        assert_finished_on(&["direct"], world, &[host, world.peer("--join")].map(Program::finish));
    });
}

#[test]
fn a_caller_with_no_path_in_common_does_not_close_a_kept_room() {
    isolated(|world| {
        let _server = world.server();
        let host =
            world.host(&format!("{} --keep-room --races 2 --path server", world.short_race()));
        let first = world.peer("");
        [&host, &first].iter().for_each(|peer| peer.wait_for_log("racing"));
        first.signal(Signal::SIGINT);
        first.finish();
        host.wait_for_log_count("waiting for a player", 2);

        world.peer("--join --path direct").finish().assert_fails(1, "no path in common");
        assert_finished_on(&["server"], world, &[host, world.peer("--join")].map(Program::finish));
    });
}
