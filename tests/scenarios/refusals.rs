//! Each way of failing to connect ends in a message that names the cause.

use crate::harness::{Program, SERVER, World, binary, isolated};
use std::io::Write;
use std::net::TcpListener;

fn peer_at(world: &World, server: &str) -> crate::harness::Finished {
    world.lab(&format!("peer --server {server} --room TEST"))
}

#[test]
fn server_not_running() {
    isolated(|world| {
        let finished = peer_at(world, "10.77.0.1");
        finished.assert_fails(1, "ws://10.77.0.1:3536 is unreachable");
        assert!(finished.json()["error"].as_str().unwrap().contains("refused"));
    });
}

#[test]
fn server_silent() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    peer_at(&World::new(), &listener.local_addr().unwrap().to_string())
        .assert_fails(1, "is silent");
}

#[test]
fn server_of_another_kind() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let world = World::new();
    let peer = world.start(
        "slipframe-lab",
        &format!("peer --server {} --room TEST", listener.local_addr().unwrap()),
    );
    let (mut stream, _) = listener.accept().unwrap();
    stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n").unwrap();
    peer.finish().assert_fails(1, "did not answer as a Slipframe signaling server");
}

#[test]
fn room_full_and_no_such_room() {
    isolated(|world| {
        let _server = world.server();
        world.peer("--join").finish().assert_fails(1, "no such room");
        let (host, _guest) = (world.host(""), world.peer("--join"));
        host.wait_for_log("racing");
        world.lab(&format!("peer --server {SERVER} --room te-st")).assert_fails(1, "room is full");
    });
}

#[test]
fn versions_differ() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host("");
        let other_game =
            world.start("examples/tug_of_war", &format!("play {SERVER} TEST rope.slip"));
        host.finish().assert_fails(1, "versions differ: this is Slipframe with protocol 3");
        other_game.finish().assert_fails(1, "versions differ");
    });
}

#[test]
fn machine_with_no_network() {
    isolated(|world| {
        let _server = world.server();
        Program::start(&mut world.command("ip", "route del 224.0.0.0/4")).finish();
        world.peer("--path direct").finish().assert_fails(1, "no network");

        let mut unplugged = world.command("unshare", "--net");
        unplugged.arg(binary("slipframe-lab")).args(["peer", "--server", SERVER, "--room", "TEST"]);
        Program::start(&mut unplugged).finish().assert_fails(1, "no network");
    });
}

#[test]
fn flags_out_of_range() {
    let world = World::new();
    for (flags, cause) in [
        ("--input-delay 31", "input delay is out of range"),
        ("--input-delay -1", "input delay is out of range"),
        ("--max-rollback 61", "rollback window is out of range"),
        ("--max-rollback 1000", "rollback window is out of range"),
        ("--loss 101", "percentage"),
        ("--laps 0", "--laps"),
        ("--track nowhere", "neither a file nor a built-in track"),
    ] {
        let finished = world.lab(&format!("peer --server 127.0.0.1:1 --room TEST {flags}"));
        finished.assert_fails(2, cause);
        assert!(finished.json()["error"].is_string());
    }
    world.lab("synctest --check-distance 1").assert_fails(2, "check distance is out of range");
}
