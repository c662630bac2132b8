//! The STUN and TURN servers that a client is told of, with credentials for coturn.

use std::num::{NonZeroU16, NonZeroU32};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use hmac::{Hmac, KeyInit, Mac};
use hyper::http::uri::Authority;
use matchbox_protocol::PeerId;
use sha1::Sha1;

use crate::protocol::IceServers;

#[derive(Args, Clone)]
#[command(next_help_heading = "TURN")]
pub struct TurnSettings {
    /// A TURN server, as turn:HOST:PORT. May be repeated
    #[arg(long, env = "SLIPFRAME_TURN_URL", value_name = "URL", requires = "turn_secret")]
    #[arg(value_delimiter = ',', value_parser = parse_turn_url)]
    turn_url: Vec<String>,

    /// coturn's static-auth-secret. Prefer the variable: other users can read a flag
    #[arg(long, env = "SLIPFRAME_TURN_SECRET", value_name = "SECRET", requires = "turn_url")]
    #[arg(hide_env_values = true, value_parser = NonEmptyStringValueParser::new())]
    turn_secret: Option<String>,

    /// How long TURN credentials can open a relay. They are renewed after half of it
    #[arg(long, env = "SLIPFRAME_TURN_SECONDS", value_name = "N")]
    #[arg(default_value_t = Self::default().turn_seconds)]
    turn_seconds: NonZeroU32,
}

impl Default for TurnSettings {
    fn default() -> Self {
        Self {
            turn_url: Vec::new(),
            turn_secret: None,
            turn_seconds: const { NonZeroU32::new(3600).unwrap() },
        }
    }
}

impl TurnSettings {
    /// None if there are no credentials to renew.
    pub fn renewal_period(&self) -> Option<Duration> {
        let lifetime = Duration::from_secs(self.turn_seconds.get().into());
        self.turn_secret.is_some().then_some(lifetime / 2)
    }

    /// Credentials follow coturn's REST scheme: the user name is `EXPIRY:NAME`, and the password
    /// is its HMAC under the shared secret.
    pub fn ice_servers(&self, stun_port: Option<u16>, client: PeerId) -> IceServers {
        let mut ice = IceServers { stun_port, ..IceServers::default() };
        if let Some(secret) = &self.turn_secret {
            let now = SystemTime::now().duration_since(UNIX_EPOCH);
            let expiry = now.unwrap_or_default().as_secs() + u64::from(self.turn_seconds.get());
            let username = format!("{expiry}:{client}");
            let signature = Hmac::<Sha1>::new_from_slice(secret.as_bytes())
                .expect("HMAC takes a key of any length")
                .chain_update(&username)
                .finalize();
            ice.urls = self.turn_url.clone();
            ice.username = Some(username);
            ice.credential = Some(BASE64_STANDARD.encode(signature.into_bytes()));
        }
        ice
    }
}

/// A malformed URL would panic matchbox in every client, and it speaks TURN over UDP only.
fn parse_turn_url(text: &str) -> Result<String, &'static str> {
    let url = text.trim();
    let is_host_and_port = |text: &str| {
        let Ok(authority) = text.parse::<Authority>() else {
            return false;
        };
        let host = authority.host();
        let is_port = |text: &str| text.parse::<NonZeroU16>().is_ok();
        let rest = text.strip_prefix(host).filter(|_| !host.is_empty());
        rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix(':').is_some_and(is_port))
    };
    let bare = url.strip_suffix("?transport=udp").unwrap_or(url);
    match bare.strip_prefix("turn:") {
        Some(address) if is_host_and_port(address) => Ok(url.to_owned()),
        _ => Err("expected turn:HOST or turn:HOST:PORT (clients relay over UDP only)"),
    }
}
