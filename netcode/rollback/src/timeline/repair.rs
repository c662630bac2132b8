//! What happens when the peers' checksums differ.
//!
//! 1. Both simulate the confirmed inputs again, from an agreed checkpoint. That undoes corrupted or
//!    edited memory, and neither has to trust the other.
//! 2. If they still differ, the game itself is not deterministic. The guest takes the host's state.
//! 3. A third desync ends the match.
//!
//! No message starts a repair. Each check carries its sender's count of desyncs, and a peer that
//! sees a higher count than its own joins in.

use super::{Match, Outputs};
use crate::error::ConnectError;
use crate::game::{Game, accept_state};
use crate::game_checks::MAX_STORED_BYTES;
use std::time::Instant;

const MAX_DESYNCS: u8 = 3;

impl<G: Game> Match<G> {
    /// Compares checksums, records what is agreed, and repairs what is not.
    pub(super) fn compare_and_repair(
        &mut self,
        now: Instant,
        outputs: &mut Outputs<G>,
    ) -> Result<(), ConnectError> {
        self.take_host_state()?;
        let agreed_before = self.ledger.agreed;
        match self.ledger.compare() {
            Err(frame) => return self.repair(frame, outputs),
            Ok(true) if self.repaired_at.is_some_and(|frame| self.ledger.agreed >= frame) => {
                tracing::info!("back in step at frame {}", self.ledger.agreed);
                self.repaired_at = None;
                self.stats.recoveries += 1;
            }
            Ok(_) => {}
        }
        if self.their_desyncs > self.ledger.desyncs {
            return self.repair(self.ledger.confirmed(), outputs);
        }
        if self.ledger.agreed > agreed_before {
            self.progressed_at = now;
            self.ledger.record_batches(&self.inputs, self.ledger.agreed);
        }
        Ok(())
    }

    fn repair(&mut self, frame: u32, outputs: &mut Outputs<G>) -> Result<(), ConnectError> {
        tracing::warn!("desync between frames {} and {frame}", self.ledger.agreed);
        outputs.desync_reports.push(self.ledger.note_desync(&self.inputs));
        if self.ledger.desyncs == MAX_DESYNCS {
            return Err(ConnectError::Desynced);
        }
        self.ledger
            .resimulate(&self.inputs, self.inputs.complete_count().min(self.prediction.frame));
        let (frame, state) = (self.ledger.confirmed(), self.ledger.state().clone());
        let still_differs = self.repaired_at.replace(self.ledger.agreed + 1).is_some();
        if still_differs && self.parameters.seat == 0 && self.is_adoptable(frame, &state) {
            self.state_for_guest = Some((frame, self.ledger.adopt(&self.inputs, frame, state)));
            self.repaired_at = Some(frame);
        }
        self.predict_afresh();
        Ok(())
    }

    fn is_adoptable(&self, frame: u32, state: &G::State) -> bool {
        let game = &self.parameters.game;
        let stored = game.write_state(state);
        frame > self.ledger.agreed
            && stored.len() <= MAX_STORED_BYTES
            && accept_state(game, &stored).is_ok()
    }

    /// Keeps the host's state until this peer has seen the second desync and has the inputs.
    pub fn receive_host_state(
        &mut self,
        match_number: u32,
        frame: u32,
        bytes: &[u8],
    ) -> Result<(), ConnectError> {
        if match_number == self.parameters.number
            && self.parameters.seat == 1
            && !self.ledger.has_adopted()
        {
            let state = accept_state(&self.parameters.game, bytes).map_err(|cause| {
                ConnectError::bad_peer(format!("a state that is not valid: {cause}"))
            })?;
            self.host_state = Some((frame, state));
        }
        Ok(())
    }

    fn take_host_state(&mut self) -> Result<(), ConnectError> {
        let is_due = |(frame, _): &mut (u32, _)| {
            self.ledger.desyncs == 2 && *frame <= self.inputs.complete_count()
        };
        let Some((frame, state)) = self.host_state.take_if(is_due) else { return Ok(()) };
        if !self.is_adoptable(frame, &state) {
            return Err(ConnectError::bad_peer("a state for a frame that is already agreed"));
        }
        tracing::warn!("took the host's state at frame {frame}; the result will be unverified");
        self.ledger.adopt(&self.inputs, frame, state);
        self.repaired_at = Some(frame);
        self.predict_afresh();
        Ok(())
    }
}
