//! One ranked race, from the queue to the rating.

use super::view::{PlayerView, RankedView};
use crate::league::protocol::{
    Errand, Notice, OUTAGE_LIMIT, Rating, RatingChange, Request, RivalTag,
};
use crate::league::{Connection, LeagueError};
use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message};
use slipframe_rollback::refereed::{Ending, RefereedPlayer};
use slipframe_rollback::{
    ConfirmedFrame, Driver, Interrupted, MatchResult, PeerSettings, Phase, RoomCode, decode, encode,
};
use slipframe_rules::{CarChoice, QuantizedInput, RaceFrameRules, RaceState};
use std::time::{Duration, Instant};

type Rules = RaceFrameRules;

/// Opens a connection to the league, for this code and errand.
pub type Dial = Box<dyn FnMut(Option<&RoomCode>, Errand) -> Connection + Send + Sync>;

const RACE_RETRY_INTERVAL: Duration = Duration::from_millis(300);
const WAITING_RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// In a race, a new connection is soon quicker than TCP's next try.
const REDIAL_AFTER: Duration = Duration::from_secs(3);
/// A new one that has brought nothing by then has most likely met the same outage.
const DIAL_LIMIT: Duration = Duration::from_secs(8);
/// How long a player who is waiting goes on trying a league that has gone, as in a restart.
const RESTART_LIMIT: Duration = Duration::from_secs(60);
/// How long a player who leaves waits to hear the result. The first frame may be 4 s away.
const PARTING_LIMIT: Duration = Duration::from_secs(6);

/// The way back to a race, for a program that has crashed.
#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    pub server: String,
    pub friends_code: Option<String>,
    matched: Option<(String, RivalTag)>,
    watch_code: String,
    ratings: [Rating; 2],
}

impl Ticket {
    pub fn of(interrupted: &Interrupted<Rules>) -> Option<Self> {
        decode(interrupted.ticket()).ok().filter(|_| interrupted.is_refereed())
    }
}

pub struct RankedRace {
    dial: Dial,
    server: String,
    friends_code: Option<RoomCode>,
    /// Where the league has sent us, and to whom.
    matched: Option<(RoomCode, RivalTag)>,
    /// A race that we have accepted may be running, even if we have not heard of its start.
    has_accepted: bool,
    /// A code to dial in place of the race's, which has led to another node than the race is on.
    detour: Option<RoomCode>,
    car: CarChoice,
    settings: PeerSettings,
    /// The one that last brought anything.
    connection: Option<Connection>,
    /// One that has brought nothing yet, and when it was dialled. In a race the other is kept
    /// meanwhile, since its datagrams are the first to get through after an outage.
    new_connection: Option<(Connection, Instant)>,
    dial_at: Option<Instant>,
    heard_at: Option<Instant>,
    is_lost: bool,
    phase: Phase,
    round_trip: Duration,
    player: Option<RefereedPlayer<Rules>>,
    seat: usize,
    ranked: Option<RankedView>,
    is_leaving: bool,
    leaves_at: Option<Instant>,
    result: Option<MatchResult<Rules>>,
    rating: Option<RatingChange>,
    error: Option<LeagueError>,
}

impl RankedRace {
    /// Races whoever else comes with `code` or, with none, a rival of the league's choosing.
    pub fn new(
        (dial, server): (Dial, String),
        code: Option<RoomCode>,
        car: CarChoice,
        settings: PeerSettings,
    ) -> Self {
        Self {
            dial,
            server,
            friends_code: code,
            matched: None,
            has_accepted: false,
            detour: None,
            car,
            settings,
            connection: None,
            new_connection: None,
            dial_at: None,
            heard_at: None,
            is_lost: false,
            phase: Phase::Connecting,
            round_trip: Duration::ZERO,
            player: None,
            seat: 0,
            ranked: None,
            is_leaving: false,
            leaves_at: None,
            result: None,
            rating: None,
            error: None,
        }
    }

    /// Goes back to the race that a crash has cut off, in place of finding a new one.
    pub fn rejoin(&mut self, now: Instant, interrupted: Interrupted<Rules>) {
        let Some(Ticket { matched, watch_code, ratings, .. }) = Ticket::of(&interrupted) else {
            return self.close(
                None,
                Err(self.unreachable(message!(
                    "league-not-its-race",
                    "the race was not one of a league's"
                ))),
            );
        };
        self.matched = matched.and_then(|(code, rival)| Some((code.parse().ok()?, rival)));
        (self.heard_at, self.is_lost) = (Some(now), true);
        let player = RefereedPlayer::after_crash(now, interrupted, &self.settings);
        self.begin(player, watch_code, ratings);
    }

    fn begin(&mut self, player: RefereedPlayer<Rules>, watch_code: String, ratings: [Rating; 2]) {
        self.seat = self.player.insert(player).view().seat;
        self.ranked = Some(RankedView { watch_code, ratings, budget_spent: Duration::ZERO });
        (self.phase, self.has_accepted) = (Phase::Playing, true);
    }

