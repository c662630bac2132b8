//! Playing on through an outage.

use super::duel::{Bytes16, Duel};
use super::*;
use crate::link::{Body, Datagram};
use crate::testing::{ADVANCES, Mix};
use crate::{ConnectError, Outcome};
use rand::{Rng, SeedableRng, rngs::StdRng};

const SECOND: Duration = Duration::from_secs(1);

fn pair_with(frames: u32, settings: [PeerSettings; 2]) -> Pair {
    Pair::of_mixers(Peer::pair(Mixer { can_play_apart: true, ..Mixer::lasting(frames) }, settings))
}

fn under_way(frames: u32) -> Pair {
    let mut pair = pair_with(frames, settings(link(30, 0, 0.0), 1));
    pair.run_to_frame(0, 300);
    pair
}

fn set_cut(pair: &mut Pair, senders: [bool; 2]) {
    for (peer, is_cut) in pair.peers.iter_mut().zip(senders) {
        peer.set_conditions(link(30, 0, if is_cut { 100.0 } else { 0.0 }));
    }
}

fn cut_for(pair: &mut Pair, senders: [bool; 2], duration: Duration) {
    set_cut(pair, senders);
    pair.run_for(duration);
    set_cut(pair, [false; 2]);
}

fn stalls(results: &[MatchResult<Mixer>; 2]) -> [u32; 2] {
    results.each_ref().map(|result| result.stats.unwrap().stalled_frames)
}

fn marks(result: &MatchResult<Mixer>) -> Vec<bool> {
    let is_marked = |pair: &[u16; 2]| (pair[0] | pair[1]) & Mixer::APART != 0;
    result.replay.inputs().iter().map(is_marked).collect()
}

#[test]
fn no_outage_stalls_and_each_is_one_stretch_apart() {
    let lengths_ms = [100, 280, 400, 700, 1000, 2500, 4000, 11_000, 20_000, 29_000];
    for ms in lengths_ms {
        for senders in [[true, true], [true, false], [false, true]] {
            let mut pair = under_way(2400);
            cut_for(&mut pair, senders, Duration::from_millis(ms));
            let results = pair.finish_in_agreement();
            assert_eq!((results[0].frames, stalls(&results)), (2400, [0; 2]), "{ms} ms");

            let (apart_ms, mut stretches) =
                (u64::from(results[0].replay.apart_frames()) * 1000 / 60, marks(&results[0]));
            stretches.dedup();
            assert_eq!(stretches.len(), if ms < 300 { 1 } else { 3 }, "{ms} ms, {senders:?}");
            assert!(apart_ms <= ms + 500, "{apart_ms} ms apart for {ms} ms, {senders:?}");
            for stats in results.map(|result| result.stats.unwrap()) {
                assert!((stats.seconds - 40.0).abs() < 0.15 && stats.desyncs == 0, "{stats:?}");
            }
        }
    }
}

#[test]
fn either_player_or_lockstep_can_choose_to_wait() {
    let choices: [fn(&mut PeerSettings); 2] =
        [|settings| settings.play_apart = false, |settings| settings.max_rollback = 0];
    for (seat, choose) in choices.into_iter().flat_map(|choose| [(0, choose), (1, choose)]) {
        let mut settings = settings(link(30, 0, 0.0), 4);
        choose(&mut settings[seat]);
        let mut pair = pair_with(600, settings);
        pair.run_to_frame(0, 300);
        assert!(pair.peers.iter().all(|peer| !peer.lobby().unwrap().play_apart));
        cut_for(&mut pair, [true; 2], 3 * SECOND);
        let results = pair.finish_in_agreement();
        assert!(results[0].replay.apart_frames() == 0 && stalls(&results) > [120; 2]);
    }
}

#[test]
fn a_suspended_peer_wakes_at_the_shared_clock_with_its_missed_frames_hands_off() {
    for (ms, is_asleep, max_rollback) in [
        (300, false, 40),
        (900, false, 40),
        (20_000, false, 40),
        (8000, true, 40),
        (10_000, false, 4),
    ] {
        let mut settings = settings(link(30, 0, 0.0), 1);
        settings[1].max_rollback = max_rollback;
        let mut pair = pair_with(1800, settings);
        pair.run_to_frame(0, 300);
        pair.controls = |_, _| 7;
        pair.run_for(SECOND);
        let (pause, paused_on) = (Duration::from_millis(ms), pair.frames()[1] as usize);
        pair.running[1] = false;
        pair.run_for(pause);
        if is_asleep {
            pair.peers[1].pretend_sleep(pause);
            pair.clock_lags[1] = pause;
        }
        pair.running[1] = true;
        pair.run_for(SECOND / 2);
        let [host, guest] = pair.frames();
        assert!(host.abs_diff(guest) <= 3 || max_rollback < 40, "{host} and {guest} after {ms} ms");

        let results = pair.finish_in_agreement();
        let hands_off = results[0].replay.inputs()[paused_on..].iter();
        let hands_off = hands_off.filter(|inputs| inputs[1] & !Mixer::APART == 0).count() as u64;
        assert!(hands_off.abs_diff(ms * 60 / 1000) <= 3, "{hands_off} frames in {ms} ms");
        assert!(stalls(&results) == [0; 2] || max_rollback < 40, "after {ms} ms");
    }
}

