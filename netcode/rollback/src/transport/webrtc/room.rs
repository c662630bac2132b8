//! What the calls to the other player and to spectators share: who is in the room, and the means
//! to signal them, connect to them, and report to the protocol.

use super::connection::{Connection, Happening, Plan, Report};
use super::connection_set::ConnectionSet;
use super::diagnosis::has_network;
use super::signal::{Envelope, Secret, Signal};
use crate::transport::{Event, Inbox, Remote};
use matchbox_socket::{PeerId, RtcIceServerConfig};
use serde_json::Value;
use slipframe_signaling::protocol::Member;
use tokio::sync::mpsc;
use tokio::time::Instant;

/// Our place in the room, for as long as one WebSocket lasts.
pub(super) struct Membership {
    pub id: PeerId,
    pub members: Vec<Member>,
    pub ice: RtcIceServerConfig,
    pub since: Instant,
}

pub(super) struct Room {
    pub membership: Option<Membership>,
    pub inbox: Inbox,
    pub outbox: mpsc::UnboundedSender<(PeerId, Value)>,
    pub reports: mpsc::Sender<Report>,
    pub last_attempt: u32,
}

impl Room {
    /// The other players in the room, in order of arrival.
    pub fn players(&self) -> impl Iterator<Item = PeerId> {
        self.membership
            .iter()
            .flat_map(|membership| &membership.members)
            .filter(|member| member.seated)
            .map(|member| member.id)
    }

    pub fn signal(&self, receiver: PeerId, secret: Option<&Secret>, signal: Signal) {
        let Some(membership) = &self.membership else { return };
        let envelope =
            Envelope { proof: secret.map(|secret| secret.prove(membership.id, receiver)), signal };
        let _ = self
            .outbox
            .send((receiver, serde_json::to_value(envelope).expect("an envelope is plain data")));
    }

    /// Starts an attempt on `connections`: our own call, or our answer to the attempt with this number.
    pub fn connect(
        &mut self,
        connections: &mut ConnectionSet,
        remote: Remote,
        peer_id: PeerId,
        answering: Option<u32>,
    ) {
        let Some(membership) = self.membership.as_ref().filter(|_| has_network()) else { return };
        self.last_attempt += 1;
        let (attempt, calling) = (answering.unwrap_or(self.last_attempt), answering.is_none());
        let (ice, reports) = (membership.ice.clone(), self.reports.clone());
        connections.add(
            attempt,
            Connection::start(Plan { remote, attempt, peer_id, calling, ice, reports }),
        );
    }

    /// Passes on what a connection carried. Gives the cause if the other end misbehaved.
    pub fn deliver(
        &self,
        connections: &mut ConnectionSet,
        report: Report,
        choosing: bool,
    ) -> Result<(), &'static str> {
        let Report { remote, attempt, news } = report;
        let proves_use = match news {
            Happening::Opened => choosing,
            Happening::Message(_) | Happening::Datagram(_) => true,
            _ => false,
        };
        if proves_use && connections.adopt(attempt, choosing) {
            self.inbox.push(Event::Connected { remote, hosting: choosing });
            self.tell_route(remote, connections.is_relayed());
        }
        match news {
            Happening::Closed => connections.remove(attempt),
            Happening::Relayed(relayed) => {
                if let Some(connection) = connections.get_mut(attempt) {
                    connection.relayed = relayed;
                }
                self.tell_route(remote, connections.is_relayed());
            }
            _ if !connections.is_using(attempt) => {}
            Happening::Misbehaved(cause) => return Err(cause),
            Happening::Datagram(bytes) => drop(self.inbox.push(Event::Datagram(remote, bytes))),
            Happening::Message(bytes) => {
                return self
                    .inbox
                    .push(Event::Message(remote, bytes))
                    .then_some(())
                    .ok_or(Inbox::OVERFLOW);
            }
            Happening::Signal(_) | Happening::Opened => {}
        }
        Ok(())
    }

    fn tell_route(&self, remote: Remote, relayed: bool) {
        if remote == Remote::Player {
            self.inbox.push(Event::Relayed(relayed));
        }
    }
}
