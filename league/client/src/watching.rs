//! Watching by a code that may be a room's or a ranked race's.

use crate::connection::Connection;
use crate::protocol::{Errand, Notice};
use slipframe_rollback::transport::{Command, Event, Remote, Transport};
use slipframe_rollback::{
    ConnectError, PathChoice, Recording, RoomCode, ServerAddress, Spectator, spectator_transport,
};
use slipframe_rules::RaceFrameRules;
use std::time::Instant;

/// As `Spectator::connect_by`, but while the room is empty it also waits for a ranked race.
pub fn watch(
    path: PathChoice,
    server: &ServerAddress,
    code: RoomCode,
    recording: Recording,
) -> Spectator<RaceFrameRules> {
    let room =
        Some(Box::new(spectator_transport(path, server, code.clone())) as Box<dyn Transport>);
    let unasked = Some((server.clone(), code));
    Spectator::over(RoomOrReferee { room, referee: None, unasked, first_feed: None }, recording)
}

/// Whichever shows a race first is kept.
struct RoomOrReferee {
    room: Option<Box<dyn Transport>>,
    referee: Option<Connection>,
    unasked: Option<(ServerAddress, RoomCode)>,
    first_feed: Option<Vec<u8>>,
}

impl RoomOrReferee {
    fn poll_referee(&mut self) -> Option<Event> {
        loop {
            return Some(match self.referee.as_mut()?.poll()? {
                Ok(Notice::Feed(bytes)) if self.room.take().is_some() => {
                    self.first_feed = Some(bytes);
                    Event::Connected { remote: Remote::Player, hosting: false }
                }
                Ok(Notice::Feed(bytes)) => Event::Message(Remote::Player, bytes),
                Err(error) if self.room.is_none() => {
                    Event::Failed(ConnectError::Dismissed { reason: error.to_string() })
                }
                // A plain server has only rooms.
                _ => continue,
            });
        }
    }
}

impl Transport for RoomOrReferee {
    fn poll(&mut self, now: Instant) -> Option<Event> {
        if let Some(bytes) = self.first_feed.take() {
            return Some(Event::Message(Remote::Player, bytes));
        }
        let event = self.room.as_mut().and_then(|room| room.poll(now));
        match event {
            Some(Event::Waiting) => {
                if let Some((server, code)) = self.unasked.take() {
                    self.referee =
                        Some(Connection::open(&server, Some(&code), None, Errand::Watch));
                }
            }
            Some(Event::Connected { .. }) => (self.referee, self.unasked) = (None, None),
            _ => {}
        }
        event.or_else(|| self.poll_referee())
    }

    fn send(&mut self, command: Command) {
        if let Command::Close = command {
            self.referee = None;
        }
        if let Some(room) = &mut self.room {
            room.send(command);
        }
    }
}
