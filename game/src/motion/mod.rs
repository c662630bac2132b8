//! Where to draw a car, given states that come 60 times a second and are sometimes taken back.
//!
//! This is plain maths with no Bevy in it, and nothing here feeds back into the rules.

mod clip;
mod follower;
mod glide;
mod pose;
mod road;
mod smoothing;
mod trail;

pub use clip::{Clip, Playhead};
pub use follower::{Follower, Presence, Sighting};
pub use pose::{FRAME_S, Pose, number, vector};
pub use road::road_behind;
pub use smoothing::Smoother;

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use glam::Vec2;
    use slipframe_rules::{QuantizedInput, Side, Track};

    use super::*;
    use crate::fixtures::{bot_race, rules_for};

    /// How far a point is inside the nearer barrier of the gate that it is closest to.
    fn clearance(track: &Track, point: Vec2) -> f32 {
        let distance = |gate: &&slipframe_rules::Gate| vector(gate.centre()).distance(point);
        let gate = track.gates().iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        let leftwards = vector(gate.forward()).perp();
        let [left, right] =
            Side::BOTH.map(|side| (vector(gate.barrier(side)) - point).dot(leftwards));
        left.min(-right)
    }

    #[test]
    fn a_car_is_drawn_in_the_same_place_however_old_the_snapshot() {
        let rules = rules_for("oval", 1, false);
        let (states, _) = bot_race(&rules, 1);
        let clip_at = |now: f64| {
            let newest = now as usize + 1;
            Clip::new(states[newest - 16..=newest].iter().copied(), now, 0.0)
        };
        let (mut fresh, mut aged) = (Smoother::default(), Smoother::default());
        let mut fastest: f32 = 0.0;
        for draw in 0..300 {
            let now = 240.0 + f64::from(draw) * 0.83;
            let age = Duration::from_millis([0, 2, 1, 2, 12][draw as usize % 5]);
            let old = clip_at(now - age.as_secs_f64() / f64::from(FRAME_S));
            let wanted = fresh.follow(&clip_at(now).trail(0), FRAME_S);
            let drawn = aged.follow(&old.later(age).trail(0), FRAME_S);
            let error = drawn.position.distance(wanted.position);
            assert!(error < 0.02, "{error} m off at frame {now}");
            fastest = fastest.max(wanted.velocity.length());
        }
        assert!(fastest > 20.0, "at this speed, 2 ms would not show");
    }

    #[test]
    fn a_car_that_coasts_through_a_stall_stops_at_the_barrier() {
        let rules = rules_for("oval", 1, false);
        let flat_out = [QuantizedInput::default().with_throttle(true); 2];
        let (mut state, mut worst) = (rules.initial_state(), [f32::MAX; 2]);
        for _ in 0..900 {
            let next = rules.advance_one_frame(&state, flat_out);
            let stalled = Clip::new([state, next], next.frame().into(), 1.0);
            let coasting = Smoother::default().follow(&stalled.trail(0), FRAME_S);
            for (worst, pose) in
                worst.iter_mut().zip([coasting, coasting.confined(rules.track(), next.car(0))])
            {
                *worst = worst.min(clearance(rules.track(), pose.position));
            }
            state = next;
        }
        let [unconfined, drawn] = worst;
        assert!(unconfined < 0.0 && drawn > 0.9, "{worst:?}");
    }
}
