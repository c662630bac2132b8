//! Meeting through a signaling server.

use crate::game::Game;
use crate::path::PathChoice;
use crate::peer::Peer;
use crate::peered::messages::PROTOCOL_VERSION;
use crate::settings::PeerSettings;
use crate::spectate::Spectator;
use crate::storage::Recording;
use crate::transport::Transport;
use crate::transport::server_address::ServerAddress;
use crate::transport::webrtc::{Destination, WebRtcTransport};
use slipframe_signaling::RoomCode;
use std::time::Duration;

/// How to find the other player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meeting {
    /// In this room. The first to arrive is the host.
    Room(RoomCode),
    /// In this room, which must already have a player.
    Join(RoomCode),
    /// The next stranger with the same version. By default they meet through the server only.
    Quick {
        /// Decline an opponent whose round trip is longer, and wait for another.
        max_rtt_ms: u32,
    },
}

impl<G: Game> Peer<G> {
    /// Starts to connect, in the background. `game` is played if this peer turns out to be host.
    pub fn connect(
        server: &ServerAddress,
        meeting: Meeting,
        game: G,
        mut settings: PeerSettings,
    ) -> Self {
        settings.token = settings.token.and_then(|token| match &meeting {
            Meeting::Room(room) | Meeting::Join(room) => {
                Some(token.for_room(&format!("{server}#{room}")))
            }
            // Nobody comes back to one, and a token would let a stranger know us in the next.
            Meeting::Quick { .. } => None,
        });
        let (destination, quick_limit) = match meeting {
            Meeting::Room(room) => (Destination::Play(room), None),
            Meeting::Join(room) => (Destination::Join(room), None),
            Meeting::Quick { max_rtt_ms } => {
                let name: String =
                    G::NAME.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
                let version = format!("{name}-{PROTOCOL_VERSION}-{}", G::VERSION);
                (Destination::Quick { version }, Some(Duration::from_millis(max_rtt_ms.into())))
            }
        };
        let transport = WebRtcTransport::open(server.clone(), destination, settings.path);
        Self::over(transport, game, settings).with_quick_limit(quick_limit)
    }
}

/// A transport for [`Spectator::over`] that reaches a room by these paths only. It starts to connect
/// in the background.
pub fn spectator_transport(
    path: PathChoice,
    server: &ServerAddress,
    room: RoomCode,
) -> impl Transport + use<> {
    WebRtcTransport::open(server.clone(), Destination::Watch(room), path)
}

impl<G: Game> Spectator<G> {
    /// Starts to connect, in the background. It watches through the server only.
    pub fn connect(server: &ServerAddress, room: RoomCode, recording: Recording) -> Self {
        Self::over(spectator_transport(PathChoice::Auto, server, room), recording)
    }
}
