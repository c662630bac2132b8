//! Introduces two players to each other, and carries their packets when they have no better path.
//!
//! The server has two-seat rooms on the matchbox protocol, a relay, spectators, quick match, STUN,
//! and credentials for TURN. It knows nothing of racing. Without the default feature `server` the
//! crate is only what a client needs: [`protocol`], [`seal`] and [`RoomCode`].

mod limit;
mod path_health;
pub mod protocol;
mod room_code;
pub mod seal;
#[cfg(feature = "server")]
mod server;

#[doc(hidden)]
pub use path_health::PathHealth;
pub use room_code::{RoomCode, RoomCodeError};
#[cfg(feature = "server")]
pub use server::Server;
#[cfg(all(fuzzing, feature = "server"))]
pub use server::invariants;
#[cfg(feature = "server")]
#[doc(hidden)]
pub use server::{ClientUdp, ServerFlags, Site, SiteSocket, Source, run_command};

/// The port for both rooms (TCP) and their datagrams and STUN (UDP), unless another is given.
pub const DEFAULT_PORT: u16 = 3536;
