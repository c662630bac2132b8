//! A model of the WebRTC transport's dealings with the server, with its intervals.

use crate::network::Ms;
use crate::server::{Notice, Parcel, Request, Server, SocketId};
use slipframe_rollback::transport::{Event, Remote, ServerNews};
use slipframe_rollback::{ConnectError, encode};
use std::collections::VecDeque;
use std::time::Duration;

const MAX_UNANSWERED_PINGS: u32 = 3;

#[derive(Default)]
pub struct Client {
    pub events: VecDeque<Event>,
    pub seat: usize,
    pub ticket: u32,
    /// Stands for the secret by which two players know each other again.
    pub identity: u32,
    pub partner: Option<u32>,
    /// Tells this process from one that had its identity before a crash, and likewise the partner's.
    pub run: u32,
    pub partners_run: Option<u32>,
    pub socket: Option<SocketId>,
    pub is_in_room: bool,
    /// Who has the other seat, and whether they have shown that they are the partner.
    pub other: Option<(SocketId, bool)>,
    pub has_newcomer: bool,
    pub is_playing: bool,
    pub is_broken: bool,
    pub retry_at: Ms,
    pub pinged_at: Ms,
    pub unanswered_pings: u32,
}

impl Client {
    pub fn request(&self, now: Ms, server: &mut Server, request: Request) {
        if let Some(id) = self.socket.filter(|_| self.is_in_room) {
            server.sockets[id].up.push(now, request);
        }
    }

    pub fn pass(&self, now: Ms, server: &mut Server, parcel: Parcel) {
        if let Some((to, _)) = self.other {
            self.request(now, server, Request::Pass { to, parcel });
        }
    }

    pub fn say_hello(&self, now: Ms, server: &mut Server) {
        self.pass(
            now,
            server,
            Parcel::Hello { identity: self.identity, partner: self.partner, run: self.run },
        );
    }

    pub fn can_relay(&self) -> bool {
        self.other.is_some_and(|(_, is_proven)| is_proven)
    }

    pub fn ping_if_due(&mut self, now: Ms, server: &mut Server) {
        let is_urgent = self.is_broken && (self.other.is_some() || !self.is_in_room);
        if self.socket.is_none() || now - self.pinged_at < if is_urgent { 500 } else { 2000 } {
            return;
        }
        if self.unanswered_pings == MAX_UNANSWERED_PINGS {
            return self.hear(now, server, Notice::Reset);
        }
        (self.pinged_at, self.unanswered_pings) = (now, self.unanswered_pings + 1);
        self.request(now, server, Request::Ping(None));
    }

    pub fn hear(&mut self, now: Ms, server: &mut Server, notice: Notice) {
        self.unanswered_pings = 0;
        match notice {
            Notice::Welcome { other } => {
                (self.is_in_room, self.other) = (true, other.map(|id| (id, false)));
                self.request(now, server, Request::Playing(self.is_playing));
                self.report(ServerNews::Reached);
                self.say_hello(now, server);
            }
            Notice::Joined(id) => {
                self.other = Some((id, false));
                self.report(ServerNews::OtherCame);
                self.say_hello(now, server);
            }
            Notice::Left { id, silent_for } => {
                self.has_newcomer = false;
                if self.other.take() == Some((id, true)) {
                    let silent_for = Duration::from_millis(silent_for);
                    self.report(ServerNews::OtherLeft { silent_for });
                } else {
                    self.report(ServerNews::StrangerLeft);
                }
            }
            Notice::Pong(None) => {}
            Notice::Pong(Some(number)) => self.report(ServerNews::Receipt(number)),
            Notice::Passed { from, parcel } => self.open(now, server, from, parcel),
            Notice::Full if self.partner.is_none() => {
                self.events.push_back(Event::Failed(ConnectError::RoomFull))
            }
            Notice::Full | Notice::Reset => {
                if let Some(id) = self.socket.take() {
                    server.sockets[id].up.push(now, Request::Reset);
                }
                if std::mem::take(&mut self.is_in_room) {
                    self.report(ServerNews::Lost);
                }
                (self.other, self.has_newcomer, self.retry_at) = (None, false, now + 300);
            }
        }
    }

    fn open(&mut self, now: Ms, server: &mut Server, from: SocketId, parcel: Parcel) {
        match parcel {
            Parcel::Hello { identity, partner, run } => {
                if self.partner.is_none() && partner.is_none_or(|own| own == self.identity) {
                    self.partner = Some(identity);
                    let hosting = self.seat == 0;
                    let connected = Event::Connected { remote: Remote::Player, hosting };
                    let ticket = encode(&(self.ticket, self.identity, identity)).unwrap();
                    self.events.extend([Event::Calling, connected, Event::Ticket(ticket)]);
                    self.partners_run = None;
                    self.report(ServerNews::Reached);
                    self.say_hello(now, server);
                }
                let is_partner = self.partner == Some(identity);
                if is_partner {
                    if self.partners_run.replace(run).is_some_and(|last| last != run) {
                        let hosting = self.seat == 0;
                        self.events.push_back(Event::Connected { remote: Remote::Player, hosting });
                    }
                    self.report(ServerNews::OtherReturned);
                }
                self.other = Some((from, is_partner));
                self.has_newcomer = !is_partner && partner.is_none();
            }
            Parcel::Datagram { bytes, .. } | Parcel::Farewell(bytes) if self.can_relay() => {
                self.events.push_back(Event::Datagram(Remote::Player, bytes))
            }
            _ => {}
        }
    }

    fn report(&mut self, news: ServerNews) {
        if self.partner.is_some() {
            self.events.push_back(Event::Server(news));
        }
    }
}
