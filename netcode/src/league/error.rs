//! Why an errand failed.

/// Why an errand failed. Each message is for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LeagueError {
    #[error(
        "{server} is not a league, so it has no ratings or boards. Its operator can run slipframe-league in place of slipframe-signaling."
    )]
    NotALeague { server: String },
    #[error("The league at {server} cannot be reached: {cause}.")]
    Unreachable { server: String, cause: String },
    #[error("The versions differ: this game has {ours}, and the league has {theirs}.")]
    VersionsDiffer { ours: String, theirs: String },
    #[error("{0}")]
    Unexpected(super::UnexpectedLeague),
    #[error("The league's key cannot be checked: {0}.")]
    KnownLeagues(String),
    #[error("The league refused: {0}.")]
    Refused(String),
    #[error("The league has not stored it yet: {0}.")]
    NotYetStored(String),
    #[error("The league sent something that makes no sense: {0}.")]
    Nonsense(String),
}

impl LeagueError {
    pub(crate) fn out_of_turn() -> Self {
        Self::Nonsense("an answer to another question".to_owned())
    }
}
