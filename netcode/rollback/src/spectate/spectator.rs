//! The spectator's side.

use super::playback::{Playback, WatchStats};
use super::stream::Stream;
use super::{Feed, Receipt};
use crate::allowance::Allowance;
use crate::encoding::to_bytes;
use crate::error::ConnectError;
use crate::game::Game;
use crate::phase::Phase;
use crate::replay::{MAX_FILE_BYTES, MatchResult, Replay, ReplayError};
use crate::storage::{MatchWriter, PendingSave, Recording};
use crate::timeline::OUTAGE_LIMIT;
use crate::transport::{Command, Event, LimitedTransport, Remote, Transport};
use slipframe_message::message;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

const RECEIPT_INTERVAL: Duration = Duration::from_millis(100);
/// Until the host has had a match, and room to send it. It must acknowledge each one.
const WAITING_RECEIPT_INTERVAL: Duration = Duration::from_secs(1);
/// After this much silence, ask the host for a new connection.
const BROKEN_AFTER: Duration = Duration::from_secs(3);
/// What a host may have us write: far more matches and bytes than two players can make.
const MATCHES_A_SECOND: f64 = 0.2;
const MATCHES_AT_ONCE: f64 = 64.0;
const BYTES_A_SECOND: f64 = 8192.0;
const BYTES_AT_ONCE: f64 = 2.0 * MAX_FILE_BYTES as f64;

/// Watches a room's matches, through rematches, until the host leaves.
///
/// ```
/// use slipframe_rollback::{Game, Phase, Spectator};
/// use std::time::{Duration, Instant};
///
/// fn announce_results<G: Game>(mut spectator: Spectator<G>) {
///     while spectator.phase() != Phase::Closed {
///         spectator.tick(Instant::now());
///         while let Some(result) = spectator.take_result() {
///             println!("{:?}: {}", result.replay.players(), result.outcome);
///         }
///         std::thread::sleep(Duration::from_millis(2));
///     }
/// }
/// ```
pub struct Spectator<G: Game> {
    transport: LimitedTransport,
    writer: MatchWriter,
    /// The phase while there is no match to show.
    phase: Phase,
    /// The match being shown and, if a rematch has begun meanwhile, the one being received.
    streams: VecDeque<Stream<G>>,
    results: VecDeque<Seen<G>>,
    error: Option<ConnectError>,
    heard_at: Option<Instant>,
    receipt_sent_at: Option<Instant>,
    reported_broken: bool,
    host_has_left: bool,
    new_matches: Allowance,
    new_bytes: Allowance,
}

/// A match that is over for this spectator.
struct Seen<G: Game> {
    replay: Replay<G>,
    save: PendingSave,
    last_state: Option<(u32, Arc<G::State>)>,
}

impl<G: Game> Seen<G> {
    fn into_result(self) -> Option<MatchResult<G>> {
        let (frames, state) = self.last_state.or_else(|| self.replay.referee().ok())?;
        self.replay.check_stated(frames, &state).ok()?;
        let mut result = self.replay.into_result(frames, &state);
        self.save.wait().add_to(&mut result);
        Some(result)
    }
}

