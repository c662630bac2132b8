use slipframe_signaling::protocol::{MAX_AVOIDED, Notice, close};

use crate::support::{Client, Node};

/// Returns once the client is in line, which fixes the order of arrival.
#[track_caller]
fn wait_in_line(node: &Node, target: &str) -> Client {
    let mut client = node.dial(target);
    assert_eq!(client.round_trip(), []);
    client
}

#[track_caller]
pub fn matched(mut client: Client, tag: &str) -> String {
    let Notice::Matched { room, partner } = client.notice() else {
        panic!("expected a match");
    };
    assert_eq!(partner, tag);
    client.expect_close(1000, "partner");
    room
}

#[test]
fn each_pair_is_sent_to_a_fresh_room() {
    let node = Node::start("");
    let rooms = [(); 2].map(|()| {
        let (a, b) = (node.dial("/quick/1?tag=a"), node.dial("/quick/1?tag=b"));
        let room = matched(a, "b");
        assert_eq!(matched(b, "a"), room);
        node.pair(&room);
        room
    });
    assert_ne!(rooms[0], rooms[1]);
    node.await_metric("connections", 0);
}

#[test]
fn the_longest_waiting_is_matched_first() {
    let node = Node::start("");
    let first = wait_in_line(&node, "/quick/1?tag=a");
    let second = wait_in_line(&node, "/quick/1?tag=b&avoid=a");
    matched(node.dial("/quick/1?tag=c"), "a");
    matched(node.dial("/quick/1?tag=d"), "b");
    matched(first, "c");
    matched(second, "d");
}

#[test]
fn other_versions_equal_tags_and_avoided_tags_are_skipped() {
    let node = Node::start("");
    let _waiting = [
        "/quick/2?tag=other-version",
        "/quick/1?tag=me",
        "/quick/1?tag=avoids-me&avoid=x,me",
        "/quick/1?tag=avoided&avoid=me,avoids-me",
    ]
    .map(|target| wait_in_line(&node, target));
    let _me = wait_in_line(&node, "/quick/1?tag=me&avoid=avoided");
    assert_eq!(node.metric("quick_match_waiting"), Some(5));
    matched(node.dial("/quick/1?tag=z&avoid=me%2Cavoids-me"), "avoided");
}

#[test]
fn somebody_who_gave_up_is_not_matched() {
    let node = Node::start("");
    wait_in_line(&node, "/quick/1?tag=a").say_goodbye();
    drop(wait_in_line(&node, "/quick/1?tag=b"));
    node.await_metric("connections", 0);
    wait_in_line(&node, "/quick/1?tag=c");
}

#[test]
fn a_full_line_refuses_waiters_and_still_makes_matches() {
    let node = Node::start("--max-connections-per-address 300");
    let _line = [(); 256].map(|()| wait_in_line(&node, "/quick/1?tag=same"));
    (node.dial("/quick/1?tag=same")).expect_close(close::LIMIT, "too many players are waiting");
    matched(node.dial("/quick/1?tag=other"), "same");
}

#[test]
fn a_bad_query_is_refused_with_its_cause() {
    let node = Node::start("");
    let most = format!("/quick/1?tag=a&avoid={}", "x,".repeat(MAX_AVOIDED));
    wait_in_line(&node, &most);
    for (target, cause) in [
        ("/quick/1", "missing field `tag`"),
        ("/quick/1?tag=", "a tag must be"),
        ("/quick/1?tag=a,b", "comma"),
        (&format!("{most}y"), "avoid at most 16"),
    ] {
        node.dial(target).expect_close(close::BAD_REQUEST, cause);
    }
}
