//! When a game's systems run, and what they can know of the match.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use slipframe_rollback::FRAMES_PER_SECOND;
use std::time::Duration;

/// One frame of the rules. Systems that use the same data must have an order.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct GgrsSchedule;

/// Sets a match up, after `Startup`. It can read the game's options, [`MatchSeed`] and [`PlayerChoices`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct MatchStart;

/// Runs in your world once for each frame that is played, and inserts [`LocalInputs`](crate::LocalInputs).
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadInputs;

/// In `PreUpdate`: plays the frames that are due, and shows the newest.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct RunGgrsSystems;

/// The number of the frame that is being played or shown. The first is 1.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RollbackFrameCount(pub i32);

/// The newest frame that no rollback can change. The rules cannot read it, as each peer has its own.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConfirmedFrameCount(pub i32);

/// For the rules: a random number for this match, which neither player could pick.
#[derive(Resource, Clone, Copy, Debug)]
pub struct MatchSeed(pub u64);

/// For the rules: what each seat gave to [`Peer::set_choice`](slipframe_rollback::Peer::set_choice).
/// The other player's can be any bytes.
#[derive(Resource, Clone, Debug)]
pub struct PlayerChoices(pub [Vec<u8>; 2]);

/// `Time<GgrsTime>` is the match's clock. For the rules, so is plain `Time`.
#[derive(Clone, Copy, Debug, Default)]
pub struct GgrsTime;

/// Time follows from the frame's number, so no snapshot needs to hold it.
pub(crate) fn set_frame(world: &mut World, frame: u32) -> Time<GgrsTime> {
    let elapsed = |frame: u32| Duration::from_secs(frame.into()) / FRAMES_PER_SECOND;
    let mut time = Time::new_with(GgrsTime);
    time.advance_to(elapsed(frame.saturating_sub(1)));
    time.advance_to(elapsed(frame));
    world.insert_resource(time);
    world.insert_resource(RollbackFrameCount(frame as i32));
    time
}
