//! A signed challenge that is good for one connection only.
//!
//! The league's challenge is its half of a fresh X25519 exchange. The player signs both halves, and
//! seals every message with the secret that they give. So a recorded login is worthless, and so is
//! one that a dishonest league gets by passing on another's challenge: it cannot seal a message.
//! The player also signs the address that they dialled, so a league that knows its own can refuse
//! a whole connection that another has passed on.

use super::error::LeagueError;
use super::key::PlayerKey;
use super::protocol::{Errand, PROTOCOL_VERSION};
use ring::agreement::{self, EphemeralPrivateKey, X25519};
use ring::{hmac, rand::SystemRandom, signature};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use slipframe_rollback::{ServerAddress, decode, encode};
use slipframe_rules::RULES_VERSION;

/// Begins a league's first message. This and the two versions keep their places in every release.
const MARK: &[u8] = b"SLIPLEAG";
const CONTEXT: &[u8] = b"Slipframe league login";
const TAG_BYTES: usize = 32;

type Share = [u8; 32];
/// A public key, and its signature of the exchange.
type Proof = ([u8; 32], Vec<u8>);

#[derive(Serialize, Deserialize)]
struct Answer {
    server: String,
    share: Share,
    proof: Option<Proof>,
    sealed_errand: Vec<u8>,
}

/// Why a league does not believe a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LoginError {
    #[error("a message cannot be read")]
    Unreadable,
    #[error("the signature is not of this connection's challenge")]
    Signature,
    #[error("a message was not sealed for this connection")]
    Seal,
    #[error("the login was made for another address than this league's")]
    OtherLeague,
}

/// Vouches for a player's messages, and for their order.
pub struct Seal {
    key: hmac::Key,
    count: u64,
}

impl Seal {
    fn agree(own: EphemeralPrivateKey, theirs: &Share, exchange: &[u8]) -> Option<Self> {
        let derive =
            |secret: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, exchange), secret);
        let theirs = agreement::UnparsedPublicKey::new(&X25519, theirs);
        let derived = agreement::agree_ephemeral(own, &theirs, derive).ok()?;
        Some(Self { key: hmac::Key::new(hmac::HMAC_SHA256, derived.as_ref()), count: 0 })
    }

    fn numbered(&mut self, body: &[u8]) -> Vec<u8> {
        self.count += 1;
        [&self.count.to_le_bytes(), body].concat()
    }

    /// For the player.
    pub fn close(&mut self, message: &impl Serialize) -> Vec<u8> {
        let body = to_bytes(message);
        let numbered = self.numbered(&body);
        [&body, hmac::sign(&self.key, &numbered).as_ref()].concat()
    }

    /// For the league.
    pub fn open<T: DeserializeOwned>(&mut self, sealed: &[u8]) -> Result<T, LoginError> {
        let (body, tag) = sealed.split_last_chunk::<TAG_BYTES>().ok_or(LoginError::Unreadable)?;
        let numbered = self.numbered(body);
        hmac::verify(&self.key, &numbered, tag).map_err(|_| LoginError::Seal)?;
        decode(body).map_err(|_| LoginError::Unreadable)
    }
}

/// Turns any message of the protocol into bytes.
pub fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    encode(message).expect("postcard can encode the protocol's types")
}

fn fresh_share() -> (EphemeralPrivateKey, Share) {
    let secret = EphemeralPrivateKey::generate(&X25519, &SystemRandom::new());
    let secret = secret.expect("the system gives random numbers");
    let share = secret.compute_public_key().expect("any secret has a share");
    (secret, share.as_ref().try_into().expect("it has 32 bytes"))
}

fn exchange(league: &Share, player: &Share, server: &str) -> Vec<u8> {
    [CONTEXT, league, player, server.as_bytes()].concat()
}

/// A league's first message: its share, or else why it has no room.
pub fn greeting(share: Result<Share, String>) -> Vec<u8> {
    [MARK, &to_bytes(&(PROTOCOL_VERSION, RULES_VERSION, share))].concat()
}

/// The league's side.
pub struct Challenge {
    secret: EphemeralPrivateKey,
    share: Share,
}

impl Challenge {
    /// With the message to send.
    pub fn fresh() -> (Self, Vec<u8>) {
        let (secret, share) = fresh_share();
        (Self { secret, share }, greeting(Ok(share)))
    }

    /// Gives the errand, and the public key if the player has proved one. With no `own_addresses`,
    /// any will do.
    pub fn check(
        self,
        answer: &[u8],
        own_addresses: &[ServerAddress],
    ) -> Result<(Seal, Option<[u8; 32]>, Errand), LoginError> {
        let Answer { server, share, proof, sealed_errand } =
            decode(answer).map_err(|_| LoginError::Unreadable)?;
        if !own_addresses.is_empty() && own_addresses.iter().all(|own| own.to_string() != server) {
            return Err(LoginError::OtherLeague);
        }
        let exchange = exchange(&self.share, &share, &server);
        if let Some((key, signed)) = &proof {
            let key = signature::UnparsedPublicKey::new(&signature::ED25519, key);
            key.verify(&exchange, signed).map_err(|_| LoginError::Signature)?;
        }
        let mut seal = Seal::agree(self.secret, &share, &exchange).ok_or(LoginError::Seal)?;
        let errand = seal.open(&sealed_errand)?;
        Ok((seal, proof.map(|(key, _)| key), errand))
    }
}

