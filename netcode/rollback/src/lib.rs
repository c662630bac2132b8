//! Two-player rollback netcode for any deterministic [`Game`].
//!
//! A [`Peer`] takes two players from a room code, or any [`transport`], to a [`MatchResult`].
//! [`synctest`] proves a game fit for that, and a [`Replay`] plays a match again.
//! The repository's `docs/your-own-game.md` is the guide, and `docs/architecture.md` has the layers.
//!
//! # Example
//!
//! A whole game, in which the first to pull 100 times wins. Two peers play it in one process, over
//! a link that is slow and loses packets, and end in the same state.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use slipframe_rollback::{Game, Outcome, Peer, PeerSettings, PlainDriver, synctest};
//! use std::time::{Duration, Instant};
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Tug;
//!
//! const PULL: u8 = 1;
//! const GAVE_UP: i32 = -1;
//!
//! impl Game for Tug {
//!     const NAME: &'static str = "Tug";
//!     const VERSION: u16 = 1;
//!     const RESIGN: u8 = 2;
//!
//!     /// Each player's pulls.
//!     type State = [i32; 2];
//!     type Input = u8;
//!
//!     fn start(&self) -> [i32; 2] {
//!         [0, 0]
//!     }
//!
//!     fn advance(&self, pulls: &[i32; 2], inputs: [u8; 2]) -> [i32; 2] {
//!         [0, 1].map(|seat| match inputs[seat] {
//!             _ if self.outcome(pulls).is_some() => pulls[seat],
//!             Self::RESIGN => GAVE_UP,
//!             input => pulls[seat] + i32::from(input == PULL),
//!         })
//!     }
//!
//!     fn outcome(&self, pulls: &[i32; 2]) -> Option<Outcome> {
//!         Some(match *pulls {
//!             [GAVE_UP, GAVE_UP] => Outcome::Abandoned,
//!             [GAVE_UP, _] => Outcome::Forfeit { winner: 1 },
//!             [_, GAVE_UP] => Outcome::Forfeit { winner: 0 },
//!             [100, 100] => Outcome::Finished { winner: None },
//!             [100, _] => Outcome::Finished { winner: Some(0) },
//!             [_, 100] => Outcome::Finished { winner: Some(1) },
//!             _ => return None,
//!         })
//!     }
//!
//!     fn validate(&self, pulls: &[i32; 2]) -> Result<(), String> {
//!         let is_possible = pulls.iter().all(|count| (GAVE_UP..=100).contains(count));
//!         if is_possible { Ok(()) } else { Err("an impossible count".into()) }
//!     }
//! }
//!
//! synctest(&Tug, 7, 600, |frame, _| [PULL, u8::from(frame % 3 == 0)])?;
//!
//! let mut settings = PeerSettings::default();
//! (settings.conditions.latency_ms, settings.conditions.loss_percent) = (100, 10.0);
//! let mut peers = Peer::pair(Tug, [settings.clone(), settings]);
//! let (mut drivers, mut now) = (<[PlainDriver<Tug>; 2]>::default(), Instant::now());
//! // The guest lets go after 60 pulls, which the host cannot predict.
//! let controls = |_: &Tug, seat: usize, pulls: &[i32; 2]| u8::from(seat == 0 || pulls[1] < 60);
//! for _ in 0..5000 {
//!     now += Duration::from_millis(2);
//!     for (peer, driver) in peers.iter_mut().zip(&mut drivers) {
//!         peer.set_ready(true);
//!         peer.tick(now, driver, controls);
//!     }
//! }
//! let [host, guest] = peers.map(|mut peer| peer.take_result().unwrap());
//! assert_eq!(host.outcome, Outcome::Finished { winner: Some(0) });
//! assert_eq!(host.state, guest.state);
//! # Ok::<(), slipframe_rollback::SyncTestError>(())
//! ```

#![cfg_attr(target_os = "unknown", allow(dead_code, unused_imports, reason = "it has no sessions"))]

mod encoding;
mod game;
mod inspection;
mod local;
mod network_record;
mod path;
mod player_name;
mod replay;
mod replay_command;
mod state_bytes;
mod storage;

pub use encoding::{decode, encode};
pub use game::{FRAMES_PER_SECOND, Game, MatchTerms, Outcome};
pub use inspection::{Incident, IncidentKind, Inspection, InspectionError};
pub use local::LocalMatch;
pub use path::{Path, PathChoice};
pub use player_name::{MAX_NAME_LETTERS, first_letters};
pub use replay::{
    FieldDifference, MatchId, MatchResult, NetStats, Opening, Replay, ReplayDifference,
    ReplayError, ReplayInfo, SeekableReplay, StateDifference,
};
pub use replay_command::replay_command;
pub use slipframe_message::{Message, Value};
pub use state_bytes::StateBytes;
pub use storage::Recording;

#[cfg(not(target_os = "unknown"))]
mod allowance;
#[cfg(not(target_os = "unknown"))]
mod error;
#[cfg(not(target_os = "unknown"))]
mod game_checks;
#[cfg(not(target_os = "unknown"))]
mod interrupted;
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
mod saving;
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
    interrupted::Interrupted,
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
    slipframe_signaling::seal::Fingerprint,
    transport::invitation::{Invitation, InvitationError},
    transport::server_address::ServerAddress,
};

#[cfg(feature = "host")]
pub mod host;

#[cfg(all(fuzzing, feature = "webrtc"))]
pub mod fuzzing;
#[cfg(test)]
mod simulation;
#[cfg(any(test, all(fuzzing, feature = "webrtc")))]
mod testing;
