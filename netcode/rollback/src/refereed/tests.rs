//! Two players and a referee in one process, on a clock that the test turns.

use super::*;
use crate::testing::{Mix, Mixer};
use crate::{Game, MatchResult, Outcome, PeerSettings, PlainDriver};
use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(4);
const FRAMES: u32 = 60 * 60;

/// One player's link. What is sent in an outage arrives at its end.
#[derive(Clone, Default)]
struct Link {
    one_way_ms: u64,
    outages_s: Vec<Range<f64>>,
    /// Added each way after the first five seconds.
    rise_ms: u64,
    /// Added on the way to the referee alone, as a player who holds inputs back would.
    held_ms: u64,
    /// When the way from the referee takes a second longer.
    congested_s: Range<f64>,
    /// The frames on which the player marks its inputs for no reason.
    marks: Option<fn(u32) -> bool>,
    corrupts_frame: Option<u32>,
    /// How much faster than the referee's the player's clock runs.
    drift: f64,
    /// When the player's computer sleeps, and its clock with it.
    sleep_s: Range<f64>,
}

impl Link {
    fn of(one_way_ms: u64) -> Self {
        Self { one_way_ms, ..Self::default() }
    }

    fn out(outage_s: Range<f64>) -> Self {
        Self { outages_s: vec![outage_s], ..Self::of(20) }
    }

    fn own_time(&self, time: Duration) -> Duration {
        let Range { start, end } = self.sleep_s;
        let slept = time.as_secs_f64().clamp(start, end) - start;
        (time - Duration::from_secs_f64(slept)).mul_f64(1.0 + self.drift)
    }

    fn arrival(&self, sent: Duration) -> Duration {
        let outage = self.outages_s.iter().find(|outage| outage.contains(&sent.as_secs_f64()));
        outage.map_or(sent, |outage| Duration::from_secs_f64(outage.end))
            + Duration::from_millis(self.one_way_ms + self.rise_ms * u64::from(sent.as_secs() >= 5))
    }
}

fn referee(start: Instant) -> Referee<Mixer> {
    let game = Mixer { can_play_apart: true, ..Mixer::lasting(FRAMES) };
    let names = ["A", "B"].map(String::from);
    let starts = (start + Duration::from_secs(1), 0);
    Referee::new(start, game, names, starts, Duration::from_secs(600)).unwrap()
}

/// As a new program would send them, from the first frame on.
fn send(referee: &mut Referee<Mixer>, now: Instant, seat: usize, inputs: &[u16]) {
    for datagram in InputLink::new(now - Duration::from_secs(1)).transmit(now, inputs, &[]) {
        referee.receive(now, seat, &datagram, |_| ());
    }
}

/// Puts the referee's timekeeping back, as one who holds inputs would, to keep their own clock.
fn without_lateness(datagram: Vec<u8>, held_ms: u64) -> Vec<u8> {
    let mut datagram: crate::link::Datagram = crate::decode(&datagram).unwrap();
    if let crate::link::Body::Refereeing(_, timekeeping) = &mut datagram.body {
        timekeeping.early_ms += held_ms as i16;
    }
    crate::encoding::to_bytes(&datagram)
}

