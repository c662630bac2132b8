//! `replay inspect` finds what was done to a race: when, and to whom.
//!
//! A busy machine plants incidents of its own, so `scripts/test` runs these apart from the rest.

use crate::harness::{Badlink, World, assert_same_result, isolated};
use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Its kind, the second at which it begins, and whether it is Bob's doing.
type Planted = (&'static str, f64, bool);

/// Ada is on a, and Bob on b, where all the faults are. They are timed from his first frame.
fn named(link: Badlink) -> Badlink {
    let [a, b] = link.peers.clone();
    let peers = [(a, "Ada"), (b, "Bob")]
        .map(|(own, name)| format!("{own} --name {name} --record {name}.slip"));
    let faults = format!("{} --rtt 60 --jitter 4 --server-rtt 40 --from first.frame", link.faults);
    Badlink { faults, peers, ..link }
}

/// The longest that this machine kept a sleeping thread waiting during `work`.
fn longest_pause_during(work: impl FnOnce()) -> Duration {
    let is_done = AtomicBool::new(false);
    let watch = || {
        let (mut longest, mut last) = (Duration::ZERO, Instant::now());
        while !is_done.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(10));
            longest = longest.max(std::mem::replace(&mut last, Instant::now()).elapsed());
        }
        longest
    };
    std::thread::scope(|scope| {
        let watcher = scope.spawn(watch);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        is_done.store(true, Ordering::Relaxed);
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        watcher.join().unwrap()
    })
}

/// What `inspect` says of Ada's files, and of Bob's. If the machine itself paused, that was an
/// incident too, and so the race is run again.
fn inspect(link: impl Fn() -> Badlink) -> [Value; 2] {
    let mut races = (0..4).map(|_| {
        let world = World::new();
        let pause = longest_pause_during(|| {
            let [ada, bob] = link().run(&world).map(|peer| peer.success());
            assert_same_result(&ada, &bob);
        });
        (world, pause)
    });
    let undisturbed = races.find(|(_, pause)| *pause < Duration::from_millis(200));
    let (world, _) = undisturbed.expect("this machine paused during every race");
    ["Ada", "Bob"].map(|name| world.lab(&format!("replay inspect {name}.slip")).success())
}

#[track_caller]
fn assert_finds_only(planted: &[Planted], report: &Value) {
    let found = report["incidents"].as_array().unwrap();
    assert_eq!(found.len(), planted.len(), "{report:#}");
    for (kind, second, is_bobs) in planted {
        let is_it = |it: &&Value| {
            it["kind"] == *kind && (it["frame"].as_f64().unwrap() / 60.0 - second).abs() <= 0.5
        };
        let incident = found.iter().find(is_it).unwrap_or_else(|| panic!("no {kind}: {report:#}"));
        let blamed = incident["seat"].as_u64().map(|seat| &report["players"][seat as usize]);
        assert_eq!(blamed, is_bobs.then_some(&"Bob".into()), "{report:#}");
    }
}

fn every_kind_is_found(bob_hosts: bool) {
    let reports = inspect(|| {
        let faults =
            "--blackout 5:2 --spell 11:4:220:0 --spell 18:4:0:30 --suspend 25:1.5 --cut 44:4";
        let mut link = named(Badlink::new(faults).race("").both("--laps 4"));
        link.before[1] = format!(
            "{} {} --inject-desync 1800 >/dev/null 2> >(tee bob.log >&2) & bob=$!; \
            until grep -qs 'first frame' bob.log; do sleep 0.02; done; sleep 34; kill -9 $bob; sleep 2;",
            link.commands[1], link.peers[1]
        );
        if bob_hosts {
            link.before[0] = "echo waiting for a player >&2; \
                until grep -qs 'waiting for a player' bob.log; do sleep 0.1; done;"
                .to_owned();
        }
        link
    });
    let planted = [
        ("outage", 5.0, true),
        ("lag", 11.0, true),
        ("loss", 18.0, true),
        ("slow_computer", 25.0, true),
        ("desync", 30.0, true),
        ("rejoin", 34.0, true),
        ("path", 44.0, false),
    ];
    for report in &reports {
        assert_eq!(report["players"][0] == "Bob", bob_hosts);
        assert_finds_only(&planted, report);
        let desync = &report["incidents"][4];
        assert!(desync["frame"] == 1800 && desync["fields"][0]["field"].is_string(), "{desync}");
        assert!(desync["lap"].as_u64() > Some(1), "{desync}");
    }
}

#[test]
fn every_kind_is_found_on_the_guests_side() {
    isolated(|_| every_kind_is_found(false));
}

#[test]
fn every_kind_is_found_on_the_hosts_side() {
    isolated(|_| every_kind_is_found(true));
}

#[test]
fn a_spell_of_both_lag_and_loss_is_found_as_both() {
    isolated(|_| {
        let link = || named(Badlink::new("--spell 8:10:220:25").race("--laps 2"));
        for report in &inspect(link) {
            assert_finds_only(&[("lag", 8.0, true), ("loss", 8.0, true)], report);
        }
    });
}

#[test]
fn a_ranked_player_sees_their_own_faults_and_the_others_silence() {
    isolated(|_| {
        let [ada, bob] = inspect(|| named(Badlink::ranked("--blackout 5:2 --spell 11:4:220:0", 2)));
        assert_finds_only(&[("outage", 5.0, true)], &ada);
        assert_finds_only(&[("outage", 5.0, true), ("lag", 11.0, true)], &bob);
    });
}

#[test]
fn a_clean_link_has_none() {
    isolated(|_| {
        for report in &inspect(|| named(Badlink::new("").race("--laps 2"))) {
            assert_finds_only(&[], report);
            assert_eq!(report["seats"].as_array().unwrap().len(), 2, "{report}");
        }
    });
}
