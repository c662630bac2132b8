//! Why an errand failed.

use slipframe_message::{Message, message, shown_as_message};

/// Why an errand failed. Each message is for the player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LeagueError {
    NotALeague { server: String },
    Unreachable { server: String, cause: Message },
    VersionsDiffer { ours: Message, theirs: Message },
    Unexpected(super::UnexpectedLeague),
    KnownLeagues(Message),
    Refused(Message),
    NotYetStored(Message),
    Nonsense(Message),
}

impl LeagueError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::NotALeague { server } => message!(
                "league-not-a-league",
                "{server} is not a league, so it has no ratings or boards. Its operator can run \
                slipframe-league in place of slipframe-signaling.",
                server
            ),
            Self::Unreachable { server, cause } => message!(
                "league-unreachable",
                "The league at {server} cannot be reached: {cause}.",
                server,
                cause
            ),
            Self::VersionsDiffer { ours, theirs } => message!(
                "league-versions-differ",
                "The versions differ: this game has {ours}, and the league has {theirs}.",
                ours,
                theirs
            ),
            Self::Unexpected(league) => league.message(),
            Self::KnownLeagues(cause) => message!(
                "league-known-leagues",
                "The league's key cannot be checked: {cause}.",
                cause
            ),
            Self::Refused(cause) => {
                message!("league-refused", "The league refused: {cause}.", cause)
            }
            Self::NotYetStored(cause) => message!(
                "league-not-yet-stored",
                "The league has not stored it yet: {cause}.",
                cause
            ),
            Self::Nonsense(cause) => message!(
                "league-nonsense",
                "The league sent something that makes no sense: {cause}.",
                cause
            ),
        }
    }

    /// A cause of [`Unreachable`](Self::Unreachable).
    pub(crate) fn gone_silent() -> Message {
        message!("league-gone-silent", "it has gone silent")
    }

    pub(crate) fn out_of_turn() -> Self {
        Self::Nonsense(message!("league-out-of-turn", "an answer to another question"))
    }
}

shown_as_message!(LeagueError);

impl std::error::Error for LeagueError {}
