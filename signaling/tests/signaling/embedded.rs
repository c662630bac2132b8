use std::io::ErrorKind;

use slipframe_signaling::Server;

use crate::support::Client;

#[test]
fn an_embedded_server_serves_until_it_is_dropped() {
    let server = Server::start(([127, 0, 0, 1], 0).into()).unwrap();
    let address = server.address();
    let mut host = Client::dial(address, "/a?role=play&ticket=1", None).welcomed();
    let mut guest = Client::dial(address, "/a?role=join&ticket=2", None).welcomed();
    host.expect_joined(&guest, true);
    host.reaches(&mut guest);
    crate::stun::expect_binding(address.port(), &[]);
    assert_eq!(Server::start(address).unwrap_err().kind(), ErrorKind::AddrInUse);

    drop(server);
    host.expect_close(1001, "the server is stopping");
    // A process that another test is starting holds copies of the sockets for a moment.
    crate::support::wait_for("the port", || Server::start(address).ok());
}
