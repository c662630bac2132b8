//! Two-player rollback netcode over WebRTC, for any [`Game`].
//!
//! A [`Peer`] takes two players from a room code to a [`RaceResult`]. The way there:
//!
//! | module | job |
//! | --- | --- |
//! | `connect` | signaling and WebRTC, and new connections after an outage |
//! | `lobby` | versions, track, options, input delay, ready |
//! | `link` | compact datagrams, at a rate that the path can bear |
//! | `race` | ggrs, pacing, checksums and the repair of desyncs |
//! | `replay` | confirmed inputs on disk, and the referee that checks them |
//! | `spectate` | that same replay, streamed while it is written |
//!
//! Only [`racing`] knows about cars. `docs/your-own-game.md` shows how to bring another game.

mod encoding;
mod game;
mod local;
pub mod racing;
mod replay;
mod result;

pub use game::{FRAMES_PER_SECOND, Game, Outcome};
pub use local::LocalRace;
pub use replay::{
    FieldDifference, Recording, Replay, ReplayDifference, ReplayError, StateDifference, Timeline,
};
pub use result::{NetStats, RaceResult};

#[cfg(feature = "online")]
mod connect;
#[cfg(feature = "online")]
mod driver;
#[cfg(feature = "online")]
mod error;
#[cfg(feature = "online")]
mod flags;
#[cfg(feature = "online")]
mod link;
#[cfg(feature = "online")]
mod lobby;
#[cfg(feature = "online")]
mod pairing;
#[cfg(feature = "online")]
mod peer;
#[cfg(feature = "online")]
mod race;
#[cfg(feature = "online")]
mod settings;
#[cfg(feature = "online")]
mod spectate;
#[cfg(feature = "online")]
mod synctest;
#[cfg(feature = "online")]
mod transport;

#[cfg(feature = "online")]
pub use {
    connect::ServerAddress,
    driver::{Driver, GgrsConfig, PlainDriver},
    error::ConnectError,
    flags::{FlagError, PlayerFlags, RecordFlags},
    ggrs,
    link::Conditions,
    lobby::LobbyView,
    peer::{Meeting, Peer, Phase},
    race::RaceView,
    settings::{InputDelay, MAX_INPUT_DELAY, MAX_ROLLBACK, PeerSettings},
    slipframe_signaling::RoomCode,
    spectate::{Playback, Spectator, WatchStats},
    synctest::{SyncTestError, synctest},
};

#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(test)]
mod simulation;
#[cfg(any(test, fuzzing))]
mod testing;
