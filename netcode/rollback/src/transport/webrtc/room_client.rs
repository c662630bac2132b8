//! Gets into a room on the signaling server, and back into it whenever the WebSocket breaks.

use super::server_socket::{Received, STEP_LIMIT, ServerSocket};
use super::{Destination, random_token};
use crate::error::ConnectError;
use crate::transport::server_address::ServerAddress;
use matchbox_socket::PeerId;
use slipframe_signaling::RoomCode;
use slipframe_signaling::protocol::{IceServers, MAX_AVOIDED, Member, Notice, VERSION_QUERY};
use std::net::IpAddr;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;

/// The server drops a player who is silent for several of these, and pings also find a dead
/// WebSocket long before TCP does. That is urgent only when the link is down too.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const URGENT_PING_INTERVAL: Duration = Duration::from_millis(500);
const MAX_UNANSWERED_PINGS: u32 = 3;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const URGENT_RETRY_INTERVAL: Duration = Duration::from_millis(300);

pub(super) enum News {
    /// In the quick-match queue, with whether the server has said that it relays nothing.
    Queued {
        has_no_relay: bool,
    },
    /// This comes first in a room, and again after each [`News::Lost`].
    Welcome {
        id: PeerId,
        members: Vec<Member>,
        ice: IceServers,
        server_relays: bool,
        own_ip: IpAddr,
    },
    Received(Received),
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
    /// What to send. When its sender is dropped, we leave the room.
    pub outbox: mpsc::UnboundedReceiver<Message>,
    pub urgent: watch::Receiver<bool>,
}

/// Counted, not timed, so that a suspended process does not blame the server.
struct Pings {
    sent_at: Instant,
    unanswered: u32,
}

impl Pings {
    fn new() -> Self {
        Self { sent_at: Instant::now(), unanswered: 0 }
    }
}

impl RoomClient {
    pub async fn run(mut self, destination: &Destination, history: &mut QuickHistory) {
        let (room, mut role) = match destination {
            Destination::Play(room) => (room.clone(), "play"),
            Destination::Join(room) => (room.clone(), "join"),
            Destination::Watch(room) => (room.clone(), "watch"),
            Destination::Quick { version } => loop {
                match self.queue(version, history).await {
                    Ok(Some(room)) => break (room, "play"),
                    Ok(None) => return,
                    Err(error) => {
                        if !self.report_and_rest(error).await {
                            return;
                        }
                    }
                }
            },
        };
        // The ticket gets our seat back, even from a connection that the server thinks is alive.
        let ticket = random_token();
        while let Err(error) = self.stay(&room, &mut role, &ticket).await {
            if !self.report_and_rest(error).await {
                return;
            }
        }
    }

    /// Gives false if nobody wants us to try again.
    async fn report_and_rest(&mut self, error: ConnectError) -> bool {
        if self.news.send(News::Lost(error)).await.is_err() {
            return false;
        }
        // A server that has restarted should not get all its clients back in the same instant.
        let rest = RETRY_INTERVAL.mul_f32(rand::random());
        sleep(URGENT_RETRY_INTERVAL).await;
        let _ = timeout(rest, self.urgent.wait_for(|urgent| *urgent)).await;
        true
    }

    /// Waits in the quick-match queue for a room. Gives `None` if we left first.
    async fn queue(
        &mut self,
        version: &str,
        history: &mut QuickHistory,
    ) -> Result<Option<RoomCode>, ConnectError> {
        let query = [("tag", &*history.tag), ("avoid", &history.avoid.join(","))];
        let mut socket =
            ServerSocket::open(&self.server, &format!("quick/{version}"), &query).await?;
        let mut pings = Pings::new();
        // A refusal comes only once the WebSocket is open, so we are queued when the server answers.
        socket.send(Message::Ping(Default::default())).await?;
        let first = timeout(STEP_LIMIT, socket.receive()).await;
        let mut received = first.map_err(|_| socket.silent())??;
        let has_no_relay =
            matches!(received, Some(Received::Notice(Notice::Services { relay: false })));
        let _ = self.news.send(News::Queued { has_no_relay }).await;
        loop {
            if let Some(Received::Notice(Notice::Matched { room, partner: tag })) = received {
                history.avoid.insert(0, tag);
                history.avoid.truncate(MAX_AVOIDED);
                let room = room.parse().map_err(|_| self.not_ours("it gave a bad room code"))?;
                return Ok(Some(room));
            }
            received = self.next_received(&mut socket, &mut pings).await?;
            if received.is_none() {
                return Ok(None);
            }
        }
    }

