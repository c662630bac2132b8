//! Connects to whichever address answers.

use crate::transport::network::has_network;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use slipframe_message::message;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::time::sleep;

/// TCP repeats a lost SYN only after 1 s and 3 s. Fresh tries find the end of an outage sooner.
const STAGGER: Duration = Duration::from_millis(400);

/// Tries each address in turn and then again, without waiting for earlier tries to fail. So an
/// address that is dead, as an IPv6 one often is, costs only a moment.
pub(super) async fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let (mut tries, mut failures) = (FuturesUnordered::new(), 0);
    for address in addresses.iter().cycle() {
        tries.push(TcpStream::connect(address));
        tokio::select! {
            () = sleep(STAGGER) => {}
            Some(tried) = tries.next() => match tried {
                Ok(tcp) => return tcp.set_nodelay(true).map(|()| tcp),
                Err(error) if failures + 1 >= addresses.len() && tries.is_empty() => return Err(error),
                Err(_) => failures += 1,
            }
        }
    }
    Err(io::Error::other(message!("dial-no-address", "the name has no address")))
}

/// A network with no gateway is still a network: a refusal, for one, shows that it works.
pub(super) fn has_no_route(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, HostUnreachable};
    !matches!(error.kind(), ConnectionRefused | HostUnreachable) && !has_network()
}
