//! The two kinds of online race, as the room's thread sees them: with a peer, or through a league.

use std::time::Instant;

use slipframe_league_client::protocol::RatingChange;
use slipframe_league_client::{LeagueError, RankedPeer};
use slipframe_netcode::{Driver, NetStats, Peer, Phase, RaceResult, RaceView};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceState};

pub enum PlayerEnd {
    Friendly(Box<Peer<RaceFrameRules>>),
    Ranked(Box<RankedPeer>),
}

/// What the league has said.
#[derive(Clone)]
pub struct Ranking {
    pub seat: usize,
    pub watch_code: Option<String>,
    pub rating: Option<RatingChange>,
    pub error: Option<LeagueError>,
}

impl From<Peer<RaceFrameRules>> for PlayerEnd {
    fn from(peer: Peer<RaceFrameRules>) -> Self {
        Self::Friendly(Box::new(peer))
    }
}

impl PlayerEnd {
    /// Only that has a lobby.
    pub fn peer(&self) -> Option<&Peer<RaceFrameRules>> {
        match self {
            Self::Friendly(peer) => Some(peer),
            Self::Ranked(_) => None,
        }
    }

    pub fn ranking(&self) -> Option<Ranking> {
        let Self::Ranked(peer) = self else { return None };
        Some(Ranking {
            seat: peer.seat(),
            watch_code: peer.watch_code().map(str::to_owned),
            rating: peer.rating().and_then(|rating| rating.as_ref().ok().copied()),
            error: peer.error().cloned(),
        })
    }

    /// `confirmed` becomes the inputs of the newest frame that this confirms.
    pub fn tick(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<RaceFrameRules>,
        controls: impl FnMut(&RaceFrameRules, usize, &RaceState) -> QuantizedInput,
        confirmed: &mut [QuantizedInput; 2],
    ) {
        match self {
            Self::Friendly(peer) => {
                peer.tick_with_confirmed(now, driver, controls, |frame| *confirmed = frame.inputs)
            }
            Self::Ranked(peer) => {
                peer.tick(now, driver, controls, |frame| *confirmed = frame.inputs)
            }
        }
    }

    /// The race in progress, and its players' names.
    pub fn race(&self) -> Option<(RaceView<RaceFrameRules>, [String; 2])> {
        match self {
            Self::Friendly(peer) => Some((peer.race()?, peer.lobby()?.names)),
            Self::Ranked(peer) => {
                peer.player().map(|player| (player.view(), player.names().clone()))
            }
        }
    }

    pub fn recent_state(&self, frame: u32) -> Option<&RaceState> {
        match self {
            Self::Friendly(peer) => peer.recent_state(frame),
            Self::Ranked(peer) => peer.player()?.recent_state(frame),
        }
    }

    pub fn stats(&self) -> NetStats {
        match self {
            Self::Friendly(peer) => peer.stats(),
            Self::Ranked(peer) => peer.player().map(|player| player.stats()).unwrap_or_default(),
        }
    }

    pub fn phase(&self) -> Phase {
        match self {
            Self::Friendly(peer) => peer.phase(),
            Self::Ranked(peer) => peer.phase(),
        }
    }

    pub fn take_result(&mut self) -> Option<RaceResult<RaceFrameRules>> {
        match self {
            Self::Friendly(peer) => peer.take_result(),
            Self::Ranked(peer) => peer.take_result(),
        }
    }

    pub fn resign(&mut self) {
        match self {
            Self::Friendly(peer) => peer.resign(),
            Self::Ranked(peer) => peer.resign(),
        }
    }

    pub fn leave(&mut self) {
        match self {
            Self::Friendly(peer) => peer.leave(),
            Self::Ranked(peer) => peer.leave(Instant::now()),
        }
    }
}
