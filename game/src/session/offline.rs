//! Races on this machine alone: against a bot, against the clock, or on a split screen.

use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};
use slipframe_netcode::{Game, LocalRace, Recording, Replay, Timeline};
use slipframe_rules::{
    Bot, BotLevel, Car, PlayerStatus, QuantizedInput, RaceFrameRules, RaceState,
};

use super::summary::Summary;
use crate::controls::{Controls, InputQueue};
use crate::motion::{Clip, FRAME_S};
use crate::notices::Notices;
use crate::process::Process;
use crate::stage::{Audience, RunId, Stage, View};
use crate::storage::{Folders, Records};

#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Bot(BotLevel),
    TimeTrial,
    SplitScreen,
}

/// The rules always have two cars. In a time trial the second holds its respawn key, so that it is
/// never solid, and it is not drawn.
fn empty_seat() -> QuantizedInput {
    QuantizedInput::default().with_respawn(true)
}

const EMPTY_SEAT_NAME: &str = "Nobody";

/// A longer time between two drawn frames means that the process was suspended.
const LONGEST_FRAME_S: f32 = 2.0;

/// Whether the second seat is empty from the first frame until it resigns.
pub fn is_time_trial(replay: &Replay<RaceFrameRules>) -> bool {
    let mut inputs = replay.inputs().iter().map(|inputs| inputs[1]);
    inputs.next() == Some(empty_seat())
        && inputs.all(|input| input == empty_seat() || input == QuantizedInput::RESIGN)
}

/// The best run so far, to race against.
struct Ghost {
    timeline: Timeline<RaceFrameRules>,
    /// The race clock as it reached each checkpoint, the start first.
    checkpoints_ms: Vec<u32>,
}

fn checkpoints(car: &Car) -> usize {
    car.laps_done() as usize * car.sector_times_ms().len() + car.sector()
}

impl Ghost {
    fn new(replay: &Replay<RaceFrameRules>) -> Self {
        let mut checkpoints_ms = Vec::new();
        for state in replay.states() {
            checkpoints_ms
                .resize(checkpoints_ms.len().max(checkpoints(state.car(0)) + 1), state.clock_ms());
        }
        Self { timeline: replay.timeline(), checkpoints_ms }
    }
}

#[derive(Resource)]
pub struct Offline {
    pub mode: Mode,
    pub paused: bool,
    pub score: [u32; 2],
    pub summary: Option<Summary>,
    rules: RaceFrameRules,
    names: [String; 2],
    races_finished: u32,
    current: Option<CurrentRace>,
}

/// One race of a series.
struct CurrentRace {
    run: RunId,
    rules: RaceFrameRules,
    /// Taken when the race is over.
    race: Option<LocalRace<RaceFrameRules>>,
    states: [RaceState; 2],
    /// The moment to draw. The frame that it lies in has not been played yet.
    now: f64,
    /// Each seat's moves that no frame has read yet.
    queues: [InputQueue; 2],
    bot: Option<Bot>,
    ghost: Option<Ghost>,
    ghost_gap_ms: Option<i64>,
}

impl Drop for CurrentRace {
    fn drop(&mut self) {
        // Closes the replay of a race that is left half way.
        self.race.take().map(LocalRace::finish);
    }
}

impl Offline {
    pub fn new(mode: Mode, rules: RaceFrameRules, player: String) -> Self {
        let other = match mode {
            Mode::Bot(level) => format!("{level:?} bot"),
            Mode::TimeTrial => EMPTY_SEAT_NAME.to_owned(),
            Mode::SplitScreen => "Player 2".to_owned(),
        };
        Self {
            mode,
            paused: false,
            score: [0; 2],
            summary: None,
            rules,
            names: [player, other],
            races_finished: 0,
            current: None,
        }
    }

    /// Starts the next race, or this one again. An undecided attempt leaves no replay.
    pub fn restart(&mut self) {
        let given_up = (self.current.as_mut()).and_then(|current| {
            current.race.take_if(|race| !current.rules.is_decided(race.state()))
        });
        if let Some(path) = given_up.and_then(|race| race.finish().replay_path)
            && let Err(error) = std::fs::remove_file(&path)
        {
            warn!("Could not delete {}: {error}", path.display());
        }
        (self.current, self.summary, self.paused) = (None, None, false);
    }

    fn start_race(
        &self,
        folders: &Folders,
        records: &Records,
        notices: &mut Notices,
    ) -> CurrentRace {
        notices.clear();
        let (mut rules, mut bot, mut ghost) =
            (self.rules.for_rematch(self.races_finished), None, None);
        match self.mode {
            Mode::Bot(level) => bot = Some(Bot::new(&rules, 1, level, rand::random())),
            Mode::TimeTrial => {
                rules = self.rules.clone();
                ghost = notices
                    .or_report(records.ghost(&rules))
                    .flatten()
                    .map(|replay| Ghost::new(&replay));
            }
            Mode::SplitScreen => {}
        }
        info!(
            "race starts on {:?}{}",
            rules.track().name(),
            if ghost.is_some() { ", with a ghost" } else { "" }
        );
        CurrentRace {
            run: RunId::fresh(),
            race: Some(LocalRace::new(
                rules.clone(),
                self.names.clone(),
                &Recording::Folder(folders.replays()),
            )),
            states: [rules.initial_state(); 2],
            now: 0.0,
            queues: default(),
            ghost_gap_ms: None,
            rules,
            bot,
            ghost,
        }
    }
}

