//! Race after race on this machine: against a bot or the clock, on a split screen, or as a lesson.

use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};
use slipframe_netcode::league::protocol::Timed;
use slipframe_netcode::league::{League, TrialStream};
use slipframe_rollback::{Game, Recording};
use slipframe_rules::{BotLevel, RaceFrameRules, RaceMode, Track};
use slipframe_tracks::design::Draft;

use super::ghost::{Ghost, GhostChoice};
use super::lesson::Lesson;
use super::local_race::CurrentRace;
pub use super::local_race::Mode;
use super::setup::{in_mode, on_track};
use super::summary::{Summary, is_scored};
use super::takeover::TakenOver;
use super::unfinished_laps::UnfinishedLaps;
use crate::background::Job;
use crate::controls::Controls;
use crate::language::{Message, translate};
use crate::notices::Notices;
use crate::process::Process;
use crate::series::{Rotation, Series};
use crate::stage::{Audience, Stage, View};
use crate::storage::{Folders, Progress, Records, Settings};
use crate::words;

/// A longer time between two drawn frames means that the process was suspended.
const LONGEST_FRAME_S: f32 = 2.0;

#[derive(Resource)]
pub struct Offline {
    pub mode: Mode,
    pub paused: bool,
    pub names: [String; 2],
    pub series: Series,
    pub summary: Option<Summary>,
    pub ghost_choice: GhostChoice,
    /// Time trials are streamed to it, for its board.
    pub league: Option<League>,
    /// The track's own points, if finishing is to publish it there.
    pub publishes: Option<Draft>,
    /// What it made of this attempt.
    pub league_news: Option<Message>,
    /// Each attempt then starts at the same frame of a replay.
    pub taken_over: Option<Box<TakenOver>>,
    /// Of the race in hand, or once that is over, of the next.
    rules: RaceFrameRules,
    ghost: Option<Job<Result<Option<Ghost>, Message>>>,
    /// Of the race in hand, or of the one that has just been restarted.
    laps: Option<UnfinishedLaps>,
    attempts: u32,
    races_finished: u32,
    current: Option<CurrentRace>,
}

impl Offline {
    pub fn new(mode: Mode, rules: RaceFrameRules, player: String) -> Self {
        let other = match mode {
            Mode::TimeTrial => tr!("name-nobody"),
            Mode::SplitScreen => tr!("name-second-player"),
            Mode::Lesson => tr!("name-coach"),
            Mode::Bot(_) => mode.rival().expect("a bot is a rival").name(),
        };
        Self {
            mode,
            paused: false,
            names: [player, other],
            series: Series::default(),
            summary: None,
            ghost_choice: GhostChoice::default(),
            league: None,
            publishes: None,
            league_news: None,
            taken_over: None,
            rules,
            ghost: None,
            laps: None,
            attempts: 0,
            races_finished: 0,
            current: None,
        }
    }

    pub fn taking_over(taken_over: TakenOver, settings: &Settings) -> Self {
        let (rules, names) =
            (taken_over.takeover.opening.game().clone(), taken_over.names(settings));
        let mode = match taken_over.seat {
            None => Mode::SplitScreen,
            Some(_) if taken_over.takeover.is_solo => Mode::TimeTrial,
            Some(_) => Mode::Bot(BotLevel::Hard),
        };
        let usual = Self::new(mode, rules, String::new());
        Self { names, taken_over: Some(Box::new(taken_over)), ..usual }
    }

    /// Whether a race from a replay has yet to be started by a control.
    pub fn is_waiting(&self) -> bool {
        self.current.as_ref().is_some_and(|race| race.is_waiting)
    }

    pub fn next_track(&self) -> &Track {
        self.rules.track()
    }

    pub fn pick_track(&mut self, track: Track) {
        self.rules = on_track(&self.rules, track);
    }

    pub fn turn_on_catch_up(&mut self) {
        self.rules = in_mode(&self.rules, RaceMode::CatchUp);
    }

    pub fn lesson(&mut self) -> Option<&mut Lesson> {
        self.current.as_mut()?.lesson.as_mut()
    }

    /// Whether the race has a winner, and only waits for the other car.
    pub fn is_decided(&self) -> bool {
        self.current.as_ref().is_some_and(|race| race.rules.is_decided(&race.states[1]))
    }

