use std::net::{Ipv6Addr, UdpSocket};

use crate::support::{Client, Node, PATIENCE, in_private_network, server_command, uninterrupted};

const COOKIE: [u8; 4] = [0x21, 0x12, 0xa4, 0x42];

/// Laid out from RFC 8489 rather than by the server's own library.
pub fn message(kind: [u8; 2], transaction: u8, attributes: &[u8]) -> Vec<u8> {
    let length = (attributes.len() as u16).to_be_bytes();
    [&kind[..], &length, &COOKIE, &[transaction; 12], attributes].concat()
}

/// Sends `junk` and then a Binding request, whose answer must be the first to come back.
pub fn expect_binding(port: u16, junk: &[Vec<u8>]) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    for datagram in junk {
        socket.send(datagram).unwrap();
    }
    socket.send(&message([0, 1], 7, &[])).unwrap();

    let mut answer = [0; 100];
    let length = uninterrupted(|| socket.recv(&mut answer)).unwrap();
    let port = (socket.local_addr().unwrap().port() ^ 0x2112).to_be_bytes();
    let address = (0x7f00_0001 ^ u32::from_be_bytes(COOKIE)).to_be_bytes();
    let xor_mapped_address = [&[0, 0x20, 0, 8, 0, 1][..], &port, &address].concat();
    assert_eq!(answer[..length], message([1, 1], 7, &xor_mapped_address));
}

pub fn expect_ipv6_binding(port: u16) {
    let socket = UdpSocket::bind("[::1]:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.send_to(&message([0, 1], 7, &[]), (Ipv6Addr::LOCALHOST, port)).unwrap();
    let mut answer = [0; 100];
    assert_eq!(uninterrupted(|| socket.recv(&mut answer)).unwrap(), 44);
    assert_eq!(answer[20..26], [0, 0x20, 0, 20, 0, 2]);
}

#[test]
fn only_binding_requests_are_answered() {
    let node = Node::start("");
    let junk = [
        vec![],
        vec![0xff; 3000],
        message([1, 1], 1, &[]),
        message([0, 0x11], 2, &[]),
        message([0, 3], 3, &[]),
        message([0, 1], 4, &[0, 1, 0xff, 0xff]),
        message([0, 1], 5, &[])[..19].to_vec(),
    ];
    expect_binding(node.address.port(), &junk);
    node.await_metric("stun_answers_total", 1);
}

#[test]
fn clients_are_told_the_stun_port_and_of_no_third_party() {
    let node = Node::start("");
    let ice = node.enter("a", "play", "t").ice;
    assert_eq!(ice.stun_port, Some(node.address.port()));
    assert_eq!((ice.urls, ice.username, ice.credential), (vec![], None, None));

    for (flag, told) in [("--stun-port 3478", Some(3478)), ("--stun-port 0", None)] {
        assert_eq!(Node::start(flag).enter("a", "play", "t").ice.stun_port, told);
    }
}

#[test]
fn the_default_serves_both_families_and_gives_ipv4_clients_ipv4_answers() {
    in_private_network(&[], || {
        let node = Node::spawn(server_command("").env_remove("SLIPFRAME_LISTEN"));
        let port = node.address.port();
        expect_binding(port, &[]);
        expect_ipv6_binding(port);
        let _ipv6 = Client::dial((Ipv6Addr::LOCALHOST, port).into(), "/a", None).assigned();
        Client::dial(([127, 0, 0, 1], port).into(), "/a", None).assigned();
        node.process.log_line("address=127.0.0.1 ");
    });
}
