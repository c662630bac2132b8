//! Where the frames come from: another player, this computer, a host's broadcast or a replay.

mod local;
mod online;
mod progress;
mod replay;

pub use replay::ReplayPlayer;

pub(crate) use progress::{Clock, Controls, Progress};

use crate::game::BevyGame;
use crate::setup::{Setup, Snapshot};
use crate::view::Moment;
use bevy::prelude::{Message, Resource, World};
use local::Local;
use online::Online;
use slipframe_rollback::{MatchResult, Peer, Phase, PlainDriver, Recording, Replay, Spectator};
use std::time::Instant;

/// Insert one to play or watch. The last frame stays in your world when it ends or is removed.
#[derive(Resource)]
pub struct Session<G: BevyGame> {
    source: Source<G>,
    /// Tells its matches from an earlier session's.
    pub(crate) id: u64,
    /// Once there is one, no more is shown.
    pub(crate) failure: Option<String>,
    /// For a session from the command line, which may have no other way to show an invitation.
    pub(crate) printed_status: Option<String>,
}

enum Source<G: BevyGame> {
    Online(Box<Online<G>>),
    Local(Box<Local<G>>),
    Watching(Box<Spectator<Setup<G>>>),
    Replay(Box<ReplayPlayer<G>>),
}

/// Written in your world when a match that was played or watched live has ended.
#[derive(Message)]
pub struct MatchEnded<G: BevyGame> {
    /// From confirmed frames only. Its `notes` say why a match was abandoned.
    pub result: MatchResult<Setup<G>>,
}

impl<G: BevyGame> Session<G> {
    fn of(source: Source<G>) -> Self {
        Self { source, id: rand::random(), failure: None, printed_status: None }
    }

    /// Plays against another computer. The first match starts as soon as both are there, unless you
    /// call `set_ready(false)`.
    pub fn online(peer: Peer<Setup<G>>) -> Self {
        Self::of(Source::Online(Box::new(Online::new(peer))))
    }

    /// As [`online`](Self::online), for a peer that has connected to the server inside this program.
    #[cfg(feature = "online")]
    pub fn hosting(peer: Peer<Setup<G>>, host: slipframe_rollback::host::Host) -> Self {
        let mut online = Online::new(peer);
        online.host = Some(host);
        Self::of(Source::Online(Box::new(online)))
    }

    /// Plays both seats on this computer.
    pub fn local(game: G, recording: Recording) -> Self {
        Self::of(Source::Local(Box::new(Local::new(game, recording))))
    }

    /// Watches a room's matches.
    pub fn watching(spectator: Spectator<Setup<G>>) -> Self {
        Self::of(Source::Watching(Box::new(spectator)))
    }

    /// Plays a replay. Its first tick plays it through twice, to verify it and to prepare for seeking.
    pub fn replay(replay: Replay<Setup<G>>) -> Self {
        Self::of(Source::Replay(Box::new(ReplayPlayer::new(replay))))
    }

    /// Says whether to start the next match, such as a rematch.
    pub fn set_ready(&mut self, is_ready: bool) {
        match &mut self.source {
            Source::Online(online) => {
                online.is_ready = is_ready;
                online.peer.set_ready(is_ready);
            }
            Source::Local(local) => local.is_ready = is_ready,
            Source::Watching(_) | Source::Replay(_) => {}
        }
    }

    /// Chooses the next match's options. Online, only the host's count.
    pub fn set_game(&mut self, game: G) {
        match &mut self.source {
            Source::Online(online) => online.peer.set_game(Setup::new(game)),
            Source::Local(local) => local.game = game,
            Source::Watching(_) | Source::Replay(_) => {}
        }
    }

    /// How far things have come.
    pub fn phase(&self) -> Phase {
        match &self.source {
            Source::Online(online) => online.peer.phase(),
            Source::Watching(spectator) => spectator.phase(),
            _ if self.failure.is_some() => Phase::Closed,
            Source::Local(local) if !local.is_playing() => Phase::Lobby,
            Source::Local(_) | Source::Replay(_) => Phase::Playing,
        }
    }

    /// What ended the session, in words for a player.
    pub fn error(&self) -> Option<String> {
        self.failure.clone().or_else(|| match &self.source {
            Source::Online(online) => online.peer.error().map(ToString::to_string),
            Source::Watching(spectator) => spectator.error().map(ToString::to_string),
            Source::Local(_) | Source::Replay(_) => None,
        })
    }

