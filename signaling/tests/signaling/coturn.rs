//! The server's credentials against coturn with the shipped configuration.
//!
//! Each test runs in a network namespace of its own, which has only the addresses below and no
//! way out.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use slipframe_signaling::protocol::{IceServers, Notice};
use tempfile::TempDir;

use crate::support::turn::TurnClient;
use crate::support::{Node, PATIENCE, Process, deploy_file, in_private_network};

/// Documentation addresses stand in for public ones.
const RELAY: [&str; 2] = ["198.51.100.1", "2001:db8::1"];
const PUBLIC_PEER: [&str; 2] = ["198.51.100.2", "2001:db8::2"];
const PRIVATE_PEERS: [&str; 6] =
    ["10.77.0.1", "100.64.0.1", "169.254.77.1", "172.16.0.1", "192.168.0.1", "fd77::1"];
const SECRET: &str = "shared-secret";

fn with_coturn(test: impl FnOnce()) {
    in_private_network(&[&RELAY[..], &PUBLIC_PEER, &PRIVATE_PEERS].concat(), || {
        let folder = TempDir::new().unwrap();
        let _coturn = start_coturn(&folder, &[]);
        test();
    });
}

fn start_coturn(folder: &TempDir, edits: &[(&str, &str)]) -> Process {
    let shipped = deploy_file("turnserver.conf", &[&[("CHANGE-ME", SECRET)], edits].concat());
    fs::write(folder.path().join("turnserver.conf"), shipped).unwrap();
    let [ipv4, ipv6] = RELAY;
    let flags = format!(
        "-c ./turnserver.conf --pidfile pid --db db --listening-ip {ipv4} \
        --relay-ip {ipv4} --relay-ip {ipv6}"
    );
    let mut command = Command::new("turnserver");
    Process::spawn(command.args(flags.split(' ')).current_dir(folder))
}

fn credentials(flags: &str) -> IceServers {
    let node = Node::start(&format!("--turn-url turn:{}:3478 {flags}", RELAY[0]));
    node.enter("a", "play", "t").ice
}

fn peer_at(address: &str) -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind((address.parse::<IpAddr>().unwrap(), 0)).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

#[test]
fn minted_credentials_relay_to_a_public_address() {
    with_coturn(|| {
        for address in PUBLIC_PEER {
            let (peer, address) = peer_at(address);
            let mut client = TurnClient::new(&credentials(&format!("--turn-secret {SECRET}")));
            assert_eq!(client.allocate(address.ip()), Ok(()));
            assert_eq!(client.permit(address), Ok(()), "{address}");
            client.send(address, b"hello");

            let mut datagram = [0; 16];
            let (length, sender) = peer.recv_from(&mut datagram).unwrap();
            assert_eq!(&datagram[..length], b"hello");
            assert!(RELAY.contains(&sender.ip().to_string().as_str()));
        }
    });
}

#[test]
fn wrong_and_expired_credentials_are_refused() {
    with_coturn(|| {
        let wrong = credentials("--turn-secret another-secret");
        let expired = credentials(&format!("--turn-secret {SECRET} --turn-seconds 1"));
        thread::sleep(Duration::from_secs(3));
        for ice in [wrong, expired] {
            let family = RELAY[0].parse().unwrap();
            assert_eq!(TurnClient::new(&ice).allocate(family), Err(401));
        }
    });
}

#[test]
fn renewed_credentials_open_a_relay_after_the_first_have_expired() {
    with_coturn(|| {
        let turn = format!("--turn-url turn:{}:3478 --turn-secret {SECRET}", RELAY[0]);
        let node = Node::start(&format!("{turn} --turn-seconds 4"));
        let mut stock = node.dial("/a").assigned();
        let mut player = node.enter("b", "play", "t");
        let (peer, address) = peer_at(PUBLIC_PEER[0]);
        let mut early = TurnClient::new(&player.ice);
        assert_eq!(early.allocate(address.ip()), Ok(()));

        let [_, _, Notice::Ice(renewed)] = [(); 3].map(|()| player.notice()) else {
            panic!("expected credentials");
        };
        assert_eq!(TurnClient::new(&renewed).allocate(address.ip()), Ok(()));
        assert_eq!(TurnClient::new(&player.ice).allocate(address.ip()), Err(401));
        assert_eq!(stock.round_trip(), []);

        // A relay that is open outlives its credentials.
        assert_eq!(early.permit(address), Ok(()));
        early.send(address, b"hello");
        assert_eq!(peer.recv(&mut [0; 16]).unwrap(), 5);
    });
}

/// The shipped setting has to override a short lifetime that comes before it.
#[test]
fn a_nonce_never_goes_stale() {
    let short = "stale-nonce=1\n";
    in_private_network(&[&RELAY[..], &PUBLIC_PEER].concat(), || {
        for (edited, expected) in
            [(short.to_owned(), Err(438)), (format!("{short}stale-nonce=0"), Ok(()))]
        {
            let folder = TempDir::new().unwrap();
            let _coturn = start_coturn(&folder, &[("stale-nonce=0", &edited)]);
            let (_peer, address) = peer_at(PUBLIC_PEER[0]);
            let mut client = TurnClient::new(&credentials(&format!("--turn-secret {SECRET}")));
            assert_eq!(client.allocate(address.ip()), Ok(()));
            thread::sleep(Duration::from_secs(3));
            assert_eq!(client.permit(address), expected);
        }
    });
}

#[test]
fn loopback_and_private_addresses_are_refused() {
    with_coturn(|| {
        let ice = credentials(&format!("--turn-secret {SECRET}"));
        for address in PRIVATE_PEERS.iter().chain(&["127.0.0.1", "::1"]) {
            let (_peer, address) = peer_at(address);
            let mut client = TurnClient::new(&ice);
            assert_eq!(client.allocate(address.ip()), Ok(()));
            assert_eq!(client.permit(address), Err(403), "{address}");
        }
    });
}
