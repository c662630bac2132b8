//! What an online room keeps beside its races: the series, its next track, and quick phrases.
//!
//! Both windows count the series from their own confirmed results. The host moves the track on.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use slipframe_netcode::{LobbyView, Outcome, RaceResult};
use slipframe_rules::{RaceFrameRules, Track};

use super::racer::RoomCommand;
use super::setup::on_track;
use crate::notices::Notices;
use crate::series::{Note, PHRASES, Plan, Series, step_track};
use crate::storage::MAX_NAME_CHARACTERS;
use crate::words;

/// Phrases that come faster are dropped.
const PHRASE_INTERVAL: Duration = Duration::from_secs(1);

type Lobby = LobbyView<RaceFrameRules>;

#[derive(Default)]
pub struct Evening {
    pub series: Series,
    /// The phrase that the player has dialled.
    pub phrase: usize,
    /// For the host to offer, as soon as the lobby takes changes.
    due_track: Option<Track>,
    unsent: Vec<Note>,
    last_heard: Option<Instant>,
    last_said: Option<Instant>,
}

impl Evening {
    /// As host, begins a series.
    pub fn choose(&mut self, plan: Plan) {
        self.series = Series::new(plan);
        self.due_track = self.series.cup_track();
        self.unsent.push(Note::Plan(plan));
    }

    /// A new rival starts level.
    pub(super) fn meet(&mut self, lobby: &Lobby) {
        if lobby.seat == 0 && self.series.plan != Plan::default() {
            self.choose(self.series.plan);
        } else {
            self.series = Series::default();
        }
    }

    pub fn has_just_spoken(&self) -> bool {
        self.last_said.is_some_and(|at| at.elapsed() < PHRASE_INTERVAL * 3 / 2)
    }

    pub fn say(&mut self) {
        if !self.has_just_spoken() {
            self.unsent.push(Note::Phrase(self.phrase as u8));
            self.last_said = Some(Instant::now());
        }
    }

    /// For the player whose turn it is to pick.
    pub fn step_track(&mut self, lobby: &Lobby, step: i32) {
        if lobby.seat == 0 {
            self.due_track =
                Some(step_track(self.due_track.as_ref().unwrap_or(lobby.game.track()), step));
        } else {
            self.unsent.push(Note::StepTrack { forwards: step > 0 });
        }
    }

    pub(super) fn count(&mut self, result: &RaceResult<RaceFrameRules>) {
        let track = result.replay.game().track();
        if result.outcome != Outcome::Abandoned {
            self.series.count(track, result.outcome.winner(), &result.state);
            self.due_track = Some(self.series.next_track(track, rand::random()));
        }
    }

    pub(super) fn hear(
        &mut self,
        note: Note,
        lobby: &Lobby,
        is_racing: bool,
        notices: &mut Notices,
    ) {
        match note {
            Note::Plan(plan) if lobby.seat == 1 => {
                debug!("series: {}", plan.format.name());
                self.series = Series::new(plan);
            }
            Note::StepTrack { forwards }
                if lobby.seat == 0 && self.series.picker() == Some(1) && !is_racing =>
            {
                self.step_track(lobby, if forwards { 1 } else { -1 });
            }
            Note::Phrase(index)
                if !is_racing
                    && self.last_heard.is_none_or(|at| at.elapsed() > PHRASE_INTERVAL) =>
            {
                let name = words::shortened(&lobby.names[1 - lobby.seat], MAX_NAME_CHARACTERS);
                notices.tell(&format!("{name}: {}", PHRASES[usize::from(index)]));
                self.last_heard = Some(Instant::now());
            }
            _ => {}
        }
    }

    /// What the room's thread should do, now that the lobby is open.
    pub(super) fn commands(&mut self, lobby: &Lobby) -> Vec<RoomCommand> {
        let is_change =
            |track: &Track| lobby.seat == 0 && track.hash() != lobby.game.track().hash();
        let rules =
            self.due_track.take().filter(is_change).map(|track| on_track(&lobby.game, track));
        let change = rules.map(|rules| RoomCommand::SetRules(Box::new(rules)));
        self.unsent.drain(..).map(RoomCommand::Tell).chain(change).collect()
    }
}
