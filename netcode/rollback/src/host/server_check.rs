//! Measures the way to a server, by its STUN answers.

use crate::error::ConnectError;
use crate::transport::server_address::ServerAddress;
use crate::transport::webrtc::random_token;
use crate::transport::webrtc::server_socket::{Received, STEP_LIMIT, ServerSocket};
use bytecodec::{DecodeExt, EncodeExt};
use futures_util::future::try_join_all;
use serde::Serialize;
use slipframe_message::{Message, Value, message};
use slipframe_signaling::RoomCode;
use slipframe_signaling::protocol::{Notice, VERSION_QUERY};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use stun_codec::rfc5389::Attribute;
use stun_codec::rfc5389::attributes::XorMappedAddress;
use stun_codec::rfc5389::methods::BINDING;
use stun_codec::{MessageClass, MessageDecoder, MessageEncoder, TransactionId};
use tokio::net::UdpSocket;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message as Frame;

/// Several, so that one port's number is not kept or changed by chance.
const SOCKETS: usize = 4;
const PROBES_A_SOCKET: usize = 25;
const PROBE_INTERVAL: Duration = Duration::from_millis(40);
/// An answer that takes longer counts as lost.
const LAST_ANSWER: Duration = Duration::from_secs(1);
const PINGS: u32 = 3;

/// What the routers between this computer and the internet do to its UDP ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Nat {
    /// The server sees this computer's own address.
    None,
    /// It sees another address, with the same ports.
    KeepsPorts,
    /// It sees other ports. A symmetric NAT does that, and one server cannot tell it from the few others
    /// that do.
    ChangesPorts,
}

/// The way to a server.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ServerCheck {
    /// The median, over UDP if that gets through.
    pub rtt_ms: u32,
    /// Of 100 UDP packets and their answers. `None` if none was answered.
    pub loss_percent: Option<f32>,
    /// `None` if none was answered.
    pub nat: Option<Nat>,
}

impl ServerCheck {
    /// For the player, a sentence each.
    pub fn advice(&self) -> Vec<Message> {
        let nat = match self.nat {
            Some(Nat::None) => message!(
                "check-no-nat",
                "There is no NAT on the way to it, so most races can go directly."
            ),
            Some(Nat::KeepsPorts) => message!(
                "check-nat-keeps-ports",
                "Your NAT keeps port numbers, so most races can go directly."
            ),
            Some(Nat::ChangesPorts) => {
                message!(
                    "check-nat-changes-ports",
                    "Your NAT changes port numbers, as a symmetric one does, so many races will go \
                    through the server."
                )
            }
            None => message!(
                "check-no-udp",
                "It does not answer over UDP, so races will mostly go through the server."
            ),
        };
        let ms = self.rtt_ms;
        let trip = match self.loss_percent {
            None => message!("check-round-trip", "A round trip to the server takes {ms} ms.", ms),
            Some(loss) => message!(
                "check-round-trip-and-loss",
                "A round trip to the server takes {ms} ms, and {percent}% of packets are lost.",
                ms,
                percent = Value::Decimal(format!("{loss:.0}"))
            ),
        };
        vec![trip, nat]
    }
}

/// Blocks for a few seconds. It enters an empty room, to learn the server's STUN port.
pub fn check_server(server: &ServerAddress) -> Result<ServerCheck, ConnectError> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let checked = runtime.block_on(check(server));
    // A name look-up that hangs must not hold up the answer.
    runtime.shutdown_background();
    checked
}

fn failed(error: io::Error) -> ConnectError {
    ConnectError::Transport { cause: error.into() }
}

