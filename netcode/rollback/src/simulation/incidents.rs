//! Faults are planted at a known frame, and an inspection must find each as what it is.

use super::rejoins::{Crashing, playing_apart};
use super::*;
use crate::IncidentKind::{self, *};
use crate::Inspection;
use crate::network_record::{Event as Noted, NetworkRecord, Sample};

/// Half a second.
const CLOSE_FRAMES: u32 = 30;

fn usual_link() -> Conditions {
    link(30, 5, 1.0)
}

fn set_links(pair: &mut Pair, conditions: Conditions) {
    for (peer, seat) in pair.peers.iter_mut().zip(0..) {
        peer.set_conditions(Conditions { seed: conditions.seed * 2 + seat, ..conditions });
    }
}

/// Plays the match out, and gives what each player's own files then show.
pub fn inspect(crashing: &mut Crashing) -> [Inspection; 2] {
    let results = crashing.pair.finish();
    crashing.pair.peers.iter_mut().for_each(Peer::leave);
    crashing.pair.run_until(Pair::has_closed);
    (0..2).for_each(|seat| crashing.kill(seat));
    results.map(|it| Inspection::of(&it.replay, it.replay_path.as_ref().unwrap()).unwrap())
}

/// `plant` is called at frame 600. Each expected incident has its seat and its length in frames.
#[track_caller]
fn assert_finds(
    seed: u64,
    expected: &[(IncidentKind, Option<usize>, u32)],
    plant: impl Fn(&mut Crashing),
) -> [Inspection; 2] {
    let mut crashing = Crashing::new(playing_apart(2400), Conditions { seed, ..usual_link() });
    crashing.pair.run_to_frame(0, 600);
    plant(&mut crashing);
    let inspections = inspect(&mut crashing);
    for inspection in &inspections {
        let mut found = inspection.incidents.clone();
        found.sort_by_key(|incident| incident.kind);
        assert_eq!(
            (found.len(), inspection.seats().len()),
            (expected.len(), 2),
            "seed {seed}: {inspection}"
        );
        for (incident, (kind, seat, frames)) in found.iter().zip(expected) {
            let is_close = incident.frame.abs_diff(600) <= CLOSE_FRAMES
                && incident.frames.abs_diff(*frames) <= 3 * CLOSE_FRAMES;
            assert!(
                (incident.kind, incident.seat) == (*kind, *seat) && is_close,
                "seed {seed}: {inspection}"
            );
        }
    }
    inspections
}

fn spell(conditions: Conditions, seconds: u64) -> impl Fn(&mut Crashing) {
    move |crashing| {
        set_links(&mut crashing.pair, conditions);
        crashing.pair.run_for(Duration::from_secs(seconds));
        set_links(&mut crashing.pair, Conditions { seed: conditions.seed, ..usual_link() });
    }
}

#[test]
fn a_steady_link_has_no_incidents() {
    for seed in seeds("0..4") {
        for conditions in [link(0, 0, 0.0), usual_link(), link(75, 20, 2.0), link(150, 30, 1.0)] {
            let mut crashing =
                Crashing::new(playing_apart(3600), Conditions { seed, ..conditions });
            for inspection in inspect(&mut crashing) {
                assert!(
                    inspection.incidents.is_empty(),
                    "seed {seed}, {conditions:?}: {inspection}"
                );
            }
        }
    }
}

#[test]
fn spells_of_lag_loss_and_silence_are_told_apart() {
    for seed in seeds("0..4") {
        let seeded = |conditions| Conditions { seed, ..conditions };
        assert_finds(seed, &[(Lag, None, 300)], spell(seeded(link(80, 5, 1.0)), 5));
        assert_finds(seed, &[(Loss, None, 300)], spell(seeded(link(30, 5, 35.0)), 5));
        assert_finds(seed, &[(Outage, None, 60)], spell(seeded(link(30, 5, 100.0)), 1));
        assert_finds(seed, &[(Outage, None, 600)], spell(seeded(link(30, 5, 100.0)), 10));
    }
}

#[test]
fn a_short_silence_at_the_end_of_a_lossy_spell_is_part_of_it() {
    for seed in seeds("0..4") {
        assert_finds(seed, &[(Loss, None, 420)], |crashing| {
            spell(Conditions { seed, ..link(30, 5, 35.0) }, 5)(crashing);
            // By chance, a second of it loses little.
            crashing.pair.run_for(Duration::from_millis(1200));
            set_links(&mut crashing.pair, link(30, 5, 100.0));
            crashing.pair.run_for(Duration::from_millis(600));
            set_links(&mut crashing.pair, usual_link());
        });
    }
}

