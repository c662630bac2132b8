//! What two clients say to each other through the signaling server.
//!
//! matchbox panics on a session description that it cannot use, so none is ever passed along. Only
//! the four facts that vary are sent, and the receiver checks them and writes the rest itself.

use crate::transport::Dismissal;
use matchbox_socket::{PeerId, PeerSignal};
use ring::hmac;
use serde::{Deserialize, Serialize};

const MAX_CANDIDATE_BYTES: usize = 512;

/// Versions are compared only once connected, so every release must understand these.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Envelope {
    /// Between players: shows that the sender knows their [`Secret`].
    pub proof: Option<Vec<u8>>,
    pub signal: Signal,
    pub paths: Paths,
    /// Differs once the sender's program has been started again.
    #[serde(default)]
    pub run: u64,
}

/// The paths that a client can use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Paths {
    pub direct: bool,
    pub server: bool,
}

impl Paths {
    /// Whether there is one that the other client can use too.
    pub fn meets(self, theirs: Self) -> bool {
        (self.direct && theirs.direct) || (self.server && theirs.server)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Signal {
    /// From the host to a new guest.
    Invite(Secret),
    /// One step in making a connection. The host numbers its attempts.
    Call { attempt: u32, step: Step },
    /// A player's last datagram.
    Farewell(Vec<u8>),
    /// From a spectator to a player who may be the host.
    Watch,
    /// From the host to a spectator, with the reason.
    Dismissed(Dismissal),
    /// From a new guest to the host.
    Knock,
    /// From a player who has met the receiver before, when either has a new id.
    Back,
    /// To a newcomer, from a player who already has an opponent.
    Full,
    /// From the host to a spectator. Another number means another channel.
    Admit(u64),
}

/// Lets two players recognise each other under new ids, so that nobody else can resume their match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Secret([u8; 32]);

impl Secret {
    pub fn random() -> Self {
        Self(rand::random())
    }

    /// Tied to both ids, which the server assigns, so that it is useless to whoever else sees it.
    pub fn prove(&self, sender: PeerId, receiver: PeerId) -> Vec<u8> {
        hmac::sign(&self.key(), &ids(sender, receiver)).as_ref().to_vec()
    }

    pub fn accepts(&self, proof: &[u8], sender: PeerId, receiver: PeerId) -> bool {
        hmac::verify(&self.key(), &ids(sender, receiver), proof).is_ok()
    }

    fn key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, &self.0)
    }
}

fn ids(sender: PeerId, receiver: PeerId) -> Vec<u8> {
    [sender.0.into_bytes(), receiver.0.into_bytes()].concat()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Step {
    Offer(Description),
    Answer(Description),
    Candidate(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Description {
    ufrag: String,
    password: String,
    sha256_fingerprint: String,
    /// In an answer: whether the answerer begins the DTLS handshake.
    active: bool,
}

impl Step {
    pub fn from_matchbox(signal: PeerSignal) -> Option<Self> {
        Some(match signal {
            PeerSignal::Offer(sdp) => Self::Offer(Description::from_sdp(&sdp)?),
            PeerSignal::Answer(sdp) => Self::Answer(Description::from_sdp(&sdp)?),
            PeerSignal::IceCandidate(candidate) => Self::Candidate(candidate),
        })
    }

    /// Gives `None` for a step that is not safe to hand to matchbox.
    pub fn into_matchbox(self) -> Option<PeerSignal> {
        match self {
            Self::Offer(description) => description.to_sdp("actpass").map(PeerSignal::Offer),
            Self::Answer(description) => description
                .to_sdp(if description.active { "active" } else { "passive" })
                .map(PeerSignal::Answer),
            Self::Candidate(json) => (json.len() <= MAX_CANDIDATE_BYTES && json.is_ascii())
                .then_some(PeerSignal::IceCandidate(json)),
        }
    }
}

impl Description {
    fn from_sdp(sdp: &str) -> Option<Self> {
        let value =
            |prefix| sdp.lines().find_map(|line| line.strip_prefix(prefix)).map(str::to_owned);
        Some(Self {
            ufrag: value("a=ice-ufrag:")?,
            password: value("a=ice-pwd:")?,
            sha256_fingerprint: value("a=fingerprint:sha-256 ")?,
            active: value("a=setup:")? == "active",
        })
    }

    /// A data-channel session (RFC 8841), if the facts keep to the grammar of RFC 8839 and 8122.
    fn to_sdp(&self, setup: &str) -> Option<String> {
        let Self { ufrag, password, sha256_fingerprint, .. } = self;
        let is_ice_text = |text: &str, shortest| {
            (shortest..=256).contains(&text.len())
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        };
        let is_hex_pair =
            |pair: &str| pair.len() == 2 && pair.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_fingerprint = sha256_fingerprint.len() == 32 * 3 - 1
            && sha256_fingerprint.split(':').all(is_hex_pair);
        (is_ice_text(ufrag, 4) && is_ice_text(password, 22) && is_fingerprint).then(|| {
            format!(
                "v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\na=group:BUNDLE 0\r\n\
                 m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\nc=IN IP4 0.0.0.0\r\n\
                 a=mid:0\r\na=sctp-port:5000\r\na=ice-options:trickle\r\na=setup:{setup}\r\n\
                 a=ice-ufrag:{ufrag}\r\na=ice-pwd:{password}\r\n\
                 a=fingerprint:sha-256 {sha256_fingerprint}\r\n"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn description() -> Description {
        Description {
            ufrag: "abcd".into(),
            password: "p".repeat(22),
            sha256_fingerprint: ["0F"; 32].join(":"),
            active: true,
        }
    }

    #[test]
    fn a_description_survives_being_written_and_read() {
        let Some(PeerSignal::Answer(sdp)) = Step::Answer(description()).into_matchbox() else {
            panic!()
        };
        assert_eq!(
            format!("{:?}", Description::from_sdp(&sdp).unwrap()),
            format!("{:?}", description())
        );
    }

    #[test]
    fn nothing_can_be_smuggled_into_a_description() {
        for bad in [
            Description { ufrag: "abcd\r\nm=video".into(), ..description() },
            Description { password: String::new(), ..description() },
            Description { sha256_fingerprint: "0F 0F".into(), ..description() },
        ] {
            assert!(Step::Offer(bad).into_matchbox().is_none());
        }
    }

    #[test]
    fn a_proof_holds_only_for_its_own_secret_and_ids() {
        let id = |number: u8| serde_json::from_value(format!("{number:032x}").into()).unwrap();
        let secret = Secret::random();
        let proof = secret.prove(id(1), id(2));
        assert!(secret.accepts(&proof, id(1), id(2)));
        assert!(!secret.accepts(&proof, id(2), id(1)));
        assert!(!secret.accepts(&proof, id(3), id(2)));
        assert!(!Secret::random().accepts(&proof, id(1), id(2)));
    }
}
