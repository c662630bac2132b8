//! One friend invites another with no server, from each kind of home to each. `tests/tools/homes.py`
//! has the kinds.

use crate::harness::{Badlink, Capture, World, assert_finished_on, isolated};
use Outcome::*;
use std::sync::Mutex;

#[derive(Clone, Copy, Debug)]
enum Outcome {
    /// Finished over WebRTC.
    Direct,
    /// Finished through the host's port.
    Relayed,
    /// What the host is told before anybody comes, and what the guest is told.
    Unreachable(&'static str, &'static str),
}

const SILENT: &str = "router does not answer";
const BEHIND_ANOTHER: &str = "behind a second router or a carrier's NAT";
const CARRIER: &str = "your provider shares one address";
const AT_HOME_ONLY: &str = "works only on the host's own network";
const NO_IPV6: &str = "works only over IPv6, which your network lacks";
const BLOCKED: &str = "router or firewall lets nothing in";
const MAY_BE_BLOCKED: &str = "needs IPv6, and most routers block that";

/// The two homes' own, outside and inside. WebRTC tries the inside ones too.
const FRIENDS_ADDRESSES: [&str; 6] =
    ["11.0.0.2", "11.0.0.3", "192.168.1.2", "192.168.2.2", "2001:db8:1::2", "2001:db8:2::2"];

fn check(world: &World, homes: [&str; 2], expected: Outcome) {
    let name = homes.join("+");
    let mut link = Badlink::between_homes(world, homes, &name);
    link.peers = link.peers.map(|flags| format!("{flags} --name Wilhelmina"));
    link.faults += " --from error: --stop 1";
    let ([host, guest], seen) = link.observe(world);
    let capture = Capture::read(world, &format!("{name}.pcap"));
    assert!(
        capture.destinations().iter().all(|to| FRIENDS_ADDRESSES.contains(&&**to)),
        "{:?}",
        capture.destinations()
    );
    let invitation = std::fs::read_to_string(world.path(&name)).unwrap();
    let code = invitation.parse::<slipframe_rollback::Invitation>().unwrap().room.to_string();
    for secret in ["Wilhelmina", &code, "play&ticket=", "join&ticket=", "\"candidate"] {
        assert!(!capture.shows(secret), "{secret} was sent in the clear");
    }
    assert!(
        seen["open_ports"].as_object().unwrap().values().all(|ports| ports[0].is_null()),
        "{seen}"
    );
    let path = match expected {
        Unreachable(host_is_told, guest_is_told) => {
            assert!(host.stderr.contains(host_is_told), "{}", host.stderr);
            assert!(
                host.stderr.contains("only at home") && host.stderr.contains("invite you instead")
            );
            return guest.assert_fails(1, guest_is_told);
        }
        Direct => "direct",
        Relayed => "server",
    };
    let [report, _] = assert_finished_on(&[path], world, &[host, guest]);
    assert_eq!(report["way"], homes[0]);
    assert!(capture.shows(".sealed?hello="), "the capture is of no use");
}

macro_rules! cases {
    ($($test:ident: $host:literal, $guest:literal => $outcome:expr;)*) => {$(
        #[test]
        fn $test() {
            isolated(|world| check(world, [$host, $guest], $outcome));
        }
    )*};
}

