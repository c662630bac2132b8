use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::Duration;

use slipframe_signaling::protocol::{Notice, close};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::support::{Client, Node, PATIENCE, quick_target, room_target};

#[test]
fn the_defaults_let_a_host_make_nine_handshakes_three_times_over() {
    let node = Node::start("");
    let (mut host, guest) = node.pair("a");
    let spectators = (0..8).map(|n| node.enter("a", "watch", &n.to_string()));
    let mut callees: Vec<_> = spectators.chain([guest]).collect();
    callees.iter_mut().for_each(|callee| drop(callee.round_trip()));
    for _ in 0..3 {
        for callee in &callees {
            (0..15).for_each(|_| host.signal(callee.id, "x".repeat(1000)));
        }
        for callee in &mut callees {
            (0..15).for_each(|_| assert!(matches!(callee.notice(), Notice::Signal { .. })));
        }
    }
    assert!(!host.round_trip().iter().any(Message::is_close));
}

#[test]
fn message_size() {
    let node = Node::start("--max-message-bytes 1000");
    let (mut host, mut guest) = node.pair("a");
    guest.send(format!("{:1000}", "\"KeepAlive\""));
    guest.reaches(&mut host);
    let id = guest.id;
    guest.send(format!("{:1001}", "\"KeepAlive\""));
    guest.expect_close(close::LIMIT, "message too large: the limit is 1000 bytes");
    host.expect_left(id);
}

#[test]
fn message_size_is_still_explained_to_a_client_that_sends_megabytes() {
    let node = Node::start("");
    let mut client = node.enter("a", "play", "t");
    client.send("x".repeat(8 << 20));
    client.expect_close(close::LIMIT, "message too large");
}

#[test]
fn message_size_counts_all_fragments() {
    let node = Node::start("--max-message-bytes 1000");
    // Plain, since a seal would make a whole message of each fragment.
    let mut client = node.dial(&crate::support::room_target("a", "play", "t")).welcomed();
    for kind in [Data::Text, Data::Continue] {
        let fragment = Frame::message(vec![b' '; 600], OpCode::Data(kind), false);
        client.send(Message::Frame(fragment));
    }
    client.expect_close(close::LIMIT, "message too large");
}

#[test]
fn message_rate_counts_messages_and_pings() {
    let node = Node::start("--max-messages-per-second 2");
    for message in ["\"KeepAlive\"".into(), Message::Ping("".into())] {
        let (mut host, mut guest) = node.pair(&message.len().to_string());
        for _ in 0..100 {
            guest.send(message.clone());
        }
        host.expect_left(guest.id);
        guest.expect_close_at_last(close::LIMIT, "too many messages: the limit is 2 a second");
        assert_eq!(host.round_trip(), []);
    }
}

/// Signals `deaf`, which reads nothing, until the server has something to say to `sender`.
fn fill_queue(sender: &mut Client, deaf: &Client) -> Message {
    let heard = (0..2000).find_map(|_| {
        sender.signal(deaf.id, "x".repeat(8000));
        sender.round_trip().pop()
    });
    heard.expect("the server queued 16 MB")
}

#[test]
fn queued_bytes_close_a_stock_client_that_does_not_read() {
    let node = Node::start("--max-queued-bytes 40000 --max-messages-per-second 10000");
    let deaf = node.dial("/a").assigned();
    let mut host = node.enter("a", "play", "host");
    let heard = fill_queue(&mut host, &deaf).to_string();
    let notice = serde_json::from_str(&heard);
    assert!(matches!(notice, Ok(Notice::Left { id, .. }) if id == deaf.id), "{heard}");
    deaf.expect_close_at_last(close::LIMIT, "the limit is 40000 bytes queued");
    assert_eq!(host.round_trip(), []);
}

