//! One WebSocket to the signaling server, with each way that it can fail put into words.

use super::ServerAddress;
use crate::encoding::plain_text;
use crate::error::ConnectError;
use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use matchbox_socket::PeerId;
use slipframe_signaling::protocol::{Notice, Relayed, close};
use std::io;
use std::net::IpAddr;
use std::time::Duration;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, client_async_tls_with_config};
use url::Url;

/// For each of: connecting, and the WebSocket's opening handshake with the first notice.
pub(super) const STEP_LIMIT: Duration = Duration::from_secs(4);
/// TCP repeats a lost SYN only after 1 s and 3 s. Fresh tries find the end of an outage sooner.
const DIAL_STAGGER: Duration = Duration::from_millis(400);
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
    pub own_ip: Option<IpAddr>,
    server: ServerAddress,
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
}

impl ServerSocket {
    pub async fn open(server: &ServerAddress, url: &Url) -> Result<Self, ConnectError> {
        let name = server.to_string();
        let unreachable =
            |cause: String| ConnectError::ServerUnreachable { server: name.clone(), cause };
        let tcp = match timeout(STEP_LIMIT, dial(&server.host_and_port())).await {
            Ok(Ok(tcp)) => tcp,
            Ok(Err(error)) if has_no_route(&error) && !is_loopback(server) => {
                return Err(ConnectError::NoNetwork);
            }
            Ok(Err(error)) => return Err(unreachable(error.to_string())),
            Err(_) => return Err(unreachable("no answer".to_owned())),
        };
        let own_ip = tcp.local_addr().ok().map(|address| address.ip());
        let limits = WebSocketConfig::default()
            .read_buffer_size(4096)
            .max_message_size(Some(MAX_NOTICE_BYTES))
            .max_frame_size(Some(MAX_NOTICE_BYTES));
        match timeout(
            STEP_LIMIT,
            client_async_tls_with_config(url.as_str(), tcp, Some(limits), None),
        )
        .await
        {
            Ok(Ok((stream, _))) => Ok(Self { own_ip, server: server.clone(), stream }),
            Ok(Err(error)) => Err(explain_handshake(name, &error)),
            Err(_) => Err(ConnectError::ServerSilent { server: name }),
        }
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

/// A network with no gateway is still a network: a refusal, for one, shows that it works.
fn has_no_route(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, HostUnreachable};
    !matches!(error.kind(), ConnectionRefused | HostUnreachable) && !super::diagnosis::has_network()
}

fn is_loopback(server: &ServerAddress) -> bool {
    match server.host() {
        url::Host::Domain(name) => name == "localhost",
        url::Host::Ipv4(ip) => ip.is_loopback(),
        url::Host::Ipv6(ip) => ip.is_loopback(),
    }
}

/// Tries each address in turn and then again, without waiting for earlier tries to fail.
async fn dial(host_and_port: &str) -> io::Result<TcpStream> {
    let addresses: Vec<_> = lookup_host(host_and_port).await?.collect();
    let (mut tries, mut failures) = (FuturesUnordered::new(), 0);
    for address in addresses.iter().cycle() {
        tries.push(TcpStream::connect(address));
        tokio::select! {
            () = sleep(DIAL_STAGGER) => {}
            Some(tried) = tries.next() => match tried {
                Ok(tcp) => return tcp.set_nodelay(true).map(|()| tcp),
                Err(error) if failures + 1 >= addresses.len() && tries.is_empty() => return Err(error),
                Err(_) => failures += 1,
            }
        }
    }
    Err(io::Error::other("the name has no address"))
}

fn explain_handshake(server: String, error: &Error) -> ConnectError {
    let tls_error = match error {
        Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()),
        _ => None,
    };
    match (tls_error, error) {
        (Some(rustls::Error::InvalidCertificate(cause)), _) => {
            ConnectError::Certificate { server, cause: cause.to_string() }
        }
        (_, Error::Http(response)) if matches!(response.status().as_u16(), 429 | 502..=504) => {
            ConnectError::ServerClosed { reason: response.status().to_string() }
        }
        _ => ConnectError::NotOurServer {
            server,
            cause: plain_text(&error.to_string(), MAX_REASON_CHARS),
        },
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
