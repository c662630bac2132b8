//! What the channels to the other player and to spectators share: who is in the room, and the means
//! to signal them, relay to them, connect to them, and report to the protocol.

use super::connection::{Connection, Plan, Report};
use super::connection_set::ConnectionSet;
use super::signal::{Envelope, Paths, Secret, Signal};
use crate::path::PathChoice;
use crate::transport::network::has_network;
use crate::transport::port_requests::PortRequests;
use crate::transport::{Event, Inbox, Remote, ServerNews};
use matchbox_socket::{PeerId, RtcIceServerConfig};
use serde_json::json;
use slipframe_signaling::protocol::{Member, Relayed, Request};
use std::net::IpAddr;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::Message;

/// Our place in the room, for as long as one WebSocket lasts.
pub(super) struct Membership {
    pub id: PeerId,
    pub members: Vec<Member>,
    pub ice: RtcIceServerConfig,
    pub since: Instant,
    pub server_relays: bool,
    /// The address from which this machine reaches the server.
    pub own_ip: IpAddr,
}

pub(super) struct Room {
    pub membership: Option<Membership>,
    pub choice: PathChoice,
    /// Whether whoever takes the other seat can be taken for somebody whom we invited.
    pub rival_is_invited: bool,
    pub inbox: Inbox,
    pub outbox: mpsc::UnboundedSender<Message>,
    pub reports: mpsc::Sender<Report>,
    pub port_requests: Option<PortRequests>,
    pub last_attempt: u32,
    /// Tells this program from any that had our seat before it.
    pub run: u64,
}

impl Room {
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.membership.iter().flat_map(|membership| &membership.members)
    }

    /// The other players in the room, in order of arrival.
    pub fn players(&self) -> impl Iterator<Item = PeerId> {
        self.members().filter(|member| member.seated).map(|member| member.id)
    }

    /// The paths that we can use at present, to the other player or to the host that we watch.
    pub fn player_paths(&self) -> Paths {
        let direct = match self.choice {
            PathChoice::Auto => self.rival_is_invited,
            PathChoice::Direct => true,
            PathChoice::Server => false,
        };
        Paths { direct, server: self.choice != PathChoice::Direct && self.relays() }
    }

    /// The same to our spectators, each of whom may hide their own address.
    pub fn spectator_paths(&self) -> Paths {
        Paths { direct: self.choice == PathChoice::Direct, server: self.relays() }
    }

    pub fn paths_to(&self, remote: Remote) -> Paths {
        match remote {
            Remote::Player => self.player_paths(),
            Remote::Spectator(_) => self.spectator_paths(),
        }
    }

    fn relays(&self) -> bool {
        self.membership.as_ref().is_some_and(|ours| ours.server_relays)
    }

    pub fn signal(&self, receiver: PeerId, secret: Option<&Secret>, signal: Signal) {
        let Some(membership) = &self.membership else { return };
        let proof = secret.map(|secret| secret.prove(membership.id, receiver));
        let is_player = self.players().any(|player| player == receiver);
        let paths = if is_player { self.player_paths() } else { self.spectator_paths() };
        let data = Envelope { proof, signal, paths, run: self.run };
        let request = json!({ "Signal": { "receiver": receiver, "data": data } });
        self.send(Message::text(request.to_string()));
    }

    pub fn relay(&self, receiver: PeerId, reliable: bool, payload: &[u8]) {
        self.send(Message::binary(Relayed { reliable, peer: receiver, payload }.encode()));
    }

    pub fn request(&self, request: Request) {
        self.send(Message::text(json!(request).to_string()));
    }

    /// Every WebSocket server answers a ping with its bytes, after reading what came before it.
    pub fn ask_for_receipt(&self, number: u32) {
        self.send(Message::Ping(number.to_le_bytes().to_vec().into()));
    }

    fn send(&self, message: Message) {
        if self.membership.is_some() {
            // The client outlasts the room.
            let _ = self.outbox.send(message);
        }
    }

    /// Tells the protocol whether we are on the server.
    pub fn tell_of_server(&self) {
        let news = if self.membership.is_some() { ServerNews::Reached } else { ServerNews::Lost };
        self.inbox.push(Event::Server(news));
    }

    /// Starts an attempt on `connections`: our own call, or our answer to the attempt with this
    /// number. Nothing else opens WebRTC, so this alone keeps a hidden address hidden.
    pub fn connect(
        &mut self,
        connections: &mut ConnectionSet,
        remote: Remote,
        peer_id: PeerId,
        answering: Option<u32>,
    ) {
        let Some(membership) = &self.membership else { return };
        connections.note_try();
        if !self.paths_to(remote).direct || !has_network() {
            return;
        }
        self.last_attempt += 1;
        let (attempt, calling) = (answering.unwrap_or(self.last_attempt), answering.is_none());
        let (ice, own_ip, reports) =
            (membership.ice.clone(), membership.own_ip, self.reports.clone());
        let port_requests = self.port_requests.clone();
        let plan = Plan { remote, attempt, peer_id, calling, ice, own_ip, port_requests, reports };
        connections.add(attempt, Connection::start(plan));
    }
}
