//! Why a connection failed or ended.

use slipframe_message::{Message, message, shown_as_message};

/// Why a connection failed or ended. Each message names the step and what to try.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ConnectError {
    NoNetwork,
    ServerUnreachable { server: String, cause: Message },
    ServerSilent { server: String },
    NotOurServer { server: String, cause: Message },
    Certificate { server: String, cause: Message },
    ServerDoesNotEncrypt { server: String },
    HostUnreachable { cause: Message },
    HostSilent,
    ServerClosed { reason: Message },
    RoomFull,
    NoSuchRoom,
    GalleryFull,
    NoAnswer,
    NoPath,
    RelayRefused,
    RelayUnreachable,
    RelayedPathFailed,
    ServerDoesNotRelay,
    NoPathInCommon,
    VersionsDiffer { ours: Message, theirs: Message },
    BadPeer { cause: Message },
    OpponentLeft,
    LinkLost,
    TooLateToRejoin,
    UnsavedInputs,
    Desynced,
    GameFailed { cause: String },
    Dismissed { reason: Message },
    UnfitGame { cause: String },
    MatchRefused { cause: String },
    Transport { cause: Message },
    Referee { error: Message },
}

impl ConnectError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::NoNetwork => message!(
                "connect-no-network",
                "This machine has no network. Connect to one, and try again."
            ),
            Self::ServerUnreachable { server, cause } => message!(
                "connect-server-unreachable",
                "The server {server} is unreachable: {cause}. Check the address, and that the \
                server is running.",
                server,
                cause
            ),
            Self::ServerSilent { server } => message!(
                "connect-server-silent",
                "The server {server} is silent: it did not answer in time. Check the address and \
                port.",
                server
            ),
            Self::NotOurServer { server, cause } => message!(
                "connect-not-our-server",
                "{server} did not answer as a Slipframe signaling server: {cause}. Check the \
                address, and ws:// against wss://.",
                server,
                cause
            ),
            Self::Certificate { server, cause } => message!(
                "connect-certificate",
                "The certificate of {server} was refused: {cause}. Check the host name and this \
                machine's clock; for a private authority, set SSL_CERT_FILE.",
                server,
                cause
            ),
            Self::ServerDoesNotEncrypt { server } => message!(
                "connect-server-does-not-encrypt",
                "{server} does not encrypt its connections, so it is not used. It may be a server \
                of an older release, which its operator must upgrade.",
                server
            ),
            Self::HostUnreachable { cause } => {
                message!("connect-host-unreachable", "The host cannot be reached: {cause}.", cause)
            }
            Self::HostSilent => message!(
                "connect-host-silent",
                "The host's game stopped answering. Ask whether their room is still open."
            ),
            Self::ServerClosed { reason } => message!(
                "connect-server-closed",
                "The server closed the connection: {reason}. Try again in a moment.",
                reason
            ),
            Self::RoomFull => message!(
                "connect-room-full",
                "The room is full: it already has two players. Use another code, or watch."
            ),
            Self::NoSuchRoom => message!(
                "connect-no-such-room",
                "There is no such room. Check the code, and that your friend is hosting on the \
                same server."
            ),
            Self::GalleryFull => message!(
                "connect-gallery-full",
                "The room already has all the spectators that it takes. Try again when one has \
                left."
            ),
            Self::NoAnswer => message!(
                "connect-no-answer",
                "Somebody is in the room, but does not answer. They may be waiting to resume \
                another match. Try another code."
            ),
            Self::NoPath => message!(
                "connect-no-path",
                "There is no direct path to the other player, and the server offers no relay. Try \
                another network, or a server with a TURN relay."
            ),
            Self::RelayRefused => message!(
                "connect-relay-refused",
                "There is no direct path to the other player, and the relay refused the \
                credentials. The server's operator should check that the server and the relay \
                share one secret."
            ),
            Self::RelayUnreachable => message!(
                "connect-relay-unreachable",
                "There is no direct path to the other player, and the relay does not answer. Check \
                that this network lets UDP out, or tell the server's operator."
            ),
            Self::RelayedPathFailed => message!(
                "connect-relayed-path-failed",
                "The other player could not be reached, even through the relay. Their network may \
                block UDP."
            ),
            Self::ServerDoesNotRelay => message!(
                "connect-server-does-not-relay",
                "This server does not relay, so your address cannot be hidden, as it is by default \
                in quick match and while you watch. Use a server that relays, or show your \
                address by choosing the direct path (--path direct)."
            ),
            Self::NoPathInCommon => message!(
                "connect-no-path-in-common",
                "There is no path in common: one side hides its address, and the other allows only \
                a direct path. One of you must change that."
            ),
            Self::VersionsDiffer { ours, theirs } => message!(
                "connect-versions-differ",
                "The versions differ: this is {ours}, and the other player has {theirs}. Both need \
                the same release.",
                ours,
                theirs
            ),
            Self::BadPeer { cause } => message!(
                "connect-bad-peer",
                "The other side sent something that makes no sense: {cause}.",
                cause
            ),
            Self::OpponentLeft => message!("connect-opponent-left", "The other player left."),
            Self::LinkLost => message!(
                "connect-link-lost",
                "The connection was lost, and did not come back within 30 seconds."
            ),
            Self::TooLateToRejoin => message!(
                "connect-too-late-to-rejoin",
                "It is too late to rejoin: the match has ended."
            ),
            Self::UnsavedInputs => message!(
                "connect-unsaved-inputs",
                "The match cannot be rejoined: the other player claims more of your inputs than \
                were saved before the crash. The disk may be too slow."
            ),
            Self::Desynced => message!(
                "connect-desynced",
                "The two games fell out of step three times, so the match was abandoned. Check \
                that both players have the same release."
            ),
            Self::GameFailed { cause } => message!(
                "connect-game-failed",
                "The game failed, so the match was abandoned: {cause}.",
                cause = Message::quoting(cause)
            ),
            Self::Dismissed { reason } => {
                message!("connect-dismissed", "The host stopped the broadcast: {reason}.", reason)
            }
            Self::UnfitGame { cause } => message!(
                "connect-unfit-game",
                "This game cannot be played online: {cause}.",
                cause = Message::quoting(cause)
            ),
            Self::MatchRefused { cause } => message!(
                "connect-match-refused",
                "The game refused to set up the match: {cause}.",
                cause = Message::quoting(cause)
            ),
            Self::Transport { cause } => {
                message!("connect-transport", "The connection failed: {cause}.", cause)
            }
            Self::Referee { error } => {
                message!("connect-referee", "The connection failed: {error}", error)
            }
        }
    }

    /// Only a broken or modified program gives these causes, so they are not translated.
    pub(crate) fn bad_peer(cause: impl std::fmt::Display) -> Self {
        Self::BadPeer { cause: Message::quoting(cause) }
    }
}

shown_as_message!(ConnectError);

impl std::error::Error for ConnectError {}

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
