//! One race on this machine, played at the pace of the window's clock.

use bevy::prelude::*;
use slipframe_netcode::league::TrialStream;
use slipframe_netcode::racing::RecordedDriver;
use slipframe_netcode::racing::time_trial::empty_seat;
use slipframe_rollback::{Game, LocalMatch, Recording};
use slipframe_rules::{
    Bot, BotLevel, FRAMES_PER_SECOND, QuantizedInput, RaceFrameRules, RaceState,
};

use super::ghost::{Ghost, checkpoints};
use super::lesson::Lesson;
use super::summary::Summary;
use super::takeover::TakenOver;
use crate::background::Job;
use crate::controls::{Controls, InputQueue};
use crate::motion::{Clip, FRAME_S};
use crate::stage::{RunId, Trial};
use crate::storage::Rival;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Bot(BotLevel),
    TimeTrial,
    SplitScreen,
    Lesson,
}

impl Mode {
    pub fn rival(self) -> Option<Rival> {
        match self {
            Self::Bot(BotLevel::Easy) => Some(Rival::Easy),
            Self::Bot(BotLevel::Medium) => Some(Rival::Medium),
            Self::Bot(_) => Some(Rival::Hard),
            Self::SplitScreen => Some(Rival::Split),
            Self::TimeTrial | Self::Lesson => None,
        }
    }

    /// The seats that people drive.
    pub fn drivers(self) -> std::ops::Range<usize> {
        0..if self == Self::SplitScreen { 2 } else { 1 }
    }
}

pub(super) struct CurrentRace {
    pub run: RunId,
    pub rules: RaceFrameRules,
    pub states: [RaceState; 2],
    pub trial: Trial,
    pub lesson: Option<Lesson>,
    /// Of a time trial that counts for a league's board.
    pub stream: Option<TrialStream>,
    /// Of a time trial.
    pub first_lap_ms: Option<u32>,
    /// The player has seen enough of a race that is decided.
    pub is_ending: bool,
    /// The player's, if there is only one.
    pub seat: usize,
    /// A race from a replay stands still until a control is used.
    pub is_waiting: bool,
    /// The trigger that takes a car is a pedal too.
    has_let_go: bool,
    mode: Mode,
    /// Taken when the race is over.
    race: Option<LocalMatch<RaceFrameRules>>,
    /// The moment to draw. The frame that it lies in has not been played yet.
    now: f64,
    /// The moves that no frame has read yet: the player's, and then the other's.
    queues: [InputQueue; 2],
    /// It plans its line during the countdown.
    bot: Option<Job<Bot>>,
    /// In a race from a replay, it comes before the bot.
    recorded_rival: Option<RecordedDriver>,
}

impl Drop for CurrentRace {
    fn drop(&mut self) {
        // Closes the replay of a race that is left half way.
        self.race.take().map(LocalMatch::finish);
    }
}

impl CurrentRace {
    pub fn new(
        mode: Mode,
        rules: RaceFrameRules,
        names: [String; 2],
        recording: &Recording,
    ) -> Self {
        Self::of(mode, LocalMatch::new(rules.clone(), names, recording), rules, 0)
    }

    pub fn taking_over(
        mode: Mode,
        taken_over: &TakenOver,
        names: [String; 2],
        recording: &Recording,
    ) -> Self {
        let opening = &taken_over.takeover.opening;
        let race = LocalMatch::taking_over(opening, names, recording);
        let seat = taken_over.seat.unwrap_or(0);
        let mut current = Self::of(mode, race, opening.game().clone(), seat);
        (current.recorded_rival, current.is_waiting) = (taken_over.rival(), true);
        current.drive_rival();
        current
    }

    fn of(
        mode: Mode,
        race: LocalMatch<RaceFrameRules>,
        rules: RaceFrameRules,
        seat: usize,
    ) -> Self {
        let level = match mode {
            Mode::Bot(level) => Some(level),
            Mode::Lesson => Some(BotLevel::Easy),
            Mode::TimeTrial | Mode::SplitScreen => None,
        };
        let planned = rules.clone();
        Self {
            run: RunId::fresh(),
            states: [*race.state(); 2],
            trial: Trial::default(),
            lesson: (mode == Mode::Lesson).then(Lesson::default),
            stream: None,
            first_lap_ms: None,
            is_ending: false,
            seat,
            is_waiting: false,
            has_let_go: false,
            now: race.frame().into(),
            race: Some(race),
            recorded_rival: None,
            queues: default(),
            bot: level.map(|level| {
                Job::start(move || Bot::new(&planned, 1 - seat, level, rand::random()))
            }),
            mode,
            rules,
        }
    }

    pub fn is_under_way(&self) -> bool {
        self.now > 0.0 && !self.is_waiting
    }

    fn green_frame(&self) -> f64 {
        self.rules.initial_state().countdown_frames().into()
    }

    pub fn frames_since_green(&self) -> f64 {
        self.now - self.green_frame()
    }

