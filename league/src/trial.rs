//! The referee of a time trial: it drives the inputs as they come, and holds them to its clock.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message, shown_as_message};
use slipframe_netcode::racing::time_trial::empty_seat;
use slipframe_rollback::{LocalMatch, MatchResult, Recording};
use slipframe_rules::{
    FRAMES_PER_SECOND, PLAIN_RACE_VERSION, PlayerStatus, QuantizedInput, RaceFrameRules,
    RaceOptions,
};

use crate::settings::MAX_RACE_LENGTH;
use crate::story::Story;
use crate::stretches::Stretches;
use crate::tracks;

/// How far a stream may be from the clock, either way. Slow motion can gain no more in a whole run.
const TOLERANCE: Duration = Duration::from_secs(1);
/// For the countdown, which a player may cut short.
const START_LIMIT: Duration = Duration::from_secs(10);
/// What was driven during a slow login comes all at once. That moves the start back, so it gives
/// no time in hand.
const MAX_BACKLOG: Duration = Duration::from_secs(5);
/// The referee looks at its clock this often, so a far longer gap shows that it stood still itself.
pub const TICK: Duration = Duration::from_millis(100);
const LONGEST_TICK: Duration = Duration::from_millis(300);

#[derive(Debug, PartialEq)]
pub enum TrialFault {
    NeverStarted,
    Paused,
    Lagged,
    Rushed,
    TooLong,
    GivenUp,
    BadInputs,
}

impl TrialFault {
    pub fn message(&self) -> Message {
        match self {
            Self::NeverStarted => message!(
                "refusal-trial-never-started",
                "the run did not start within {seconds} s",
                seconds = START_LIMIT.as_secs()
            ),
            Self::Paused => message!(
                "refusal-trial-paused",
                "the run was paused, or its connection was, for over {seconds} s",
                seconds = TOLERANCE.as_secs()
            ),
            Self::Lagged => message!(
                "refusal-trial-lagged",
                "the run lagged more than {seconds} s behind the clock",
                seconds = TOLERANCE.as_secs()
            ),
            Self::Rushed => message!(
                "refusal-trial-rushed",
                "the run got more than {seconds} s ahead of the clock",
                seconds = TOLERANCE.as_secs()
            ),
            Self::TooLong => message!(
                "refusal-trial-too-long",
                "the run went on for more than {minutes} minutes",
                minutes = MAX_RACE_LENGTH.as_secs() / 60
            ),
            Self::GivenUp => {
                message!("refusal-trial-given-up", "the run was given up before its finish")
            }
            Self::BadInputs => message!(
                "refusal-trial-bad-inputs",
                "the run's inputs were changed after they were sent, or cannot be read"
            ),
        }
    }
}

shown_as_message!(TrialFault);

#[derive(Clone, Serialize, Deserialize)]
pub struct Lap {
    pub ms: u32,
    /// Of the track and where the car went: not of its colour, or of inputs that did nothing.
    pub fingerprint: String,
    pub stretches: Stretches,
}

pub struct Run {
    pub result: MatchResult<RaceFrameRules>,
    pub story: Story,
    pub laps: Vec<Lap>,
}

impl Run {
    pub fn best_lap(&self) -> &Lap {
        self.laps.iter().min_by_key(|lap| lap.ms).expect("a finished run has a lap")
    }
}

pub struct Trial {
    race: LocalMatch<RaceFrameRules>,
    countdown_frames: u32,
    /// When the first input after the countdown arrived.
    started_at: Option<Instant>,
    /// How far the run had got by then.
    backlog: Duration,
    max_backlog: Duration,
    opened_at: Instant,
    heard_at: Instant,
    ticked_at: Instant,
    /// After the referee has stood still, the inputs that piled up have until then to arrive.
    excused_until: Instant,
    story: Story,
    laps: Vec<Lap>,
    blank_hash: blake3::Hasher,
    lap_hash: blake3::Hasher,
}

fn length_of(frames: u32) -> Duration {
    Duration::from_secs(frames.into()) / FRAMES_PER_SECOND
}

impl Trial {
    pub fn new(now: Instant, rules: RaceFrameRules, name: &str) -> Self {
        let mut blank_hash = blake3::Hasher::new();
        blank_hash
            .update(&rules.track().hash().to_le_bytes())
            .update(&PLAIN_RACE_VERSION.to_le_bytes());
        Self {
            countdown_frames: rules.initial_state().countdown_frames(),
            race: LocalMatch::new(rules, [name, "Nobody"].map(String::from), &Recording::Off),
            started_at: None,
            backlog: Duration::ZERO,
            max_backlog: MAX_BACKLOG,
            opened_at: now,
            heard_at: now,
            ticked_at: now,
            excused_until: now,
            story: Story::default(),
            laps: Vec::new(),
            lap_hash: blank_hash.clone(),
            blank_hash,
        }
    }

