//! Two-player rollback netcode for any deterministic [`Game`].
//!
//! A [`Peer`] takes two players from a room code, or any [`transport`], to a [`MatchResult`].
//! [`synctest`] proves a game fit for that, and a [`Replay`] plays a match again.
//! The repository's `docs/your-own-game.md` is the guide.
//!
//! Each layer uses only those below it:
//!
//! | layer | job |
//! | --- | --- |
//! | `peer` | what a program holds and ticks; it joins the protocol to a transport and a disk |
//! | `refereed` | a match whose inputs go through a referee, and that referee |
//! | `peered`, `spectate` | greeting, lobby, matches and farewell; a replay streamed as it grows |
//! | `timeline` | inputs, prediction by ggrs, checksums, pacing, repair and endings |
//! | `link` | compact datagrams, at a rate that the path can bear |
//! | `transport`, `storage` | the only sockets, and the only writing of files |
//! | `replay` | confirmed inputs as bytes, and the referee that checks them |
//! | `game` | the trait |

#![cfg_attr(target_os = "unknown", allow(dead_code, unused_imports, reason = "it has no sessions"))]

mod encoding;
mod game;
mod local;
mod path;
mod replay;
mod replay_command;
mod storage;

pub use encoding::{decode, encode};
pub use game::{FRAMES_PER_SECOND, Game, MatchTerms, Outcome};
pub use local::LocalMatch;
pub use path::{Path, PathChoice};
pub use replay::{
    FieldDifference, MatchId, MatchResult, NetStats, Replay, ReplayDifference, ReplayError,
    ReplayInfo, SeekableReplay, StateDifference,
};
pub use replay_command::replay_command;
pub use storage::Recording;

#[cfg(not(target_os = "unknown"))]
mod allowance;
#[cfg(not(target_os = "unknown"))]
mod error;
#[cfg(not(target_os = "unknown"))]
mod game_checks;
#[cfg(not(target_os = "unknown"))]
mod link;
#[cfg(not(target_os = "unknown"))]
mod peer;
#[cfg(not(target_os = "unknown"))]
mod peered;
#[cfg(not(target_os = "unknown"))]
mod phase;
#[cfg(not(target_os = "unknown"))]
mod player_token;
#[cfg(not(target_os = "unknown"))]
#[doc(hidden)]
pub mod refereed;
#[cfg(not(target_os = "unknown"))]
mod settings;
#[cfg(not(target_os = "unknown"))]
mod spectate;
#[cfg(not(target_os = "unknown"))]
mod synctest;
#[cfg(not(target_os = "unknown"))]
mod timeline;
#[cfg(not(target_os = "unknown"))]
pub mod transport;

#[cfg(not(target_os = "unknown"))]
pub use {
    error::{ConnectError, SendError},
    game_checks::MAX_INPUT_BYTES,
    ggrs,
    link::Conditions,
    peer::Peer,
    peered::{LobbyView, MAX_CHOICE_BYTES, MAX_GAME_MESSAGE_BYTES},
    phase::Phase,
    player_token::{GuestId, PlayerToken},
    settings::PeerSettings,
    spectate::{Playback, Spectator, WatchStats},
    synctest::{SyncTestError, synctest},
    timeline::{
        ConfirmedFrame, Driver, GgrsConfig, InputDelay, MAX_INPUT_DELAY, MAX_ROLLBACK, MatchView,
        PlainDriver,
    },
};

#[cfg(feature = "webrtc")]
mod meeting;
#[cfg(feature = "webrtc")]
pub use {
    meeting::{Meeting, spectator_transport},
    slipframe_signaling::RoomCode,
    transport::server_address::ServerAddress,
};

#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(test)]
mod simulation;
#[cfg(any(test, fuzzing))]
mod testing;
