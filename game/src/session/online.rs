//! Racing another player: the window's side of a room.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use slipframe_netcode::racing::RaceFlags;
use slipframe_netcode::{Player, PlayerCommand, PlayerPlan, Venue, stop_overwriting};
use slipframe_rollback::host::Host;
use slipframe_rollback::{
    ConnectError, Game, Interrupted, Invitation, Meeting, Opening, Phase, RoomCode,
};
use slipframe_rules::{Aids, QuantizedInput, RaceFrameRules, RaceOptions};

use super::evening::Evening;
use super::racer::{RaceSnapshot, Racer, RoomCommand, RoomSnapshot};
use super::summary::{Summary, is_scored};
use super::thread::{Connection, SessionThread};
use super::unfinished_laps::UnfinishedLaps;
use crate::controls::Controls;
use crate::lan::{Advert, LanServer};
use crate::language::Message;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::process::Process;
use crate::series::{Format, Note};
use crate::stage::{Audience, RunId, Stage, View};
use crate::storage::{Progress, Records, Rival};
use crate::words;

const MAX_WAITING_NOTES: usize = 64;

/// All that it takes to join a room, kept so that the player can try again.
#[derive(Clone)]
pub struct RoomPlan {
    pub player: PlayerPlan,
    /// The server that this window runs, if it does.
    pub hosted: Option<Arc<Host>>,
    /// Skips the lobby, as the command line does.
    pub starts_ready: bool,
    /// Has a bot drive.
    pub bot: Option<RaceFlags>,
}

impl RoomPlan {
    /// Moves the plan to the room of a server that has just been started in this window.
    pub fn hosted_by(mut self, started: io::Result<Host>) -> Result<Self, Message> {
        let host = started.map_err(|cause| message!("hosting-failed", cause))?;
        let (server, meeting) = (host.server().clone(), Meeting::Room(host.room().clone()));
        self.player.venue = Venue::Friendly { server, meeting };
        Ok(Self { hosted: Some(Arc::new(host)), ..self })
    }

    pub fn internet_host(&self) -> Option<&Host> {
        self.hosted.as_deref().filter(|host| host.faces_the_internet())
    }

    /// The room's code, unless it may be an invitation's secret.
    pub fn code_to_show(&self) -> Option<&RoomCode> {
        let is_ours_to_tell = self.hosted.as_ref().is_some_and(|host| !host.faces_the_internet());
        self.player
            .venue
            .code()
            .filter(|_| is_ours_to_tell || !self.player.venue.server().is_in_a_game())
    }

    /// To a room that this player has opened.
    pub fn invitation(&self) -> Option<Invitation> {
        match (&self.hosted, &self.player.venue) {
            (Some(host), _) => host.reach().map(|reach| reach.invitation),
            (None, Venue::Friendly { server, meeting: Meeting::Room(room) }) => {
                Some(Invitation { server: server.clone(), room: room.clone() })
            }
            _ => None,
        }
    }

    pub fn lan_server(&self) -> Option<LanServer> {
        LanServer::of(self.hosted.as_ref()?)
    }
}

#[derive(Resource)]
pub struct Online {
    /// The room as it was at the start of this frame, so that the stage and the screen agree.
    pub snapshot: RoomSnapshot,
    /// Follows the commands, so that trying again keeps the player's choices.
    pub plan: RoomPlan,
    pub seat: usize,
    pub score: [u32; 2],
    /// The last race, until the player moves on from its results.
    pub summary: Option<Summary>,
    /// The race menu is open, so the keys steer that and not the car.
    pub in_menu: bool,
    pub evening: Evening,
    /// When the room came to its present phase.
    pub since: Instant,
    /// As the player last copied it.
    pub copied_invitation: Option<Invitation>,
    /// The invitation's page has a field for a forwarded address.
    pub offers_forwarding: bool,
    /// The player has been shown the room with nobody else in it.
    pub has_waited: bool,
    advert: Option<Advert>,
    notes: SyncCell<Receiver<Note>>,
    thread: SessionThread<Racer>,
    input: QuantizedInput,
    aids: Aids,
    /// The moves that have been sent and that the snapshot does not show yet, oldest first.
    unheard: VecDeque<QuantizedInput>,
    /// The number of the race on the stage.
    run: Option<(u32, RunId)>,
    laps: Option<UnfinishedLaps>,
}

