//! What a player has chosen, before they connect and after.

use super::ranked::Ticket;
use crate::league::League;
use slipframe_rollback::{
    Conditions, InputDelay, Interrupted, Meeting, Opening, PeerSettings, RoomCode, ServerAddress,
};
use slipframe_rules::{CarChoice, RaceFrameRules};

/// Where a player finds their rival.
#[derive(Clone)]
pub enum Venue {
    /// The two players' games decide the race between them.
    Friendly {
        /// Introduces them.
        server: ServerAddress,
        /// In a room, or in quick match.
        meeting: Meeting,
    },
    /// A league chooses the race, referees it and rates it.
    Ranked {
        /// The player has signed up to it.
        league: League,
        /// A friend comes with the same. With none, the league finds a rival.
        code: Option<RoomCode>,
    },
}

impl Venue {
    /// Where a race was that a crash has cut off. `league_at` is asked only if it was ranked.
    pub fn of_interrupted<E>(
        interrupted: &Interrupted<RaceFrameRules>,
        league_at: impl FnOnce(ServerAddress) -> Result<League, E>,
    ) -> Result<Option<Self>, E> {
        let Some(Ticket { server, friends_code, .. }) = Ticket::of(interrupted) else {
            return Ok(interrupted
                .meeting()
                .map(|(server, meeting, _)| Self::Friendly { server, meeting }));
        };
        let code = friends_code.and_then(|code| code.parse().ok());
        Ok(server
            .parse()
            .ok()
            .map(league_at)
            .transpose()?
            .map(|league| Self::Ranked { league, code }))
    }

    /// The signaling server, or the league.
    pub fn server(&self) -> &ServerAddress {
        match self {
            Self::Friendly { server, .. } => server,
            Self::Ranked { league, .. } => league.server(),
        }
    }

    /// What a friend types, unless the rival is to be a stranger.
    pub fn code(&self) -> Option<&RoomCode> {
        match self {
            Self::Friendly { meeting: Meeting::Room(code) | Meeting::Join(code), .. } => Some(code),
            Self::Friendly { .. } => None,
            Self::Ranked { code, .. } => code.as_ref(),
        }
    }

    /// Whether a league referees.
    pub fn is_ranked(&self) -> bool {
        matches!(self, Self::Ranked { .. })
    }
}

/// All that it takes to race online.
#[derive(Clone)]
pub struct PlayerPlan {
    /// Where, and against whom.
    pub venue: Venue,
    /// Raced if this player turns out to be a room's host.
    pub rules: RaceFrameRules,
    /// In place of those, the frames of a replay to go on from, and the host's seat in it. It must be
    /// [short enough](Opening::check_for_online).
    pub opening: Option<(Opening<RaceFrameRules>, usize)>,
    /// This player's own.
    pub car: CarChoice,
    /// In a ranked race only the input delay and where to save count.
    pub settings: PeerSettings,
}

/// What a player can do, besides drive. A ranked race heeds only the last two.
#[allow(missing_docs, reason = "each calls the method of `Peer` that has a like name")]
pub enum PlayerCommand {
    SetReady(bool),
    SetRules(Box<RaceFrameRules>),
    SetOpening(Box<Opening<RaceFrameRules>>, usize),
    SetCar(CarChoice),
    SetRejoinNote(Vec<u8>),
    SendMessage(Vec<u8>),
    SetInputDelay(InputDelay),
    SetPlayApart(bool),
    SetConditions(Conditions),
    AllowSpectators(bool),
    KeepRoom(bool),
    StopWaiting,
    Resign,
    Leave,
}

impl PlayerPlan {
    /// Keeps the choice that `command` makes, for the next time that the plan is followed.
    pub fn remember(&mut self, command: &PlayerCommand) {
        use PlayerCommand::*;
        match command {
            SetRules(rules) => (self.rules, self.opening) = ((**rules).clone(), None),
            SetOpening(opening, seat) => self.opening = Some(((**opening).clone(), *seat)),
            SetCar(car) => self.car = *car,
            SetInputDelay(delay) => self.settings.input_delay = *delay,
            SetPlayApart(apart) => self.settings.play_apart = *apart,
            SetConditions(conditions) => self.settings.conditions = *conditions,
            AllowSpectators(allow) => self.settings.allow_spectators = *allow,
            KeepRoom(keep) => self.settings.keep_room = *keep,
            SetReady(_) | SetRejoinNote(_) | SendMessage(_) | StopWaiting | Resign | Leave => {}
        }
    }
}