impl CurrentRace {
    fn listen(&mut self, mode: Mode, controls: &Controls) {
        if mode == Mode::SplitScreen {
            for (queue, moves) in self.queues.iter_mut().zip(&controls.shared) {
                queue.extend(moves.inputs());
            }
        } else {
            self.queues[0].extend(controls.alone.inputs());
        }
    }

    fn inputs(&self, mode: Mode, queues: &mut [InputQueue; 2]) -> [QuantizedInput; 2] {
        let dealt = queues.each_mut().map(InputQueue::deal);
        match mode {
            Mode::Bot(_) | Mode::SplitScreen => dealt,
            // A result won on the track stands, so this only spares the wait for the second car.
            Mode::TimeTrial if self.states[1].car(0).status() == PlayerStatus::Finished => {
                [dealt[0], QuantizedInput::RESIGN]
            }
            Mode::TimeTrial => [dealt[0], empty_seat()],
        }
    }

    /// Plays the frame that is under way, if the clock has passed its end.
    fn play_due_frame(&mut self, race: &mut LocalRace<RaceFrameRules>, mode: Mode) -> bool {
        if f64::from(race.frame() + 1) >= self.now || race.is_over() {
            return false;
        }
        let mut queues = std::mem::take(&mut self.queues);
        race.advance(self.inputs(mode, &mut queues));
        (self.queues, self.states) = (queues, [self.states[1], *race.state()]);
        if let Some(bot) = &mut self.bot {
            self.queues[1].push(bot.drive(race.state()));
        }
        let [before, reached] = self.states.map(|state| checkpoints(state.car(0)));
        if let Some(ghost_ms) =
            self.ghost.as_ref().and_then(|ghost| ghost.checkpoints_ms.get(reached))
            && reached > before
        {
            let gap_ms = i64::from(race.state().clock_ms()) - i64::from(*ghost_ms);
            debug!("behind the ghost by {gap_ms} ms");
            self.ghost_gap_ms = Some(gap_ms);
        }
        true
    }

    /// Catches up with the clock, however slowly the window draws.
    fn advance(&mut self, elapsed_s: f32, mode: Mode, controls: &Controls) -> Option<Summary> {
        let mut race = self.race.take()?;
        self.now += f64::from(elapsed_s / FRAME_S);
        // The frame that has been on the screen ends as it was shown, before the new moves count.
        self.play_due_frame(&mut race, mode);
        self.listen(mode, controls);
        while self.play_due_frame(&mut race, mode) {}
        if race.is_over() {
            return Some(Summary::new(race.finish()));
        }
        self.race = Some(race);
        None
    }

    /// Ends with the frame that is under way, as the newest moves would have it.
    fn clip(&self, mode: Mode) -> Clip {
        let inputs = self.inputs(mode, &mut self.queues.clone());
        let [before, newest] = self.states;
        Clip::new([before, newest, self.rules.advance_one_frame(&newest, inputs)], self.now, 0.0)
    }
}

/// Pauses when the player cannot be driving.
pub fn pause_when_away(
    mut offline: ResMut<Offline>,
    mut focus_changes: MessageReader<WindowFocused>,
    mut occlusions: MessageReader<WindowOccluded>,
    time: Res<Time<Real>>,
) {
    let is_hidden = focus_changes.read().last().is_some_and(|change| !change.focused)
        | occlusions.read().last().is_some_and(|change| change.occluded);
    // The first frames of a race can be slow to draw.
    let is_under_way = offline.current.as_ref().is_some_and(|current| current.now > 0.0);
    let was_suspended = time.delta_secs() > LONGEST_FRAME_S;
    offline.paused |= (is_hidden || was_suspended) && is_under_way && offline.summary.is_none();
}

pub fn stage_offline(
    mut offline: ResMut<Offline>,
    mut stage: ResMut<Stage>,
    mut records: ResMut<Records>,
    mut notices: ResMut<Notices>,
    (folders, process): (Res<Folders>, Res<Process>),
    controls: Res<Controls>,
    time: Res<Time<Real>>,
) {
    let offline = &mut *offline;
    let (mode, speed) = (offline.mode, f32::from(!offline.paused));
    let (mut current, elapsed_s) = match offline.current.take() {
        Some(current) => (current, time.delta_secs().min(LONGEST_FRAME_S) * speed),
        None => (offline.start_race(&folders, &records, &mut notices), 0.0),
    };
    if !offline.paused
        && let Some(mut summary) = current.advance(elapsed_s, mode, &controls)
    {
        process.report(&summary.result);
        let drivers = if mode == Mode::SplitScreen { 0..2 } else { 0..1 };
        notices.or_report(summary.enter_laps(&mut records, drivers));
        if mode == Mode::TimeTrial {
            notices.or_report(summary.enter_time_trial(&mut records));
        }
        summary.result.outcome.winner().inspect(|seat| offline.score[*seat] += 1);
        offline.races_finished += 1;
        offline.summary = Some(summary);
    }

    *stage = Stage {
        view: if mode == Mode::SplitScreen { View::Split } else { View::Seat(0) },
        confirmed: current.states[1],
        audience: Audience::Driver,
        solo: mode == Mode::TimeTrial,
        ghost: (current.ghost.as_ref())
            .map(|ghost| Clip::around(current.now, |frame| ghost.timeline.state_at(frame))),
        ghost_gap_ms: current.ghost_gap_ms,
        speed,
        ..Stage::new(current.run, &current.rules, &offline.names, current.clip(mode))
    };
    if let Some(summary) = &mut offline.summary {
        summary.linger(&mut stage, elapsed_s);
    }
    offline.current = Some(current);
}