async fn check(server: &ServerAddress) -> Result<ServerCheck, ConnectError> {
    let query = [("role", "play"), ("ticket", &random_token()), VERSION_QUERY];
    let mut socket = ServerSocket::open(server, &RoomCode::secret().to_string(), &query).await?;
    let (mut stun_port, mut pings) = (None, Vec::new());
    for number in 0..PINGS {
        let sent_at = Instant::now();
        socket.send(Frame::Ping(number.to_le_bytes().to_vec().into())).await?;
        loop {
            let received =
                timeout(STEP_LIMIT.saturating_sub(sent_at.elapsed()), socket.receive()).await;
            match received.map_err(|_| socket.silent())?? {
                Some(Received::Notice(Notice::Welcome { ice, .. })) => stun_port = ice.stun_port,
                Some(Received::Receipt(_)) => break pings.push(sent_at.elapsed()),
                _ if sent_at.elapsed() > STEP_LIMIT => return Err(socket.silent()),
                _ => {}
            }
        }
    }
    socket.send(Frame::Close(None)).await?;
    let stun = stun_port.map(|port| SocketAddr::new(socket.server_address.ip(), port));
    let probing = stun.into_iter().flat_map(|stun| (0..SOCKETS).map(move |_| stun));
    let probed =
        try_join_all(probing.map(|stun| probe(socket.own_ip, stun))).await.map_err(failed)?;
    let trips: Vec<_> = probed.iter().flat_map(|probed| probed.trips.clone()).collect();
    let lost = 1.0 - trips.len() as f32 / (SOCKETS * PROBES_A_SOCKET) as f32;
    let mut kinds: Vec<_> = probed.iter().filter_map(|probed| probed.nat).collect();
    kinds.sort_by_key(|nat| *nat as u8);
    let nat = kinds.get(kinds.len() / 2).copied();
    let mut trips = if trips.is_empty() { pings } else { trips };
    trips.sort();
    let rtt_ms = trips[trips.len() / 2].as_millis() as u32;
    Ok(ServerCheck { rtt_ms, loss_percent: nat.map(|_| (100.0 * lost).round()), nat })
}

#[derive(Default)]
struct Probed {
    trips: Vec<Duration>,
    nat: Option<Nat>,
}

async fn probe(own_ip: IpAddr, stun: SocketAddr) -> io::Result<Probed> {
    let socket = UdpSocket::bind((own_ip, 0)).await?;
    socket.connect(stun).await?;
    let (own, mut probed) = (socket.local_addr()?, Probed::default());
    let (mut waiting, mut sent, mut due) = (Vec::new(), 0, Instant::now());
    let mut datagram = [0; 1500];
    while sent < PROBES_A_SOCKET || !waiting.is_empty() {
        tokio::select! {
            () = sleep_until(due) => {
                if sent == PROBES_A_SOCKET {
                    break;
                }
                let id = TransactionId::new(rand::random());
                // One that cannot be sent counts as lost.
                let _ = socket.send(&binding_request(id)).await;
                waiting.push((id, Instant::now()));
                sent += 1;
                due += if sent == PROBES_A_SOCKET { LAST_ANSWER } else { PROBE_INTERVAL };
            }
            received = socket.recv(&mut datagram) => {
                let Some((id, seen)) = received.ok().and_then(|length| read_answer(&datagram[..length])) else {
                    continue;
                };
                for (_, sent_at) in waiting.extract_if(.., |(waited_for, _)| *waited_for == id) {
                    probed.trips.push(sent_at.elapsed());
                    probed.nat = Some(match (seen.ip() == own.ip(), seen.port() == own.port()) {
                        (true, true) => Nat::None,
                        (false, true) => Nat::KeepsPorts,
                        (_, false) => Nat::ChangesPorts,
                    });
                }
            }
        }
    }
    Ok(probed)
}

fn binding_request(id: TransactionId) -> Vec<u8> {
    let request = stun_codec::Message::<Attribute>::new(MessageClass::Request, BINDING, id);
    MessageEncoder::new().encode_into_bytes(request).expect("it has no attributes")
}

fn read_answer(datagram: &[u8]) -> Option<(TransactionId, SocketAddr)> {
    let answer = MessageDecoder::<Attribute>::new().decode_from_bytes(datagram).ok()?.ok()?;
    Some((answer.transaction_id(), answer.get_attribute::<XorMappedAddress>()?.address()))
}
