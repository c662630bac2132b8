//! Starts the race and decides how it ends.

use crate::car::{Car, PlayerStatus};
use crate::math::Fixed;
use crate::state::{RacePhase, RaceState};

pub(super) fn count_down(state: &mut RaceState) {
    state.countdown_frames = state.countdown_frames.saturating_sub(1);
    let (phase, status) = match state.countdown_frames {
        0 => (RacePhase::Racing, PlayerStatus::Racing),
        _ => (RacePhase::Countdown, PlayerStatus::Ready),
    };
    state.phase = phase as u8;
    for car in &mut state.cars {
        car.status = status as u8;
    }
}

/// Notes who came first, given how far into this frame each car finished, if it did.
pub(super) fn flag(state: &mut RaceState, finishes: [Option<Fixed>; 2]) {
    if state.first != 0 {
        state.time_limit_frames = state.time_limit_frames.saturating_sub(1);
    } else if let Some(earliest) = finishes.into_iter().flatten().min() {
        state.first = seat_bits(finishes.map(|finish| finish == Some(earliest)));
    }
}

/// Ends the race if it is over. A result won on the track stands, whoever resigns.
pub(super) fn decide(state: &mut RaceState, resigns: [bool; 2]) {
    for (car, resigns) in state.cars.iter_mut().zip(resigns) {
        if resigns {
            car.status = PlayerStatus::Disconnected as u8;
        }
    }
    let is_cut_short = resigns.contains(&true) || state.frame >= RaceState::MAX_FRAMES;
    if state.first != 0 {
        let has_finished = |car: &Car| car.status() == PlayerStatus::Finished;
        if is_cut_short || state.time_limit_frames == 0 || state.cars.iter().all(has_finished) {
            state.phase = RacePhase::Finished as u8;
        }
    } else if resigns[0] != resigns[1] {
        state.first = seat_bits(resigns.map(|resigns| !resigns));
        state.forfeit = 1;
        state.phase = RacePhase::Finished as u8;
    } else if is_cut_short {
        state.phase = RacePhase::Abandoned as u8;
    }
}

fn seat_bits(seats: [bool; 2]) -> u8 {
    u8::from(seats[0]) | u8::from(seats[1]) << 1
}
