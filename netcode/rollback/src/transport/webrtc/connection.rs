//! One WebRTC connection: a matchbox socket of its own, with a single peer.
//!
//! matchbox can neither drop one peer nor restart ICE, and a fault in any handshake ends its whole
//! socket. With a socket each, a connection can be replaced, or a spectator dropped, by itself.

use super::candidates::{CandidateFilter, HostCandidate};
use super::containment::contain;
use super::signal::Step;
use crate::transport::port_requests::PortRequests;
use crate::transport::{MAX_DATAGRAM_BYTES, MAX_DATAGRAMS_A_SECOND, MAX_MESSAGE_BYTES, Remote};
use futures_util::StreamExt;
use matchbox_socket::async_trait::async_trait;
use matchbox_socket::{
    Packet, PeerEvent, PeerId, PeerRequest, RtcIceServerConfig, SignalingError, Signaller,
    SignallerBuilder, WebRtcChannel, WebRtcSocket,
};
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::Instant;

/// Messages are cut into chunks of this size, each behind a byte that says whether more follow.
const CHUNK_BYTES: usize = 8 << 10;
/// A chunk of this one byte only says that the sender's channels are open.
const KNOCK: u8 = 2;
const MAX_SIGNALS: u32 = 64;

pub(super) struct Report {
    pub remote: Remote,
    pub attempt: u32,
    pub news: Happening,
}

pub(super) enum Happening {
    /// To pass on to the other end.
    Signal(Step),
    Opened,
    Relayed(bool),
    Message(Vec<u8>),
    Datagram(Vec<u8>),
    Misbehaved(&'static str),
    Closed,
}

pub(super) enum Outgoing {
    Message(Vec<u8>),
    Datagram(Vec<u8>),
}

/// Closes when dropped.
pub(super) struct Connection {
    pub started_at: Instant,
    pub relayed: bool,
    peer_id: PeerId,
    signals: mpsc::UnboundedSender<PeerEvent>,
    signals_received: u32,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    task: AbortHandle,
}

pub(super) struct Plan {
    pub remote: Remote,
    pub attempt: u32,
    pub peer_id: PeerId,
    /// Whether this end makes the offer.
    pub calling: bool,
    pub ice: RtcIceServerConfig,
    pub own_ip: IpAddr,
    pub port_requests: Option<PortRequests>,
    pub reports: mpsc::Sender<Report>,
}

impl Connection {
    pub fn start(plan: Plan) -> Self {
        let (signals, signals_in) = mpsc::unbounded_channel();
        let (outgoing, outgoing_in) = mpsc::unbounded_channel();
        let peer_id = plan.peer_id;
        if plan.calling {
            let _ = signals.send(PeerEvent::NewPeer(peer_id));
        }
        let reporter =
            Reporter { remote: plan.remote, attempt: plan.attempt, reports: plan.reports };
        let task = tokio::spawn(async move {
            let signaller = LocalSignaller {
                signals: signals_in,
                reporter: reporter.clone(),
                candidates: CandidateFilter::new(plan.own_ip),
                port_requests: plan.port_requests,
                open_ports: JoinSet::new(),
            };
            let (socket, message_loop) = WebRtcSocket::builder("")
                .ice_server(plan.ice)
                .signaller_builder(Arc::new(Prebuilt(Mutex::new(Some(signaller)))))
                .signaling_keep_alive_interval(None)
                .add_reliable_channel()
                .add_unreliable_channel()
                .build();
            tokio::select! {
                () = contain(message_loop) => {}
                _ = pump(socket, peer_id, outgoing_in, &reporter) => {}
            }
            reporter.report(Happening::Closed).await;
        });
        Self {
            started_at: Instant::now(),
            relayed: false,
            peer_id,
            signals,
            signals_received: 0,
            outgoing,
            task: task.abort_handle(),
        }
    }

    pub fn signal(&mut self, step: Step) {
        self.signals_received = self.signals_received.saturating_add(1);
        if let Some(data) = step.into_matchbox().filter(|_| self.signals_received <= MAX_SIGNALS) {
            let _ = self.signals.send(PeerEvent::Signal { sender: self.peer_id, data });
        }
    }

