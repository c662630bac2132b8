//! Opens a WebSocket to a server, for a room or for whatever else that server offers.

use super::network::has_network;
use super::server_address::ServerAddress;
use crate::encoding::plain_text;
use crate::error::ConnectError;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use std::io;
use std::time::Duration;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, client_async_tls_with_config};

/// For each of: connecting, and the handshakes of TLS and WebSocket together.
const STEP_LIMIT: Duration = Duration::from_secs(4);
/// TCP repeats a lost SYN only after 1 s and 3 s. Fresh tries find the end of an outage sooner.
const STAGGER: Duration = Duration::from_millis(400);
const MAX_CAUSE_CHARS: usize = 200;

/// An open WebSocket, with or without TLS.
pub type WebSocket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// Why no WebSocket opened. Each message can follow "the server cannot be reached:".
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DialError {
    #[error("this machine has no network")]
    NoNetwork,
    #[error("{0}")]
    NoConnection(String),
    #[error("it did not answer in time")]
    Silent,
    #[error("its certificate was refused ({0})")]
    Certificate(String),
    #[error("it is busy or down, and answered HTTP {0}")]
    Unavailable(StatusCode),
    #[error("it opened no WebSocket ({0}), so check the address, and ws:// against wss://")]
    NoWebSocket(String),
}

impl DialError {
    pub(super) fn into_connect_error(self, server: &ServerAddress) -> ConnectError {
        let server = server.to_string();
        match self {
            Self::NoNetwork => ConnectError::NoNetwork,
            Self::NoConnection(cause) => ConnectError::ServerUnreachable { server, cause },
            Self::Silent => ConnectError::ServerSilent { server },
            Self::Certificate(cause) => ConnectError::Certificate { server, cause },
            Self::Unavailable(status) => ConnectError::ServerClosed { reason: status.to_string() },
            Self::NoWebSocket(cause) => ConnectError::NotOurServer { server, cause },
        }
    }
}

/// Opens the WebSocket at `path` under the server's address. It will refuse a message that is
/// longer than `max_message_bytes`.
pub async fn dial(
    server: &ServerAddress,
    path: &[&str],
    query: &[(&str, &str)],
    max_message_bytes: usize,
) -> Result<WebSocket, DialError> {
    let tcp = match timeout(STEP_LIMIT, connect(&server.host_and_port())).await {
        Ok(Ok(tcp)) => tcp,
        Ok(Err(error)) if has_no_route(&error) && !server.is_loopback() => {
            return Err(DialError::NoNetwork);
        }
        Ok(Err(error)) => return Err(DialError::NoConnection(error.to_string())),
        Err(_) => return Err(DialError::NoConnection("no answer".to_owned())),
    };
    let limits = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_message_size(Some(max_message_bytes))
        .max_frame_size(Some(max_message_bytes));
    let url = server.url(path, query);
    let handshake = client_async_tls_with_config(url.as_str(), tcp, Some(limits), None);
    let opened = timeout(STEP_LIMIT, handshake).await.map_err(|_| DialError::Silent)?;
    opened.map(|(socket, _)| socket).map_err(|error| explain_handshake(&error))
}

/// Tries each address in turn and then again, without waiting for earlier tries to fail. So an
/// address that is dead, as an IPv6 one often is, costs only a moment.
async fn connect(host_and_port: &str) -> io::Result<TcpStream> {
    let addresses: Vec<_> = lookup_host(host_and_port).await?.collect();
    let (mut tries, mut failures) = (FuturesUnordered::new(), 0);
    for address in addresses.iter().cycle() {
        tries.push(TcpStream::connect(address));
        tokio::select! {
            () = sleep(STAGGER) => {}
            Some(tried) = tries.next() => match tried {
                Ok(tcp) => return tcp.set_nodelay(true).map(|()| tcp),
                Err(error) if failures + 1 >= addresses.len() && tries.is_empty() => return Err(error),
                Err(_) => failures += 1,
            }
        }
    }
    Err(io::Error::other("the name has no address"))
}

/// A network with no gateway is still a network: a refusal, for one, shows that it works.
fn has_no_route(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, HostUnreachable};
    !matches!(error.kind(), ConnectionRefused | HostUnreachable) && !has_network()
}

fn explain_handshake(error: &Error) -> DialError {
    let tls_error = match error {
        Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()),
        _ => None,
    };
    match (tls_error, error) {
        (Some(rustls::Error::InvalidCertificate(cause)), _) => {
            DialError::Certificate(cause.to_string())
        }
        (_, Error::Http(response)) if matches!(response.status().as_u16(), 429 | 500..=599) => {
            DialError::Unavailable(response.status())
        }
        _ => DialError::NoWebSocket(plain_text(&error.to_string(), MAX_CAUSE_CHARS)),
    }
}
