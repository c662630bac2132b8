use matchbox_protocol::JsonPeerEvent;
use slipframe_signaling::protocol::close;

use crate::support::Node;

#[test]
fn a_spectator_can_come_first_and_takes_no_seat() {
    let node = Node::start("");
    let mut spectator = node.enter("a", "watch", "s");
    let (mut host, guest) = node.pair("a");
    let earlier = [spectator.as_member(false), host.as_member(true)];
    assert_eq!(guest.members, earlier);
    spectator.expect_joined(&host, true);
    spectator.expect_joined(&guest, true);
    host.reaches(&mut spectator);
    spectator.reaches(&mut host);
}

#[test]
fn spectators_neither_see_nor_reach_each_other() {
    let node = Node::start("");
    let mut host = node.enter("a", "play", "host");
    let mut first = node.enter("a", "watch", "1");
    let mut second = node.enter("a", "watch", "2");
    assert_eq!(second.members, [host.as_member(true)]);
    host.expect_joined(&first, false);
    host.expect_joined(&second, false);

    let id = second.id;
    second.signal(first.id, "psst");
    second.say_goodbye();
    host.expect_left(id);
    host.reaches(&mut first);
}

#[test]
fn a_plain_matchbox_client_never_hears_of_spectators() {
    let node = Node::start("");
    let mut plain = node.dial("/a").assigned();
    let mut spectator = node.enter("a", "watch", "s");
    spectator.signal(plain.id, "offer");
    spectator.say_goodbye();
    let other = node.dial("/a").assigned();
    assert_eq!(plain.event(), JsonPeerEvent::NewPeer(other.id));
}

#[test]
fn the_ninth_spectator_is_refused_but_one_of_the_eight_can_reconnect() {
    let node = Node::start("");
    let _eight = [0, 1, 2, 3, 4, 5, 6, 7].map(|n| node.enter("a", "watch", &n.to_string()));
    (node.knock("a", "watch", "ninth")).expect_close(close::GALLERY_FULL, "the limit is 8");
    let _again = node.enter("a", "watch", "3");
    assert_eq!(node.pair("a").0.members.len(), 8);
}

#[test]
fn a_spectators_ticket_does_not_win_a_seat() {
    let node = Node::start("");
    let (mut host, _guest) = node.pair("a");
    let mut spectator = node.enter("a", "watch", "s");
    (node.knock("a", "play", "s")).expect_close(close::ROOM_FULL, "full");
    host.reaches(&mut spectator);
}
