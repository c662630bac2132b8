//! Messages that the rules write for the player's world, which gets each of them once.

use bevy::prelude::*;
use slipframe_rollback::MAX_ROLLBACK;
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A state keeps the effects of this many frames, so that the newest covers any rollback.
pub(crate) const FRAMES_KEPT: u32 = MAX_ROLLBACK as u32 + 4;
/// A rollback that moves an effect no further than this has not made a new one.
const MAX_SHIFT: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    Predicted,
    Confirmed,
}

trait AnyMessage: Any + Send + Sync {
    fn write_to(&self, world: &mut World);
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<M: Message + Clone + PartialEq> AnyMessage for M {
    fn write_to(&self, world: &mut World) {
        world.write_message(self.clone());
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

#[derive(Clone)]
struct Effect {
    /// Its place among the registered kinds.
    kind: usize,
    timing: Timing,
    message: Arc<dyn AnyMessage>,
}

pub(crate) struct EffectKind {
    timing: Timing,
    written: fn(&World) -> Vec<Arc<dyn AnyMessage>>,
}

impl EffectKind {
    pub fn of<M: Message + Clone + PartialEq>(timing: Timing) -> Self {
        let written = |world: &World| {
            let messages = world.resource::<Messages<M>>().iter_current_update_messages();
            messages.map(|it| Arc::new(it.clone()) as Arc<dyn AnyMessage>).collect()
        };
        Self { timing, written }
    }
}

/// By frame, for the last frames that had any.
#[derive(Clone, Default)]
pub(crate) struct RecentEffects(Vec<(u32, Arc<[Effect]>)>);

impl RecentEffects {
    /// With those that `world` has written on `frame`.
    pub fn and_frame(&self, frame: u32, world: &World, kinds: &[EffectKind]) -> Self {
        let mut effects = Vec::new();
        for (kind, &EffectKind { timing, written }) in kinds.iter().enumerate() {
            effects.extend(written(world).into_iter().map(|message| Effect {
                kind,
                timing,
                message,
            }));
        }
        let earlier = self.0.iter().filter(|(at, _)| at + FRAMES_KEPT > frame).cloned();
        Self(earlier.chain((!effects.is_empty()).then(|| (frame, effects.into()))).collect())
    }
}

/// Plays one match's effects.
#[derive(Default)]
pub(crate) struct EffectPlayer {
    first_unconfirmed: u32,
    /// The unconfirmed frames, as they were last predicted.
    predicted: BTreeMap<u32, Arc<[Effect]>>,
    /// Played, and then taken back by a rollback.
    withdrawn: Vec<(u32, Effect)>,
}

impl EffectPlayer {
    pub fn after(frame: u32) -> Self {
        Self { first_unconfirmed: frame + 1, ..default() }
    }

    /// Plays the predicted effects up to `frame` that have not been played.
    pub fn predict(&mut self, world: &mut World, frame: u32, recent: &RecentEffects) {
        let frames = self.first_unconfirmed.max((frame + 1).saturating_sub(FRAMES_KEPT))..=frame;
        let is_unchanged = |at: u32, played: &Arc<[Effect]>| {
            recent.0.iter().any(|(frame, effects)| *frame == at && Arc::ptr_eq(effects, played))
        };
        let changed = |at: &u32, played: &mut _| frames.contains(at) && !is_unchanged(*at, played);
        let mut taken_back = Vec::new();
        for (at, played) in self.predicted.extract_if(.., changed) {
            taken_back.extend(with_timing(&played, Timing::Predicted).map(|it| (at, it.clone())));
        }
        let mut unplayed = Vec::new();
        for (at, effects) in recent.0.iter().filter(|(at, _)| frames.contains(at)) {
            if self.predicted.insert(*at, effects.clone()).is_none() {
                unplayed.extend(with_timing(effects, Timing::Predicted).map(|it| (*at, it)));
            }
        }
        // The best likeness first. Only within one rollback can another value be the same effect, as a
        // new frame's is no correction.
        let is_equal = |old: &Effect, new: &Effect| old.message.equals(&*new.message);
        cancel_pairs(&mut unplayed, &mut taken_back, 0, is_equal);
        cancel_pairs(&mut unplayed, &mut taken_back, MAX_SHIFT, is_equal);
        cancel_pairs(&mut unplayed, &mut self.withdrawn, MAX_SHIFT, is_equal);
        for max_shift in [0, MAX_SHIFT] {
            cancel_pairs(&mut unplayed, &mut taken_back, max_shift, |_, _| true);
        }
        self.withdrawn.append(&mut taken_back);
        unplayed.iter().for_each(|(_, effect)| effect.message.write_to(world));
    }

    /// Plays all that is left of the frames up to `frame`, which will not change again.
    pub fn confirm(&mut self, world: &mut World, frame: u32, recent: &RecentEffects) {
        self.predict(world, frame, recent);
        for (_, effects) in recent.0.iter().filter(|(at, _)| *at >= self.first_unconfirmed) {
            with_timing(effects, Timing::Confirmed).for_each(|it| it.message.write_to(world));
        }
        self.first_unconfirmed = self.first_unconfirmed.max(frame + 1);
        self.predicted = self.predicted.split_off(&self.first_unconfirmed);
        self.withdrawn.retain(|(at, _)| at + MAX_SHIFT > frame);
    }
}

/// Drops each unplayed effect together with a played one that stands for it.
fn cancel_pairs(
    unplayed: &mut Vec<(u32, &Effect)>,
    played: &mut Vec<(u32, Effect)>,
    max_shift: u32,
    are_alike: impl Fn(&Effect, &Effect) -> bool,
) {
    unplayed.retain(|(at, new)| {
        let twin = played.iter().position(|(played_at, old)| {
            played_at.abs_diff(*at) <= max_shift && old.kind == new.kind && are_alike(old, new)
        });
        twin.map(|index| played.swap_remove(index)).is_none()
    });
}

fn with_timing(effects: &[Effect], timing: Timing) -> impl Iterator<Item = &Effect> {
    effects.iter().filter(move |effect| effect.timing == timing)
}