    pub fn skip_to_last_second(&mut self) {
        self.now = (self.green_frame() - f64::from(FRAMES_PER_SECOND)).max(0.0);
    }

    /// Ends it. An undecided attempt leaves no replay.
    pub fn discard(mut self) {
        let given_up = self.race.take_if(|race| !self.rules.is_decided(race.state()));
        if let Some(path) = given_up.and_then(|race| race.finish().replay_path)
            && let Err(error) = std::fs::remove_file(&path)
        {
            warn!("Could not delete {}: {error}", path.display());
        }
    }

    fn listen(&mut self, controls: &Controls) {
        if self.mode == Mode::SplitScreen {
            for (queue, moves) in self.queues.iter_mut().zip(&controls.shared) {
                queue.extend(moves.inputs());
                queue.assistant.aids = moves.aids;
            }
        } else {
            self.queues[0].extend(controls.alone.inputs());
            self.queues[0].assistant.aids = controls.alone.aids;
        }
    }

    fn inputs(&self, queues: &mut [InputQueue; 2]) -> [QuantizedInput; 2] {
        let state = &self.states[1];
        let [own, other] =
            [0, 1].map(|who| queues[who].deal_for(&self.rules, state, who ^ self.seat));
        let mut inputs = match self.mode {
            Mode::TimeTrial => [own, empty_seat(state)],
            Mode::SplitScreen if self.is_ending => [QuantizedInput::RESIGN; 2],
            _ if self.is_ending => [QuantizedInput::RESIGN, other],
            _ => [own, other],
        };
        inputs.rotate_left(self.seat);
        inputs
    }

    /// Chooses the other car's input for the next frame, unless a person drives it.
    fn drive_rival(&mut self) {
        let state = &self.states[1];
        let recorded = self.recorded_rival.as_mut().and_then(|driver| driver.drive(state));
        let input = recorded.or_else(|| Some(self.bot.as_mut()?.ready()?.drive(state)));
        let coached =
            |input| if self.lesson.is_some() { Lesson::coach(input, state) } else { input };
        self.queues[1].extend(input.map(coached));
    }

    /// Plays the frame that is under way, if the clock has passed its end.
    fn play_due_frame(
        &mut self,
        race: &mut LocalMatch<RaceFrameRules>,
        ghost: Option<&Ghost>,
    ) -> bool {
        if f64::from(race.frame() + 1) >= self.now || race.is_over() {
            return false;
        }
        let mut queues = std::mem::take(&mut self.queues);
        let inputs = self.inputs(&mut queues);
        race.advance(inputs);
        if let Some(stream) = &mut self.stream {
            stream.push(inputs[0]);
        }
        let state = *race.state();
        (self.queues, self.states) = (queues, [self.states[1], state]);
        self.drive_rival();
        if let Some(lesson) = &mut self.lesson {
            lesson.watch(&state);
        }
        if self.mode == Mode::TimeTrial {
            self.first_lap_ms = self.first_lap_ms.or(state.car(0).last_lap_ms());
        }
        let [before, reached] = self.states.map(|state| checkpoints(state.car(0)));
        if let Some(gap_ms) = ghost.filter(|_| reached > before).and_then(|it| it.gap_ms(&state)) {
            debug!("behind the ghost by {gap_ms} ms");
            self.trial.pass_checkpoint(before % state.car(0).sector_times_ms().len(), gap_ms);
        }
        true
    }

    /// Catches up with the clock, however slowly the window draws.
    pub fn advance(
        &mut self,
        elapsed_s: f32,
        controls: &Controls,
        ghost: Option<&Ghost>,
    ) -> Option<Summary> {
        let moves = if self.mode == Mode::SplitScreen {
            &controls.shared[..]
        } else {
            std::slice::from_ref(&controls.alone)
        };
        let is_idle =
            moves.iter().flat_map(|it| it.inputs()).all(|it| it == QuantizedInput::default());
        if self.is_waiting {
            // No time passes yet, so that the first frame has the control that starts the race.
            self.is_waiting = is_idle || !self.has_let_go;
            self.has_let_go |= is_idle;
            if !self.is_waiting {
                self.listen(controls);
            }
            return None;
        }
        let mut race = self.race.take()?;
        self.now += f64::from(elapsed_s / FRAME_S);
        // The frame that has been on the screen ends as it was shown, before the new moves count.
        self.play_due_frame(&mut race, ghost);
        self.listen(controls);
        while self.play_due_frame(&mut race, ghost) {}
        if race.is_over() {
            return Some(Summary::new(race.finish()));
        }
        self.race = Some(race);
        None
    }

    /// Ends with the frame that is under way, as the newest moves would have it.
    pub fn clip(&self) -> Clip {
        let inputs = self.inputs(&mut self.queues.clone());
        let [before, newest] = self.states;
        Clip::new([before, newest, self.rules.advance_one_frame(&newest, inputs)], self.now, 0.0)
    }
}
