//! Proves, with no network, that a game does all that rollback relies on.

mod contract;
mod error;
mod rollbacks;
#[cfg(test)]
mod tests;

pub use error::SyncTestError;

use crate::game::{self, Game};
use crate::game_checks::check_game;
use crate::timeline::MAX_ROLLBACK;

/// Plays `game` until it ends or `max_frames` have passed, rolling back `check_distance` frames at
/// every step. `inputs` is given each frame's number and state. Gives the frames played and the
/// last state.
///
/// It then plays the same inputs on the setup as a guest would receive it, and checks in every
/// state that [`Game::validate`] accepts it and that [`Game::RESIGN`] ends the match.
///
/// ```
/// use slipframe_rollback::{Game, SyncTestError, synctest};
///
/// fn check_a_minute<G: Game>(game: &G, moves: &[G::Input]) -> Result<(), SyncTestError> {
///     let input = |frame: u32, every: u32| moves[(frame / every) as usize % moves.len()];
///     synctest(game, 7, 3600, |frame, _| [input(frame, 10), input(frame, 17)]).map(drop)
/// }
/// ```
pub fn synctest<G: Game>(
    game: &G,
    check_distance: u8,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &G::State) -> [G::Input; 2],
) -> Result<(u32, G::State), SyncTestError> {
    if !(2..=MAX_ROLLBACK).contains(&check_distance) {
        return Err(SyncTestError::CheckDistance);
    }
    let copy = check_game(game).map_err(SyncTestError::Unfit)?;
    let (start, mut played) = (game::start(game), Vec::new());
    contract::check_start(game, &start)?;
    contract::check_for_match(game, &copy).map_err(SyncTestError::Unfit)?;
    let last = rollbacks::play(game, start.clone(), check_distance, max_frames, |frame, state| {
        let inputs = inputs(frame, state);
        played.push(inputs);
        inputs
    })?;
    contract::check_match(game, &copy, start, &played)?;
    Ok((played.len() as u32, G::State::clone(&last)))
}
