//! All that the plugin knows of a game.

use crate::inputs::Config;
use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use slipframe_rollback::Outcome;

/// A game for two players, in seats 0 and 1, at 60 frames a second.
///
/// The value holds a match's options, if there are any. The host's go to the guest and into replays.
/// They are a resource from [`MatchStart`](crate::MatchStart) on.
pub trait BevyGame: Resource + Clone + Serialize + DeserializeOwned {
    /// Tells this game's peers and replays from those of other games.
    const NAME: &'static str;
    /// Must go up whenever the same inputs would give another state, or what is registered changes.
    const VERSION: u16;

    /// A [`GgrsConfig`](crate::GgrsConfig).
    type Config: Config;

    /// Adds the rules: what is registered, its first values, and the systems that change it.
    ///
    /// It is called on your app, and on an empty one for each world that runs the rules. Those run
    /// only `Startup` with its neighbours, `MatchStart` and `GgrsSchedule`.
    fn build(app: &mut App);

    /// Refuses, with the reason, options that are out of range. The host's and a file's can be any
    /// value of the type.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// How the match ended, once it has. It is asked after each frame. A game with no end is played
    /// until somebody leaves.
    fn outcome(_world: &mut World) -> Option<Outcome> {
        None
    }
}
