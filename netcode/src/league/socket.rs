//! One connection to a league, from its login on.

use super::error::LeagueError;
use super::login::{Login, check_greeting, to_bytes};
use super::protocol::{
    Errand, NO_CODE, NO_KEY_YET, Notice, OUTAGE_LIMIT, Request, UDP_ONLY_LIMIT, Words, plain,
};
use super::requests::League;
use futures_util::{SinkExt, StreamExt};
use slipframe_message::{Message, message};
use slipframe_rollback::transport::dialler::{Datagrams, DialError, Purpose, WebSocket, dial};
use slipframe_rollback::{RoomCode, decode};
use slipframe_signaling::protocol::close::BAD_REQUEST;
use std::iter::once;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message as Frame;

/// For a write.
const STEP_LIMIT: Duration = Duration::from_secs(5);
/// A league may wait this long for its database before it answers.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
/// Under heavy loss, TCP can run out of time over one handshake, or two.
const HANDSHAKE_TRIES: u32 = 3;
/// Room for the longest replay that a league keeps.
const MAX_NOTICE_BYTES: usize = 1 << 20;

/// An errand in progress.
pub struct Socket {
    stream: WebSocket,
    datagrams: Datagrams,
    server: String,
    heard_at: Instant,
    has_sent_datagram: bool,
    is_udp_only: bool,
}

impl Socket {
    /// Connects, checks the league's key, logs in if there is a player, and states the errand.
    pub async fn open(
        league: &League,
        code: Option<&RoomCode>,
        errand: &Errand,
    ) -> Result<Self, LeagueError> {
        let (code, server) =
            (code.map_or(NO_CODE.to_owned(), RoomCode::to_string), league.server().to_string());
        let purpose =
            Purpose { suffix: errand.suffix(), place: &code, max_message_bytes: MAX_NOTICE_BYTES };
        let mut dialled = dial(league.server(), purpose).await;
        for _ in 1..HANDSHAKE_TRIES {
            if let Err(DialError::Silent) = dialled {
                dialled = dial(league.server(), purpose).await;
            }
        }
        let dialled = dialled.map_err(|error| match error {
            DialError::NotSealed(Some(BAD_REQUEST)) => {
                LeagueError::NotALeague { server: server.clone() }
            }
            DialError::NotSealed(Some(NO_KEY_YET)) => unreachable(
                &server,
                message!(
                    "league-no-key-yet",
                    "its database is down, so there is no ranked play for now, though friends can \
                    race"
                ),
            ),
            error => unreachable(&server, error.into()),
        })?;
        check_greeting(&dialled.greeting)?;
        league.check_id(dialled.fingerprint)?;
        let (stream, datagrams) = (dialled.socket, dialled.datagrams);
        let login = Login::new(league, code, errand.clone(), stream.handshake_hash());
        let mut socket = Self {
            stream,
            datagrams,
            server,
            heard_at: Instant::now(),
            has_sent_datagram: false,
            is_udp_only: false,
        };
        socket.send(&login).await?;
        Ok(socket)
    }

    /// Sends a [`Request`].
    pub async fn send(&mut self, request: &impl serde::Serialize) -> Result<(), LeagueError> {
        let sent = timeout(STEP_LIMIT, self.stream.send(Frame::binary(to_bytes(request)))).await;
        sent.map_err(|_| {
            unreachable(&self.server, message!("league-takes-nothing", "it takes nothing"))
        })?
        .map_err(|error| unreachable(&self.server, Message::quoting(error)))
    }

    /// Sends a [`Request::Datagram`]. It never waits.
    pub fn send_datagram(&mut self, datagram: Vec<u8>) {
        self.has_sent_datagram = true;
        self.datagrams.send(&mut self.stream, to_bytes(&Request::Datagram(datagram)));
    }

    /// Datagrams are answer enough, and must not wait for a write.
    pub(super) async fn answer_ping(&mut self) -> Result<(), LeagueError> {
        if self.has_sent_datagram { Ok(()) } else { self.send(&Request::Pong).await }
    }

    /// The next message that is not empty, by either way.
    async fn next_bytes(&mut self) -> Result<Vec<u8>, LeagueError> {
        let broke = || message!("league-connection-broke", "the connection broke");
        loop {
            let limit = match (self.is_udp_only, self.has_sent_datagram) {
                (true, _) => UDP_ONLY_LIMIT,
                (_, true) => OUTAGE_LIMIT,
                _ => SILENCE_LIMIT,
            };
            let bytes = tokio::select! {
                biased;
                message = self.stream.next(), if !self.is_udp_only => match message {
                    Some(Ok(Frame::Binary(bytes))) => bytes.into(),
                    Some(Err(_)) | None if self.datagrams.is_in_use() => {
                        self.is_udp_only = true;
                        continue;
                    }
                    Some(Ok(Frame::Close(_)) | Err(_)) | None => {
                        return Err(unreachable(&self.server, broke()));
                    }
                    Some(Ok(_)) => continue,
                },
                payload = self.datagrams.receive() => payload,
                () = sleep_until(self.heard_at + limit) => {
                    let cause = if self.is_udp_only { broke() } else { LeagueError::gone_silent() };
                    return Err(unreachable(&self.server, cause));
                }
            };
            if !bytes.is_empty() {
                self.heard_at = Instant::now();
                return Ok(bytes);
            }
        }
    }

    /// The next notice. It can be cancelled, and the caller must answer pings.
    pub async fn receive(&mut self) -> Result<Notice, LeagueError> {
        let notice = decode(&self.next_bytes().await?).map_err(Message::quoting);
        let mut notice = notice.map_err(LeagueError::Nonsense)?;
        words_of(&mut notice).into_iter().for_each(|words| *words = plain(words));
        match notice {
            Notice::Refused(cause) => Err(LeagueError::Refused(cause.into())),
            Notice::NoRoom(cause) => Err(unreachable(&self.server, cause.into())),
            notice => Ok(notice),
        }
    }

    /// The next notice that is not a ping.
    pub async fn answer(&mut self) -> Result<Notice, LeagueError> {
        loop {
            match self.receive().await? {
                Notice::Ping { .. } => self.answer_ping().await?,
                notice => return Ok(notice),
            }
        }
    }
}

/// The text in a notice that a program shows. [`Words`] are cleaned as they are read.
fn words_of(notice: &mut Notice) -> Vec<&mut String> {
    let times = match notice {
        Notice::JoinedAt(Some(words)) | Notice::Start { watch_code: words, .. } => {
            return vec![words];
        }
        Notice::Profile(Some(profile)) => return vec![&mut profile.name],
        Notice::Tracks(list) => {
            return list.tracks.iter_mut().flat_map(|it| [&mut it.name, &mut it.author]).collect();
        }
        Notice::Week(week) => {
            return once(&mut week.track_name).chain(&mut week.last_winner).collect();
        }
        Notice::Board(board) => board.times.iter_mut().collect(),
        Notice::Timed(timed) => once(&mut timed.entry).chain(&mut timed.week_entry).collect(),
        _ => Vec::new(),
    };
    times.into_iter().flat_map(|time| [&mut time.name, &mut time.car, &mut time.race_id]).collect()
}

/// The cause may quote the server, as from its certificate, so it is cleaned like the league's own.
fn unreachable(server: &str, cause: Message) -> LeagueError {
    LeagueError::Unreachable { server: server.to_owned(), cause: Words::from(cause).into() }
}
