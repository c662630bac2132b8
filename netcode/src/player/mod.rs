//! One player online: in a room, in quick match or in a ranked race.

mod plan;
mod ranked;
mod view;

pub use plan::{PlayerCommand, PlayerPlan, Venue};
pub use ranked::Dial;
pub use view::{PlayerError, PlayerView, RankedView};

use ranked::RankedRace;
use slipframe_rollback::{
    ConfirmedFrame, Driver, Interrupted, MatchResult, MatchView, Peer, PeerSettings, RoomCode,
};
use slipframe_rules::{CarChoice, QuantizedInput, RaceFrameRules, RaceState};
use std::time::Instant;

/// A player's end of online racing. Like a [`Peer`], it does nothing except when it is ticked.
///
/// A room stays open for rematches. Ranked play closes after one race.
pub struct Player(Kind);

enum Kind {
    Friendly(Box<Peer<RaceFrameRules>>),
    Ranked(Box<RankedRace>),
}

/// For a transport of one's own, such as [`Peer::pair`]'s.
impl From<Peer<RaceFrameRules>> for Player {
    fn from(peer: Peer<RaceFrameRules>) -> Self {
        Self(Kind::Friendly(Box::new(peer)))
    }
}

impl Player {
    /// It connects in the background, from its first tick at the latest.
    pub fn connect(plan: &PlayerPlan) -> Self {
        let PlayerPlan { venue, rules, opening, car, settings } = plan.clone();
        match venue {
            Venue::Friendly { server, meeting } => {
                let mut player = Self::from(Peer::connect(&server, meeting, rules, settings));
                player.obey(PlayerCommand::SetCar(car));
                if let Some((opening, seat)) = opening {
                    player.obey(PlayerCommand::SetOpening(Box::new(opening), seat));
                }
                player
            }
            Venue::Ranked { league, code } => {
                let server = league.server().to_string();
                let dial: Dial = Box::new(move |code, errand| league.connect(code, errand));
                Self::ranked_over(dial, server, code, car, settings)
            }
        }
    }

    /// Goes back to a race that a crash has cut off. `plan` has [its venue](Venue::of_interrupted).
    pub fn rejoin(plan: &PlayerPlan, interrupted: Interrupted<RaceFrameRules>) -> Self {
        if plan.venue.is_ranked() {
            return Self::connect(plan).rejoining_ranked(Instant::now(), interrupted);
        }
        let mut player = Self::from(Peer::rejoin(interrupted, plan.settings.clone()));
        player.obey(PlayerCommand::SetCar(plan.car));
        player
    }

    /// Has a ranked player that has yet to be ticked go back to a race, and not find a new one.
    pub fn rejoining_ranked(
        mut self,
        now: Instant,
        interrupted: Interrupted<RaceFrameRules>,
    ) -> Self {
        if let Kind::Ranked(race) = &mut self.0 {
            race.rejoin(now, interrupted);
        }
        self
    }

    /// A ranked player whose connections are of one's own making. `server` is for messages.
    pub fn ranked_over(
        dial: Dial,
        server: String,
        code: Option<RoomCode>,
        car: CarChoice,
        settings: PeerSettings,
    ) -> Self {
        Self(Kind::Ranked(Box::new(RankedRace::new((dial, server), code, car, settings))))
    }

    /// After [`PlayerCommand::Leave`], go on ticking until it has closed.
    pub fn obey(&mut self, command: PlayerCommand) {
        use PlayerCommand::*;
        match (&mut self.0, command) {
            (Kind::Friendly(peer), command) => match command {
                SetReady(ready) => peer.set_ready(ready),
                SetRules(rules) => peer.set_game(*rules),
                SetOpening(opening, seat) => {
                    if let Err(error) = peer.set_opening(*opening, seat) {
                        tracing::error!("the replay is {error}");
                    }
                }
                SetRejoinNote(note) => peer.set_rejoin_note(note),
                SetCar(car) => peer.set_choice(&car.to_bytes()).expect("it is short"),
                // It fails if the other player has gone, or runs a program that reads no messages.
                SendMessage(bytes) => drop(peer.send_message(&bytes)),
                SetInputDelay(delay) => peer.set_input_delay(delay),
                SetPlayApart(apart) => peer.set_play_apart(apart),
                SetConditions(conditions) => peer.set_conditions(conditions),
                AllowSpectators(allow) => peer.allow_spectators(allow),
                KeepRoom(keep) => peer.keep_room(keep),
                StopWaiting => peer.stop_waiting(),
                Resign => peer.resign(),
                Leave => peer.leave(),
            },
            (Kind::Ranked(race), Resign) => race.resign(),
            (Kind::Ranked(race), Leave) => race.leave(),
            // The league has chosen all the rest.
            (Kind::Ranked(_), _) => {}
        }
    }

    /// As [`Peer::tick_with_confirmed`].
    pub fn tick(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<RaceFrameRules>,
        controls: impl FnMut(&RaceFrameRules, usize, &RaceState) -> QuantizedInput,
        confirmed: impl FnMut(ConfirmedFrame<RaceFrameRules>),
    ) {
        match &mut self.0 {
            Kind::Friendly(peer) => peer.tick_with_confirmed(now, driver, controls, confirmed),
            Kind::Ranked(race) => race.tick(now, driver, controls, confirmed),
        }
    }

    /// How things stand.
    pub fn view(&self) -> PlayerView {
        let peer = match &self.0 {
            Kind::Friendly(peer) => peer,
            Kind::Ranked(race) => return race.view(),
        };
        let lobby = peer.lobby();
        let seating = peer.seating().or(lobby.as_ref().map(|lobby| (lobby.seat, &lobby.names)));
        PlayerView {
            phase: peer.phase(),
            seat: seating.map_or(0, |(seat, _)| seat),
            names: seating.map(|(_, names)| names.clone()).unwrap_or_default(),
            lobby,
            stats: peer.stats(),
            transfer: peer.transfer(),
            ranked: None,
            rating: None,
            error: peer.error().cloned().map(PlayerError::from),
        }
    }

    /// The race in progress.
    pub fn current_race(&self) -> Option<MatchView<RaceFrameRules>> {
        match &self.0 {
            Kind::Friendly(peer) => peer.current_match(),
            Kind::Ranked(race) => race.player().map(|player| player.view()),
        }
    }

    /// As [`Peer::recent_state`].
    pub fn recent_state(&self, frame: u32) -> Option<&RaceState> {
        match &self.0 {
            Kind::Friendly(peer) => peer.recent_state(frame),
            Kind::Ranked(race) => race.player()?.recent_state(frame),
        }
    }

    /// The result of a race that has ended, once.
    pub fn take_result(&mut self) -> Option<MatchResult<RaceFrameRules>> {
        match &mut self.0 {
            Kind::Friendly(peer) => peer.take_result(),
            Kind::Ranked(race) => race.take_result(),
        }
    }

    /// The rival's next [message](PlayerCommand::SendMessage).
    pub fn take_message(&mut self) -> Option<Vec<u8>> {
        match &mut self.0 {
            Kind::Friendly(peer) => peer.take_message(),
            Kind::Ranked(_) => None,
        }
    }
}
