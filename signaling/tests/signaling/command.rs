use serde_json::Value;
use slipframe_signaling::protocol::close;

use crate::support::{Node, Process, quick_target, server_command};

#[test]
fn health_and_metrics() {
    let node = Node::start("");
    let health = node.get("/health");
    assert!(health.starts_with("HTTP/1.1 200") && health.ends_with("\r\n\r\nok\n"));
    assert!(node.get("/elsewhere").starts_with("HTTP/1.1 404"));

    let (mut host, mut guest) = node.pair("secret");
    host.reaches(&mut guest);
    node.dial("/secret").expect_close(close::ROOM_FULL, "full");
    node.await_metric("signals_total", 1);
    for (name, value) in [
        ("connections", 2),
        ("rooms", 1),
        ("admitted_total", 2),
        ("closed_total{reason=\"room_full\"}", 1),
    ] {
        assert_eq!(node.metric(name), Some(value), "{name}");
    }
    let page = node.get("/metrics");
    assert!(page.ends_with("# EOF\n") && !page.contains("SECRET"));
}

/// Sends text that would forge a log line, and secrets that must not be logged.
fn log_of_a_hostile_client(flags: &str) -> String {
    let mut node = Node::start(&format!("{flags} --turn-url turn:localhost --turn-secret hush"));
    let mut client = node.enter("a", "play", "hush");
    client.send(r#""x\nFORGED \"\u001b[31m""#);
    client.expect_close(close::BAD_REQUEST, "FORGED");
    node.process.terminate();
    let log = node.process.log();
    assert!(!log.contains("hush") && !log.contains('\x1b'), "{log}");
    assert_eq!(log.lines().count(), 3, "{log}");
    log
}

#[test]
fn a_clients_text_stays_text_in_the_log() {
    let log = log_of_a_hostile_client("");
    assert!(log.contains(r#"room="A" reason="bad_request""#), "{log}");
    assert!(log.contains(r#"x\nFORGED \"\u{1b}[31m"#), "{log}");
}

#[test]
fn a_clients_text_stays_text_in_the_json_log() {
    let log = log_of_a_hostile_client("--log-json");
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines[1]["address"], "127.0.0.1");
    assert!(lines[1]["detail"].as_str().unwrap().contains("x\nFORGED"));
}

#[test]
fn sigterm_tells_every_client_and_none_that_its_peer_left() {
    let mut node = Node::start("");
    let (host, guest) = node.pair("a");
    let mut waiting = node.dial(&quick_target(1, "tag=t"));
    waiting.round_trip();
    assert!(node.process.terminate().success());
    for client in [host, guest, waiting] {
        client.expect_close(1001, "the server is stopping");
    }
}

#[test]
fn a_flag_overrides_its_variable() {
    let mut command = server_command("--max-spectators 0");
    command.env("SLIPFRAME_MAX_SPECTATORS", "5");
    command.env("SLIPFRAME_MAX_ROOMS", "1");
    let node = Node::spawn(&mut command);
    let _host = node.enter("a", "play", "t");
    (node.knock("a", "watch", "s")).expect_close(close::GALLERY_FULL, "the limit is 0");
    node.dial("/b").expect_close(close::LIMIT, "too many rooms");
}

#[test]
fn bad_settings_are_named() {
    for (flags, cause) in [
        ("--listen nowhere", "--listen"),
        ("--max-rooms 0", "--max-rooms"),
        ("--max-queued-bytes 20000", "twice --max-message-bytes"),
        ("--trusted-proxy 10.0.0.0/99", "expected an address"),
        ("--turn-url turn:localhost", "--turn-secret"),
        ("--turn-secret s", "--turn-url"),
        ("--turn-secret s --turn-url localhost:3478", "expected turn:HOST"),
        ("--turn-secret s --turn-url turn://localhost", "expected turn:HOST"),
        ("--turn-secret s --turn-url turn:localhost:99999", "expected turn:HOST"),
        ("--turn-secret s --turn-url turn:localhost?transport=tcp", "UDP only"),
    ] {
        let mut process = Process::spawn(&mut server_command(flags));
        assert_eq!(process.exit_status().code(), Some(2), "{flags}");
        assert!(process.log().contains(cause), "{flags}");
    }
}

#[test]
fn a_port_in_use_is_named() {
    let node = Node::start("");
    let mut second = Process::spawn(&mut server_command(&format!("--listen {}", node.address)));
    assert_eq!(second.exit_status().code(), Some(1));
    second.log_line(&format!("cannot listen on {}: Address", node.address));
}
