//! Whether a path for datagrams works in both directions, or they must also go by a slower way that
//! always does: WebRTC beside the server's relay, or UDP beside the WebSocket.

use std::time::{Duration, Instant};

/// Several datagrams in a row, and yet early enough for the slower way's to fit the rollback window.
const LATE_AFTER: Duration = Duration::from_millis(250);
/// A path that has just begun to work is not trusted alone for this long.
const TRUSTED_AFTER: Duration = Duration::from_millis(500);
/// Past this it gets only probes, since SCTP would queue the rest and deliver it stale.
const GIVEN_UP_AFTER: Duration = Duration::from_secs(1);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);
const SILENT_PROBE_INTERVAL: Duration = Duration::from_millis(200);

/// One end's view of the path.
#[derive(Default)]
pub struct PathHealth {
    heard_at: Option<Instant>,
    /// The first and the last of an unbroken run of datagrams which said that ours arrive too.
    worked: Option<(Instant, Instant)>,
    sent_at: Option<Instant>,
    owes_answer: bool,
}

impl PathHealth {
    /// Puts a byte in front of a datagram, to say whether theirs arrive. An empty one is a probe.
    pub fn wrap(&mut self, now: Instant, datagram: &[u8]) -> Vec<u8> {
        (self.sent_at, self.owes_answer) = (Some(now), false);
        [&[u8::from(self.hears_them(now))], datagram].concat()
    }

    /// Notes what arrived on the path, and gives the datagram in it.
    pub fn unwrap<'a>(&mut self, now: Instant, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (&they_hear_us, datagram) = bytes.split_first()?;
        self.owes_answer |= !self.hears_them(now);
        self.heard_at = Some(now);
        if they_hear_us != 0 {
            let run = self.worked.filter(|_| self.works(now));
            self.worked = Some((run.map_or(now, |(since, _)| since), now));
        } else if let Some((_, last)) = &mut self.worked {
            // They have already waited that long before saying so.
            *last = now.checked_sub(LATE_AFTER).map_or(*last, |late| late.min(*last));
        }
        Some(datagram).filter(|datagram| !datagram.is_empty())
    }

    /// Whether a silence has just ended. They cannot use the path until they are told.
    pub fn owes_answer(&self) -> bool {
        self.owes_answer
    }

    /// Whether theirs arrive.
    pub fn hears_them(&self, now: Instant) -> bool {
        self.heard_at.is_some_and(|at| now - at < LATE_AFTER)
    }

    /// Whether theirs arrive, and say that ours do.
    pub fn works(&self, now: Instant) -> bool {
        self.worked.is_some_and(|(_, last)| now - last < LATE_AFTER)
    }

    /// Whether datagrams need not go the slower way too.
    pub fn is_trusted(&self, now: Instant) -> bool {
        self.works(now) && self.worked.is_some_and(|(since, _)| now - since >= TRUSTED_AFTER)
    }

    /// Whether it is still worth sending datagrams on.
    pub fn is_in_use(&self, now: Instant) -> bool {
        self.worked.is_some_and(|(_, last)| now - last < GIVEN_UP_AFTER)
    }

    /// Whether nothing has been sent for so long.
    pub fn has_rested(&self, now: Instant, interval: Duration) -> bool {
        self.sent_at.is_none_or(|at| now - at >= interval)
    }

    /// Whether it is time to send something, to show that the path works or to find out.
    pub fn needs_probe(&self, now: Instant) -> bool {
        let interval = if self.hears_them(now) { PROBE_INTERVAL } else { SILENT_PROBE_INTERVAL };
        self.has_rested(now, interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lets each end send every 20 ms. Gives whether each then trusts the path, and uses it.
    fn run(
        ends: &mut [PathHealth; 2],
        now: &mut Instant,
        ms: u64,
        arrives_from: [bool; 2],
    ) -> [(bool, bool); 2] {
        for _ in 0..ms / 20 {
            *now += Duration::from_millis(20);
            for from in [0, 1] {
                let bytes = ends[from].wrap(*now, b"input");
                if arrives_from[from] {
                    assert_eq!(ends[1 - from].unwrap(*now, &bytes), Some(&b"input"[..]));
                }
            }
        }
        ends.each_ref().map(|end| (end.is_trusted(*now), end.is_in_use(*now)))
    }

    #[test]
    fn both_ends_turn_to_the_slower_way_soon_after_either_direction_fails_and_come_back() {
        for arrives_from in [[false, false], [true, false], [false, true]] {
            let (ends, now) = (&mut Default::default(), &mut Instant::now());
            assert_eq!(run(ends, now, 400, [true; 2]), [(false, true); 2]);
            assert_eq!(run(ends, now, 200, [true; 2]), [(true, true); 2]);
            assert_eq!(run(ends, now, 200, arrives_from), [(true, true); 2]);
            assert_eq!(run(ends, now, 80, arrives_from), [(false, true); 2]);
            assert_eq!(run(ends, now, 1000, arrives_from), [(false, false); 2]);
            assert_eq!(run(ends, now, 600, [true; 2]), [(true, true); 2]);
        }
    }
}
