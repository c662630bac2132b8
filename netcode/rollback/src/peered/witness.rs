//! What the server has shown of who was reachable, and when.
//!
//! Two honest peers never both find the other at fault, because all of this is in the server's
//! order: a receipt comes after every arrival that the server saw before it.

use crate::timeline::OUTAGE_LIMIT;
use crate::transport::ServerNews;
use std::time::{Duration, Instant};

/// Leaving the server explains a lost link only if the two came this close together.
const SAME_CAUSE_WITHIN: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Witness {
    /// False over a transport that has no server.
    pub exists: bool,
    /// When our present connection to the server began.
    reached_at: Option<Instant>,
    /// When the other player went, if we saw that on our present connection.
    other_left_at: Option<Instant>,
    /// When they went before that. A return that never got the link working excuses none of these.
    other_left_before_at: Vec<Instant>,
    /// Somebody has taken their seat since, and is not known to be a stranger.
    other_may_be_back: bool,
    receipts_asked: u32,
    pub has_receipt: bool,
}

impl Witness {
    pub fn hear(&mut self, now: Instant, news: ServerNews) {
        self.exists = true;
        match news {
            ServerNews::Reached => (self.reached_at, self.other_left_at) = (Some(now), None),
            ServerNews::Lost => (self.reached_at, self.other_left_at) = (None, None),
            ServerNews::OtherCame => self.other_may_be_back = true,
            ServerNews::OtherReturned => {
                self.other_left_before_at.retain(|at| now - *at < OUTAGE_LIMIT + SAME_CAUSE_WITHIN);
                self.other_left_before_at.extend(self.other_left_at.take());
            }
            ServerNews::StrangerLeft => self.other_may_be_back = false,
            ServerNews::OtherLeft { silent_for } => {
                (self.other_left_at, self.other_may_be_back) = (now.checked_sub(silent_for), false)
            }
            ServerNews::Receipt(number) => self.has_receipt |= number == self.receipts_asked,
        }
    }

    /// Whoever has the other seat is not the player who left it, or is their program started again.
    pub fn see_newcomer(&mut self) {
        self.other_may_be_back = false;
    }

    /// The number to ask with. Earlier receipts no longer count.
    pub fn ask_for_receipt(&mut self) -> u32 {
        (self.receipts_asked, self.has_receipt) = (self.receipts_asked + 1, false);
        self.receipts_asked
    }

    /// Whether we have had one connection to the server ever since the link last worked.
    pub fn we_stayed(&self, link_lost_at: Instant) -> bool {
        self.reached_at.is_some_and(|reached_at| reached_at <= link_lost_at)
    }

    pub fn is_out_of_reach(&self) -> bool {
        self.exists && self.reached_at.is_none()
    }

    pub fn other_is_away(&self) -> bool {
        self.other_left_at.is_some() && !self.other_may_be_back
    }

    /// Whether the other player left the server just as the link was lost, while we stayed.
    pub fn other_deserted(&self, link_lost_at: Instant) -> bool {
        let is_near =
            |at: Instant| at.max(link_lost_at) - at.min(link_lost_at) <= SAME_CAUSE_WITHIN;
        self.we_stayed(link_lost_at)
            && self.other_is_away()
            && (self.other_left_at.is_some_and(is_near)
                || self.other_left_before_at.iter().any(|at| *at >= link_lost_at && is_near(*at)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ServerNews::{OtherCame, OtherLeft, OtherReturned, Reached, StrangerLeft};

    fn has_deserted_after(later_news: &[ServerNews]) -> bool {
        let (mut witness, now) = (Witness::default(), Instant::now());
        for news in [Reached, OtherLeft { silent_for: Duration::ZERO }].iter().chain(later_news) {
            witness.hear(now, *news);
        }
        witness.other_deserted(now)
    }

    #[test]
    fn only_a_proven_return_cancels_a_departure() {
        assert!(!has_deserted_after(&[OtherCame]));
        assert!(has_deserted_after(&[OtherCame, StrangerLeft]));
        assert!(!has_deserted_after(&[OtherCame, OtherReturned, OtherCame, StrangerLeft]));
    }
}
