//! One WebSocket, from its admission to its close frame.

use std::num::NonZeroU32;
use std::pin::pin;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use governor::{DefaultDirectRateLimiter, Quota};
use matchbox_protocol::PeerId;
use tokio::io::{self, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use tracing::info;
use uuid::Uuid;

use super::address::Source;
use super::closing::Closing;
use super::http::Upgrade;
use super::outbox::{Outgoing, outbox};
use super::room::Client;
use super::route::Route;
use super::{Node, request};

/// tungstenite's default of 128 KiB would be nearly all of a connection's memory. The buffer
/// grows for a longer message.
const READ_BUFFER_BYTES: usize = 2048;
/// Space in the write buffer beside one signal, for pongs and the server's own notices.
const WRITE_SLACK_BYTES: usize = 32 * 1024;
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).unwrap();
/// How long a client has to read its close frame.
const LINGER: Duration = Duration::from_secs(5);

struct Session<'a> {
    node: &'a Node,
    id: PeerId,
    socket: WebSocketStream<TcpStream>,
}

pub async fn run(node: &Node, upgrade: Upgrade) {
    let (address, max_bytes) = (upgrade.address, node.settings.limits.max_message_bytes);
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(READ_BUFFER_BYTES)
        .max_write_buffer_size(max_bytes + WRITE_SLACK_BYTES)
        .max_frame_size(Some(max_bytes))
        .max_message_size(Some(max_bytes));
    let (stream, read_ahead) = (upgrade.stream, upgrade.read_ahead);
    let mut session = Session {
        node,
        id: PeerId(Uuid::new_v4()),
        socket: WebSocketStream::from_partially_read(
            stream,
            read_ahead,
            Role::Server,
            Some(config),
        )
        .await,
    };

    let (room, (cause, outgoing)) = match upgrade.route {
        Ok(route) => {
            let ending = session.attend(&route, address.into()).await;
            match route {
                Route::Room(code, _) => (Some(code.to_string()), ending),
                Route::Quick(_) => (None, ending),
            }
        }
        Err(cause) => (None, (cause, None)),
    };
    node.metrics.count_closing(&cause);
    // Text fields are quoted and escaped, so a client cannot forge a line of the log.
    let (id, reason, detail) = (session.id, cause.label(), cause.to_string());
    info!(%id, %address, room, reason, detail, "closed");
    // Whether or not the client hears it, the connection is over.
    let _ = timeout(LINGER, session.close(cause, outgoing)).await;
}

impl Session<'_> {
    /// Returns why the connection ends, and the messages that it has still to send.
    async fn attend(&mut self, route: &Route, source: Source) -> (Closing, Option<Outgoing>) {
        let (node, id) = (self.node, self.id);
        let (outbox, mut outgoing, closed) = outbox(node.settings.limits.max_queued_bytes);
        let ice = node.settings.turn.ice_servers(node.stun_port, id);
        if let Err(refusal) = node.hub.admit(Client { id, source, outbox }, route, ice) {
            return (refusal, None);
        }
        node.metrics.admitted.inc();
        let cause = tokio::select! {
            biased;
            Ok(cause) = closed => cause,
            cause = self.carry_messages(route, &mut outgoing) => cause,
        };
        node.hub.leave(route, id, &cause);
        (cause, Some(outgoing))
    }

    async fn carry_messages(&mut self, route: &Route, outgoing: &mut Outgoing) -> Closing {
        let limits = &self.node.settings.limits;
        let rate = limits.max_messages_per_second;
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        let allowance = DefaultDirectRateLimiter::direct(quota);
        let mut idle = pin!(sleep(limits.idle()));
        loop {
            tokio::select! {
                Some(text) = outgoing.next() => tokio::select! {
                    sent = self.send(text, outgoing) => if sent.is_err() {
                        return Closing::Lost;
                    },
                    () = &mut idle => break,
                },
                received = self.socket.next() => {
                    if allowance.check().is_err() {
                        return Closing::MessageRate(rate.get());
                    }
                    if let Err(cause) = self.receive(route, received) {
                        return cause;
                    }
                    idle.as_mut().reset(Instant::now() + limits.idle());
                }
                () = &mut idle => break,
            }
        }
        Closing::Idle(limits.idle_seconds.get())
    }

    /// ICE candidates come in bursts, and share one write.
    async fn send(&mut self, first: String, outgoing: &mut Outgoing) -> Result<(), Error> {
        self.socket.feed(Message::text(first)).await?;
        while let Some(text) = outgoing.next_ready() {
            self.socket.feed(Message::text(text)).await?;
        }
        self.socket.flush().await
    }

    fn receive(
        &self,
        route: &Route,
        received: Option<Result<Message, Error>>,
    ) -> Result<(), Closing> {
        let max_bytes = self.node.settings.limits.max_message_bytes;
        match received.ok_or(Closing::Lost)? {
            Ok(Message::Text(text)) => {
                if let Some(signal) = request::decode(&text, self.id, max_bytes)?
                    && (self.node.hub).relay(route, self.id, signal.receiver, signal.text)?
                {
                    self.node.metrics.signals.inc();
                }
                Ok(())
            }
            // tungstenite answers a ping at the next read.
            Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => Ok(()),
            Ok(Message::Binary(_)) => Err(Closing::bad_request("messages must be JSON text")),
            Ok(Message::Close(_)) => Err(Closing::Goodbye),
            Err(Error::Capacity(_)) => Err(Closing::MessageSize(max_bytes)),
            Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => Err(Closing::Lost),
            Err(error @ (Error::Protocol(_) | Error::Utf8(_))) => Err(Closing::bad_request(error)),
            Err(_) => Err(Closing::Lost),
        }
    }

    async fn close(&mut self, cause: Closing, outgoing: Option<Outgoing>) -> Result<(), Error> {
        let Some(frame) = cause.frame() else {
            // Sends the reply to a goodbye.
            return self.socket.flush().await;
        };
        if let Some(mut outgoing) = outgoing
            && let Some(text) = outgoing.next_ready()
        {
            self.send(text, &mut outgoing).await?;
        }
        self.socket.close(Some(frame)).await?;
        // Dropping a socket with unread bytes resets it, and the reason could be lost.
        let stream = self.socket.get_mut();
        stream.shutdown().await?;
        io::copy(stream, &mut io::sink()).await?;
        Ok(())
    }
}
