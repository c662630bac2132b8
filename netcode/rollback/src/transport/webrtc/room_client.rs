//! Gets into a room on the signaling server, and back into it whenever the WebSocket breaks.

use super::websocket::{STEP_LIMIT, ServerSocket};
use super::{Destination, ServerAddress, random_token};
use crate::error::ConnectError;
use matchbox_socket::PeerId;
use serde_json::{Value, json};
use slipframe_signaling::RoomCode;
use slipframe_signaling::protocol::{MAX_AVOIDED, Notice};
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;

/// Pings find a dead WebSocket long before TCP does. That is urgent only when the link is down too.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const URGENT_PING_INTERVAL: Duration = Duration::from_millis(500);
const MAX_UNANSWERED_PINGS: u32 = 3;
const RETRY_INTERVAL: Duration = Duration::from_secs(3);
const URGENT_RETRY_INTERVAL: Duration = Duration::from_millis(300);

pub(super) enum News {
    /// In the quick-match queue.
    Queued,
    /// [`Notice::Welcome`] comes first, and again after each [`News::Lost`].
    Notice(Notice),
    Lost(ConnectError),
}

/// What lasts from one quick-match opponent to the next.
pub(super) struct QuickHistory {
    tag: String,
    avoid: Vec<String>,
}

impl QuickHistory {
    pub fn new() -> Self {
        Self { tag: random_token(), avoid: Vec::new() }
    }
}

pub(super) struct RoomClient {
    pub server: ServerAddress,
    pub news: mpsc::Sender<News>,
    /// Signals to pass on. When its sender is dropped, we leave the room.
    pub outbox: mpsc::UnboundedReceiver<(PeerId, Value)>,
    pub urgent: watch::Receiver<bool>,
}

impl RoomClient {
    pub async fn run(mut self, destination: &Destination, history: &mut QuickHistory) {
        let (room, mut role) = match destination {
            Destination::Play(room) => (room.clone(), "play"),
            Destination::Join(room) => (room.clone(), "join"),
            Destination::Watch(room) => (room.clone(), "watch"),
            Destination::Quick { version } => match self.queue(version, history).await {
                Ok(Some(room)) => (room, "play"),
                Ok(None) => return,
                Err(error) => return drop(self.news.send(News::Lost(error)).await),
            },
        };
        // The ticket gets our seat back, even from a connection that the server thinks is alive.
        let ticket = random_token();
        while let Err(error) = self.stay(&room, role, &ticket).await {
            role = if role == "join" { "play" } else { role };
            if self.news.send(News::Lost(error)).await.is_err() {
                return;
            }
            sleep(URGENT_RETRY_INTERVAL).await;
            let _ = timeout(RETRY_INTERVAL, self.urgent.wait_for(|urgent| *urgent)).await;
        }
    }

    /// Waits in the quick-match queue for a room. Gives `None` if we left first.
    async fn queue(
        &mut self,
        version: &str,
        history: &mut QuickHistory,
    ) -> Result<Option<RoomCode>, ConnectError> {
        let url = self.server.url(
            &["quick", version],
            &[("tag", &history.tag), ("avoid", &history.avoid.join(","))],
        );
        let mut socket = ServerSocket::open(&self.server, &url).await?;
        let _ = self.news.send(News::Queued).await;
        while let Some(notice) = self.next_notice(&mut socket).await? {
            if let Notice::Matched { room, partner: tag } = notice {
                history.avoid.insert(0, tag);
                history.avoid.truncate(MAX_AVOIDED);
                let server = self.server.to_string();
                let bad_code = |_| ConnectError::NotOurServer {
                    server,
                    cause: "it gave a bad room code".to_owned(),
                };
                return room.parse().map(Some).map_err(bad_code);
            }
        }
        Ok(None)
    }

    /// Enters the room, and passes messages both ways until we leave or the WebSocket breaks.
    async fn stay(
        &mut self,
        room: &RoomCode,
        role: &str,
        ticket: &str,
    ) -> Result<(), ConnectError> {
        let url = self.server.url(&[&room.to_string()], &[("role", role), ("ticket", ticket)]);
        let mut socket = ServerSocket::open(&self.server, &url).await?;
        // What was waiting to be sent speaks for an id that no longer exists.
        while self.outbox.try_recv().is_ok() {}
        let mut notice = match timeout(STEP_LIMIT, socket.receive())
            .await
            .map_err(|_| socket.silent())??
        {
            welcome @ Some(Notice::Welcome { .. }) => welcome,
            _ => {
                let cause = "its first message was not a welcome".to_owned();
                return Err(ConnectError::NotOurServer { server: self.server.to_string(), cause });
            }
        };
        while let Some(received) = notice {
            let _ = self.news.send(News::Notice(received)).await;
            notice = self.next_notice(&mut socket).await?;
        }
        Ok(())
    }

    /// Sends and pings until a notice comes. Gives `None` once we have left.
    async fn next_notice(
        &mut self,
        socket: &mut ServerSocket,
    ) -> Result<Option<Notice>, ConnectError> {
        // Pings are counted, not timed, so that a suspended process does not blame the server.
        let (mut pinged_at, mut unanswered) = (Instant::now(), 0);
        loop {
            let interval =
                if *self.urgent.borrow_and_update() { URGENT_PING_INTERVAL } else { PING_INTERVAL };
            tokio::select! {
                received = socket.receive() => match received? {
                    Some(notice) => return Ok(Some(notice)),
                    None => unanswered = 0,
                },
                outgoing = self.outbox.recv() => {
                    let Some((receiver, data)) = outgoing else {
                        // A close frame frees our seat at once. Without one it would be kept for us.
                        let _ = socket.send(Message::Close(None)).await;
                        while socket.receive().await.is_ok() {}
                        return Ok(None);
                    };
                    socket.send(Message::text(json!({ "Signal": { "receiver": receiver, "data": data } }).to_string())).await?;
                }
                Ok(()) = self.urgent.changed() => {}
                () = sleep_until(pinged_at + interval) => {
                    if unanswered == MAX_UNANSWERED_PINGS {
                        return Err(socket.silent());
                    }
                    (pinged_at, unanswered) = (Instant::now(), unanswered + 1);
                    socket.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }
}
