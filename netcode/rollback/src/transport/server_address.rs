//! A signaling server's address, as a player types it or an invitation gives it.

use super::port_requests::PortRequests;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use slipframe_message::{Message, message};
use slipframe_signaling::DEFAULT_PORT;
use slipframe_signaling::seal::Fingerprint;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::{fmt, str::FromStr};
use url::Url;

/// A signaling server: `host`, `host:port`, or a `ws://` or `wss://` URL. An
/// [`Invitation`](crate::Invitation) can also give the server inside a player's game.
///
/// A bare host means port 3536. A URL with no port means 80 or 443, as usual.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerAddress(pub(crate) Place);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    Url(#[serde(serialize_with = "write_url", deserialize_with = "read_url")] Url),
    Game(GameServer),
}

/// It is known by its key, at whichever of its addresses answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GameServer {
    pub fingerprint: Fingerprint,
    pub addresses: Vec<SocketAddr>,
    /// Only in the game that runs it.
    pub own: Option<OwnServer>,
}

/// All that it takes to start it again after a crash, so that the invitation still holds.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OwnServer {
    pub secret: [u8; 32],
    /// The port that the router shows for it. `None` if it is only for the local networks.
    pub outside_port: Option<Arc<AtomicU16>>,
    #[serde(skip)]
    pub port_requests: Option<PortRequests>,
}

impl PartialEq for OwnServer {
    fn eq(&self, other: &Self) -> bool {
        self.secret == other.secret
    }
}

impl Eq for OwnServer {}

/// Addresses get logged, so it shows nothing.
impl fmt::Debug for OwnServer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("OwnServer")
    }
}

fn write_url<S: Serializer>(url: &Url, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(url.as_str())
}

fn read_url<'a, D: Deserializer<'a>>(stored: D) -> Result<Url, D::Error> {
    let server = String::deserialize(stored)?.parse::<ServerAddress>().ok();
    server.and_then(|it| it.url().cloned()).ok_or_else(|| serde::de::Error::custom("not a server"))
}

impl FromStr for ServerAddress {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Message> {
        let text = text.trim();
        let bad = |cause: Message| {
            message!(
                "address-not-a-server",
                "{text} is not a server address ({cause}): use host, host:port, ws://host:port or \
                wss://host",
                text = format!("{text:?}"),
                cause
            )
        };
        let url = if text.contains("://") {
            Url::parse(text)
        } else if let Ok(ip) = text.parse::<std::net::Ipv6Addr>() {
            Url::parse(&format!("ws://[{ip}]:{DEFAULT_PORT}"))
        } else {
            // A scheme with no default port, so that an explicit `:80` is not mistaken for none.
            Url::parse(&format!("bare://{text}")).and_then(|bare| {
                let (host, port) =
                    (bare.host_str().unwrap_or_default(), bare.port().unwrap_or(DEFAULT_PORT));
                Url::parse(&format!("ws://{host}:{port}{}", bare.path()))
            })
        };
        match url.map_err(|error| bad(explain(error)))? {
            url if matches!(url.scheme(), "ws" | "wss") => Ok(Self(Place::Url(url))),
            url => Err(bad(message!(
                "address-other-scheme",
                "it begins with {scheme}://",
                scheme = url.scheme()
            ))),
        }
    }
}

/// The faults that a slip of the hand makes have an id.
fn explain(error: url::ParseError) -> Message {
    use url::ParseError::*;
    match error {
        EmptyHost => message!("address-empty-host", "empty host"),
        IdnaError => message!("address-bad-name", "invalid international domain name"),
        InvalidDomainCharacter => message!("address-bad-character", "invalid domain character"),
        InvalidPort => message!("address-bad-port", "invalid port number"),
        InvalidIpv4Address => message!("address-bad-ipv4", "invalid IPv4 address"),
        InvalidIpv6Address => message!("address-bad-ipv6", "invalid IPv6 address"),
        _ => Message::quoting(error),
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Url(url) => out.write_str(url.as_str().trim_end_matches('/')),
            Place::Game(game) => write!(out, "the game {}", game.fingerprint),
        }
    }
}

impl ServerAddress {
    /// Whether it runs inside a player's game. That player then sees the address of all who connect,
    /// and the room's code may be a secret.
    pub fn is_in_a_game(&self) -> bool {
        matches!(self.0, Place::Game(_))
    }

    pub(crate) fn url(&self) -> Option<&Url> {
        match &self.0 {
            Place::Url(url) => Some(url),
            Place::Game(_) => None,
        }
    }

    pub(crate) fn own(&self) -> Option<&OwnServer> {
        match &self.0 {
            Place::Url(_) => None,
            Place::Game(game) => game.own.as_ref(),
        }
    }

    pub(super) fn port_requests(&self) -> Option<PortRequests> {
        self.own()?.port_requests.clone()
    }

    pub(super) fn outside_port(&self) -> Option<u16> {
        Some(self.own()?.outside_port.as_ref()?.load(Ordering::Relaxed))
    }
}

pub(crate) fn host_and_port(url: &Url) -> String {
    let host = url.host().expect("a WebSocket URL has a host");
    format!("{host}:{}", url.port_or_known_default().expect("a WebSocket URL has a port"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_accepted() {
        for (typed, url) in [
            ("example.org", "ws://example.org:3536"),
            (" Example.org:80 ", "ws://example.org"),
            ("10.0.0.1:4000", "ws://10.0.0.1:4000"),
            ("::1", "ws://[::1]:3536"),
            ("WS://example.org:9/", "ws://example.org:9"),
            ("wss://example.org/play", "wss://example.org/play"),
        ] {
            let address: ServerAddress = typed.parse().unwrap();
            assert_eq!(address.to_string(), url);
            assert_eq!(address.to_string().parse(), Ok(address));
        }
    }

    #[test]
    fn a_bad_address_names_its_fault() {
        for (typed, cause) in
            [("", "host"), ("http://example.org", "http://"), ("example.org:99999", "port")]
        {
            let error = typed.parse::<ServerAddress>().unwrap_err();
            assert!(error.english().split("): use").next().unwrap().contains(cause), "{error}");
        }
    }
}
