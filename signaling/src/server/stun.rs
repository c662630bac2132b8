//! Tells a client the address that its UDP packets come from (RFC 8489, Binding only).

use std::net::SocketAddr;

use bytecodec::{DecodeExt, EncodeExt};
use stun_codec::rfc5389::attributes::XorMappedAddress;
use stun_codec::rfc5389::methods::BINDING;
use stun_codec::{Message, MessageClass, MessageDecoder, MessageEncoder, RawAttribute};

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
