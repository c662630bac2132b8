//! Proves, with no window and no network, that a frame depends on nothing but the snapshot before it.

use crate::game::BevyGame;
use crate::inputs::{InputOf, PlayerInputs};
use crate::setup::{Setup, Snapshot};
use crate::world::{Shuffle, WorldState};
use bevy::prelude::*;
use slipframe_rollback::{self as rollback, Game, Outcome, StateDifference};
use std::sync::Arc;

const CHECK_DISTANCE: u8 = 7;
/// To tell the order of queries from other causes.
const ORDERS_TRIED: u64 = 8;

/// How far a SyncTest that passed has played.
#[derive(Debug)]
#[non_exhaustive]
pub struct SyncTestPass {
    /// How many frames were played.
    pub frames: u32,
    /// `None` if the match was still going on.
    pub outcome: Option<Outcome>,
    /// A world that holds the last frame.
    pub world: World,
}

/// Why a SyncTest failed. `Debug` prints the same words as `Display`, so a test can return it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum SyncTestError {
    /// A frame came out differently in another world.
    #[error("{cause}\n{difference}\nThe types that differ are {}.", types.join(", "))]
    Mismatch {
        /// What was different about that world.
        cause: Cause,
        /// Each field's path names its entity and component.
        difference: StateDifference,
        /// The registered types whose bytes differ.
        types: Vec<String>,
    },
    /// A system panicked, something was not registered, or a frame came out differently after a rollback.
    #[error(transparent)]
    Rollback(#[from] rollback::SyncTestError),
}

impl std::fmt::Debug for SyncTestError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}

/// What a frame depended on, besides the snapshot and the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Cause {
    #[error(
        "The same frame comes out differently each time. Look for a clock, a static, random numbers \
         that are not in a registered resource, or a `HashMap`."
    )]
    Chance,
    #[error(
        "The rules depend on the value of an `Entity`. Mark a component's field that holds one with \
         `#[entities]`, use `update_resource_with_map_entities` for a resource, and sort by `RollbackId`."
    )]
    EntityValues,
    #[error(
        "The rules depend on the order of a query, as when they draw random numbers, add floats or take \
         the first hit. Sort it by `RollbackId`, and the query that spawned those entities too."
    )]
    QueryOrder,
    #[error(
        "The rules read `GlobalTransform` or a cosmetic component, or need one to be there. Use \
         `TransformHelper`, register the component, or move that to `Update`."
    )]
    Cosmetics,
    #[error(
        "The rules remember something that is not in the snapshot. Look for `Local`, `Added`, \
         `Changed`, `serde(skip)`, a scratch resource, or a message that is read a frame later."
    )]
    UnsavedState,
}

/// Plays until the match ends or `max_frames` have passed. `inputs` is given how many frames have
/// been played, and a copy of the world.
///
/// Every frame is also played in two new worlds, which have other entities in opposite orders, and
/// no cosmetic components. The match is then played again with a rollback on every frame.
pub fn synctest<G: BevyGame>(
    setup: impl Into<Setup<G>>,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &mut World) -> [InputOf<G::Config>; 2],
) -> Result<SyncTestPass, SyncTestError> {
    let setup: Setup<G> = setup.into();
    let (mut state, mut played) = (setup.start(), Vec::new());
    Frame { setup: &setup, from: None, expected: &state }.check()?;
    let mut copy = setup.new_simulation(|_| {}).map_err(failed(0))?;
    while state.frame() < max_frames && setup.outcome(&state).is_none() {
        let inputs = inputs(state.frame(), &mut copy.world).map(Setup::<G>::input);
        let next = setup.advance(&state, inputs);
        Frame { setup: &setup, from: Some((&state, inputs)), expected: &next }.check()?;
        copy.load(&next.0, None).map_err(failed(next.frame()))?;
        played.push(inputs);
        state = next;
    }
    let frames = state.frame();
    rollback::synctest(&setup, CHECK_DISTANCE, frames, |frame, _| played[frame as usize])?;
    Ok(SyncTestPass { frames, outcome: setup.outcome(&state), world: copy.world })
}

fn failed(frame: u32) -> impl Fn(String) -> SyncTestError {
    move |cause| rollback::SyncTestError::Failed { frame, cause }.into()
}

/// Nothing computes them where the rules run, so rules that read one would agree on a wrong place.
fn scramble_global_transforms(world: &mut World) {
    for (nth, mut place) in (1..).zip(world.query::<&mut GlobalTransform>().iter_mut(world)) {
        *place = GlobalTransform::from_translation(Vec3::splat(1000.0 * nth as f32));
    }
}

