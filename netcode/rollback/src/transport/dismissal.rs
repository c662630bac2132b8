//! Why a host sends a spectator away.

use crate::encoding::plain_text;
use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message, shown_as_message};

const MAX_CAUSE_CHARS: usize = 180;

/// Why a host sends a spectator away. A transport may carry it to them, for their
/// [`ConnectError::Dismissed`](crate::ConnectError::Dismissed).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Dismissal {
    TurnedOff,
    Full,
    NoPath,
    TooSlow,
    NoRoom,
    FellBehind,
    Nonsense,
    /// With what the spectator sent, in the host's words.
    Misbehaved(String),
    /// One from a later release.
    #[serde(other)]
    Unknown,
}

impl Dismissal {
    /// What to tell the spectator.
    pub fn message(&self) -> Message {
        match self {
            Self::TurnedOff => {
                message!("dismissal-turned-off", "spectating is turned off in this room")
            }
            Self::Full => message!("dismissal-full", "the room already has eight spectators"),
            Self::NoPath => message!(
                "dismissal-no-path",
                "the host hides its address from spectators, so watch through a server that \
                relays, or have the host choose the direct path too"
            ),
            Self::TooSlow => {
                message!("dismissal-too-slow", "this spectator did not keep up for 10 seconds")
            }
            Self::NoRoom => message!(
                "dismissal-no-room",
                "the players' connection has no room for this spectator"
            ),
            Self::FellBehind => {
                message!("dismissal-fell-behind", "this spectator fell more than a match behind")
            }
            Self::Nonsense => {
                message!("dismissal-nonsense", "this spectator sent something that makes no sense")
            }
            Self::Misbehaved(cause) => message!(
                "dismissal-misbehaved",
                "this spectator sent {cause}",
                cause = Message::quoting(plain_text(cause, MAX_CAUSE_CHARS))
            ),
            Self::Unknown => message!("dismissal-unknown", "this release does not know its reason"),
        }
    }
}

shown_as_message!(Dismissal);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_hosts_reason_can_be_shown() {
        let read = |json| serde_json::from_str::<Dismissal>(json).unwrap();
        assert_eq!(read(r#""TooSlow""#), Dismissal::TooSlow);
        assert_eq!(read(r#""OfALaterRelease""#), Dismissal::Unknown);
        let escape = read(r#"{"Misbehaved":"\u001b[2J"}"#);
        assert_eq!(escape.to_string(), "this spectator sent \u{fffd}[2J");
    }
}
