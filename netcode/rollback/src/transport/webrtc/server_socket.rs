//! One connection to a room or to quick match, with each way that it can end put into words.

use crate::encoding::plain_text;
use crate::error::ConnectError;
use crate::transport::dialler::{Datagrams, Dialled, Purpose, WebSocket, dial};
use crate::transport::server_address::ServerAddress;
use futures_util::{SinkExt, StreamExt};
use matchbox_socket::PeerId;
use slipframe_message::message;
use slipframe_signaling::protocol::{IceServers, Notice, Relayed, close};
use slipframe_signaling::seal::ROOM_SUFFIX;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::{Error, Message};

/// For the server's first notices, and for a write.
pub(crate) const STEP_LIMIT: Duration = Duration::from_secs(4);
const MAX_NOTICE_BYTES: usize = 64 << 10;
const MAX_REASON_CHARS: usize = 200;
/// Counted, not timed, so that a suspended process does not blame the server.
const MAX_UNANSWERED_PINGS: u32 = 3;
/// While datagrams come from the address that we had, TCP is most likely just slow to repeat itself.
const MAX_UNANSWERED_PINGS_BESIDE_UDP: u32 = 30;

pub(crate) enum Received {
    Notice(Notice),
    Relayed {
        sender: PeerId,
        reliable: bool,
        payload: Vec<u8>,
    },
    /// The answer to a ping that held this number.
    Receipt(u32),
}

impl From<Relayed<'_>> for Received {
    fn from(Relayed { peer: sender, reliable, payload }: Relayed<'_>) -> Self {
        Self::Relayed { sender, reliable, payload: payload.to_vec() }
    }
}

pub(crate) struct ServerSocket {
    server: ServerAddress,
    stream: WebSocket,
    datagrams: Datagrams,
    pub pinged_at: Instant,
    unanswered_pings: u32,
    /// Our address has changed since the WebSocket last brought anything.
    has_moved: bool,
    /// The address from which this machine reaches the server.
    pub own_ip: IpAddr,
    pub server_address: SocketAddr,
}

impl ServerSocket {
    /// `place` is a room's code, or `quick/VERSION`.
    pub async fn open(
        server: &ServerAddress,
        place: &str,
        query: &[(&str, &str)],
    ) -> Result<Self, ConnectError> {
        let mut socket = Self::dial(server, place).await?;
        socket.ask_for(place, query).await.map(|()| socket)
    }

    /// The server does nothing for it until [`ask_for`](Self::ask_for).
    pub async fn dial(server: &ServerAddress, place: &str) -> Result<Self, ConnectError> {
        let purpose = Purpose { suffix: ROOM_SUFFIX, place, max_message_bytes: MAX_NOTICE_BYTES };
        let Dialled { socket, datagrams, own_address, their_address, .. } =
            dial(server, purpose).await.map_err(|error| error.into_connect_error(server))?;
        Ok(Self {
            server: server.clone(),
            stream: socket,
            datagrams,
            pinged_at: Instant::now(),
            unanswered_pings: 0,
            has_moved: false,
            own_ip: own_address.ip(),
            server_address: their_address,
        })
    }

    pub async fn ask_for(
        &mut self,
        place: &str,
        query: &[(&str, &str)],
    ) -> Result<(), ConnectError> {
        let query =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
        self.send(Message::text(format!("/{place}?{query}"))).await
    }

    pub async fn ping(&mut self) -> Result<(), ConnectError> {
        (self.pinged_at, self.unanswered_pings) = (Instant::now(), self.unanswered_pings + 1);
        self.send(Message::Ping(Default::default())).await
    }

    pub fn has_udp(&self) -> bool {
        self.datagrams.is_in_use()
    }

    /// Whether the WebSocket is worth replacing.
    pub fn seems_dead(&self) -> bool {
        self.unanswered_pings
            > match self.has_udp() && !self.has_moved {
                true => MAX_UNANSWERED_PINGS_BESIDE_UDP,
                false => MAX_UNANSWERED_PINGS,
            }
    }

