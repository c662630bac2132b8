//! How soon the server says that a player has gone, and when it keeps the seat.

use std::thread::sleep;
use std::time::Duration;

use matchbox_protocol::JsonPeerEvent;
use slipframe_signaling::protocol::{Notice, close};

use crate::support::{Client, Node, room_target, wait_for};

/// Pings until a notice comes.
fn next_notice(client: &mut Client) -> Notice {
    let heard = wait_for("a notice", || client.round_trip().pop());
    serde_json::from_str(&heard.to_string()).unwrap()
}

fn expect_full(node: &Node) {
    node.knock("a", "play", "stranger").expect_close(close::ROOM_FULL, "full");
}

fn lose(lost: Client, other: &mut Client) {
    let id = lost.id;
    drop(lost);
    other.expect_left(id);
}

#[test]
fn a_silent_player_is_closed_and_so_is_one_who_waits_silently_for_it() {
    let node = Node::start("--race-idle-seconds 2");
    let (mut host, guest) = node.pair("a");
    host.set_playing(true);
    let Notice::Left { id, silent_ms, .. } = next_notice(&mut host) else { panic!() };
    assert!(id == guest.id && silent_ms >= 2000);
    guest.expect_close(close::LIMIT, "idle for too long: the limit is 2 s");
    host.expect_close(close::LIMIT, "idle for too long: the limit is 2 s");
}

#[test]
fn silence_proves_nothing_to_a_player_on_the_server_s_own_machine() {
    let node = Node::start("--race-idle-seconds 2 --trusted-proxy 127.0.0.1");
    let afar = Some("203.0.113.1");
    for (room, stayer, leaver, expected) in
        [("a", None, afar, true), ("b", None, None, false), ("c", afar, afar, false)]
    {
        let [_leaver, mut stayer] = [("1", leaver), ("2", stayer)].map(|(ticket, from)| {
            Client::dial(node.address, &room_target(room, "play", ticket), from).welcomed()
        });
        let Notice::Left { inconclusive, .. } = next_notice(&mut stayer) else { panic!() };
        assert_eq!(inconclusive, expected, "room {room}");
    }
}

#[test]
fn the_short_limit_is_only_for_our_own_player_with_an_opponent() {
    let node = Node::start("--race-idle-seconds 1");
    let alone = node.enter("a", "play", "t");
    let mut spectator = node.enter("b", "watch", "s");
    let [mut host, mut guest] = [(); 2].map(|()| node.dial("/b").assigned());
    assert_eq!(host.event(), JsonPeerEvent::NewPeer(guest.id));
    sleep(Duration::from_millis(2000));
    host.reaches(&mut guest);
    assert!(!spectator.round_trip().iter().any(|message| message.is_close()));

    let mut opponent = node.dial("/a").assigned();
    assert_eq!(opponent.event(), JsonPeerEvent::PeerLeft(alone.id));
    assert_eq!(alone.expect_close_at_last(close::LIMIT, "the limit is 1 s"), 1);
}

#[test]
fn a_guest_lost_in_the_lobby_leaves_its_seat_free() {
    let node = Node::start("");
    let (mut host, mut guest) = node.pair("a");
    guest.set_playing(true);
    lose(guest, &mut host);
    node.enter("a", "join", "new");
}

#[test]
fn a_seat_is_kept_until_the_opponent_stops_playing() {
    let node = Node::start("");
    let mut spectator = node.enter("a", "watch", "s");
    let (mut host, guest) = node.pair("a");
    host.set_playing(true);
    lose(guest, &mut host);
    spectator.set_playing(false);
    expect_full(&node);

    let mut host = node.enter("a", "play", "host");
    expect_full(&node);
    host.set_playing(false);
    node.enter("a", "join", "new");
}

#[test]
fn both_seats_outlast_an_outage_of_both_players() {
    let node = Node::start("");
    let _spectator = node.enter("a", "watch", "s");
    let (mut host, guest) = node.pair("a");
    host.set_playing(true);
    lose(guest, &mut host);
    drop(host);
    node.await_metric("connections", 1);
    let _host = node.enter("a", "play", "host");
    expect_full(&node);
    node.enter("a", "play", "guest");
}

#[test]
fn a_stock_opponent_always_has_the_seat_kept() {
    let node = Node::start("");
    let mut host = node.dial("/a").assigned();
    let id = node.enter("a", "join", "guest").id;
    assert_eq!(host.event(), JsonPeerEvent::NewPeer(id));
    assert_eq!(host.event(), JsonPeerEvent::PeerLeft(id));
    expect_full(&node);
}
