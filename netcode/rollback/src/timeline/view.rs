//! What a program may read of a match in progress.

use super::Match;
use crate::game::{FRAMES_PER_SECOND, Game};
use crate::link::Link;
use crate::replay::NetStats;
use std::time::Duration;

/// A shorter silence is not shown as an outage.
pub(super) const OUTAGE_SHOWN_AFTER: Duration = Duration::from_secs(1);

/// A match as a screen shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct MatchView<G: Game> {
    /// How many matches these two players have had before this one.
    pub number: u32,
    /// The game as set up for this match.
    pub game: G,
    /// This player's seat.
    pub seat: usize,
    /// Frames between reading an input and its taking effect.
    pub input_delay: u8,
    /// Whether it plays on through an outage, rather than wait.
    pub play_apart: bool,
    /// How many frames have been simulated.
    pub frame: u32,
    /// How near the next frame is, from 0 to 1. It starts again from 0 in a stall, too.
    pub fraction: f32,
    /// The newest state, which may rest on a prediction.
    pub state: G::State,
    /// The newest frame that no rollback can change.
    pub confirmed_frame: u32,
    /// The state at `confirmed_frame`.
    pub confirmed: G::State,
    /// False once play has gone on from the host's state, after a desync.
    pub verified: bool,
    /// While the link is silent, the time left before the match ends.
    pub outage: Option<Duration>,
    /// Whether the server has seen the other player go, so that
    /// [`Peer::stop_waiting`](crate::Peer::stop_waiting) would not lose the match.
    pub deserted: bool,
}

impl<G: Game> Match<G> {
    pub fn stats(&self, link: &Link) -> NetStats {
        NetStats {
            rtt_ms: link.round_trip().mean.as_millis() as u32,
            frame_advantage: self.pacer.advantage(),
            send_rate_hz: link.send_rate(),
            loss_percent: link.outgoing_loss() * 100.0,
            ..self.own_stats()
        }
    }

    pub(super) fn own_stats(&self) -> NetStats {
        NetStats {
            desyncs: self.ledger.desyncs.into(),
            agreed_frame: self.ledger.agreed,
            agreed_checksum: self.ledger.checksum_at(self.ledger.agreed),
            ..self.stats
        }
    }

    pub fn view(&self, link: &Link, deserted: bool) -> MatchView<G> {
        let now = self.updated_at;
        let stuck = self.stall_frames > FRAMES_PER_SECOND || link.silence(now) > OUTAGE_SHOWN_AFTER;
        MatchView { deserted, ..self.view_in(stuck.then(|| self.time_left(now))) }
    }

    pub(super) fn view_in(&self, outage: Option<Duration>) -> MatchView<G> {
        MatchView {
            number: self.parameters.number,
            game: self.parameters.game.clone(),
            seat: self.parameters.seat,
            input_delay: self.parameters.input_delay,
            play_apart: self.parameters.play_apart,
            frame: self.prediction.frame,
            fraction: self.pacer.fraction(),
            state: **self.prediction.state(),
            confirmed_frame: self.ledger.confirmed(),
            confirmed: **self.ledger.state(),
            verified: !self.ledger.has_adopted(),
            outage,
            deserted: false,
        }
    }

    pub fn recent_state(&self, frame: u32) -> Option<&G::State> {
        self.prediction.state_at(frame).map(|state| &**state)
    }
}
