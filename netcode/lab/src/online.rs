//! `peer` and `watch`: racing online, and watching it.

use crate::fault::corrupt;
use crate::inviting::Inviting;
use crate::output::Report;
use crate::race_loop::RaceLoop;
use crate::ranked::{KeyFlag, league_failure};
use crate::takeover::TakeoverFlags;
use crate::usual_recording;
use anyhow::{Context, Result, ensure};
use slipframe_netcode::league::{KnownLeagues, LeagueError, PlayerKey};
use slipframe_netcode::racing::{RaceFlags, track_file};
use slipframe_netcode::{
    Player, PlayerCommand, PlayerError, PlayerFlags, PlayerPlan, RecordFlags, Venue,
    stop_overwriting,
};
use slipframe_rollback::host::{ForwardedAddress, Host};
use slipframe_rollback::{
    ConnectError, Interrupted, Invitation, Meeting, PathChoice, PeerSettings, Phase, PlainDriver,
    PlayerToken, Recording, RoomCode, ServerAddress,
};
use slipframe_rules::{Bot, RaceFrameRules, RaceMode, RaceState};
use slipframe_tracks::refuse_own_input;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use xxhash_rust::xxh3::xxh3_64;

const NEED_A_SERVER: [&str; 5] = ["room", "join", "quick", "max_rtt", "ranked"];

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("meeting").required(true).args(["server", "invite", "invitation"]))]
pub struct PeerArgs {
    /// Host with no server: ask the router for a port, and write an invitation to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = NEED_A_SERVER)]
    invite: Option<PathBuf>,
    /// With --invite: your public address, if you have forwarded port 3536 to this computer by hand
    #[arg(long, value_name = "HOST[:PORT]", conflicts_with_all = ["server", "invitation"])]
    forwarded: Option<ForwardedAddress>,
    /// Join by an invitation, or by a message that has one in it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = NEED_A_SERVER)]
    invitation: Option<Invitation>,
    /// The signaling server: host, host:port, or a ws:// or wss:// URL
    #[arg(long, value_name = "URL")]
    server: Option<ServerAddress>,
    /// The room's code. The first to arrive is the host
    #[arg(long, value_name = "CODE")]
    #[arg(required_unless_present_any = ["quick", "ranked", "invite", "invitation"])]
    room: Option<RoomCode>,
    /// Fail if nobody is in the room, instead of opening it
    #[arg(long, requires = "room")]
    join: bool,
    /// Race the next stranger in the quick-match queue, by default through the server
    #[arg(long, conflicts_with = "room")]
    quick: bool,
    /// In quick match, decline a partner whose round trip is longer
    #[arg(long, value_name = "MS", default_value_t = 700, conflicts_with = "room")]
    max_rtt: u32,
    /// Race for a rating, on a track of the league's choosing: with --room, against a friend
    #[arg(long, conflicts_with_all = ["quick", "join", "keep_room", "latency", "jitter", "loss", "from"])]
    ranked: bool,
    #[command(flatten)]
    key: KeyFlag,
    /// Races to play. The report is of the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    races: u32,
    /// As host, wait for another guest when one leaves after a race, too
    #[arg(long, conflicts_with = "quick")]
    keep_room: bool,
    /// Corrupt this peer's state at a frame, to see the desync reported and repaired
    #[arg(long, value_name = "FRAME", value_parser = clap::value_parser!(u32).range(1..))]
    inject_desync: Vec<u32>,
    #[command(flatten)]
    race: RaceFlags,
    #[command(flatten)]
    player: PlayerFlags,
    #[command(flatten)]
    takeover: TakeoverFlags,
}

#[derive(clap::Args)]
pub struct WatchArgs {
    /// The signaling server: host, host:port, or a ws:// or wss:// URL
    #[arg(long, value_name = "URL", required_unless_present = "invitation")]
    server: Option<ServerAddress>,
    /// The room's code
    #[arg(long, value_name = "CODE", required_unless_present = "invitation")]
    room: Option<RoomCode>,
    /// In place of those two: an invitation, or a message that has one in it. A host who has no
    /// server sees your address
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["server", "room"])]
    invitation: Option<Invitation>,
    /// Stop after this many races, and not when the host leaves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    races: Option<u32>,
    /// `auto` and `server` watch through the server. `direct` shows the host your address, and
    /// needs a host who chose it too
    #[arg(long, value_name = "auto|direct|server", default_value = "auto")]
    path: PathChoice,
    #[command(flatten)]
    record: RecordFlags,
}

impl PeerArgs {
    /// Tells this command's journal from those of other bots on the machine.
    fn identity(&self) -> Vec<u8> {
        let Self { invite, invitation, server, room, quick, ranked, key, player, .. } = self;
        let place = (invite, invitation, server, room, quick, ranked);
        xxh3_64(format!("{:?}", (place, key, &player.name, &player.record)).as_bytes())
            .to_le_bytes()
            .into()
    }

