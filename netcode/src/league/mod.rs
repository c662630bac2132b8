//! A player's side of a Slipframe league.
//!
//! Every errand is one WebSocket: `login` proves the [`PlayerKey`], `socket` carries the
//! [`protocol`], and `connection` keeps that on a thread.

mod connection;
mod error;
mod key;
pub mod login;
pub mod protocol;
mod requests;
mod socket;
mod trial_stream;
mod watching;

pub(crate) use connection::Connection;
pub use error::LeagueError;
pub use key::{KeyError, PlayerKey};
pub use requests::{League, fetch_board, fetch_replay, fetch_track, fetch_tracks};
pub use socket::Socket;
pub use trial_stream::TrialStream;
pub use watching::watch;
