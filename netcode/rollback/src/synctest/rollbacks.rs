//! ggrs's SyncTest: every frame is rolled back and simulated again, and must come out the same.

use super::error::SyncTestError;
use crate::game::{self, Game, share};
use crate::replay::StateDifference;
use crate::timeline::{GgrsConfig, MAX_ROLLBACK, serve};
use ggrs::{GgrsError, GgrsRequest, SessionBuilder};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Gives the last state.
pub(super) fn play<G: Game>(
    game: &G,
    mut start: Arc<G::State>,
    check_distance: u8,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &G::State) -> [G::Input; 2],
) -> Result<Arc<G::State>, SyncTestError> {
    let mut session = SessionBuilder::<GgrsConfig<G>>::new()
        .with_max_prediction_window(usize::from(check_distance) + 1)
        .with_check_distance(check_distance.into())
        .start_synctest_session()
        .expect("the window is wider than the distance");
    let mut witness = Witness::<G> { first_seen: BTreeMap::new(), mismatch: None };
    let (state, mut frame, mut last) = (Arc::make_mut(&mut start), 0, None);

    // Runs on past the last frame, which would otherwise never be simulated again.
    while last
        .as_ref()
        .is_none_or(|(last_frame, _)| frame < last_frame + u32::from(check_distance) + 2)
    {
        if last.is_none() && (frame == max_frames || game.outcome(state).is_some()) {
            last = Some((frame, share(state)));
        }
        let inputs = if last.is_none() { inputs(frame, state) } else { Default::default() };
        if frame == 0 {
            // ggrs never rolls back as far as the first state.
            witness.see(1, &game::advance(game, state, inputs));
        }
        for (seat, input) in inputs.into_iter().enumerate() {
            session.add_local_input(seat, input).expect("both seats are local");
        }
        let requests = match session.advance_frame() {
            Ok(requests) => requests,
            Err(GgrsError::MismatchedChecksum { mismatched_frames, .. }) => {
                let unexplained = StateDifference {
                    frame: mismatched_frames[0] as u32,
                    fields: Vec::new(),
                    more_fields: 0,
                };
                return Err(SyncTestError::mismatch(witness.mismatch.unwrap_or(unexplained)));
            }
            Err(error) => unreachable!("both inputs were given: {error}"),
        };
        for request in requests {
            if let GgrsRequest::LoadGameState { frame: loaded, .. } = request {
                frame = loaded as u32;
            }
            if serve(game, state, request) {
                frame += 1;
                witness.see(frame, state);
            }
        }
    }
    match witness.mismatch {
        Some(mismatch) => Err(SyncTestError::mismatch(mismatch)),
        None => Ok(last.expect("the loop ends only after the last frame").1),
    }
}

/// Keeps the states behind ggrs's checksums, to say which fields differ. It also sees each frame's
/// first simulation, which ggrs overwrites before comparing.
struct Witness<G: Game> {
    first_seen: BTreeMap<u32, Arc<G::State>>,
    mismatch: Option<StateDifference>,
}

impl<G: Game> Witness<G> {
    fn see(&mut self, frame: u32, state: &G::State) {
        let first = self.first_seen.entry(frame).or_insert_with(|| share(state));
        if self.mismatch.as_ref().is_none_or(|earliest| frame < earliest.frame) {
            self.mismatch =
                StateDifference::between::<G>(frame, first, state).or(self.mismatch.take());
        }
        if self.first_seen.len() > usize::from(MAX_ROLLBACK) + 1 {
            self.first_seen.pop_first();
        }
    }
}
