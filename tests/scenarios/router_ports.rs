//! The ports that an inviting game has its router open, from its start to its end.

use crate::harness::{Badlink, Finished, World, assert_finished_on, binary, isolated};
use serde_json::Value;

/// Shell functions: `ports` lists the router's, and `invite` starts a host in the background.
const PRELUDE: &str = r#"
    ports() { on-router nft list chain inet filter prerouting_miniupnpd | grep -o 'dport [0-9]*' || true; }
    invite() { rm -f "$1"; "$LAB" peer --json --invite "$@" & until [ -s "$1" ]; do sleep 0.05; done; }
"#;

/// Runs `script` in a home of this kind.
fn at_home(world: &World, kind: &str, script: &str) -> (Finished, Value) {
    let mut link = Badlink::between_homes(world, [kind, "closed"], "unused");
    let script = format!("LAB='{}'; {PRELUDE} {script}", binary("slipframe-lab").display());
    link.commands = [script, ":".to_owned()];
    link.peers = Default::default();
    let ([host, _], seen) = link.observe(world);
    assert_eq!(host.code, Some(0), "{}", host.stderr);
    (host, seen)
}

fn assert_ports_come_back_and_go(world: &World, kind: &str) {
    let script = r#"
        [ -z "$(ports)" ]
        invite first >/dev/null; cp first before; ports
        restart-router; [ -z "$(ports)" ]
        until [ "$(ports | wc -l)" = 2 ]; do sleep 0.2; done; ports
        cmp first before
        kill -KILL $!; wait $! || true
        invite second >/dev/null; ports
        kill -TERM $!; wait $! || true"#;
    let (host, seen) = at_home(world, kind, script);
    assert_eq!(host.stdout, "dport 3536\n".repeat(6));
    assert_eq!(host.stderr.matches("router has opened a port").count(), 2);
    assert_eq!(seen["open_ports"]["a"], serde_json::json!([]));
}

#[test]
fn upnp_ports_outlast_the_routers_restart_and_our_crash_and_go_at_exit() {
    isolated(|world| assert_ports_come_back_and_go(world, "upnp"));
}

#[test]
fn nat_pmp_ports_outlast_the_routers_restart_and_our_crash_and_go_at_exit() {
    isolated(|world| assert_ports_come_back_and_go(world, "nat-pmp"));
}

#[test]
fn pcp_ports_outlast_the_routers_restart_and_our_crash_and_go_at_exit() {
    isolated(|world| assert_ports_come_back_and_go(world, "pcp"));
}

#[test]
fn a_router_that_speaks_all_three_is_asked_for_each_port_once() {
    isolated(|world| assert_ports_come_back_and_go(world, "all-three"));
}

#[test]
fn a_vpn_puts_the_open_port_in_doubt_only_if_it_takes_all_traffic() {
    isolated(|world| {
        // Its name does not say what it is.
        let vpn = |name: &str, routes: &str| {
            let script = format!(
                r#"ip tuntap add {name} mode tun; ip link set {name} up; ip addr add 10.8.0.2/24 dev {name}
                for route in {routes}; do ip route add $route dev {name}; done; "$LAB" network --json"#
            );
            at_home(world, "upnp", &script).0.json()
        };
        let report = vpn("nordlynx", "0.0.0.0/1 128.0.0.0/1");
        assert_eq!((&report["can_host"], &report["way"]), (&Value::Null, &"upnp".into()));
        assert!(report["advice"].as_str().unwrap().contains("VPN may take"), "{report}");
        assert_eq!(vpn("tun0", "10.0.0.0/8")["can_host"], true);
    });
}

#[test]
fn a_renewal_that_is_refused_is_told_of_and_does_not_move_the_port() {
    isolated(|world| {
        // The router goes on answering, and refuses port 3536 alone.
        let script = r#"
            invite first >/dev/null 2>log; cp first before
            settings=$(dirname "$(command -v on-router)")
            sed -i '1i deny 3536 0.0.0.0/0 0-65535' "$settings/miniupnpd.conf"; restart-router
            until grep -q 'network has changed' log; do sleep 0.2; done
            kill -TERM $!; wait $! || true; cmp first before; cat log"#;
        let log = at_home(world, "upnp", script).0.stdout;
        assert!(log.contains("has not renewed its port"), "{log}");
    });
}

