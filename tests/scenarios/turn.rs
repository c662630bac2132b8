//! Players behind home routers, with coturn deployed as `docs/hosting.md` describes.

use crate::harness::{Badlink, World, assert_finished_on, isolated};

const NO_DIRECT_PATH: &str = "--nat --no-direct";
const START_COTURN: &str = "turnserver -c ./turnserver.conf --pidfile pid --db db \
    --listening-ip 10.77.0.1 --relay-ip 10.77.0.1 >/dev/null & coturn=$!; \
    until ss -uln | grep -q :3478; do sleep 0.1; done;";
/// What takes 10 to 40 minutes with coturn's defaults then takes ten seconds.
const SHORT_LIFETIMES: &str = "stale-nonce=1\nmax-allocate-lifetime=10";

/// The shipped file between `first` and `last`. Of two lines for one setting, the later counts.
fn configure_coturn(world: &World, first: &str, last: &str) {
    // The test's "public" addresses are private ones, which the shipped file denies.
    world.deploy("turnserver.conf", &[("CHANGE-ME", "right\nallowed-peer-ip=10.77.0.1-10.77.0.3")]);
    let path = world.path("turnserver.conf");
    let shipped = std::fs::read_to_string(&path).unwrap();
    std::fs::write(path, format!("{first}\n{shipped}\n{last}\n")).unwrap();
}

/// A server that offers TURN with `secret`, once the shell commands `first` have run.
fn offering_turn(faults: &str, first: &str, secret: &str) -> Badlink {
    let mut link = Badlink::new(faults);
    link.server =
        format!("{first} {} --turn-url turn:10.77.0.1:3478 --turn-secret {secret}", link.server);
    link
}

#[test]
fn turn_carries_a_race_unbroken_for_longer_than_a_nonce_lasts() {
    isolated(|world| {
        configure_coturn(world, SHORT_LIFETIMES, "");
        let peers = offering_turn(NO_DIRECT_PATH, START_COTURN, "right").run(world);
        for report in assert_finished_on(&["turn"], world, &peers) {
            assert_eq!(report["reconnects"], 0, "{report}");
        }
    });
}

#[test]
fn a_race_outlasts_a_coturn_whose_nonces_go_stale() {
    isolated(|world| {
        configure_coturn(world, "", SHORT_LIFETIMES);
        let peers = offering_turn(NO_DIRECT_PATH, START_COTURN, "right").run(world);
        assert_finished_on(&["turn", "server"], world, &peers);
        let log = &peers[0].stderr;
        let since_turn = log.split_once("path: turn").expect("TURN was never used").1;
        assert!(since_turn.contains("path: server"), "the link never broke:\n{log}");
    });
}

#[test]
fn a_new_connection_gets_renewed_credentials() {
    isolated(|world| {
        configure_coturn(world, "", "");
        // The replay appears as the race starts, so the first credentials have expired by then.
        let restart = format!(
            "{START_COTURN} (until [ -e host.slip ]; do sleep 0.1; done; sleep 10; \
             kill -9 $coturn; sleep 0.5; {START_COTURN}) &"
        );
        let mut link = offering_turn(NO_DIRECT_PATH, &restart, "right")
            .race("--laps 1 --record host.slip")
            .both("--path direct");
        link.server += " --turn-seconds 8";
        for report in assert_finished_on(&["turn"], world, &link.run(world)) {
            assert!(report["reconnects"].as_u64() > Some(0), "{report}");
        }
    });
}

#[test]
fn a_direct_path_is_preferred_to_turn() {
    isolated(|world| {
        configure_coturn(world, "", "");
        let link = offering_turn("--nat --rtt 100", START_COTURN, "right");
        assert_finished_on(&["direct"], world, &link.run(world));
    });
}

#[test]
fn turn_refuses_the_credentials() {
    isolated(|world| {
        configure_coturn(world, "", "");
        let link = offering_turn(NO_DIRECT_PATH, START_COTURN, "wrong").both("--path direct");
        link.run(world).iter().for_each(|peer| peer.assert_fails(1, "refused the credentials"));
    });
}

#[test]
fn turn_is_down() {
    isolated(|world| {
        let link = offering_turn(NO_DIRECT_PATH, "", "right").both("--path direct");
        link.run(world).iter().for_each(|peer| peer.assert_fails(1, "relay does not answer"));
    });
}
