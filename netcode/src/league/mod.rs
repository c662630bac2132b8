//! A player's side of a Slipframe league.
//!
//! Every errand is one sealed WebSocket: [`KnownLeagues`] judges the league's key, `login` proves the
//! [`PlayerKey`], `socket` carries the [`protocol`], and `connection` keeps that on a thread.

mod connection;
mod error;
mod key;
mod known_leagues;
pub mod login;
pub mod protocol;
mod requests;
mod socket;
mod trial_stream;
mod watching;

pub use connection::{Connection, FarEnd};
pub use error::LeagueError;
pub use key::{KeyError, PlayerKey};
pub use known_leagues::{Doubt, KnownLeagues, UnexpectedLeague};
pub use requests::League;
pub use socket::Socket;
pub use trial_stream::TrialStream;
pub use watching::watch;