#[test]
fn spectators_are_closed_before_they_take_half_of_a_players_queue() {
    let node = Node::start("--max-queued-bytes 40000 --max-messages-per-second 10000");
    let mut slow = node.enter("a", "play", "host");
    // The first uses up its own share. What it leaves in the queue keeps the next within its, once
    // the kernel's buffers take no more.
    let flood = || {
        let mut spectator = node.enter("a", "watch", "s");
        (fill_queue(&mut spectator, &slow), spectator.id)
    };
    let own_share = "signals and reliable packets queued";
    Client::check_close(&flood().0, close::LIMIT, own_share);
    let (closing, last) = (0..5)
        .map(|_| flood())
        .find(|(closing, _)| !closing.to_string().contains(own_share))
        .unwrap();
    Client::check_close(&closing, close::LIMIT, "signals queued for a player");
    while !matches!(slow.notice(), Notice::Left { id, .. } if id == last) {}
    assert_eq!(slow.round_trip(), []);
}

#[test]
fn connections_from_one_address() {
    let node = Node::start("--max-connections-per-address 2");
    let (mut host, mut guest) = node.pair("a");
    for target in ["/b", &room_target("a", "watch", "s"), &quick_target(1, "tag=t")] {
        (node.dial(target)).expect_close(close::LIMIT, "from your address: the limit is 2");
    }
    host.reaches(&mut guest);
    guest.say_goodbye();
    node.dial("/b").assigned();
}

#[test]
fn sockets_that_never_finish_a_request_are_bounded_too() {
    let node = Node::start("--max-connections-per-address 1");
    let mut sockets = [(); 1 + 64 + 1].map(|()| TcpStream::connect(node.address).unwrap());
    let [first, .., last] = &mut sockets;
    last.set_read_timeout(Some(PATIENCE)).unwrap();
    assert_eq!(last.read_to_end(&mut Vec::new()).unwrap(), 0);

    let mut page = String::new();
    first.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").unwrap();
    first.read_to_string(&mut page).unwrap();
    assert!(page.contains("slipframe_sockets_dropped_total 1\n"), "{page}");
}

#[test]
fn connections_in_all() {
    let node = Node::start("--max-connections 2");
    let (mut host, mut guest) = node.pair("a");
    (node.dial("/b")).expect_close(close::LIMIT, "the server has too many connections");
    host.reaches(&mut guest);
}

#[test]
fn joins_a_minute_count_wrong_guesses() {
    let node = Node::start("--max-joins-per-minute 3");
    let (mut host, mut guest) = node.pair("a");
    (node.knock("b", "join", "t")).expect_close(close::NO_SUCH_ROOM, "no such room");
    (node.knock("c", "join", "t")).expect_close(close::LIMIT, "the limit is 3 a minute");
    host.reaches(&mut guest);
}

#[test]
fn rooms() {
    let node = Node::start("--max-rooms 2");
    let (a, _b) = (node.enter("a", "play", "t"), node.enter("b", "play", "t"));
    node.dial("/c").expect_close(close::LIMIT, "too many rooms");
    let _second_seat = node.enter("b", "join", "u");
    a.say_goodbye();
    node.dial("/c").assigned();
}

#[test]
fn idle_time_is_reset_by_pings_and_keep_alives_but_not_by_listening() {
    let node = Node::start("--idle-seconds 3");
    let mut pinging = node.enter("a", "play", "t");
    let mut keeping_alive = node.enter("b", "play", "t");
    let (mut talking, listening) = node.pair("c");
    for _ in 0..20 {
        sleep(Duration::from_millis(200));
        assert_eq!(pinging.round_trip(), []);
        keeping_alive.send("\"KeepAlive\"");
        talking.signal(listening.id, "are you there?");
    }
    assert_eq!(keeping_alive.round_trip(), []);
    let heard = listening.expect_close_at_last(close::LIMIT, "idle for too long: the limit is 3 s");
    assert!(heard < 20);
}

#[test]
fn a_request_that_is_too_slow_or_too_long_is_cut_off() {
    let node = Node::start("--idle-seconds 1");
    let long = format!("GET /health HTTP/1.1\r\nA: {}\r\n\r\n", "x".repeat(40_000));
    for request in ["GET /health HTTP/1.1\r\n", &long] {
        let mut stream = TcpStream::connect(node.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        if let Err(error) = stream.read_to_string(&mut response) {
            assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
        }
        assert!(!response.contains("200 OK"));
    }
}
