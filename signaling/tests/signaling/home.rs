//! The server that faces the internet from a player's home.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream, UdpSocket};

use slipframe_signaling::protocol::close;
use slipframe_signaling::{RoomCode, Server};
use socket2::{Domain, Socket, Type};

use crate::support::{Client, PATIENCE, connect, quick_target, room_target, uninterrupted};

struct Home {
    server: Server,
    code: String,
}

impl Home {
    /// In a private network, since it listens on every address.
    fn with(test: impl FnOnce(Self) + Send) {
        crate::support::in_private_network(&["11.0.0.1/24"], || {
            let code = RoomCode::secret();
            test(Self {
                code: code.to_string(),
                server: Server::start_for_invited(
                    0,
                    slipframe_signaling::seal::ServerKey::random(),
                    code,
                )
                .unwrap(),
            })
        });
    }

    fn connect_from(&self, ip: Ipv4Addr) -> TcpStream {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from((ip, 0)).into()).unwrap();
        socket.connect(&self.server.address().into()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.into()
    }

    fn enter_from(&self, ip: Ipv4Addr, ticket: &str) -> Client {
        Client::sealed(self.connect_from(ip), &room_target(&self.code, "play", ticket)).welcomed()
    }
}

fn answer_to(mut stream: TcpStream, request: &str) -> String {
    let mut answer = String::new();
    let _ = stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut answer));
    answer
}

const HOST: Ipv4Addr = Ipv4Addr::LOCALHOST;
const GUEST: Ipv4Addr = Ipv4Addr::new(11, 0, 0, 2);
const STRANGER: Ipv4Addr = Ipv4Addr::new(11, 0, 0, 3);

#[test]
fn only_a_sealed_client_with_the_secret_is_admitted_and_there_are_no_pages() {
    Home::with(|home| {
        let (mut host, mut guest) = (home.enter_from(HOST, "1"), home.enter_from(GUEST, "2"));
        host.expect_joined(&guest, true);
        host.relays_to(&mut guest);
        let address = home.server.address();
        for target in [room_target("guess", "watch", "3"), quick_target(1, "tag=a"), "/".into()] {
            Client::sealed(connect(address), &target)
                .expect_close(close::NO_SUCH_ROOM, "only for those who have its invitation");
        }
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
            Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
        let plain_room = room_target(&home.code, "watch", "4");
        for (path, headers) in
            [("/", ""), ("/health", ""), ("/metrics", ""), (&plain_room, upgrade)]
        {
            let request = format!("GET {path} HTTP/1.1\r\nHost: a\r\n{headers}\r\n");
            let answer = answer_to(connect(address), &request);
            assert!(answer.starts_with("HTTP/1.1 404") && answer.ends_with("\r\n\r\n"), "{answer}");
        }
    });
}

#[test]
fn stun_is_answered_for_guests_alone() {
    Home::with(|home| {
        let _guest = home.enter_from(GUEST, "1");
        let [stranger, guest] = [STRANGER, GUEST].map(|ip| {
            let socket = UdpSocket::bind((ip, 0)).unwrap();
            socket.send_to(&crate::stun::message([0, 1], 7, &[]), home.server.address()).unwrap();
            socket
        });
        // Requests are answered in order, so the stranger's has been read by now.
        guest.set_read_timeout(Some(PATIENCE)).unwrap();
        uninterrupted(|| guest.recv(&mut [0; 100])).unwrap();
        stranger.set_nonblocking(true).unwrap();
        assert_eq!(stranger.recv(&mut [0; 100]).unwrap_err().kind(), ErrorKind::WouldBlock);
    });
}

#[test]
fn strangers_get_few_sockets_and_lock_nobody_out() {
    Home::with(|home| {
        let is_answered =
            |ip| !answer_to(home.connect_from(ip), "GET / HTTP/1.0\r\n\r\n").is_empty();
        let hold = |last_byte| [(); 20].map(|()| home.connect_from([11, 0, 0, last_byte].into()));
        let mut host = home.enter_from(HOST, "1");
        let [oldest, _others @ ..] = hold(10);
        assert_eq!([[11, 0, 0, 10].into(), STRANGER].map(is_answered), [false, true]);
        let _crowd = [11, 12, 13, 14].map(hold);
        let guest = home.enter_from(GUEST, "2");
        host.expect_joined(&guest, true);
        assert_eq!(answer_to(oldest, "GET / HTTP/1.0\r\n\r\n"), "");
    });
}

#[test]
fn an_address_that_keeps_trying_is_shut_out() {
    Home::with(|home| {
        let is_answered =
            |ip| !answer_to(home.connect_from(ip), "GET / HTTP/1.0\r\n\r\n").is_empty();
        assert!((0..200).all(|_| is_answered(STRANGER)));
        assert!((0..2000).any(|_| !is_answered(STRANGER)));
        assert!(is_answered(GUEST));
    });
}
