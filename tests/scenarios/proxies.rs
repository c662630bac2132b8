//! The server behind nginx, deployed as `docs/hosting.md` describes, or under a longer address.

use crate::harness::{Program, SERVER, assert_finished_on, binary, isolated};

#[test]
fn a_server_address_may_have_a_path() {
    isolated(|world| {
        let _server = world.server();
        let race = world.short_race();
        let pairs = ["--room TEST", "--quick"].map(|meeting| {
            let peer =
                format!("peer --json --server {SERVER}/games/quick/slipframe {meeting} {race}");
            [(); 2].map(|()| world.start("slipframe-lab", &peer))
        });
        for (peers, path) in pairs.into_iter().zip(["direct", "server"]) {
            assert_finished_on(&[path], world, &peers.map(Program::finish));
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
        let _nginx = world.nginx();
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
