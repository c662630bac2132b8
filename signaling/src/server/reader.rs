//! The receiving half of a WebSocket.

use futures_util::StreamExt;
use tokio::io::{self, Join, Sink};
use tokio::net::tcp::ReadHalf;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::closing::Closing;
use crate::protocol::Limit;
use crate::seal::{Opener, sealed_length};

/// tungstenite's default of 128 KiB would be nearly all of a connection's memory. The buffer
/// grows for a longer message.
const READ_BUFFER_BYTES: usize = 2048;

pub struct Reader<'a> {
    /// What tungstenite writes by itself is thrown away: see [`Writer`](super::writer::Writer).
    socket: WebSocketStream<Join<ReadHalf<'a>, Sink>>,
    opener: Option<Opener>,
    max_bytes: usize,
}

impl<'a> Reader<'a> {
    pub async fn new(
        stream: ReadHalf<'a>,
        read_ahead: Vec<u8>,
        opener: Option<Opener>,
        max_bytes: usize,
    ) -> Self {
        let on_the_wire = if opener.is_some() { sealed_length(max_bytes) } else { max_bytes };
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_frame_size(Some(on_the_wire))
            .max_message_size(Some(on_the_wire));
        let stream = io::join(stream, io::sink());
        let socket =
            WebSocketStream::from_partially_read(stream, read_ahead, Role::Server, Some(config));
        Self { socket: socket.await, opener, max_bytes }
    }

    /// It can be cancelled.
    pub async fn next(&mut self) -> Result<Message, Closing> {
        let mut received = self.socket.next().await.ok_or(Closing::Lost)?;
        if let Some(opener) = &mut self.opener {
            received = received.and_then(|sealed| opener.open(sealed));
        }
        match received {
            Ok(Message::Close(frame)) => Err(Closing::Goodbye(frame)),
            Ok(message) => Ok(message),
            Err(Error::Capacity(_)) => Err(Closing::Limit(Limit::MessageSize(self.max_bytes))),
            Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => Err(Closing::Lost),
            Err(error @ (Error::Protocol(_) | Error::Utf8(_))) => Err(Closing::bad_request(error)),
            Err(_) => Err(Closing::Lost),
        }
    }

    /// Reads on until the client has closed its end.
    pub async fn drain(&mut self) -> io::Result<()> {
        io::copy(self.socket.get_mut(), &mut io::sink()).await.map(drop)
    }
}
