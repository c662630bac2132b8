use std::io::{ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, UdpSocket};

use slipframe_signaling::Server;
use socket2::{Domain, Socket, Type};

use crate::support::{Client, PATIENCE, in_private_network, room_target, uninterrupted};

#[test]
fn an_embedded_server_serves_until_it_is_dropped() {
    let server = Server::start(([127, 0, 0, 1], 0).into()).unwrap();
    let address = server.address();
    let mut host = Client::dial(address, &room_target("a", "play", "1"), None).welcomed();
    let mut guest = Client::dial(address, &room_target("a", "join", "2"), None).welcomed();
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
            Client::dial((host, port).into(), &room_target("a", "play", ticket), None).welcomed()
        };
        let mut host = enter(Ipv4Addr::LOCALHOST.into(), "1");
        host.relays_to(&mut enter(Ipv6Addr::LOCALHOST.into(), "2"));
        crate::stun::expect_binding(port, &[]);
        crate::stun::expect_ipv6_binding(port);
    });
}

fn is_served_over_tcp(from: IpAddr, server: SocketAddr) -> bool {
    let socket = Socket::new(Domain::for_address(server), Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::new(from, 0).into()).unwrap();
    socket.connect(&server.into()).unwrap();
    let (mut stream, mut answer) = (TcpStream::from(socket), String::new());
    stream.write_all(b"GET /health HTTP/1.0\r\n\r\n").is_ok()
        && stream.read_to_string(&mut answer).is_ok()
        && answer.contains("200 OK")
}

#[test]
fn a_server_for_local_networks_is_not_at_a_public_address_and_answers_none() {
    // A public and a private address of each family, which exist only inside this namespace.
    let addresses = ["203.0.113.5", "192.168.7.2", "2001:db8::5", "fd00::5"];
    in_private_network(&addresses, || {
        let server =
            Server::start_on_local_networks(0, slipframe_signaling::seal::ServerKey::random())
                .unwrap();
        let (port, request) = (server.address().port(), crate::stun::message([0, 1], 7, &[]));
        for pair in addresses.chunks(2) {
            let [public, private] = [0, 1].map(|at| pair[at].parse::<IpAddr>().unwrap());
            let listed = |ip| server.bound_ips().contains(ip);
            assert_eq!([&public, &private].map(listed), [false, true]);
            let refusal = TcpStream::connect((public, port)).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::ConnectionRefused);
            UdpSocket::bind((public, port)).expect("the server holds this port");

            // As through a port that the router forwards.
            let at = SocketAddr::new(private, port);
            assert_eq!([public, private].map(|from| is_served_over_tcp(from, at)), [false, true]);
            let [outsider, neighbour] = [public, private].map(|from| {
                let socket = UdpSocket::bind((from, 0)).unwrap();
                socket.send_to(&request, at).unwrap();
                socket
            });
            // Requests are answered in order, so the outsider's has been read by now.
            neighbour.set_read_timeout(Some(PATIENCE)).unwrap();
            uninterrupted(|| neighbour.recv(&mut [0; 100])).unwrap();
            outsider.set_nonblocking(true).unwrap();
            assert_eq!(outsider.recv(&mut [0; 100]).unwrap_err().kind(), ErrorKind::WouldBlock);
        }
    });
}
