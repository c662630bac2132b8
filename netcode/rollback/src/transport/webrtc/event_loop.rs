//! The network thread's loop: routes the server's notices, the connections' reports and the
//! protocol's commands.

use super::connection::{Outgoing, Report};
use super::diagnosis::{explain_no_path, has_network};
use super::other_player::{OtherPlayer, Role};
use super::room::{Membership, Room};
use super::room_client::{News, QuickHistory, RoomClient};
use super::signal::{Envelope, Signal};
use super::spectators::Spectators;
use super::{Destination, ServerAddress, ice};
use crate::error::ConnectError;
use crate::transport::{Command, Event, Inbox, Remote};
use slipframe_signaling::protocol::Notice;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, MissedTickBehavior, timeout};

/// How long the first connection may take once somebody is there. At 20% loss it can need most.
const CALL_LIMIT: Duration = Duration::from_secs(20);
/// How long a quick-match opponent may take to come to the room.
const NO_SHOW_LIMIT: Duration = Duration::from_secs(10);
/// How long the last signals and the close frame get.
const LEAVING_LIMIT: Duration = Duration::from_millis(500);
/// Far more than a room holds, whatever a server says.
const MAX_MEMBERS: usize = 64;

/// Why a stay in a room ends.
enum Exit {
    Closed,
    NextOpponent,
    NoPath,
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
    mut commands: mpsc::UnboundedReceiver<Command>,
    inbox: Inbox,
) {
    let (mut history, mut admit_spectators) = (QuickHistory::new(), false);
    loop {
        let (news, mut news_in) = mpsc::channel(64);
        let (reports, mut reports_in) = mpsc::channel(256);
        let (outbox, outbox_in) = mpsc::unbounded_channel();
        let (urgent, urgent_in) = watch::channel(false);
        let client =
            RoomClient { server: server.clone(), news, outbox: outbox_in, urgent: urgent_in };
        let mut client =
            std::pin::pin!(futures_util::FutureExt::fuse(client.run(&destination, &mut history)));
        let mut event_loop = EventLoop {
            server: &server,
            is_quick: matches!(destination, Destination::Quick { .. }),
            room: Room { membership: None, inbox: inbox.clone(), outbox, reports, last_attempt: 0 },
            other_player: OtherPlayer::new(if matches!(destination, Destination::Watch(_)) {
                Role::Spectator
            } else {
                Role::Host
            }),
            spectators: Spectators::default(),
            admit_spectators: &mut admit_spectators,
            urgent,
        };
        event_loop.spectators.admit(&event_loop.room, *event_loop.admit_spectators);
        let mut upkeep = tokio::time::interval(Duration::from_millis(100));
        upkeep.set_missed_tick_behavior(MissedTickBehavior::Delay);

        let exit = loop {
            let handled = tokio::select! {
                () = &mut client => Ok(()),
                command = commands.recv() => event_loop.obey(command.unwrap_or(Command::Close)),
                Some(news) = news_in.recv() => event_loop.hear(news),
                Some(report) = reports_in.recv() => event_loop.route(report),
                _ = upkeep.tick() => event_loop.upkeep(),
            };
            if let Err(exit) = handled {
                break exit;
            }
        };
        let again = matches!(exit, Exit::NextOpponent);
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
    spectators: Spectators,
    admit_spectators: &'a mut bool,
    urgent: watch::Sender<bool>,
}

impl EventLoop<'_> {
    fn obey(&mut self, command: Command) -> Result<(), Exit> {
        match command {
            Command::Message(remote, bytes) => self.send(remote, Outgoing::Message(bytes)),
            Command::Datagram(remote, bytes) => self.send(remote, Outgoing::Datagram(bytes)),
            Command::Farewell(datagram) => {
                self.other_player.signal(&self.room, Signal::Farewell(datagram))
            }
            Command::Broken(broken) => {
                self.other_player.set_broken(broken);
                self.urgent.send_replace(broken);
            }
            Command::AdmitSpectators(admit) => {
                *self.admit_spectators = admit;
                self.spectators.admit(&self.room, admit);
            }
            Command::Dismiss { spectator, reason } => {
                self.spectators.dismiss(&self.room, spectator, reason)
            }
            Command::NextOpponent => return Err(Exit::NextOpponent),
            Command::Close => return Err(Exit::Closed),
        }
        Ok(())
    }

    fn send(&self, remote: Remote, outgoing: Outgoing) {
        match remote {
            Remote::Player => self.other_player.connections.send(outgoing),
            Remote::Spectator(number) => self.spectators.send(number, outgoing),
        }
    }

    fn hear(&mut self, news: News) -> Result<(), Exit> {
        match news {
            News::Queued => drop(self.room.inbox.push(Event::Waiting)),
            News::Notice(notice) => self.read(notice)?,
            // A running match does not need the server, and the client keeps trying to get back.
            News::Lost(error) if self.other_player.connections.has_connected => {
                if self.room.membership.take().is_some() {
                    tracing::info!("lost the signaling server; carrying on without it ({error})");
                }
            }
            News::Lost(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn read(&mut self, notice: Notice) -> Result<(), Exit> {
        let room = &mut self.room;
        if let Notice::Welcome { id, mut members, ice } = notice {
            if !self.other_player.connections.has_connected && !has_network() {
                return Err(ConnectError::NoNetwork.into());
            }
            members.truncate(MAX_MEMBERS);
            room.membership = Some(Membership {
                id,
                members,
                ice: ice::config(self.server, &ice),
                since: Instant::now(),
            });
            self.spectators.forgive();
            self.other_player.room_changed(room, true);
            self.other_player.upkeep(room);
            return Ok(());
        }
        let Some(Membership { members, .. }) = &mut room.membership else { return Ok(()) };
        let changed = match notice {
            Notice::Joined(member) if members.len() < MAX_MEMBERS => {
                Some(*members.push_mut(member))
            }
            Notice::PeerLeft(id) => members.extract_if(.., |member| member.id == id).last(),
            Notice::Signal { sender, data } => {
                let seated =
                    members.iter().find(|member| member.id == sender).map(|member| member.seated);
                return match (seated, serde_json::from_value::<Envelope>(data)) {
                    (Some(true), Ok(envelope)) => {
                        Ok(self.other_player.receive(room, sender, envelope)?)
                    }
                    (Some(false), Ok(envelope)) if self.other_player.role == Role::Host => {
                        self.spectators.receive(room, sender, envelope.signal);
                        Ok(())
                    }
                    _ => Ok(()),
                };
            }
            _ => None,
        };
        match changed {
            // Their time ran out a moment before ours, and we have the same to report.
            Some(member) if member.seated && self.other_player.calling_for() > CALL_LIMIT / 2 => {
                return Err(Exit::NoPath);
            }
            Some(member) if member.seated => {
                self.other_player.room_changed(room, false);
                self.other_player.upkeep(room);
            }
            Some(member) => self.spectators.member_left(room, member.id),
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
        self.spectators.upkeep(&self.room);
        let waited_in_room = self
            .room
            .membership
            .as_ref()
            .map_or(Duration::ZERO, |membership| membership.since.elapsed());
        if self.other_player.calling_for() > CALL_LIMIT {
            return Err(Exit::NoPath);
        }
        let is_alone =
            !self.other_player.connections.has_connected && self.room.players().next().is_none();
        if self.is_quick && is_alone && waited_in_room > NO_SHOW_LIMIT {
            return Err(Exit::NextOpponent);
        }
        Ok(())
    }

    async fn report_exit(&self, exit: Exit) {
        let error = match exit {
            Exit::Closed | Exit::NextOpponent => return,
            Exit::Failed(error) => error,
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
