//! The first message each way on a league's sealed connection.
//!
//! The player signs the hash of the Noise handshake, which covers the league's key and is new on each
//! connection. So a login is worthless to anybody who records it, and to a league that passes it on.

use super::error::LeagueError;
use super::protocol::{Errand, PROTOCOL_VERSION};
use super::requests::League;
use ring::signature;
use serde::{Deserialize, Serialize};
use slipframe_message::message;
use slipframe_rollback::{decode, encode};
use slipframe_rules::RULES_VERSION;

/// Begins a league's greeting. This and the two versions keep their places in every release.
const MARK: &[u8] = b"SLIPLEAG";
const CONTEXT: &[u8] = b"Slipframe league login by Noise";

/// Turns any message of the protocol into bytes.
pub fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    encode(message).expect("postcard can encode the protocol's types")
}

/// What a league sends with its half of the handshake.
pub fn greeting() -> Vec<u8> {
    [MARK, &to_bytes(&(PROTOCOL_VERSION, RULES_VERSION))].concat()
}

/// Whether this game can talk to the league that sent it.
pub fn check_greeting(greeting: &[u8]) -> Result<(), LeagueError> {
    let versions = greeting.strip_prefix(MARK).and_then(|versions| decode(versions).ok());
    let versions: (u16, u16) = versions
        .ok_or_else(|| LeagueError::Nonsense(message!("league-bad-greeting", "its greeting")))?;
    if versions == (PROTOCOL_VERSION, RULES_VERSION) {
        return Ok(());
    }
    let [ours, theirs] = [(PROTOCOL_VERSION, RULES_VERSION), versions].map(|(protocol, rules)| {
        message!("league-version", "protocol {protocol} and rules {rules}", protocol, rules)
    });
    Err(LeagueError::VersionsDiffer { ours, theirs })
}

/// A player's first message.
#[derive(Serialize, Deserialize)]
pub struct Login {
    /// The address that they dialled.
    pub server: String,
    /// They have been shown which league that address leads to, and have accepted it.
    pub is_accepted: bool,
    /// The code that chose the node.
    pub code: String,
    /// What they have come for.
    pub errand: Errand,
    /// A public key, and its signature.
    proof: Option<([u8; 32], Vec<u8>)>,
}

/// Why a league does not believe a login.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the signature is not of this connection")]
pub struct BadSignature;

impl Login {
    /// With no key, the player stays unknown.
    pub fn new(league: &League, code: String, errand: Errand, handshake_hash: &[u8; 32]) -> Self {
        let proof =
            league.key().map(|key| (key.public(), key.sign(&[CONTEXT, handshake_hash].concat())));
        Self {
            server: league.server().to_string(),
            is_accepted: league.is_accepted(),
            code,
            errand,
            proof,
        }
    }

    /// The public key, if the player has proved one.
    pub fn proven_key(&self, handshake_hash: &[u8; 32]) -> Result<Option<[u8; 32]>, BadSignature> {
        let Some((key, signed)) = &self.proof else { return Ok(None) };
        signature::UnparsedPublicKey::new(&signature::ED25519, key)
            .verify(&[CONTEXT, handshake_hash].concat(), signed)
            .map_or(Err(BadSignature), |()| Ok(Some(*key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::league::{KnownLeagues, PlayerKey};

    #[test]
    fn a_login_is_good_for_its_own_connection_alone() {
        let key = PlayerKey::random();
        let league =
            League::new("here".parse().unwrap(), key.clone(), KnownLeagues::never_remembered());
        let login = Login::new(&league, "X".into(), Errand::Delete, &[1; 32]);
        assert_eq!(login.proven_key(&[1; 32]), Ok(Some(key.public())));
        assert_eq!(login.proven_key(&[2; 32]), Err(BadSignature));
    }

    #[test]
    fn another_version_is_named() {
        assert_eq!(check_greeting(&greeting()), Ok(()));
        let later = [MARK, &to_bytes(&(PROTOCOL_VERSION + 1, RULES_VERSION))].concat();
        let error = check_greeting(&later).unwrap_err();
        assert!(matches!(error, LeagueError::VersionsDiffer { .. }), "{error}");
    }
}
