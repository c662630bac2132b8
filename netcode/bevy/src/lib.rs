//! Slipframe's netcode for a game that was written for bevy_ggrs. The repository's `docs/bevy.md` is the guide.
//!
//! A [`BevyGame`]'s rules run in a world of their own, which has no window. [`SlipframePlugin`]
//! copies the newest frame into your world, where the other systems draw it. A [`Session`] says where
//! the frames come from, and [`synctest`] proves the rules fit for it.
//!
//! ```
//! use bevy::prelude::*;
//! use serde::{Deserialize, Serialize};
//! use slipframe_bevy::prelude::*;
//!
//! #[derive(Component, Clone, Copy, Serialize, Deserialize)]
//! #[require(Rollback)]
//! struct Runner {
//!     seat: usize,
//!     steps: u32,
//! }
//!
//! fn run(mut runners: Query<&mut Runner>, inputs: Res<PlayerInputs<GgrsConfig<bool>>>) {
//!     for mut runner in &mut runners {
//!         runner.steps += u32::from(inputs[runner.seat].0);
//!     }
//! }
//!
//! #[derive(Resource, Clone, Serialize, Deserialize)]
//! struct Sprint;
//!
//! impl BevyGame for Sprint {
//!     const NAME: &'static str = "Sprint";
//!     const VERSION: u16 = 1;
//!     type Config = GgrsConfig<bool>;
//!
//!     fn build(app: &mut App) {
//!         app.rollback_component_with_copy::<Runner>().add_systems(GgrsSchedule, run);
//!         app.add_systems(Startup, |mut commands: Commands| {
//!             commands.spawn_batch([0, 1].map(|seat| Runner { seat, steps: 0 }));
//!         });
//!     }
//!
//!     fn outcome(world: &mut World) -> Option<Outcome> {
//!         let mut runners = world.query::<&Runner>();
//!         let home: Vec<_> = runners.iter(world).filter(|it| it.steps == 50).collect();
//!         match home[..] {
//!             [] => None,
//!             [first] => Some(Outcome::Finished { winner: Some(first.seat) }),
//!             _ => Some(Outcome::Finished { winner: None }),
//!         }
//!     }
//! }
//!
//! let passed = synctest(Sprint, 300, |frame, _| [true, frame % 2 == 0])?;
//! assert_eq!(passed.outcome, Some(Outcome::Finished { winner: Some(0) }));
//! # Ok::<(), slipframe_bevy::SyncTestError>(())
//! ```

mod effects;
mod game;
mod inputs;
mod lending;
mod panics;
mod plugin;
mod registration;
mod schedules;
mod session;
mod setup;
mod simulation;
#[cfg(feature = "online")]
mod start;
mod synctest;
mod view;
mod world;

pub use game::BevyGame;
pub use inputs::{Config, GgrsConfig, InputOf, LocalInputs, LocalPlayers, PlayerInputs};
pub use plugin::SlipframePlugin;
pub use registration::{RollbackApp, Saved, checksum_hasher};
pub use schedules::{
    ConfirmedFrameCount, GgrsSchedule, GgrsTime, MatchSeed, MatchStart, PlayerChoices, ReadInputs,
    RollbackFrameCount, RunGgrsSystems,
};
pub use session::{MatchEnded, ReplayPlayer, Session};
pub use setup::{Setup, Snapshot};
pub use slipframe_rollback::{self as rollback, ggrs};
#[cfg(feature = "online")]
pub use start::{Start, default_settings};
pub use synctest::{Cause, SyncTestError, SyncTestPass, synctest};
pub use world::{Rollback, RollbackDespawnCommandExtension, RollbackId, RollbackOrdered};

/// What most games use.
pub mod prelude {
    pub use crate::rollback::{Outcome, Peer, PeerSettings, Phase, Recording};
    pub use crate::{
        BevyGame, GgrsConfig, GgrsSchedule, GgrsTime, LocalInputs, LocalPlayers, MatchEnded,
        MatchSeed, MatchStart, PlayerChoices, PlayerInputs, ReadInputs, Rollback, RollbackApp,
        RollbackDespawnCommandExtension, RollbackFrameCount, RollbackId, RollbackOrdered, Session,
        Setup, SlipframePlugin, checksum_hasher, synctest,
    };
}
