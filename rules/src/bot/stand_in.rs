//! Drives the other car while its real inputs are missing. It has no plan and no memory, so the
//! same state always gives the same guess.

use super::driver::{lock_needed, steer};
use super::passage;
use crate::car::Car;
use crate::frame::footing::{SIGHT_GATES, speed_for_bends};
use crate::input::QuantizedInput;
use crate::math::Fixed;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;
use crate::track::{Gate, Track};

const AIM_METRES: Fixed = Fixed::int(5);
const AIM_SECONDS: Fixed = Fixed::lit("0.25");

impl RaceFrameRules {
    /// A guess at the next frame, exact for the car in `seat` but with a stand-in driving the other.
    #[cfg_attr(not(feature = "rollback"), allow(dead_code, reason = "only the netcode guesses"))]
    pub(crate) fn advance_guessing(
        &self,
        state: &RaceState,
        seat: usize,
        input: QuantizedInput,
    ) -> RaceState {
        let mut inputs = [follow_road(self, 1 - seat, state.car(1 - seat)); 2];
        inputs[seat] = input.with_apart(true);
        // The finish that started the time limit may be a guess too, so it never runs out.
        let time_limit_frames = state.time_limit_frames.max(2);
        self.advance_one_frame(&RaceState { time_limit_frames, ..*state }, inputs)
    }
}

/// The further ahead, the faster the car goes.
pub(super) fn gate_to_aim_at<'a>(track: &'a Track, car: &Car) -> &'a Gate {
    let gate = |ahead: usize| &track.gates()[(car.gate() + ahead) % track.gates().len()];
    let reach = AIM_METRES + car.speed() * AIM_SECONDS;
    let is_far = |gate: &&Gate| !gate.centre().is_within(reach, car.position);
    (2..SIGHT_GATES).map(gate).find(is_far).unwrap_or(gate(SIGHT_GATES))
}

fn follow_road(rules: &RaceFrameRules, seat: usize, car: &Car) -> QuantizedInput {
    let target = gate_to_aim_at(&rules.track, car);
    // It drifts to the middle, so that it does not swerve as it takes over.
    let (right, left) = passage::lane_limits(target);
    let lane = (rules.track.gates()[car.gate()].offset(car.position) / 2).clamp(right, left);
    let aim = passage::swerve(&rules.track, car, target.point_at(lane) - car.position);
    let lock = lock_needed(rules, seat, car, aim);

    let limit = speed_for_bends(&rules.track, &rules.vehicles[seat], car.gate(), car.position);
    let speed = car.speed();
    QuantizedInput::default()
        .with_steer(steer(lock, QuantizedInput::default()))
        .with_throttle(speed < limit)
        .with_brake(speed > limit + Fixed::int(2))
}
