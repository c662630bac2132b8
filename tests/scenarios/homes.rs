//! Players behind home routers, with the server deployed as `docs/hosting.md` describes.

use crate::bad_links::assert_race_finished;
use crate::harness::{Badlink, Program, World, in_repository, isolated};
use std::fs;

fn deploy(world: &World, name: &str, edits: &[(&str, &str)]) {
    let shipped = fs::read_to_string(in_repository("signaling/deploy").join(name)).unwrap();
    let edited = edits.iter().fold(shipped, |text, (old, new)| {
        assert!(text.contains(old), "{name} no longer has {old:?}");
        text.replace(old, new)
    });
    fs::write(world.path(name), edited).unwrap();
}

/// Homes with no direct path, and a server that offers a relay with `secret`.
fn relayed(world: &World, secret: &str, start_relay: bool) -> Badlink {
    // The test's "public" addresses are private ones, which the shipped file denies.
    deploy(
        world,
        "turnserver.conf",
        &[("CHANGE-ME", "right\nallowed-peer-ip=10.77.0.1-10.77.0.3")],
    );
    let relay = "turnserver -c ./turnserver.conf --pidfile pid --db db --listening-ip 10.77.0.1 --relay-ip 10.77.0.1 >/dev/null & \
                 until ss -uln | grep -q :3478; do sleep 0.1; done;";
    let mut link = Badlink::new("--nat --no-direct");
    link.server = format!(
        "{} {} --turn-url turn:10.77.0.1:3478 --turn-secret {secret}",
        if start_relay { relay } else { "" },
        link.server
    );
    link
}

#[test]
fn our_server_alone_connects_two_homes() {
    isolated(|world| {
        let reports = assert_race_finished(world, &Badlink::new("--nat --rtt 40").run(world));
        assert!(reports.iter().all(|report| report["relayed"] == false));
    });
}

#[test]
fn the_relay_carries_a_race_that_has_no_direct_path() {
    isolated(|world| {
        let reports = assert_race_finished(world, &relayed(world, "right", true).run(world));
        assert!(reports.iter().all(|report| report["relayed"] == true));
    });
}

#[test]
fn a_direct_path_is_preferred_to_the_relay() {
    isolated(|world| {
        let link =
            Badlink { faults: "--nat --rtt 100".to_owned(), ..relayed(world, "right", true) };
        assert!(
            assert_race_finished(world, &link.run(world))
                .iter()
                .all(|report| report["relayed"] == false)
        );
    });
}

#[test]
fn no_direct_path_and_no_relay() {
    isolated(|world| {
        Badlink::new("--nat --no-direct")
            .run(world)
            .iter()
            .for_each(|peer| peer.assert_fails(1, "offers no relay"))
    });
}

#[test]
fn the_relay_refuses_the_credentials() {
    isolated(|world| {
        relayed(world, "wrong", true)
            .run(world)
            .iter()
            .for_each(|peer| peer.assert_fails(1, "refused the credentials"))
    });
}

#[test]
fn the_relay_is_down() {
    isolated(|world| {
        relayed(world, "right", false)
            .run(world)
            .iter()
            .for_each(|peer| peer.assert_fails(1, "relay does not answer"))
    });
}

#[test]
fn a_race_over_wss_through_nginx_to_two_nodes() {
    isolated(|world| {
        let _nodes = [3541, 3542].map(|port| {
            let node = world.start(
                "slipframe-signaling",
                &format!("--listen 0.0.0.0:{port} --trusted-proxy 127.0.0.1"),
            );
            node.wait_for_log(&port.to_string());
            node
        });
        let _nginx = start_nginx(world);
        let peer = |room: &str, trusting: bool| {
            let mut command = world.command(
                crate::harness::binary("slipframe-lab"),
                "peer --json --laps 1 --server wss://10.77.0.1",
            );
            command
                .args(["--room", room])
                .envs(trusting.then(|| ("SSL_CERT_FILE", world.path("fullchain.pem"))));
            Program::start(&mut command)
        };
        peer("K7M4QX", false)
            .finish()
            .assert_fails(1, "certificate of wss://10.77.0.1 was refused");
        assert_race_finished(
            world,
            &[peer("K7M4QX", true), peer("k7m - 4qx", true)].map(Program::finish),
        );
    });
}

fn start_nginx(world: &World) -> Program {
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem \
                       -subj /CN=test -addext subjectAltName=IP:10.77.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert_eq!(Program::start(&mut world.command("openssl", certificate)).finish().code, Some(0));
    deploy(world, "nginx.conf", &[("/etc/slipframe", ".")]);
    let main = "daemon off; master_process off; user root root; pid nginx.pid; events {} http { access_log off;
        client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
        include nginx.conf; }";
    fs::write(world.path("main.conf"), main).unwrap();
    let nginx =
        Program::start(world.command("nginx", "-c main.conf -e stderr -p").arg(world.path("")));
    let is_up = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        std::net::TcpStream::connect("10.77.0.1:443").is_ok()
    });
    assert!(is_up, "{}", nginx.log());
    nginx
}
