//! Finding the other player in the room, and finding them again after an outage. For a spectator,
//! that is the host.

use super::connection::{Happening, Report};
use super::connection_set::ConnectionSet;
use super::room::Room;
use super::signal::{Envelope, Secret, Signal, Step};
use crate::encoding::plain_text;
use crate::error::ConnectError;
use crate::transport::{Event, MAX_DATAGRAM_BYTES, Remote};
use matchbox_socket::PeerId;
use std::time::Duration;
use tokio::time::Instant;

const FIRST_CALL_INTERVAL: Duration = Duration::from_secs(3);
const RECALL_INTERVAL: Duration = Duration::from_millis(1500);
/// More answers than this are not worth their certificates.
const MIN_ANSWER_INTERVAL: Duration = Duration::from_millis(100);
/// How long the other player must be out of the room to have deserted.
const DESERTED_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Host,
    Guest,
    Spectator,
}

pub(super) struct OtherPlayer {
    pub role: Role,
    pub connections: ConnectionSet,
    /// Their present id, as far as we know.
    id: Option<PeerId>,
    secret: Option<Secret>,
    /// Until the first connection: when there was first somebody to connect to.
    calling_since: Option<Instant>,
    pub has_answered: bool,
    pub got_relay_address: bool,
    broken_since: Option<Instant>,
    /// When we saw them leave the room, on our present WebSocket.
    absent_since: Option<Instant>,
    deserted: bool,
    asked_to_watch_at: Option<Instant>,
}

impl OtherPlayer {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            connections: ConnectionSet::default(),
            id: None,
            secret: None,
            calling_since: None,
            has_answered: false,
            got_relay_address: false,
            broken_since: None,
            absent_since: None,
            deserted: false,
            asked_to_watch_at: None,
        }
    }

    /// The players in the room have changed. `we_just_came` if those there were there before us.
    pub fn room_changed(&mut self, room: &Room, we_just_came: bool) {
        let first_player = room.players().next();
        self.absent_since = (first_player.is_none() && !we_just_came).then(Instant::now);
        if self.connections.has_connected {
            if self.role != Role::Spectator {
                self.id = first_player;
                self.connections.call_again_at_once();
            }
            return;
        }
        if self.role != Role::Spectator {
            self.role =
                if we_just_came && first_player.is_some() { Role::Guest } else { Role::Host };
            (self.connections, self.id, self.secret) =
                (ConnectionSet::default(), first_player, None);
        }
        if let (Role::Host, Some(guest)) = (self.role, first_player) {
            let secret = *self.secret.insert(Secret::random());
            room.signal(guest, None, Signal::Invite(secret));
        }
        self.calling_since = first_player.map(|_| Instant::now());
        room.inbox.push(if first_player.is_some() { Event::Calling } else { Event::Waiting });
    }

    pub fn receive(
        &mut self,
        room: &mut Room,
        sender: PeerId,
        envelope: Envelope,
    ) -> Result<(), ConnectError> {
        let Some(own_id) = room.membership.as_ref().map(|membership| membership.id) else {
            return Ok(());
        };
        let is_proven = self
            .secret
            .zip(envelope.proof)
            .is_some_and(|(secret, proof)| secret.accepts(&proof, sender, own_id));
        // A spectator has no secret, so it keeps to the player who first called it.
        let is_intruding =
            self.id.is_some_and(|id| id != sender && room.players().any(|player| player == id));
        match envelope.signal {
            _ if is_intruding => {}
            Signal::Invite(secret)
                if self.role == Role::Guest && !self.connections.has_connected =>
            {
                self.secret = Some(secret)
            }
            Signal::Dismissed(reason) if self.role == Role::Spectator => {
                return Err(ConnectError::Dismissed { reason: plain_text(&reason, 200) });
            }
            _ if !is_proven && self.role != Role::Spectator => {}
            Signal::Call { attempt, step } => {
                let is_call = matches!(step, Step::Offer(_))
                    && self.role != Role::Host
                    && self.connections.is_new_attempt(attempt);
                if is_call && !self.connections.attempted_within(MIN_ANSWER_INTERVAL) {
                    self.id = Some(sender);
                    room.connect(&mut self.connections, Remote::Player, sender, Some(attempt));
                }
                if let Some(connection) = self.connections.get_mut(attempt) {
                    connection.signal(step);
                    self.has_answered = true;
                }
            }
            Signal::Farewell(datagram)
                if self.role != Role::Spectator && datagram.len() <= MAX_DATAGRAM_BYTES =>
            {
                room.inbox.push(Event::Datagram(Remote::Player, datagram));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn report(&mut self, room: &Room, report: Report) -> Result<(), ConnectError> {
        if let Happening::Signal(step) = report.news {
            self.got_relay_address |=
                matches!(&step, Step::Candidate(candidate) if candidate.contains(" typ relay"));
            self.signal(room, Signal::Call { attempt: report.attempt, step });
            return Ok(());
        }
        room.deliver(&mut self.connections, report, self.role == Role::Host)
            .map_err(ConnectError::bad_peer)
    }

    pub fn signal(&self, room: &Room, signal: Signal) {
        if let Some(id) = self.id {
            room.signal(id, self.secret.as_ref(), signal);
        }
    }

    /// How long the first connection has been in the making.
    pub fn calling_for(&self) -> Duration {
        let since = self.calling_since.filter(|_| !self.connections.has_connected);
        since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn set_broken(&mut self, broken: bool) {
        self.broken_since = broken.then(Instant::now);
        if !broken && self.role == Role::Host {
            // The old connection came back by itself, and changing over would cost a hiccup.
            self.connections.drop_attempts();
        }
    }

    /// Calls, or asks to be called, whenever there is no working connection.
    pub fn upkeep(&mut self, room: &mut Room) {
        self.connections.drop_stale_attempts();
        self.tell_of_desertion(room);
        let interval =
            if self.connections.has_connected { RECALL_INTERVAL } else { FIRST_CALL_INTERVAL };
        if self.connections.has_connected && self.broken_since.is_none() {
            return;
        }
        match (self.role, self.id) {
            (Role::Host, Some(guest)) if !self.connections.attempted_within(interval) => {
                room.connect(&mut self.connections, Remote::Player, guest, None)
            }
            (Role::Spectator, _)
                if self.asked_to_watch_at.is_none_or(|at| at.elapsed() > FIRST_CALL_INTERVAL) =>
            {
                // Nothing says which player is the host. The guest ignores this.
                for player in room.players() {
                    room.signal(player, None, Signal::Watch);
                    self.asked_to_watch_at = Some(Instant::now());
                }
            }
            _ => {}
        }
    }

    /// A player who kept one WebSocket through the whole outage, and saw the other leave the room,
    /// wins by forfeit. Both cannot: whoever was seen to leave has lost their WebSocket.
    fn tell_of_desertion(&mut self, room: &Room) {
        let deserted = match (&room.membership, self.broken_since, self.absent_since) {
            (Some(membership), Some(broken_since), Some(absent_since)) => {
                membership.since < broken_since && absent_since.elapsed() > DESERTED_AFTER
            }
            _ => false,
        };
        if std::mem::replace(&mut self.deserted, deserted) != deserted {
            room.inbox.push(Event::Deserted(deserted));
        }
    }
}
