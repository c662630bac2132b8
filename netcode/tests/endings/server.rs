//! A model of the signaling server: one room, its relay, and what it tells of who left.

use crate::network::{Ms, Wire};

const SILENCE_LIMIT: Ms = 8000;
const STALE_AFTER: Ms = 500;

/// What one client has the server pass to the other.
pub enum Parcel {
    /// Says who the sender is, and whom it has met.
    Hello {
        identity: u32,
        partner: Option<u32>,
        run: u32,
    },
    Datagram {
        bytes: Vec<u8>,
        sent_at: Ms,
    },
    Farewell(Vec<u8>),
}

pub enum Request {
    /// The ticket is the same for as long as a process lives, and in one that rejoins its race.
    Join {
        ticket: u32,
    },
    Ping(Option<u32>),
    Playing(bool),
    Pass {
        to: SocketId,
        parcel: Parcel,
    },
    Close,
    /// The connection ended with no close frame.
    Reset,
}

pub enum Notice {
    Welcome { other: Option<SocketId> },
    Full,
    Joined(SocketId),
    Left { id: SocketId, silent_for: Ms },
    Pong(Option<u32>),
    Passed { from: SocketId, parcel: Parcel },
    Reset,
}

pub type SocketId = usize;

pub struct Socket {
    pub seat: usize,
    pub up: Wire<Request>,
    pub down: Wire<Notice>,
}

#[derive(Default)]
struct Seat {
    socket: Option<SocketId>,
    /// Outlasts a connection that was not closed properly.
    ticket: Option<u32>,
    heard_at: Ms,
    playing: bool,
}

#[derive(Default)]
pub struct Server {
    pub sockets: Vec<Socket>,
    pub down_until: Ms,
    seats: [Seat; 2],
}

impl Server {
    pub fn restart(&mut self, now: Ms, down_for: Ms) {
        for socket in &mut self.sockets {
            socket.up.clear();
            socket.down.push(now, Notice::Reset);
        }
        (self.seats, self.down_until) = (Default::default(), now + down_for);
    }

    /// Reads the seats whose links work.
    pub fn step(&mut self, now: Ms, is_reachable: [bool; 2]) {
        for id in 0..self.sockets.len() {
            let seat = self.sockets[id].seat;
            while is_reachable[seat]
                && let Some(request) = self.sockets[id].up.pop(now)
            {
                self.serve(now, seat, id, request);
            }
        }
        for seat in 0..2 {
            let silent_for = now - self.seats[seat].heard_at;
            if silent_for > SILENCE_LIMIT {
                self.vacate(now, seat, silent_for);
            }
        }
    }

    fn serve(&mut self, now: Ms, seat: usize, id: SocketId, request: Request) {
        let other = self.seats[1 - seat].socket;
        match request {
            Request::Join { ticket } if self.is_kept_from(seat, ticket) => {
                return self.sockets[id].down.push(now, Notice::Full);
            }
            Request::Join { ticket } => {
                self.vacate(now, seat, 0);
                (self.seats[seat].socket, self.seats[seat].ticket) = (Some(id), Some(ticket));
                self.tell(now, seat, Notice::Welcome { other });
                self.tell(now, 1 - seat, Notice::Joined(id));
            }
            _ if self.seats[seat].socket != Some(id) => return,
            Request::Ping(number) => self.tell(now, seat, Notice::Pong(number)),
            Request::Playing(playing) => self.seats[seat].playing = playing,
            Request::Pass { parcel: Parcel::Datagram { sent_at, .. }, .. }
                if now - sent_at > STALE_AFTER => {}
            Request::Pass { to, .. } if Some(to) != other => {}
            Request::Pass { parcel, .. } => {
                self.tell(now, 1 - seat, Notice::Passed { from: id, parcel })
            }
            Request::Close => {
                self.vacate(now, seat, 0);
                self.seats[seat] = Seat::default();
            }
            Request::Reset => self.vacate(now, seat, 0),
        }
        self.seats[seat].heard_at = now;
    }

    fn is_kept_from(&self, seat: usize, ticket: u32) -> bool {
        let is_held = self.seats[seat].socket.is_some() || self.seats[1 - seat].playing;
        is_held && self.seats[seat].ticket.is_some_and(|holder| holder != ticket)
    }

    fn vacate(&mut self, now: Ms, seat: usize, silent_for: Ms) {
        if let Some(id) = self.seats[seat].socket {
            self.tell(now, seat, Notice::Reset);
            self.tell(now, 1 - seat, Notice::Left { id, silent_for });
            self.seats[seat].socket = None;
        }
    }

    fn tell(&mut self, now: Ms, seat: usize, notice: Notice) {
        if let Some(id) = self.seats[seat].socket {
            self.sockets[id].down.push(now, notice);
        }
    }
}
