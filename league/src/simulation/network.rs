//! One connection between a player and the node: a WebSocket, and the datagrams beside it.

use std::collections::VecDeque;

use rand::{Rng, rngs::StdRng};
use slipframe_message::Message;
use slipframe_netcode::league::protocol::{Errand, Notice, OUTAGE_LIMIT, Request};
use slipframe_netcode::league::{FarEnd, LeagueError};

use super::plan::{Absence, Link};

/// As in the real dialler, socket and visitor.
const CONNECT_LIMIT_MS: u32 = 4000;
const PLAYERS_PATIENCE_MS: u32 = 15_000;
const NODES_PATIENCE_MS: u32 = 11_000;
const PATIENCE_IN_A_RACE_MS: u32 = OUTAGE_LIMIT.as_millis() as u32;
/// TCP's, the WebSocket's with Noise's, and half of the login's.
const TRIPS_TO_LOG_IN: u32 = 5;
const SHORTEST_TCP_TIMEOUT_MS: u32 = 200;

/// One direction.
struct Pipe<T> {
    cuts: [Absence; 2],
    datagrams: Vec<(u32, T)>,
    /// Each with when it can arrive, if the link is up then.
    stream: VecDeque<(u32, T)>,
    timeout_ms: u32,
}

impl<T> Pipe<T> {
    fn new(cut: Absence) -> Self {
        Self {
            cuts: [Absence::Cut, cut],
            datagrams: Vec::new(),
            stream: VecDeque::new(),
            timeout_ms: 0,
        }
    }

    fn send(&mut self, (ms, link, random): Moment, message: T, is_datagram: bool) {
        let arrives_at = ms + link.one_way_ms + random.random_range(0..=link.jitter_ms);
        if !is_datagram || link.without_udp.contains(&ms) {
            self.stream.push_back((arrives_at, message));
        } else if !link.is(&self.cuts, ms) && !random.random_bool(link.loss) {
            self.datagrams.push((arrives_at, message));
        }
    }

    fn receive(&mut self, (ms, link, random): Moment) -> Vec<T> {
        let mut arrived: Vec<_> = self.datagrams.extract_if(.., |(at, _)| *at <= ms).collect();
        while let Some((at, _)) = self.stream.front_mut().filter(|(at, _)| *at <= ms) {
            // A repeat brings all that has waited behind the first.
            let is_first = arrived.is_empty() || *at + 20 > ms;
            if link.is(&self.cuts, ms) || (is_first && random.random_bool(link.loss)) {
                let first_timeout = SHORTEST_TCP_TIMEOUT_MS + 2 * link.one_way_ms;
                self.timeout_ms = (2 * self.timeout_ms).max(first_timeout);
                *at = ms + self.timeout_ms;
            } else {
                self.timeout_ms = 0;
                arrived.extend(self.stream.pop_front());
            }
        }
        arrived.into_iter().map(|(_, message)| message).collect()
    }
}

type Moment<'a> = (u32, &'a Link, &'a mut StdRng);

pub struct Connection {
    pub id: u64,
    pub seat: usize,
    /// Until the node has read it.
    pub errand: Option<Errand>,
    player: Option<FarEnd>,
    dialled_at: u32,
    logs_in_at: Option<u32>,
    up: Pipe<Request>,
    /// `None` closes it.
    down: Pipe<Option<Result<Notice, LeagueError>>>,
    player_heard_at: u32,
    node_heard_at: u32,
    pub is_open_at_node: bool,
    /// For the player and for the node.
    patience_ms: [u32; 2],
}

impl Connection {
    pub fn dial(id: u64, seat: usize, ms: u32, errand: Errand, player: FarEnd) -> Self {
        Self {
            id,
            seat,
            errand: Some(errand),
            player: Some(player),
            dialled_at: ms,
            logs_in_at: None,
            up: Pipe::new(Absence::CutUpwards),
            down: Pipe::new(Absence::CutDownwards),
            player_heard_at: ms,
            node_heard_at: ms,
            is_open_at_node: true,
            patience_ms: [PLAYERS_PATIENCE_MS, NODES_PATIENCE_MS],
        }
    }

