//! The spectator's side.

use super::playback::{Playback, WatchStats};
use super::stream::Stream;
use super::{Feed, Receipt};
use crate::connect::{Destination, WebRtcTransport};
use crate::encoding::encode;
use crate::race::OUTAGE_LIMIT;
use crate::transport::{Command, Event, Party, Transport};
use crate::{
    ConnectError, Game, Phase, RaceResult, Recording, ReplayError, RoomCode, ServerAddress,
};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const RECEIPT_INTERVAL: Duration = Duration::from_millis(100);
/// After this much silence, ask the host for a new connection.
const BROKEN_AFTER: Duration = Duration::from_secs(3);

/// Watches a room's races, through rematches, until the host leaves.
pub struct Spectator<G: Game> {
    transport: Box<dyn Transport>,
    recording: Recording,
    /// The phase while there is no race to show.
    phase: Phase,
    /// The race being shown and, if a rematch has begun meanwhile, the one being received.
    streams: VecDeque<Stream<G>>,
    results: VecDeque<RaceResult<G>>,
    error: Option<ConnectError>,
    heard_at: Option<Instant>,
    receipt_sent_at: Option<Instant>,
    reported_broken: bool,
    host_has_left: bool,
}

impl<G: Game> Spectator<G> {
    /// Starts to connect, in the background.
    pub fn connect(server: &ServerAddress, room: RoomCode, recording: Recording) -> Self {
        Self::over(WebRtcTransport::open(server.clone(), Destination::Watch(room)), recording)
    }

    pub(crate) fn over(transport: impl Transport + 'static, recording: Recording) -> Self {
        Self {
            transport: Box::new(transport),
            recording,
            phase: Phase::Connecting,
            streams: VecDeque::new(),
            results: VecDeque::new(),
            error: None,
            heard_at: None,
            receipt_sent_at: None,
            reported_broken: false,
            host_has_left: false,
        }
    }

    /// Does all that is due at `now`. Call it at least once for each frame drawn.
    pub fn tick(&mut self, now: Instant) {
        if self.phase != Phase::Closed
            && let Err(error) = self.receive(now).and_then(|()| self.play(now))
        {
            self.close(Some(error));
        }
    }

    fn receive(&mut self, now: Instant) -> Result<(), ConnectError> {
        while !self.host_has_left
            && let Some(event) = self.transport.poll()
        {
            match event {
                Event::Waiting => self.phase = Phase::Waiting,
                Event::Calling => self.phase = Phase::Connecting,
                Event::Connected { .. } => (self.phase, self.heard_at) = (Phase::Lobby, Some(now)),
                Event::Message(_, bytes) | Event::Datagram(_, bytes) => {
                    self.receive_feed(now, &bytes)?
                }
                Event::Failed(error) => return Err(error),
                _ => {}
            }
        }
        let Some(heard_at) = self.heard_at.filter(|_| !self.host_has_left) else { return Ok(()) };
        if now - heard_at > OUTAGE_LIMIT {
            return Err(ConnectError::LinkLost);
        }
        let broken = now - heard_at > BROKEN_AFTER;
        if std::mem::replace(&mut self.reported_broken, broken) != broken {
            self.transport.send(Command::Broken(broken));
        }
        if self.receipt_sent_at.is_none_or(|at| now - at >= RECEIPT_INTERVAL) {
            let receipt: Receipt =
                self.streams.back().map(|stream| (stream.number, stream.bytes_held()));
            self.transport.send(Command::Datagram(Party::Player, encode(&receipt)));
            self.receipt_sent_at = Some(now);
        }
        Ok(())
    }

    fn receive_feed(&mut self, now: Instant, bytes: &[u8]) -> Result<(), ConnectError> {
        self.heard_at = Some(now);
        match postcard::from_bytes(bytes)
            .map_err(|_| ConnectError::bad_peer("a broadcast that cannot be read"))?
        {
            Feed::Idle => {}
            Feed::Over => {
                self.host_has_left = true;
                self.transport.send(Command::Close);
            }
            Feed::Piece { race, live_frame, offset, bytes } => {
                if self.streams.back().is_none_or(|stream| race > stream.number) {
                    if self.streams.len() == 2 {
                        self.report_shown_race()?;
                        self.streams.pop_front();
                    }
                    self.streams.push_back(Stream::new(now, race, self.recording.take_turn()));
                }
                if let Some(stream) = self.streams.back_mut().filter(|stream| stream.number == race)
                {
                    stream.receive(now, live_frame, offset, bytes).map_err(bad_stream)?;
                }
            }
        }
        Ok(())
    }

    fn play(&mut self, now: Instant) -> Result<(), ConnectError> {
        // The host sends one race to its end before the next, unless the connection was lost.
        let no_more_will_come = self.host_has_left || self.streams.len() > 1;
        let Some(shown) = self.streams.front_mut() else {
            return if self.host_has_left {
                Err(ConnectError::Dismissed { reason: "the host left".to_owned() })
            } else {
                Ok(())
            };
        };
        shown.play_until(now);
        if shown.has_played_out() || (no_more_will_come && !shown.is_complete()) {
            self.report_shown_race()?;
            if self.streams.len() > 1 {
                self.streams.pop_front();
            } else if self.host_has_left {
                self.close(None);
            }
        }
        Ok(())
    }

    fn report_shown_race(&mut self) -> Result<(), ConnectError> {
        if let Some(stream) = self.streams.front_mut() {
            self.results.extend(stream.report().map_err(bad_stream)?);
        }
        Ok(())
    }

    fn close(&mut self, error: Option<ConnectError>) {
        // A stream that failed its checks has no result, and `error` already says so.
        self.results.extend(self.streams.iter_mut().filter_map(|stream| stream.report().ok()?));
        (self.phase, self.error) = (Phase::Closed, error);
        self.transport.send(Command::Close);
    }

    /// How far things have come. [`Phase::Lobby`] means that the players are between races.
    pub fn phase(&self) -> Phase {
        match self.streams.front() {
            Some(stream) if !stream.reported && self.phase != Phase::Closed => Phase::Racing,
            _ => self.phase,
        }
    }

    /// Why it closed, unless it was asked to or the host left after a race.
    pub fn error(&self) -> Option<&ConnectError> {
        self.error.as_ref()
    }

    /// The moment to show. After a race it stays on the last frame.
    pub fn playback(&self) -> Option<Playback<G>> {
        self.streams.front()?.playback()
    }

    /// How well playback has kept up in the race being shown.
    pub fn stats(&self) -> WatchStats {
        self.streams.front().map(|stream| stream.stats).unwrap_or_default()
    }

    /// The result of a race that has been shown to its end, once.
    pub fn take_result(&mut self) -> Option<RaceResult<G>> {
        self.results.pop_front()
    }

    /// Stops watching, at once.
    pub fn leave(&mut self) {
        if self.phase != Phase::Closed {
            self.close(None);
        }
    }
}

fn bad_stream(error: ReplayError) -> ConnectError {
    ConnectError::bad_peer(format!("a race that cannot be followed ({error})"))
}
