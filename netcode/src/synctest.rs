//! ggrs's SyncTest: every frame is rolled back and simulated again, and must come out the same.

use crate::driver::serve;
use crate::{Game, GgrsConfig, MAX_ROLLBACK, StateDifference};
use ggrs::{GgrsError, GgrsRequest, SessionBuilder};
use std::collections::BTreeMap;

/// Why a SyncTest failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SyncTestError {
    /// ggrs checks nothing at a distance under 2.
    #[error("the check distance is out of range: use 2 to {MAX_ROLLBACK} frames")]
    CheckDistance,
    /// A frame came out differently the second time.
    #[error("SyncTest mismatch: {0}")]
    Mismatch(StateDifference),
}

/// Plays `game` until it ends or `max_frames` have passed, rolling back `check_distance` frames at
/// every step. `inputs` is given each frame's number and state. Gives the frames played and the
/// last state.
pub fn synctest<G: Game>(
    game: &G,
    check_distance: u8,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &G::State) -> [G::Input; 2],
) -> Result<(u32, G::State), SyncTestError> {
    if !(2..=MAX_ROLLBACK).contains(&check_distance) {
        return Err(SyncTestError::CheckDistance);
    }
    let mut session = SessionBuilder::<GgrsConfig<G>>::new()
        .with_max_prediction_window(usize::from(check_distance) + 1)
        .with_check_distance(check_distance.into())
        .start_synctest_session()
        .expect("the window is wider than the distance");
    let mut witness = Witness::<G> { first_seen: BTreeMap::new(), mismatch: None };
    let (mut state, mut frame, mut last) = (game.start(), 0, None);

    // Runs on past the last frame, which would otherwise never be simulated again.
    while last.is_none_or(|(last_frame, _)| frame < last_frame + u32::from(check_distance) + 2) {
        if last.is_none() && (frame == max_frames || game.outcome(&state).is_some()) {
            last = Some((frame, state));
        }
        let inputs = if last.is_none() { inputs(frame, &state) } else { Default::default() };
        for (seat, input) in inputs.into_iter().enumerate() {
            session.add_local_input(seat, input).expect("both seats are local");
        }
        let requests = match session.advance_frame() {
            Ok(requests) => requests,
            Err(GgrsError::MismatchedChecksum { mismatched_frames, .. }) => {
                let unexplained =
                    StateDifference { frame: mismatched_frames[0] as u32, fields: Vec::new() };
                return Err(SyncTestError::Mismatch(witness.mismatch.unwrap_or(unexplained)));
            }
            Err(error) => unreachable!("both inputs were given: {error}"),
        };
        for request in requests {
            if let GgrsRequest::LoadGameState { frame: loaded, .. } = request {
                frame = loaded as u32;
            }
            if serve(game, &mut state, request) {
                frame += 1;
                witness.see(frame, &state);
            }
        }
    }
    match witness.mismatch {
        Some(mismatch) => Err(SyncTestError::Mismatch(mismatch)),
        None => Ok(last.expect("the loop ends only after the last frame")),
    }
}

/// Keeps the states behind ggrs's checksums, to say which fields differ. It also sees each frame's
/// first simulation, which ggrs overwrites before comparing.
struct Witness<G: Game> {
    first_seen: BTreeMap<u32, G::State>,
    mismatch: Option<StateDifference>,
}

impl<G: Game> Witness<G> {
    fn see(&mut self, frame: u32, state: &G::State) {
        let first = self.first_seen.entry(frame).or_insert(*state);
        if self.mismatch.as_ref().is_none_or(|earliest| frame < earliest.frame) {
            self.mismatch =
                StateDifference::between::<G>(frame, first, state).or(self.mismatch.take());
        }
        if self.first_seen.len() > usize::from(MAX_ROLLBACK) + 1 {
            self.first_seen.pop_first();
        }
    }
}
