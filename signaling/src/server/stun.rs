//! Tells a client the address that its UDP packets come from (RFC 8489, Binding only).

use std::net::{IpAddr, SocketAddr};

use bytecodec::{DecodeExt, EncodeExt};
use stun_codec::rfc5389::attributes::XorMappedAddress;
use stun_codec::rfc5389::methods::BINDING;
use stun_codec::{Message, MessageClass, MessageDecoder, MessageEncoder, RawAttribute};
use tokio::net::UdpSocket;

use super::metrics::Metrics;

/// The most that the RFC lets a client send when it does not know the path's MTU.
const MAX_REQUEST_BYTES: usize = 1280;

pub async fn serve(socket: &UdpSocket, serves: impl Fn(IpAddr) -> bool, metrics: &Metrics) {
    let mut datagram = [0; MAX_REQUEST_BYTES];
    loop {
        // An error here concerns one datagram: Windows reports an earlier answer's bounce.
        if let Ok((length, sender)) = socket.recv_from(&mut datagram).await
            && serves(sender.ip())
            && let Some(answer) = answer(&datagram[..length], sender)
            && socket.send_to(&answer, sender).await.is_ok()
        {
            metrics.stun_answers.inc();
        }
    }
}

/// The sender's address may be forged, so the answer is as small as it can be, and anything but a
/// Binding request gets none.
pub fn answer(datagram: &[u8], sender: SocketAddr) -> Option<Vec<u8>> {
    let mut decoder = MessageDecoder::<RawAttribute>::new();
    let request = decoder.decode_from_bytes(datagram).ok()?.ok()?;
    if request.class() != MessageClass::Request || request.method() != BINDING {
        return None;
    }
    // A socket on [::] sees IPv4 senders as ::ffff:a.b.c.d.
    let sender = SocketAddr::new(sender.ip().to_canonical(), sender.port());
    let class = MessageClass::SuccessResponse;
    let mut answer = Message::<XorMappedAddress>::new(class, BINDING, request.transaction_id());
    answer.add_attribute(XorMappedAddress::new(sender));
    MessageEncoder::new().encode_into_bytes(answer).ok()
}
