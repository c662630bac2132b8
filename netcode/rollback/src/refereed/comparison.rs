//! Compares a player's confirmed frames with the referee's, and repairs those that differ.

use crate::game::Game;
use crate::replay::DesyncReport;
use crate::timeline::Timeline;

/// After this many, the game is not deterministic, and simulating again will not help.
const MAX_REPAIRS: u32 = 3;

#[derive(Default)]
pub(super) struct Comparison {
    /// A frame that has yet to be compared, and the referee's checksum for it.
    waiting: Option<(u32, u32)>,
    newest_frame: u32,
    pub desyncs: u32,
    is_out_of_step: bool,
}

impl Comparison {
    pub fn note_checksum(&mut self, frame: u32, checksum: u32) {
        // Datagrams may be overtaken or repeated.
        if frame > self.newest_frame && self.waiting.is_none() {
            (self.newest_frame, self.waiting) = (frame, Some((frame, checksum)));
        }
    }

    /// Gives a report, if it finds a desync.
    pub fn update<G: Game>(&mut self, timeline: &mut Timeline<G>) -> Option<DesyncReport> {
        let ledger = timeline.ledger();
        let is_due =
            |(frame, _): &mut (u32, u32)| *frame <= ledger.confirmed() || ledger.has_ended();
        let (frame, checksum) = self.waiting.take_if(is_due)?;
        if frame <= ledger.confirmed() && ledger.checksum_at(frame) as u32 == checksum {
            timeline.agree_to(frame);
            timeline.record_agreed();
            timeline.stats.recoveries += u32::from(std::mem::take(&mut self.is_out_of_step));
        } else if self.desyncs < MAX_REPAIRS {
            tracing::warn!("out of step with the referee by frame {frame}");
            (self.desyncs, self.is_out_of_step) = (self.desyncs + 1, true);
            let report = timeline.report_desync(frame);
            timeline.repair();
            return Some(report);
        }
        None
    }
}
