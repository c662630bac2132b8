//! Tells a queue from whatever else makes datagrams late, by the round trips alone.
//!
//! Under jitter, a prompt one soon follows. After a gap, the late ones all come at once. On a longer
//! path, the round trip jumps and stays level. Only a queue gives a steady run of late ones that
//! moves, as it fills or drains.

use std::time::{Duration, Instant};

/// A longer wait for an echo is a gap in the link.
pub(super) const GAP: Duration = Duration::from_millis(250);
/// Echoes that are closer together than this came at once.
const AT_ONCE: Duration = Duration::from_millis(8);
/// A steady run of late echoes lasts this long with no gap: longer than a busy computer's hiccups,
/// unless the link is known to be narrow. One echo counts for only so much of it, or twice that if
/// it is very late.
const STEADY_FOR: Duration = Duration::from_millis(300);
const STEADY_FOR_IF_NARROW: Duration = Duration::from_millis(120);
const MOST_FOR_AN_ECHO: Duration = Duration::from_millis(38);
const VERY_LATE: Duration = Duration::from_millis(150);
/// A round trip is late when it is this much over the usual one, plus an allowance for jitter.
const MARGIN: Duration = Duration::from_millis(12);
const JITTERS_ALLOWED: u32 = 2;
const FIRST_JITTER: Duration = Duration::from_millis(10);
/// A round trip that has been late and level for this long is the path's own.
const LEVEL_FOR: Duration = Duration::from_secs(1);
/// Much more, and the match would stall.
const LONG_QUEUE: Duration = Duration::from_millis(300);
/// Each direction changes path by itself, and both paths may be in use for a while.
const PATH_CHANGE_LASTS: Duration = Duration::from_secs(2);
/// A longer round trip is not taken on trust then, in case a queue is filling.
const LONGEST_TRUSTED: Duration = Duration::from_millis(400);

pub(super) struct QueueWatch {
    /// The round trip with no queue.
    usual: Duration,
    /// The mean fall from one round trip to the next. A filling queue makes only rises.
    jitter: Duration,
    /// The last three round trips, newest first.
    recent: [Duration; 3],
    late: Option<Late>,
    path_changed_at: Option<Instant>,
    /// The last echo ended a steady run of late ones. A longer path would have stayed.
    pub has_drained: bool,
    /// The last echo showed that a queue which two cuts did not move is a longer path.
    pub has_outlasted_cuts: bool,
}

/// An unbroken run of late round trips.
struct Late {
    steady_for: Duration,
    /// The round trip that later ones are compared with, and when it was measured.
    level: (Duration, Instant),
    reported_at: Option<Instant>,
    /// Whether it has grown after a report, and not fallen since.
    has_grown: bool,
    was_reported_level: bool,
}

/// What an echo showed.
#[derive(Clone, Copy)]
pub(super) struct Echo {
    pub round_trip: Duration,
    /// Smoothed, so that one lucky round trip cannot pull it down.
    pub mean: Duration,
    /// The time since the echo before.
    pub after: Duration,
}

impl QueueWatch {
    pub fn new() -> Self {
        let (recent, late, path_changed_at, has_drained, has_outlasted_cuts) = Default::default();
        Self {
            usual: Duration::MAX,
            jitter: FIRST_JITTER,
            recent,
            late,
            path_changed_at,
            has_drained,
            has_outlasted_cuts,
        }
    }

    /// For a moment, any likely round trip is taken for the usual one.
    pub fn change_path(&mut self, now: Instant) {
        self.path_changed_at = Some(now);
    }

    /// Gives true when it finds a queue, and again each time that the queue has grown although the
    /// sender has had time to slow down.
    pub fn add(&mut self, now: Instant, echo: Echo, is_narrow: bool) -> bool {
        let margin = MARGIN + self.jitter * JITTERS_ALLOWED;
        if let Some(fall) = self.recent[0].checked_sub(echo.round_trip)
            && !self.has_queue()
        {
            self.jitter = (self.jitter * 15 + fall.min(margin * 2)) / 16;
        }
        if echo.after >= AT_ONCE {
            self.recent.rotate_right(1);
        }
        self.recent[0] = echo.round_trip;
        self.usual = self.usual.min(echo.mean);
        (self.has_drained, self.has_outlasted_cuts) = (false, false);
        let is_changing_path = self.path_changed_at.is_some_and(|at| now - at < PATH_CHANGE_LASTS);
        if is_changing_path && echo.round_trip < LONGEST_TRUSTED && !self.has_queue() {
            self.usual = echo.mean;
        } else if echo.round_trip > self.usual + margin {
            return self.add_late(now, echo, margin, is_narrow);
        } else {
            self.has_drained = self.late.as_ref().is_some_and(|late| late.steady_for >= STEADY_FOR);
        }
        self.usual += (echo.mean - self.usual) / 64;
        self.late = None;
        false
    }

