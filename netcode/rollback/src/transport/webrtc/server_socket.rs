//! One WebSocket to a room or to quick match, with each way that it can end put into words.

use crate::encoding::plain_text;
use crate::error::ConnectError;
use crate::transport::dialler::{WebSocket, dial};
use crate::transport::server_address::ServerAddress;
use futures_util::{SinkExt, StreamExt};
use matchbox_socket::PeerId;
use slipframe_signaling::protocol::{Notice, Relayed, close};
use std::net::IpAddr;
use std::time::Duration;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::{Error, Message};

/// For the server's first notices, and for a write.
pub(super) const STEP_LIMIT: Duration = Duration::from_secs(4);
const MAX_NOTICE_BYTES: usize = 64 << 10;
const MAX_REASON_CHARS: usize = 200;

pub(super) enum Received {
    Notice(Notice),
    Relayed {
        sender: PeerId,
        reliable: bool,
        payload: Vec<u8>,
    },
    /// The answer to a ping that held this number.
    Receipt(u32),
}

pub(super) struct ServerSocket {
    server: ServerAddress,
    stream: WebSocket,
}

impl ServerSocket {
    pub async fn open(
        server: &ServerAddress,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Self, ConnectError> {
        let dialled = dial(server, path, query, MAX_NOTICE_BYTES).await;
        let stream = dialled.map_err(|error| error.into_connect_error(server))?;
        Ok(Self { server: server.clone(), stream })
    }

    /// The address from which this machine reaches the server.
    pub fn own_ip(&self) -> Option<IpAddr> {
        self.stream.get_ref().get_ref().local_addr().ok().map(|address| address.ip())
    }

    /// Gives `None` for a mere sign of life.
    pub async fn receive(&mut self) -> Result<Option<Received>, ConnectError> {
        match self.stream.next().await {
            // One that cannot be read may be from a newer server.
            Some(Ok(Message::Text(text))) => {
                Ok(serde_json::from_str(&text).ok().map(Received::Notice))
            }
            Some(Ok(Message::Binary(bytes))) => Ok(Relayed::decode(&bytes).map(|packet| {
                let Relayed { peer: sender, reliable, payload } = packet;
                Received::Relayed { sender, reliable, payload: payload.to_vec() }
            })),
            Some(Ok(Message::Pong(bytes))) => {
                Ok(bytes[..].try_into().ok().map(u32::from_le_bytes).map(Received::Receipt))
            }
            Some(Ok(Message::Close(Some(frame)))) => Err(explain_close(&self.server, &frame)),
            Some(Ok(_)) => Ok(None),
            Some(Err(error)) => Err(self.lost(&error)),
            None => Err(self.lost(&Error::ConnectionClosed)),
        }
    }

    pub async fn send(&mut self, message: Message) -> Result<(), ConnectError> {
        match timeout(STEP_LIMIT, self.stream.send(message)).await {
            Ok(sent) => sent.map_err(|error| self.lost(&error)),
            Err(_) => Err(self.silent()),
        }
    }

    pub fn silent(&self) -> ConnectError {
        ConnectError::ServerSilent { server: self.server.to_string() }
    }

    fn lost(&self, error: &Error) -> ConnectError {
        ConnectError::ServerUnreachable {
            server: self.server.to_string(),
            cause: format!("the connection broke ({error})"),
        }
    }
}

fn explain_close(server: &ServerAddress, frame: &CloseFrame) -> ConnectError {
    match u16::from(frame.code) {
        close::ROOM_FULL => ConnectError::RoomFull,
        close::NO_SUCH_ROOM => ConnectError::NoSuchRoom,
        close::GALLERY_FULL => ConnectError::GalleryFull,
        close::BAD_REQUEST if server.has_path() => ConnectError::NotOurServer {
            server: server.to_string(),
            cause: "it does not accept the path in this address".to_owned(),
        },
        _ => ConnectError::ServerClosed { reason: plain_text(&frame.reason, MAX_REASON_CHARS) },
    }
}
