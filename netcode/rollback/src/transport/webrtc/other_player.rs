//! Finding the other player in the room, and finding them again after an outage. For a spectator,
//! that is the host.

use super::channel::Channel;
use super::connection::{Happening, Report};
use super::room::Room;
use super::signal::{Envelope, Secret, Signal, Step};
use crate::error::ConnectError;
use crate::transport::{Event, Remote, ServerNews};
use matchbox_socket::PeerId;
use std::time::Duration;
use tokio::time::Instant;

const CALL_INTERVAL: Duration = Duration::from_secs(3);
const BROKEN_CALL_INTERVAL: Duration = Duration::from_millis(1500);
/// While the server carries the match, calls grow further apart after this many, up to a minute.
const EAGER_CALLS: u32 = 3;
const MAX_CALL_INTERVAL: Duration = Duration::from_secs(60);
/// More answers than this are not worth their certificates.
const MIN_ANSWER_INTERVAL: Duration = Duration::from_millis(100);
/// Long enough for the protocol to notice that the player whose place a newcomer wants has gone.
const NEWCOMER_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Host,
    Guest,
    Spectator,
}

/// Somebody who has the other seat, and is not the player that we met.
struct Newcomer {
    id: PeerId,
    greeting: Envelope,
    since: Instant,
}

pub(super) struct OtherPlayer {
    pub role: Role,
    pub channel: Channel,
    /// Their present id, as far as we know.
    id: Option<PeerId>,
    secret: Option<Secret>,
    /// Of their program, as its last signal gave it.
    run: Option<u64>,
    /// As spectator: the host's number for our place.
    admission: Option<u64>,
    /// The previous opponent, who may not have left the room yet.
    former_id: Option<PeerId>,
    pub has_started_over: bool,
    newcomer: Option<Newcomer>,
    /// Until the channel opens: when there was first somebody to connect to.
    calling_since: Option<Instant>,
    pub has_answered: bool,
    pub got_relay_address: bool,
    is_broken: bool,
    pub is_crowded: bool,
    asked_to_watch_at: Option<Instant>,
}

