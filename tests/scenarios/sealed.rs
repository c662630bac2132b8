//! Nothing that a player says to a server can be read on the way, and no server can ask for less.

use crate::harness::{
    Badlink, Capture, World, assert_race_finished, binary, isolated, next_caller,
};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

fn assert_nothing_shows(world: &World, mut link: Badlink) {
    link.faults += " --capture all.pcap";
    link.commands = link.commands.map(|peer| peer.replace("--room TEST", "--room UNSEENCODE"));
    link.peers[0] += " --name Wilhelmina";
    link.peers[1] += " --name Bartholomew";
    assert_race_finished(world, &link.run(world));
    let capture = Capture::read(world, "all.pcap");
    assert!(capture.shows("Switching Protocols"), "the capture is of no use");
    for secret in ["UNSEENCODE", "Wilhelmina", "Bartholomew", "play&ticket=", "{\"Signal\":{"] {
        assert!(!capture.shows(secret), "{secret} was sent in the clear");
    }
    assert!(capture.destinations().iter().all(|to| to.starts_with("10.77.0.")));
}

#[test]
fn a_relayed_race_shows_no_name_code_or_ticket() {
    isolated(|world| {
        assert_nothing_shows(
            world,
            Badlink::new("").race(world.short_race()).both("--path server"),
        );
    });
}

#[test]
fn a_ranked_race_shows_no_name_or_code() {
    isolated(|world| {
        let (mut link, league) = (Badlink::new(""), binary("slipframe-league"));
        link.server = format!("'{}' --ranked-tracks oval --ranked-laps 1", league.display());
        link.peers = ["a", "b"].map(|name| format!("--ranked --key {name}.key"));
        assert_nothing_shows(world, link);
    });
}

#[test]
fn a_server_that_does_not_seal_is_told_nothing() {
    // An older room's refusal, an older league's greeting, and a plain welcome.
    let answers: [&[u8]; 3] = [b"\x88\x02\x0f\xa6", b"\x82\x0aSLIPLEAG\x01\x02", b"\x81\x02{}"];
    for (command, answer) in
        ["peer --room UNSEENCODE", "account", "peer --room UNSEENCODE"].into_iter().zip(answers)
    {
        let (world, server) = (World::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let client = world.start(
            "slipframe-lab",
            &format!("{command} --server {}", server.local_addr().unwrap()),
        );
        let mut stream = next_caller(&server);
        let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
        let request: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        assert!(!request.concat().contains("UNSEENCODE"));
        let key = request.iter().find_map(|line| line.strip_prefix("Sec-WebSocket-Key: ")).unwrap();
        let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
        let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
        write!(stream, "{head}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n").unwrap();
        stream.write_all(answer).unwrap();
        client.finish().assert_fails(1, "does not encrypt");
        assert_eq!(lines.next(), None);
        assert!(server.accept().is_err(), "it tried again");
    }
}