/// Checks that both players end with the referee's replay, and gives their results.
fn play(links: [Link; 2]) -> (Verdict, [MatchResult<Mixer>; 2]) {
    let start = Instant::now();
    let mut referee = referee(start);
    let mut ends = [0, 1].map(|seat| {
        let (link, settings) = (&links[seat], PeerSettings::default());
        let one_way = Duration::from_millis(link.one_way_ms);
        let player = RefereedPlayer::new(
            start + link.arrival(Duration::ZERO),
            referee.start(start, seat),
            one_way * 2,
            Vec::new(),
            &settings,
        );
        let corrupts = link.corrupts_frame;
        let driver = PlainDriver::with_fault(move |_, mix: &mut Mix| {
            mix.totals[0] += u32::from(Some(mix.frame) == corrupts)
        });
        (player.unwrap(), driver, VecDeque::<(_, Vec<u8>)>::new(), VecDeque::<(_, Vec<u8>)>::new())
    });
    let mut time = Duration::from_millis(400);
    while referee.verdict().is_none() {
        time += TICK;
        referee.tick(start + time);
        for (seat, (player, driver, up, down)) in ends.iter_mut().enumerate() {
            let link = &links[seat];
            if time < link.arrival(Duration::ZERO) || link.sleep_s.contains(&time.as_secs_f64()) {
                continue;
            }
            let own_time = start + link.own_time(time);
            while let Some((_, datagram)) = down.pop_front_if(|(at, _)| *at <= time) {
                player.receive(own_time, &datagram).unwrap();
            }
            let controls = |_: &Mixer, seat, mix: &Mix| match link.marks {
                Some(marks) if marks(mix.frame) => Mixer::CHEAT,
                _ => Mixer::input(seat, mix.frame),
            };
            player.tick(own_time, driver, controls, drop);
            let arrival = link.arrival(time) + Duration::from_millis(link.held_ms);
            up.extend(player.transmit(own_time).into_iter().map(|datagram| (arrival, datagram)));
            while let Some((_, datagram)) = up.pop_front_if(|(at, _)| *at <= time) {
                referee.receive(start + time, seat, &datagram, |_| ());
            }
        }
        for (seat, ((.., down), link)) in ends.iter_mut().zip(&links).enumerate() {
            let queue_s = link.congested_s.contains(&time.as_secs_f64()).into();
            let arrival = link.arrival(time) + Duration::from_secs(queue_s);
            let datagrams = referee.transmit(start + time, seat).into_iter();
            down.extend(datagrams.map(|it| (arrival, without_lateness(it, link.held_ms))));
        }
    }
    let verdict = referee.verdict().unwrap();
    assert_eq!(referee.replay().verify().unwrap().outcome, verdict.outcome);
    let mut endings = (0..2).map(|seat| referee.ending(seat));
    let results = ends.map(|(player, ..)| player.finish(endings.next().unwrap().as_ref()));
    for result in &results {
        assert!(result.verified && result.replay.verify().is_ok(), "{:?}", result.notes);
        assert_eq!(
            (result.outcome, result.replay.match_id()),
            (verdict.outcome, referee.replay().match_id())
        );
        assert_eq!(result.replay.inputs(), referee.replay().inputs());
        assert!(verdict.ruling.is_some() || result.stats.unwrap().stalled_frames == 0);
    }
    (verdict, results)
}

fn forfeit(seat: u8, foul: Foul) -> (Outcome, Option<Ruling>) {
    (Outcome::Forfeit { winner: usize::from(seat == 0) }, Some(Ruling::Against(seat, foul)))
}

fn ending(links: [Link; 2]) -> (Outcome, Option<Ruling>) {
    let (verdict, _) = play(links);
    (verdict.outcome, verdict.ruling)
}

/// Who is over budget, in a match that must run to its end.
#[track_caller]
fn over_budget(links: [Link; 2]) -> [bool; 2] {
    let (verdict, _) = play(links);
    assert_eq!((verdict.frames, verdict.ruling), (FRAMES, None));
    verdict.over_budget
}

#[test]
fn each_players_rollbacks_follow_their_own_link() {
    let (verdict, results) = play([Link::of(10), Link::of(250)]);
    assert_eq!(
        (verdict.frames, verdict.ruling, results[0].replay.apart_frames()),
        (FRAMES, None, 0)
    );
    let [near, far] = results.map(|result| result.stats.unwrap().max_rollback_depth);
    assert!(near <= 5 && (26..=34).contains(&far), "{near} and {far}");
}

#[test]
fn a_clock_that_drifts_is_steered() {
    let drifting = |drift| Link { drift, ..Link::of(30) };
    let (verdict, results) = play([drifting(0.01), drifting(-0.01)]);
    assert_eq!((verdict.ruling, results[0].replay.apart_frames()), (None, 0));
}

#[test]
fn an_outage_within_the_budget_is_driven_through() {
    let (verdict, results) = play([Link::out(10.0..28.0), Link::of(200)]);
    assert_eq!((verdict.frames, verdict.ruling), (FRAMES, None));
    assert!((17 * 60..20 * 60).contains(&results[0].replay.apart_frames()));
}

