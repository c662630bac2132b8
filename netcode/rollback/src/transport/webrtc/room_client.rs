//! Gets into a room on the signaling server, and back into it whenever the WebSocket breaks.

use super::server_socket::{Received, STEP_LIMIT, ServerSocket};
use super::ticket::Seat;
use super::{Destination, random_token};
use crate::error::ConnectError;
use crate::transport::server_address::ServerAddress;
use matchbox_socket::PeerId;
use slipframe_message::message;
use slipframe_signaling::RoomCode;
use slipframe_signaling::protocol::{IceServers, MAX_AVOIDED, Member, Notice, VERSION_QUERY};
use std::net::IpAddr;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;

/// The server drops a player who is silent for several of these, and pings also find a dead
/// WebSocket long before TCP does. That is urgent only when the link is down too.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const URGENT_PING_INTERVAL: Duration = Duration::from_millis(500);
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
        seat: Seat,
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

    /// So that one whose connection merely failed can be met again.
    pub fn forget_last_opponent(&mut self) {
        self.avoid.drain(..self.avoid.len().min(1));
    }
}

pub(super) struct RoomClient {
    pub server: ServerAddress,
    pub news: mpsc::Sender<News>,
    /// What to send. When its sender is dropped, we leave the room.
    pub outbox: mpsc::UnboundedReceiver<Message>,
    pub urgent: watch::Receiver<bool>,
}

/// What came of a moment on a connection.
enum Step {
    Received(Received),
    Nothing,
    Left,
}

impl RoomClient {
    pub async fn run(mut self, destination: &Destination, history: &mut QuickHistory) {
        let new_seat = |room: &RoomCode| Seat { room: room.to_string(), claim: random_token() };
        let (seat, mut role) = match destination {
            Destination::Play(room) => (new_seat(room), "play"),
            Destination::Join(room) => (new_seat(room), "join"),
            Destination::Watch(room) => (new_seat(room), "watch"),
            Destination::Back(ticket) => (ticket.seat.clone(), "play"),
            Destination::Quick { version } => loop {
                match self.queue(version, history).await {
                    Ok(Some(room)) => break (new_seat(&room), "play"),
                    Ok(None) => return,
                    Err(error) => {
                        if !self.report_and_rest(error).await {
                            return;
                        }
                    }
                }
            },
        };
        while let Err(error) = self.stay(&seat, &mut role).await {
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
                let room = room.parse().map_err(|_| {
                    self.not_ours(message!("connect-bad-room-code", "it gave a bad room code"))
                })?;
                return Ok(Some(room));
            }
            received = match self.step(&mut socket).await? {
                Step::Left => return Ok(None),
                _ if socket.seems_dead() => return Err(socket.silent()),
                Step::Received(received) => Some(received),
                Step::Nothing => None,
            };
        }
    }

    /// Enters the room, and passes messages both ways until we leave or the server is lost.
    async fn stay(&mut self, seat: &Seat, role: &mut &str) -> Result<(), ConnectError> {
        let place = &seat.room;
        let mut socket = ServerSocket::dial(&self.server, place).await?;
        loop {
            socket
                .ask_for(place, &[("role", *role), ("ticket", &seat.claim), VERSION_QUERY])
                .await?;
            // What was waiting to be sent speaks for an id that no longer exists.
            while self.outbox.try_recv().is_ok() {}
            let welcome = timeout(STEP_LIMIT, self.welcome(&mut socket, seat)).await;
            let _ = self.news.send(welcome.map_err(|_| socket.silent())??).await;
            if *role == "join" {
                // After a restart of the server we may be the first one back.
                *role = "play";
            }
            let Some(new) = self.carry_until_replaced(&mut socket, place).await? else {
                return Ok(());
            };
            let _ = self.news.send(News::Lost(socket.silent())).await;
            socket = new;
        }
    }

    /// A WebSocket that seems dead is kept while another is dialled, since its datagrams may still
    /// get through, or be the first to after an outage. Gives `None` once we have left.
    async fn carry_until_replaced(
        &mut self,
        socket: &mut ServerSocket,
        place: &str,
    ) -> Result<Option<ServerSocket>, ConnectError> {
        let server = self.server.clone();
        while self.carry_while(socket, |socket| !socket.seems_dead()).await? {
            tokio::select! {
                stays = self.carry_while(socket, ServerSocket::seems_dead) => if !stays? {
                    break;
                },
                dialled = ServerSocket::dial(&server, place) => match dialled {
                    Err(_) if socket.has_udp() => {
                        let again_at = socket.pinged_at;
                        if !self.carry_while(socket, |it| it.pinged_at == again_at).await? {
                            break;
                        }
                    }
                    dialled => return dialled.map(Some).map_err(|_| socket.silent()),
                },
            }
        }
        Ok(None)
    }

    /// Gives false once we have left.
    async fn carry_while(
        &mut self,
        socket: &mut ServerSocket,
        goes_on: impl Fn(&ServerSocket) -> bool,
    ) -> Result<bool, ConnectError> {
        while goes_on(socket) {
            match self.step(socket).await? {
                Step::Received(received) => drop(self.news.send(News::Received(received)).await),
                Step::Nothing => {}
                Step::Left => return Ok(false),
            }
        }
        Ok(true)
    }

    async fn welcome(&self, socket: &mut ServerSocket, seat: &Seat) -> Result<News, ConnectError> {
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
                seat: seat.clone(),
            });
        }
        Err(self.not_ours(message!(
            "connect-other-protocol",
            "it speaks another protocol, or an older one"
        )))
    }

    fn not_ours(&self, cause: slipframe_message::Message) -> ConnectError {
        ConnectError::NotOurServer { server: self.server.to_string(), cause }
    }

    /// Receives, sends or pings, whichever is due first.
    async fn step(&mut self, socket: &mut ServerSocket) -> Result<Step, ConnectError> {
        let interval =
            if *self.urgent.borrow_and_update() { URGENT_PING_INTERVAL } else { PING_INTERVAL };
        let ping_at = socket.pinged_at + interval;
        tokio::select! {
            received = socket.receive() => return Ok(received?.map_or(Step::Nothing, Step::Received)),
            outgoing = self.outbox.recv() => {
                let Some(message) = outgoing else {
                    // A close frame frees our seat at once. Without one it would be kept for us.
                    let _ = socket.send(Message::Close(None)).await;
                    while socket.receive().await.is_ok() {}
                    return Ok(Step::Left);
                };
                socket.send(message).await?;
            }
            Ok(()) = self.urgent.changed() => {}
            () = sleep_until(ping_at) => socket.ping().await?,
        }
        Ok(Step::Nothing)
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
