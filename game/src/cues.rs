//! Turns the race's numbered events into cues for sound and sparks, each given once however often
//! a rollback repeats its frame.

use bevy::prelude::*;
use slipframe_rules::{Car, FRAMES_PER_SECOND, RaceState};

use crate::motion::{Presence, number};
use crate::stage::{Audience, RunId, Stage};

/// A rollback can move an event later. Once this many frames after its cue are confirmed without
/// it, it never happened, and its number is free for the next.
const FALSE_ALARM_FRAMES: u32 = 30;
/// What happens in a longer leap, as when a suspended computer wakes, is old news.
const LEAP_FRAMES: u32 = 45;

#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Count,
    Go,
    /// The first car has finished, on a confirmed frame. A draw has no winner.
    Decided(Option<usize>),
    /// In a duel, this seat's point has begun, on a confirmed frame.
    Point(usize),
    Regroup,
    Car(usize, CarCue),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CarCue {
    Impact,
    Boost,
    WindUp,
    Shot,
    Hit,
    Respawn,
    Lap,
}

fn counts(car: &Car, confirmed: &Car) -> [(CarCue, u32); 7] {
    let is_finish_unsure = car.finish_ms().is_some() && confirmed.finish_ms().is_none();
    let events = car.events();
    [
        (CarCue::Impact, events.impacts),
        (CarCue::Boost, events.boosts),
        (CarCue::WindUp, events.shots + u32::from(car.wind_up_frames().is_some())),
        (CarCue::Shot, events.shots),
        (CarCue::Hit, events.hits),
        (CarCue::Respawn, events.respawns),
        (CarCue::Lap, car.laps_done() - u32::from(is_finish_unsure)),
    ]
}

/// How hard the car's last impact should sound and feel, up to 1.
pub fn impact_share(car: &Car) -> f32 {
    (number(car.events().impact_strength) / 12.0).clamp(0.3, 1.0)
}

/// Whether someone has won, or the race has ended in a draw.
pub fn is_decided(state: &RaceState) -> bool {
    state.winner().is_some() || state.phase() == slipframe_rules::RacePhase::Finished
}

/// The highest number that has had its cue, and the frame on which it did.
#[derive(Clone, Copy, Default)]
struct Mark {
    count: u32,
    frame: u32,
}

#[derive(Default)]
pub struct CueTracker {
    marks: [[Mark; 7]; 2],
    seconds_to_start: Option<u32>,
    decided: bool,
    last_frame: Option<u32>,
    were_guessed: [bool; 2],
    points_begun: u32,
    rounds: u32,
}

impl CueTracker {
    fn duel_cue(&mut self, stage: &Stage) -> Option<Cue> {
        let rounds = stage.duel()?.rounds();
        if std::mem::replace(&mut self.rounds, rounds) < rounds {
            return (!stage.state().is_over()).then_some(Cue::Regroup);
        }
        let taker = stage.point_taker()?;
        (std::mem::replace(&mut self.points_begun, rounds + 1) <= rounds)
            .then_some(Cue::Point(taker))
    }

    fn cues(&mut self, state: &RaceState, confirmed: &RaceState, guessed: [bool; 2]) -> Vec<Cue> {
        let mut cues = Vec::new();
        let last_frame = self.last_frame.replace(state.frame());
        let has_leapt = last_frame.is_some_and(|last| state.frame() > last + LEAP_FRAMES);
        let were_guessed = std::mem::replace(&mut self.were_guessed, guessed);
        for (seat, marks) in self.marks.iter_mut().enumerate() {
            // The truth that replaces a guess brings a whole outage's events with it.
            let is_silent = has_leapt || guessed[seat] || were_guessed[seat];
            let counts = counts(state.car(seat), confirmed.car(seat));
            for ((cue, count), mark) in counts.into_iter().zip(marks) {
                if is_silent {
                    mark.count = count;
                } else if count > mark.count {
                    *mark = Mark { count, frame: state.frame() };
                    cues.push(Cue::Car(seat, cue));
                } else if confirmed.frame() > mark.frame + FALSE_ALARM_FRAMES {
                    mark.count = count;
                }
            }
        }
        let seconds = state.countdown_frames().div_ceil(FRAMES_PER_SECOND);
        if state.frame() > 0 && self.seconds_to_start.is_none_or(|before| seconds < before) {
            self.seconds_to_start = Some(seconds);
            cues.push(if seconds == 0 { Cue::Go } else { Cue::Count });
        }
        if is_decided(confirmed) && !std::mem::replace(&mut self.decided, true) {
            cues.push(Cue::Decided(confirmed.winner()));
        }
        cues
    }
}