    fn driven_for(&self) -> Duration {
        length_of(self.race.frame().saturating_sub(self.countdown_frames))
    }

    /// When the next input will be too late.
    fn deadline(&self) -> Instant {
        self.started_at.map_or(self.opened_at + START_LIMIT, |at| {
            at + (self.driven_for() - self.backlog) + TOLERANCE
        })
    }

    /// What to say once the deadline has passed.
    fn lateness(&self) -> TrialFault {
        match self.started_at {
            None => TrialFault::NeverStarted,
            Some(_) if self.deadline() - self.heard_at > TOLERANCE / 2 => TrialFault::Paused,
            Some(_) => TrialFault::Lagged,
        }
    }

    /// Lets time pass. Call it every [`TICK`] in which nothing is received.
    pub fn tick(&mut self, now: Instant) -> Result<(), TrialFault> {
        let gap = now - std::mem::replace(&mut self.ticked_at, now);
        if gap > LONGEST_TICK {
            // If its whole machine stood still, TCP may wait as long again before it repeats. The
            // clock is not put back, so the run gains no time by it.
            self.excused_until = self.excused_until.max(now + gap + TOLERANCE);
            if self.started_at.is_none() {
                self.max_backlog += 2 * gap;
            }
        }
        if now > self.deadline().max(self.excused_until) { Err(self.lateness()) } else { Ok(()) }
    }

    /// Takes the next inputs, and gives true once the run has finished.
    pub fn receive(&mut self, now: Instant, inputs: &[QuantizedInput]) -> Result<bool, TrialFault> {
        self.tick(now)?;
        for input in inputs {
            self.heard_at = now;
            if self.race.frame() >= self.countdown_frames {
                let running_for = now - *self.started_at.get_or_insert(now);
                if running_for < TOLERANCE {
                    let ahead = self.driven_for().saturating_sub(running_for);
                    self.backlog = self.backlog.max(ahead).min(self.max_backlog);
                }
                if self.driven_for() > self.backlog + running_for + TOLERANCE {
                    return Err(TrialFault::Rushed);
                } else if self.driven_for() > MAX_RACE_LENGTH {
                    return Err(TrialFault::TooLong);
                }
            }
            self.advance(input.with_apart(false));
            if self.race.is_over() {
                let has_finished = self.race.state().car(0).finish_ms().is_some();
                return has_finished.then_some(true).ok_or(TrialFault::GivenUp);
            }
        }
        Ok(false)
    }

    fn advance(&mut self, input: QuantizedInput) {
        let was_racing = self.race.state().car(0).status() == PlayerStatus::Racing;
        self.race.advance([input, empty_seat(self.race.state())]);
        let car = self.race.state().car(0);
        if was_racing {
            for vector in [car.position(), car.velocity(), car.heading()] {
                self.lap_hash.update(&vector.x.to_num::<f64>().to_le_bytes());
                self.lap_hash.update(&vector.y.to_num::<f64>().to_le_bytes());
            }
        }
        self.story.watch(self.race.state());
        if let Some(&ms) = self.story.lap_times_ms[0].get(self.laps.len()) {
            let hash = std::mem::replace(&mut self.lap_hash, self.blank_hash.clone()).finalize();
            let fingerprint = hex::encode(&hash.as_bytes()[..16]);
            self.laps.push(Lap { ms, fingerprint, stretches: Stretches::default() });
        }
    }

    /// The laps that were finished before the run broke off, as a run of just so many.
    pub fn finished_laps(self) -> Option<Run> {
        let laps = u8::try_from(self.laps.len()).ok().filter(|laps| *laps > 0)?;
        let replay = self.race.finish().replay;
        let (rules, name) = (replay.game(), &replay.players()[0]);
        let rules =
            tracks::rules(rules.track(), RaceOptions { laps, ..rules.options() }, rules.cars());
        let mut shorter = Self::new(self.opened_at, rules, name);
        let mut inputs = replay.inputs().iter();
        while !shorter.race.is_over() {
            // The empty seat ends the race on the frame after the finish, which may not have come.
            shorter.advance(inputs.next().map(|both| both[0]).unwrap_or_default());
        }
        Some(shorter.finish())
    }

