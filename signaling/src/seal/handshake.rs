//! Noise's NX handshake: the client stays anonymous, and learns the server's key before it has said
//! anything.

use std::fmt;
use std::str::FromStr;

use data_encoding::{BASE32_NOPAD, HEXLOWER_PERMISSIVE};
use serde::{Deserialize, Serialize};
use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::{Builder, HandshakeState};

use super::messages::Seal;

const NOISE: &str = "Noise_NX_25519_ChaChaPoly_BLAKE2s";
const PROLOGUE: &[u8] = b"Slipframe sealed WebSocket 1";
const KEY_BYTES: usize = 32;
/// The server's two public keys, and two tags.
const ANSWER_BYTES: usize = 2 * KEY_BYTES + 2 * 16;
const QUERY_KEY: &str = "hello=";
const LETTERS_A_GROUP: usize = 4;

fn builder<'a>() -> Builder<'a> {
    let noise = NOISE.parse().expect("snow has these algorithms");
    Builder::new(noise).prologue(PROLOGUE).expect("it is set once")
}

/// The start of a hash of a server's public key. It displays as six groups of four letters and
/// digits, and is read in any letter case and with any separators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint([u8; 15]);

impl Fingerprint {
    fn of(public_key: &[u8]) -> Self {
        Self(*blake3::hash(public_key).as_bytes().first_chunk().expect("the hash has 32 bytes"))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, letter) in BASE32_NOPAD.encode(&self.0).char_indices() {
            let dash = if at > 0 && at % LETTERS_A_GROUP == 0 { "-" } else { "" };
            write!(out, "{dash}{letter}")?;
        }
        Ok(())
    }
}

impl FromStr for Fingerprint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let letters = text.replace(|letter: char| !letter.is_alphanumeric(), "");
        let bytes = BASE32_NOPAD.decode(letters.to_ascii_uppercase().as_bytes()).ok();
        (bytes.and_then(|bytes| bytes.try_into().ok()).map(Self))
            .ok_or("expected six groups of four letters and digits")
    }
}

/// What a server is known by.
#[derive(Clone)]
pub struct ServerKey([u8; KEY_BYTES]);

impl ServerKey {
    /// A new one.
    pub fn random() -> Self {
        Self(rand::random())
    }

    /// Any 32 random bytes will do.
    pub fn from_secret(secret: [u8; KEY_BYTES]) -> Self {
        Self(secret)
    }

    /// What clients see of it.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("snow has it");
        curve.set(&self.0);
        Fingerprint::of(curve.pubkey())
    }

    /// Gives the server's first message, which carries a short `greeting`.
    pub fn answer(&self, hello: &Hello, greeting: &[u8]) -> (Seal, Vec<u8>) {
        let mut message = vec![0; ANSWER_BYTES + greeting.len()];
        let mut answer = || {
            let mut state = builder().local_private_key(&self.0)?.build_responder()?;
            state.read_message(&hello.0, &mut [])?;
            state.write_message(greeting, &mut message)?;
            Ok::<_, snow::Error>(Seal::after(state))
        };
        (answer().expect("any 32 bytes are a hello"), message)
    }
}

/// The client's first message. It displays as the query of a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hello([u8; KEY_BYTES]);

impl Hello {
    /// Other keys of the query are ignored.
    pub fn in_query(query: &str) -> Option<Self> {
        let digits = query.split('&').find_map(|pair| pair.strip_prefix(QUERY_KEY))?;
        HEXLOWER_PERMISSIVE.decode(digits.as_bytes()).ok()?.try_into().ok().map(Self)
    }
}

impl fmt::Display for Hello {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{QUERY_KEY}{}", HEXLOWER_PERMISSIVE.encode(&self.0))
    }
}

/// A client that waits for the server's first message.
pub struct Handshake(Box<HandshakeState>);

/// What that message gives.
pub struct Answer {
    /// For all later messages.
    pub seal: Seal,
    /// Of the key that the server has proved.
    pub fingerprint: Fingerprint,
    /// As it was given to [`ServerKey::answer`].
    pub greeting: Vec<u8>,
}

impl Handshake {
    /// With the hello to send.
    pub fn begin() -> (Self, Hello) {
        let mut state = builder().build_initiator().expect("NX needs no key of the client");
        // snow wants room for a tag, though this message has none.
        let mut message = [0; 2 * KEY_BYTES];
        state.write_message(&[], &mut message).expect("the system gives random numbers");
        (Self(Box::new(state)), Hello(*message.first_chunk().expect("it is longer")))
    }

    /// Gives `None` unless `message` answers this very hello.
    pub fn finish(mut self, message: &[u8]) -> Option<Answer> {
        let mut greeting = vec![0; message.len()];
        let length = self.0.read_message(message, &mut greeting).ok()?;
        greeting.truncate(length);
        let fingerprint = Fingerprint::of(self.0.get_remote_static()?);
        Some(Answer { seal: Seal::after(*self.0), fingerprint, greeting })
    }
}