#[test]
fn a_peer_whose_clocks_all_stood_still_accuses_nobody() {
    let mut pair = under_way(1800);
    pair.running[1] = false;
    pair.run_for(8 * SECOND);
    (pair.running[1], pair.clock_lags[1]) = (true, 8 * SECOND);
    assert_eq!(pair.finish_in_agreement()[0].frames, 1800);
}

#[test]
fn a_peer_that_wakes_long_after_the_match_was_given_up_names_no_winner() {
    let mut pair = under_way(9000);
    pair.running[1] = false;
    pair.run_for(60 * SECOND);
    pair.peers[1].pretend_sleep(3600 * SECOND);
    (pair.running[1], pair.clock_lags[1]) = (true, 60 * SECOND);
    assert_eq!(pair.finish().map(|result| result.outcome), [crate::Outcome::Abandoned; 2]);
}

#[test]
fn a_slow_computer_slows_both_and_nobody_plays_apart() {
    for speed in [0.9, 0.6, 0.3] {
        let mut pair = under_way(1800);
        while pair.results.iter().any(Vec::is_empty) {
            pair.clock_lags[1] += TICK.mul_f32(1.0 - speed);
            pair.tick();
        }
        let [host, _] = pair.finish_in_agreement();
        assert_eq!(host.replay.apart_frames(), 0, "at {speed}");
        assert!(host.stats.unwrap().seconds > 32.0);
    }
}

#[test]
fn a_link_that_stays_slow_is_soon_waited_for() {
    let mut pair = under_way(3000);
    pair.peers.iter_mut().for_each(|peer| peer.set_conditions(link(800, 0, 0.0)));
    let results = pair.finish_in_agreement();
    assert!(marks(&results[0])[1800..].iter().all(|marked| !marked) && stalls(&results) > [0; 2]);
}

#[test]
fn a_program_cannot_set_the_mark_itself() {
    let mut pair = under_way(900);
    pair.controls = |_, _| Mixer::APART;
    assert_eq!(pair.finish_in_agreement()[0].replay.apart_frames(), 0);
}

#[test]
fn staying_apart_on_a_working_link_forfeits() {
    let always: fn(usize, &Mix) -> u16 = |seat, _| Mixer::CHEAT * seat as u16;
    let one_frame_a_second: fn(usize, &Mix) -> u16 =
        |seat, mix| Mixer::CHEAT * seat as u16 * u16::from(mix.frame % 60 == 0);
    for (controls, play_apart, max_rollback, most) in [
        (always, true, 40, 185),
        (always, true, 3, 185),
        (one_frame_a_second, true, 40, 10),
        (always, false, 40, 5),
    ] {
        let mut settings = settings(link(50, 10, 2.0), 1);
        (settings[0].play_apart, settings[1].max_rollback) = (play_apart, max_rollback);
        let mut pair = pair_with(3000, settings);
        pair.run_to_frame(0, 300);
        pair.controls = controls;
        let [honest, _] = pair.finish();
        assert_eq!(honest.outcome, Outcome::Forfeit { winner: 0 });
        assert!(honest.replay.apart_frames() <= most, "{}", honest.replay.apart_frames());
        pair.run_until(Pair::has_closed);
        assert!(matches!(pair.peers[0].error(), Some(ConnectError::BadPeer { .. })));
    }
}

#[test]
fn claiming_to_lack_our_inputs_is_no_reason_while_our_datagrams_are_echoed() {
    let game = Mixer { can_play_apart: true, ..Mixer::lasting(2000) };
    let (mut pair, inboxes) = Pair::tapped(game, settings(link(30, 0, 0.0), 1));
    pair.run_to_frame(0, 300);
    pair.controls = |seat, _| Mixer::CHEAT * seat as u16;
    while pair.results[0].is_empty() {
        pair.tick();
        for mut event in std::iter::from_fn(|| inboxes[0].pop()).collect::<Vec<_>>() {
            if let Event::Datagram(_, bytes) = &mut event {
                let mut datagram: Datagram = postcard::from_bytes(bytes).unwrap();
                if let Body::Playing(progress) = &mut datagram.body {
                    progress.received -= progress.received % 20;
                }
                *bytes = crate::encoding::to_bytes(&datagram);
            }
            inboxes[0].push(event);
        }
    }
    assert_eq!(pair.results[0][0].outcome, Outcome::Forfeit { winner: 0 });
}

