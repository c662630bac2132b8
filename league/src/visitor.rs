//! One connection from a player: its login, its limits and its round trip.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use futures_util::{Sink, SinkExt, StreamExt};
use governor::{DefaultDirectRateLimiter, Quota};
use slipframe_netcode::league::login::{self, Login};
use slipframe_netcode::league::protocol::{
    MAX_REQUEST_BYTES, NO_KEY_YET, Notice, OUTAGE_LIMIT, PING_INTERVAL, Request, UDP_ONLY_LIMIT,
};
use slipframe_rollback::{ServerAddress, decode};
use slipframe_signaling::seal::{SealedSocket, ServerKey, sealed_length};
use slipframe_signaling::{ClientUdp, SiteSocket, Source};
use tokio::net::TcpStream;
use tokio::time::{Interval, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Error, Message};

use crate::refusal::Refusal;

/// For the login, for an answer to a ping, and for a write.
const PATIENCE: Duration = Duration::from_secs(10);
/// By each way. A player sends 20 to 60.
const MESSAGES_A_SECOND: NonZeroU32 = NonZeroU32::new(120).unwrap();
/// What TCP hands over after the longest outage.
const MESSAGES_AT_ONCE: NonZeroU32 = NonZeroU32::new(1500).unwrap();
/// The round trip is the shortest of so many, which leaves out TCP's repeats.
const ROUND_TRIPS_KEPT: usize = 5;
const MAX_ADDRESS_BYTES: usize = 1000;
const FIRST_ROUND_TRIPS: usize = 3;
/// How long a client has to read its last message.
const LINGER: Duration = Duration::from_secs(5);

type BareStream = WebSocketStream<TcpStream>;
type Stream = SealedSocket<BareStream>;

pub struct Visitor {
    pub source: Source,
    /// In hexadecimal, if the visitor has proved one.
    pub key: Option<String>,
    /// The league's address, as the visitor gave it.
    pub dialled: String,
    /// That address is the league's own, or they have accepted that it leads here.
    pub knows_this_league: bool,
    /// The path for which a proxy chose this node, if one did.
    pub proxied_path: Option<String>,
    stream: Stream,
    /// The stream has broken, while datagrams were still coming.
    is_udp_only: bool,
    udp: ClientUdp,
    allowance: DefaultDirectRateLimiter,
    udp_allowance: DefaultDirectRateLimiter,
    pings: Interval,
    /// Once datagrams have come: pings since the last. Until then, each ping must be answered.
    pings_since_datagram: Option<u32>,
    unanswered: VecDeque<Instant>,
    round_trips: VecDeque<Duration>,
}

async fn read(stream: &mut Stream) -> Result<Bytes, Refusal> {
    match stream.next().await {
        Some(Ok(Message::Binary(bytes))) => Ok(bytes),
        Some(Err(Error::Capacity(_))) => Err(Refusal::MessageSize),
        Some(Ok(Message::Close(_)) | Err(_)) | None => Err(Refusal::Gone),
        Some(Ok(_)) => Err(Refusal::BadRequest("messages must be binary".to_owned())),
    }
}

async fn write(stream: &mut (impl Sink<Message> + Unpin), bytes: Vec<u8>) -> Result<(), Refusal> {
    let sent = timeout(PATIENCE, stream.send(Message::binary(bytes))).await;
    sent.ok().and_then(Result::ok).ok_or(Refusal::Gone)
}

async fn close(mut stream: Stream, last_words: &Notice) {
    if write(&mut stream, login::to_bytes(last_words)).await.is_ok() {
        let _ = timeout(LINGER, close_bare(stream.into_inner(), None)).await;
    }
}

async fn close_bare(mut stream: BareStream, frame: Option<CloseFrame>) -> Option<()> {
    stream.close(frame).await.ok()?;
    // Dropping a socket with unread bytes resets it, and the last message could be lost.
    tokio::io::copy(stream.get_mut(), &mut tokio::io::sink()).await.ok().map(drop)
}

/// `None` if there is nobody left to tell.
fn notice_of(refusal: &Refusal) -> Option<Notice> {
    (!matches!(refusal, Refusal::Gone)).then(|| Notice::Refused(refusal.message().into()))
}