#[test]
fn a_slow_computer_is_not_taken_for_a_slow_link() {
    for seat in 0..2 {
        assert_finds(0, &[(SlowComputer, Some(seat), 180)], |crashing| {
            crashing.pair.running[seat] = false;
            crashing.pair.run_for(Duration::from_secs(3));
            crashing.pair.running[seat] = true;
        });
        assert_finds(0, &[(SlowComputer, Some(seat), 300)], |crashing| {
            for tick in 1..=2500 {
                crashing.pair.running[seat] = tick % 50 == 0;
                crashing.pair.tick();
            }
        });
    }
}

#[test]
fn a_crash_is_one_incident() {
    for seat in 0..2 {
        assert_finds(0, &[(Rejoin, Some(seat), 240)], |crashing| crashing.crash(seat, 4000));
    }
}

#[test]
fn a_desync_has_its_frame_its_field_and_the_side_that_was_wrong() {
    for seat in 0..2 {
        let mut crashing = Crashing::new(playing_apart(900), usual_link());
        crashing.pair.drivers[seat] =
            PlainDriver::with_fault(|_, mix: &mut crate::testing::Mix| {
                mix.totals[1] ^= u32::from(mix.frame == 400);
            });
        for inspection in inspect(&mut crashing) {
            let [incident] = &inspection.incidents[..] else { panic!("{inspection}") };
            assert_eq!((incident.kind, incident.frame, incident.seat), (Desync, 400, Some(seat)));
            let words =
                format!("{}'s game went wrong on frame 400: totals[1] was ", ["Ada", "Bob"][seat]);
            assert!(incident.description.english().starts_with(&words), "{incident}");
        }
    }
}

#[test]
fn three_minutes_of_a_bad_link_take_under_50_kb() {
    let mut crashing = Crashing::new(playing_apart(10_800), link(75, 30, 5.0));
    crashing.pair.controls = restless;
    for result in crashing.pair.finish() {
        let bytes = result.network_record.unwrap().metadata().unwrap().len();
        assert!((5000..50_000).contains(&bytes), "{bytes}");
    }
}

#[test]
fn a_record_that_is_cut_short_or_spoilt_is_read_as_far_as_it_goes_or_left_out() {
    let mut crashing = Crashing::new(playing_apart(1200), usual_link());
    inspect(&mut crashing);
    let path = crashing.folder.path().join("host.slip");
    let (replay, [own, theirs]) =
        (Replay::<Mixer>::load(&path).unwrap(), Inspection::record_paths(&path));
    let whole = std::fs::read(&theirs).unwrap();
    std::fs::write(&theirs, &whole[..whole.len() / 2]).unwrap();
    assert_eq!(Inspection::of(&replay, &path).unwrap().seats(), [0, 1]);
    std::fs::write(&theirs, "not a record at all").unwrap();
    let inspection = Inspection::of(&replay, &path).unwrap();
    assert!(
        inspection.seats() == [0] && inspection.notes[0].english().contains("left out"),
        "{inspection}"
    );
    std::fs::rename(&theirs, own).unwrap();
    assert!(Inspection::of(&replay, &path).err().unwrap().to_string().contains("host.net"));
}

/// The host's replay, and both records, of a match with five seconds of lag.
fn lagged_match() -> (Replay<Mixer>, impl Fn() -> [NetworkRecord; 2]) {
    let mut crashing = Crashing::new(playing_apart(1500), link(50, 0, 0.0));
    crashing.pair.controls = restless;
    crashing.pair.run_to_frame(0, 600);
    set_links(&mut crashing.pair, link(120, 0, 0.0));
    crashing.pair.run_to_frame(0, 900);
    set_links(&mut crashing.pair, link(50, 0, 0.0));
    inspect(&mut crashing);
    let path = crashing.folder.path().join("host.slip");
    let files = Inspection::record_paths(&path).map(|path| std::fs::read(path).unwrap());
    let read = move || files.each_ref().map(|file| NetworkRecord::read(&file[..]).unwrap());
    (Replay::load(&path).unwrap(), read)
}

