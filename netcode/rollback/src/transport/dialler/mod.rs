//! Opens a sealed WebSocket to a server, for a room or for whatever else that server offers. Nothing
//! here can open a plain one.

mod game_server;
mod tcp;
mod tls;
mod udp;

pub use udp::Datagrams;

use super::server_address::{Place, ServerAddress, host_and_port};
use crate::encoding::plain_text;
use crate::error::ConnectError;
use futures_util::StreamExt;
use slipframe_message::{Message, message, shown_as_message};
use slipframe_signaling::seal::{
    Fingerprint, Handshake, SealedSocket, UdpAddress, node_hint, sealed_length,
};
use std::io;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message as Frame};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, client_async_tls_with_config};
use url::{Host, Url};

/// For each of: connecting, and the handshakes of TLS, WebSocket and Noise together.
const STEP_LIMIT: Duration = Duration::from_secs(4);
const MAX_CAUSE_CHARS: usize = 200;

/// An open WebSocket, with or without TLS around its seal.
pub type WebSocket = SealedSocket<WebSocketStream<MaybeTlsStream<TcpStream>>>;

/// What a WebSocket is for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    /// Ends the path, and so tells the server which of its keys to answer with.
    pub suffix: &'a str,
    /// Such as a room's code. All who give the same reach the same node, and it is not sent.
    pub place: &'a str,
    /// A longer message will be refused.
    pub max_message_bytes: usize,
}

/// A WebSocket on which nothing has been said yet.
pub struct Dialled {
    /// The connection.
    pub socket: WebSocket,
    /// The way beside it.
    pub datagrams: Datagrams,
    /// Of the key that the server has proved.
    pub fingerprint: Fingerprint,
    /// What it sent with that proof.
    pub greeting: Vec<u8>,
    /// Our end of the connection.
    pub own_address: SocketAddr,
    /// The server's end, or its proxy's.
    pub their_address: SocketAddr,
}

/// Why no WebSocket opened. Each message can follow "the server cannot be reached:".
#[derive(Debug)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DialError {
    NoNetwork,
    NoConnection(Message),
    Silent,
    Certificate(Message),
    Unavailable(StatusCode),
    NoWebSocket(Message),
    /// With its close code. Anybody could have written the reason, so that is not kept.
    NotSealed(Option<u16>),
    NoHost(Message),
}

impl DialError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::NoNetwork => message!("dial-no-network", "this machine has no network"),
            Self::NoConnection(cause) | Self::NoHost(cause) => cause.clone(),
            Self::Silent => message!("dial-silent", "it did not answer in time"),
            Self::Certificate(cause) => {
                message!("dial-certificate", "its certificate was refused ({cause})", cause)
            }
            Self::Unavailable(status) => message!(
                "dial-unavailable",
                "it is busy or down, and answered HTTP {status}",
                status = Message::quoting(status)
            ),
            Self::NoWebSocket(cause) => message!(
                "dial-no-web-socket",
                "it opened no WebSocket ({cause}), so check the address, and ws:// against wss://",
                cause
            ),
            Self::NotSealed(_) => message!(
                "dial-not-sealed",
                "it does not encrypt, so it may be of an older release, which its operator must \
                upgrade"
            ),
        }
    }

    pub(super) fn into_connect_error(self, server: &ServerAddress) -> ConnectError {
        let server = server.to_string();
        match self {
            Self::NoNetwork => ConnectError::NoNetwork,
            Self::NoConnection(cause) => ConnectError::ServerUnreachable { server, cause },
            Self::Silent => ConnectError::ServerSilent { server },
            Self::Certificate(cause) => ConnectError::Certificate { server, cause },
            Self::Unavailable(status) => {
                ConnectError::ServerClosed { reason: Message::quoting(status) }
            }
            Self::NoWebSocket(cause) => ConnectError::NotOurServer { server, cause },
            Self::NotSealed(_) => ConnectError::ServerDoesNotEncrypt { server },
            Self::NoHost(cause) => ConnectError::HostUnreachable { cause },
        }
    }
}

shown_as_message!(DialError);

impl std::error::Error for DialError {}

