//! The network thread's loop: routes the server's notices, the connections' reports and the
//! protocol's commands.

use super::connection::{Outgoing, Report};
use super::diagnosis::explain_no_path;
use super::other_player::{OtherPlayer, Role};
use super::room::{Membership, Room};
use super::room_client::{News, QuickHistory, RoomClient};
use super::server_socket::Received;
use super::signal::{Envelope, Secret, Signal, Step};
use super::spectators::Spectators;
use super::ticket::Seat;
use super::{Destination, Ticket, ice};
use crate::encoding::to_bytes;
use crate::error::ConnectError;
use crate::path::PathChoice;
use crate::transport::network::has_network;
use crate::transport::server_address::ServerAddress;
use crate::transport::{Command, Event, Inbox, Remote, ServerNews};
use matchbox_socket::PeerId;
use slipframe_signaling::protocol::{Notice, Request};
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, MissedTickBehavior, timeout};

/// How long the first connection may take once somebody is there. At 20% loss it can need most.
const CALL_LIMIT: Duration = Duration::from_secs(20);
/// How long a quick-match opponent may take to come to the room.
const NO_SHOW_LIMIT: Duration = Duration::from_secs(10);
/// How long a player who is waiting goes on trying a server that has gone, as in a restart.
const SERVER_WAIT: Duration = Duration::from_secs(60);
/// How long the last signals and the close frame get.
const LEAVING_LIMIT: Duration = Duration::from_millis(500);
/// Far more than a room holds, whatever a server says.
const MAX_MEMBERS: usize = 64;

/// Why a stay in a room ends.
enum Exit {
    Closed,
    NextOpponent,
    /// The quick-match opponent did not come to the room.
    NoShow,
    NoPath,
    /// The other player cannot or will not connect.
    Refused(ConnectError),
    Failed(ConnectError),
}

impl From<ConnectError> for Exit {
    fn from(error: ConnectError) -> Self {
        Self::Failed(error)
    }
}

pub(super) async fn run(
    server: ServerAddress,
    destination: Destination,
    choice: PathChoice,
    mut commands: mpsc::UnboundedReceiver<Command>,
    inbox: Inbox,
) {
    let (mut history, mut admit_spectators, mut was_served) = (QuickHistory::new(), None, false);
    let mut was_no_show = false;
    loop {
        if was_no_show {
            history.forget_last_opponent();
        }
        let (news, mut news_in) = mpsc::channel(64);
        let (reports, mut reports_in) = mpsc::channel(256);
        let (outbox, outbox_in) = mpsc::unbounded_channel();
        let (urgent, urgent_in) = watch::channel(false);
        let client =
            RoomClient { server: server.clone(), news, outbox: outbox_in, urgent: urgent_in };
        let mut client =
            std::pin::pin!(futures_util::FutureExt::fuse(client.run(&destination, &mut history)));
        let (other_player, is_quick, rival_is_invited) = match &destination {
            Destination::Play(_) | Destination::Join(_) => {
                (OtherPlayer::new(Role::Host), false, true)
            }
            Destination::Watch(_) => (OtherPlayer::new(Role::Spectator), false, false),
            Destination::Quick { .. } => (OtherPlayer::new(Role::Host), true, false),
            Destination::Back(ticket) => {
                let role = if ticket.is_host { Role::Host } else { Role::Guest };
                (
                    OtherPlayer::known_by(ticket.secret, role),
                    ticket.is_quick,
                    ticket.rival_is_invited,
                )
            }
        };
        let mut event_loop = EventLoop {
            server: &server,
            is_quick,
            room: Room {
                membership: None,
                choice,
                rival_is_invited,
                inbox: inbox.clone(),
                outbox,
                reports,
                port_requests: server.port_requests(),
                last_attempt: 0,
                run: rand::random(),
            },
            other_player,
            seat: None,
            ticketed: None,
            spectators: Spectators::default(),
            admit_spectators: &mut admit_spectators,
            urgent,
            is_playing: matches!(destination, Destination::Back(_)),
            was_served: &mut was_served,
            server_lost_at: None,
        };
        // Who asked before a crash is not known.
        event_loop.spectators.has_been_asked = matches!(destination, Destination::Back(_));
        if let Some(admit) = *event_loop.admit_spectators {
            event_loop.spectators.admit(&event_loop.room, admit);
        }
        let mut upkeep = tokio::time::interval(Duration::from_millis(50));
        upkeep.set_missed_tick_behavior(MissedTickBehavior::Delay);

        let exit = loop {
            let handled = tokio::select! {
                () = &mut client => Ok(()),
                command = commands.recv() => event_loop.obey(command.unwrap_or(Command::Close)),
                Some(news) = news_in.recv() => event_loop.hear(news),
                Some(report) = reports_in.recv() => event_loop.route(report),
                _ = upkeep.tick() => event_loop.upkeep(),
            };
            event_loop.issue_ticket();
            if let Err(exit) = handled.or_else(|exit| event_loop.pass_over_caller(exit)) {
                break exit;
            }
        };
        was_no_show = matches!(exit, Exit::NoShow);
        let again = was_no_show || matches!(exit, Exit::NextOpponent);
        event_loop.report_exit(exit).await;
        // With the outbox gone, the client sends what is left and closes its WebSocket.
        let was_in_room = event_loop.room.membership.is_some();
        drop((event_loop, news_in));
        if was_in_room {
            let _ = timeout(LEAVING_LIMIT, client).await;
        }
        if !again {
            return;
        }
    }
}

