use slipframe_signaling::protocol::close;

use crate::support::{Client, Node};

fn dial_from(node: &Node, hops: &str, room: &str) -> Client {
    Client::dial(node.address, &format!("/{room}"), Some(hops))
}

#[test]
fn a_stranger_cannot_claim_another_address() {
    let node = Node::start("--max-connections-per-address 1 --trusted-proxy 192.0.2.0/24");
    let _first = dial_from(&node, "203.0.113.1", "a").assigned();
    dial_from(&node, "203.0.113.2", "b").expect_close(close::LIMIT, "your address");
}

#[test]
fn behind_trusted_proxies_the_last_untrusted_hop_counts() {
    let node =
        Node::start("--max-connections-per-address 1 --trusted-proxy 127.0.0.1,192.0.2.0/24");
    let _first = dial_from(&node, "203.0.113.1", "a").assigned();
    let _second = dial_from(&node, "203.0.113.2", "b").assigned();
    for hops in [
        "203.0.113.1",
        "::ffff:203.0.113.1",
        "198.51.100.9, 203.0.113.1",
        "nonsense, 203.0.113.1, 192.0.2.7",
    ] {
        dial_from(&node, hops, "c").expect_close(close::LIMIT, "your address");
    }
    node.process.log_line("address=203.0.113.1");
}

#[test]
fn an_ipv6_network_counts_as_one_address() {
    let node = Node::start("--max-connections-per-address 1 --trusted-proxy 127.0.0.0/8");
    let _first = dial_from(&node, "2001:db8:0:1::1", "a").assigned();
    dial_from(&node, "2001:db8:0:1:ffff::2", "b").expect_close(close::LIMIT, "your address");
    dial_from(&node, "2001:db8:0:2::1", "b").assigned();
}

#[test]
fn a_proxy_carries_more_clients_than_one_address_may() {
    let node = Node::start("--max-connections-per-address 1 --trusted-proxy 127.0.0.1");
    let dial = |n: u8| dial_from(&node, &format!("203.0.113.{n}"), &n.to_string()).assigned();
    let clients: Vec<_> = (0..100).map(dial).collect();
    assert_eq!(node.metric("connections"), Some(clients.len() as u64));
}

#[test]
fn a_player_whose_address_changed_takes_over_its_seat() {
    let node = Node::start("--max-connections-per-address 1 --trusted-proxy 127.0.0.1");
    let old = dial_from(&node, "203.0.113.1", "a?role=play&ticket=t&protocol=2").welcomed();
    let _new = dial_from(&node, "203.0.113.2", "a?role=play&ticket=t&protocol=2").welcomed();
    old.expect_close(close::REPLACED, "same ticket");
    dial_from(&node, "203.0.113.1", "b").assigned();
}