#[test]
fn a_late_start_costs_no_more_than_its_lateness() {
    for (late_s, one_way_ms) in [(0.4, 300), (2.5, 20), (15.0, 150)] {
        let (verdict, results) =
            play([Link { one_way_ms, ..Link::out(0.0..late_s) }, Link::of(20)]);
        assert_eq!((verdict.frames, verdict.ruling), (FRAMES, None), "{late_s}");
        let apart_s = f64::from(results[0].replay.apart_frames()) / 60.0;
        assert!(apart_s < late_s + 1.0, "{late_s}: {apart_s}");
    }
}

#[test]
fn a_computer_that_has_slept_catches_up() {
    let (verdict, results) = play([Link { sleep_s: 10.5..18.2, ..Link::of(20) }, Link::of(20)]);
    assert_eq!((verdict.frames, verdict.ruling), (FRAMES, None));
    assert!((7 * 60..10 * 60).contains(&results[0].replay.apart_frames()));
}

#[test]
fn only_thirty_seconds_of_silence_lose() {
    assert_eq!(over_budget([Link::of(20), Link::out(10.0..39.9)]), [false, true]);
    assert_eq!(ending([Link::of(20), Link::out(10.0..40.5)]), forfeit(1, Foul::Silent));
    assert_eq!(ending([Link::out(30.0..99.0), Link::out(2.0..25.0)]), forfeit(0, Foul::Silent));
}

#[test]
fn the_budget_is_for_the_whole_match() {
    let outages_s = (1..9).map(|n| f64::from(n * 6)..f64::from(n * 6 + 3)).collect();
    assert_eq!(over_budget([Link { outages_s, ..Link::of(20) }, Link::of(20)]), [true, false]);
}

#[test]
fn holding_inputs_back_never_makes_the_other_pay() {
    for held_ms in (100..=500).step_by(25) {
        for one_way_ms in [5, 150] {
            let (verdict, results) = play([Link { held_ms, ..Link::of(20) }, Link::of(one_way_ms)]);
            let is_harmless = held_ms <= 275 && results[0].replay.apart_frames() == 0;
            assert!(
                !verdict.over_budget[1] && (verdict.over_budget[0] || is_harmless),
                "{held_ms}"
            );
        }
    }
}

#[test]
fn holding_back_within_the_grace_does_not_make_a_jittery_rival_pay() {
    let outages_s = (4..120).map(|n| f64::from(n) / 2.0..f64::from(n) / 2.0 + 0.2).collect();
    let links = [Link { held_ms: 200, ..Link::of(20) }, Link { outages_s, ..Link::of(20) }];
    let (verdict, results) = play(links);
    assert_eq!((verdict.ruling, verdict.over_budget), (None, [false; 2]));
    assert!(results[1].replay.apart_frames() > 20 * 60);
}

#[test]
fn a_player_sees_no_input_for_a_frame_that_it_has_not_answered() {
    let (start, inputs) = (Instant::now(), [7u16; 100]);
    let mut referee = referee(start);
    send(&mut referee, start, 0, &inputs);
    for (seconds, answered) in [(0, 0), (1, 10)] {
        let now = start + Duration::from_secs(seconds);
        send(&mut referee, now, 1, &inputs[..answered]);
        let seen = InputLink::new(now).receive(now, &referee.transmit(now, 1)[0], &inputs, &[]);
        assert_eq!(seen.unwrap().inputs.len(), answered);
    }
}

#[test]
fn marks_with_no_reason_use_up_the_budget() {
    let marking = |marks| [Link::of(20), Link { marks: Some(marks), ..Link::of(20) }];
    assert_eq!(over_budget(marking(|frame| frame < 19 * 60)), [false; 2]);
    assert_eq!(over_budget(marking(|frame| frame < 21 * 60)), [false, true]);
    assert_eq!(over_budget(marking(|frame| frame % 40 == 0)), [false, true]);
}

#[test]
fn a_round_trip_that_has_risen_for_good_does_not_make_the_others_marks_free() {
    let cheat = Link { marks: Some(|_| true), ..Link::of(20) };
    assert_eq!(over_budget([Link { rise_ms: 130, ..Link::of(10) }, cheat]), [false, true]);
}