    /// The race that this same command was in when it was killed, if that can still be rejoined.
    fn interrupted(&self) -> Option<Interrupted<RaceFrameRules>> {
        Interrupted::in_folder(&journal_folder()?).find(|race| race.note() == self.identity())
    }

    /// The outer error is bad input, and the inner one is the league's.
    fn plan(
        &self,
        interrupted: Option<&mut Interrupted<RaceFrameRules>>,
    ) -> Result<Result<(PlayerPlan, Option<Inviting>), LeagueError>> {
        let (record, track) = (self.player.record.record.as_deref(), track_file(&self.race.track));
        refuse_own_input(record, [track, self.takeover.from.as_deref()])?;
        let mut settings = PeerSettings::default();
        (settings.name, settings.recording) = ("Bot".to_owned(), usual_recording());
        (settings.rejoin_folder, settings.rejoin_note) = (journal_folder(), self.identity());
        let is_rejoining = interrupted.is_some();
        let apply = if is_rejoining { PlayerFlags::apply_after_crash } else { PlayerFlags::apply };
        let (rules, mut settings) = (self.race.rules()?, apply(&self.player, settings)?);
        ensure!(
            !self.ranked || rules.options().mode == RaceMode::Race,
            "a ranked race has no --catch-up or --mode duel"
        );
        let takeover = self.takeover.load()?;
        ensure!(
            takeover.as_ref().is_none_or(|it| !it.is_solo),
            "a time trial has only one car to take over"
        );
        let opening = takeover.map(|it| (it.opening, self.takeover.seat().unwrap_or(0)));
        opening.iter().try_for_each(|(opening, _)| opening.check_for_online())?;
        if !self.ranked {
            // Apart from the game's, so that a bot never holds the token that a window comes back for.
            let tokens = Recording::default_folder().map(|it| it.with_file_name("bot-tokens"));
            settings.token = tokens.map(|folder| PlayerToken::kept_in(&folder));
        }
        let begin = |file: &PathBuf| Inviting::begin(file, self.forwarded.clone());
        let again = interrupted.map(|race| Host::again(race, self.forwarded.clone())).transpose();
        let inviting = match again.context("cannot start this game's server again")?.flatten() {
            Some(host) => self.invite.as_ref().map(|file| Inviting::again(file, host)),
            None => self.invite.as_ref().map(begin).transpose()?,
        };
        refuse_own_input(record, [self.invite.as_deref()])?;
        let venue = match (&inviting, self.invitation.clone(), &self.server) {
            (Some(inviting), ..) => Ok(inviting.venue()),
            (_, Some(Invitation { server, room }), _) => {
                Ok(Venue::Friendly { server, meeting: Meeting::Join(room) })
            }
            (.., server) => self
                .venue_at(server.as_ref().expect("clap asks for one of the three"), is_rejoining)?,
        };
        let car = self.race.car().unwrap_or_default();
        Ok(venue.map(|venue| (PlayerPlan { venue, rules, opening, car, settings }, inviting)))
    }

    fn venue_at(
        &self,
        server: &ServerAddress,
        is_rejoining: bool,
    ) -> Result<Result<Venue, LeagueError>> {
        if self.ranked && is_rejoining {
            let (_, league) = self.key.open(server, None)?;
            return Ok(Ok(Venue::Ranked { league, code: self.room.clone() }));
        } else if self.ranked {
            let signed_up =
                self.key.sign_up(server, self.player.name.as_deref(), &self.player.record)?;
            return Ok(
                signed_up.map(|(league, _)| Venue::Ranked { league, code: self.room.clone() })
            );
        }
        let meeting = match self.room.clone() {
            Some(room) if self.join => Meeting::Join(room),
            Some(room) => Meeting::Room(room),
            None => Meeting::Quick { max_rtt_ms: self.max_rtt },
        };
        Ok(Ok(Venue::Friendly { server: server.clone(), meeting }))
    }
}

/// Apart from the game's, whose window offers to rejoin any race that it finds there.
fn journal_folder() -> Option<PathBuf> {
    Recording::default_folder().map(|replays| replays.with_file_name("bot-journals"))
}

pub fn peer(args: &PeerArgs) -> Result<Report> {
    race(args, args.interrupted())
}

