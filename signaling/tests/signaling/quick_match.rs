use slipframe_signaling::protocol::{MAX_AVOIDED, Notice, close};

use crate::support::{Client, Node, quick_target};

fn seek(node: &Node, query: &str) -> Client {
    node.dial(&quick_target(1, query))
}

/// Returns once the client is in line, which fixes the order of arrival.
#[track_caller]
fn in_line(mut client: Client) -> Client {
    assert_eq!(client.notice(), Notice::Services { relay: true });
    assert_eq!(client.round_trip(), []);
    client
}

#[track_caller]
pub fn matched(mut client: Client, tag: &str) -> String {
    let mut notice = client.notice();
    // Whichever of two came first had to wait.
    if matches!(notice, Notice::Services { .. }) {
        notice = client.notice();
    }
    let Notice::Matched { room, partner } = notice else {
        panic!("expected a match, got {notice:?}");
    };
    assert_eq!(partner, tag);
    client.expect_close(1000, "partner");
    room
}

#[test]
fn each_pair_is_sent_to_a_fresh_room() {
    let node = Node::start("");
    let rooms = [(); 2].map(|()| {
        let (a, b) = (seek(&node, "tag=a"), seek(&node, "tag=b"));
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
    let first = in_line(seek(&node, "tag=a"));
    let second = in_line(seek(&node, "tag=b&avoid=a"));
    matched(seek(&node, "tag=c"), "a");
    matched(seek(&node, "tag=d"), "b");
    matched(first, "c");
    matched(second, "d");
}

#[test]
fn other_versions_equal_tags_and_avoided_tags_are_skipped() {
    let node = Node::start("");
    let _other_version = in_line(node.dial(&quick_target(2, "tag=other-version")));
    let _waiting = ["tag=me", "tag=avoids-me&avoid=x,me", "tag=avoided&avoid=me,avoids-me"]
        .map(|query| in_line(seek(&node, query)));
    let _me = in_line(seek(&node, "tag=me&avoid=avoided"));
    assert_eq!(node.metric("quick_match_waiting"), Some(5));
    matched(seek(&node, "tag=z&avoid=me%2Cavoids-me"), "avoided");
}

#[test]
fn somebody_who_gave_up_is_not_matched() {
    let node = Node::start("");
    in_line(seek(&node, "tag=a")).say_goodbye();
    drop(in_line(seek(&node, "tag=b")));
    node.await_metric("connections", 0);
    in_line(seek(&node, "tag=c"));
}

#[test]
fn a_full_line_refuses_waiters_and_still_makes_matches() {
    let node = Node::start("--max-connections-per-address 300");
    let _line = [(); 256].map(|()| in_line(seek(&node, "tag=same")));
    seek(&node, "tag=same").expect_close(close::LIMIT, "too many players are waiting");
    matched(seek(&node, "tag=other"), "same");
}

#[test]
fn a_bad_query_is_refused_with_its_cause() {
    let node = Node::start("");
    let most = format!("tag=a&avoid={}", "x,".repeat(MAX_AVOIDED));
    in_line(seek(&node, &most));
    for (query, cause) in [
        ("", "missing field `tag`"),
        ("tag=", "a tag must be"),
        ("tag=a,b", "comma"),
        (&format!("{most}y"), "avoid at most 16"),
    ] {
        seek(&node, query).expect_close(close::BAD_REQUEST, cause);
    }
}