#[test]
fn a_fault_on_the_referees_side_counts_against_nobody() {
    assert_eq!(over_budget([Link::out(5.0..33.0), Link::out(5.0..33.9)]), [false; 2]);
    let both_away = (Outcome::Abandoned, Some(Ruling::BothAway));
    assert_eq!(ending([Link::out(5.0..38.0), Link::out(5.0..39.0)]), both_away);
}

#[test]
fn congestion_on_the_way_from_the_referee_costs_neither_player() {
    let congested = |one_way_ms| Link { congested_s: 5.0..55.0, ..Link::of(one_way_ms) };
    let (verdict, results) = play([congested(10), congested(150)]);
    assert_eq!((verdict.ruling, verdict.over_budget), (None, [false; 2]));
    assert!(results[0].replay.apart_frames() > 40 * 60);
    assert_eq!(over_budget([congested(10), Link::of(150)]), [true, false], "if it is one's own");
}

#[test]
fn an_edited_state_is_put_back() {
    let (verdict, results) =
        play([Link { corrupts_frame: Some(500), ..Link::of(20) }, Link::of(20)]);
    assert_eq!(verdict.checksum, play([Link::of(20), Link::of(20)]).0.checksum);
    let stats = results.map(|result| result.stats.map(|stats| (stats.desyncs, stats.recoveries)));
    assert_eq!(stats, [Some((1, 1)), Some((0, 0))]);
}

#[test]
fn an_input_can_be_repeated_but_not_changed() {
    let ruling_after = |inputs: &[u16]| {
        let start = Instant::now();
        let mut referee = referee(start);
        send(&mut referee, start, 1, &[1, 2, 3]);
        send(&mut referee, start, 1, inputs);
        referee.verdict().and_then(|verdict| verdict.ruling)
    };
    assert_eq!([ruling_after(&[1, 2]), ruling_after(&[1, 2, 3, 4])], [None; 2]);
    assert_eq!(ruling_after(&[1, 2, 9, 4]), Some(Ruling::Against(1, Foul::Rewrote)));
}

#[test]
fn a_player_who_resigns_while_the_other_is_silent_does_not_save_them() {
    let (start, mut inputs) = (Instant::now(), vec![1u16; 60]);
    let mut referee = referee(start);
    send(&mut referee, start, 0, &inputs);
    inputs.push(Mixer::RESIGN);
    send(&mut referee, start + Duration::from_secs(2), 0, &inputs);
    referee.tick(start + Duration::from_secs(60));
    assert_eq!(referee.verdict().map(|it| (it.outcome, it.ruling)), Some(forfeit(1, Foul::Silent)));
}

#[test]
fn a_player_who_is_heard_but_sends_no_inputs_cannot_hold_a_match_for_ever() {
    let start = Instant::now();
    let mut referee = referee(start);
    let ended_after = (0..600).find(|&seconds| {
        let now = start + Duration::from_secs(seconds as u64);
        // An honest player stalls after 31 s without the other's inputs.
        send(&mut referee, now, 0, &vec![1; 60 * seconds.min(31)]);
        send(&mut referee, now, 1, &[]);
        referee.verdict().is_some()
    });
    let verdict = referee.verdict().map(|it| (it.outcome, it.ruling));
    assert_eq!((ended_after, verdict), (Some(62), Some(forfeit(1, Foul::Withheld))));
}

#[test]
fn two_players_cannot_agree_to_finish_in_no_time() {
    let start = Instant::now();
    let mut referee = referee(start);
    let ended_after = (0..600).find(|&seconds| {
        let now = start + Duration::from_secs(seconds);
        (0..2).for_each(|seat| send(&mut referee, now, seat, &[1; FRAMES as usize]));
        referee.verdict().is_some()
    });
    assert_eq!(ended_after, Some(56));
}

#[test]
fn inputs_sent_early_do_not_make_the_referees_fault_the_others() {
    for early in [vec![1u16; 200], vec![1, 2, Mixer::RESIGN]] {
        let start = Instant::now();
        let mut referee = referee(start);
        send(&mut referee, start, 0, &early);
        send(&mut referee, start + Duration::from_secs(40), 0, &early);
        assert_eq!(referee.verdict().and_then(|it| it.ruling), Some(Ruling::BothAway));
    }
}