/// `None` if there can be no handshake.
async fn seal(socket: SiteSocket, key: Option<ServerKey>) -> Option<(Stream, ClientUdp)> {
    let answered = key.and_then(|key| socket.answer(&key, &login::greeting()));
    let SiteSocket { stream, read_ahead, hello, .. } = socket;
    let _ = stream.set_nodelay(true);
    let limits = WebSocketConfig::default()
        .read_buffer_size(1024)
        .write_buffer_size(0)
        .max_frame_size(Some(sealed_length(MAX_REQUEST_BYTES)))
        .max_message_size(Some(sealed_length(MAX_REQUEST_BYTES)));
    let mut stream =
        BareStream::from_partially_read(stream, read_ahead, Role::Server, Some(limits)).await;
    let frame = match (hello, answered) {
        (Some(_), Some((seal, answer, udp))) => {
            write(&mut stream, answer).await.ok()?;
            return Some((SealedSocket::new(stream, seal), udp));
        }
        (Some(_), None) => Some(CloseFrame { code: NO_KEY_YET.into(), reason: "".into() }),
        // A client that cannot seal learns the versions, so that it can say that they differ.
        (None, _) => write(&mut stream, login::greeting()).await.ok().map(|()| None)?,
    };
    let _ = timeout(LINGER, close_bare(stream, frame)).await;
    None
}

/// With the public key, if the player has proved one.
async fn read_login(
    stream: &mut Stream,
    own: &[ServerAddress],
) -> Result<(Login, Option<[u8; 32]>), Refusal> {
    let bytes = timeout(PATIENCE, read(stream)).await.map_err(|_| Refusal::Gone)??;
    let login: Login = decode(&bytes).map_err(|_| Refusal::Unreadable)?;
    // It may be stored, and shown again.
    if login.server.len() > MAX_ADDRESS_BYTES || login.server.contains(char::is_control) {
        return Err(Refusal::BadRequest(format!(
            "the league's address is not text of at most {MAX_ADDRESS_BYTES} bytes"
        )));
    }
    if !own.is_empty() && own.iter().all(|own| own.to_string() != login.server) {
        return Err(Refusal::OtherAddress);
    }
    let key = login.proven_key(stream.handshake_hash())?;
    Ok((login, key))
}

/// Whether `dialled` is that very socket. A host name could be anybody's, whatever it points at.
fn names(dialled: &str, socket: SocketAddr) -> bool {
    let (ip, port) = (socket.ip().to_canonical(), socket.port());
    let by_name = ip.is_loopback().then(|| format!("localhost:{port}"));
    (by_name.into_iter().chain([SocketAddr::new(ip, port).to_string()]))
        .any(|own| own.parse::<ServerAddress>().is_ok_and(|own| own.to_string() == dialled))
}

impl Visitor {
    /// `None` if the visitor has been turned away, with the reason.
    pub async fn greet(
        mut socket: SiteSocket,
        league_key: Option<ServerKey>,
        own: &[ServerAddress],
    ) -> Option<(Self, Login)> {
        let (source, proxied_path, limit) =
            (socket.source, socket.is_proxied.then(|| socket.path.clone()), socket.refusal.take());
        let reached = socket.stream.local_addr().ok()?;
        let (mut stream, udp) = seal(socket, league_key).await?;
        if let Some(limit) = limit {
            close(stream, &Notice::NoRoom(limit.into())).await;
            return None;
        }
        let (login, key) = match read_login(&mut stream, own).await {
            Ok(login) => login,
            Err(refusal) => {
                close(stream, &notice_of(&refusal)?).await;
                return None;
            }
        };
        let mut pings = interval_at((Instant::now() + PING_INTERVAL).into(), PING_INTERVAL);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let quota = Quota::per_second(MESSAGES_A_SECOND).allow_burst(MESSAGES_AT_ONCE);
        let visitor = Self {
            source,
            key: key.map(hex::encode),
            dialled: login.server.clone(),
            knows_this_league: login.is_accepted
                || !own.is_empty()
                || names(&login.server, reached),
            proxied_path,
            stream,
            is_udp_only: false,
            udp,
            allowance: DefaultDirectRateLimiter::direct(quota),
            udp_allowance: DefaultDirectRateLimiter::direct(quota),
            pings,
            pings_since_datagram: None,
            unanswered: VecDeque::new(),
            round_trips: VecDeque::new(),
        };
        Some((visitor, login))
    }

    pub async fn send(&mut self, notice: &Notice) -> Result<(), Refusal> {
        write(&mut self.stream, login::to_bytes(notice)).await
    }

    /// It never waits.
    pub fn send_datagram(&mut self, now: Instant, datagram: Vec<u8>) {
        let bytes = login::to_bytes(&Notice::Datagram(datagram));
        if !self.udp.send(now, &bytes) {
            self.stream.send_or_drop(bytes);
        }
    }

