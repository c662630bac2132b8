//! The promises of [`Game`] that rolling back does not try.

use super::error::SyncTestError;
use crate::game::{self, Game, MatchTerms, Outcome, by_seat};
use crate::game_checks::{check_input, read_back, write_setup};
use crate::replay::StateDifference;
use std::sync::Arc;

pub(super) fn check_start<G: Game>(game: &G, start: &G::State) -> Result<(), SyncTestError> {
    same::<G>(0, start, &game::start(game)).map_err(SyncTestError::StartVaries)
}

/// Host and guest must set up the same match. This can be tried only with no choices made.
pub(super) fn check_for_match<G: Game>(game: &G, copy: &G) -> Result<(), String> {
    for played in 0..2 {
        let terms = MatchTerms { played, seed: 0x9e37_79b9_7f4a_7c15, ..MatchTerms::default() };
        if let (Ok(hosts), Ok(guests)) = (game.for_match(&terms), copy.for_match(&terms)) {
            let setup = write_setup(&hosts)?;
            if setup != write_setup(&guests)? {
                return Err("`for_match` gives another setup each time".to_owned());
            }
            read_back(&hosts, &setup)?;
        }
    }
    Ok(())
}

/// Plays `inputs` on the game and on its `copy`, side by side.
pub(super) fn check_match<G: Game>(
    game: &G,
    copy: &G,
    mut state: Arc<G::State>,
    inputs: &[[G::Input; 2]],
) -> Result<(), SyncTestError> {
    // Again, now that some time has passed and some frames have run.
    check_start(game, &state)?;
    same::<G>(0, &state, &game::start(copy)).map_err(SyncTestError::CopyDiffers)?;
    check_state(game, copy, 0, &state)?;
    for (frame, &inputs) in (0..).zip(inputs) {
        inputs.iter().try_for_each(check_input::<G>).map_err(SyncTestError::Unfit)?;
        for seat in 0..2 {
            check_resignation(game, frame, &state, seat)?;
        }
        let next = game::advance(game, &state, inputs);
        same::<G>(frame + 1, &next, &game::advance(copy, &state, inputs))
            .map_err(SyncTestError::CopyDiffers)?;
        check_state(game, copy, frame + 1, &next)?;
        state = next;
    }
    Ok(())
}

fn check_resignation<G: Game>(
    game: &G,
    frame: u32,
    state: &G::State,
    seat: usize,
) -> Result<(), SyncTestError> {
    let resigned = game::advance(game, state, by_seat(seat, G::RESIGN, G::Input::default()));
    match game.outcome(&resigned) {
        Some(outcome) if outcome != (Outcome::Forfeit { winner: seat }) => {
            validate(game, frame + 1, &resigned)
        }
        _ => Err(SyncTestError::ResignIgnored { frame, seat }),
    }
}

fn check_state<G: Game>(
    game: &G,
    copy: &G,
    frame: u32,
    state: &G::State,
) -> Result<(), SyncTestError> {
    validate(game, frame, state)?;
    let unfit = |cause| Err(SyncTestError::Unfit(format!("after {frame} frames, {cause}")));
    if copy.outcome(state) != game.outcome(state) || copy.validate(state).is_err() {
        return unfit("its setup judges a state otherwise once it has been through postcard");
    }
    let stored = game::read_state(game, &game.write_state(state));
    if stored.is_none_or(|stored| G::checksum(&stored) != G::checksum(state)) {
        return unfit("`read_state` does not undo `write_state`");
    }
    Ok(())
}

fn validate<G: Game>(game: &G, frame: u32, state: &G::State) -> Result<(), SyncTestError> {
    if let Some(cause) = game::failure(game, state) {
        return Err(SyncTestError::Failed { frame, cause });
    }
    game.validate(state).map_err(|cause| SyncTestError::StateRefused { frame, cause })
}

fn same<G: Game>(frame: u32, a: &G::State, b: &G::State) -> Result<(), StateDifference> {
    match StateDifference::between::<G>(frame, a, b) {
        Some(difference) => Err(difference.cut_to_a_screenful()),
        None => Ok(()),
    }
}
