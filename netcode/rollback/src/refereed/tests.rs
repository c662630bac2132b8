//! Two players and a referee in one process, on a clock that the test turns.

use super::*;
use crate::testing::{Mix, Mixer};
use crate::{Game, MatchResult, Outcome, PeerSettings, PlainDriver};
use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(4);
const FRAMES: u32 = 60 * 60;

/// One player's link, which delivers in order. What is sent in an outage arrives at its end.
#[derive(Clone, Default)]
struct Link {
    one_way_ms: u64,
    outages_s: Vec<Range<f64>>,
    /// Added on the way to the referee alone, as a player who holds inputs back would.
    held_ms: u64,
    /// The frames on which the player marks its inputs for no reason.
    marks: Option<fn(u32) -> bool>,
    corrupts_frame: Option<u32>,
    /// How much faster than the referee's the player's clock runs.
    drift: f64,
    /// When the player's computer sleeps, and its clock with it.
    sleep_s: Range<f64>,
}

enum News {
    Frames(Frames),
    Clock(i32),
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
            + Duration::from_millis(self.one_way_ms)
    }
}

fn referee(start: Instant) -> Referee<Mixer> {
    let game = Mixer { can_play_apart: true, ..Mixer::lasting(FRAMES) };
    let names = ["A", "B"].map(String::from);
    Referee::new(game, names, (start + Duration::from_secs(1), 0), Duration::from_secs(600))
        .unwrap()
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
            &settings,
        );
        let corrupts = link.corrupts_frame;
        let driver = PlainDriver::with_fault(move |_, mix: &mut Mix| {
            mix.totals[0] += u32::from(Some(mix.frame) == corrupts)
        });
        (player.unwrap(), driver, VecDeque::new(), VecDeque::new(), 0)
    });
    let mut time = Duration::from_millis(400);
    while referee.verdict().is_none() || ends.iter().any(|end| !end.3.is_empty()) {
        time += TICK;
        referee.tick(start + time);
        for (seat, (player, driver, up, down, _)) in ends.iter_mut().enumerate() {
            let link = &links[seat];
            if time < link.arrival(Duration::ZERO) || link.sleep_s.contains(&time.as_secs_f64()) {
                continue;
            }
            let own_time = start + link.own_time(time);
            while let Some((_, news)) = down.pop_front_if(|(at, _)| *at <= time) {
                match news {
                    News::Frames(frames) => player.receive(own_time, &frames).unwrap(),
                    News::Clock(clock_ms) => player.hear_clock(own_time, clock_ms),
                }
            }
            let controls = |_: &Mixer, seat, mix: &Mix| match link.marks {
                Some(marks) if marks(mix.frame) => Mixer::CHEAT,
                _ => Mixer::input(seat, mix.frame),
            };
            player.tick(own_time, driver, controls, drop);
            let arrival = link.arrival(time) + Duration::from_millis(link.held_ms);
            up.extend(std::iter::from_fn(|| player.poll_transmit()).map(|batch| (arrival, batch)));
            while let Some((_, batch)) = up.pop_front_if(|(at, _)| *at <= time) {
                referee.receive(start + time, seat, &batch, |_| ());
            }
        }
        for (seat, (.., down, sent)) in ends.iter_mut().enumerate() {
            while let Some(mut frames) = referee.frames_for(seat, *sent) {
                *sent = frames.inputs.end();
                // Whoever holds inputs back does not let that put their clock forward.
                frames.early_ms += links[seat].held_ms as i16;
                down.push_back((links[seat].arrival(time), News::Frames(frames)));
            }
            if time.subsec_millis() == 0 && referee.verdict().is_none() {
                let news = News::Clock(referee.clock_ms(start + time));
                down.push_back((links[seat].arrival(time), news));
            }
        }
    }
    let verdict = referee.verdict().unwrap();
    assert_eq!(referee.replay().verify().unwrap().outcome, verdict.outcome);
    let results = ends.map(|(player, ..)| player.finish(Some(verdict)));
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

fn over_budget(seat: u8) -> (Outcome, Option<Ruling>) {
    (
        Outcome::Forfeit { winner: usize::from(seat == 0) },
        Some(Ruling::Against(seat, Foul::OverBudget)),
    )
}

