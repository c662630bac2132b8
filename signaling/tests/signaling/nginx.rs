use std::io::{Read, Write};

use slipframe_signaling::RoomCode;
use slipframe_signaling::protocol::close;

use crate::quick_match::matched;
use crate::support::{Client, Cluster, Node, quick_target, room_target, wait_for};

impl Cluster {
    fn meet(&self, host_types: &str, guest_types: &str) -> (Client, Client) {
        let host = self.dial(&room_target(host_types, "play", "host"));
        let mut host = host.welcomed();
        let guest = self.dial(&room_target(guest_types, "join", "guest"));
        let mut guest = guest.welcomed();
        host.expect_joined(&guest, true);
        host.reaches(&mut guest);
        (host, guest)
    }

    fn assert_both_nodes_were_used(&self) {
        for node in &self.nodes {
            assert_ne!(node.metric("admitted_total"), Some(0));
        }
    }
}

#[test]
fn codes_typed_differently_meet_across_two_nodes() {
    let cluster = Cluster::start("");
    for (index, letter) in ('a'..='z').chain('0'..='9').enumerate() {
        let separator = ["-", "%20", "%E2%80%93", "", "%20-%20"][index % 5];
        let typed = ["", &letter.to_string(), "k", &letter.to_string(), "7x_"].join(separator);
        cluster.meet(&format!("{letter}k{letter}7x_").to_uppercase(), &typed);
    }
    cluster.meet("a", "-A");
    cluster.meet("HEALTH", "health");
    cluster.assert_both_nodes_were_used();
}

#[test]
fn quick_match_meets_across_two_nodes() {
    let cluster = Cluster::start("");
    for version in 0..20 {
        let a = cluster.dial(&quick_target(version, "tag=a"));
        let b = cluster.dial(&quick_target(version, "tag=b&avoid=c"));
        cluster.meet(&matched(a, "b"), &matched(b, "a"));
    }
    cluster.assert_both_nodes_were_used();
}

#[test]
fn a_ticket_finds_its_seat_from_a_new_address() {
    let cluster = Cluster::start("");
    for host in 10..20 {
        let code = RoomCode::random().to_string();
        let (mut player, old) = cluster.meet(&code, &code);
        let target = format!("/{code}?protocol=2&ticket=guest&role=play");
        let new = Client::over(cluster.connect(host), &target, None).welcomed();
        player.expect_left(old.id);
        player.expect_joined(&new, true);
        old.expect_close(close::REPLACED, "same ticket");
    }
}

#[test]
fn players_meet_again_when_their_node_has_stopped() {
    let mut cluster = Cluster::start("");
    let (host, _guest) = cluster.meet("K7M4QX", "K7M4QX");
    let is_theirs = |node: &&mut Node| node.metric("rooms") == Some(1);
    let node = cluster.nodes.iter_mut().find(is_theirs).unwrap();
    node.process.terminate();
    host.expect_close(1001, "stopping");
    cluster.meet("K7M4QX", "k7m-4qx");
}

#[test]
fn a_dead_node_is_logged_without_the_ticket() {
    let mut cluster = Cluster::start("");
    for node in &mut cluster.nodes {
        node.process.terminate();
    }
    let mut stream = cluster.connect(1);
    write!(stream, "GET /K7M4QX?role=play&ticket=hush HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 502");
    let failures = wait_for("the log", || Some(cluster.failures()).filter(|log| !log.is_empty()));
    assert!(
        failures.contains("K7M4QX") && failures.contains(&cluster.nodes[0].address.to_string())
    );
    for log in [failures, cluster.nginx.log()] {
        assert!(!log.contains("hush"), "{log}");
    }
}

#[test]
fn a_path_in_the_servers_address_leads_to_the_same_node() {
    let cluster = Cluster::start("");
    for number in 0..20 {
        cluster.meet(&format!("play/{number}-x"), &format!("{number}X"));
        let a = cluster.dial(&format!("/games/slipframe{}", quick_target(number, "tag=a")));
        let b = cluster.dial(&quick_target(number, "tag=b"));
        assert_eq!(matched(a, "b"), matched(b, "a"));
    }
    cluster.assert_both_nodes_were_used();
}

/// Each packet is awaited before the next is sent, so none can be waiting for a buffer to fill.
#[test]
fn packets_are_relayed_through_tls() {
    let cluster = Cluster::start("");
    let [mut host, mut guest] =
        ["host", "guest"].map(|ticket| cluster.dial(&room_target("a", "play", ticket)).welcomed());
    host.expect_joined(&guest, true);
    host.relays_to(&mut guest);
    guest.relays_to(&mut host);
}

#[test]
fn limits_use_the_address_that_nginx_saw() {
    let cluster = Cluster::start("--max-connections-per-address 1");
    let _first = Client::over(cluster.connect(10), "/a", None).assigned();
    let forger = Client::over(cluster.connect(10), "/a", Some("203.0.113.1"));
    forger.expect_close(close::LIMIT, "your address");
    Client::over(cluster.connect(11), "/a", None).assigned();
}

#[test]
fn health_is_public_and_metrics_are_not() {
    let cluster = Cluster::start("");
    for (path, expected) in [("/health", b"HTTP/1.1 200"), ("/metrics", b"HTTP/1.1 404")] {
        let mut stream = cluster.connect(1);
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, expected, "{path}");
    }
}
