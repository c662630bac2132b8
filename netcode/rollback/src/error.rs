//! Why a connection failed or ended.

/// Why a connection failed or ended. Each message names the step and what to try.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ConnectError {
    #[error("This machine has no network. Connect to one, and try again.")]
    NoNetwork,
    #[error(
        "The server {server} is unreachable: {cause}. Check the address, and that the server is running."
    )]
    ServerUnreachable { server: String, cause: String },
    #[error(
        "The server {server} is silent: it did not answer in time. Check the address and port."
    )]
    ServerSilent { server: String },
    #[error(
        "{server} did not answer as a Slipframe signaling server: {cause}. Check the address, and ws:// against wss://."
    )]
    NotOurServer { server: String, cause: String },
    #[error(
        "The certificate of {server} was refused: {cause}. Check the host name and this machine's clock; for a private authority, set SSL_CERT_FILE."
    )]
    Certificate { server: String, cause: String },
    #[error(
        "{server} does not encrypt its connections, so it is not used. It may be a server of an older release, which its operator must upgrade."
    )]
    ServerDoesNotEncrypt { server: String },
    #[error("The host cannot be reached: {cause}.")]
    HostUnreachable { cause: String },
    #[error("The host's game stopped answering. Ask whether their room is still open.")]
    HostSilent,
    #[error("The server closed the connection: {reason}. Try again in a moment.")]
    ServerClosed { reason: String },
    #[error("The room is full: it already has two players. Use another code, or watch.")]
    RoomFull,
    #[error(
        "There is no such room. Check the code, and that your friend is hosting on the same server."
    )]
    NoSuchRoom,
    #[error("The room already has all the spectators that it takes. Try again when one has left.")]
    GalleryFull,
    #[error(
        "Somebody is in the room, but does not answer. They may be waiting to resume another match. Try another code."
    )]
    NoAnswer,
    #[error(
        "There is no direct path to the other player, and the server offers no relay. Try another network, or a server with a TURN relay."
    )]
    NoPath,
    #[error(
        "There is no direct path to the other player, and the relay refused the credentials. The server's operator should check that the server and the relay share one secret."
    )]
    RelayRefused,
    #[error(
        "There is no direct path to the other player, and the relay does not answer. Check that this network lets UDP out, or tell the server's operator."
    )]
    RelayUnreachable,
    #[error(
        "The other player could not be reached, even through the relay. Their network may block UDP."
    )]
    RelayedPathFailed,
    #[error(
        "This server does not relay, so your address cannot be hidden, as it is by default in quick match and while you watch. Use a server that relays, or show your address by choosing the direct path (--path direct)."
    )]
    ServerDoesNotRelay,
    #[error(
        "There is no path in common: one side hides its address, and the other allows only a direct path. One of you must change that."
    )]
    NoPathInCommon,
    #[error(
        "The versions differ: this is {ours}, and the other player has {theirs}. Both need the same release."
    )]
    VersionsDiffer { ours: String, theirs: String },
    #[error("The other side sent something that makes no sense: {cause}.")]
    BadPeer { cause: String },
    #[error("The other player left.")]
    OpponentLeft,
    #[error("The connection was lost, and did not come back within 30 seconds.")]
    LinkLost,
    #[error("It is too late to rejoin: the match has ended.")]
    TooLateToRejoin,
    #[error(
        "The match cannot be rejoined: the other player claims more of your inputs than were saved before the crash. The disk may be too slow."
    )]
    UnsavedInputs,
    #[error(
        "The two games fell out of step three times, so the match was abandoned. Check that both players have the same release."
    )]
    Desynced,
    #[error("The game failed, so the match was abandoned: {cause}.")]
    GameFailed { cause: String },
    #[error("The host stopped the broadcast: {reason}.")]
    Dismissed { reason: String },
    #[error("This game cannot be played online: {cause}.")]
    UnfitGame { cause: String },
    #[error("The game refused to set up the match: {cause}.")]
    MatchRefused { cause: String },
    #[error("The connection failed: {cause}.")]
    Transport { cause: String },
}

impl ConnectError {
    pub(crate) fn bad_peer(cause: impl Into<String>) -> Self {
        Self::BadPeer { cause: cause.into() }
    }
}

/// Why a lobby choice or a game's own message was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SendError {
    #[error("it has {bytes} bytes, and the limit is {limit}")]
    TooLong { bytes: usize, limit: usize },
    #[error("the other player has yet to read the messages before it")]
    Full,
    #[error("no other player is connected")]
    NotConnected,
}

impl SendError {
    pub(crate) fn check_length(bytes: &[u8], limit: usize) -> Result<(), Self> {
        if bytes.len() > limit { Err(Self::TooLong { bytes: bytes.len(), limit }) } else { Ok(()) }
    }
}
