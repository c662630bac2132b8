//! The invariants of a state, checked when one arrives from outside.

use bytemuck::Zeroable;

use crate::car::{Car, PlayerStatus, Timing};
use crate::duel::{self, Duel};
use crate::frame::laps;
use crate::math::{Fixed, Vec2};
use crate::mode::RaceMode;
use crate::rules::{RaceFrameRules, RulesError};
use crate::state::{RacePhase, RaceState};
use crate::track::{SECTORS, Surface, Track};

/// Far more gates than the longest race has, and far fewer than an `i32` holds.
const MAX_PROGRESS: u32 = 1 << 28;
/// How far a shot can be past a barrier is covered by this too.
const MAX_DISTANCE_FROM_GATE: Fixed = Fixed::int(100);

fn require(holds: bool, what: &'static str) -> Result<(), RulesError> {
    if holds { Ok(()) } else { Err(RulesError::State(what)) }
}

impl RaceFrameRules {
    /// Checks a state from outside. Advancing from one that passes cannot panic or overflow.
    pub fn validate_state(&self, state: &RaceState) -> Result<(), RulesError> {
        check_state(self, state)
    }
}

fn check_state(rules: &RaceFrameRules, state: &RaceState) -> Result<(), RulesError> {
    require(state.rules_version == u32::from(rules.version), "rules version")?;
    require(state.phase <= RacePhase::Abandoned as u8, "phase")?;
    let last_frame = RaceState::MAX_FRAMES - u32::from(!state.is_over());
    require(state.frame <= last_frame && state.clock_frames <= state.frame, "frame count")?;
    require(state.countdown_frames <= rules.tuning.countdown_frames, "countdown")?;
    require(state.time_limit_frames <= rules.tuning.time_limit_frames, "time limit")?;
    require(state.first <= 0b11 && state.forfeit <= 1, "result")?;
    require(state.apart <= u32::from(rules.has_apart_mark()), "apart flag")?;
    points(rules, &state.duel)?;
    state.cars.iter().try_for_each(|car| {
        motion(car)?;
        place(&rules.track, car)?;
        race(rules, state, car)
    })
}

fn points(rules: &RaceFrameRules, duel: &Duel) -> Result<(), RulesError> {
    require(rules.is_duel() || *duel == Duel::zeroed(), "duel")?;
    require(duel.clock_frames <= duel::LAST_FRAME, "duel clock")?;
    let wind_up = if duel.taker().is_some() { 1..=Duel::WIND_UP_FRAMES } else { 0..=0 };
    require(duel.taker <= 0b10 && wind_up.contains(&duel.wind_up_frames), "point")?;
    let has_side = duel.takers_side.unsigned_abs() == u8::from(duel.taker().is_some());
    require(has_side && duel.regroup_at.unsigned_abs() <= MAX_PROGRESS, "regrouping")
}

fn motion(car: &Car) -> Result<(), RulesError> {
    let is_shorter = |vector: Vec2, length| vector.is_within(length, Vec2::ZERO);
    let is_between = |value, low: Fixed, high| (low..=high).contains(&value);
    let is_unit = is_shorter(car.heading, const { Fixed::lit("1.01") })
        && !is_shorter(car.heading, const { Fixed::lit("0.99") });
    require(is_unit, "heading")?;
    require(is_shorter(car.velocity, Car::MAX_SPEED + Fixed::ONE), "velocity")?;
    require(is_between(car.spin, -Car::MAX_SPIN, Car::MAX_SPIN), "spin")?;
    require(is_between(car.steering, -Fixed::ONE, Fixed::ONE), "steering")?;
    let shares = [car.drift, car.boost_charge, car.slipstream, car.tow, car.place.along];
    require(shares.iter().all(|&share| is_between(share, Fixed::ZERO, Fixed::ONE)), "gauge")?;
    require(is_shorter(car.weapon.shot.velocity, Car::MAX_SPEED * 2 + Fixed::int(4)), "shot")
}

fn place(track: &Track, car: &Car) -> Result<(), RulesError> {
    let is_near = |gate: u32, point: Vec2| {
        let gate = track.gates().get(gate as usize);
        gate.is_some_and(|gate| gate.centre().is_within(MAX_DISTANCE_FROM_GATE, point))
    };
    let place = car.place;
    require(place.progress.unsigned_abs() <= MAX_PROGRESS, "progress")?;
    require(track.wrap(place.progress) == place.gate, "gate")?;
    let is_on_track = is_near(place.gate, car.position) && track.holds(place.gate, car.position);
    require(is_on_track, "position")?;
    require(car.surface <= Surface::RunOff as u8, "surface")?;
    require(car.shot().is_none_or(|shot| is_near(shot.gate, shot.position)), "shot")
}

fn race(rules: &RaceFrameRules, state: &RaceState, car: &Car) -> Result<(), RulesError> {
    let status_fits = match (state.phase(), car.status()) {
        (RacePhase::Waiting, status) => status == PlayerStatus::Waiting,
        (RacePhase::Countdown, status) => status == PlayerStatus::Ready,
        (RacePhase::Racing, status) => {
            matches!(status, PlayerStatus::Racing | PlayerStatus::Finished)
        }
        _ => car.status <= PlayerStatus::Disconnected as u8,
    };
    require(status_fits, "player status")?;

    require(rules.options.mode == RaceMode::CatchUp || car.tow == Fixed::ZERO, "tow")?;

    let timing = &car.timing;
    if rules.is_duel() {
        return require(*timing == Timing::zeroed(), "lap time");
    }
    let all_checkpoints = u32::from(rules.options.laps) * SECTORS as u32;
    require(timing.checkpoints <= all_checkpoints, "lap count")?;
    let has_finished = timing.checkpoints == all_checkpoints;
    require(has_finished == car.finish_ms().is_some(), "finish time")?;
    let next_checkpoint = laps::checkpoint_progress(&rules.track, timing.checkpoints + 1);
    require(has_finished || car.place.progress < next_checkpoint, "progress")?;
    require(!has_finished || car.status() != PlayerStatus::Racing, "player status")?;
    let latest_start_ms = timing.lap_started_ms.max(timing.sector_started_ms);
    require(latest_start_ms <= state.clock_ms(), "lap time")
}
