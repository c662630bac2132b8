//! One ranked race, from the queue to the rating.

use super::view::PlayerView;
use crate::league::protocol::{Errand, Notice, RatingChange, Request, RivalTag};
use crate::league::{Connection, League, LeagueError};
use slipframe_rollback::refereed::{RefereedPlayer, Verdict};
use slipframe_rollback::{ConfirmedFrame, Driver, MatchResult, PeerSettings, Phase, RoomCode};
use slipframe_rules::{CarChoice, QuantizedInput, RaceFrameRules, RaceState};
use std::time::{Duration, Instant};

type Rules = RaceFrameRules;

const RETRY_INTERVAL: Duration = Duration::from_millis(300);
/// By then the referee has decided, one way or the other.
const OUTAGE_LIMIT: Duration = Duration::from_secs(25);
/// How long a player who leaves waits to hear the result.
const PARTING_LIMIT: Duration = Duration::from_secs(4);

pub struct RankedRace {
    league: League,
    code: Option<RoomCode>,
    /// If the league has matched us.
    rival: Option<RivalTag>,
    /// A race that we have accepted may be running, even if we have not heard of its start.
    has_accepted: bool,
    car: CarChoice,
    settings: PeerSettings,
    /// `None` between two tries, and at the end.
    connection: Option<Connection>,
    phase: Phase,
    round_trip: Duration,
    player: Option<RefereedPlayer<Rules>>,
    seat: usize,
    watch_code: Option<String>,
    heard_at: Instant,
    retry_at: Option<Instant>,
    is_resuming: bool,
    is_leaving: bool,
    leaves_at: Option<Instant>,
    result: Option<MatchResult<Rules>>,
    rating: Option<RatingChange>,
    error: Option<LeagueError>,
}

impl RankedRace {
    /// Races whoever else comes with `code` or, with none, a rival of the league's choosing.
    pub fn connect(
        league: League,
        code: Option<RoomCode>,
        car: CarChoice,
        settings: PeerSettings,
    ) -> Self {
        let errand = match code {
            Some(_) => Errand::Race { car: car.to_bytes(), rival: None },
            None => Errand::Queue,
        };
        Self {
            connection: Some(league.connect(code.as_ref(), errand)),
            league,
            code,
            rival: None,
            has_accepted: false,
            car,
            settings,
            phase: Phase::Connecting,
            round_trip: Duration::ZERO,
            player: None,
            seat: 0,
            watch_code: None,
            heard_at: Instant::now(),
            retry_at: None,
            is_resuming: false,
            is_leaving: false,
            leaves_at: None,
            result: None,
            rating: None,
            error: None,
        }
    }

    pub fn tick(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<Rules>,
        controls: impl FnMut(&Rules, usize, &RaceState) -> QuantizedInput,
        confirmed: impl FnMut(ConfirmedFrame<Rules>),
    ) {
        while let Some(heard) = self.connection.as_mut().and_then(Connection::poll) {
            if let Err(error) = heard.and_then(|notice| self.hear(now, notice)) {
                self.lose_connection(now, error);
            }
        }
        if self.retry_at.take_if(|at| now >= *at).is_some() {
            self.connect_to_race();
            self.is_resuming = true;
        }
        let Some(player) = &mut self.player else { return };
        player.tick(now, driver, controls, confirmed);
        while let (Some(connection), Some(batch)) = (&self.connection, player.poll_transmit()) {
            connection.send(Request::Inputs(batch));
        }
        if self.is_leaving && now >= *self.leaves_at.get_or_insert(now + PARTING_LIMIT) {
            let (server, cause) =
                (self.league.server().to_string(), "you left before its verdict".into());
            self.close(None, Err(LeagueError::Unreachable { server, cause }));
        }
    }

    fn hear(&mut self, now: Instant, notice: Notice) -> Result<(), LeagueError> {
        let nonsense =
            |error: slipframe_rollback::ConnectError| LeagueError::Nonsense(error.to_string());
        self.heard_at = now;
        if let (true, Some(player)) = (std::mem::take(&mut self.is_resuming), &mut self.player) {
            tracing::info!("the league is back");
            player.count_reconnect();
        }
        match (notice, &mut self.player) {
            (Notice::Ping { rtt_ms: 0 }, _) => {}
            (Notice::Ping { rtt_ms }, player) => {
                self.round_trip = Duration::from_millis(rtt_ms.into());
                player.iter_mut().for_each(|player| player.set_round_trip(self.round_trip));
            }
            (Notice::Waiting, None) => (self.phase, self.has_accepted) = (Phase::Waiting, false),
            (Notice::Matched { code, rival }, None) => {
                self.code = Some(code.parse().map_err(|_| LeagueError::out_of_turn())?);
                self.rival = Some(rival);
                self.connect_to_race();
            }
            (Notice::NoShow, None) => {
                (self.phase, self.has_accepted) = (Phase::Waiting, false);
                self.connection = Some(self.league.connect(None, Errand::Queue))
            }
            (Notice::RivalFound, None) => (self.phase, self.has_accepted) = (Phase::Lobby, true),
            (Notice::Start { start, watch_code }, None) => {
                let player = RefereedPlayer::new(now, start, self.round_trip, &self.settings);
                self.seat = self.player.insert(player.map_err(nonsense)?).view().seat;
                self.phase = Phase::Playing;
                (self.watch_code, self.has_accepted) = (Some(watch_code), true);
            }
            (Notice::Clock(clock_ms), Some(player)) => player.hear_clock(now, clock_ms),
            (Notice::Frames(frames), Some(player)) => {
                player.receive(now, &frames).map_err(nonsense)?
            }
            (Notice::Result { verdict, rating }, Some(_)) => {
                self.close(Some(verdict), rating.map_err(LeagueError::NotYetStored));
            }
            _ => return Err(LeagueError::out_of_turn()),
        }
        Ok(())
    }

    fn lose_connection(&mut self, now: Instant, error: LeagueError) {
        // While a league is away, its proxy may answer as any other web server would.
        let may_pass =
            matches!(error, LeagueError::Unreachable { .. } | LeagueError::NotALeague { .. });
        if may_pass && self.has_accepted && now - self.heard_at < OUTAGE_LIMIT {
            if !self.is_resuming {
                tracing::warn!("lost the league; trying again ({error})");
            }
            (self.connection, self.retry_at) = (None, Some(now + RETRY_INTERVAL));
        } else {
            self.close(None, Err(error));
        }
    }

    fn connect_to_race(&mut self) {
        let errand = match &mut self.player {
            Some(player) => {
                Errand::Resume { race_id: player.match_id().to_string(), frames: player.resume() }
            }
            None => Errand::Race { car: self.car.to_bytes(), rival: self.rival },
        };
        self.connection = Some(self.league.connect(self.code.as_ref(), errand));
    }

    /// Without the referee's verdict, a race is abandoned.
    fn close(&mut self, verdict: Option<Verdict>, rating: Result<RatingChange, LeagueError>) {
        (self.connection, self.retry_at, self.phase) = (None, None, Phase::Closed);
        (self.rating, self.error) = (rating.clone().ok(), rating.err());
        if let Some(player) = self.player.take() {
            let result = self.result.insert(player.finish(verdict));
            result.notes.extend(self.error.as_ref().map(ToString::to_string));
        }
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
            watch_code: self.watch_code.clone(),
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
            (self.connection, self.retry_at, self.phase) = (None, None, Phase::Closed);
        }
    }
}
