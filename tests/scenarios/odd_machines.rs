//! Machines that reach the server, but are set up in ways that WebRTC does not expect.

use crate::harness::{Badlink, Program, World, assert_finished_on, isolated};

fn ip(world: &World, arguments: &str) {
    let finished = Program::start(&mut world.command("ip", arguments)).finish();
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
}

#[test]
fn a_lan_with_no_gateway() {
    isolated(|world| {
        let mut link = Badlink::new("").race(world.short_race());
        link.before.fill("ip route del default;".to_owned());
        assert_finished_on(&["server"], world, &link.run(world));
    });
}

#[test]
fn ipv6_only() {
    isolated(|world| {
        ip(world, "route del 224.0.0.0/4");
        ip(world, "addr del 10.77.0.1/24 dev lo");
        ip(world, "addr add fd77::1/64 dev lo nodad");
        // With no flags, the server must listen on IPv6 too.
        let server = world.start("slipframe-signaling", "");
        server.wait_for_log("3536");
        let peer = format!("peer --json --server fd77::1 --room TEST {}", world.short_race());
        let peers = [(); 2].map(|()| world.start("slipframe-lab", &peer));
        assert_finished_on(&["server"], world, &peers.map(Program::finish));
    });
}

#[test]
fn another_program_holds_the_mdns_port() {
    isolated(|world| {
        let _held = std::net::UdpSocket::bind("0.0.0.0:5353").unwrap();
        let _server = world.server();
        let peers = [world.host(world.short_race()), world.peer("")];
        assert_finished_on(&["server"], world, &peers.map(Program::finish));
    });
}

#[test]
fn seventy_docker_bridges() {
    isolated(|world| {
        let bridges = "for n in $(seq 70); do ip link add br$n up type bridge; \
                       ip addr add 172.18.$n.1/24 dev br$n; done;";
        let mut link = Badlink::new("--nat --rtt 20");
        link.before.fill(bridges.to_owned());
        assert_finished_on(&["direct"], world, &link.run(world));
    });
}
