//! Reaches the server inside a friend's game, by all of its addresses at once.

use super::{DialError, Dialled, Purpose, STEP_LIMIT, shake_hands, tcp};
use crate::transport::network::{has_network, is_public};
use crate::transport::server_address::GameServer;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use slipframe_message::{Message, message};
use slipframe_signaling::seal::UdpAddress;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::time::{sleep, timeout};

const REDIAL: Duration = Duration::from_millis(500);

/// What one address came to. The later ones say more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    NoRoute,
    Silence,
    Refusal,
    AnotherGame,
}

/// The first to prove the key wins. The first to answer might not be the host: the same private
/// address is some other machine in every home.
pub(super) async fn dial(game: &GameServer, purpose: Purpose<'_>) -> Result<Dialled, DialError> {
    let try_address = async |address, is_first: bool| {
        if !is_first {
            sleep(REDIAL).await;
        }
        (address, is_first, reach(game, address, purpose).await)
    };
    let mut tries: FuturesUnordered<_> =
        game.addresses.iter().map(|at| try_address(*at, true)).collect();
    let mut misses = Vec::new();
    while misses.len() < game.addresses.len()
        && let Some((address, is_first, reached)) = tries.next().await
    {
        let miss = match reached {
            Ok(dialled) => return Ok(dialled),
            Err(miss) => miss,
        };
        misses.extend(is_first.then_some((address, miss)));
        // A silent address takes seconds to give up, and an outage may end meanwhile.
        if matches!(miss, Miss::Refusal | Miss::NoRoute) {
            tries.push(try_address(address, false));
        }
    }
    if misses.iter().all(|(_, miss)| *miss == Miss::NoRoute) && !has_network() {
        return Err(DialError::NoNetwork);
    }
    Err(DialError::NoHost(explain(&misses)))
}

async fn reach(
    game: &GameServer,
    address: SocketAddr,
    purpose: Purpose<'_>,
) -> Result<Dialled, Miss> {
    // Under heavy loss, one handshake can run out of time.
    for _ in 0..2 {
        let connected = timeout(STEP_LIMIT, tcp::connect(&[address])).await;
        let tcp = connected.map_err(|_| Miss::Silence)?.map_err(|error| match error.kind() {
            ErrorKind::ConnectionRefused => Miss::Refusal,
            ErrorKind::HostUnreachable | ErrorKind::TimedOut => Miss::Silence,
            _ => Miss::NoRoute,
        })?;
        // A zone names one of the host's interfaces, and so has no place here.
        let url = format!("ws://{}", SocketAddr::new(address.ip(), address.port()));
        let url = url.parse().expect("an address makes a URL");
        // A game's server has no call to name any other address.
        match shake_hands(tcp, url, purpose, |_| UdpAddress::Same).await {
            Ok(dialled) if dialled.fingerprint == game.fingerprint => return Ok(dialled),
            Ok(_) => return Err(Miss::AnotherGame),
            Err(DialError::Silent) => {}
            Err(_) => return Err(Miss::Refusal),
        }
    }
    Err(Miss::Silence)
}

fn explain(misses: &[(SocketAddr, Miss)]) -> Message {
    let public = || misses.iter().filter(|(address, _)| is_public(address.ip()));
    match public().map(|(_, miss)| *miss).max() {
        None => {
            message!(
                "dial-host-local",
                "the invitation works only on the host's own network or VPN, and only while that \
                room is open. If you are somewhere else, invite them instead"
            )
        }
        Some(Miss::NoRoute) if public().all(|(address, _)| address.is_ipv6()) => {
            message!(
                "dial-host-needs-ipv6",
                "from outside their home the invitation works only over IPv6, which your network \
                lacks. Invite them instead"
            )
        }
        Some(Miss::NoRoute) => {
            message!("dial-host-no-route", "this network has no way to the internet")
        }
        Some(Miss::Silence) => {
            message!(
                "dial-host-silent",
                "their router or firewall lets nothing in, or they have closed the room. Ask them \
                to check their network, or invite them instead"
            )
        }
        Some(Miss::Refusal) => {
            message!(
                "dial-host-refuses",
                "they have closed the room, or their router does not pass the port on. Ask for a \
                new invitation, or invite them instead"
            )
        }
        Some(Miss::AnotherGame) => {
            message!("dial-host-another-game", "the invitation is out of date. Ask for a new one")
        }
    }
}
