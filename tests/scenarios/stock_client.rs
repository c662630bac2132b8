//! An unmodified matchbox_socket client can use the server.

use crate::harness::{SERVER, isolated};
use futures_util::StreamExt;
use matchbox_socket::{PeerState, RtcIceServerConfig, WebRtcSocket};

#[test]
fn two_stock_clients_pair_and_a_third_is_turned_away() {
    isolated(|world| {
        let _server = world.server();
        let talk = async {
            let join = || {
                let no_ice_servers =
                    RtcIceServerConfig { urls: Vec::new(), username: None, credential: None };
                let builder = WebRtcSocket::builder(format!("{SERVER}/stock?next=2"))
                    .ice_server(no_ice_servers);
                let (socket, message_loop) = builder.add_reliable_channel().build();
                (socket, tokio::spawn(message_loop))
            };
            let [(mut a, _), (mut b, _)] = [join(), join()];
            let (b_id, state) = a.next().await.unwrap();
            assert_eq!(
                (state, b.next().await.unwrap().1),
                (PeerState::Connected, PeerState::Connected)
            );
            a.channel_mut(0).try_send(b"hello".to_vec().into(), b_id).unwrap();
            assert_eq!(&b.channel_mut(0).next().await.unwrap().1[..], b"hello");

            let (mut third, ended) = join();
            let _ = ended.await.unwrap();
            assert_eq!(third.id(), None);
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime
            .block_on(async {
                tokio::time::timeout(std::time::Duration::from_secs(120), talk).await
            })
            .unwrap();
    });
}
