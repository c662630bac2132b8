//! The way back to a room and to the other player in it, for a program that has crashed.

use super::signal::Secret;
use crate::path::PathChoice;
use crate::transport::server_address::{Place, ServerAddress};
use serde::{Deserialize, Serialize};
use slipframe_signaling::RoomCode;

/// What the server knows us by.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub room: String,
    /// It gets the seat back, even from a connection that the server thinks is alive.
    pub claim: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(super) server: Place,
    pub(super) seat: Seat,
    pub(super) secret: Secret,
    pub is_host: bool,
    /// These two keep an address that was hidden from being shown after the crash.
    pub choice: PathChoice,
    pub(super) rival_is_invited: bool,
    pub(super) is_quick: bool,
}

impl Ticket {
    /// With its server and its room.
    pub fn read(bytes: &[u8]) -> Option<(Self, ServerAddress, RoomCode)> {
        let ticket: Self = postcard::from_bytes(bytes).ok()?;
        let (server, room) = (ServerAddress(ticket.server.clone()), ticket.seat.room.parse().ok()?);
        Some((ticket, server, room))
    }
}
