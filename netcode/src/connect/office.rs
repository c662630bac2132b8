//! What the calls to the other player and to spectators share: who is in the room, and the means
//! to signal them, connect to them, and report to the protocol.

use super::connection::{Connection, Happening, Plan, Report};
use super::diagnosis::has_network;
use super::line::Line;
use super::signal::{Envelope, Secret, Signal};
use crate::transport::{Event, Inbox, Party};
use matchbox_socket::{PeerId, RtcIceServerConfig};
use serde_json::Value;
use slipframe_signaling::protocol::Member;
use tokio::sync::mpsc;
use tokio::time::Instant;

/// Our place in the room, for as long as one WebSocket lasts.
pub(super) struct Presence {
    pub id: PeerId,
    pub members: Vec<Member>,
    pub ice: RtcIceServerConfig,
    pub since: Instant,
}

pub(super) struct Office {
    pub presence: Option<Presence>,
    pub inbox: Inbox,
    pub outbox: mpsc::UnboundedSender<(PeerId, Value)>,
    pub reports: mpsc::Sender<Report>,
    pub last_attempt: u32,
}

impl Office {
    /// The other players in the room, in order of arrival.
    pub fn players(&self) -> impl Iterator<Item = PeerId> {
        self.presence
            .iter()
            .flat_map(|presence| &presence.members)
            .filter(|member| member.seated)
            .map(|member| member.id)
    }

    pub fn signal(&self, receiver: PeerId, secret: Option<&Secret>, signal: Signal) {
        let Some(presence) = &self.presence else { return };
        let envelope =
            Envelope { proof: secret.map(|secret| secret.prove(presence.id, receiver)), signal };
        let _ = self
            .outbox
            .send((receiver, serde_json::to_value(envelope).expect("an envelope is plain data")));
    }

    /// Starts an attempt on `line`: our own call, or our answer to the attempt with this number.
    pub fn connect(
        &mut self,
        line: &mut Line,
        party: Party,
        remote: PeerId,
        answering: Option<u32>,
    ) {
        let Some(presence) = self.presence.as_ref().filter(|_| has_network()) else { return };
        self.last_attempt += 1;
        let (attempt, calling) = (answering.unwrap_or(self.last_attempt), answering.is_none());
        let (ice, reports) = (presence.ice.clone(), self.reports.clone());
        line.add(
            attempt,
            Connection::start(Plan { party, attempt, remote, calling, ice, reports }),
        );
    }

    /// Passes on what a connection carried. Gives the cause if the other end misbehaved.
    pub fn deliver(
        &self,
        line: &mut Line,
        report: Report,
        choosing: bool,
    ) -> Result<(), &'static str> {
        let Report { party, attempt, news } = report;
        let proves_use = match news {
            Happening::Opened => choosing,
            Happening::Message(_) | Happening::Datagram(_) => true,
            _ => false,
        };
        if proves_use && line.adopt(attempt, choosing) {
            self.inbox.push(Event::Connected { party, hosting: choosing });
            self.tell_route(party, line.is_relayed());
        }
        match news {
            Happening::Closed => line.remove(attempt),
            Happening::Relayed(relayed) => {
                if let Some(connection) = line.get_mut(attempt) {
                    connection.relayed = relayed;
                }
                self.tell_route(party, line.is_relayed());
            }
            _ if !line.is_using(attempt) => {}
            Happening::Misbehaved(cause) => return Err(cause),
            Happening::Datagram(bytes) => drop(self.inbox.push(Event::Datagram(party, bytes))),
            Happening::Message(bytes) => {
                return self
                    .inbox
                    .push(Event::Message(party, bytes))
                    .then_some(())
                    .ok_or("messages faster than they can be read");
            }
            Happening::Signal(_) | Happening::Opened => {}
        }
        Ok(())
    }

    fn tell_route(&self, party: Party, relayed: bool) {
        if party == Party::Player {
            self.inbox.push(Event::Relayed(relayed));
        }
    }
}
