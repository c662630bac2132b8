use matchbox_protocol::JsonPeerEvent;
use serde_json::json;
use slipframe_signaling::protocol::close;
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Node, quick_target, room_target};

#[test]
fn plain_matchbox_clients_pair_signal_and_part() {
    let node = Node::start("");
    let mut first = node.dial("/test?next=2").assigned();
    let mut second = node.dial("/test").assigned();
    assert_eq!(first.event(), JsonPeerEvent::NewPeer(second.id));

    first.send("\"KeepAlive\"");
    let (sender, data) = (first.id, json!({"Offer": "v=0"}));
    first.signal(second.id, data.clone());
    assert_eq!(second.event(), JsonPeerEvent::Signal { sender, data });
    second.reaches(&mut first);

    first.say_goodbye();
    assert_eq!(second.event(), JsonPeerEvent::PeerLeft(sender));
}

#[test]
fn a_plain_client_and_a_slipframe_client_share_a_room() {
    let node = Node::start("");
    let mut plain = node.dial("/a").assigned();
    let mut ours = node.enter("a", "join", "t");
    assert_eq!(ours.members, [plain.as_member(true)]);
    assert_eq!(plain.event(), JsonPeerEvent::NewPeer(ours.id));
    plain.reaches(&mut ours);

    let mut ours = node.enter("b", "play", "t");
    ours.expect_joined(&node.dial("/b").assigned(), true);
}

#[test]
fn a_third_player_is_refused_until_a_seat_is_free() {
    let node = Node::start("");
    let (mut host, mut guest) = node.pair("a");
    for target in ["/a", &room_target("a", "play", "t"), &room_target("a", "join", "t")] {
        node.dial(target).expect_close(close::ROOM_FULL, "the room is full");
    }
    guest.reaches(&mut host);
    guest.say_goodbye();
    assert_eq!(node.enter("a", "join", "t").members, [host.as_member(true)]);
}

#[test]
fn joining_needs_a_player_in_the_room() {
    let node = Node::start("");
    (node.knock("a", "join", "t")).expect_close(close::NO_SUCH_ROOM, "no such room");
    assert_eq!(node.metric("rooms"), Some(0));
    let _spectator = node.enter("a", "watch", "s");
    (node.knock("a", "join", "t")).expect_close(close::NO_SUCH_ROOM, "no such room");
}

#[test]
fn codes_typed_differently_meet() {
    let node = Node::start("");
    let host = node.enter("K7M4QX", "play", "host");
    for typed in ["k7m4qx", "k7m-4Qx", "%20K7M%204QX", "k7m%E2%80%934qx", "k7m4qx/"] {
        let guest = node.enter(typed, "join", "guest");
        assert_eq!(guest.members, [host.as_member(true)], "{typed}");
    }
}

#[test]
fn the_names_of_pages_are_room_codes_too() {
    let node = Node::start("");
    for room in ["health", "metrics", "quick"] {
        let (mut host, mut guest) = node.pair(room);
        host.reaches(&mut guest);
    }
}

#[test]
fn signals_never_cross_rooms() {
    let node = Node::start("");
    let (mut host, mut guest) = node.pair("a");
    for target in [&room_target("b", "play", "host"), "/c", &quick_target(1, "tag=t")] {
        let mut outsider = node.dial(target);
        outsider.signal(guest.id, "from outside");
        assert!(!outsider.round_trip().iter().any(|heard| heard.is_close()));
    }
    host.reaches(&mut guest);
}

#[test]
fn a_signal_to_somebody_who_left_or_to_oneself_is_dropped() {
    let node = Node::start("");
    let (mut host, guest) = node.pair("a");
    let gone = guest.id;
    guest.say_goodbye();
    host.expect_left(gone);
    host.signal(gone, "late");
    host.signal(host.id, "echo");
    assert_eq!(host.round_trip(), []);
    host.expect_joined(&node.enter("a", "join", "next"), true);
}

#[test]
fn empty_rooms_are_freed_however_they_were_left() {
    let node = Node::start("");
    let pairs: Vec<_> = (0..20).map(|n| node.pair(&format!("room-{n}"))).collect();
    assert_eq!(node.metric("rooms"), Some(20));
    assert_eq!(node.metric("connections"), Some(40));
    for (host, guest) in pairs {
        drop(guest);
        host.say_goodbye();
    }
    node.await_metric("rooms", 0);
    assert_eq!(node.metric("connections"), Some(0));
}

#[test]
fn a_bad_url_is_refused_with_its_cause() {
    let node = Node::start("");
    let long = "x".repeat(200);
    for (target, cause) in [
        ("/", "the room code is empty"),
        ("/a.b", "cannot contain '.'"),
        ("/a%2Fb", "cannot contain '/'"),
        (
            "/quick/a?role=play&ticket=t&protocol=2",
            "the server address cannot have /quick in its path",
        ),
        ("/%ff", "cannot contain"),
        (&format!("/{long}"), "longer than 64"),
        ("/a?role=play", "a role and a ticket must come together"),
        ("/a?role=drive&ticket=t", "unknown variant `drive`"),
        (&format!("/a?role={}", "%C3%A9".repeat(200)), "bad query"),
        ("/a?role=play&ticket=", "a ticket must be 1 to 128 bytes"),
        (&format!("/a?role=play&ticket={long}"), "a ticket must be"),
    ] {
        node.dial(target).expect_close(close::BAD_REQUEST, cause);
    }
}

#[test]
fn a_client_of_another_protocol_is_told_so_and_replaces_nobody() {
    let node = Node::start("");
    let (mut host, mut guest) = node.pair("a");
    for target in ["/a?role=play&ticket=host", "/a?role=watch&ticket=s&protocol=3"] {
        node.dial(target).expect_close(close::BAD_REQUEST, "the query lacks protocol=2");
    }
    guest.reaches(&mut host);
}

#[test]
fn a_bad_message_closes_only_its_sender() {
    let node = Node::start("");
    let (mut host, mut guest) = node.pair("a");
    let (open, shut) = ("[".repeat(500), "]".repeat(500));
    let nested = format!(r#"{{"Signal":{{"receiver":"{}","data":{open}{shut}}}}}"#, host.id);
    for (message, cause) in [
        (Message::text("hello"), "not a matchbox request"),
        (r#"{"Signal":{"data":1}}"#.into(), "missing field `receiver`"),
        (nested.into(), "recursion limit"),
        (vec![1, 2, 3].into(), "not a relayed packet"),
    ] {
        let id = guest.id;
        guest.send(message);
        guest.expect_close(close::BAD_REQUEST, cause);
        host.expect_left(id);
        guest = node.enter("a", "join", "guest");
        host.expect_joined(&guest, true);
    }
    // An empty text frame without the mask that a client owes.
    guest.send_bytes(&[0x81, 0]);
    guest.expect_close(close::BAD_REQUEST, "unmasked");
}
