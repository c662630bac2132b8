//! Shows a match in the player's world.

use crate::effects::{EffectPlayer, FRAMES_KEPT};
use crate::game::BevyGame;
use crate::lending::while_lending;
use crate::panics::{ViewPanic, catch_panic};
use crate::schedules::{ConfirmedFrameCount, set_frame};
use crate::setup::{Setup, Snapshot};
use crate::simulation::Simulation;
use crate::world::{Owner, Registry, RollbackOrdered, WorldState, restore};
use bevy::prelude::*;
use std::sync::Arc;

/// What there is to show after a tick.
pub(crate) struct Moment<G: BevyGame> {
    /// Changes with each match.
    pub match_number: u32,
    pub setup: Setup<G>,
    pub newest: Snapshot<G>,
    /// Since the last tick, oldest first. Some may be left out, up to [`FRAMES_KEPT`] in a row.
    pub confirmed: Vec<Snapshot<G>>,
    /// Whether the frames before the newest were passed over, and so play no effects.
    pub is_jump: bool,
}

struct Shown<G: BevyGame> {
    /// The session's id, and the match's number in it.
    key: (u64, u32),
    state: Snapshot<G>,
}

#[derive(Resource)]
pub(crate) struct View<G: BevyGame> {
    pub registry: Arc<Registry>,
    shown: Option<Shown<G>>,
    effects: EffectPlayer,
    /// What the world had for the game's options before the first match.
    own_options: Option<G>,
}

impl<G: BevyGame> View<G> {
    pub fn new(registry: Arc<Registry>) -> Self {
        Self { registry, shown: None, effects: default(), own_options: None }
    }

    pub fn show(
        &mut self,
        world: &mut World,
        session: u64,
        moment: Moment<G>,
    ) -> Result<(), String> {
        let Moment { match_number, setup, newest, confirmed, is_jump } = moment;
        let (key, frame) = ((session, match_number), newest.frame());
        let before = self.shown.replace(Shown { key, state: newest.clone() });
        if before.is_none() {
            warn_of_misplaced_entities(world, &setup);
            self.own_options = world.get_resource().cloned();
        }
        let before = before.filter(|shown| shown.key == key).map(|shown| shown.state);
        if before.is_none() {
            world.insert_resource(setup.game().clone());
            world.insert_resource(ConfirmedFrameCount(0));
            self.effects = default();
        }
        let frames_passed = frame.saturating_sub(before.as_ref().map_or(0, Snapshot::frame));
        if is_jump || (frames_passed >= FRAMES_KEPT && confirmed.len() <= 1) {
            self.effects = EffectPlayer::after(frame);
        }
        // The newest first, so that an effect which a rollback has moved is known for the same.
        self.effects.predict(world, frame, &newest.0.effects);
        for state in &confirmed {
            self.effects.confirm(world, state.frame(), &state.0.effects);
            world.insert_resource(ConfirmedFrameCount(state.frame() as i32));
        }
        if before.is_some_and(|before| Arc::ptr_eq(&before.0, &newest.0)) {
            return Ok(());
        }
        self.copy_into(world, &newest.0)
    }

    /// Puts the world back as it was before any match, so that its systems stop panicking.
    pub fn clear(&mut self, world: &mut World) {
        world.remove_resource::<ViewPanic>();
        world.remove_resource::<G>();
        self.own_options.iter().for_each(|own| world.insert_resource(own.clone()));
        self.shown = None;
        let state = while_lending(world, &self.registry.cosmetic_resources, |_| {
            Simulation::after_startup::<G>(|_| {})?.state_before_match()
        });
        if let Err(cause) = state.and_then(|state| catch_panic(|| self.copy_into(world, &state))) {
            error!("The match cannot be taken off the screen: {cause}.");
        }
    }

    fn copy_into(&self, world: &mut World, state: &WorldState) -> Result<(), String> {
        // A match that could not be set up has nothing to show.
        if state.header.has_failed && state.header.frame == 0 {
            return Ok(());
        }
        set_frame(world, state.header.frame);
        restore(world, &self.registry, state, Owner::Player)
    }
}

/// The first state replaces the rollback entities that this world has spawned for itself.
fn warn_of_misplaced_entities<G: BevyGame>(world: &World, setup: &Setup<G>) {
    let own = world.resource::<RollbackOrdered>().spawned_count();
    if setup.with_simulation(|it| Ok(it.startup_entities)).is_ok_and(|the_rules| own > the_rules) {
        error!(
            "Entities with `Rollback` were spawned outside `BevyGame::build`, so they are no part of \
             the match. Spawn them from its `Startup` or `MatchStart`."
        );
    }
}