type Inputs<G> = [<Setup<G> as Game>::Input; 2];

/// One frame, as the world that has played the whole match made it.
struct Frame<'a, G: BevyGame> {
    setup: &'a Setup<G>,
    /// `None` for the first state.
    from: Option<(&'a Snapshot<G>, Inputs<G>)>,
    expected: &'a Snapshot<G>,
}

/// How a new world differs from the plainest one.
#[derive(Clone, Copy)]
struct Trial {
    spare_entities: u64,
    order: Shuffle,
    has_cosmetics: bool,
}

impl<G: BevyGame> Frame<'_, G> {
    const PLAIN: Trial = Trial {
        spare_entities: 0,
        order: Shuffle { seed: None, is_reversed: false },
        has_cosmetics: true,
    };

    fn check(&self) -> Result<(), SyncTestError> {
        let frame = self.expected.frame();
        self.setup.failure(self.expected).map_or(Ok(()), Err).map_err(failed(frame))?;
        for is_reversed in [false, true] {
            let trial = Trial {
                spare_entities: 1 + u64::from(frame % 8) + u64::from(is_reversed),
                order: Shuffle { seed: Some(frame.into()), is_reversed },
                has_cosmetics: false,
            };
            match self.play(trial) {
                Ok(state) if state.bytes == self.expected.0.bytes => {}
                Ok(state) => return Err(self.mismatch(self.find_cause(trial), state)),
                Err(error) if self.play(Self::PLAIN).is_err() => return Err(failed(frame)(error)),
                Err(error) => {
                    let cause = self.find_cause(trial);
                    return Err(failed(frame)(format!("in a new world, {error}\n{cause}")));
                }
            }
        }
        Ok(())
    }

    fn play(&self, trial: Trial) -> Result<Arc<WorldState>, String> {
        let shift_entities = |world: &mut World| {
            world.entity_allocator().alloc_many(trial.spare_entities as u32).for_each(drop);
        };
        let mut simulation = self.setup.new_simulation(shift_entities)?;
        if let Some((state, inputs)) = self.from.map(|(state, inputs)| (&state.0, inputs)) {
            let bare = || WorldState::from_bytes(&state.bytes).expect("it is our own").into();
            let state = if trial.has_cosmetics { state.clone() } else { bare() };
            simulation.load(&state, Some(trial.order))?;
            if !trial.has_cosmetics {
                scramble_global_transforms(&mut simulation.world);
            }
            let since = simulation.world.increment_change_tick();
            simulation.advance::<G>(PlayerInputs::<G::Config>::from_bytes(inputs))?;
            simulation.check_changes(since)?;
        }
        Ok(simulation.state().clone())
    }

    /// Tries the differences of the trial that failed one at a time.
    fn find_cause(&self, failed: Trial) -> Cause {
        let bytes = |trial| self.play(trial).ok().map(|state| state.bytes.clone());
        let plain = bytes(Self::PLAIN);
        let shifted = |spare_entities| Trial { spare_entities, ..Self::PLAIN };
        let shuffled = |order| Trial { order, ..Self::PLAIN };
        let orders = (0..ORDERS_TRIED).map(|seed| Shuffle { seed: Some(seed), is_reversed: false });
        let differs = |trial| bytes(trial) != plain;
        if (0..ORDERS_TRIED).any(|_| differs(Self::PLAIN)) {
            Cause::Chance
        } else if [1, 2, failed.spare_entities].map(shifted).into_iter().any(differs) {
            Cause::EntityValues
        } else if orders.chain([failed.order]).map(shuffled).any(differs) {
            Cause::QueryOrder
        } else if differs(Trial { has_cosmetics: false, ..Self::PLAIN }) {
            Cause::Cosmetics
        } else {
            Cause::UnsavedState
        }
    }

    fn mismatch(&self, cause: Cause, found: Arc<WorldState>) -> SyncTestError {
        let states = [&*self.expected.0, &*found];
        let types = self.setup.with_simulation(|it| Ok(it.registry.differing_columns(states)));
        let frame = self.expected.frame();
        let difference =
            StateDifference::between::<Setup<G>>(frame, self.expected, &Snapshot::of(found));
        let difference = difference.expect("their bytes differ").cut_to_a_screenful();
        SyncTestError::Mismatch { cause, difference, types: types.unwrap_or_default() }
    }
}
