//! Packets that the server carries between the clients of a room.

use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use matchbox_protocol::{JsonPeerEvent, PeerId};
use slipframe_signaling::protocol::{Notice, close};
use socket2::{Domain, Socket, Type};
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Client, Node, PATIENCE, room_target, wait_for};

const UNLIMITED: &str = "--max-relay-bytes-per-second 1000000000 --max-messages-per-second 100000";
const NOBODY: PeerId = PeerId(uuid::Uuid::max());

/// A client that reads nothing until told to, with its port.
fn slow_client(node: &Node, role: &str, buffer_bytes: usize) -> (Client, u16) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.set_recv_buffer_size(buffer_bytes).unwrap();
    socket.connect(&node.address.into()).unwrap();
    let stream = TcpStream::from(socket);
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.set_nodelay(true).unwrap();
    let port = stream.local_addr().unwrap().port();
    (Client::over(stream, &room_target("a", role, "slow"), None).welcomed(), port)
}

/// A slow host with its port, and a guest.
fn slow_host(node: &Node, buffer_bytes: usize) -> (Client, u16, Client) {
    let (mut host, port) = slow_client(node, "play", buffer_bytes);
    let guest = node.enter("a", "join", "guest");
    host.expect_joined(&guest, true);
    (host, port, guest)
}

#[test]
fn packets_pass_between_those_who_see_each_other() {
    let node = Node::start(UNLIMITED);
    let (mut host, mut guest) = node.pair("a");
    let [mut first, mut second] = ["1", "2"].map(|name| node.enter("a", "watch", name));
    let mut stranger = node.enter("b", "play", "t");
    assert_eq!((host.round_trip().len(), guest.round_trip().len()), (2, 2));
    host.relays_to(&mut guest);
    guest.relays_to(&mut host);
    host.relays_to(&mut first);
    first.relays_to(&mut guest);

    for receiver in [first.id, second.id, stranger.id, NOBODY] {
        first.relay(true, receiver, b"x");
        first.relay(false, receiver, b"x");
    }
    for client in [&mut first, &mut second, &mut stranger] {
        assert_eq!(client.round_trip(), []);
    }
    assert_eq!(node.metric("relayed_packets_total"), Some(8));
    assert_eq!(node.metric("relayed_bytes_total"), Some(4 * (2 * 17 + 2048 + 30)));
    assert_eq!(node.metric("relay_dropped_total{reason=\"no_receiver\"}"), Some(8));
}