/// A game's server has proved the key that its invitation names. Any other's key is for the caller
/// to judge.
pub async fn dial(server: &ServerAddress, purpose: Purpose<'_>) -> Result<Dialled, DialError> {
    let url = match &server.0 {
        Place::Url(url) => url,
        Place::Game(game) => return game_server::dial(game, purpose).await,
    };
    let connecting = async {
        let addresses: Vec<_> =
            lookup_host(host_and_port(url)).await.map_err(name_not_found)?.collect();
        tcp::connect(&addresses).await
    };
    match timeout(STEP_LIMIT, connecting).await {
        Ok(Ok(tcp)) => shake_hands(tcp, url.clone(), purpose, |named| named).await,
        Ok(Err(error)) if tcp::has_no_route(&error) && !is_loopback(url) => {
            Err(DialError::NoNetwork)
        }
        Ok(Err(error)) => Err(DialError::NoConnection(error.into())),
        Err(_) => Err(DialError::NoConnection(message!("dial-no-answer", "no answer"))),
    }
}

/// A failed look-up has no kind of error to be known by later. The English stays the system's own.
fn name_not_found(error: io::Error) -> io::Error {
    let known = message!("dial-name-not-found", "its name could not be looked up");
    io::Error::other(Message::new(known.id().to_owned(), Vec::new(), error.to_string()))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.is_loopback(),
    })
}

/// `accept` gives where to send datagrams, for the address that the server names.
async fn shake_hands(
    tcp: TcpStream,
    mut url: Url,
    purpose: Purpose<'_>,
    accept: fn(UdpAddress) -> UdpAddress,
) -> Result<Dialled, DialError> {
    let ends = tcp.local_addr().and_then(|own| Ok((own, tcp.peer_addr()?)));
    let (own_address, their_address) =
        ends.map_err(|error| DialError::NoConnection(error.into()))?;
    let (handshake, hello) = Handshake::begin();
    let last_segment = node_hint(purpose.place) + purpose.suffix;
    url.path_segments_mut().expect("a WebSocket URL has a path").pop_if_empty().push(&last_segment);
    url.set_query(Some(&hello.to_string()));
    let max_bytes = Some(sealed_length(purpose.max_message_bytes));
    let limits = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_message_size(max_bytes)
        .max_frame_size(max_bytes);
    let connector = (url.scheme() == "wss").then(tls::connector).transpose()?;
    let opening = async {
        let opened = client_async_tls_with_config(url.as_str(), tcp, Some(limits), connector).await;
        let (mut socket, _) = opened.map_err(|error| explain_handshake(&error))?;
        let answer = match socket.next().await {
            Some(Ok(Frame::Binary(message))) => handshake.finish(&message).ok_or(None),
            Some(Ok(Frame::Close(frame))) => Err(frame.map(|frame| frame.code.into())),
            Some(Ok(_)) => Err(None),
            Some(Err(_)) | None => {
                return Err(DialError::NoConnection(message!("dial-hung-up", "it hung up")));
            }
        };
        Ok((socket, answer.map_err(DialError::NotSealed)?))
    };
    let (socket, mut answer) =
        timeout(STEP_LIMIT, opening).await.map_err(|_| DialError::Silent)??;
    let (named, greeting) = UdpAddress::split_from(&answer.greeting);
    let seal = answer.seal.datagrams.take().expect("the seal is new");
    Ok(Dialled {
        datagrams: Datagrams::open(seal, accept(named), their_address).await,
        socket: SealedSocket::new(socket, answer.seal),
        fingerprint: answer.fingerprint,
        greeting: greeting.to_vec(),
        own_address,
        their_address,
    })
}

fn explain_handshake(error: &Error) -> DialError {
    let tls_error = match error {
        Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()),
        _ => None,
    };
    match (tls_error, error) {
        (Some(rustls::Error::InvalidCertificate(cause)), _) => {
            DialError::Certificate(Message::quoting(cause))
        }
        (_, Error::Http(response)) if matches!(response.status().as_u16(), 429 | 500..=599) => {
            DialError::Unavailable(response.status())
        }
        _ => DialError::NoWebSocket(Message::quoting(plain_text(
            &error.to_string(),
            MAX_CAUSE_CHARS,
        ))),
    }
}
