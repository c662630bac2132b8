use std::time::{Duration, Instant};

use slipframe_signaling::protocol::close;

use crate::support::{Node, wait_for};

#[test]
fn the_same_ticket_takes_over_a_seat_in_a_full_room_at_every_limit() {
    let node = Node::start("--max-connections-per-address 2 --max-connections 2 --max-rooms 1");
    let (mut host, mut guest) = node.pair("a");
    for _ in 0..20 {
        let again = node.enter("a", "join", "guest");
        assert_eq!(again.members, [host.as_member(true)]);
        host.expect_left(guest.id);
        host.expect_joined(&again, true);
        std::mem::replace(&mut guest, again).expect_close(close::REPLACED, "same ticket");
        guest.reaches(&mut host);
    }
    assert_eq!(node.metric("connections"), Some(2));
}

#[test]
fn a_lone_player_can_replace_itself_by_joining() {
    let node = Node::start("");
    let old = node.enter("a", "play", "t");
    assert_eq!(node.enter("a", "join", "t").members, []);
    old.expect_close(close::REPLACED, "same ticket");
}

#[test]
fn a_ticket_counts_only_in_its_own_room() {
    let node = Node::start("");
    let (mut host, mut guest) = node.pair("a");
    let _elsewhere = node.enter("b", "play", "host");
    guest.reaches(&mut host);
}

#[test]
fn a_broken_connection_keeps_its_seat_for_its_ticket() {
    let node = Node::start("");
    let (mut host, guest) = node.racing_pair("a");
    let lost = guest.id;
    drop(guest);
    host.expect_left(lost);
    (node.knock("a", "play", "stranger")).expect_close(close::ROOM_FULL, "full");
    node.dial("/a").expect_close(close::ROOM_FULL, "full");

    let back = node.enter("a", "join", "guest");
    host.expect_joined(&back, true);
    back.say_goodbye();
    node.enter("a", "join", "stranger");
}

#[test]
fn a_connection_that_falls_silent_keeps_its_seat_too() {
    let node = Node::start("--idle-seconds 3");
    let (mut host, _silent) = node.racing_pair("a");
    wait_for("the guest to time out", || host.round_trip().pop());
    (node.knock("a", "play", "stranger")).expect_close(close::ROOM_FULL, "full");
}

#[test]
fn both_seats_are_kept_while_a_spectator_holds_the_room_open() {
    let node = Node::start("");
    let players = node.racing_pair("a");
    let _spectator = node.enter("a", "watch", "s");
    drop(players);
    node.await_metric("connections", 1);
    (node.knock("a", "play", "stranger")).expect_close(close::ROOM_FULL, "full");
    let _guest = node.enter("a", "join", "guest");
    (node.knock("a", "play", "stranger")).expect_close(close::ROOM_FULL, "full");
    node.enter("a", "join", "host");
}

#[test]
fn a_player_with_no_opponent_reserves_nothing() {
    let node = Node::start("");
    let _spectator = node.enter("a", "watch", "s");
    let mut alone = node.enter("a", "play", "alone");
    alone.set_playing(true);
    drop(alone);
    node.await_metric("connections", 1);
    // A stock client, unlike ours, does not free a kept seat by entering.
    let _first = node.dial("/a").assigned();
    node.dial("/a").assigned();
}

#[test]
fn a_reservation_runs_out() {
    let node = Node::start("--reservation-seconds 1");
    let (mut host, guest) = node.racing_pair("a");
    let (lost, since) = (guest.id, Instant::now());
    drop(guest);
    host.expect_left(lost);
    wait_for("the seat", || (node.knock("a", "join", "stranger").read().is_text()).then_some(()));
    assert!(since.elapsed() >= Duration::from_secs(1));
}

#[test]
fn reservations_go_with_an_empty_room() {
    let node = Node::start("");
    drop(node.racing_pair("a"));
    node.await_metric("rooms", 0);
    let _first = node.dial("/a").assigned();
    node.dial("/a").assigned();
}
