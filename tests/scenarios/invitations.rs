//! A room that is reached by an invitation, and the invitations that reach none.

use crate::harness::{
    Badlink, Finished, Program, World, assert_finished_on, assert_same_result, binary, isolated,
};
use nix::sys::signal::Signal;
use std::os::unix::fs::PermissionsExt;

fn invite(world: &World, flags: &str) -> (Program, String) {
    let host = world.start("slipframe-lab", &format!("peer --json --invite invitation {flags}"));
    host.wait_for_log("waiting for a player");
    (host, std::fs::read_to_string(world.path("invitation")).unwrap())
}

fn follow(world: &World, text: &str) -> Finished {
    let mut command = world.command(binary("slipframe-lab"), "peer --json --invitation");
    Program::start(command.arg(text)).finish()
}

#[test]
fn a_spectator_and_a_rematch_come_through_the_hosts_port() {
    isolated(|world| {
        let mut link =
            Badlink::between_homes(world, ["upnp", "symmetric"], "invitation").both("--races 2");
        link.faults += " --rtt 100";
        link.before[1] = format!(
            "{} >seen.json 2>seen.log & until grep -qs 'in the lobby' seen.log; do sleep 0.1; done;",
            link.commands[1].replace(" peer ", " watch ")
        );
        let [host, _] = assert_finished_on(&["direct"], world, &link.run(world));
        let seen =
            serde_json::from_slice(&std::fs::read(world.path("seen.json")).unwrap()).unwrap();
        assert_same_result(&seen, &host);
        assert_eq!([&seen["races"], &host["races"], &host["spectators"]], [2, 2, 1]);
    });
}

#[test]
fn a_race_outlasts_the_restart_of_the_hosts_router() {
    isolated(|world| {
        let mut link = Badlink::between_homes(world, ["upnp", "symmetric"], "invitation");
        link.peers[0] = "--laps 2".to_owned();
        // Its connections are forgotten too: the guest's new address makes every one a new one.
        link.before[0] =
            "(until [ -e racing ]; do sleep 0.1; done; restart-router; touch down) &".into();
        link.before[1] = "(until [ -s guest.slip ]; do sleep 0.1; done; touch racing; \
            until [ -e down ]; do sleep 0.1; done; ip addr del 192.168.2.2/24 dev eth0; \
            ip addr add 192.168.2.3/24 dev eth0; ip route add default via 192.168.2.1) &"
            .into();
        link.peers[1] = "--record guest.slip".to_owned();
        let [_, guest] = assert_finished_on(&["direct", "server"], world, &link.run(world));
        assert!(guest["apart_frames"].as_u64() > Some(0), "{guest}");
    });
}

#[test]
fn an_invitation_in_a_wrapped_chat_message_is_followed_on_the_local_network() {
    isolated(|world| {
        let (host, invitation) = invite(world, world.short_race());
        assert!(host.log().contains("works only at home"), "{}", host.log());
        assert_eq!(invitation.lines().count(), 1);
        assert_eq!(world.path("invitation").metadata().unwrap().permissions().mode() & 0o077, 0);
        let (start, end) = invitation.trim().split_at(60);
        let guest = follow(world, &format!("- Race me: \"{start}\n> {end}\"!"));
        let [report, _] = assert_finished_on(&["direct"], world, &[host.finish(), guest]);
        assert_eq!(report["can_host"], false);
    });
}

#[test]
fn a_friend_on_the_hosts_vpn_comes_by_it() {
    isolated(|world| {
        let mut link = Badlink::between_homes(world, ["closed", "closed"], "invitation");
        // A cable between the two computers stands in for the tunnel.
        let end = |last| format!("ip addr add 100.100.0.{last}/24 dev wg0; ip link set wg0 up;");
        link.before[0] = format!(
            "ip link add name wg0 type veth peer name wg0 netns $(ip netns identify | sed s/a$/b/); {}",
            end(1)
        );
        link.before[1] = end(2);
        let [host, _] = assert_finished_on(&["direct"], world, &link.run(world));
        assert_eq!((&host["way"], &host["can_host"]), (&"vpn".into(), &false.into()));
    });
}

#[test]
fn an_old_or_damaged_invitation_says_so_and_reaches_nobody() {
    isolated(|world| {
        let address = "addr add 11.0.0.9/32 dev lo";
        assert_eq!(Program::start(&mut world.command("ip", address)).finish().code, Some(0));
        let (first, old) = invite(world, "");
        first.signal(Signal::SIGTERM);
        first.finish();
        follow(world, &old).assert_fails(1, "closed the room");
        let (second, new) = invite(world, "");
        follow(world, &old).assert_fails(1, "out of date");
        follow(world, &new[..70]).assert_fails(2, "cut short");
        follow(world, "hello").assert_fails(2, "no invitation in that text");
        assert!(!second.log().contains("connecting to a player"));
    });
}

#[test]
fn bad_flags_open_nothing_and_replace_nothing() {
    isolated(|world| {
        let notes = "Ask Bob about localhost#CODE";
        std::fs::write(world.path("notes"), notes).unwrap();
        world.lab("peer --invite notes").assert_fails(2, "is not an invitation");
        assert_eq!(std::fs::read_to_string(world.path("notes")).unwrap(), notes);
        world
            .lab("peer --invite new --forwarded 192.168.1.2")
            .assert_fails(2, "not a public address");
        for flags in ["--room A", "--quick", "--server localhost", "--invitation a#b"] {
            world.lab(&format!("peer --invite new {flags}")).assert_fails(2, "cannot be used with");
        }
        assert!(!world.path("new").exists());
    });
}
