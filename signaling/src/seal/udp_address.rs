//! Where a server takes datagrams. It says so in the first line of its handshake's greeting.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

const MAX_HOST_BYTES: usize = 253;

/// Where a client sends its datagrams.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UdpAddress {
    /// Nowhere: the WebSocket carries them.
    None,
    /// To the address and port that its WebSocket reached.
    Same,
    /// To this `HOST:PORT`.
    Other(String),
}

impl UdpAddress {
    /// The greeting, behind a line that holds this.
    pub fn before(&self, greeting: &[u8]) -> Vec<u8> {
        [format!("{self}\n").as_bytes(), greeting].concat()
    }

    /// Undoes [`before`](Self::before). A line that cannot be read names no address.
    pub fn split_from(greeting: &[u8]) -> (Self, &[u8]) {
        let mut parts = greeting.splitn(2, |byte| *byte == b'\n');
        let address = parts.next().and_then(|line| str::from_utf8(line).ok()?.parse().ok());
        (address.unwrap_or(Self::None), parts.next().unwrap_or(greeting))
    }
}

impl fmt::Display for UdpAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::None => "none",
            Self::Same => "same",
            Self::Other(address) => address,
        })
    }
}

impl FromStr for UdpAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_host = |host: &str| {
            let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
            (1..=MAX_HOST_BYTES).contains(&host.len()) && host.bytes().all(is_in_name)
        };
        let text = text.trim().to_ascii_lowercase();
        match text.rsplit_once(':') {
            None if text == "none" => Ok(Self::None),
            None if text == "same" => Ok(Self::Same),
            Some((host, port))
                if port.parse::<NonZeroU16>().is_ok()
                    && (is_host(host) || text.parse::<std::net::SocketAddr>().is_ok()) =>
            {
                Ok(Self::Other(text))
            }
            _ => Err("expected HOST:PORT, [IPV6]:PORT, same or none"),
        }
    }
}
