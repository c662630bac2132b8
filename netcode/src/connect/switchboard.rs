//! The network thread's loop: routes the server's notices, the connections' reports and the
//! protocol's commands.

use super::connection::{Outgoing, Report};
use super::diagnosis::{explain_no_path, has_network};
use super::gallery::Gallery;
use super::office::{Office, Presence};
use super::partner::{Part, Partner};
use super::room::{News, QuickHistory, RoomClient};
use super::signal::{Envelope, Signal};
use super::{Destination, ServerAddress, ice};
use crate::ConnectError;
use crate::transport::{Command, Event, Inbox, Party};
use slipframe_signaling::protocol::Notice;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, MissedTickBehavior, timeout};

/// How long the first connection may take once somebody is there. At 20% loss it can need most.
const CALL_LIMIT: Duration = Duration::from_secs(20);
/// How long a quick-match partner may take to come to the room.
const NO_SHOW_LIMIT: Duration = Duration::from_secs(10);
/// How long the last signals and the close frame get.
const LEAVING_LIMIT: Duration = Duration::from_millis(500);
/// Far more than a room holds, whatever a server says.
const MAX_MEMBERS: usize = 64;

/// Why a stay in a room ends.
enum Exit {
    Closed,
    NextPartner,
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
        let mut board = Switchboard {
            server: &server,
            is_quick: matches!(destination, Destination::Quick { .. }),
            office: Office {
                presence: None,
                inbox: inbox.clone(),
                outbox,
                reports,
                last_attempt: 0,
            },
            partner: Partner::new(if matches!(destination, Destination::Watch(_)) {
                Part::Spectator
            } else {
                Part::Host
            }),
            gallery: Gallery::default(),
            admit_spectators: &mut admit_spectators,
            urgent,
        };
        board.gallery.admit(&board.office, *board.admit_spectators);
        let mut upkeep = tokio::time::interval(Duration::from_millis(100));
        upkeep.set_missed_tick_behavior(MissedTickBehavior::Delay);

        let exit = loop {
            let handled = tokio::select! {
                () = &mut client => Ok(()),
                command = commands.recv() => board.obey(command.unwrap_or(Command::Close)),
                Some(news) = news_in.recv() => board.hear(news),
                Some(report) = reports_in.recv() => board.route(report),
                _ = upkeep.tick() => board.upkeep(),
            };
            if let Err(exit) = handled {
                break exit;
            }
        };
        let again = matches!(exit, Exit::NextPartner);
        board.report_exit(exit).await;
        // With the outbox gone, the client sends what is left and closes its WebSocket.
        let was_in_room = board.office.presence.is_some();
        drop((board, news_in));
        if was_in_room {
            let _ = timeout(LEAVING_LIMIT, client).await;
        }
        if !again {
            return;
        }
    }
}

struct Switchboard<'a> {
    server: &'a ServerAddress,
    is_quick: bool,
    office: Office,
    partner: Partner,
    gallery: Gallery,
    admit_spectators: &'a mut bool,
    urgent: watch::Sender<bool>,
}

impl Switchboard<'_> {
    fn obey(&mut self, command: Command) -> Result<(), Exit> {
        match command {
            Command::Message(party, bytes) => self.send(party, Outgoing::Message(bytes)),
            Command::Datagram(party, bytes) => self.send(party, Outgoing::Datagram(bytes)),
            Command::Farewell(datagram) => {
                self.partner.signal(&self.office, Signal::Farewell(datagram))
            }
            Command::Broken(broken) => {
                self.partner.set_broken(broken);
                self.urgent.send_replace(broken);
            }
            Command::AdmitSpectators(admit) => {
                *self.admit_spectators = admit;
                self.gallery.admit(&self.office, admit);
            }
            Command::Dismiss { spectator, reason } => {
                self.gallery.dismiss(&self.office, spectator, reason)
            }
            Command::NextPartner => return Err(Exit::NextPartner),
            Command::Close => return Err(Exit::Closed),
        }
        Ok(())
    }

    fn send(&self, party: Party, outgoing: Outgoing) {
        match party {
            Party::Player => self.partner.line.send(outgoing),
            Party::Spectator(number) => self.gallery.send(number, outgoing),
        }
    }

    fn hear(&mut self, news: News) -> Result<(), Exit> {
        match news {
            News::Queued => drop(self.office.inbox.push(Event::Waiting)),
            News::Notice(notice) => self.read(notice)?,
            // A running race does not need the server, and the client keeps trying to get back.
            News::Lost(error) if self.partner.line.has_connected => {
                if self.office.presence.take().is_some() {
                    tracing::info!("lost the signaling server; carrying on without it ({error})");
                }
            }
            News::Lost(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn read(&mut self, notice: Notice) -> Result<(), Exit> {
        let office = &mut self.office;
        if let Notice::Welcome { id, mut members, ice } = notice {
            if !self.partner.line.has_connected && !has_network() {
                return Err(ConnectError::NoNetwork.into());
            }
            members.truncate(MAX_MEMBERS);
            office.presence = Some(Presence {
                id,
                members,
                ice: ice::config(self.server, &ice),
                since: Instant::now(),
            });
            self.gallery.forgive();
            self.partner.room_changed(office, true);
            self.partner.upkeep(office);
            return Ok(());
        }
        let Some(Presence { members, .. }) = &mut office.presence else { return Ok(()) };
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
                        Ok(self.partner.receive(office, sender, envelope)?)
                    }
                    (Some(false), Ok(envelope)) if self.partner.part == Part::Host => {
                        self.gallery.receive(office, sender, envelope.signal);
                        Ok(())
                    }
                    _ => Ok(()),
                };
            }
            _ => None,
        };
        match changed {
            // Their time ran out a moment before ours, and we have the same to report.
            Some(member) if member.seated && self.partner.calling_for() > CALL_LIMIT / 2 => {
                return Err(Exit::NoPath);
            }
            Some(member) if member.seated => {
                self.partner.room_changed(office, false);
                self.partner.upkeep(office);
            }
            Some(member) => self.gallery.member_left(office, member.id),
            None => {}
        }
        Ok(())
    }

    fn route(&mut self, report: Report) -> Result<(), Exit> {
        match report.party {
            Party::Player => self.partner.report(&self.office, report)?,
            Party::Spectator(number) => self.gallery.report(&self.office, number, report),
        }
        Ok(())
    }

    fn upkeep(&mut self) -> Result<(), Exit> {
        self.partner.upkeep(&mut self.office);
        self.gallery.upkeep(&self.office);
        let waited_in_room = self
            .office
            .presence
            .as_ref()
            .map_or(Duration::ZERO, |presence| presence.since.elapsed());
        if self.partner.calling_for() > CALL_LIMIT {
            return Err(Exit::NoPath);
        }
        let is_alone = !self.partner.line.has_connected && self.office.players().next().is_none();
        if self.is_quick && is_alone && waited_in_room > NO_SHOW_LIMIT {
            return Err(Exit::NextPartner);
        }
        Ok(())
    }

    async fn report_exit(&self, exit: Exit) {
        let error = match exit {
            Exit::Closed | Exit::NextPartner => return,
            Exit::Failed(error) => error,
            Exit::NoPath if !self.partner.has_answered => ConnectError::NoAnswer,
            Exit::NoPath => {
                let relay =
                    self.office.presence.as_ref().and_then(|presence| ice::relay(&presence.ice));
                explain_no_path(relay, self.partner.got_relay_address).await
            }
        };
        self.office.inbox.push(Event::Failed(error));
    }
}
