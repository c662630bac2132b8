//! What must hold of each decoder for any bytes at all. Property tests and fuzz targets call these.

use std::net::SocketAddr;

use matchbox_protocol::{JsonPeerEvent, PeerId};
use tungstenite::protocol::frame::coding::{Data, OpCode};

use super::closing::Closing;
use super::request::{Decoded, decode, decode_packet};
use super::route::Route;
use crate::RoomCode;
use crate::protocol::{Notice, Relayed};
use crate::seal::{Fingerprint, Handshake, Hello, ServerKey, Token, UdpAddress, UdpPath};

/// A message is refused, or reaches its receiver small, readable and under its true sender.
pub fn request(bytes: &[u8]) {
    const MAX_BYTES: usize = 1024;
    let id = PeerId(uuid::Uuid::max());
    let text = String::from_utf8_lossy(bytes);
    match decode(&text, id, MAX_BYTES) {
        Ok(Decoded::KeepAlive) => {}
        Ok(Decoded::Request(request)) => {
            let again = decode(&super::outbox::to_json(&request), id, MAX_BYTES);
            assert_eq!(again, Ok(Decoded::Request(request)));
        }
        Ok(Decoded::Signal { text, .. }) => {
            assert!(text.len() <= MAX_BYTES);
            let ours = serde_json::from_str(&text);
            assert!(matches!(ours, Ok(Notice::Signal { sender, .. }) if sender == id));
            let plain = text.parse();
            assert!(matches!(plain, Ok(JsonPeerEvent::Signal { sender, .. }) if sender == id));
        }
        Err(refusal) => fits_a_close_frame(&refusal),
    }
}

/// A packet is refused with a reason, or is small and encodes to the bytes that it came from.
pub fn relayed(bytes: &[u8]) {
    match decode_packet(bytes) {
        Ok(packet) => {
            assert!(packet.payload.len() <= Relayed::MAX_PAYLOAD_BYTES);
            assert_eq!(packet.encode(), bytes);
        }
        Err(refusal) => fits_a_close_frame(&refusal),
    }
}

/// Only a Binding request is answered, in 32 bytes that echo its transaction.
pub fn stun(datagram: &[u8]) {
    let sender = SocketAddr::from(([192, 0, 2, 1], 4000));
    if let Some(answer) = super::stun::answer(datagram, sender) {
        assert_eq!(datagram[..2], [0, 1]);
        assert_eq!(answer.len(), 32);
        assert_eq!(answer[4..20], datagram[4..20]);
    }
}

/// A code's normal form is safe in a URL, and reads back as the same code.
pub fn room_code(bytes: &[u8]) {
    if let Ok(code) = String::from_utf8_lossy(bytes).parse::<RoomCode>() {
        let normal = code.to_string();
        assert!((1..=64).contains(&normal.len()));
        assert!((normal.bytes()).all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')));
        assert_eq!(normal.parse(), Ok(code));
    }
}

/// A URL leads somewhere, or is refused with a reason.
pub fn route(bytes: &[u8]) {
    if let Ok(uri) = bytes.try_into()
        && let Err(refusal) = Route::parse(&uri)
    {
        fits_a_close_frame(&refusal);
    }
}

/// No bytes pass for a handshake's answer or a sealed message, and whatever a client seals is opened
/// or refused.
pub fn seal(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (Hello::in_query(&text), text.parse::<Fingerprint>());
    assert!(Handshake::begin().0.finish(bytes).is_none());
    let (handshake, hello) = Handshake::begin();
    let (mut server, answer) = ServerKey::random().answer(&hello, &[]);
    let mut client = handshake.finish(&answer).expect("it is the answer").seal;
    assert!(client.opener.open(bytes.to_vec().into()).is_err());
    if let Some((&opcode, payload)) = bytes.split_first() {
        let sealed = client.sealer.seal_payload(OpCode::Data(Data::Reserved(opcode)), payload);
        let _ = server.opener.open(sealed.into());
    }
}

/// No bytes pass for a sealed datagram or are answered, and a payload arrives as it was sent.
pub fn datagram(bytes: &[u8]) {
    let (address, _) = UdpAddress::split_from(bytes);
    assert_eq!(UdpAddress::split_from(&address.before(bytes)), (address, bytes));
    let (handshake, hello) = Handshake::begin();
    let (server, answer) = ServerKey::random().answer(&hello, &[]);
    let client = handshake.finish(&answer).expect("it is the answer").seal;
    let (now, at) = (std::time::Instant::now(), SocketAddr::from(([192, 0, 2, 1], 4000)));
    let mut server = UdpPath::to_client(server.datagrams.expect("it is new"));
    let mut client = UdpPath::to_server(client.datagrams.expect("it is new"), at);
    let answer = |_: &[u8], _| panic!("it was answered");
    assert!(client.receive(now, at, bytes, answer).is_none());
    let _ = client.send(now, bytes, |sealed, _| {
        assert!(Token::at_start_of(sealed) == Some(server.token()));
        assert!(server.receive(now, at, &[&sealed[..8], bytes].concat(), answer).is_none());
        let challenge = |challenge: &[u8], _| assert!(challenge.len() <= sealed.len());
        assert_eq!(server.receive(now, at, sealed, challenge).as_deref(), Some(bytes));
    });
}

fn fits_a_close_frame(refusal: &Closing) {
    let frame = refusal.frame().expect("a refusal has a reason");
    assert!((1..=123).contains(&frame.reason.len()));
}
