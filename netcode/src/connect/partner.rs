//! Finding the other player in the room, and finding them again after an outage. For a spectator,
//! the partner is the host.

use super::connection::{Happening, Report};
use super::line::Line;
use super::office::Office;
use super::signal::{Envelope, Secret, Signal, Step};
use crate::ConnectError;
use crate::encoding::plain_text;
use crate::transport::{Event, MAX_DATAGRAM_BYTES, Party};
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
pub(super) enum Part {
    Host,
    Guest,
    Spectator,
}

pub(super) struct Partner {
    pub part: Part,
    pub line: Line,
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

impl Partner {
    pub fn new(part: Part) -> Self {
        Self {
            part,
            line: Line::default(),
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
    pub fn room_changed(&mut self, office: &Office, we_just_came: bool) {
        let first_player = office.players().next();
        self.absent_since = (first_player.is_none() && !we_just_came).then(Instant::now);
        if self.line.has_connected {
            if self.part != Part::Spectator {
                self.id = first_player;
                self.line.call_again_at_once();
            }
            return;
        }
        if self.part != Part::Spectator {
            self.part =
                if we_just_came && first_player.is_some() { Part::Guest } else { Part::Host };
            (self.line, self.id, self.secret) = (Line::default(), first_player, None);
        }
        if let (Part::Host, Some(guest)) = (self.part, first_player) {
            let secret = *self.secret.insert(Secret::random());
            office.signal(guest, None, Signal::Invite(secret));
        }
        self.calling_since = first_player.map(|_| Instant::now());
        office.inbox.push(if first_player.is_some() { Event::Calling } else { Event::Waiting });
    }

    pub fn receive(
        &mut self,
        office: &mut Office,
        sender: PeerId,
        envelope: Envelope,
    ) -> Result<(), ConnectError> {
        let Some(own_id) = office.presence.as_ref().map(|presence| presence.id) else {
            return Ok(());
        };
        let is_proven = self
            .secret
            .zip(envelope.proof)
            .is_some_and(|(secret, proof)| secret.accepts(&proof, sender, own_id));
        // A spectator has no secret, so it keeps to the player who first called it.
        let is_intruding =
            self.id.is_some_and(|id| id != sender && office.players().any(|player| player == id));
        match envelope.signal {
            _ if is_intruding => {}
            Signal::Invite(secret) if self.part == Part::Guest && !self.line.has_connected => {
                self.secret = Some(secret)
            }
            Signal::Dismissed(reason) if self.part == Part::Spectator => {
                return Err(ConnectError::Dismissed { reason: plain_text(&reason, 200) });
            }
            _ if !is_proven && self.part != Part::Spectator => {}
            Signal::Call { attempt, step } => {
                let is_call = matches!(step, Step::Offer(_))
                    && self.part != Part::Host
                    && self.line.is_new_attempt(attempt);
                if is_call && !self.line.attempted_within(MIN_ANSWER_INTERVAL) {
                    self.id = Some(sender);
                    office.connect(&mut self.line, Party::Player, sender, Some(attempt));
                }
                if let Some(connection) = self.line.get_mut(attempt) {
                    connection.signal(step);
                    self.has_answered = true;
                }
            }
            Signal::Farewell(datagram)
                if self.part != Part::Spectator && datagram.len() <= MAX_DATAGRAM_BYTES =>
            {
                office.inbox.push(Event::Datagram(Party::Player, datagram));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn report(&mut self, office: &Office, report: Report) -> Result<(), ConnectError> {
        if let Happening::Signal(step) = report.news {
            self.got_relay_address |=
                matches!(&step, Step::Candidate(candidate) if candidate.contains(" typ relay"));
            self.signal(office, Signal::Call { attempt: report.attempt, step });
            return Ok(());
        }
        office
            .deliver(&mut self.line, report, self.part == Part::Host)
            .map_err(ConnectError::bad_peer)
    }

    pub fn signal(&self, office: &Office, signal: Signal) {
        if let Some(id) = self.id {
            office.signal(id, self.secret.as_ref(), signal);
        }
    }

    /// How long the first connection has been in the making.
    pub fn calling_for(&self) -> Duration {
        let since = self.calling_since.filter(|_| !self.line.has_connected);
        since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn set_broken(&mut self, broken: bool) {
        self.broken_since = broken.then(Instant::now);
        if !broken && self.part == Part::Host {
            // The old connection came back by itself, and changing over would cost a hiccup.
            self.line.drop_attempts();
        }
    }

    /// Calls, or asks to be called, whenever there is no working connection.
    pub fn upkeep(&mut self, office: &mut Office) {
        self.line.drop_stale_attempts();
        self.tell_of_desertion(office);
        let interval = if self.line.has_connected { RECALL_INTERVAL } else { FIRST_CALL_INTERVAL };
        if self.line.has_connected && self.broken_since.is_none() {
            return;
        }
        match (self.part, self.id) {
            (Part::Host, Some(guest)) if !self.line.attempted_within(interval) => {
                office.connect(&mut self.line, Party::Player, guest, None)
            }
            (Part::Spectator, _)
                if self.asked_to_watch_at.is_none_or(|at| at.elapsed() > FIRST_CALL_INTERVAL) =>
            {
                // Nothing says which player is the host. The guest ignores this.
                for player in office.players() {
                    office.signal(player, None, Signal::Watch);
                    self.asked_to_watch_at = Some(Instant::now());
                }
            }
            _ => {}
        }
    }

    /// A player who kept one WebSocket through the whole outage, and saw the other leave the room,
    /// wins by forfeit. Both cannot: whoever was seen to leave has lost their WebSocket.
    fn tell_of_desertion(&mut self, office: &Office) {
        let deserted = match (&office.presence, self.broken_since, self.absent_since) {
            (Some(presence), Some(broken_since), Some(absent_since)) => {
                presence.since < broken_since && absent_since.elapsed() > DESERTED_AFTER
            }
            _ => false,
        };
        if std::mem::replace(&mut self.deserted, deserted) != deserted {
            office.inbox.push(Event::Deserted(deserted));
        }
    }
}
