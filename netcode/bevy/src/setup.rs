//! A [`BevyGame`] as the library's [`Game`]: a pure function from one snapshot to the next.

use crate::game::BevyGame;
use crate::inputs::{Config, InputOf, PlayerInputs, input_bytes};
use crate::panics::catch_panic;
use crate::schedules::{MatchSeed, PlayerChoices};
use crate::simulation::{Simulation, add_rules, bare_app};
use crate::world::WorldState;
use bevy::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use slipframe_rollback::{Game, MatchTerms, Outcome, StateBytes};
use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard};

/// What is fixed for a match. It is the [`Game`] in `Peer<Setup<G>>`, `Replay<Setup<G>>` and the rest
/// of the library.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Setup<G: BevyGame> {
    game: G,
    seed: u64,
    choices: [Vec<u8>; 2],
    /// Only saves time: any world gives the same next state.
    #[serde(skip)]
    simulation: Arc<Mutex<Option<Simulation>>>,
}

/// One frame of a match. Cloning it is cheap, and [`Setup::world_at`] opens it.
pub struct Snapshot<G>(pub(crate) Arc<WorldState>, PhantomData<G>);

impl<G: BevyGame> From<G> for Setup<G> {
    fn from(game: G) -> Self {
        Self::new(game)
    }
}

impl<G: BevyGame> Setup<G> {
    /// With a seed of 0. An online match gets its own.
    pub fn new(game: G) -> Self {
        Self { game, seed: 0, choices: default(), simulation: default() }
    }

    /// For an offline match or a test.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, simulation: default(), ..self }
    }

    /// For an offline match or a test.
    pub fn with_choices(self, choices: [Vec<u8>; 2]) -> Self {
        Self { choices, simulation: default(), ..self }
    }

    /// The match's options.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// An input as the library takes it, in a `LocalMatch` or a `Peer` that you tick yourself.
    ///
    /// # Panics
    ///
    /// If it takes more bytes than its [`GgrsConfig`](crate::GgrsConfig) has.
    pub fn input(input: InputOf<G::Config>) -> <Self as Game>::Input {
        input_bytes::<G::Config>(input).expect("the input fits")
    }

    /// A new world that holds `state`, to read a result or a replay from.
    pub fn world_at(&self, state: &Snapshot<G>) -> Result<World, String> {
        let mut simulation = self.new_simulation(|_| {})?;
        simulation.load(&state.0, None).map(|()| simulation.world)
    }

    /// `state` with other values, to see how a desync is handled. It cannot have more entities.
    pub fn edited(&self, state: &Snapshot<G>, edit: impl FnOnce(&mut World)) -> Snapshot<G> {
        self.step(state, |simulation| simulation.edit(edit))
    }

    pub(crate) fn new_simulation(
        &self,
        before_startup: impl FnOnce(&mut World),
    ) -> Result<Simulation, String> {
        let mut simulation = Simulation::after_startup::<G>(before_startup)?;
        simulation.world.insert_resource(self.game.clone());
        simulation.world.insert_resource(MatchSeed(self.seed));
        simulation.world.insert_resource(PlayerChoices(self.choices.clone()));
        simulation.start_match().map(|()| simulation)
    }

    fn lock(&self) -> MutexGuard<'_, Option<Simulation>> {
        self.simulation.lock().expect("panics are caught while it is held")
    }

    /// A simulation that fails is dropped, and the next call makes another.
    pub(crate) fn with_simulation<T>(
        &self,
        work: impl FnOnce(&mut Simulation) -> Result<T, String>,
    ) -> Result<T, String> {
        let kept = self.lock().take();
        let mut simulation = kept.map_or_else(|| self.new_simulation(|_| {}), Ok)?;
        let result = catch_panic(|| work(&mut simulation))?;
        *self.lock() = Some(simulation);
        Ok(result)
    }

    fn step(
        &self,
        state: &Snapshot<G>,
        step: impl FnOnce(&mut Simulation) -> Result<(), String>,
    ) -> Snapshot<G> {
        let next = self.with_simulation(|simulation| {
            simulation.load(&state.0, None)?;
            step(simulation).map(|()| simulation.state().clone())
        });
        Snapshot::of(
            next.unwrap_or_else(|cause| state.0.ended(Outcome::Abandoned, Some(cause)).into()),
        )
    }
}

impl<G: BevyGame> Game for Setup<G> {
    const NAME: &'static str = G::NAME;
    const VERSION: u16 = G::VERSION;
    const RESIGN: Self::Input = <G::Config as Config>::RESIGN;

    type State = Snapshot<G>;
    type Input = <G::Config as Config>::Bytes;

    /// In a new world, which gets the cosmetic resources that are on loan now.
    fn start(&self) -> Snapshot<G> {
        *self.lock() = None;
        let first = self.with_simulation(|simulation| Ok(simulation.state().clone()));
        Snapshot::of(first.unwrap_or_else(|cause| WorldState::failed_start(cause).into()))
    }

    fn advance(&self, state: &Snapshot<G>, inputs: [Self::Input; 2]) -> Snapshot<G> {
        let outcome = match inputs.map(|input| input == Self::RESIGN) {
            _ if self.outcome(state).is_some() => return state.clone(),
            [false, false] => {
                let inputs = PlayerInputs::<G::Config>::from_bytes(inputs);
                return self.step(state, |simulation| simulation.advance::<G>(inputs));
            }
            [true, true] => Outcome::Abandoned,
            [host_resigns, _] => Outcome::Forfeit { winner: host_resigns.into() },
        };
        Snapshot::of(state.0.ended(outcome, None).into())
    }

    fn outcome(&self, state: &Snapshot<G>) -> Option<Outcome> {
        state.0.header.outcome
    }

    /// Nobody can tell which values a system will panic on, so that is left to [`failure`](Self::failure).
    fn validate(&self, state: &Snapshot<G>) -> Result<(), String> {
        self.with_simulation(|simulation| simulation.registry.check(&state.0))
    }

    fn failure(&self, state: &Snapshot<G>) -> Option<String> {
        state.0.failure.clone()
    }

    fn frames_played(&self, state: &Snapshot<G>) -> Option<u32> {
        Some(state.frame())
    }

    fn read_setup(_version: u16, bytes: &[u8]) -> Result<Self, String> {
        let setup: Self = slipframe_rollback::decode(bytes)?;
        setup.game.check().map(|()| setup)
    }

    fn for_match(&self, terms: &MatchTerms) -> Result<Self, String> {
        Ok(self.clone().with_seed(terms.seed).with_choices(terms.choices.clone()))
    }
}

impl<G> Snapshot<G> {
    pub(crate) fn of(state: Arc<WorldState>) -> Self {
        Self(state, PhantomData)
    }

    /// How many frames have been played.
    pub fn frame(&self) -> u32 {
        self.0.header.frame
    }
}

impl<G> Clone for Snapshot<G> {
    fn clone(&self) -> Self {
        Self::of(self.0.clone())
    }
}

impl<G> StateBytes for Snapshot<G> {
    fn state_bytes(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.0.bytes)
    }

    fn from_state_bytes(bytes: &[u8]) -> Option<Self> {
        WorldState::from_bytes(bytes).map(|state| Self::of(state.into()))
    }
}

/// For a report: every entity's components and every resource, by name.
impl<G: BevyGame> Serialize for Snapshot<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tree = catch_panic(|| Ok(add_rules::<G>(&mut bare_app()).describe(&self.0)));
        tree.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}
