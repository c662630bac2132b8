//! The STUN and TURN servers to use. They come from our signaling server alone: matchbox's default
//! would call a third party's.

use crate::transport::server_address::ServerAddress;
use matchbox_socket::RtcIceServerConfig;
use slipframe_signaling::protocol::IceServers;
use url::{Host, Url};

const MAX_URLS: usize = 8;

/// matchbox panics on a URL that it cannot parse, so each is taken apart and written afresh.
pub(crate) fn config(server: &ServerAddress, offered: &IceServers) -> RtcIceServerConfig {
    let has_login = [&offered.username, &offered.credential]
        .iter()
        .all(|text| text.as_ref().is_some_and(|text| !text.is_empty()));
    let own_stun = (server.url().and_then(Url::host).zip(offered.stun_port))
        .map(|(host, port)| format!("stun:{host}:{port}"));
    let urls = own_stun.iter().chain(&offered.urls).filter_map(|url| {
        let (scheme, host_and_port) = parse(url)?;
        (scheme == "stun" || has_login).then(|| format!("{scheme}:{host_and_port}"))
    });
    RtcIceServerConfig {
        urls: urls.take(MAX_URLS).collect(),
        username: offered.username.clone(),
        credential: offered.credential.clone(),
    }
}

/// The first relay's `host:port`.
pub(super) fn relay(config: &RtcIceServerConfig) -> Option<&str> {
    config.urls.iter().find_map(|url| url.strip_prefix("turn:"))
}

/// The scheme and `host:port` of a URL for UDP (RFC 7064 and 7065).
fn parse(url: &str) -> Option<(&str, String)> {
    let (scheme, rest) =
        url.split_once(':').filter(|(scheme, _)| matches!(*scheme, "stun" | "turn"))?;
    let rest = rest.strip_suffix("?transport=udp").unwrap_or(rest);
    let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
        Some((host, port)) => (host, port.parse::<u16>().ok()?),
        None => (rest, 3478),
    };
    let host = Host::parse(host).ok()?.to_string();
    let is_plain =
        host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_[]:".contains(&byte));
    is_plain.then(|| (scheme, format!("{host}:{port}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_usable_urls_reach_matchbox() {
        let urls = [
            "turn:relay.example?transport=udp",
            "turn:[::1]:5",
            "turn:a?transport=tcp",
            "turns:a:1",
            "stun:",
            "stun:a:b",
            "junk",
        ];
        let mut offered = IceServers {
            stun_port: Some(9),
            urls: urls.map(String::from).into(),
            ..IceServers::default()
        };
        let server = "wss://example.org".parse().unwrap();
        assert_eq!(config(&server, &offered).urls, ["stun:example.org:9"]);

        (offered.username, offered.credential) = (Some("user".into()), Some("password".into()));
        assert_eq!(
            config(&server, &offered).urls,
            ["stun:example.org:9", "turn:relay.example:3478", "turn:[::1]:5"]
        );
    }
}