    pub fn has_logged_in(&self, ms: u32) -> bool {
        self.logs_in_at.is_some_and(|at| at <= ms)
    }

    pub fn is_gone(&self) -> bool {
        self.player.is_none() && (!self.is_open_at_node || self.logs_in_at.is_none())
    }

    /// The player hears of it at once.
    pub fn break_off(&mut self, cause: &str) {
        let error =
            LeagueError::Unreachable { server: String::new(), cause: Message::quoting(cause) };
        self.player
            .take()
            .iter()
            .for_each(|player| drop(player.heard.try_send(Err(error.clone()))));
    }

    /// Does what the player's thread does. `node_listens` is false while it is down or stalled.
    pub fn serve_player(&mut self, (ms, link, random): Moment, node_listens: bool) {
        let cuts = [Absence::Cut, Absence::CutUpwards, Absence::CutDownwards];
        if self.logs_in_at.is_none() && node_listens && !link.is(&cuts, ms) {
            self.logs_in_at = Some(ms + TRIPS_TO_LOG_IN * link.one_way_ms);
            (self.player_heard_at, self.node_heard_at) = (ms, ms);
        } else if self.logs_in_at.is_none() && ms > self.dialled_at + CONNECT_LIMIT_MS {
            self.break_off("no answer");
        }
        let (has_logged_in, Some(player)) = (self.has_logged_in(ms), &mut self.player) else {
            return;
        };
        while let Ok(request) = player.requests.try_recv() {
            if has_logged_in {
                self.patience_ms[0] = PATIENCE_IN_A_RACE_MS;
                self.up.send((ms, link, random), request, true);
            }
        }
        let mut is_closed = false;
        for heard in self.down.receive((ms, link, random)) {
            self.player_heard_at = ms;
            if let Some(Ok(Notice::RivalFound)) = heard {
                self.up.send((ms, link, random), Request::Pong, false);
            }
            is_closed |= heard.is_none();
            heard.into_iter().for_each(|heard| drop(player.heard.try_send(heard)));
        }
        if player.requests.is_closed() {
            self.up.send((ms, link, random), Request::Piece(Vec::new()), false);
            self.player = None;
        } else if is_closed || ms > self.player_heard_at + self.patience_ms[0] {
            self.break_off("it has closed, or gone silent");
        }
    }

    /// What has come to the node. It closes a connection that has hung up, or long been silent.
    pub fn requests(&mut self, (ms, link, random): Moment, awaits_answer: bool) -> Vec<Request> {
        let requests = self.up.receive((ms, link, random));
        let answers_pings =
            self.player.is_some() && link.absences.iter().all(|it| !it.1.contains(&ms));
        if !requests.is_empty() || (answers_pings && !awaits_answer) {
            self.node_heard_at = ms;
        }
        if requests.iter().any(|it| matches!(it, Request::Datagram(_))) {
            self.patience_ms[1] = PATIENCE_IN_A_RACE_MS;
        }
        let has_hung_up = requests.iter().any(|it| matches!(it, Request::Piece(_)));
        if has_hung_up || ms > self.node_heard_at + self.patience_ms[1] {
            self.close((ms, link, random));
        }
        requests
    }

    pub fn tell(&mut self, moment: Moment, heard: Result<Notice, LeagueError>) {
        let is_datagram = matches!(heard, Ok(Notice::Datagram(_)));
        self.down.send(moment, Some(heard), is_datagram);
    }

    pub fn tell_by_udp_too(&mut self, moment: Moment, notice: Notice) {
        self.down.send(moment, Some(Ok(notice)), true);
    }

    pub fn close(&mut self, moment: Moment) {
        self.is_open_at_node = false;
        self.down.send(moment, None, false);
    }
}
