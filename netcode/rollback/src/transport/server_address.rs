//! A signaling server's address, as a player types it.

use slipframe_signaling::DEFAULT_PORT;
use std::{fmt, str::FromStr};
use url::{Host, Url};

/// A signaling server: `host`, `host:port`, or a `ws://` or `wss://` URL.
///
/// A bare host means port 3536. A URL with no port means 80 or 443, as usual.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerAddress(Url);

impl FromStr for ServerAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let bad = |cause: &dyn fmt::Display| {
            format!(
                "{text:?} is not a server address ({cause}): use host, host:port, ws://host:port or wss://host"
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
        match url.map_err(|error| bad(&error))? {
            url if matches!(url.scheme(), "ws" | "wss") => Ok(Self(url)),
            url => Err(bad(&format!("it begins with {}://", url.scheme()))),
        }
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

impl ServerAddress {
    pub(super) fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.0.clone();
        url.path_segments_mut().expect("a WebSocket URL has a path").pop_if_empty().extend(path);
        url.set_query(None);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    pub(super) fn has_path(&self) -> bool {
        self.0.path() != "/"
    }

    pub(super) fn host(&self) -> Host<&str> {
        self.0.host().expect("a WebSocket URL has a host")
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self.host() {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(ip) => ip.is_loopback(),
            Host::Ipv6(ip) => ip.is_loopback(),
        }
    }

    pub(super) fn host_and_port(&self) -> String {
        format!(
            "{}:{}",
            self.host(),
            self.0.port_or_known_default().expect("a WebSocket URL has a port")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_accepted() {
        for (typed, room_url) in [
            ("example.org", "ws://example.org:3536/ROOM?a=b"),
            (" Example.org:80 ", "ws://example.org/ROOM?a=b"),
            ("10.0.0.1:4000", "ws://10.0.0.1:4000/ROOM?a=b"),
            ("::1", "ws://[::1]:3536/ROOM?a=b"),
            ("WS://example.org:9/", "ws://example.org:9/ROOM?a=b"),
            ("wss://example.org/play", "wss://example.org/play/ROOM?a=b"),
        ] {
            let address: ServerAddress = typed.parse().unwrap();
            assert_eq!(address.url(&["ROOM"], &[("a", "b")]).as_str(), room_url);
            assert_eq!(address.to_string().parse(), Ok(address));
        }
    }

    #[test]
    fn a_bad_address_names_its_fault() {
        for (typed, cause) in
            [("", "host"), ("http://example.org", "http://"), ("example.org:99999", "port")]
        {
            let error = typed.parse::<ServerAddress>().unwrap_err();
            assert!(error.split("): use").next().unwrap().contains(cause), "{error}");
        }
    }
}
