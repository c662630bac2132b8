//! Slipframe's race on [`slipframe_rollback`]: the flags and reports that its programs share, and
//! the library's items under the names that a racer gives them.
//!
//! Another game needs only that library: see `docs/your-own-game.md`.

pub mod racing;

pub use slipframe_rollback::{
    FRAMES_PER_SECOND, FieldDifference, Game, LocalMatch as LocalRace, MatchId as RaceId,
    MatchResult as RaceResult, NetStats, Outcome, Path, PathChoice, Recording, Replay,
    ReplayDifference, ReplayError, StateDifference, Timeline,
};

#[cfg(feature = "online")]
mod flags;

#[cfg(feature = "online")]
pub use flags::{FlagError, PlayerFlags, RecordFlags};
#[cfg(feature = "online")]
pub use slipframe_rollback::{
    Conditions, ConnectError, Driver, GgrsConfig, GuestId, InputDelay, LobbyView, MAX_INPUT_DELAY,
    MAX_ROLLBACK, MatchView as RaceView, Meeting, Peer, PeerSettings, Phase, PlainDriver, Playback,
    PlayerToken, RoomCode, ServerAddress, Spectator, SyncTestError, WatchStats, ggrs, synctest,
    transport::Transfer,
};