    pub fn tick(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<Rules>,
        controls: impl FnMut(&Rules, usize, &RaceState) -> QuantizedInput,
        confirmed: impl FnMut(ConfirmedFrame<Rules>),
    ) {
        self.read_connections(now);
        self.keep_connected(now);
        let Some(player) = &mut self.player else { return };
        player.tick(now, driver, controls, confirmed);
        let new_connection = self.new_connection.as_ref().map(|(connection, _)| connection);
        for datagram in player.transmit(now) {
            for connection in self.connection.iter().chain(new_connection) {
                connection.send(Request::Datagram(datagram.clone()));
            }
        }
        if self.is_leaving && now >= *self.leaves_at.get_or_insert(now + PARTING_LIMIT) {
            self.close(
                None,
                Err(self.unreachable(message!(
                    "league-left-before-verdict",
                    "you left before its verdict"
                ))),
            );
        }
    }

    fn unreachable(&self, cause: Message) -> LeagueError {
        LeagueError::Unreachable { server: self.server.clone(), cause }
    }

    fn read_connections(&mut self, now: Instant) {
        while let Some(heard) = self.connection.as_mut().and_then(Connection::poll) {
            let works_again = heard.is_ok() && !self.is_unheard();
            self.new_connection.take_if(|_| works_again);
            if let Err(error) = heard.and_then(|notice| self.hear(now, notice)) {
                self.connection = None;
                self.lose_connection(now, error);
            }
        }
        let Some(heard) = self.new_connection.as_mut().and_then(|(new, _)| new.poll()) else {
            return;
        };
        let (connection, _) = self.new_connection.take().expect("it has just been read");
        if heard == Ok(Notice::Elsewhere) {
            return self.try_another_node(now);
        }
        if heard.is_ok() {
            self.connection = Some(connection);
            self.player.iter_mut().for_each(RefereedPlayer::count_reconnect);
        }
        if let Err(error) = heard.and_then(|notice| self.hear(now, notice)) {
            self.lose_connection(now, error);
        }
    }

    /// Every other try is by the race's own code, which is the place to wait if it has not begun.
    fn try_another_node(&mut self, now: Instant) {
        self.detour = self.detour.is_none().then(RoomCode::random);
        self.lose_connection(
            now,
            self.unreachable(message!(
                "league-node-not-found",
                "the node that has the race was not found"
            )),
        );
    }

    /// If only the way up has failed, the league's words still come while TCP's tries grow rare.
    fn is_unheard(&self) -> bool {
        self.player.as_ref().is_some_and(|player| player.unheard_for() > REDIAL_AFTER)
    }

    fn keep_connected(&mut self, now: Instant) {
        let silence = self.heard_at.map_or(Duration::ZERO, |at| now - at);
        let is_silent = self.has_accepted && silence > REDIAL_AFTER;
        if is_silent && (!self.is_lost || silence >= OUTAGE_LIMIT) {
            // Before the start, a second connection would be a second arrival at the code.
            self.connection.take_if(|_| self.player.is_none());
            self.lose_connection(now, self.unreachable(LeagueError::gone_silent()));
        }
        self.new_connection
            .take_if(|(_, since)| self.player.is_some() && now - *since > DIAL_LIMIT);
        let has_failed = self.connection.is_none() || is_silent || self.is_unheard();
        let needs_one = self.phase != Phase::Closed && has_failed;
        if needs_one && self.new_connection.is_none() && self.dial_at.is_none_or(|at| now >= at) {
            let (code, errand) = self.errand();
            self.new_connection = Some(((self.dial)(code.as_ref(), errand), now));
        }
    }

    fn errand(&self) -> (Option<RoomCode>, Errand) {
        let (matched_code, rival) = self.matched.clone().unzip();
        let (code, car) = (matched_code.or(self.friends_code.clone()), self.car.to_bytes());
        let errand = match (&self.player, &code) {
            (Some(player), _) => Errand::Resume {
                race_id: player.match_id().to_string(),
                rejoin: player.rejoin_request(),
            },
            (None, Some(code)) if self.has_accepted => {
                Errand::AcceptedRace { code: code.to_string(), car, rival }
            }
            (None, Some(_)) => Errand::Race { car, rival },
            (None, None) => Errand::Queue,
        };
        (self.detour.clone().or(code), errand)
    }