    pub fn send(&self, outgoing: Outgoing) {
        // If the task has ended, its `Closed` report is on the way.
        let _ = self.outgoing.send(outgoing);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Carries packets between matchbox's channels and ours until either side closes.
async fn pump(
    mut socket: WebRtcSocket,
    peer_id: PeerId,
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
    reporter: &Reporter,
) -> Option<()> {
    let (mut reliable, mut unreliable) =
        (socket.take_channel(0).ok()?, socket.take_channel(1).ok()?);
    // Polled, because matchbox learns whether a peer is relayed only if it was seen to connect here.
    while socket.try_update_peers().ok()?.is_empty() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    knock(&mut reliable, &mut unreliable, peer_id).await?;
    reporter.report(Happening::Opened).await;

    // A spectator sends only receipts on the reliable channel.
    let max_message_bytes = if reporter.remote == Remote::Player { MAX_MESSAGE_BYTES } else { 16 };
    let (mut message, mut relayed, mut allowance) = (Vec::new(), false, MAX_DATAGRAMS_A_SECOND / 5);
    let mut upkeep = tokio::time::interval(Duration::from_millis(200));
    loop {
        let news = tokio::select! {
            next = outgoing.recv() => {
                match next? {
                    Outgoing::Datagram(bytes) => unreliable.try_send(bytes.into(), peer_id).ok()?,
                    Outgoing::Message(bytes) => chunks(&bytes).try_for_each(|chunk| reliable.try_send(chunk, peer_id)).ok()?,
                }
                continue;
            }
            received = unreliable.next() => match received?.1 {
                // The channel adds a byte.
                bytes if bytes.len() > MAX_DATAGRAM_BYTES + 1 => Happening::Misbehaved("a datagram that is too long"),
                _ if allowance == 0 => continue,
                bytes => {
                    allowance -= 1;
                    Happening::Datagram(bytes.into())
                }
            },
            received = reliable.next() => match received?.1.split_first() {
                Some((&KNOCK, [])) => continue,
                Some((&more, bytes)) if message.len() + bytes.len() < max_message_bytes => {
                    message.extend_from_slice(bytes);
                    if more != 0 {
                        continue;
                    }
                    Happening::Message(std::mem::take(&mut message))
                }
                _ => Happening::Misbehaved("a message that is empty or too long"),
            },
            _ = upkeep.tick() => {
                allowance = MAX_DATAGRAMS_A_SECOND / 5;
                socket.try_update_peers().ok().filter(Vec::is_empty)?;
                if socket.is_relayed(peer_id).is_none_or(|now| now == relayed) {
                    continue;
                }
                relayed = !relayed;
                Happening::Relayed(relayed)
            }
        };
        let misbehaved = matches!(news, Happening::Misbehaved(_));
        reporter.report(news).await;
        if misbehaved {
            return None;
        }
    }
}

/// Waits until the other end has its channels open too.
///
/// If a datagram overtakes the end of SCTP's handshake, webrtc-rs 0.21 leaves that end's unreliable
/// channel ordered and reliable for good, and every loss then holds up all later inputs.
async fn knock(
    reliable: &mut WebRtcChannel,
    unreliable: &mut WebRtcChannel,
    peer_id: PeerId,
) -> Option<()> {
    loop {
        // Repeated so that SCTP notices a lost one before its timeout of a second.
        reliable.try_send(vec![KNOCK].into(), peer_id).ok()?;
        tokio::select! {
            received = reliable.next() => return received.map(drop),
            received = unreliable.next() => return received.map(drop),
            () = tokio::time::sleep(Duration::from_millis(100)) => {}
        }
    }
}

fn chunks(message: &[u8]) -> impl Iterator<Item = Packet> {
    let last = message.len().div_ceil(CHUNK_BYTES).saturating_sub(1);
    message
        .chunks(CHUNK_BYTES)
        .enumerate()
        .map(move |(index, chunk)| [&[u8::from(index < last)], chunk].concat().into())
}

#[derive(Clone)]
struct Reporter {
    remote: Remote,
    attempt: u32,
    reports: mpsc::Sender<Report>,
}

impl Reporter {
    async fn report(&self, news: Happening) {
        let _ =
            self.reports.send(Report { remote: self.remote, attempt: self.attempt, news }).await;
    }
}

/// Stands in for matchbox's WebSocket, which all our connections share.
struct LocalSignaller {
    signals: mpsc::UnboundedReceiver<PeerEvent>,
    reporter: Reporter,
    candidates: CandidateFilter,
    port_requests: Option<PortRequests>,
    /// Each keeps a port of the router open, until this is dropped.
    open_ports: JoinSet<()>,
}

impl LocalSignaller {
    fn offer_outside_address(&mut self, candidate: &str) {
        let (Some(requests), Some(inside)) = (&self.port_requests, HostCandidate::read(candidate))
        else {
            return;
        };
        let (mut answers, reporter) = (requests.open(inside.address), self.reporter.clone());
        self.open_ports.spawn(async move {
            while let Some(outside) = answers.recv().await {
                reporter.report(Happening::Signal(Step::Candidate(inside.seen_at(outside)))).await;
            }
        });
    }
}

#[async_trait]
impl Signaller for LocalSignaller {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        let PeerRequest::Signal { data, .. } = request else { return Ok(()) };
        let Some(step) = Step::from_matchbox(data) else { return Ok(()) };
        if let Step::Candidate(candidate) = &step {
            self.offer_outside_address(candidate);
            if !self.candidates.allows(candidate) {
                return Ok(());
            }
        }
        self.reporter.report(Happening::Signal(step)).await;
        Ok(())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        self.signals.recv().await.ok_or(SignalingError::StreamExhausted)
    }
}

struct Prebuilt(Mutex<Option<LocalSignaller>>);

impl std::fmt::Debug for Prebuilt {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Prebuilt")
    }
}

#[async_trait]
impl SignallerBuilder for Prebuilt {
    async fn new_signaller(
        &self,
        _: Option<u16>,
        _: String,
    ) -> Result<Box<dyn Signaller>, SignalingError> {
        let signaller = self.0.lock().ok().and_then(|mut slot| slot.take());
        Ok(Box::new(signaller.expect("matchbox asks for one signaller")))
    }
}