impl<G: Game> Spectator<G> {
    /// Watches over any transport that reaches a host as one of its [`Remote::Spectator`]s.
    pub fn over(transport: impl Transport + 'static, recording: Recording) -> Self {
        Self {
            transport: LimitedTransport::new(transport),
            writer: MatchWriter::start(recording, None),
            phase: Phase::Connecting,
            streams: VecDeque::new(),
            results: VecDeque::new(),
            error: None,
            heard_at: None,
            receipt_sent_at: None,
            reported_broken: false,
            host_has_left: false,
            new_matches: Allowance::new(MATCHES_A_SECOND, MATCHES_AT_ONCE),
            new_bytes: Allowance::new(BYTES_A_SECOND, BYTES_AT_ONCE),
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
            && let Some(event) = self.transport.poll(now)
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
        let interval =
            if self.streams.is_empty() { WAITING_RECEIPT_INTERVAL } else { RECEIPT_INTERVAL };
        if self.receipt_sent_at.is_none_or(|at| now - at >= interval) {
            let receipt: Receipt =
                self.streams.back().map(|stream| (stream.number, stream.bytes_held()));
            self.transport.send(Command::Datagram(Remote::Player, to_bytes(&receipt)));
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
            Feed::Piece { match_number, live_frame, offset, bytes } => {
                if self.streams.back().is_none_or(|stream| match_number > stream.number) {
                    if !self.new_matches.take(now, 1.0) {
                        return Err(ConnectError::bad_peer("more matches than can be played"));
                    }
                    if self.streams.len() == 2 {
                        self.report(0);
                        self.streams.pop_front();
                    }
                    self.close_file();
                    self.streams.push_back(Stream::new(now, match_number));
                }
                if let Some(stream) = self
                    .streams
                    .back_mut()
                    .filter(|stream| stream.number == match_number && !stream.reported)
                {
                    let held = stream.bytes_held();
                    stream.receive(now, live_frame, offset, bytes).map_err(bad_stream)?;
                    if !self.new_bytes.take(now, (stream.bytes_held() - held).into()) {
                        return Err(ConnectError::bad_peer("more bytes than matches can make"));
                    }
                    stream
                        .replay
                        .iter()
                        .for_each(|replay| self.writer.catch_up(replay.bytes(), &[], Vec::new()));
                }
            }
        }
        Ok(())
    }

    fn play(&mut self, now: Instant) -> Result<(), ConnectError> {
        self.streams.iter_mut().try_for_each(Stream::simulate).map_err(bad_stream)?;
        // The host sends one match to its end before the next, unless the connection was lost.
        let no_more_will_come = self.host_has_left || self.streams.len() > 1;
        let Some(shown) = self.streams.front_mut() else {
            return if self.host_has_left {
                Err(ConnectError::Dismissed {
                    reason: message!("dismissal-host-left", "the host left"),
                })
            } else {
                Ok(())
            };
        };
        shown.play_until(now);
        if shown.has_played_out() || (no_more_will_come && !shown.is_complete()) {
            self.report(0);
            if self.streams.len() > 1 {
                self.streams.pop_front();
            } else if self.host_has_left {
                self.close(None);
            }
        }
        Ok(())
    }

    /// Only the newest stream can have its file open.
    fn close_file(&mut self) {
        if let Some(stream) = self.streams.back_mut().filter(|stream| stream.replay.is_some()) {
            stream.save.get_or_insert_with(|| self.writer.close_files());
        }
    }

    /// Queues a stream's result, once. A match that was cut off is abandoned.
    fn report(&mut self, index: usize) {
        if index + 1 == self.streams.len() {
            self.close_file();
        }
        let stream = &mut self.streams[index];
        if let (Some(replay), Some(save), false) = (&stream.replay, &stream.save, stream.reported) {
            stream.reported = true;
            let (replay, save, last_state) = (replay.clone(), save.clone(), stream.last_state());
            self.results.push_back(Seen { replay, save, last_state });
        }
    }

    fn close(&mut self, error: Option<ConnectError>) {
        (0..self.streams.len()).for_each(|index| self.report(index));
        (self.phase, self.error) = (Phase::Closed, error);
        self.transport.send(Command::Close);
    }

    /// How far things have come. [`Phase::Lobby`] means that the players are between matches.
    pub fn phase(&self) -> Phase {
        match self.streams.front() {
            Some(stream) if !stream.reported && self.phase != Phase::Closed => Phase::Playing,
            _ => self.phase,
        }
    }

    /// Why it closed, unless it was asked to or the host left after a match.
    pub fn error(&self) -> Option<&ConnectError> {
        self.error.as_ref()
    }

    /// The moment to show. After a match it stays on the last frame.
    pub fn playback(&self) -> Option<Playback<G>> {
        self.streams.front()?.playback()
    }

    /// How well playback has kept up in the match being shown.
    pub fn stats(&self) -> WatchStats {
        self.streams.front().map(|stream| stream.stats).unwrap_or_default()
    }

    /// The result of a match that has been shown to its end, once.
    ///
    /// It waits for that match's file to be written, and first simulates what is left of one that
    /// was cut off. A match that fails its checks has no result.
    pub fn take_result(&mut self) -> Option<MatchResult<G>> {
        std::iter::from_fn(|| self.results.pop_front()).find_map(Seen::into_result)
    }

    /// Stops watching, at once.
    pub fn leave(&mut self) {
        if self.phase != Phase::Closed {
            self.close(None);
        }
    }
}

fn bad_stream(error: ReplayError) -> ConnectError {
    let cause =
        message!("connect-bad-broadcast", "a match that cannot be followed ({error})", error);
    ConnectError::BadPeer { cause }
}
