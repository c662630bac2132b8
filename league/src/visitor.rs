//! One WebSocket from a player: its login, its limits and its round trip.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use governor::{DefaultDirectRateLimiter, Quota};
use slipframe_netcode::league::login::{self, Challenge, Seal};
use slipframe_netcode::league::protocol::{
    Errand, MAX_REQUEST_BYTES, Notice, PING_INTERVAL, Request,
};
use slipframe_rollback::ServerAddress;
use slipframe_rollback::refereed::InputBatch;
use slipframe_signaling::{SiteSocket, Source};
use tokio::net::TcpStream;
use tokio::time::{Interval, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Error, Message};

use crate::refusal::Refusal;

/// For an answer to the challenge or to a ping, and for a write.
const PATIENCE: Duration = Duration::from_secs(10);
/// A player sends 31.
const MESSAGES_A_SECOND: NonZeroU32 = NonZeroU32::new(120).unwrap();
/// What TCP hands over after the longest outage.
const MESSAGES_AT_ONCE: NonZeroU32 = NonZeroU32::new(1500).unwrap();
/// The round trip is the shortest of so many, which leaves out TCP's repeats.
const ROUND_TRIPS_KEPT: usize = 5;
const FIRST_ROUND_TRIPS: usize = 3;
/// How long a client has to read its last message.
const LINGER: Duration = Duration::from_secs(2);

type Stream = WebSocketStream<TcpStream>;

pub struct Visitor {
    pub source: Source,
    /// In hexadecimal, if the visitor has proved one.
    pub key: Option<String>,
    stream: Stream,
    seal: Seal,
    allowance: DefaultDirectRateLimiter,
    pings: Interval,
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

async fn write(stream: &mut Stream, bytes: Vec<u8>) -> Result<(), Refusal> {
    let sent = timeout(PATIENCE, stream.send(Message::binary(bytes))).await;
    sent.ok().and_then(Result::ok).ok_or(Refusal::Gone)
}

async fn close(mut stream: Stream, refusal: Option<&Refusal>) {
    let farewell = async {
        if let Some(refusal) = refusal {
            write(&mut stream, login::to_bytes(&Notice::Refused(refusal.to_string())))
                .await
                .ok()?;
        }
        stream.close(None).await.ok()?;
        // Dropping a socket with unread bytes resets it, and the last message could be lost.
        tokio::io::copy(stream.get_mut(), &mut tokio::io::sink()).await.ok()
    };
    if !matches!(refusal, Some(Refusal::Gone)) {
        let _ = timeout(LINGER, farewell).await;
    }
}

impl Visitor {
    /// `None` if the visitor has been turned away, with the reason.
    pub async fn greet(socket: SiteSocket, own: &[ServerAddress]) -> Option<(Self, Errand)> {
        let SiteSocket { stream, read_ahead, source, refusal, .. } = socket;
        let _ = stream.set_nodelay(true);
        let limits = WebSocketConfig::default()
            .read_buffer_size(1024)
            .write_buffer_size(0)
            .max_frame_size(Some(MAX_REQUEST_BYTES))
            .max_message_size(Some(MAX_REQUEST_BYTES));
        let mut stream =
            Stream::from_partially_read(stream, read_ahead, Role::Server, Some(limits)).await;
        if let Some(cause) = refusal {
            write(&mut stream, login::greeting(Err(cause))).await.ok()?;
            close(stream, None).await;
            return None;
        }
        let (challenge, greeting) = Challenge::fresh();
        write(&mut stream, greeting).await.ok()?;
        let answer = timeout(PATIENCE, read(&mut stream)).await.ok()?;
        let (seal, key, errand) = match answer.and_then(|answer| Ok(challenge.check(&answer, own)?))
        {
            Ok(login) => login,
            Err(refusal) => {
                close(stream, Some(&refusal)).await;
                return None;
            }
        };
        let mut pings = interval_at((Instant::now() + PING_INTERVAL).into(), PING_INTERVAL);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let quota = Quota::per_second(MESSAGES_A_SECOND).allow_burst(MESSAGES_AT_ONCE);
        let visitor = Self {
            source,
            key: key.map(hex::encode),
            stream,
            seal,
            allowance: DefaultDirectRateLimiter::direct(quota),
            pings,
            unanswered: VecDeque::new(),
            round_trips: VecDeque::new(),
        };
        Some((visitor, errand))
    }

    pub async fn send(&mut self, notice: &Notice) -> Result<(), Refusal> {
        write(&mut self.stream, login::to_bytes(notice)).await
    }

    async fn ping(&mut self) -> Result<(), Refusal> {
        // Counted and not timed, so that a league that stood still drops nobody.
        if self.unanswered.len() as u32 * PING_INTERVAL > PATIENCE {
            return Err(Refusal::Gone);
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
                bytes = read(&mut self.stream) => break bytes?,
            }
        };
        self.allowance.check().map_err(|_| Refusal::MessageRate(MESSAGES_A_SECOND.get()))?;
        let request = self.seal.open(&bytes)?;
        if let Some(sent_at) = self.unanswered.pop_front_if(|_| request == Request::Pong) {
            self.round_trips.push_front(sent_at.elapsed());
            self.round_trips.truncate(ROUND_TRIPS_KEPT);
        }
        Ok(request)
    }

    /// It can be cancelled.
    pub async fn next_inputs(&mut self) -> Result<InputBatch, Refusal> {
        loop {
            if let Request::Inputs(batch) = self.next_request().await? {
                return Ok(batch);
            }
        }
    }

    /// Keeps the connection alive until `event`.
    pub async fn wait_for<T>(&mut self, event: impl Future<Output = T>) -> Result<T, Refusal> {
        tokio::select! {
            biased;
            happened = event => Ok(happened),
            inputs = self.next_inputs() => Err(inputs.map_or_else(|refusal| refusal, |_| too_soon())),
        }
    }

    /// Takes a few samples, and tells the player.
    pub async fn measure_round_trip(&mut self) -> Result<Duration, Refusal> {
        self.ping().await?;
        while self.round_trips.len() < FIRST_ROUND_TRIPS {
            if self.next_request().await? != Request::Pong {
                return Err(too_soon());
            }
            self.ping().await?;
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

    pub async fn leave(self, refusal: Option<&Refusal>) {
        close(self.stream, refusal).await;
    }
}

fn too_soon() -> Refusal {
    Refusal::BadRequest("inputs came before any race".to_owned())
}
