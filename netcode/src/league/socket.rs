//! One WebSocket to a league, from its login on.

use super::error::LeagueError;
use super::key::PlayerKey;
use super::login::{self, Seal, plain};
use super::protocol::{Errand, NO_CODE, Notice, Request, SOCKET_SUFFIX};
use futures_util::{SinkExt, StreamExt};
use slipframe_rollback::transport::dialler::{WebSocket, dial};
use slipframe_rollback::{RoomCode, ServerAddress, decode};
use std::time::Duration;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::Message;

/// For the challenge, and for a write.
const STEP_LIMIT: Duration = Duration::from_secs(5);
/// A league may wait this long for its database before it answers.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
/// In a race, a new connection is soon quicker than TCP's next try.
const RACE_SILENCE_LIMIT: Duration = Duration::from_secs(3);
/// Room for the longest replay that a league keeps.
const MAX_NOTICE_BYTES: usize = 1 << 20;

/// An errand in progress.
pub struct Socket {
    stream: WebSocket,
    seal: Seal,
    server: String,
    heard_at: Instant,
    is_racing: bool,
}

impl Socket {
    /// Connects, logs in if there is a key, and states the errand.
    pub async fn open(
        server: &ServerAddress,
        code: Option<&RoomCode>,
        key: Option<&PlayerKey>,
        errand: &Errand,
    ) -> Result<Self, LeagueError> {
        let code = code.map_or(NO_CODE.to_owned(), RoomCode::to_string);
        let dialled = dial(server, &[&(code + SOCKET_SUFFIX)], &[], MAX_NOTICE_BYTES).await;
        let server = server.to_string();
        let mut stream = dialled.map_err(|error| unreachable(&server, error))?;
        let greeting = match timeout(STEP_LIMIT, stream.next()).await {
            Ok(Some(Ok(Message::Binary(greeting)))) => greeting,
            Ok(Some(Ok(_))) => return Err(LeagueError::NotALeague { server }),
            Ok(Some(Err(error))) => return Err(unreachable(&server, error)),
            Ok(None) | Err(_) => return Err(unreachable(&server, "no answer")),
        };
        let (seal, answer) = login::answer(&server, &greeting, key, errand)?;
        let is_racing = matches!(errand, Errand::Resume { .. });
        let mut socket = Self { stream, seal, server, heard_at: Instant::now(), is_racing };
        socket.send_bytes(answer).await?;
        Ok(socket)
    }

    /// Seals and sends a [`Request`].
    pub async fn send(&mut self, request: &impl serde::Serialize) -> Result<(), LeagueError> {
        let sealed = self.seal.close(request);
        self.send_bytes(sealed).await
    }

    async fn send_bytes(&mut self, bytes: Vec<u8>) -> Result<(), LeagueError> {
        let sent = timeout(STEP_LIMIT, self.stream.send(Message::binary(bytes))).await;
        sent.map_err(|_| unreachable(&self.server, "it takes nothing"))?
            .map_err(|error| unreachable(&self.server, error))
    }

    /// The next notice. It can be cancelled, and the caller must answer pings.
    pub async fn receive(&mut self) -> Result<Notice, LeagueError> {
        let patience = if self.is_racing { RACE_SILENCE_LIMIT } else { SILENCE_LIMIT };
        let bytes = loop {
            match timeout_at(self.heard_at + patience, self.stream.next()).await {
                Ok(Some(Ok(Message::Binary(bytes)))) => break bytes,
                Ok(Some(Ok(Message::Close(_)) | Err(_)) | None) => {
                    return Err(unreachable(&self.server, "the connection broke"));
                }
                Ok(Some(Ok(_))) => {}
                Err(_) => return Err(unreachable(&self.server, "it has gone silent")),
            }
        };
        self.heard_at = Instant::now();
        let mut notice = decode(&bytes).map_err(LeagueError::Nonsense)?;
        match notice {
            Notice::RivalFound | Notice::Start { .. } => self.is_racing = true,
            Notice::Waiting => self.is_racing = false,
            _ => {}
        }
        words_of(&mut notice).into_iter().for_each(|words| *words = plain(words));
        match notice {
            Notice::Refused(cause) => Err(LeagueError::Refused(cause)),
            notice => Ok(notice),
        }
    }

    /// The next notice that is not a ping.
    pub async fn answer(&mut self) -> Result<Notice, LeagueError> {
        loop {
            match self.receive().await? {
                Notice::Ping { .. } => self.send(&Request::Pong).await?,
                notice => return Ok(notice),
            }
        }
    }
}

/// The text in a notice that a program shows.
fn words_of(notice: &mut Notice) -> Vec<&mut String> {
    let times = match notice {
        Notice::Refused(words)
        | Notice::NotYetStored(words)
        | Notice::Start { watch_code: words, .. }
        | Notice::Result { rating: Err(words), .. } => return vec![words],
        Notice::Profile(Some(profile)) => return vec![&mut profile.name],
        Notice::Tracks(list) => {
            return list.tracks.iter_mut().flat_map(|it| [&mut it.name, &mut it.author]).collect();
        }
        Notice::Board(board) => &mut board.times[..],
        Notice::Timed(timed) => std::slice::from_mut(&mut timed.entry),
        _ => &mut [],
    };
    times.iter_mut().flat_map(|time| [&mut time.name, &mut time.car, &mut time.race_id]).collect()
}

fn unreachable(server: &str, cause: impl ToString) -> LeagueError {
    LeagueError::Unreachable { server: server.to_owned(), cause: plain(&cause.to_string()) }
}
