//! Tracks that do not pass easily to the guest.

use crate::harness::{Badlink, assert_finished_on, isolated};

const MOST_POINTS: u32 = 100_000;
/// Small packets get through on both, so either is a fair choice.
const EITHER_PATH: &[&str] = &["direct", "server"];

#[test]
fn comet_with_a_silent_mtu_of_1200() {
    isolated(|world| {
        let link = Badlink::new("--mtu 1200 --rtt 20").race("--laps 1 --track comet");
        assert_finished_on(EITHER_PATH, world, &link.run(world));
    });
}

#[test]
fn the_largest_track_at_128_kbit() {
    isolated(|world| {
        let peers = Badlink::new("--uplink 128").race(world.ring_of(MOST_POINTS)).run(world);
        assert_finished_on(EITHER_PATH, world, &peers);
        assert!(peers[1].stderr.matches("receiving the setup: ").count() > 1, "no progress shown");
    });
}

#[test]
fn the_largest_track_at_300_ms_and_10_percent_loss() {
    isolated(|world| {
        // The two legs add up to the same link, so that neither path is an easy way out.
        let link = Badlink::new("--rtt 300 --loss 10 --server-rtt 150 --server-loss 5");
        assert_finished_on(EITHER_PATH, world, &link.race(world.ring_of(MOST_POINTS)).run(world));
    });
}
