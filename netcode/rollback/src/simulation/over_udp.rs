//! A whole match over real sockets on loopback.

use super::*;
use crate::transport::UdpTransport;
use std::net::UdpSocket;

#[test]
fn a_large_setup_a_match_and_a_message_cross_plain_udp() {
    let [host, guest] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let address = host.local_addr().unwrap();
    let ends = [UdpTransport::host(host).unwrap(), UdpTransport::join(guest, address).unwrap()];
    let game = Mixer { frames: 300, ballast: vec![7; 200_000], can_play_apart: false };
    let mut settings = settings(link(40, 10, 5.0), 2).into_iter();
    let mut pair =
        Pair::of_mixers(ends.map(|end| Peer::over(end, game.clone(), settings.next().unwrap())));
    let [_, result] = pair.finish_in_agreement();
    assert!(result.frames == 300 && result.replay.game().ballast == game.ballast);

    pair.peers[1].send_message(b"gg").unwrap();
    pair.peers[1].leave();
    pair.run_until(Pair::has_closed);
    assert_eq!(pair.peers[0].take_message().unwrap(), b"gg");
    assert_eq!(pair.peers[0].error(), Some(&crate::ConnectError::OpponentLeft));
}