    pub fn finish(self) -> Run {
        let story = Story { leads_ms: Vec::new(), ..self.story };
        let (result, mut laps) = (self.race.finish(), self.laps);
        let stretches = Stretches::of_laps(&result.replay, &story.lap_times_ms[0]);
        laps.iter_mut().zip(stretches).for_each(|(lap, its)| lap.stretches = its);
        Run { result, story, laps }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use slipframe_rules::{Bot, BotLevel, CarChoice, CarModel};

    use super::*;

    fn drive(
        colour: u8,
        sent_after: impl Fn(f64) -> f64,
        edit: impl Fn(u32, QuantizedInput) -> QuantizedInput,
    ) -> Result<Run, TrialFault> {
        drive_through(0.0..0.0, colour, sent_after, edit)
    }

    /// A bot's lap, whose `frame` is sent `sent_after(frame)` seconds into the trial.
    fn drive_through(
        standstill_s: Range<f64>,
        colour: u8,
        sent_after: impl Fn(f64) -> f64,
        edit: impl Fn(u32, QuantizedInput) -> QuantizedInput,
    ) -> Result<Run, TrialFault> {
        let options = RaceOptions { laps: 1, ..RaceOptions::default() };
        let rules =
            tracks::rules(&tracks::ALL[0], options, [CarChoice::new(CarModel::Coupe, colour); 2]);
        let (start, mut bot) = (Instant::now(), Bot::new(&rules, 0, BotLevel::Hard, 0));
        let mut trial = Trial::new(start, rules, "Ada");
        let awake = |s: f64| {
            start
                + Duration::from_secs_f64(if standstill_s.contains(&s) {
                    standstill_s.end
                } else {
                    s
                })
        };
        let mut ticks = (0..).map(|tick| awake((TICK * tick).as_secs_f64())).peekable();
        loop {
            let frame = trial.race.frame();
            let batch = [edit(frame, bot.drive(trial.race.state()))];
            let now = awake(sent_after(f64::from(frame) / 60.0));
            while let Some(tick) = ticks.next_if(|tick| *tick < now) {
                trial.tick(tick)?;
            }
            if trial.receive(now, &batch)? {
                return Ok(trial.finish());
            }
        }
    }

    fn paced(sent_after: impl Fn(f64) -> f64) -> Result<u32, TrialFault> {
        drive(0, sent_after, |_, input| input).map(|run| run.best_lap().ms)
    }

    #[test]
    fn a_run_must_keep_pace() {
        let lap_ms = paced(|s| s).unwrap();
        assert_eq!(paced(|s| (s * 2.0).ceil() / 2.0), Ok(lap_ms), "half a second of jitter");
        assert_eq!(paced(|s| (s - 2.0).max(0.0)), Ok(lap_ms), "a shortened countdown");
        assert_eq!(paced(|s| s.max(6.0)), Ok(lap_ms), "a slow login");
        assert_eq!(paced(|s| if s > 6.0 { s * 1.3 - 1.8 } else { 6.0 }), Err(TrialFault::Lagged));
        assert_eq!(paced(|s| s * 1.15), Err(TrialFault::Lagged));
        assert_eq!(paced(|s| if s > 8.0 { s + 1.1 } else { s }), Err(TrialFault::Paused));
        assert_eq!(paced(|s| s * 0.8), Err(TrialFault::Rushed));
        assert_eq!(paced(|s| s + 8.0), Err(TrialFault::NeverStarted));
    }

    #[test]
    fn a_referee_that_stands_still_costs_a_run_nothing_and_gives_it_no_time() {
        let fault = |standstill_s, sent_after: fn(f64) -> f64| {
            drive_through(standstill_s, 0, sent_after, |_, input| input).err()
        };
        assert_eq!(fault(8.0..9.5, |s| s), None);
        assert_eq!(fault(1.0..13.0, |s| s), None, "across the start");
        let repeated_late = |s| if (8.0..13.5).contains(&s) { 13.5 } else { s };
        assert_eq!(fault(8.0..11.0, repeated_late), None);
        assert!(fault(8.0..11.0, |s| if s > 8.0 { s + 3.0 } else { s }).is_some());
    }

    #[test]
    fn a_run_must_reach_its_finish() {
        let resigning = |frame, input| if frame == 400 { QuantizedInput::RESIGN } else { input };
        assert_eq!(drive(0, |s| s, resigning).err(), Some(TrialFault::GivenUp));
        assert_eq!(drive(0, |s| s, |_, _| <_>::default()).err(), Some(TrialFault::TooLong));
    }

    #[test]
    fn a_copy_has_the_same_fingerprint_whatever_it_changes_to_no_effect() {
        let fingerprint = |run: Result<Run, _>| run.unwrap().best_lap().fingerprint.clone();
        let original = fingerprint(drive(0, |s| s, |_, input| input));
        let disguise = |frame, input: QuantizedInput| {
            input.with_fire(true).with_brake(frame < 90 || input.brake())
        };
        assert_eq!(fingerprint(drive(5, |s| s, disguise)), original);
        let swerve =
            |frame, input: QuantizedInput| if frame == 400 { input.with_steer(-7) } else { input };
        assert_ne!(fingerprint(drive(0, |s| s, swerve)), original);
    }
}
