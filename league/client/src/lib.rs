//! A player's side of a Slipframe league, for the game and the lab.
//!
//! Every errand is one WebSocket: `login` proves the [`PlayerKey`], `socket` carries the
//! [`protocol`], and `connection` keeps that on a thread. This crate is not a stable interface.

mod connection;
mod error;
mod key;
mod league;
pub mod login;
pub mod protocol;
mod ranked_peer;
mod socket;
mod trial_stream;
mod watching;

pub use error::LeagueError;
pub use key::{KeyError, PlayerKey};
pub use league::{League, fetch_board, fetch_replay, fetch_track, fetch_tracks};
pub use ranked_peer::RankedPeer;
pub use socket::Socket;
pub use trial_stream::TrialStream;
pub use watching::watch;
