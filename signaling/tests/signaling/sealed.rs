//! What is particular to sealed connections. The other tests' players are sealed too.

use slipframe_signaling::protocol::close;

use crate::quick_match::matched;
use crate::support::{Client, Cluster, Node, connect, quick_target, room_target};

#[test]
fn a_sealed_client_meets_a_plain_one() {
    let node = Node::start("");
    let mut sealed = node.enter("k7m-4qx", "play", "1");
    let mut plain = node.dial(&room_target("K7M4QX", "join", "2")).welcomed();
    sealed.expect_joined(&plain, true);
    sealed.relays_to(&mut plain);
    plain.relays_to(&mut sealed);
}

#[test]
fn a_bad_route_is_refused_under_the_seal() {
    let node = Node::start("");
    for (target, cause) in [("/a.b", "cannot contain '.'"), ("a b", "a path and query")] {
        Client::sealed(connect(node.address), target).expect_close(close::BAD_REQUEST, cause);
    }
    node.dial("/00.sealed?hello=1").expect_close(close::BAD_REQUEST, "cannot contain '.'");
}

#[test]
fn a_frame_that_somebody_slips_in_is_no_goodbye_and_frees_no_seat() {
    let node = Node::start("");
    // A close frame, and a binary message, each masked with zeros.
    for (room, frame) in [("a", &[0x88, 0x80, 0, 0, 0, 0][..]), ("b", &[0x82, 0x81, 0, 0, 0, 0, 8])]
    {
        let (mut host, mut guest) = node.racing_pair(room);
        guest.send_bytes(frame);
        host.expect_left(guest.id);
        node.knock(room, "join", "stranger").expect_close(close::ROOM_FULL, "full");
    }
}

#[test]
fn sealed_clients_meet_across_two_nodes() {
    let cluster = Cluster::start("");
    let dial = |host, target: String| Client::sealed(cluster.connect(host), &target);
    for version in 0..30 {
        let [a, b] = ["tag=a", "tag=b"].map(|tag| dial(1, quick_target(version, tag)));
        let mut host = dial(1, room_target(&matched(a, "b"), "play", "1")).welcomed();
        let mut guest = dial(2, room_target(&matched(b, "a"), "join", "2")).welcomed();
        host.expect_joined(&guest, true);
        host.relays_to(&mut guest);
    }
    assert!(cluster.nodes.iter().all(|node| node.metric("admitted_total") > Some(0)));
}