    /// Enters the room, and passes messages both ways until we leave or the WebSocket breaks.
    async fn stay(
        &mut self,
        room: &RoomCode,
        role: &mut &str,
        ticket: &str,
    ) -> Result<(), ConnectError> {
        let query = [("role", *role), ("ticket", ticket), VERSION_QUERY];
        let mut socket = ServerSocket::open(&self.server, &room.to_string(), &query).await?;
        // What was waiting to be sent speaks for an id that no longer exists.
        while self.outbox.try_recv().is_ok() {}
        let welcome = timeout(STEP_LIMIT, self.welcome(&mut socket)).await;
        let _ = self.news.send(welcome.map_err(|_| socket.silent())??).await;
        if *role == "join" {
            // After a restart of the server we may be the first one back.
            *role = "play";
        }
        let mut pings = Pings::new();
        while let Some(received) = self.next_received(&mut socket, &mut pings).await? {
            let _ = self.news.send(News::Received(received)).await;
        }
        Ok(())
    }

    async fn welcome(&self, socket: &mut ServerSocket) -> Result<News, ConnectError> {
        if let Some(Received::Notice(Notice::Services { relay })) = socket.receive().await?
            && let Some(Received::Notice(Notice::Welcome { id, members, ice })) =
                socket.receive().await?
        {
            return Ok(News::Welcome {
                id,
                members,
                ice,
                server_relays: relay,
                own_ip: socket.own_ip,
            });
        }
        Err(self.not_ours("it speaks another protocol, or an older one"))
    }

    fn not_ours(&self, cause: &str) -> ConnectError {
        ConnectError::NotOurServer { server: self.server.to_string(), cause: cause.to_owned() }
    }

    /// Sends and pings until something comes. Gives `None` once we have left.
    async fn next_received(
        &mut self,
        socket: &mut ServerSocket,
        pings: &mut Pings,
    ) -> Result<Option<Received>, ConnectError> {
        loop {
            let interval =
                if *self.urgent.borrow_and_update() { URGENT_PING_INTERVAL } else { PING_INTERVAL };
            tokio::select! {
                received = socket.receive() => {
                    pings.unanswered = 0;
                    if let received @ Some(_) = received? {
                        return Ok(received);
                    }
                }
                outgoing = self.outbox.recv() => {
                    let Some(message) = outgoing else {
                        // A close frame frees our seat at once. Without one it would be kept for us.
                        let _ = socket.send(Message::Close(None)).await;
                        while socket.receive().await.is_ok() {}
                        return Ok(None);
                    };
                    socket.send(message).await?;
                }
                Ok(()) = self.urgent.changed() => {}
                () = sleep_until(pings.sent_at + interval) => {
                    if pings.unanswered == MAX_UNANSWERED_PINGS {
                        return Err(socket.silent());
                    }
                    *pings = Pings { sent_at: Instant::now(), unanswered: pings.unanswered + 1 };
                    socket.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures_util::{SinkExt, StreamExt};
    use slipframe_signaling::seal::{Hello, SealedSocket, ServerKey};
    use tokio_tungstenite::tungstenite::handshake::server::Request;

    #[test]
    fn a_stream_of_notices_does_not_stop_the_pings() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let server = listener.local_addr().unwrap().to_string().parse().unwrap();
            let ((news, mut news_in), (_sender, outbox)) =
                (mpsc::channel(1), mpsc::unbounded_channel());
            let (_urgency, urgent) = watch::channel(true);
            let (room, history) = (Destination::Play(RoomCode::random()), &mut QuickHistory::new());
            let chatter = async {
                let tcp = listener.accept().await.unwrap().0;
                let mut hello = None;
                #[allow(clippy::result_large_err, reason = "tungstenite chooses the type")]
                let read_hello = |request: &Request, response| {
                    hello = Hello::in_query(request.uri().query().unwrap());
                    Ok(response)
                };
                let mut socket =
                    tokio_tungstenite::accept_hdr_async(tcp, read_hello).await.unwrap();
                let (seal, answer) = ServerKey::random().answer(&hello.unwrap(), &[]);
                socket.send(answer.into()).await.unwrap();
                let mut socket = SealedSocket::new(socket, seal);
                assert!(socket.next().await.unwrap().unwrap().is_text());
                let id = serde_json::from_value(format!("{:032x}", 1).into()).unwrap();
                let welcome = Notice::Welcome { id, members: vec![], ice: IceServers::default() };
                let signals =
                    std::iter::repeat_n(Notice::Signal { sender: id, data: 0.into() }, 500);
                for notice in [Notice::Services { relay: true }, welcome].into_iter().chain(signals)
                {
                    socket
                        .send(Message::text(serde_json::to_string(&notice).unwrap()))
                        .await
                        .unwrap();
                    if let Ok(message) = timeout(Duration::from_millis(20), socket.next()).await {
                        return message.unwrap().unwrap().is_ping();
                    }
                }
                false
            };
            tokio::select! {
                was_pinged = chatter => assert!(was_pinged),
                () = RoomClient { server, news, outbox, urgent }.run(&room, history) => panic!(),
                () = async { while news_in.recv().await.is_some() {} } => panic!(),
            }
        });
    }
}
