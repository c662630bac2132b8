//! How often to send.
//!
//! The other end predicts that an input stays as it is, so only a change is urgent. That goes at
//! once, and datagrams that say "the same again" go less often.
//!
//! WebRTC's "unreliable" channel still runs over SCTP. Each lost datagram leaves a hole there,
//! which the sender must tell the receiver to skip, and it can skip only one hole a round trip.
//! While a hole is open, every datagram draws an acknowledgement and a skip request, which nearly
//! triples the traffic. If holes open faster than they close, SCTP queues, and the match stalls.

use crate::game::FRAME;
use std::time::Duration;

/// The lowest rate is one datagram in this many frames.
pub(super) const MAX_STRIDE: u32 = 4;

/// Frames between datagrams with no change in them, on a link that loses few.
pub(crate) const IDLE_STRIDE: u32 = 3;

/// Frames between datagrams.
#[derive(Clone, Copy)]
pub(super) struct Strides {
    /// The fewest that the path takes, on average.
    pub shortest: u32,
    /// While no input changes.
    pub idle: u32,
}

impl Strides {
    pub fn over_sctp(loss: f32, round_trip: Duration) -> Self {
        let shortest = sctp_stride(loss, round_trip);
        let loses_few = Self::over_udp(loss).idle == IDLE_STRIDE;
        Self { shortest, idle: if shortest == 1 && loses_few { IDLE_STRIDE } else { shortest } }
    }

    /// A run of losses must not last as long as an outage, so the more are lost, the more are sent.
    pub fn over_udp(loss: f32) -> Self {
        let idle = match loss {
            ..0.04 => IDLE_STRIDE,
            ..0.07 => 2,
            _ => 1,
        };
        Self { shortest: 1, idle }
    }
}

/// The inputs that have been read since the last datagram.
#[derive(Clone, Copy)]
pub(crate) struct Unsent {
    pub inputs: u32,
    pub has_change: bool,
    /// Whether the other end can predict on while unchanged inputs wait.
    pub may_wait: bool,
}

/// Decides which frames' inputs go at once.
#[derive(Clone, Copy, Default)]
pub(super) enum Cadence {
    #[default]
    Steady,
    /// The last datagram had a change. The next frame's repeats it, in case that one is lost.
    Repeating,
    /// The last datagram went this many frames sooner than SCTP takes them, so the next goes later.
    Owing(u32),
}

impl Cadence {
    /// How many inputs the next datagram waits for.
    pub fn stride(self, strides: Strides, unsent: Unsent) -> u32 {
        match self {
            Self::Owing(frames) => strides.shortest + frames,
            _ if !unsent.may_wait => strides.shortest,
            Self::Repeating => 1,
            Self::Steady if unsent.has_change => 1,
            Self::Steady => strides.idle,
        }
    }

    pub fn after_sending(strides: Strides, unsent: Unsent) -> Self {
        match strides.shortest.saturating_sub(unsent.inputs) {
            _ if !unsent.has_change || !unsent.may_wait => Self::Steady,
            _ if strides.shortest == 1 => Self::Repeating,
            0 => Self::Steady,
            early_by => Self::Owing(early_by),
        }
    }
}

/// The fewest frames between datagrams at which holes close faster than they open.
fn sctp_stride(loss: f32, round_trip: Duration) -> u32 {
    let share_of_time_with_a_hole = |stride: u32| {
        let interval = (FRAME * stride).as_secs_f32();
        // The skip request is lost as often as anything else.
        let time_to_close = (round_trip.as_secs_f32() + interval) / (1.0 - loss);
        loss / interval * time_to_close
    };
    // At the full rate the extra traffic is the limit, well before queueing is.
    let limit = |stride| if stride == 1 { 0.25 } else { 0.8 };
    (1..MAX_STRIDE)
        .find(|&stride| share_of_time_with_a_hole(stride) <= limit(stride))
        .unwrap_or(MAX_STRIDE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_falls_with_loss_and_distance() {
        let stride = |loss, rtt_ms| sctp_stride(loss, Duration::from_millis(rtt_ms));
        assert_eq!(stride(0.0, 500), 1);
        assert_eq!(stride(0.01, 60), 1);
        assert_eq!(stride(0.05, 150), 2);
        assert_eq!(stride(0.2, 300), MAX_STRIDE);
        assert_eq!(stride(255.0 / 256.0, 0), MAX_STRIDE);
    }

    /// The frames, of the first 24, on which a datagram goes.
    fn sends(strides: Strides, may_wait: bool, changes_on: impl Fn(u32) -> bool) -> Vec<u32> {
        let (mut cadence, mut unsent) =
            (Cadence::default(), Unsent { inputs: 0, has_change: false, may_wait });
        let is_sent = |frame: &u32| {
            (unsent.inputs, unsent.has_change) =
                (unsent.inputs + 1, unsent.has_change || changes_on(*frame));
            let is_due = unsent.inputs >= cadence.stride(strides, unsent);
            if is_due {
                cadence = Cadence::after_sending(strides, unsent);
                (unsent.inputs, unsent.has_change) = (0, false);
            }
            is_due
        };
        (1..=24).filter(is_sent).collect()
    }

    #[test]
    fn a_change_goes_at_once_and_the_rest_less_often() {
        let (clean, tenth) = (Strides::over_udp(0.0), |frame| frame == 10);
        assert_eq!(sends(clean, true, tenth), [3, 6, 9, 10, 11, 14, 17, 20, 23]);
        assert_eq!(sends(clean, false, tenth).len(), 24);
        assert_eq!(sends(Strides::over_udp(0.2), true, tenth).len(), 24);
    }

    #[test]
    fn changes_do_not_raise_the_rate_that_sctp_takes() {
        let lossy = Strides::over_sctp(0.1, Duration::from_millis(300));
        assert_eq!(sends(lossy, true, |frame| frame == 10), [3, 6, 9, 10, 15, 18, 21, 24]);
        assert_eq!(sends(lossy, true, |_| true).len(), 8);
    }
}