struct EventLoop<'a> {
    server: &'a ServerAddress,
    is_quick: bool,
    room: Room,
    other_player: OtherPlayer,
    seat: Option<Seat>,
    /// What the last ticket was made from.
    ticketed: Option<(Secret, Option<u16>)>,
    spectators: Spectators,
    admit_spectators: &'a mut Option<bool>,
    urgent: watch::Sender<bool>,
    is_playing: bool,
    /// Whether the server has ever taken us in, and so is worth waiting for.
    was_served: &'a mut bool,
    server_lost_at: Option<Instant>,
}

impl EventLoop<'_> {
    fn obey(&mut self, command: Command) -> Result<(), Exit> {
        match command {
            Command::Message(remote, bytes) => self.send(remote, Outgoing::Message(bytes)),
            Command::Datagram(remote, bytes) => self.send(remote, Outgoing::Datagram(bytes)),
            Command::Farewell(datagram) => {
                self.other_player.signal(&self.room, Signal::Farewell(datagram))
            }
            Command::AskForReceipt(number) => self.room.ask_for_receipt(number),
            Command::Playing(playing) => {
                self.is_playing = playing;
                self.room.request(Request::Playing(playing));
            }
            Command::Broken(broken) => self.other_player.set_broken(broken),
            Command::Crowded(crowded) => self.other_player.is_crowded = crowded,
            Command::AdmitSpectators(admit) => {
                *self.admit_spectators = Some(admit);
                self.spectators.admit(&self.room, admit);
            }
            Command::Dismiss { spectator, reason } => {
                self.spectators.dismiss(&self.room, spectator, reason)
            }
            Command::NextOpponent if self.is_quick => return Err(Exit::NextOpponent),
            Command::NextOpponent => {
                // A spectator has the code too, and may take the seat that has fallen free.
                self.room.rival_is_invited &= !self.spectators.has_been_asked;
                self.other_player.start_over(&mut self.room).map_err(Exit::Refused)?
            }
            Command::Close => return Err(Exit::Closed),
        }
        Ok(())
    }

    /// Once for each opponent, and again if the router has given our own server another port.
    fn issue_ticket(&mut self) {
        let Some((secret, seat)) = self.other_player.secret().zip(self.seat.as_ref()) else {
            return;
        };
        let facts = (secret, self.server.outside_port());
        if self.ticketed.replace(facts) != Some(facts) {
            self.room.inbox.push(Event::Ticket(to_bytes(&Ticket {
                server: self.server.0.clone(),
                seat: seat.clone(),
                secret,
                is_host: self.other_player.role == Role::Host,
                choice: self.room.choice,
                rival_is_invited: self.room.rival_is_invited,
                is_quick: self.is_quick,
            })));
        }
    }

    fn send(&mut self, remote: Remote, outgoing: Outgoing) {
        match remote {
            Remote::Player => self.other_player.channel.send(&self.room, outgoing),
            Remote::Spectator(number) => self.spectators.send(&self.room, number, outgoing),
        }
    }

    fn hear(&mut self, news: News) -> Result<(), Exit> {
        match news {
            News::Queued { has_no_relay: true } if !self.room.player_paths().direct => {
                return Err(ConnectError::ServerDoesNotRelay.into());
            }
            News::Queued { .. } => {
                (*self.was_served, self.server_lost_at) = (true, None);
                self.room.inbox.push(Event::Waiting);
            }
            News::Welcome { id, mut members, ice, server_relays, own_ip, seat } => {
                self.seat = Some(seat);
                members.truncate(MAX_MEMBERS);
                let (ice, since) = (ice::config(self.server, &ice), Instant::now());
                self.enter(Membership { id, members, ice, since, server_relays, own_ip })?;
            }
            News::Received(Received::Notice(notice)) => self.read(notice)?,
            News::Received(Received::Relayed { sender, reliable, payload }) => {
                let (room, channel) = (&self.room, &mut self.other_player.channel);
                if channel.relay_id(room) == Some(sender) {
                    channel
                        .receive_relayed(room, reliable, payload)
                        .map_err(ConnectError::bad_peer)?;
                } else {
                    self.spectators.receive_relayed(room, sender, reliable, payload);
                }
            }
            News::Received(Received::Receipt(number)) => {
                self.room.inbox.push(Event::Server(ServerNews::Receipt(number)));
            }
            News::Lost(error) => self.lose_server(error)?,
        }
        Ok(())
    }

    fn enter(&mut self, membership: Membership) -> Result<(), ConnectError> {
        (*self.was_served, self.server_lost_at) = (true, None);
        self.room.membership = Some(membership);
        self.check_paths()?;
        self.room.request(Request::Playing(self.is_playing));
        self.other_player.membership_changed(&self.room);
        self.spectators.membership_changed(&self.room);
        self.other_player.upkeep(&mut self.room);
        Ok(())
    }

    fn check_paths(&self) -> Result<(), ConnectError> {
        let paths = self.room.player_paths();
        // While the room is empty, the program may find the match elsewhere.
        let can_wait =
            self.other_player.role == Role::Spectator && self.room.players().next().is_none();
        match (paths.server, paths.direct) {
            _ if self.other_player.channel.is_open || can_wait => Ok(()),
            (false, false) => Err(ConnectError::ServerDoesNotRelay),
            (false, true) if !has_network() => Err(ConnectError::NoNetwork),
            _ => Ok(()),
        }
    }

    /// The client keeps trying to get back. This gives the error if that is no use.
    fn lose_server(&mut self, error: ConnectError) -> Result<(), ConnectError> {
        use ConnectError::{GalleryFull, HostSilent, NoSuchRoom, RoomFull, ServerSilent};
        let is_first_failure = self.server_lost_at.is_none();
        let lost_for = self.server_lost_at.get_or_insert_with(Instant::now).elapsed();
        let tries_again = match error {
            // A direct path does not need the server, and the protocol has time limits of its own.
            _ if self.other_player.channel.is_open => true,
            RoomFull | NoSuchRoom | GalleryFull => false,
            _ if *self.was_served => lost_for < SERVER_WAIT,
            // Under heavy loss, TCP can take that long over one handshake.
            ServerSilent { .. } | HostSilent => is_first_failure,
            _ => false,
        };
        if !tries_again {
            return Err(error);
        }
        if is_first_failure {
            tracing::info!("lost the signaling server; trying again ({error})");
            self.room.membership = None;
            self.other_player.membership_changed(&self.room);
            self.spectators.membership_changed(&self.room);
        }
        Ok(())
    }

    fn read(&mut self, notice: Notice) -> Result<(), Exit> {
        let room = &mut self.room;
        let Some(Membership { members, ice, .. }) = &mut room.membership else { return Ok(()) };
        match notice {
            Notice::Joined(member) if members.len() < MAX_MEMBERS => {
                members.push(member);
                if member.seated {
                    if self.other_player.role == Role::Spectator {
                        self.check_paths()?;
                    }
                    self.other_player.player_came(&self.room);
                    self.other_player.upkeep(&mut self.room);
                }
            }
            Notice::Left { id, silent_ms, inconclusive } => {
                self.see_off(id, (!inconclusive).then(|| Duration::from_millis(silent_ms.into())))?
            }
            Notice::Ice(renewed) => *ice = ice::config(self.server, &renewed),
            Notice::Signal { sender, data } => {
                let seated =
                    members.iter().find(|member| member.id == sender).map(|member| member.seated);
                let envelope = serde_json::from_value::<Envelope>(data);
                if let Ok(Envelope {
                    signal: Signal::Call { step: Step::Candidate(it), .. }, ..
                }) = &envelope
                {
                    tracing::debug!("told of the address {it:?}");
                }
                match (seated, envelope) {
                    (Some(true), Ok(envelope)) => {
                        self.other_player.receive(room, sender, envelope).map_err(Exit::Refused)?
                    }
                    (Some(false), Ok(envelope)) if self.other_player.role == Role::Host => {
                        self.spectators.receive(room, sender, envelope)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn see_off(&mut self, id: PeerId, silent_for: Option<Duration>) -> Result<(), Exit> {
        let members = self.room.membership.iter_mut().map(|membership| &mut membership.members);
        match members.flat_map(|members| members.extract_if(.., |member| member.id == id)).last() {
            // Their time ran out a moment before ours, and we have the same to report.
            Some(member)
                if member.seated && self.other_player.calling_for() > CALL_LIMIT * 3 / 4 =>
            {
                return Err(Exit::NoPath);
            }
            Some(member) if member.seated => {
                self.other_player.player_left(&self.room, id, silent_for)
            }
            Some(_) => self.spectators.member_left(&self.room, id),
            None => {}
        }
        Ok(())
    }

    fn route(&mut self, report: Report) -> Result<(), Exit> {
        match report.remote {
            Remote::Player => self.other_player.report(&self.room, report)?,
            Remote::Spectator(number) => self.spectators.report(&self.room, number, report),
        }
        Ok(())
    }

    fn upkeep(&mut self) -> Result<(), Exit> {
        self.other_player.upkeep(&mut self.room);
        let is_calling_guest = self.other_player.channel.connections.has_attempts();
        self.spectators.upkeep(&mut self.room, is_calling_guest);
        let urgent = self.other_player.doubts_the_server(&self.room);
        self.urgent.send_if_modified(|was| std::mem::replace(was, urgent) != urgent);
        let waited_in_room = self
            .room
            .membership
            .as_ref()
            .map_or(Duration::ZERO, |membership| membership.since.elapsed());
        if self.other_player.calling_for() > CALL_LIMIT {
            return Err(Exit::NoPath);
        }
        let is_alone = !self.other_player.channel.is_open && self.room.players().next().is_none();
        if self.is_quick && is_alone && waited_in_room > NO_SHOW_LIMIT {
            return Err(Exit::NoShow);
        }
        Ok(())
    }

    /// A caller who cannot connect ends neither a search nor a room that has outlived a guest.
    fn pass_over_caller(&mut self, exit: Exit) -> Result<(), Exit> {
        match exit {
            Exit::Refused(_) if self.is_quick => Err(Exit::NextOpponent),
            Exit::Refused(_) | Exit::NoPath if self.other_player.has_started_over => {
                self.other_player.pass_over(&self.room);
                Ok(())
            }
            exit => Err(exit),
        }
    }

    async fn report_exit(&self, exit: Exit) {
        let error = match exit {
            Exit::Closed | Exit::NextOpponent | Exit::NoShow => return,
            Exit::Refused(error) | Exit::Failed(error) => error,
            // The server's path opens with their first signal.
            Exit::NoPath if !self.room.player_paths().direct => ConnectError::NoAnswer,
            Exit::NoPath if !has_network() => ConnectError::NoNetwork,
            Exit::NoPath if !self.other_player.has_answered => ConnectError::NoAnswer,
            Exit::NoPath => {
                let relay = self
                    .room
                    .membership
                    .as_ref()
                    .and_then(|membership| ice::relay(&membership.ice));
                explain_no_path(relay, self.other_player.got_relay_address).await
            }
        };
        self.room.inbox.push(Event::Failed(error));
    }
}