    /// What is going on, in words for a player. While a host waits, it has the invitation.
    pub fn status(&self) -> String {
        self.error().unwrap_or_else(|| match (&self.source, self.phase()) {
            (Source::Online(online), _) => online.status(),
            (Source::Replay(it), _) if it.frame() == it.replay().frames() => {
                "The replay has ended.".to_owned()
            }
            (Source::Replay(_), _) => "Playing a replay.".to_owned(),
            (Source::Local(_), Phase::Playing) => "Playing.".to_owned(),
            (Source::Local(_), _) => "Between matches.".to_owned(),
            (Source::Watching(_), Phase::Playing) => "Watching.".to_owned(),
            (Source::Watching(_), Phase::Connecting) => "Connecting.".to_owned(),
            (Source::Watching(_), Phase::Closed) => "Disconnected.".to_owned(),
            (Source::Watching(_), _) => "Waiting for a match.".to_owned(),
        })
    }

    /// For the lobby, the link's figures and both players' names.
    pub fn peer(&self) -> Option<&Peer<Setup<G>>> {
        if let Source::Online(online) = &self.source { Some(&online.peer) } else { None }
    }

    /// For choices, chat, resigning and leaving. The plugin ticks it and takes its results.
    pub fn peer_mut(&mut self) -> Option<&mut Peer<Setup<G>>> {
        if let Source::Online(online) = &mut self.source { Some(&mut online.peer) } else { None }
    }

    /// The server inside this program, whose `reach` has the invitation.
    #[cfg(feature = "online")]
    pub fn host(&self) -> Option<&slipframe_rollback::host::Host> {
        if let Source::Online(online) = &self.source { online.host.as_ref() } else { None }
    }

    /// For the players' names.
    pub fn spectator(&self) -> Option<&Spectator<Setup<G>>> {
        if let Source::Watching(spectator) = &self.source { Some(spectator) } else { None }
    }

    /// For seeking and pausing.
    pub fn replay_mut(&mut self) -> Option<&mut ReplayPlayer<G>> {
        if let Source::Replay(player) = &mut self.source { Some(player) } else { None }
    }

    /// Online, changes this player's copy of one frame, to see how a desync is repaired and reported.
    pub fn inject_desync(&mut self, frame: u32, edit: fn(&mut World)) {
        if let Source::Online(online) = &mut self.source {
            online.driver =
                PlainDriver::with_fault(move |setup: &Setup<G>, state: &mut Snapshot<G>| {
                    if state.frame() == frame {
                        *state = setup.edited(state, edit);
                    }
                });
        }
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self.source, Source::Local(_))
    }

    pub(crate) fn local_seats(&self) -> Vec<usize> {
        match &self.source {
            Source::Online(online) => {
                let in_match = online.peer.seating().map(|(seat, _)| seat);
                in_match.or_else(|| Some(online.peer.lobby()?.seat)).into_iter().collect()
            }
            Source::Local(_) => vec![0, 1],
            Source::Watching(_) | Source::Replay(_) => Vec::new(),
        }
    }

    pub(crate) fn tick(&mut self, clock: Clock, controls: &mut Controls<G>) -> Progress<G> {
        let progress = match &mut self.source {
            Source::Online(online) => online.tick(clock, controls),
            _ if self.failure.is_some() => Progress::default(),
            Source::Local(local) => local.tick(clock, controls),
            Source::Watching(spectator) => watch(spectator, clock),
            Source::Replay(player) => player.tick(clock).unwrap_or_else(|error| {
                self.failure = Some(format!("The replay cannot be played: {error}."));
                Progress::default()
            }),
        };
        Progress { moment: progress.moment.filter(|_| self.failure.is_none()), ..progress }
    }

    /// Ends a match that cannot be shown.
    pub(crate) fn fail(&mut self, cause: &str) {
        self.failure
            .get_or_insert_with(|| format!("The match cannot be shown: {}.", cause.escape_debug()));
        match &mut self.source {
            Source::Online(online) => online.peer.leave(),
            Source::Local(local) => local.abandon(),
            Source::Watching(spectator) => spectator.leave(),
            Source::Replay(_) => {}
        }
    }

    /// The program is about to exit.
    pub(crate) fn close(&mut self, now: Instant) {
        match &mut self.source {
            Source::Online(online) => online.say_farewell(now),
            Source::Local(local) => local.abandon(),
            Source::Watching(spectator) => {
                spectator.leave();
                // It waits for the replay's file.
                spectator.take_result();
            }
            Source::Replay(_) => {}
        }
    }
}

fn watch<G: BevyGame>(spectator: &mut Spectator<Setup<G>>, clock: Clock) -> Progress<G> {
    spectator.tick(clock.now);
    let moment = spectator.playback().map(|playback| {
        let [_, newest, ..] = playback.states;
        let (match_number, confirmed) = (playback.number, vec![newest.clone()]);
        Moment { match_number, setup: playback.game, newest, confirmed, is_jump: false }
    });
    Progress { moment, result: spectator.take_result() }
}