fn race(args: &PeerArgs, mut interrupted: Option<Interrupted<RaceFrameRules>>) -> Result<Report> {
    let (mut plan, mut inviting) = match args.plan(interrupted.as_mut())? {
        Ok(planned) => planned,
        Err(error) => return Ok(league_failure(error)),
    };
    let mut race_loop = RaceLoop::begin(Some(args.races));
    let own_seat = Arc::new(AtomicUsize::new(0));
    let (faulty_frames, faulty_seat) = (args.inject_desync.clone(), Arc::clone(&own_seat));
    let mut driver = PlainDriver::with_fault(move |rules, state: &mut RaceState| {
        if faulty_frames.contains(&state.frame()) {
            corrupt(rules, state, faulty_seat.load(Ordering::Relaxed));
        }
    });
    let mut player = match interrupted {
        Some(race) => Player::rejoin(&plan, race),
        None => Player::connect(&plan),
    };
    let (mut view, mut bot) = (player.view(), None::<Bot>);
    let (mut most_spectators, mut score, mut tenths_received) = (0, [0; 2], None);

    while race_loop.goes_on(view.phase) {
        if race_loop.should_leave() {
            player.obey(PlayerCommand::Leave);
        }
        player.obey(PlayerCommand::SetReady(!race_loop.should_leave()));
        let awaits_first_race = race_loop.races == 0 && view.phase != Phase::Playing;
        player.obey(PlayerCommand::KeepRoom(args.keep_room || awaits_first_race));
        let delay = view.stats.input_delay.into();
        let controls = |rules: &RaceFrameRules, seat, state: &RaceState| {
            own_seat.store(seat, Ordering::Relaxed);
            bot.get_or_insert_with(|| args.race.bot(rules, seat).with_delay(delay)).drive(state)
        };
        player.tick(Instant::now(), &mut driver, controls, drop);
        if let Some(result) = player.take_result() {
            race_loop.add(result);
            bot = None;
        }
        // Each ranked race is against whoever the league or the code brings next.
        if player.view().rating.is_some() && !race_loop.should_leave() {
            stop_overwriting(&mut plan.settings.recording);
            player = Player::connect(&plan);
        }
        let was_racing = view.phase == Phase::Playing;
        view = player.view();
        if let (false, Some(ranked), Some(race)) = (was_racing, &view.ranked, player.current_race())
        {
            let (rival, track) = (1 - view.seat, race.game.track().name());
            tracing::info!(
                "against {:?}, rated {}, on {track:?}",
                view.names[rival],
                ranked.ratings[rival]
            );
        }
        inviting.iter_mut().for_each(Inviting::keep_up);
        if let Some(lobby) = &view.lobby {
            (most_spectators, score) = (lobby.spectators.max(most_spectators), lobby.score);
        }
        if let Some(transfer) = view.transfer.filter(|transfer| !transfer.sending)
            && tenths_received.replace(transfer.percent / 10) != Some(transfer.percent / 10)
        {
            tracing::info!("receiving the setup: {}%", transfer.percent);
        }
    }
    let is_too_late =
        matches!(view.error, Some(PlayerError::Friendly(ConnectError::TooLateToRejoin)));
    if is_too_late && !crate::interrupt::has_come() {
        tracing::warn!("The race that was cut off has ended, so this is a new one.");
        drop((player, inviting));
        return race(args, None);
    }
    let report = race_loop.report(view.error);
    if !args.ranked {
        let report = report.with("spectators", most_spectators).with("score", score);
        // The player says goodbye through the server, and so goes first.
        drop(player);
        return Ok(inviting.iter().fold(report, |report, inviting| inviting.add_to(report)));
    }
    let (watch_code, spent) = view.ranked.map(|it| (it.watch_code, it.budget_spent)).unzip();
    let report = (report.with("seat", view.seat).with("watch_code", watch_code))
        .with("budget_spent_ms", spent.map(|spent| spent.as_millis() as u64));
    let Some(rated) = view.rating else { return Ok(report) };
    Ok((report.headed(&format!("Rating {} ({:+})", rated.rating, rated.change)))
        .with("rating", rated.rating.points)
        .with("rating_change", rated.change)
        .with("unrated", rated.unrated.map(|cause| cause.to_string()))
        .with("provisional", rated.rating.is_provisional))
}

pub fn watch(args: &WatchArgs) -> Result<Report> {
    let recording = args.record.recording(usual_recording())?;
    let mut race_loop = RaceLoop::begin(args.races);
    let given = args.server.clone().zip(args.room.clone());
    let invited = args.invitation.clone().map(|it| (it.server, it.room));
    let (server, room) = invited.or(given).expect("clap asks for one or the other");
    let known = PlayerKey::lab_path()
        .map_or(KnownLeagues::never_remembered(), |key| KnownLeagues::beside(&key));
    let mut spectator =
        slipframe_netcode::league::watch(args.path, &server, room, recording, known);
    while race_loop.goes_on(spectator.phase()) {
        if race_loop.should_leave() {
            spectator.leave();
        }
        spectator.tick(Instant::now());
        while !race_loop.has_had_enough()
            && let Some(result) = spectator.take_result()
        {
            race_loop.add(result);
        }
    }
    let error = spectator.error().cloned().map(Into::into);
    Ok(race_loop.report(error).with("playback", spectator.stats()))
}