impl Online {
    pub fn start(plan: RoomPlan, process: &Process) -> Self {
        Self::start_or_rejoin(plan, None, process)
    }

    pub fn start_or_rejoin(
        mut plan: RoomPlan,
        interrupted: Option<Interrupted<RaceFrameRules>>,
        process: &Process,
    ) -> Self {
        plan.player.settings.keep_room &= !process.exits_after_race && !process.exits_when_alone;
        let Some(interrupted) = interrupted else {
            return Self::over(Player::connect(&plan.player), plan, process);
        };
        let evening = Evening::after_crash(interrupted.note());
        Self { evening, ..Self::over(Player::rejoin(&plan.player, interrupted), plan, process) }
    }

    pub fn try_again(&self, process: &Process) -> Self {
        let mut plan = self.plan.clone();
        if self.has_raced() {
            stop_overwriting(&mut plan.player.settings.recording);
        }
        Self::start(plan, process)
    }

    pub fn over(player: impl Into<Player>, plan: RoomPlan, process: &Process) -> Self {
        let (sender, notes) = mpsc::sync_channel(MAX_WAITING_NOTES);
        let mut racer = Racer::new(player, plan.hosted.clone()).reporting_notes(sender);
        if let Some(flags) = plan.bot.clone() {
            racer = racer.driven_by(move |rules, seat| flags.bot(rules, seat));
        }
        Self {
            snapshot: racer.snapshot(),
            thread: SessionThread::start(racer, process),
            plan,
            seat: 0,
            score: [0; 2],
            summary: None,
            in_menu: false,
            evening: Evening::default(),
            since: Instant::now(),
            copied_invitation: None,
            offers_forwarding: false,
            has_waited: false,
            advert: None,
            notes: SyncCell::new(notes),
            input: default(),
            aids: default(),
            unheard: default(),
            run: None,
            laps: None,
        }
    }

    pub fn send(&mut self, command: PlayerCommand) {
        self.plan.player.remember(&command);
        self.thread.send(command.into());
    }

    pub fn venue(&self) -> &Venue {
        &self.plan.player.venue
    }

    /// Lists a room on this network while it has a seat free.
    fn advertise(&mut self) -> Result<(), Message> {
        self.advert = None;
        if let (Phase::Waiting, Some(code), Some(server)) =
            (self.snapshot.player.phase, self.venue().code(), self.plan.lan_server())
        {
            self.advert = Some(Advert::start(&self.plan.player.settings.name, &server, code)?);
        }
        Ok(())
    }

    fn exchange_notes(&mut self, notices: &mut Notices) {
        // Notes that come just before the first sight of the lobby wait for it.
        let Some(lobby) = self.snapshot.player.lobby.clone() else { return };
        for note in self.notes.get().try_iter() {
            self.evening.hear(note, &lobby, self.snapshot.player.phase == Phase::Playing, notices);
        }
        let commands = self.evening.commands(&lobby, self.snapshot.player.phase == Phase::Lobby);
        commands.into_iter().for_each(|command| self.send(command));
    }

    /// Has the next races go on from a frame of a replay. As host.
    pub fn drive_on_from(&mut self, opening: Opening<RaceFrameRules>, seat: usize) {
        self.send(PlayerCommand::SetOpening(Box::new(opening), seat));
        self.summary = None;
    }

    fn set_aids(&mut self, aids: Aids) {
        if self.plan.bot.is_none() && std::mem::replace(&mut self.aids, aids) != aids {
            self.thread.send_unawaited(RoomCommand::SetAids(aids));
        }
    }

    fn drive(&mut self, input: QuantizedInput) {
        if self.plan.bot.is_none() && std::mem::replace(&mut self.input, input) != input {
            self.thread.send_unawaited(RoomCommand::Drive(input));
            self.unheard.push_back(input);
        }
    }