    /// Goes to the results of a race that is decided.
    pub fn end_race(&mut self) {
        if let Some(current) = &mut self.current {
            (current.is_ending, self.paused) = (true, false);
        }
    }

    fn keep_laps(&mut self, records: &mut Records, notices: &mut Notices) {
        if let Some(laps) = self.laps.take() {
            laps.keep(records, notices);
        }
    }

    /// Starts the next race, or this one again.
    pub fn restart(&mut self) {
        if let Some(current) = self.current.take() {
            current.discard();
        }
        if self.summary.take().is_some() {
            // That run may be the new ghost.
            self.ghost = None;
        }
        self.series.begin_again_if_over();
        self.paused = false;
    }

    fn start_race(&mut self, folders: &Folders, records: &Records) -> CurrentRace {
        if let Some(taken_over) = &self.taken_over {
            info!("race starts from frame {} of a replay", taken_over.takeover.opening.frames());
            let recording = Recording::Folder(folders.replays());
            return CurrentRace::taking_over(self.mode, taken_over, self.names.clone(), &recording);
        }
        let (is_trial, is_lesson) = (self.mode == Mode::TimeTrial, self.mode == Mode::Lesson);
        let rules = self.rules.for_rematch(if is_trial { 0 } else { self.races_finished });
        info!("race starts on {:?}", rules.track().name());
        let recording =
            if is_lesson { Recording::Off } else { Recording::Folder(folders.replays()) };
        let mut race = CurrentRace::new(self.mode, rules.clone(), self.names.clone(), &recording);
        self.laps = (!is_lesson).then(|| UnfinishedLaps::new(&rules, self.mode.drivers(), records));
        if is_trial {
            race.stream = self.league.as_ref().map(|league| match &self.publishes {
                Some(draft) => TrialStream::publishing(league, &rules, draft),
                None => TrialStream::begin(league, &rules),
            });
            self.league_news = None;
            race.trial.record_ms = records.best_time_trial(&rules).map(|record| record.ms);
            if self.attempts > 0 {
                race.skip_to_last_second();
            }
            self.ghost.get_or_insert_with(|| {
                let (choice, records) = (self.ghost_choice.clone(), records.clone());
                Job::start(move || choice.load(&rules, &records))
            });
        }
        self.attempts += 1;
        race
    }

    /// A refusal may come in mid-race, and the run goes on for the player's own records.
    fn hear_league(&mut self, current: &mut CurrentRace, notices: &mut Notices) {
        let Some(outcome) = current.stream.as_mut().and_then(TrialStream::outcome) else { return };
        let news = match outcome {
            Ok(Timed { has_published: true, .. }) => message!("trial-published"),
            Ok(Timed { is_best, entry, week_entry, .. }) => {
                let (time, rank) = (words::time(entry.lap_ms), entry.rank);
                let best = match is_best {
                    true => message!("trial-new-best", time, rank),
                    false => message!("trial-old-best", time, rank),
                };
                match week_entry {
                    Some(entry) => message!("trial-this-week", best, rank = entry.rank),
                    None => best,
                }
            }
            Err(error) => message!("trial-refused", error),
        };
        match outcome {
            _ if self.summary.is_some() => info!("{news}"),
            Ok(_) => notices.tell(message!("trial-laps-kept", news)),
            Err(_) => notices.warn(news.clone()),
        }
        (self.league_news, current.stream) = (Some(news), None);
    }

    fn count(&mut self, summary: &Summary, progress: &mut Progress) -> Result<(), Message> {
        self.races_finished += 1;
        let (result, track) = (&summary.result, self.rules.track());
        let Some(rival) = self.mode.rival().filter(|_| is_scored(result)) else {
            return Ok(());
        };
        self.series.count(result.replay.game(), result.outcome.winner(), &result.state);
        let mut series = self.series.clone();
        if series.picker().is_some_and(|seat| !self.mode.drivers().contains(&seat)) {
            series.plan.rotation = Rotation::Random;
        }
        self.pick_track(series.next_track(track, rand::random()));
        progress.note_cup(&self.series, self.rules.options(), rival, self.mode.drivers())
    }
}

/// For when the player leaves.
pub fn keep_last_laps(
    mut offline: ResMut<Offline>,
    mut records: ResMut<Records>,
    mut notices: ResMut<Notices>,
) {
    offline.keep_laps(&mut records, &mut notices);
}