/// The player's side: gives the message that answers `server`'s greeting.
pub fn answer(
    server: &str,
    greeting: &[u8],
    key: Option<&PlayerKey>,
    errand: &Errand,
) -> Result<(Seal, Vec<u8>), LeagueError> {
    let server = server.to_owned();
    let Some(greeting) = greeting.strip_prefix(MARK) else {
        return Err(LeagueError::NotALeague { server });
    };
    let versions: (u16, u16) = decode(greeting).map_err(LeagueError::Nonsense)?;
    if versions != (PROTOCOL_VERSION, RULES_VERSION) {
        let [ours, theirs] = [(PROTOCOL_VERSION, RULES_VERSION), versions]
            .map(|(protocol, rules)| format!("protocol {protocol} and rules {rules}"));
        return Err(LeagueError::VersionsDiffer { ours, theirs });
    }
    let (_, _, theirs): (u16, u16, Result<Share, String>) =
        decode(greeting).map_err(LeagueError::Nonsense)?;
    let theirs = theirs.map_err(|cause| LeagueError::Unreachable {
        server: server.clone(),
        cause: plain(&cause),
    })?;
    let (secret, share) = fresh_share();
    let exchange = exchange(&theirs, &share, &server);
    let mut seal = Seal::agree(secret, &theirs, &exchange)
        .ok_or_else(|| LeagueError::Nonsense("a challenge that is no key".to_owned()))?;
    let proof = key.map(|key| (key.public(), key.sign(&exchange)));
    let answer = Answer { server, share, proof, sealed_errand: seal.close(errand) };
    Ok((seal, to_bytes(&answer)))
}

/// A league's words, made safe for a terminal.
pub(crate) fn plain(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(300).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::league::protocol::Request;

    #[test]
    fn a_login_is_good_for_its_own_challenge_alone() {
        let (key, (challenge, greeting)) = (PlayerKey::random(), Challenge::fresh());
        let (_, login) = answer("here", &greeting, Some(&key), &Errand::Delete).unwrap();
        assert_eq!(Challenge::fresh().0.check(&login, &[]).err(), Some(LoginError::Signature));
        let (_, proved, errand) = challenge.check(&login, &[]).unwrap();
        assert_eq!((proved, errand), (Some(key.public()), Errand::Delete));
    }

    #[test]
    fn a_league_that_passes_on_anothers_challenge_cannot_act_as_the_player() {
        let key = PlayerKey::random();
        let forge = |edit: fn(&mut Answer, Answer)| {
            let (challenge, greeting) = Challenge::fresh();
            let [mut stolen, own]: [Answer; 2] =
                [(Some(&key), Errand::Look), (None, Errand::Delete)].map(|(key, errand)| {
                    decode(&answer("evil", &greeting, key, &errand).unwrap().1).unwrap()
                });
            edit(&mut stolen, own);
            challenge.check(&to_bytes(&stolen), &[]).err()
        };
        assert_eq!(
            forge(|stolen, own| stolen.sealed_errand = own.sealed_errand),
            Some(LoginError::Seal)
        );
        let with_own_share = |stolen: &mut Answer, own: Answer| {
            (stolen.share, stolen.sealed_errand) = (own.share, own.sealed_errand)
        };
        assert_eq!(forge(with_own_share), Some(LoginError::Signature));
    }

    #[test]
    fn a_whole_login_that_another_league_passes_on_is_refused() {
        let passed_on = |dialled, shown: &str| {
            let (key, (challenge, greeting)) = (PlayerKey::random(), Challenge::fresh());
            let login = answer(dialled, &greeting, Some(&key), &Errand::Delete).unwrap().1;
            let login = Answer { server: shown.to_owned(), ..decode(&login).unwrap() };
            challenge.check(&to_bytes(&login), &["wss://Good.example/".parse().unwrap()]).err()
        };
        let [good, evil] = ["wss://good.example", "wss://evil.example"];
        assert_eq!(passed_on(good, good), None);
        assert_eq!(passed_on(evil, evil), Some(LoginError::OtherLeague));
        assert_eq!(passed_on(evil, good), Some(LoginError::Signature));
    }

    #[test]
    fn a_sealed_message_counts_once() {
        let (challenge, greeting) = Challenge::fresh();
        let (mut player, login) = answer("here", &greeting, None, &Errand::Look).unwrap();
        let (mut league, ..) = challenge.check(&login, &[]).unwrap();
        let sealed = player.close(&Request::Pong);
        assert_eq!(league.open(&sealed), Ok(Request::Pong));
        assert_eq!(league.open::<Request>(&sealed), Err(LoginError::Seal));
    }

    #[test]
    fn another_version_is_named() {
        let later = [MARK, &to_bytes(&(PROTOCOL_VERSION + 1, RULES_VERSION))].concat();
        let error = answer("here", &later, None, &Errand::Look).err().unwrap();
        assert!(matches!(error, LeagueError::VersionsDiffer { .. }), "{error}");
    }
}