fn ending(links: [Link; 2]) -> (Outcome, Option<Ruling>) {
    let (verdict, _) = play(links);
    (verdict.outcome, verdict.ruling)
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
fn going_silent_loses_and_costs_the_other_nothing() {
    assert_eq!(ending([Link::of(20), Link::out(50.0..99.0)]), over_budget(1));
    let nearly_spent = Link::out(2.0..20.0);
    assert_eq!(ending([Link::out(30.0..99.0), nearly_spent]), over_budget(0));
}

#[test]
fn the_budget_is_for_the_whole_match() {
    let outages_s = (1..9).map(|n| f64::from(n * 6)..f64::from(n * 6 + 3)).collect();
    assert_eq!(ending([Link { outages_s, ..Link::of(20) }, Link::of(20)]), over_budget(0));
}

#[test]
fn holding_inputs_back_never_makes_the_other_pay() {
    for held_ms in (100..=500).step_by(25) {
        for one_way_ms in [5, 150] {
            let (verdict, results) = play([Link { held_ms, ..Link::of(20) }, Link::of(one_way_ms)]);
            match verdict.ruling {
                None => {
                    assert!(held_ms <= 275 && results[0].replay.apart_frames() == 0, "{held_ms}")
                }
                _ => assert_eq!((verdict.outcome, verdict.ruling), over_budget(0), "{held_ms}"),
            }
        }
    }
}

#[test]
fn holding_back_within_the_grace_does_not_make_a_jittery_rival_pay() {
    let outages_s = (4..120).map(|n| f64::from(n) / 2.0..f64::from(n) / 2.0 + 0.2).collect();
    let links = [Link { held_ms: 225, ..Link::of(20) }, Link { outages_s, ..Link::of(20) }];
    let (verdict, results) = play(links);
    assert_eq!(verdict.ruling, None);
    assert!(results[1].replay.apart_frames() > 20 * 60);
}

#[test]
fn a_player_sees_no_input_for_a_frame_that_it_has_not_answered() {
    let (start, inputs) = (Instant::now(), [7u16; 100]);
    let mut referee = referee(start);
    referee.receive(start, 0, &InputBatch::new(0, &inputs), |_| ());
    assert_eq!(referee.frames_for(1, 0), None);
    referee.receive(start, 1, &InputBatch::new(0, &inputs[..10]), |_| ());
    assert_eq!(referee.frames_for(1, 0).unwrap().inputs.end(), 10);
}

#[test]
fn marks_with_no_reason_use_up_the_budget() {
    let marking = |marks| [Link::of(20), Link { marks: Some(marks), ..Link::of(20) }];
    assert_eq!(ending(marking(|frame| frame < 19 * 60)).1, None);
    assert_eq!(ending(marking(|frame| frame < 21 * 60)), over_budget(1));
    assert_eq!(ending(marking(|frame| frame % 40 == 0)), over_budget(1));
}

#[test]
fn a_fault_on_the_referees_side_counts_against_nobody() {
    assert_eq!(ending([Link::out(5.0..24.0), Link::out(5.0..24.9)]).1, None);
    let both_away = (Outcome::Abandoned, Some(Ruling::BothAway));
    assert_eq!(ending([Link::out(5.0..27.0), Link::out(5.0..28.0)]), both_away);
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
fn an_input_can_be_repeated_but_not_changed_or_skipped() {
    let ruling_after = |first, inputs: &[u16]| {
        let start = Instant::now();
        let mut referee = referee(start);
        referee.receive(start, 1, &InputBatch::new(0, &[1u16, 2, 3]), |_| ());
        referee.receive(start, 1, &InputBatch::new(first, inputs), |_| ());
        referee.verdict().and_then(|verdict| verdict.ruling)
    };
    assert_eq!(ruling_after(1, &[2, 3, 4]), None);
    assert_eq!(ruling_after(1, &[2, 9, 4]), Some(Ruling::Against(1, Foul::Rewrote)));
    assert_eq!(ruling_after(4, &[5]), Some(Ruling::Against(1, Foul::Forbidden)));
}

#[test]
fn a_player_who_resigns_while_the_other_is_silent_does_not_save_them() {
    let start = Instant::now();
    let mut referee = referee(start);
    referee.receive(start, 0, &InputBatch::new(0, &[1u16; 60]), |_| ());
    let resignation = InputBatch::new(60, &[Mixer::RESIGN]);
    referee.receive(start + Duration::from_secs(2), 0, &resignation, |_| ());
    referee.tick(start + Duration::from_secs(60));
    assert_eq!(referee.verdict().map(|it| (it.outcome, it.ruling)), Some(over_budget(1)));
}

#[test]
fn inputs_sent_early_do_not_make_the_referees_fault_the_others() {
    for early in [vec![1u16; 1500], vec![1, 2, Mixer::RESIGN]] {
        let start = Instant::now();
        let mut referee = referee(start);
        for (first, inputs) in (0..).step_by(500).zip(early.chunks(500)) {
            referee.receive(start, 0, &InputBatch::new(first, inputs), |_| ());
        }
        referee.hear(start + Duration::from_secs(25), 0);
        assert_eq!(referee.verdict().and_then(|it| it.ruling), Some(Ruling::BothAway));
    }
}