    async fn ping(&mut self) -> Result<(), Refusal> {
        // Counted and not timed, so that a league that stood still drops nobody.
        let (silent_pings, limit) = match self.pings_since_datagram {
            Some(pings) if self.is_udp_only => (pings, UDP_ONLY_LIMIT),
            Some(pings) => (pings, OUTAGE_LIMIT),
            None => (self.unanswered.len() as u32, PATIENCE),
        };
        if silent_pings * PING_INTERVAL > limit {
            return Err(Refusal::Gone);
        }
        if let Some(pings) = &mut self.pings_since_datagram {
            // It only keeps a proxy from closing the WebSocket, which must not hold up the race.
            *pings += 1;
            self.stream.send_or_drop(login::to_bytes(&Notice::Ping { rtt_ms: 0 }));
            return Ok(());
        }
        self.unanswered.push_back(Instant::now());
        let rtt_ms = self.round_trip().as_millis() as u32;
        self.send(&Notice::Ping { rtt_ms }).await
    }

    /// Pings while it waits. It can be cancelled.
    pub async fn next_request(&mut self) -> Result<Request, Refusal> {
        let bytes = loop {
            tokio::select! {
                biased;
                _ = self.pings.tick() => self.ping().await?,
                bytes = read(&mut self.stream), if !self.is_udp_only => {
                    if matches!(bytes, Err(Refusal::Gone)) && self.udp.is_in_use(Instant::now()) {
                        self.is_udp_only = true;
                        continue;
                    }
                    let too_many = |_| Refusal::MessageRate(MESSAGES_A_SECOND.get());
                    break self.allowance.check().map_err(too_many).and(bytes)?;
                }
                bytes = self.udp.receive() => if self.udp_allowance.check().is_ok() {
                    break bytes.into();
                },
            }
        };
        let request = decode(&bytes).map_err(|_| Refusal::Unreadable)?;
        if self.pings_since_datagram.is_some() || matches!(request, Request::Datagram(_)) {
            self.pings_since_datagram = Some(0);
        }
        if let Some(sent_at) = self.unanswered.pop_front_if(|_| request == Request::Pong) {
            self.round_trips.push_front(sent_at.elapsed());
            self.round_trips.truncate(ROUND_TRIPS_KEPT);
        }
        Ok(request)
    }

    /// It can be cancelled.
    pub async fn next_datagram(&mut self) -> Result<Vec<u8>, Refusal> {
        loop {
            if let Request::Datagram(datagram) = self.next_request().await? {
                return Ok(datagram);
            }
        }
    }

    /// Keeps the connection alive until `event`.
    pub async fn wait_for<T>(&mut self, event: impl Future<Output = T>) -> Result<T, Refusal> {
        let mut event = std::pin::pin!(event);
        loop {
            tokio::select! {
                biased;
                happened = &mut event => return Ok(happened),
                request = self.next_request() => drop(request?),
            }
        }
    }

    /// Takes a few samples, and tells the player. If all are over `limit`, which they can be by loss
    /// alone, it takes as many again.
    pub async fn measure_round_trip(&mut self, limit: Duration) -> Result<Duration, Refusal> {
        self.ping().await?;
        for samples in 1..=2 * FIRST_ROUND_TRIPS {
            if self.next_request().await? != Request::Pong {
                return Err(too_soon());
            }
            self.ping().await?;
            if samples >= FIRST_ROUND_TRIPS && self.round_trip() <= limit {
                break;
            }
        }
        Ok(self.round_trip())
    }

    /// Waits until the player has answered a new ping.
    pub async fn confirm_presence(&mut self) -> Result<(), Refusal> {
        self.ping().await?;
        for _ in 0..self.unanswered.len() {
            if self.next_request().await? != Request::Pong {
                return Err(too_soon());
            }
        }
        Ok(())
    }

    fn round_trip(&self) -> Duration {
        self.round_trips.iter().min().copied().unwrap_or_default()
    }

    /// In a race the last words go by UDP too, in answer to each datagram, as TCP may be slow or dead.
    pub async fn leave(mut self, answer: Result<Notice, Refusal>) {
        let Some(last_words) = answer.map_or_else(|refusal| notice_of(&refusal), Some) else {
            return;
        };
        let repeat = async {
            if self.pings_since_datagram.is_some() {
                let bytes = login::to_bytes(&last_words);
                loop {
                    let _ = self.udp.send(Instant::now(), &bytes);
                    self.udp.receive().await;
                }
            }
            std::future::pending().await
        };
        if self.is_udp_only {
            let _ = timeout(LINGER, repeat).await;
            return;
        }
        tokio::select! {
            biased;
            () = close(self.stream, &last_words) => {}
            () = repeat => {}
        }
    }
}

fn too_soon() -> Refusal {
    Refusal::BadRequest("inputs came before any race".to_owned())
}