#[test]
fn stock_clients_have_no_part_in_the_relay() {
    let node = Node::start("");
    let mut stock = node.dial("/a?protocol=2").assigned();
    let mut ours = node.enter("a", "play", "t");
    ours.relay(true, stock.id, b"x");
    ours.relay(false, stock.id, b"x");
    let id = ours.id;
    ours.say_goodbye();
    assert_eq!(stock.event(), JsonPeerEvent::NewPeer(id));
    assert_eq!(stock.event(), JsonPeerEvent::PeerLeft(id));

    stock.relay(true, id, b"x");
    stock.expect_close(close::BAD_REQUEST, "must be JSON text");
    let mut stock = node.dial("/a").assigned();
    stock.send(r#"{"Playing":true}"#);
    stock.expect_close(close::BAD_REQUEST, "needs a role and a ticket");
}

#[test]
fn bad_packets_and_requests_are_named() {
    let node = Node::start("");
    for (message, cause) in [
        (Message::from(vec![1; 16]), "not a relayed packet"),
        (vec![2; 30].into(), "a byte of 0 or 1"),
        (vec![0; 17 + 2049].into(), "at most 2048 bytes"),
        (r#"{"Playing":1}"#.into(), r#"{"Playing":BOOL}"#),
    ] {
        let mut client = node.enter("a", "play", "t");
        client.send(message);
        client.expect_close(close::BAD_REQUEST, cause);
    }
}

#[test]
fn the_relay_can_be_turned_off() {
    let node = Node::start("--no-relay");
    let [mut host, mut guest] =
        ["host", "guest"].map(|ticket| node.knock("a", "play", ticket).welcomed_with_relay(false));
    host.relay(true, guest.id, b"x");
    host.reaches(&mut guest);
    assert_eq!(node.metric("relay_dropped_total{reason=\"relay_off\"}"), Some(1));
}

#[test]
fn reliable_packets_keep_their_place_among_signals_and_are_not_counted_as_messages() {
    let node = Node::start("--max-messages-per-second 2");
    let (mut host, mut guest) = node.pair("a");
    for _ in 0..3 {
        (0..100).for_each(|serial| guest.relay(true, host.id, &[serial]));
        guest.signal(host.id, "next");
    }
    let id = guest.id;
    guest.say_goodbye();
    for _ in 0..3 {
        (0..100).for_each(|serial| host.expect_packet(true, id, &[serial]));
        assert!(matches!(host.notice(), Notice::Signal { .. }));
    }
    host.expect_left(id);
}

/// What the kernel has yet to send to the client at `port`. Bytes in flight do not count.
fn unsent_bytes(server: SocketAddr, port: u16) -> usize {
    let ends = format!("sport = :{} and dport = :{port}", server.port());
    let table = Command::new("ss").args(["-Htni", &ends]).output().unwrap().stdout;
    let table = String::from_utf8(table).unwrap();
    let unsent = table.split_whitespace().find_map(|word| word.strip_prefix("notsent:"));
    assert!(table.starts_with("ESTAB"), "{table}");
    unsent.map_or(0, |bytes| bytes.parse().unwrap())
}

#[test]
fn unreliable_packets_build_no_queue_here_or_in_the_kernel() {
    let node = Node::start(UNLIMITED);
    // Linux lets an unsent segment grow to half of the window, so a small one would hide it.
    let (mut host, port, mut guest) = slow_host(&node, 64 * 1024);
    for _ in 0..1500 {
        guest.relay(false, host.id, &[0; 600]);
        assert_eq!(guest.round_trip(), []);
    }
    let unsent = unsent_bytes(node.address, port);
    assert!(unsent < 6000, "{unsent}");
    assert!(host.round_trip().len() < 500);
    assert!(node.metric("relay_dropped_total{reason=\"stale\"}") > Some(900));
}

#[test]
fn a_sender_past_its_rate_is_paused_but_neither_deaf_nor_silent() {
    // The first packet costs a pause of 20 s, far longer than the silence allowed.
    let node = Node::start("--max-relay-bytes-per-second 100 --race-idle-seconds 2");
    let (mut host, mut guest) = node.pair("a");
    guest.relay(true, host.id, &[1; 2048]);
    guest.relay(true, host.id, b"held back");
    host.expect_packet(true, guest.id, &[1; 2048]);
    for _ in 0..15 {
        host.reaches(&mut guest);
        assert_eq!(host.round_trip(), []);
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    assert_eq!(node.metric("relay_pauses_total"), Some(1));
}

#[test]
fn a_pause_loses_nothing() {
    let node = Node::start("--max-relay-bytes-per-second 30000");
    let (mut host, mut guest) = node.pair("a");
    (0..40).for_each(|serial| guest.relay(true, host.id, &[serial; 1000]));
    (0..40).for_each(|serial| host.expect_packet(true, guest.id, &[serial; 1000]));
}

#[test]
fn whoever_fills_a_queue_is_closed_and_its_receiver_is_not() {
    for (role, by_signal) in [("play", true), ("play", false), ("watch", true), ("watch", false)] {
        let node = Node::start(UNLIMITED);
        let (mut host, _, guest) = slow_host(&node, 8192);
        guest.say_goodbye();
        // Each time round it leaves more behind.
        for _ in 0..6 {
            let mut sender = node.enter("a", role, "sender");
            let heard = (0..2000).find_map(|_| {
                match by_signal {
                    true => sender.signal(host.id, "x".repeat(2000)),
                    false => sender.relay(true, host.id, &[0; 2000]),
                }
                sender.round_trip().pop()
            });
            Client::check_close(&heard.unwrap(), close::LIMIT, "too many signals");
        }
        assert!(!host.round_trip().iter().any(Message::is_close));
    }
}

#[test]
fn a_spectator_that_does_not_read_is_closed_and_the_player_is_not() {
    let node = Node::start(UNLIMITED);
    let (spectator, _) = slow_client(&node, "watch", 8192);
    let mut host = node.enter("a", "play", "host");
    let heard = (0..2000).find_map(|_| {
        host.signal(spectator.id, "x".repeat(2000));
        host.round_trip().pop()
    });
    let notice = serde_json::from_str(&heard.unwrap().to_string());
    assert!(matches!(notice, Ok(Notice::Left { id, .. }) if id == spectator.id), "{notice:?}");
}

#[test]
fn a_client_that_ignores_its_acknowledgements_cannot_have_their_sender_closed() {
    let node = Node::start(&format!("{UNLIMITED} --race-idle-seconds 2"));
    let (mut deaf, _, mut guest) = slow_host(&node, 8192);
    let id = deaf.id;
    // More than the guest's share, were they all acknowledged.
    let mut pieces = 0..3000;
    let left = wait_for("somebody to be closed", || {
        loop {
            let sent = pieces.next().map(|_| deaf.relay(true, guest.id, b"piece"));
            for message in guest.round_trip() {
                match message {
                    Message::Binary(_) => guest.relay(true, id, &[0; 30]),
                    other => return Some(other.to_string()),
                }
            }
            sent?;
        }
    });
    assert!(matches!(serde_json::from_str(&left), Ok(Notice::Left { .. })), "{left}");
}

#[test]
fn a_pong_comes_after_all_that_was_queued_before_its_ping() {
    let node = Node::start(UNLIMITED);
    let (mut host, _, mut guest) = slow_host(&node, 8192);
    for _ in 0..50 {
        guest.relay(true, host.id, &[0; 1000]);
    }
    guest.say_goodbye();
    let heard = host.round_trip();
    assert_eq!(heard.len(), 51);
    assert!(heard[50].to_string().contains("Left"));
}