fn inspect_records(replay: &Replay<Mixer>, records: impl Into<Vec<NetworkRecord>>) -> Inspection {
    Inspection::of_records(replay, records.into(), &Default::default(), Vec::new())
}

#[test]
fn a_false_record_from_the_rival_hides_nothing_that_our_own_shows() {
    let (replay, read) = lagged_match();
    let lies: [fn(&mut NetworkRecord); 5] = [
        |it| it.events.push((20_000, Noted::Rejoin(0))),
        |it| {
            it.samples = vec![(24_000, Sample { longest_tick_gap_ms: 23_000, ..Sample::default() })]
        },
        |it| it.frames.iter_mut().skip(100).for_each(|(_, played)| *played += 1_000_000),
        |it| (it.header.is_refereed, it.arrivals) = (true, Vec::new()),
        |it| it.frames = Vec::from_iter((1..500_000).map(|played| (1000, played))),
    ];
    for (number, lie) in lies.into_iter().enumerate() {
        let [own, mut theirs] = read();
        lie(&mut theirs);
        let inspection = inspect_records(&replay, [own, theirs]);
        let [lag] = &inspection.incidents[..] else { panic!("lie {number}: {inspection}") };
        assert!(
            lag.kind == Lag && lag.frame.abs_diff(600) <= 3 * CLOSE_FRAMES,
            "lie {number}: {lag}"
        );
        assert!(inspection.trace().len() < 3_000_000, "lie {number}");
    }
}

#[test]
fn the_two_clocks_are_lined_up_by_the_inputs_that_crossed() {
    let (replay, read) = lagged_match();
    let [own, mut theirs] = read();
    // Its first frame is then half a second after ours.
    theirs.frames.drain(..30);
    let trace = inspect_records(&replay, [own, theirs]).trace();
    let trace: serde_json::Value = serde_json::from_str(&trace).unwrap();
    for sender in [1, 2] {
        let arrows = trace["traceEvents"].as_array().unwrap().windows(2);
        let arrows = arrows.filter(|it| it[0]["ph"] == "s" && it[0]["pid"] == sender);
        let mut us = Vec::from_iter(
            arrows.map(|it| it[1]["ts"].as_i64().unwrap() - it[0]["ts"].as_i64().unwrap()),
        );
        us.sort_unstable();
        assert!((45_000..70_000).contains(&us[us.len() / 2]), "{}", us[us.len() / 2]);
    }
}

#[test]
fn a_way_to_the_server_that_is_always_uneven_is_not_to_blame() {
    let (replay, read) = lagged_match();
    let [mut own, mut theirs] = read();
    for (record, took_ms) in [
        (&mut own, (|ms| 100 + ms * 7 % 160) as fn(u32) -> u32),
        (&mut theirs, |ms| if (11_000..16_000).contains(&ms) { 180 } else { 40 }),
    ] {
        let echoes =
            (0..25_000).step_by(301).map(|ms| (ms.into(), Noted::ServerEcho(Some(took_ms(ms)))));
        record.events = echoes.collect();
    }
    assert_eq!(inspect_records(&replay, [own, theirs]).incidents[0].seat, Some(1));
}

#[test]
fn the_wait_for_a_referees_result_is_no_outage() {
    let (replay, read) = lagged_match();
    let [mut own, _] = read();
    let last_ms = own.samples.last().unwrap().0;
    own.header.is_refereed = true;
    own.arrivals.retain(|(ms, _)| *ms < last_ms - 2000);
    let inspection = inspect_records(&replay, [own]);
    assert!(inspection.incidents.iter().all(|it| it.kind == Lag), "{inspection}");
}

#[test]
fn a_report_of_other_inputs_than_the_replays_is_not_believed() {
    let mut crashing = Crashing::new(playing_apart(900), usual_link());
    crashing.pair.drivers[1] = PlainDriver::with_fault(|_, mix: &mut crate::testing::Mix| {
        mix.totals[1] ^= u32::from(mix.frame == 400);
    });
    inspect(&mut crashing);
    let path = crashing.folder.path().join("host.slip");
    let report = path.with_extension("rival.desync");
    let longer = crate::replay::frame_records::<Mixer>(&[[0; 2]; 100_000], None);
    std::fs::write(&report, [std::fs::read(&report).unwrap(), longer].concat()).unwrap();
    let inspection = Inspection::of(&Replay::<Mixer>::load(&path).unwrap(), &path).unwrap();
    assert_eq!(inspection.incidents[0].fields, []);
}