cases! {
    upnp_to_symmetric:            "upnp",          "symmetric"     => Direct;
    upnp_to_two_routers:          "upnp",          "two-routers"   => Direct;
    nat_pmp_to_symmetric:         "nat-pmp",       "symmetric"     => Direct;
    nat_pmp_to_two_routers:       "nat-pmp",       "two-routers"   => Direct;
    pcp_to_symmetric:             "pcp",           "symmetric"     => Direct;
    pcp_to_two_routers:           "pcp",           "two-routers"   => Direct;
    public_to_symmetric:          "public",        "symmetric"     => Direct;
    public_to_two_routers:        "public",        "two-routers"   => Direct;
    forwarded_to_symmetric:       "forwarded",     "symmetric"     => Relayed;
    forwarded_to_two_routers:     "forwarded",     "two-routers"   => Direct;
    ipv6_to_symmetric:            "ipv6",          "symmetric"     => Unreachable(MAY_BE_BLOCKED, NO_IPV6);
    ipv6_to_two_routers:          "ipv6",          "two-routers"   => Unreachable(MAY_BE_BLOCKED, NO_IPV6);
    ipv6_to_ipv6_firewall:        "ipv6",          "ipv6-firewall" => Direct;
    ipv6_firewall_to_symmetric:   "ipv6-firewall", "symmetric"     => Unreachable(MAY_BE_BLOCKED, NO_IPV6);
    ipv6_firewall_to_two_routers: "ipv6-firewall", "two-routers"   => Unreachable(MAY_BE_BLOCKED, NO_IPV6);
    ipv6_firewall_to_ipv6:        "ipv6-firewall", "ipv6"          => Unreachable(MAY_BE_BLOCKED, BLOCKED);
    closed_to_symmetric:          "closed",        "symmetric"     => Unreachable(SILENT, AT_HOME_ONLY);
    closed_to_two_routers:        "closed",        "two-routers"   => Unreachable(SILENT, AT_HOME_ONLY);
    refusing_to_symmetric:        "refusing",      "symmetric"     => Unreachable("router refuses", BLOCKED);
    refusing_to_two_routers:      "refusing",      "two-routers"   => Unreachable("router refuses", BLOCKED);
    two_routers_to_symmetric:     "two-routers",   "symmetric"     => Unreachable(BEHIND_ANOTHER, AT_HOME_ONLY);
    two_routers_to_two_routers:   "two-routers",   "two-routers"   => Unreachable(BEHIND_ANOTHER, AT_HOME_ONLY);
    carrier_to_symmetric:         "carrier",       "symmetric"     => Unreachable(CARRIER, AT_HOME_ONLY);
    carrier_to_two_routers:       "carrier",       "two-routers"   => Unreachable(CARRIER, AT_HOME_ONLY);
    symmetric_to_symmetric:       "symmetric",     "symmetric"     => Unreachable(SILENT, AT_HOME_ONLY);
    symmetric_to_two_routers:     "symmetric",     "two-routers"   => Unreachable(SILENT, AT_HOME_ONLY);
}

fn expected(host: &str, guest: &str) -> Outcome {
    match (host, guest) {
        ("forwarded", "symmetric" | "carrier") => Relayed,
        ("upnp" | "nat-pmp" | "pcp" | "public" | "forwarded", _) => Direct,
        ("ipv6", "ipv6" | "ipv6-firewall") => Direct,
        ("ipv6-firewall", "ipv6" | "ipv6-firewall") => Unreachable(MAY_BE_BLOCKED, BLOCKED),
        ("ipv6" | "ipv6-firewall", _) => Unreachable(MAY_BE_BLOCKED, NO_IPV6),
        ("refusing", _) => Unreachable("router refuses", BLOCKED),
        ("two-routers", _) => Unreachable(BEHIND_ANOTHER, AT_HOME_ONLY),
        ("carrier", _) => Unreachable(CARRIER, AT_HOME_ONLY),
        _ => Unreachable(SILENT, AT_HOME_ONLY),
    }
}

#[test]
#[ignore = "scripts/home-grid runs it, in about five minutes"]
fn the_whole_grid() {
    const KINDS: &str = "upnp nat-pmp pcp public forwarded ipv6 ipv6-firewall closed refusing \
        two-routers carrier symmetric";
    const AT_ONCE: usize = 8;
    isolated(|world| {
        let pairs =
            KINDS.split(' ').flat_map(|host| KINDS.split(' ').map(move |guest| [host, guest]));
        let (pairs, failed) = (Mutex::new(pairs), Mutex::new(Vec::new()));
        let next = || pairs.lock().unwrap().next();
        let work = || {
            while let Some(homes @ [host, guest]) = next() {
                let outcome = expected(host, guest);
                let passed = std::panic::catch_unwind(|| check(world, homes, outcome)).is_ok();
                println!(
                    "grid: {} {host} to {guest}: {outcome:?}",
                    if passed { "ok" } else { "FAILED" }
                );
                failed.lock().unwrap().extend((!passed).then_some(homes));
            }
        };
        std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
        assert_eq!(failed.into_inner().unwrap(), [[""; 2]; 0]);
    });
}
