//! The inputs that are still to be played, as far as they are known.

use super::input_filter::InputFilter;
use super::inputs::Inputs;
use super::parameters::MAX_ROLLBACK;
use crate::game::Game;

/// A view is made at every tick, and after an outage the other player can be far ahead.
const MAX_THEIRS: usize = MAX_ROLLBACK as usize;

/// Both lists begin at the frame that is played next.
#[derive(Clone)]
pub(super) struct ComingInputs<G: Game> {
    /// Those that the input delay is holding.
    own: Vec<G::Input>,
    filter: InputFilter,
    theirs: Vec<G::Input>,
    /// The guess for every frame after `theirs`.
    their_last: G::Input,
    /// While the prediction is apart, how many of their inputs have come in all.
    pub apart_after: Option<u32>,
}

impl<G: Game> ComingInputs<G> {
    pub fn new(frame: u32, inputs: &Inputs<G>, filter: InputFilter, is_apart: bool) -> Self {
        let frame = frame as usize;
        let theirs = &inputs.remote()[..inputs.remote().len().min(frame + MAX_THEIRS)];
        Self {
            own: inputs.local().get(frame..).unwrap_or_default().to_vec(),
            filter,
            theirs: theirs.get(frame..).unwrap_or_default().to_vec(),
            their_last: theirs.last().copied().unwrap_or_default(),
            apart_after: is_apart.then(|| inputs.remote_count()),
        }
    }

    pub fn own(&self, game: &G, ahead: u32, controls: impl FnOnce() -> G::Input) -> G::Input {
        self.own.get(ahead as usize).copied().unwrap_or_else(|| self.filter.apply(game, controls()))
    }

    pub fn theirs(&self, ahead: u32) -> G::Input {
        self.theirs.get(ahead as usize).copied().unwrap_or(self.their_last)
    }
}