/// Pauses when the player cannot be driving.
pub fn pause_when_away(
    mut offline: ResMut<Offline>,
    mut focus_changes: MessageReader<WindowFocused>,
    mut occlusions: MessageReader<WindowOccluded>,
    mut unplugged: RemovedComponents<Gamepad>,
    mut notices: ResMut<Notices>,
    time: Res<Time<Real>>,
) {
    let is_hidden = focus_changes.read().last().is_some_and(|change| !change.focused)
        | occlusions.read().last().is_some_and(|change| change.occluded);
    // The first frames of a race can be slow to draw.
    let is_under_way = offline.current.as_ref().is_some_and(CurrentRace::is_under_way);
    let was_suspended = time.delta_secs() > LONGEST_FRAME_S;
    let is_racing = is_under_way && offline.summary.is_none();
    let has_lost_pad = unplugged.read().count() > 0 && is_racing;
    if has_lost_pad {
        notices.warn(message!("gamepad-disconnected"));
    }
    offline.paused |= has_lost_pad || (is_hidden || was_suspended) && is_racing;
}

pub fn stage_offline(
    mut offline: ResMut<Offline>,
    mut stage: ResMut<Stage>,
    (mut records, mut progress): (ResMut<Records>, ResMut<Progress>),
    mut notices: ResMut<Notices>,
    (folders, process): (Res<Folders>, Res<Process>),
    controls: Res<Controls>,
    time: Res<Time<Real>>,
) {
    let offline = &mut *offline;
    let (mode, speed) = (offline.mode, f32::from(!offline.paused));
    let (mut current, elapsed_s) = match offline.current.take() {
        Some(current) => (current, time.delta_secs().min(LONGEST_FRAME_S) * speed),
        None => {
            notices.clear();
            offline.keep_laps(&mut records, &mut notices);
            if offline.publishes.is_some() {
                notices.tell(message!("trial-finish-to-publish"));
            }
            (offline.start_race(&folders, &records), 0.0)
        }
    };
    let mut loading = offline.ghost.take();
    let ghost = loading.as_mut().and_then(Job::ready).and_then(|loaded| {
        if loaded.is_err() {
            notices.or_report(std::mem::replace(loaded, Ok(None)));
        }
        loaded.as_ref().ok()?.as_ref()
    });
    if let (Some(ghost), None) = (ghost, &current.trial.ghost_name) {
        info!("racing the ghost {:?}", ghost.name);
        current.trial.ghost_name =
            Some(words::with_car(&translate(&ghost.name), ghost.choice().model));
    }
    if !offline.paused
        && let Some(mut summary) = current.advance(elapsed_s, &controls, ghost)
    {
        process.report(&summary.result, false);
        offline.laps.take().into_iter().for_each(UnfinishedLaps::forget);
        if mode == Mode::TimeTrial {
            notices.or_report(summary.enter_time_trial(&mut records));
            current.trial.medal = summary.medal.map(|(medal, _)| medal);
            summary.trial = current.trial.clone();
        } else {
            notices.or_report(summary.enter_laps(&mut records, mode.drivers()));
        }
        notices.or_report(offline.count(&summary, &mut progress));
        offline.summary = Some(summary);
    }
    if let Some(laps) = &mut offline.laps {
        laps.follow(&current.states[1]);
        laps.first_lap_ms = current.first_lap_ms;
    }
    offline.hear_league(&mut current, &mut notices);
    *stage = Stage {
        view: if mode == Mode::SplitScreen { View::Split } else { View::Seat(current.seat) },
        confirmed: current.states[1],
        audience: Audience::Driver,
        solo: mode == Mode::TimeTrial,
        is_lesson: mode == Mode::Lesson,
        ghost: ghost.and_then(|it| it.car(current.frames_since_green(), current.states[1].car(0))),
        trial: current.trial.clone(),
        series_score: offline.series.plan.format.score(offline.series.wins()),
        speed: if current.is_waiting { 0.0 } else { speed },
        ..Stage::new(current.run, &current.rules, &offline.names, current.clip())
    };
    if let Some(summary) = &mut offline.summary {
        summary.linger(&mut stage, elapsed_s);
    }
    (offline.current, offline.ghost) = (Some(current), loading);
}
