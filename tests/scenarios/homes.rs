//! Players behind home routers, with our server and nothing beside it.

use crate::harness::{Badlink, assert_finished_on, isolated, was_told_of};

#[test]
fn our_server_alone_connects_two_homes_directly() {
    isolated(|world| {
        let (peers, seen) = Badlink::new("--nat --rtt 40").observe(world);
        assert_finished_on(&["direct"], world, &peers);
        // The tests of hidden addresses rely on seeing these.
        for (host, other) in [("a", "10.77.0.3"), ("b", "10.77.0.2")] {
            assert!(was_told_of(seen[host]["stderr"].as_str().unwrap(), other), "{seen}");
            assert!(seen["sent"][host]["bytes"].as_u64() > Some(0));
        }
    });
}

#[test]
fn no_direct_path_and_no_turn() {
    isolated(|world| {
        let link = Badlink::new("--nat --no-direct --server-rtt 40");
        assert_finished_on(&["server"], world, &link.run(world));
    });
}

#[test]
fn udp_blocked_altogether() {
    isolated(|world| {
        let link = Badlink::new("--nat --no-udp").race(world.short_race());
        assert_finished_on(&["server"], world, &link.run(world));
    });
}

#[test]
fn no_direct_path_and_a_server_that_does_not_relay() {
    isolated(|world| {
        let mut link = Badlink::new("--nat --no-direct");
        link.server += " --no-relay";
        link.run(world).iter().for_each(|peer| peer.assert_fails(1, "offers no relay"));
    });
}
