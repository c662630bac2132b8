//! The ways by which two players can reach each other.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// The way that the players' datagrams take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Path {
    /// Straight from one to the other.
    #[default]
    Direct,
    /// Through a TURN relay.
    Turn,
    /// Through the signaling server, by UDP or else its WebSocket.
    Server,
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Direct => "direct",
            Self::Turn => "turn",
            Self::Server => "server",
        })
    }
}

/// The paths that a player or spectator allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PathChoice {
    /// To a rival in a room, WebRTC while it works and otherwise the server. In quick match, and
    /// between a host and its spectators, only the server, so that no stranger learns an address.
    #[default]
    Auto,
    /// Only WebRTC, which includes TURN. It shows this machine's address to strangers too. A host
    /// still relays to spectators who hide theirs.
    Direct,
    /// Only the server, so that nobody else learns this machine's address.
    Server,
}

impl FromStr for PathChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "direct" => Ok(Self::Direct),
            "server" => Ok(Self::Server),
            _ => Err("there is no such path: use auto, direct or server".to_owned()),
        }
    }
}
