//! How often to send.
//!
//! WebRTC's "unreliable" channel still runs over SCTP. Each lost datagram leaves a hole there,
//! which the sender must tell the receiver to skip, and it can skip only one hole a round trip.
//! While a hole is open, every datagram draws an acknowledgement and a skip request, which nearly
//! triples the traffic. If holes open faster than they close, SCTP queues, and the match stalls.

use crate::game::FRAME;
use std::time::Duration;

/// The lowest rate is one datagram in this many frames.
pub(super) const MAX_STRIDE: u32 = 4;

/// Frames between datagrams: the fewest at which holes close faster than they open.
pub(super) fn stride(loss: f32, round_trip: Duration) -> u32 {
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
        let stride = |loss, rtt_ms| stride(loss, Duration::from_millis(rtt_ms));
        assert_eq!(stride(0.0, 500), 1);
        assert_eq!(stride(0.01, 60), 1);
        assert_eq!(stride(0.05, 150), 2);
        assert_eq!(stride(0.2, 300), MAX_STRIDE);
        assert_eq!(stride(255.0 / 256.0, 0), MAX_STRIDE);
    }
}