#[test]
fn ports_are_renewed_past_their_lease_and_expire_after_a_crash() {
    isolated(|world| {
        // The lease of the one that lives was the first to begin.
        let script = r#"
            invite alive >/dev/null; alive=$!
            invite crashed >/dev/null; kill -KILL $!; [ "$(ports | wc -l)" = 4 ]
            until [ "$(ports | wc -l)" -le 2 ]; do sleep 1; done; ports
            kill -TERM $alive; wait $alive || true"#;
        assert_eq!(at_home(world, "nat-pmp", script).0.stdout, "dport 3536\n".repeat(2));
    });
}

#[test]
fn a_port_that_a_housemate_has_taken_gets_another() {
    isolated(|world| {
        for kind in ["upnp", "pcp"] {
            let mut link = Badlink::between_homes(world, [kind, "symmetric"], kind);
            // The housemate is this computer under another address, and crashes with its ports open.
            let readdress = |from, to| {
                format!(
                    "ip addr del {from}/24 dev eth0; ip addr add {to}/24 dev eth0; ip route add default via 192.168.1.1;"
                )
            };
            link.before[0] = format!(
                "{} '{}' peer --invite other.{kind} 2>/dev/null & until [ -s other.{kind} ]; do sleep 0.05; done; \
                 kill -KILL $!; wait $! || true; {}",
                readdress("192.168.1.2", "192.168.1.3"),
                binary("slipframe-lab").display(),
                readdress("192.168.1.3", "192.168.1.2"),
            );
            let (peers, seen) = link.observe(world);
            assert_finished_on(&["direct"], world, &peers);
            assert_eq!(seen["open_ports"]["a"], serde_json::json!([3536, 3536]));
        }
    });
}

#[test]
fn the_network_command_reports_each_way_and_leaves_nothing_open() {
    isolated(|world| {
        for (kind, flags, can_host, way, advice) in [
            ("upnp", "", true.into(), "upnp", "from anywhere"),
            ("public", "", true.into(), "public", "firewall"),
            ("closed", "", false.into(), "local", "forward TCP and UDP port 3536 to 192.168.1.2"),
            ("closed", "--forwarded 11.0.0.2", true.into(), "forwarded", "as you say"),
            ("refusing", "--forwarded 11.0.0.2", true.into(), "forwarded", "as you say"),
            ("refusing", "--forwarded 11.0.0.9", false.into(), "local", "is not this home's"),
            ("carrier", "--forwarded 11.0.0.9", false.into(), "local", "shares one address"),
            ("carrier", "--forwarded 2001:db8::7", Value::Null, "ipv6", "shares one address"),
            ("refusing", "", false.into(), "local", "this invitation then works"),
            ("ipv6", "", Value::Null, "ipv6", "needs IPv6"),
        ] {
            let (lab, seen) = at_home(world, kind, &format!(r#""$LAB" network --json {flags}"#));
            let report = lab.json();
            assert_eq!((&report["can_host"], &report["way"]), (&can_host, &way.into()), "{report}");
            assert!(report["advice"].as_str().unwrap().contains(advice), "{report}");
            assert!(seen["open_ports"]["a"][0].is_null());
        }
    });
}

#[test]
fn with_a_server_the_network_command_adds_the_round_trip_the_loss_and_the_nat() {
    isolated(|world| {
        for (kind, faults, nat, loss) in [
            ("public", "", "none".into(), Some(0.0..10.0)),
            ("closed", "--server-loss 10", "keeps-ports".into(), Some(3.0..45.0)),
            ("symmetric", "", "changes-ports".into(), Some(0.0..10.0)),
            ("closed", "--no-udp", Value::Null, None),
        ] {
            let mut link = Badlink::between_homes(world, [kind, "public"], "unused");
            let [server, lab] = ["slipframe-signaling", "slipframe-lab"].map(binary);
            link.faults += &format!(" --server-rtt 60 {faults}");
            link.server = format!("'{}'", server.display());
            link.commands =
                [format!("'{}' network --json --server 11.0.0.1", lab.display()), ":".into()];
            link.peers = Default::default();
            let report = link.run(world)[0].success();
            assert!(report["nat"] == nat && report["rtt_ms"].as_u64() >= Some(60), "{report}");
            let measured = report["loss_percent"].as_f64();
            assert!(
                loss.map_or(measured.is_none(), |it| it.contains(&measured.unwrap())),
                "{report}"
            );
        }
    });
}
