//! Watching by a code that may be a room's or a ranked race's.

use super::connection::Connection;
use super::error::LeagueError;
use super::known_leagues::KnownLeagues;
use super::protocol::{Errand, Notice, is_watch_code};
use super::requests::League;
use slipframe_message::message;
use slipframe_rollback::transport::{Command, Event, Remote, Transport};
use slipframe_rollback::{
    ConnectError, PathChoice, Recording, RoomCode, ServerAddress, Spectator, spectator_transport,
};
use slipframe_rules::RaceFrameRules;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Each try reaches one node at random, so this many find one among thirty.
const MAX_TRIES: u32 = 300;
/// Later tries are spaced out, to stay within a server's limit on joins.
const QUICK_TRIES: u32 = 10;
const PAUSE: Duration = Duration::from_millis(150);

/// As `Spectator::connect`, but while the room is empty it also waits for a ranked race. A ranked
/// race's public code goes to its referee alone.
pub fn watch(
    path: PathChoice,
    server: &ServerAddress,
    code: RoomCode,
    recording: Recording,
    known: KnownLeagues,
) -> Spectator<RaceFrameRules> {
    if server.is_in_a_game() {
        return Spectator::over(spectator_transport(path, server, code), recording);
    }
    let room = (!is_watch_code(&code))
        .then(|| Box::new(spectator_transport(path, server, code.clone())) as Box<dyn Transport>);
    let (league, events) = (League::without_player(server.clone(), known), VecDeque::new());
    let mut transport = RoomOrReferee {
        league,
        code,
        room,
        referee: None,
        tries: 0,
        ask_again_at: None,
        has_host: false,
        events,
    };
    if transport.room.is_none() {
        transport.ask_referee(&RoomCode::random());
    }
    Spectator::over(transport, recording)
}

/// Whichever shows a race first is kept.
struct RoomOrReferee {
    league: League,
    code: RoomCode,
    room: Option<Box<dyn Transport>>,
    referee: Option<Connection>,
    tries: u32,
    ask_again_at: Option<Instant>,
    has_host: bool,
    events: VecDeque<Event>,
}

impl RoomOrReferee {
    fn ask_referee(&mut self, route: &RoomCode) {
        let errand = Errand::Watch(self.code.to_string());
        self.referee = Some(self.league.connect(Some(route), errand));
        self.tries += 1;
    }

    fn hear_referee(&mut self, now: Instant, heard: Result<Notice, LeagueError>) {
        match heard {
            Ok(Notice::Feed(bytes)) => {
                if !std::mem::replace(&mut self.has_host, true) {
                    self.room = None;
                    self.events
                        .push_back(Event::Connected { remote: Remote::Player, hosting: false });
                }
                self.events.push_back(Event::Message(Remote::Player, bytes));
            }
            Ok(Notice::Elsewhere) if self.tries < MAX_TRIES => {
                let pause = if self.tries < QUICK_TRIES { Duration::ZERO } else { PAUSE };
                (self.referee, self.ask_again_at) = (None, Some(now + pause));
            }
            Ok(Notice::Elsewhere) => {
                let cause =
                    message!("league-watched-node-not-found", "the race's node was not found");
                self.events.push_back(Event::Failed(ConnectError::Transport { cause }));
            }
            Err(error) if self.room.is_none() => {
                self.events.push_back(Event::Failed(ConnectError::Referee { error: error.into() }));
            }
            // A plain server has only rooms.
            Ok(_) | Err(_) => {}
        }
    }
}

impl Transport for RoomOrReferee {
    fn poll(&mut self, now: Instant) -> Option<Event> {
        if let Some(event) = self.room.as_mut().and_then(|room| room.poll(now)) {
            match event {
                Event::Waiting if self.tries == 0 && !self.has_host => {
                    self.ask_referee(&self.code.clone())
                }
                Event::Connected { .. } => (self.referee, self.has_host) = (None, true),
                _ => {}
            }
            return Some(event);
        }
        if self.ask_again_at.take_if(|at| now >= *at).is_some() {
            self.ask_referee(&RoomCode::random());
        }
        while self.events.is_empty()
            && let Some(heard) = self.referee.as_mut().and_then(Connection::poll)
        {
            self.hear_referee(now, heard);
        }
        self.events.pop_front()
    }

    fn send(&mut self, command: Command) {
        if let Command::Close = command {
            (self.referee, self.ask_again_at) = (None, None);
        }
        if let Some(room) = &mut self.room {
            room.send(command);
        }
    }
}
