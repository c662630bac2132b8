//! A host whose uplink is narrow and has a deep queue. Speed is in the benchmark.

use crate::harness::{Badlink, assert_race_finished, assert_same_result, isolated};

#[test]
fn a_race_and_its_spectator_share_a_narrow_uplink() {
    isolated(|world| {
        let mut link = Badlink::new("--rtt 60 --uplink 64").race("--laps 1 --outage wait");
        link.before[1] = format!("{} >seen.json 2>seen.log &", Badlink::lab("watch"));
        let reports = assert_race_finished(world, &link.run(world));
        let count = |key: &str| reports[0][key].as_f64().unwrap();
        // Unchanged inputs go less often than this link alone would make them.
        assert!(count("datagrams_sent") < 0.5 * count("frames"), "{}", reports[0]);
        let [seen, log] = ["seen.json", "seen.log"]
            .map(|name| std::fs::read_to_string(world.path(name)).unwrap());
        assert_same_result(&serde_json::from_str(&seen).expect(&log), &reports[0]);
    });
}

#[test]
fn a_spectator_on_a_direct_path_shares_it_too() {
    isolated(|world| {
        let race = format!("{} --outage wait --path direct", world.short_race());
        let mut link = Badlink::new("--rtt 60 --uplink 64").race(&race);
        link.before[1] = format!("{} --path direct >seen.json &", Badlink::lab("watch"));
        let reports = assert_race_finished(world, &link.run(world));
        let seen = std::fs::read_to_string(world.path("seen.json")).unwrap();
        assert_same_result(&serde_json::from_str(&seen).unwrap(), &reports[0]);
    });
}
