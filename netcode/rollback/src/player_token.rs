//! How a host knows a guest who comes back.
//!
//! The token itself is never sent. The host gets a hash of it with the room's address and a random
//! number of the host's own, so what one host learns is of no use in any other room.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::fs::File;
use std::sync::Arc;

pub(crate) type Secret = [u8; 32];
/// The host's random number, which lasts as long as its room.
pub(crate) type RoomNonce = [u8; 16];

/// A player's secret, by which a host knows them again. See [`PeerSettings::token`](crate::PeerSettings::token).
#[derive(Clone)]
pub struct PlayerToken {
    secret: Secret,
    /// While it is open, no other program takes this token.
    _locked_file: Option<Arc<File>>,
}

/// Who the guest is, in one room only. It is the same when they come back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GuestId([u8; 16]);

impl PlayerToken {
    /// One that lasts until the program ends.
    pub fn random() -> Self {
        Self { secret: rand::random(), _locked_file: None }
    }

    pub(crate) fn stored(secret: Secret, locked_file: File) -> Self {
        Self { secret, _locked_file: Some(Arc::new(locked_file)) }
    }

    /// This player's token for one room, so that a host cannot pass its room off as another.
    /// `Peer::connect` does this itself. For [`Peer::over`](crate::Peer::over), give whatever tells
    /// your hosts apart, such as the address that you dial.
    pub fn for_room(&self, room: &str) -> Self {
        Self { secret: blake3::keyed_hash(&self.secret, room.as_bytes()).into(), ..self.clone() }
    }

    /// With the name, since people who take turns at one computer share its token.
    pub(crate) fn guest_id(&self, nonce: &RoomNonce, name: &str) -> GuestId {
        let key = blake3::derive_key("slipframe-rollback guest id", &self.secret);
        let hash = blake3::Hasher::new_keyed(&key).update(nonce).update(name.as_bytes()).finalize();
        GuestId(*hash.as_bytes().first_chunk().expect("the hash has 32 bytes"))
    }
}

impl PartialEq for PlayerToken {
    fn eq(&self, other: &Self) -> bool {
        self.secret == other.secret
    }
}

/// Settings get logged, so it shows nothing.
impl fmt::Debug for PlayerToken {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("PlayerToken")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_holds_for_one_token_room_host_and_name() {
        let (token, other) = (PlayerToken::random(), PlayerToken::random());
        let id = |token: &PlayerToken, room, nonce, name| {
            token.for_room(room).guest_id(&[nonce; 16], name)
        };
        let known = id(&token, "A", 1, "Ann");
        assert_eq!(id(&token, "A", 1, "Ann"), known);
        assert_ne!(id(&other, "A", 1, "Ann"), known);
        assert_ne!(id(&token, "B", 1, "Ann"), known);
        assert_ne!(id(&token, "A", 2, "Ann"), known);
        assert_ne!(id(&token, "A", 1, "Bo"), known);
    }
}
