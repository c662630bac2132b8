//! Meeting through a signaling server.

use crate::error::ConnectError;
use crate::game::Game;
use crate::interrupted::Interrupted;
use crate::path::PathChoice;
use crate::peer::Peer;
use crate::peered::messages::PROTOCOL_VERSION;
use crate::player_token::PlayerToken;
use crate::settings::PeerSettings;
use crate::spectate::Spectator;
use crate::storage::Recording;
use crate::transport::server_address::ServerAddress;
use crate::transport::webrtc::{Destination, Ticket, WebRtcTransport};
use crate::transport::{Event, MemoryTransport, Transport};
use slipframe_message::message;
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
            Meeting::Room(room) | Meeting::Join(room) => Some(token_for(&token, server, room)),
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
        let peer = Self::over(transport, game, settings).with_quick_limit(quick_limit);
        peer.with_server_in_a_game(server.is_in_a_game())
    }

    /// Goes back to a match that was begun with [`connect`](Self::connect), by the same paths. If the
    /// server was inside this program, [`Host::again`](crate::host::Host::again) comes first.
    /// [`rejoin_over`](Self::rejoin_over) says the rest.
    pub fn rejoin(interrupted: Interrupted<G>, mut settings: PeerSettings) -> Self {
        let Some((ticket, server, room)) = Ticket::read(interrupted.ticket()) else {
            let nowhere = MemoryTransport::default();
            let cause =
                message!("connect-other-transport", "this match was played over another transport");
            nowhere.inbox.push(Event::Failed(ConnectError::Transport { cause }));
            return Self::rejoin_over(nowhere, interrupted, settings);
        };
        let server = interrupted.own_server.clone().unwrap_or(server);
        settings.token = settings.token.map(|token| token_for(&token, &server, &room));
        settings.path = ticket.choice;
        let transport =
            WebRtcTransport::open(server.clone(), Destination::Back(ticket), settings.path);
        Self::rejoin_over(transport, interrupted, settings)
            .with_server_in_a_game(server.is_in_a_game())
    }
}

fn token_for(token: &PlayerToken, server: &ServerAddress, room: &RoomCode) -> PlayerToken {
    token.for_room(&format!("{server}#{room}"))
}

impl<G: Game> Interrupted<G> {
    /// Where and how the two players met, if it was by [`Peer::connect`].
    pub fn meeting(&self) -> Option<(ServerAddress, Meeting, PathChoice)> {
        let (memory, (ticket, server, room)) = (self.peer_memory()?, Ticket::read(self.ticket())?);
        let meeting = match memory.quick_limit {
            Some(limit) => Meeting::Quick { max_rtt_ms: limit.as_millis() as u32 },
            None if ticket.is_host => Meeting::Room(room),
            None => Meeting::Join(room),
        };
        Some((self.own_server.clone().unwrap_or(server), meeting, ticket.choice))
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