    /// Blocks until the server has answered or failed. For use before there is a window.
    pub fn wait_for_server(&mut self) -> Phase {
        loop {
            match self.thread.report().snapshot.player.phase {
                Phase::Connecting => std::thread::sleep(Duration::from_millis(10)),
                phase => return phase,
            }
        }
    }

    #[cfg(test)]
    pub fn wait_for_lobby(&mut self) -> slipframe_rollback::LobbyView<RaceFrameRules> {
        loop {
            match self.thread.report().snapshot.player.lobby {
                Some(lobby) => return lobby,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    /// While the link is silent, the time left before the race ends.
    pub fn outage(&self) -> Option<Duration> {
        self.snapshot.race.as_ref()?.view.outage
    }

    /// Whether the race goes on through an outage.
    pub fn plays_apart(&self) -> bool {
        self.snapshot.race.as_ref().is_some_and(|race| race.view.play_apart)
    }

    /// Whether leaving now would cost nothing, since the server has seen the other player go.
    pub fn is_deserted(&self) -> bool {
        self.snapshot.race.as_ref().is_some_and(|race| race.view.deserted)
    }

    /// Whether a car has finished, so that no forfeit can change the winner.
    pub fn is_decided(&self) -> bool {
        self.snapshot
            .race
            .as_ref()
            .is_some_and(|race| race.view.game.is_decided(&race.view.confirmed))
    }

    /// Of the series, or else of all the races against this rival.
    pub fn wins(&self) -> [u32; 2] {
        let series = &self.evening.series;
        if series.plan.format == Format::Open { self.score } else { series.wins() }
    }

    pub fn has_raced(&self) -> bool {
        self.run.is_some()
    }

    /// Whether to say ready without being asked: for the first race of a command, and for a bot.
    pub fn readies_itself(&self) -> bool {
        match self.plan.bot {
            Some(_) => self.summary.as_ref().is_none_or(Summary::is_due),
            None => self.plan.starts_ready && !self.has_raced(),
        }
    }
}

/// Whether the host's choices are the same. The grid changes sides by itself.
pub fn is_same_race(one: &RaceFrameRules, other: &RaceFrameRules) -> bool {
    one.track().hash() == other.track().hash() && has_same_options(one, other)
}

pub fn has_same_options(one: &RaceFrameRules, other: &RaceFrameRules) -> bool {
    let choices = |rules: &RaceFrameRules| RaceOptions { swap_grid: false, ..rules.options() };
    choices(one) == choices(other)
}

/// For when the player leaves.
pub fn keep_last_laps(
    mut online: ResMut<Online>,
    mut records: ResMut<Records>,
    mut notices: ResMut<Notices>,
) {
    if let Some(laps) = online.laps.take() {
        laps.keep(&mut records, &mut notices);
    }
}

pub fn stage_online(
    mut navigator: Navigator,
    mut online: ResMut<Online>,
    mut stage: ResMut<Stage>,
    (mut records, mut progress): (ResMut<Records>, ResMut<Progress>),
    mut notices: ResMut<Notices>,
    controls: Res<Controls>,
    time: Res<Time>,
) {
    let online = &mut *online;
    let Aids { throttle, braking, steering } = controls.alone.aids;
    // In the menu nobody can brake or steer, so the car coasts unless the aids do both.
    let throttle = throttle && (!online.in_menu || braking && steering);
    online.set_aids(Aids { throttle, braking, steering });
    if online.in_menu {
        online.drive(default());
    } else {
        controls.alone.inputs().for_each(|input| online.drive(input));
    }
    let report = online.thread.report();
    let before = std::mem::replace(&mut online.snapshot, report.snapshot);
    online.unheard.drain(..(online.snapshot.moves_heard - before.moves_heard) as usize);
    let racing = online.snapshot.player.phase == Phase::Playing;

    if before.player.phase != online.snapshot.player.phase {
        online.since = Instant::now();
        notices.or_report(online.advertise());
        // The player was driving alone while they waited.
        if matches!(online.snapshot.player.phase, Phase::Lobby | Phase::Closed)
            && navigator.is_open(Screen::OfflineRace)
        {
            navigator.back_to(Screen::Room);
        }
    }
    if let Some(gone) =
        before.player.lobby.as_ref().filter(|_| online.snapshot.player.phase == Phase::Waiting)
    {
        let name = words::name(&gone.names[1 - gone.seat]);
        notices.tell(message!("room-rival-gone", name));
    }
    if let Some(lobby) = &online.snapshot.player.lobby
        && before
            .player
            .lobby
            .as_ref()
            .is_none_or(|before| !is_same_race(&before.game, &lobby.game))
    {
        debug!("lobby: {:?}, {}", lobby.game.track().name(), words::contest(lobby.game.options()));
    }

    if let Some(RaceSnapshot { number, view: race, .. }) = online.snapshot.race.as_deref()
        && online.run.is_none_or(|(staged, _)| staged != *number)
    {
        info!(
            "race {} starts on {:?}, in seat {}",
            number + 1,
            race.game.track().name(),
            race.seat
        );
        (online.run, online.seat) = (Some((*number, RunId::fresh())), race.seat);
        let laps = || UnfinishedLaps::new(&race.game, race.seat..race.seat + 1, &records);
        online.laps = (online.plan.bot.is_none() && race.taken_over_at.is_none()).then(laps);
        (online.summary, online.in_menu) = (None, false);
        online.evening.series.begin_again_if_over();
        navigator.back_to(Screen::Room);
        notices.clear();
    }
    let is_apart =
        |room: &RoomSnapshot| room.race.as_ref().is_some_and(|race| race.view.state.is_apart());
    match (is_apart(&before), is_apart(&online.snapshot)) {
        (false, true) => debug!("the cars drive apart"),
        (true, false) => debug!("the cars are together again"),
        _ => {}
    }
    if let (Some(laps), Some(race)) = (&mut online.laps, &online.snapshot.race)
        && race.view.verified
    {
        laps.follow(&race.view.confirmed);
    }
    // A result that comes with the next race's start is not of that race.
    if !racing && !report.results.is_empty() {
        online.laps.take().into_iter().for_each(UnfinishedLaps::forget);
    }
    for result in report.results {
        if let Some(seat) = result.outcome.winner().filter(|_| is_scored(&result)) {
            // The host says what the score was.
            online.score[seat] = online.score[seat].saturating_add(1);
        }
        online.evening.count(&result);
        if let Some(rated) = online.snapshot.player.rating {
            info!("rating: {} ({:+})", rated.rating, rated.change);
        }
        // A ranked race that was missed whole never came to the stage.
        if !online.has_raced() {
            online.seat = online.snapshot.player.seat;
        }
        let (mut summary, own) = (Summary::new(result), online.seat..online.seat + 1);
        if online.plan.bot.is_none() {
            notices.or_report(summary.enter_laps(&mut records, own.clone()));
            let (series, options) =
                (&online.evening.series, summary.result.replay.game().options());
            notices.or_report(progress.note_cup(series, options, Rival::Online, own));
        }
        online.summary = (!racing).then_some(summary);
    }
    if let Some(lobby) = &online.snapshot.player.lobby {
        online.score = lobby.score;
        // After the results, which are the last guest's.
        if before.meetings != online.snapshot.meetings {
            online.evening.meet(lobby);
            if let Some(summary) = &mut online.summary {
                summary.result.notes.retain(|note| *note != ConnectError::OpponentLeft.message());
            }
        }
    }
    online.exchange_notes(&mut notices);
    if let (Some(race), Some((_, run))) = (&online.snapshot.race, online.run)
        && (racing || online.summary.is_some())
    {
        let age = if racing { report.age } else { Duration::ZERO };
        let clip = race.present(age, online.unheard.iter().copied());
        *stage = Stage {
            confirmed: race.view.confirmed,
            view: View::Seat(race.view.seat),
            audience: Audience::Driver,
            series_score: (online.evening.series.plan.format.score(online.wins()))
                .filter(|_| !online.venue().is_ranked() && race.view.taken_over_at.is_none()),
            ..Stage::new(run, &race.view.game, &race.names, clip)
        };
        if let Some(summary) = &mut online.summary {
            summary.linger(&mut stage, time.delta_secs());
            summary.look_for_incidents();
        }
    }
}
