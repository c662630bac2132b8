//! The server behind nginx, deployed as `docs/hosting.md` describes, or under a longer address.

use crate::harness::{Program, SERVER, World, assert_finished_on, binary, isolated};
use std::fs;

#[test]
fn a_server_address_may_have_a_path() {
    isolated(|world| {
        let _server = world.server();
        let race = world.short_race();
        let pairs = ["--room TEST", "--quick"].map(|meeting| {
            let peer = format!("peer --json --server {SERVER}/games/slipframe {meeting} {race}");
            [(); 2].map(|()| world.start("slipframe-lab", &peer))
        });
        for peers in pairs {
            assert_finished_on(&["direct"], world, &peers.map(Program::finish));
        }
    });
}

#[test]
fn a_race_relayed_over_wss_through_nginx_to_two_nodes() {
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
        let race = world.short_race();
        let peer = |room: &str, trusting: bool| {
            let mut command = world.command(
                binary("slipframe-lab"),
                &format!("peer --json --path server --server wss://10.77.0.1 {race}"),
            );
            command
                .args(["--room", room])
                .envs(trusting.then(|| ("SSL_CERT_FILE", world.path("fullchain.pem"))));
            Program::start(&mut command)
        };
        peer("K7M4QX", false)
            .finish()
            .assert_fails(1, "certificate of wss://10.77.0.1 was refused");
        assert_finished_on(
            &["server"],
            world,
            &[peer("K7M4QX", true), peer("k7m - 4qx", true)].map(Program::finish),
        );
    });
}

fn start_nginx(world: &World) -> Program {
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem \
                       -subj /CN=test -addext subjectAltName=IP:10.77.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert_eq!(Program::start(&mut world.command("openssl", certificate)).finish().code, Some(0));
    world.deploy("nginx.conf", &[("/etc/slipframe", "."), ("/var/log/nginx", ".")]);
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