    fn add_late(&mut self, now: Instant, echo: Echo, margin: Duration, is_narrow: bool) -> bool {
        let (steady_for, reported_at, has_grown, was_reported_level) = Default::default();
        let level = (self.usual, now);
        let late = self.late.get_or_insert(Late {
            steady_for,
            level,
            reported_at,
            has_grown,
            was_reported_level,
        });
        // A longer path is one jump, or one for each direction. What creeps up has moved already.
        // On a narrow link, a jump is more likely a long packet.
        let has_jumped = echo.round_trip > self.recent[1] + margin * 2 && !is_narrow;
        if has_jumped && late.reported_at.is_none() && late.steady_for < STEADY_FOR / 2 {
            late.level = (echo.round_trip, now);
        }
        if echo.after < AT_ONCE {
            return false;
        }
        let is_very_late = echo.round_trip > self.usual + VERY_LATE;
        let counts_for = echo.after.min(MOST_FOR_AN_ECHO) * (1 + u32::from(is_very_late));
        late.steady_for = match echo.after > GAP {
            true => Duration::ZERO,
            false => late.steady_for + counts_for,
        };
        let needed = if is_narrow { STEADY_FOR_IF_NARROW } else { STEADY_FOR };
        let was_sent_before_report = late.reported_at.is_some_and(|at| now - at < echo.round_trip);
        let has_risen = self.recent.iter().all(|trip| *trip > late.level.0 + margin);
        let has_fallen = self.recent.iter().all(|trip| *trip + margin < late.level.0);
        let reports = match late.reported_at {
            None if late.steady_for < needed => return false,
            None if has_risen || has_fallen => true,
            Some(_) if was_sent_before_report || has_fallen => false,
            Some(_) if has_risen => true,
            _ if now - late.level.1 < LEVEL_FOR => return false,
            // A cut to just what the uplink carries holds a queue level. A second one drains it.
            Some(_) if is_very_late && !late.was_reported_level => {
                late.was_reported_level = true;
                (late.level, late.reported_at) = ((echo.round_trip, now), Some(now));
                return true;
            }
            _ => {
                self.has_outlasted_cuts = late.was_reported_level;
                (self.usual, self.late) = (echo.mean, None);
                return false;
            }
        };
        late.has_grown = !has_fallen && (late.has_grown || (reports && late.reported_at.is_some()));
        late.level = (echo.round_trip, now);
        if reports {
            late.reported_at = Some(now);
        }
        reports
    }

    pub fn is_long(&self) -> bool {
        self.late.as_ref().is_some_and(|late| late.level.0 > self.usual + LONG_QUEUE)
    }

    /// Whether the queue is long, and slowing down has not stopped it.
    pub fn is_overrun(&self) -> bool {
        self.is_long() && self.late.as_ref().is_some_and(|late| late.has_grown)
    }

    /// Whether there may be a queue.
    pub fn is_late(&self) -> bool {
        self.late.is_some()
    }

    pub fn has_queue(&self) -> bool {
        self.late.as_ref().is_some_and(|late| late.reported_at.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::RoundTrip;

    /// How many reports come of a second of 60 ms, and then these echoes: the wait for each, and its round trip.
    fn reports(echoes_ms: impl IntoIterator<Item = (u64, u64)>) -> (u32, QueueWatch) {
        let (mut watch, mut smoothed) = (QueueWatch::new(), RoundTrip::default());
        let (mut now, mut reports) = (Instant::now(), 0);
        for (after, round_trip) in [(20, 60); 50].into_iter().chain(echoes_ms) {
            let [after, round_trip] = [after, round_trip].map(Duration::from_millis);
            now += after;
            smoothed.add(round_trip);
            reports +=
                u32::from(watch.add(now, Echo { round_trip, mean: smoothed.mean, after }, false));
        }
        (reports, watch)
    }

    #[test]
    fn a_queue_is_found_as_it_fills_or_drains() {
        let (filling, watch) = reports((0..50).map(|n| (20, 60 + 10 * n)));
        assert!(filling > 1 && watch.is_overrun());
        let (draining, watch) = reports((0..=40).map(|n| (20, 460 - 10 * n)));
        assert_eq!((draining, watch.is_late()), (1, false));
    }

    #[test]
    fn a_queue_that_a_cut_only_holds_level_is_reported_again() {
        let fills = (0..25).map(|n| (20, 60 + 20 * n));
        let (before, _) = reports(fills.clone());
        let (after, watch) = reports(fills.chain([(20, 540); 75]));
        assert!(after > before && watch.has_queue() && !watch.is_overrun());
    }

    #[test]
    fn a_longer_path_is_soon_the_usual_one() {
        let (reports, watch) = reports([(20, 200); 60]);
        assert!(reports == 0 && !watch.is_late());
    }

    #[test]
    fn what_waited_out_a_gap_is_no_queue() {
        let at_once = (0..50).map(|n| (1, 1040 - 20 * n));
        let (reports, _) = reports([(1000, 1060)].into_iter().chain(at_once).chain([(20, 60); 9]));
        assert_eq!(reports, 0);
    }
}
