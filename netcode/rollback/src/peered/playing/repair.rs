//! Compares the peers' checksums. When they differ:
//!
//! 1. Both simulate the confirmed inputs again, from an agreed checkpoint. That undoes corrupted or
//!    edited memory, and neither has to trust the other.
//! 2. If they still differ, the game itself is not deterministic. The guest takes the host's state.
//! 3. A third desync ends the match.
//!
//! No message starts a repair. Each check carries its sender's count of desyncs, and a peer that
//! sees a higher count than its own joins in.

use crate::error::ConnectError;
use crate::game::{self, Game, accept_state};
use crate::link::Check;
use crate::replay::DesyncReport;
use crate::state_bytes::StateBytes;
use crate::timeline::Timeline;
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_DESYNCS: u8 = 3;
/// Hundreds of states are kept, so a host must not make them as large as it likes.
const MAX_GROWTH: usize = 4;
const SPARE_STATE_BYTES: usize = 256 << 10;
/// Checks for frames that we have yet to confirm. Dropping one is harmless: a later one covers it.
const MAX_WAITING_CHECKS: usize = 64;

pub(super) struct Repair<G: Game> {
    pub desyncs: u8,
    their_desyncs: u8,
    their_hashes: BTreeMap<u32, u32>,
    /// After a repair, the frame that the peers must agree on to be back in step.
    repaired_at: Option<u32>,
    host_state: Option<(u32, Arc<G::State>)>,
    /// As host, the frame and the stored state that the guest must be sent.
    pub state_for_guest: Option<(u32, Vec<u8>)>,
}

impl<G: Game> Repair<G> {
    pub fn new() -> Self {
        Self {
            desyncs: 0,
            their_desyncs: 0,
            their_hashes: BTreeMap::new(),
            repaired_at: None,
            host_state: None,
            state_for_guest: None,
        }
    }

    pub fn is_in_step(&self) -> bool {
        self.repaired_at.is_none()
    }

    pub fn own_check(&self, timeline: &Timeline<G>) -> Check {
        let ledger = timeline.ledger();
        Check {
            desyncs: self.desyncs,
            adopted: ledger.has_adopted(),
            frame: ledger.confirmed(),
            hash: ledger.chain_at(ledger.confirmed()) as u32,
        }
    }

    pub fn note_their_check(&mut self, check: Check, timeline: &Timeline<G>) {
        self.their_desyncs = self.their_desyncs.max(check.desyncs);
        let ledger = timeline.ledger();
        if (check.desyncs, check.adopted) == (self.desyncs, ledger.has_adopted())
            && check.frame >= ledger.agreed
            && self.their_hashes.len() < MAX_WAITING_CHECKS
        {
            self.their_hashes.insert(check.frame, check.hash);
        }
    }

    /// Compares checksums, records what is agreed, and repairs what is not. Gives whether the match
    /// has made progress.
    pub fn update(
        &mut self,
        timeline: &mut Timeline<G>,
        reports: &mut Vec<DesyncReport>,
    ) -> Result<bool, ConnectError> {
        self.take_host_state(timeline)?;
        // The host's state may be the cause, and then the host need not fail too.
        if timeline.ledger().has_adopted()
            && let Some(cause) =
                game::failure(&timeline.parameters().game, timeline.ledger().state())
        {
            return Err(ConnectError::GameFailed { cause });
        }
        let agreed_before = timeline.ledger().agreed;
        let compared = self.compare(timeline);
        let (agreed, confirmed) = (timeline.ledger().agreed, timeline.ledger().confirmed());
        if compared == Ok(true) && self.repaired_at.take_if(|frame| agreed >= *frame).is_some() {
            tracing::info!("back in step at frame {agreed}");
            timeline.stats.recoveries += 1;
        }
        let reported_by_them = (self.their_desyncs > self.desyncs).then_some(confirmed);
        if let Some(frame) = compared.err().or(reported_by_them) {
            tracing::warn!("desync between frames {agreed} and {frame}");
            reports.push(timeline.report_desync(frame));
            return self.repair(timeline).map(|()| false);
        }
        if agreed > agreed_before {
            timeline.record_agreed();
        }
        Ok(agreed > agreed_before)
    }

    /// Compares the checks whose frames are confirmed here too. Gives whether any was found equal,
    /// or the frame of one that was not.
    fn compare(&mut self, timeline: &mut Timeline<G>) -> Result<bool, u32> {
        let (confirmed, mut any_equal) = (timeline.ledger().confirmed(), false);
        while let Some(check) =
            self.their_hashes.first_entry().filter(|check| *check.key() <= confirmed)
        {
            let (frame, hash) = check.remove_entry();
            if hash != timeline.ledger().chain_at(frame) as u32 {
                return Err(frame);
            }
            timeline.agree_to(frame);
            any_equal = true;
        }
        Ok(any_equal)
    }

    fn repair(&mut self, timeline: &mut Timeline<G>) -> Result<(), ConnectError> {
        self.desyncs = self.desyncs.saturating_add(1);
        self.their_hashes.clear();
        if self.desyncs >= MAX_DESYNCS {
            return Err(ConnectError::Desynced);
        }
        timeline.repair();
        let (ledger, is_host) = (timeline.ledger(), timeline.parameters().seat == 0);
        let still_differs = self.repaired_at.replace(ledger.agreed + 1).is_some();
        let frame = ledger.confirmed();
        if still_differs && is_host && is_adoptable(timeline, frame, ledger.state()) {
            self.state_for_guest = Some((frame, timeline.adopt_own_state()));
            self.repaired_at = Some(frame);
        }
        Ok(())
    }

    /// Keeps the host's state until this peer has seen the second desync and has the inputs.
    pub fn receive_host_state(
        &mut self,
        frame: u32,
        bytes: &[u8],
        timeline: &Timeline<G>,
    ) -> Result<(), ConnectError> {
        if timeline.parameters().seat == 1 && !timeline.ledger().has_adopted() {
            let state = accept_state(&timeline.parameters().game, bytes).map_err(|cause| {
                ConnectError::bad_peer(format!("a state that is not valid: {cause}"))
            })?;
            self.host_state = Some((frame, state));
        }
        Ok(())
    }

    fn take_host_state(&mut self, timeline: &mut Timeline<G>) -> Result<(), ConnectError> {
        let in_hand = timeline.inputs().complete_count();
        let is_due = |(frame, _): &mut (u32, _)| self.desyncs == 2 && *frame <= in_hand;
        let Some((frame, state)) = self.host_state.take_if(is_due) else { return Ok(()) };
        if !is_adoptable(timeline, frame, &state) {
            return Err(ConnectError::bad_peer(
                "a state for a frame that is already agreed, or too large",
            ));
        }
        let own_bytes = timeline.ledger().state().state_bytes().len();
        if state.state_bytes().len() > own_bytes.saturating_mul(MAX_GROWTH) + SPARE_STATE_BYTES {
            return Err(ConnectError::Desynced);
        }
        tracing::warn!("took the host's state at frame {frame}; the result will be unverified");
        timeline.adopt(frame, state);
        self.their_hashes.clear();
        self.repaired_at = Some(frame);
        Ok(())
    }
}

fn is_adoptable<G: Game>(timeline: &Timeline<G>, frame: u32, state: &G::State) -> bool {
    let game = &timeline.parameters().game;
    let stored = game.write_state(state);
    // An opening may have had one, and a replay holds no more.
    !timeline.ledger().has_adopted()
        && frame > timeline.ledger().agreed
        && timeline.has_room_to_adopt(frame, stored.len())
        && accept_state(game, &stored).is_ok()
}
