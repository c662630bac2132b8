use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use slipframe_signaling::Server;

use crate::support::{Client, extended_target, in_private_network};

#[test]
fn an_embedded_server_serves_until_it_is_dropped() {
    let server = Server::start(([127, 0, 0, 1], 0).into()).unwrap();
    let address = server.address();
    let mut host = Client::dial(address, "/a?role=play&ticket=1", None).welcomed();
    let mut guest = Client::dial(address, "/a?role=join&ticket=2", None).welcomed();
    host.expect_joined(&guest, true);
    host.reaches(&mut guest);
    crate::stun::expect_binding(address.port(), &[]);
    assert_eq!(Server::start(address).unwrap_err().kind(), ErrorKind::AddrInUse);

    drop(server);
    host.expect_close(1001, "the server is stopping");
    // A process that another test is starting holds copies of the sockets for a moment.
    crate::support::wait_for("the port", || Server::start(address).ok());
}

#[test]
fn an_embedded_server_relays_between_ipv4_and_ipv6() {
    in_private_network(&[], || {
        let server = Server::start((Ipv4Addr::UNSPECIFIED, 0).into()).unwrap();
        let port = server.address().port();
        let enter = |host: IpAddr, ticket| {
            Client::dial((host, port).into(), &extended_target("a", "play", ticket), None).served()
        };
        let mut host = enter(Ipv4Addr::LOCALHOST.into(), "1");
        host.relays_to(&mut enter(Ipv6Addr::LOCALHOST.into(), "2"));
        crate::stun::expect_binding(port, &[]);
        crate::stun::expect_ipv6_binding(port);
    });
}