pub fn give_cues(
    stage: Res<Stage>,
    mut tracker: Local<(Option<RunId>, CueTracker)>,
    mut writer: MessageWriter<Cue>,
) {
    let (run, tracker) = &mut *tracker;
    let fresh = run.replace(stage.run) != Some(stage.run);
    if fresh {
        *tracker = CueTracker::default();
    }
    let guessed = [0, 1].map(|seat| stage.presence(seat) == Presence::Guessed);
    let mut cues = tracker.cues(stage.state(), &stage.confirmed, guessed);
    cues.extend(tracker.duel_cue(&stage));
    // A run that starts in mid-race, after a seek or for a late spectator, skips what came before.
    cues.retain(|cue| match cue {
        Cue::Count => true,
        Cue::Car(1, _) if stage.solo => false,
        _ => !fresh,
    });
    for cue in cues {
        if stage.audience != Audience::Nobody {
            debug!("cue: {cue:?}");
        }
        writer.write(cue);
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::QuantizedInput;

    use super::*;
    use crate::fixtures::{bot_race, rules_for};

    const RESPAWN: Cue = Cue::Car(0, CarCue::Respawn);
    const KNOWN: [bool; 2] = [false; 2];

    #[test]
    fn frames_that_a_rollback_repeats_give_no_second_cue() {
        let states = bot_race(&rules_for("oval", 2, true), 1).0;
        let cues_over = |frames: Vec<usize>| {
            let mut tracker = CueTracker::default();
            let cues = |frame: usize| {
                tracker.cues(&states[frame], &states[frame.saturating_sub(12)], KNOWN)
            };
            frames.into_iter().flat_map(cues).collect::<Vec<_>>()
        };
        let straight = cues_over((0..states.len()).collect());
        let rolled_back = cues_over(
            (0..states.len()).flat_map(|frame| frame.saturating_sub(10)..=frame).collect(),
        );
        assert!(straight.contains(&Cue::Car(1, CarCue::Lap)));
        assert_eq!(straight[..4], [Cue::Count, Cue::Count, Cue::Count, Cue::Go]);
        assert_eq!(rolled_back, straight);
    }

    #[test]
    fn a_predicted_win_waits_to_be_confirmed() {
        let states = bot_race(&rules_for("oval", 1, false), 1).0;
        let finish = states.iter().position(is_decided).unwrap();
        let won = Cue::Decided(states[finish].winner());
        let mut tracker = CueTracker::default();
        let lap = Cue::Car(states[finish].winner().unwrap(), CarCue::Lap);
        let predicted = tracker.cues(&states[finish], &states[finish - 1], KNOWN);
        assert!(!predicted.contains(&won) && !predicted.contains(&lap));
        assert_eq!(tracker.cues(&states[finish], &states[finish], KNOWN), [lap, won]);
    }

    #[test]
    fn a_guessed_car_is_silent_and_so_is_a_leap() {
        let states = bot_race(&rules_for("oval", 3, true), 1).0;
        let mut tracker = CueTracker::default();
        let mut seats_heard = |frames: std::ops::Range<usize>, guessed| {
            let cues =
                frames.flat_map(|frame| tracker.cues(&states[frame], &states[frame], guessed));
            let cues: Vec<_> = cues.collect();
            [0, 1].map(|seat| cues.iter().any(|cue| matches!(cue, Cue::Car(by, _) if *by == seat)))
        };
        assert_eq!(seats_heard(0..900, [false, true]), [true, false]);
        assert!(!seats_heard(930..931, KNOWN)[1]);
        assert_eq!(seats_heard(1500..1501, KNOWN), [false; 2]);
        assert_eq!(seats_heard(1501..states.len(), KNOWN), [true; 2]);
    }

    #[test]
    fn an_event_that_never_happened_does_not_silence_the_next() {
        let rules = rules_for("oval", 1, false);
        let states = bot_race(&rules, 1).0;
        let respawned = |frame: usize| {
            rules.advance_one_frame(
                &states[frame],
                [QuantizedInput::default().with_respawn(true); 2],
            )
        };
        let mut tracker = CueTracker::default();
        assert!(tracker.cues(&respawned(300), &states[295], KNOWN).contains(&RESPAWN));
        tracker.cues(&states[302], &states[297], KNOWN);
        assert!(!tracker.cues(&respawned(305), &states[300], KNOWN).contains(&RESPAWN));
        tracker.cues(&states[400], &states[395], KNOWN);
        assert!(tracker.cues(&respawned(401), &states[396], KNOWN).contains(&RESPAWN));
    }
}