    fn hear(&mut self, now: Instant, notice: Notice) -> Result<(), LeagueError> {
        let nonsense =
            |error: slipframe_rollback::ConnectError| LeagueError::Nonsense(error.into());
        self.heard_at = Some(now);
        if std::mem::take(&mut self.is_lost) {
            tracing::info!("the league is back");
        }
        match (notice, &mut self.player) {
            (Notice::Ping { rtt_ms: 0 }, _) => {}
            (Notice::Ping { rtt_ms }, _) => self.round_trip = Duration::from_millis(rtt_ms.into()),
            (Notice::Waiting, None) => self.wait(),
            (Notice::Matched { code, rival }, None) => {
                let code = code.parse().map_err(|_| LeagueError::out_of_turn())?;
                (self.matched, self.connection) = (Some((code, rival)), None);
            }
            (Notice::NoShow, None) => {
                self.wait();
                (self.matched, self.connection) = (None, None);
            }
            (Notice::Elsewhere, _) => {
                self.connection = None;
                self.try_another_node(now);
            }
            (Notice::DialAgain, None) => {
                tracing::info!("the league moves us to another of its nodes");
                self.wait();
                (self.connection, self.dial_at) = (None, Some(now + RACE_RETRY_INTERVAL));
            }
            (Notice::RivalFound, None) => (self.phase, self.has_accepted) = (Phase::Lobby, true),
            (Notice::Start { start, watch_code, ratings }, None) => {
                let ticket = Ticket {
                    server: self.server.clone(),
                    friends_code: self.friends_code.as_ref().map(RoomCode::to_string),
                    matched: self.matched.as_ref().map(|(code, rival)| (code.to_string(), *rival)),
                    watch_code: watch_code.clone(),
                    ratings,
                };
                let ticket = encode(&ticket).expect("it is plain data");
                let player =
                    RefereedPlayer::new(now, start, self.round_trip, ticket, &self.settings);
                self.begin(player.map_err(nonsense)?, watch_code, ratings);
            }
            (Notice::Rejoined(rejoined), Some(player)) => {
                player.rejoin(now, &rejoined).map_err(nonsense)?
            }
            (Notice::Datagram(datagram), Some(player)) => {
                player.receive(now, &datagram).map_err(nonsense)?;
                self.ranked.iter_mut().for_each(|it| it.budget_spent = player.budget_spent());
            }
            (Notice::Result { ending, rating }, Some(_)) => {
                self.close(
                    Some(&ending),
                    rating.map_err(|cause| LeagueError::NotYetStored(cause.into())),
                );
            }
            _ => return Err(LeagueError::out_of_turn()),
        }
        Ok(())
    }

    fn wait(&mut self) {
        (self.phase, self.has_accepted, self.detour) = (Phase::Waiting, false, None);
    }

    fn lose_connection(&mut self, now: Instant, error: LeagueError) {
        // While a league is away, its proxy may answer as any other web server would.
        let may_pass =
            matches!(error, LeagueError::Unreachable { .. } | LeagueError::NotALeague { .. });
        let (limit, interval) = match self.has_accepted {
            true => (OUTAGE_LIMIT, RACE_RETRY_INTERVAL),
            false => (RESTART_LIMIT, WAITING_RETRY_INTERVAL),
        };
        if !may_pass || self.heard_at.is_none_or(|at| now - at >= limit) {
            return self.close(None, Err(error));
        }
        if !std::mem::replace(&mut self.is_lost, true) {
            tracing::warn!("lost the league; trying again ({error})");
        }
        self.dial_at = Some(now + interval);
    }

    /// Without the referee's ending, a race is abandoned.
    fn close(&mut self, ending: Option<&Ending>, rating: Result<RatingChange, LeagueError>) {
        self.hang_up();
        (self.rating, self.error) = (rating.clone().ok(), rating.err());
        if let Some(player) = self.player.take() {
            let result = self.result.insert(player.finish(ending));
            result.notes.extend(self.rating.and_then(|it| it.unrated).map(Message::from));
            result.notes.extend(self.error.as_ref().map(LeagueError::message));
        }
    }

    fn hang_up(&mut self) {
        (self.connection, self.new_connection) = (None, None);
        (self.phase, self.has_accepted) = (Phase::Closed, false);
    }

    pub fn view(&self) -> PlayerView {
        let player = self.player.as_ref();
        PlayerView {
            phase: self.phase,
            seat: self.seat,
            names: player.map(|player| player.names().clone()).unwrap_or_default(),
            lobby: None,
            stats: player.map(RefereedPlayer::stats).unwrap_or_default(),
            transfer: None,
            ranked: self.ranked.clone(),
            rating: self.rating,
            error: self.error.clone().map(Into::into),
        }
    }

    pub fn player(&self) -> Option<&RefereedPlayer<Rules>> {
        self.player.as_ref()
    }

    pub fn take_result(&mut self) -> Option<MatchResult<Rules>> {
        self.result.take()
    }

    pub fn resign(&mut self) {
        self.player.iter_mut().for_each(RefereedPlayer::resign);
    }

    pub fn leave(&mut self) {
        self.resign();
        self.is_leaving = true;
        if self.player.is_none() {
            self.hang_up();
        }
    }
}