    fn read_notice(&self, text: &str) -> Option<Notice> {
        let mut notice = serde_json::from_str(text).ok()?;
        if let Notice::Welcome { ice, .. } | Notice::Ice(ice) = &mut notice
            && self.server.is_in_a_game()
        {
            // A game's server does not know which port its router shows, and has no call to name
            // any other server.
            let stun = format!("stun:{}", self.server_address);
            let urls = Vec::from_iter((!self.server_address.ip().is_loopback()).then_some(stun));
            *ice = IceServers { urls, ..IceServers::default() };
        }
        Some(notice)
    }

    /// Gives `None` for a mere sign of life.
    pub async fn receive(&mut self) -> Result<Option<Received>, ConnectError> {
        let message = tokio::select! {
            message = self.stream.next() => message,
            payload = self.datagrams.receive() => {
                self.has_moved |= self.datagrams.take_has_moved();
                let packet = Relayed::decode(&payload).filter(|packet| !packet.reliable);
                return Ok(packet.map(Received::from));
            }
        };
        (self.unanswered_pings, self.has_moved) = (0, false);
        match message {
            // One that cannot be read may be from a newer server.
            Some(Ok(Message::Text(text))) => match self.read_notice(&text) {
                Some(Notice::Limit(limit)) => {
                    Err(ConnectError::ServerClosed { reason: limit.message() })
                }
                notice => Ok(notice.map(Received::Notice)),
            },
            Some(Ok(Message::Binary(bytes))) => Ok(Relayed::decode(&bytes).map(Received::from)),
            Some(Ok(Message::Pong(bytes))) => {
                Ok(bytes[..].try_into().ok().map(u32::from_le_bytes).map(Received::Receipt))
            }
            Some(Ok(Message::Close(Some(frame)))) => Err(explain_close(&frame)),
            Some(Ok(_)) => Ok(None),
            Some(Err(error)) => Err(self.lost(&error)),
            None => Err(self.lost(&Error::ConnectionClosed)),
        }
    }

    /// An unreliable packet goes as a datagram.
    pub async fn send(&mut self, message: Message) -> Result<(), ConnectError> {
        if let Message::Binary(bytes) = &message
            && Relayed::decode(bytes).is_some_and(|packet| !packet.reliable)
        {
            self.datagrams.send(&mut self.stream, bytes.to_vec());
            return Ok(());
        }
        match timeout(STEP_LIMIT, self.stream.send(message)).await {
            Ok(sent) => sent.map_err(|error| self.lost(&error)),
            Err(_) => Err(self.silent()),
        }
    }

    pub fn silent(&self) -> ConnectError {
        self.unless_in_a_game(ConnectError::ServerSilent { server: self.server.to_string() })
    }

    fn lost(&self, error: &Error) -> ConnectError {
        let error = match error {
            Error::Io(cause) => message!("connect-io-error", "IO error: {cause}", cause),
            _ => slipframe_message::Message::quoting(error),
        };
        let cause = message!("connect-broke", "the connection broke ({error})", error);
        self.unless_in_a_game(ConnectError::ServerUnreachable {
            server: self.server.to_string(),
            cause,
        })
    }

    /// Advice about a server's address is no use to somebody who has an invitation.
    fn unless_in_a_game(&self, error: ConnectError) -> ConnectError {
        if self.server.is_in_a_game() {
            return ConnectError::HostSilent;
        }
        error
    }
}

fn explain_close(frame: &CloseFrame) -> ConnectError {
    match u16::from(frame.code) {
        close::ROOM_FULL => ConnectError::RoomFull,
        close::NO_SUCH_ROOM => ConnectError::NoSuchRoom,
        close::GALLERY_FULL => ConnectError::GalleryFull,
        close::STOPPING => ConnectError::ServerClosed { reason: close::stopping() },
        close::REPLACED => ConnectError::ServerClosed { reason: close::replaced() },
        _ => {
            let words = plain_text(&frame.reason, MAX_REASON_CHARS);
            ConnectError::ServerClosed { reason: slipframe_message::Message::quoting(words) }
        }
    }
}
