//! Rooms and leagues reach a server the same way, and say the same of what stands in its way.

use crate::harness::{Program, World, isolated, next_caller};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

/// Gives `server.test` two addresses. The IPv6 one is preferred, and what is sent there vanishes.
const ADD_DEAD_ADDRESS: &str = "
    ip link add dead up type bridge
    ip addr add 2001:db8::1/64 dev dead nodad
    ip neigh add 2001:db8::2 lladdr 02:00:00:00:00:02 dev dead
    printf '2001:db8::2 server.test\n10.77.0.1 server.test\n' >hosts
    mount --bind hosts /etc/hosts
    getent ahosts server.test";

#[test]
fn a_dead_ipv6_address_is_passed_over() {
    isolated(|world| {
        let added = Program::start(world.command("sh", "-ec").arg(ADD_DEAD_ADDRESS)).finish();
        assert!(added.stdout.starts_with("2001:db8::2"), "{}{}", added.stdout, added.stderr);
        let _league = world.league("");
        world.lab("peer --server server.test --room TEST --join").assert_fails(1, "no such room");
        assert_eq!(world.lab("account --server server.test --name Ada").success()["name"], "Ada");
    });
}

#[test]
fn a_proxy_s_answer_is_quoted() {
    for command in ["peer --room TEST", "account"] {
        for status in ["301 Moved Permanently", "400 Bad Request", "429 Too Many Requests"] {
            let (world, proxy) = (World::new(), TcpListener::bind("127.0.0.1:0").unwrap());
            let arguments = format!("{command} --server {}", proxy.local_addr().unwrap());
            let client = world.start("slipframe-lab", &arguments);
            let mut stream = next_caller(&proxy);
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").unwrap();
            let finished = client.finish();
            finished.assert_fails(1, status);
            assert!(!finished.stderr.contains("not a league"), "{}", finished.stderr);
        }
    }
}