impl OtherPlayer {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            channel: Channel::new(Remote::Player, role == Role::Host),
            id: None,
            secret: None,
            run: None,
            admission: None,
            former_id: None,
            has_started_over: false,
            newcomer: None,
            calling_since: None,
            has_answered: false,
            got_relay_address: false,
            is_broken: false,
            is_crowded: false,
            asked_to_watch_at: None,
        }
    }

    /// The player that a program which has crashed was connected to.
    pub fn known_by(secret: Secret, role: Role) -> Self {
        let mut known = Self { secret: Some(secret), ..Self::new(role) };
        known.channel.is_open = true;
        known
    }

    /// What the two know each other by, once they have met.
    pub fn secret(&self) -> Option<Secret> {
        self.secret.filter(|_| self.channel.is_open)
    }

    /// Forgets this opponent, and meets the newcomer or waits for one.
    pub fn start_over(&mut self, room: &mut Room) -> Result<(), ConnectError> {
        let (former_id, newcomer) = (self.channel.proven_id(), self.newcomer.take());
        *self = Self { former_id, has_started_over: true, ..Self::new(Role::Host) };
        let invites = |newcomer: &Newcomer| matches!(newcomer.greeting.signal, Signal::Invite(_));
        self.meet(room, newcomer.as_ref().is_some_and(invites));
        newcomer.map_or(Ok(()), |newcomer| self.receive(room, newcomer.id, newcomer.greeting))
    }

    /// Ignores the present caller for as long as they stay, and waits for another.
    pub fn pass_over(&mut self, room: &Room) {
        self.former_id = self.id;
        self.meet(room, false);
    }

    /// We have a new connection to the server, or none.
    pub fn membership_changed(&mut self, room: &Room) {
        self.newcomer = None;
        self.channel.set_proven_id(room, None);
        if self.channel.is_open {
            room.tell_of_server();
            self.find_again(room);
        } else if room.membership.is_some() {
            self.meet(room, true);
        } else {
            self.calling_since = None;
            room.inbox.push(Event::Calling);
        }
    }

    pub fn player_came(&mut self, room: &Room) {
        if !self.channel.is_open {
            return self.meet(room, false);
        }
        room.inbox.push(Event::Server(ServerNews::OtherCame));
        self.find_again(room);
    }

    /// `silent_for` is `None` if the server cannot say that it was they who left.
    pub fn player_left(&mut self, room: &Room, id: PeerId, silent_for: Option<Duration>) {
        self.newcomer.take_if(|newcomer| newcomer.id == id);
        if !self.channel.is_open {
            self.meet(room, false);
        } else if self.channel.proven_id() == Some(id) {
            self.channel.set_proven_id(room, None);
            if let Some(silent_for) = silent_for {
                room.inbox.push(Event::Server(ServerNews::OtherLeft { silent_for }));
            }
        } else if silent_for.is_some() {
            room.inbox.push(Event::Server(ServerNews::StrangerLeft));
        }
    }

    /// Begins afresh with whoever is in the room. `we_just_came` if they were there before us.
    fn meet(&mut self, room: &Room, we_just_came: bool) {
        let player = room.players().find(|id| Some(*id) != self.former_id);
        if self.role != Role::Spectator {
            let role = if we_just_came && player.is_some() { Role::Guest } else { Role::Host };
            let Self { former_id, has_started_over, .. } = *self;
            *self = Self { id: player, former_id, has_started_over, ..Self::new(role) };
        }
        match (self.role, player) {
            (Role::Host, Some(guest)) => {
                let secret = *self.secret.insert(Secret::random());
                room.signal(guest, None, Signal::Invite(secret));
            }
            (Role::Guest, Some(host)) => room.signal(host, None, Signal::Knock),
            _ => {}
        }
        self.calling_since = player.map(|_| Instant::now());
        room.inbox.push(if player.is_some() { Event::Calling } else { Event::Waiting });
    }

    /// One of us has a new id, so each must show the other who it is.
    fn find_again(&mut self, room: &Room) {
        if self.role != Role::Spectator {
            self.id = room.players().next();
            self.signal(room, Signal::Back);
            self.channel.connections.call_again_at_once();
        }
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
        let is_proven = match (self.role, &self.secret, &envelope.proof) {
            // A spectator has no secret, so it keeps to the player who first answered it.
            (Role::Spectator, ..) => {
                self.id.is_none_or(|id| id == sender || room.players().all(|player| player != id))
            }
            (_, Some(secret), Some(proof)) => secret.accepts(proof, sender, own_id),
            _ => false,
        };
        let is_meeting = !self.channel.is_open && self.id == Some(sender);
        match (&envelope.signal, self.role) {
            (Signal::Invite(secret), Role::Guest) if is_meeting => self.secret = Some(*secret),
            (Signal::Knock, Role::Host) if is_meeting => {}
            (Signal::Full, Role::Host | Role::Guest) if is_meeting => {
                return Err(ConnectError::RoomFull);
            }
            (Signal::Invite(_) | Signal::Knock, Role::Host | Role::Guest)
                if self.channel.is_open =>
            {
                if self.channel.proven_id() != Some(sender) {
                    let (greeting, since) = (envelope, Instant::now());
                    self.newcomer = Some(Newcomer { id: sender, greeting, since });
                }
                return Ok(());
            }
            _ if !is_proven => return Ok(()),
            (Signal::Dismissed(reason), Role::Spectator) => {
                return Err(ConnectError::Dismissed { reason: reason.message() });
            }
            (Signal::Admit(admission), Role::Spectator) => {
                if self.admission.replace(*admission) != Some(*admission) {
                    let calling_since = self.calling_since.filter(|_| !self.channel.is_open);
                    self.calling_since = calling_since.or(Some(Instant::now()));
                    self.channel = Channel::new(Remote::Player, false);
                }
            }
            (Signal::Call { .. }, _)
            | (Signal::Back | Signal::Farewell(_), Role::Host | Role::Guest) => {}
            _ => return Ok(()),
        }
        if !self.channel.is_open && !room.player_paths().meets(envelope.paths) {
            return Err(ConnectError::NoPathInCommon);
        }
        let has_restarted = self.run.replace(envelope.run).is_some_and(|run| run != envelope.run);
        if has_restarted && self.channel.is_open && self.role != Role::Spectator {
            // The new program has none of the old one's connections, and counts its bytes afresh.
            self.channel = Channel::new(Remote::Player, self.channel.hosting);
            self.channel.is_open = true;
            room.inbox
                .push(Event::Connected { remote: Remote::Player, hosting: self.channel.hosting });
        }
        self.channel.their_paths = Some(envelope.paths);
        if self.channel.is_open && self.channel.proven_id() != Some(sender) {
            room.inbox.push(Event::Server(ServerNews::OtherReturned));
        }
        self.id = Some(sender);
        self.channel.set_proven_id(room, Some(sender));
        match envelope.signal {
            Signal::Call { attempt, step } => self.take_call(room, sender, attempt, step),
            Signal::Farewell(datagram) => {
                room.inbox.push(Event::Datagram(Remote::Player, datagram));
            }
            _ => {}
        }
        Ok(())
    }

    fn take_call(&mut self, room: &mut Room, caller: PeerId, attempt: u32, step: Step) {
        let connections = &mut self.channel.connections;
        let is_offer = matches!(step, Step::Offer(_)) && connections.is_new_attempt(attempt);
        if is_offer && self.role != Role::Host && !connections.attempted_within(MIN_ANSWER_INTERVAL)
        {
            room.connect(connections, Remote::Player, caller, Some(attempt));
        }
        if let Some(connection) = connections.get_mut(attempt) {
            connection.signal(step);
            self.has_answered = true;
        }
    }

    pub fn report(&mut self, room: &Room, report: Report) -> Result<(), ConnectError> {
        if let Happening::Signal(step) = report.news {
            self.got_relay_address |=
                matches!(&step, Step::Candidate(candidate) if candidate.contains(" typ relay"));
            if let Some(id) = self.callee() {
                let call = Signal::Call { attempt: report.attempt, step };
                room.signal(id, self.secret.as_ref(), call);
            }
            return Ok(());
        }
        self.channel.receive_report(room, report).map_err(ConnectError::bad_peer)
    }

    /// Who may be sent a call, which carries our addresses. Once we have met the other player, a
    /// stranger can be in their seat, so it takes their proof.
    fn callee(&self) -> Option<PeerId> {
        if self.channel.is_open { self.channel.proven_id() } else { self.id }
    }

    pub fn signal(&self, room: &Room, signal: Signal) {
        if let Some(id) = self.id {
            room.signal(id, self.secret.as_ref(), signal);
        }
    }

    /// How long the channel has been in the making.
    pub fn calling_for(&self) -> Duration {
        let since = self.calling_since.filter(|_| !self.channel.is_open);
        since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn set_broken(&mut self, broken: bool) {
        self.is_broken = broken;
    }

    /// Whether the silence may be our own connection to the server's. Not if it has seen them go.
    pub fn doubts_the_server(&self, room: &Room) -> bool {
        self.is_broken && (room.membership.is_none() || room.players().next().is_some())
    }

    /// Calls, or asks to be called, whenever there is no working connection.
    pub fn upkeep(&mut self, room: &mut Room) {
        self.channel.upkeep(room);
        if let Some(newcomer) = self.newcomer.take_if(|new| new.since.elapsed() > NEWCOMER_WAIT) {
            room.signal(newcomer.id, None, Signal::Full);
        } else if self.newcomer.is_some() {
            room.inbox.push(Event::Newcomer);
        }
        let has_no_path = self.is_broken || !self.channel.is_open;
        match (self.role, self.callee()) {
            (Role::Host, Some(guest)) => self.call_if_due(room, guest),
            (Role::Spectator, _)
                if has_no_path
                    && self.asked_to_watch_at.is_none_or(|at| at.elapsed() > CALL_INTERVAL) =>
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

    fn call_if_due(&mut self, room: &mut Room, guest: PeerId) {
        let is_needless = self.channel.has_direct(room) && !self.is_broken;
        if is_needless || !self.channel.allows_direct(room) {
            // If the old connection came back by itself, changing over would cost a hiccup.
            return self.channel.connections.drop_attempts();
        }
        let can_wait = self.is_crowded && self.channel.relay_id(room).is_some();
        let connections = &mut self.channel.connections;
        let interval = match connections.tries_since_it_worked() {
            // A call takes most of a narrow uplink for seconds, and two at once never finish.
            _ if can_wait => MAX_CALL_INTERVAL,
            _ if self.is_broken => BROKEN_CALL_INTERVAL,
            tries if self.channel.is_open && tries > EAGER_CALLS => {
                (CALL_INTERVAL * tries).min(MAX_CALL_INTERVAL)
            }
            _ => CALL_INTERVAL,
        };
        if !connections.attempted_within(interval) && room.players().any(|id| id == guest) {
            room.connect(connections, Remote::Player, guest, None);
        }
    }
}
