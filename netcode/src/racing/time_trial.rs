//! A race with one car. The rules always have two, so the second holds its respawn key, which keeps
//! it from ever being solid.

use slipframe_rules::{PlayerStatus, QuantizedInput, RaceFrameRules, RaceState};

use slipframe_rollback::Replay;

fn holding_respawn() -> QuantizedInput {
    QuantizedInput::default().with_respawn(true)
}

/// Seat 1's input on the frame after `state`.
pub fn empty_seat(state: &RaceState) -> QuantizedInput {
    // A result won on the track stands, so resigning only spares the wait for the second car.
    let has_finished = state.car(0).status() == PlayerStatus::Finished;
    if has_finished { QuantizedInput::RESIGN } else { holding_respawn() }
}

/// Whether the second seat is empty from the first frame until it resigns.
pub fn is_time_trial(replay: &Replay<RaceFrameRules>) -> bool {
    let mut inputs = replay.inputs().iter().map(|inputs| inputs[1]);
    inputs.next() == Some(holding_respawn())
        && inputs.all(|input| input == holding_respawn() || input == QuantizedInput::RESIGN)
}