#[test]
fn the_widest_inputs_rejoin_on_a_long_link() {
    type Wide = Duel<Bytes16, 4>;
    for (latency_ms, seconds) in [(150, 20), (300, 3)] {
        let mut game = Wide::lasting(3000);
        game.can_play_apart = true;
        let peers = Peer::pair(game, settings(link(latency_ms, 0, 0.0), 1));
        let mut pair = Pair::of(peers, Wide::restless);
        pair.run_to_frame(0, 300);
        for loss in [100.0, 0.0] {
            pair.peers.iter_mut().for_each(|peer| peer.set_conditions(link(latency_ms, 0, loss)));
            pair.run_for(seconds * SECOND);
        }
        let [host, _] = pair.finish_in_agreement();
        let apart_s = host.replay.apart_frames() / 60;
        assert!(host.frames == 3000 && apart_s <= seconds + 3, "{apart_s} s apart");
    }
}

#[test]
fn a_guess_past_the_end_is_revised_only_once() {
    let mut pair = under_way(400);
    cut_for(&mut pair, [true; 2], 25 * SECOND);
    pair.run_until(|pair| pair.peers[0].current_match().unwrap().confirmed_frame == 400);
    set_cut(&mut pair, [true; 2]);
    pair.running[1] = false;
    ADVANCES.set(0);
    pair.run_for(SECOND);
    assert_eq!(ADVANCES.get(), 0);
}

#[test]
fn a_computer_that_stutters_is_soon_waited_for() {
    let mut pair = under_way(1800);
    while pair.results.iter().any(Vec::is_empty) {
        pair.running[1] = false;
        pair.run_for(Duration::from_millis(400));
        pair.running[1] = true;
        pair.tick();
    }
    let [host, _] = pair.finish_in_agreement();
    assert!(marks(&host)[900..].iter().all(|marked| !marked), "{}", host.replay.apart_frames());
}

#[test]
fn a_player_who_has_been_kept_apart_for_a_minute_may_leave() {
    for (outages, outcome) in [(2, Outcome::Forfeit { winner: 1 }), (4, Outcome::Abandoned)] {
        let mut pair = under_way(u32::MAX);
        for _ in 0..outages {
            cut_for(&mut pair, [true; 2], 20 * SECOND);
            pair.run_for(2 * SECOND);
        }
        pair.peers[0].leave();
        assert_eq!(pair.finish().map(|result| result.outcome), [outcome; 2]);
    }
}

#[test]
fn a_desync_just_before_an_outage_is_repaired_after_it() {
    for frame in 295..325 {
        let mut pair = under_way(900);
        pair.quirks[1] = (frame.max(303), 1);
        pair.run_to_frame(0, 310);
        cut_for(&mut pair, [true, frame % 2 == 0], 3 * SECOND);
        let results = pair.finish_in_agreement();
        assert!(results[0].frames == 900 && !results[0].verified && stalls(&results) == [0; 2]);
    }
}

/// Any stretch of loss, delay or suspension, from the lobby on, ends in one result.
#[test]
fn honest_peers_agree_through_any_run_of_faults() {
    for seed in seeds("0..150") {
        let mut random = StdRng::seed_from_u64(seed);
        let mut settings = settings(Conditions::default(), [0, 1, 2, 30][seed as usize % 4]);
        settings[1].max_rollback = [1, 8, 40, 40, 60][random.random_range(0..5)];
        let mut pair = pair_with(1500, settings);
        pair.run_until(|pair| pair.peers[1].phase() == Phase::Playing);
        for _ in 0..12 {
            let (latency_ms, longest_ms) =
                (random.random_range(0..400), 1 << random.random_range(7..13));
            for (peer, running) in pair.peers.iter_mut().zip(&mut pair.running) {
                let loss = [0.0, 0.0, 20.0, 100.0][random.random_range(0..4)];
                peer.set_conditions(Conditions { seed, ..link(latency_ms, latency_ms / 4, loss) });
                *running = random.random_bool(0.9);
            }
            pair.run_for(Duration::from_millis(random.random_range(0..longest_ms)));
        }
        pair.running = [true; 2];
        set_cut(&mut pair, [false; 2]);
        println!("seed {seed}");
        let results = pair.finish_in_agreement();
        assert_eq!((results[0].frames, results[0].stats.unwrap().desyncs), (1500, 0));
        for offered in &pair.confirmed {
            let states = results[0].replay.states().skip(1);
            assert!(offered.iter().map(|frame| *frame.state).eq(states));
        }
    }
}
