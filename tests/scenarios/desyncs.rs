//! `--inject-desync`, from the corruption to the diff.

use crate::harness::{World, assert_same_result, isolated};

fn race_with_a_desync(world: &World, flags: [&str; 2]) {
    let _server = world.server();
    let link = "--laps 1 --latency 75 --loss 5";
    let peers = [
        world.host(&format!("{link} {} --record a.slip", flags[0])),
        world.peer(&format!("{link} {} --record b.slip", flags[1])),
    ];
    let reports = peers.map(|peer| peer.finish().success());

    assert_same_result(&reports[0], &reports[1]);
    for report in &reports {
        assert_eq!([&report["desyncs"], &report["recoveries"]], [1, 1]);
        assert_eq!((&report["outcome"], &report["verified"]), (&"finished".into(), &true.into()));
        world.assert_replay_verifies(report);
    }
    let diff = world.lab("replay diff a.desync b.desync");
    assert_eq!((diff.code, &diff.json()["frame"]), (Some(1), &400.into()));
    let field = &diff.json()["fields"][0];
    assert!(
        field["field"].as_str().unwrap().starts_with("cars[1].") && field["a"] != field["b"],
        "{field}"
    );
    assert_eq!(world.lab("replay diff a.slip b.slip").success()["identical"], true);
}

#[test]
fn a_desync_on_the_host_is_repaired_and_explained() {
    isolated(|world| race_with_a_desync(world, ["--inject-desync 400", ""]));
}

#[test]
fn a_desync_on_the_guest_is_repaired_and_explained_in_lockstep() {
    isolated(|world| {
        race_with_a_desync(world, ["--max-rollback 0 --input-delay 10", "--inject-desync 400"])
    });
}
