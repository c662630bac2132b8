//! What the peers send each other after a match.

use super::rejoins::{Crashing, playing_apart};
use super::*;
use crate::peered::Records;
use crate::{ConnectError, Inspection};

fn count_files(crashing: &Crashing, ending: &str) -> usize {
    let names = crashing.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_str().unwrap().ends_with(ending)).count()
}

#[test]
fn records_wait_while_rematches_follow_at_once_and_then_all_arrive() {
    let mut crashing = Crashing::new(playing_apart(600), link(30, 0, 0.0));
    crashing.pair.matches_wanted = 3;
    crashing.pair.run_until(|pair| pair.results.iter().all(|results| results.len() == 3));
    assert_eq!(count_files(&crashing, ".rival.net"), 0);
    crashing.pair.peers[1].leave();
    crashing.pair.run_until(Pair::has_closed);
    (0..2).for_each(|seat| crashing.kill(seat));
    assert_eq!(count_files(&crashing, ".rival.net"), 6);
    for (own, theirs) in crashing.pair.results[0].iter().zip(&crashing.pair.results[1]) {
        let [_, arrived] = Inspection::record_paths(own.replay_path.as_ref().unwrap());
        let [arrived, original] = [&arrived, theirs.network_record.as_ref().unwrap()].map(|path| {
            let mut bytes = Vec::new();
            std::io::copy(
                &mut flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()),
                &mut bytes,
            )
            .unwrap();
            bytes
        });
        assert_eq!(arrived, original);
    }
}

#[test]
fn the_reports_of_a_match_that_desyncs_end_are_swapped_too() {
    let mut crashing = Crashing::new(playing_apart(2000), link(30, 0, 0.0));
    crashing.pair.drivers[1] = PlainDriver::with_fault(|_, mix: &mut crate::testing::Mix| {
        mix.totals[0] ^= u32::from(mix.frame.is_multiple_of(200));
    });
    let [inspection, _] = super::incidents::inspect(&mut crashing);
    let found: Vec<_> =
        inspection.incidents.iter().map(|it| (it.frame, it.seat, it.fields.len())).collect();
    assert_eq!(found, [200, 400, 600].map(|frame| (frame, Some(1), 1)), "{inspection}");
}

#[test]
fn records_past_the_limit_or_of_no_match_are_refused() {
    for (match_number, total) in [(0, (1 << 20) + 1), (1, 100)] {
        let (mut pair, [inbox, _]) = Pair::tapped(Mixer::lasting(30), settings(link(0, 0, 0.0), 2));
        pair.finish();
        inbox.push(message_event(&Message::Records {
            match_number,
            total,
            offset: 0,
            bytes: &[0],
        }));
        pair.run_until(|pair| pair.peers[0].phase() == Phase::Closed);
        assert!(matches!(pair.peers[0].error(), Some(ConnectError::BadPeer { .. })));
    }
}

#[test]
fn only_the_other_players_files_of_this_match_are_kept() {
    let [one, another] = [(); 2].map(|()| {
        let mut crashing = Crashing::new(Mixer::lasting(30), link(0, 0, 0.0));
        let [_, guest] = crashing.pair.finish();
        (guest.replay, std::fs::read(guest.network_record.unwrap()).unwrap())
    });
    let kept = |record: &[u8], report: &[u8], seat| {
        let sent = Records {
            network_record: Some(record.to_vec()),
            desync_reports: vec![report.to_vec(); 9],
        };
        let kept = Records::accept(&crate::encoding::to_bytes(&sent), one.0.match_id(), seat);
        (kept.network_record.is_some(), kept.desync_reports.len())
    };
    assert_eq!(kept(&one.1, one.0.bytes(), 1), (true, 3));
    assert_eq!(kept(&one.1, b"#!/bin/sh", 0), (false, 0));
    assert_eq!(kept(&another.1, another.0.bytes(), 1), (false, 0));
}

#[test]
fn a_desync_report_from_before_a_crash_is_swapped_and_listed() {
    let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
    crashing.pair.drivers[1] = PlainDriver::with_fault(|_, mix: &mut crate::testing::Mix| {
        mix.totals[0] ^= u32::from(mix.frame == 200);
    });
    crashing.pair.run_to_frame(1, 400);
    crashing.crash(1, 1000);
    crashing.pair.run_until(|pair| !pair.results[1].is_empty());
    assert_eq!(crashing.pair.results[1][0].desync_reports.len(), 1);
    let [inspection, _] = super::incidents::inspect(&mut crashing);
    let desync = &inspection.incidents[0];
    assert_eq!((desync.frame, desync.seat, desync.fields.len()), (200, Some(1), 1), "{inspection}");
}

#[test]
fn two_players_in_one_folder_keep_their_reports_and_older_records_apart() {
    let folder = tempfile::tempdir().unwrap();
    let play = |names: [&str; 2]| {
        let mut settings = settings(link(30, 0, 0.0), 2);
        for (settings, name) in settings.iter_mut().zip(names) {
            settings.recording =
                Recording::File { path: folder.path().join(name), overwrite: false };
        }
        let mut pair = Pair::new(900, settings);
        pair.drivers[0] = PlainDriver::with_fault(|_, mix: &mut crate::testing::Mix| {
            mix.totals[0] ^= u32::from([200, 500].contains(&mix.frame));
        });
        pair.finish()
    };
    let results = play(["race.slip", "race-2.slip"]);
    play(["race", "other"]);
    for result in results {
        let inspection = Inspection::of(&result.replay, &result.replay_path.unwrap()).unwrap();
        assert_eq!(Vec::from_iter(inspection.incidents.iter().map(|it| it.seat)), [Some(0); 2]);
    }
}
