//! Seeded property tests of the decoders.

use std::net::SocketAddr;

use bytecodec::DecodeExt;
use matchbox_protocol::{JsonPeerRequest, PeerId};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use stun_codec::MessageDecoder;
use stun_codec::rfc5389::attributes::XorMappedAddress;
use uuid::Uuid;

use super::closing::Closing;
use super::request::Decoded;
use super::{invariants, request, stun};
use crate::protocol::{Limit, Notice, Relayed};
use crate::{RoomCode, RoomCodeError};

const SENDER: PeerId = PeerId(Uuid::from_u128(1));
const RECEIVER: PeerId = PeerId(Uuid::from_u128(2));

fn json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        "(?s).{0,20}".prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(".{0,8}", inner, 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn signal(data: Value) -> String {
    let receiver = RECEIVER;
    JsonPeerRequest::Signal { receiver, data }.to_string()
}

/// At both ends of the lengths allowed.
fn packet() -> impl Strategy<Value = Vec<u8>> {
    let most = Relayed::MAX_PAYLOAD_BYTES;
    (any::<bool>(), prop_oneof![0..4_usize, most - 2..most + 3]).prop_map(|(reliable, length)| {
        Relayed { reliable, peer: RECEIVER, payload: &vec![7; length] }.encode()
    })
}

/// With attributes of any type, each padded to four bytes.
fn binding_request() -> impl Strategy<Value = Vec<u8>> {
    let attribute = (any::<[u8; 2]>(), vec(any::<u8>(), 0..20)).prop_map(|(kind, value)| {
        let mut bytes = [&kind[..], &[0, value.len() as u8], &value].concat();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes
    });
    (any::<[u8; 12]>(), vec(attribute, 0..4)).prop_map(|(transaction, attributes)| {
        let body = attributes.concat();
        let header = [0, 1, 0, body.len() as u8, 0x21, 0x12, 0xa4, 0x42];
        [&header[..], &transaction, &body].concat()
    })
}

/// Random bytes seldom get past a decoder's first check. Nearly valid ones do.
fn damaged(valid: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let edits = vec(any::<(Index, Option<u8>)>(), 0..4);
    (valid, edits).prop_map(|(mut bytes, edits)| {
        for (place, byte) in edits {
            let place = place.index(bytes.len());
            bytes.splice(place..=place, byte);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_what_was_sealed_is_opened(opcode in 0..18_u8, payload in vec(any::<u8>(), 0..140)) {
        invariants::seal(&[&[opcode][..], &payload].concat());
    }

    #[test]
    fn only_a_sealed_datagram_is_opened(bytes in vec(any::<u8>(), 0..80)) {
        invariants::datagram(&bytes);
    }

    #[test]
    fn a_signal_arrives_as_it_was_sent(data in json()) {
        let decoded = request::decode(&signal(data.clone()), SENDER, usize::MAX);
        let Ok(Decoded::Signal { receiver: RECEIVER, text }) = decoded else {
            panic!("{decoded:?}");
        };
        let notice: Notice = serde_json::from_str(&text).unwrap();
        prop_assert_eq!(notice, Notice::Signal { sender: SENDER, data });
    }

    #[test]
    fn damaged_messages(bytes in damaged(json().prop_map(|data| signal(data).into_bytes()))) {
        invariants::request(&bytes);
    }

    #[test]
    fn damaged_requests(bytes in damaged(Just(br#"{"Playing":true}"#.to_vec()))) {
        invariants::request(&bytes);
    }

    #[test]
    fn damaged_packets(bytes in damaged(packet())) {
        invariants::relayed(&bytes);
    }

    #[test]
    fn stun_reports_the_senders_address(datagram in binding_request(), sender: SocketAddr) {
        let answer = stun::answer(&datagram, sender).unwrap();
        let answer = MessageDecoder::<XorMappedAddress>::new().decode_from_bytes(&answer);
        let reported = answer.unwrap().unwrap().attributes().next().unwrap().address();
        prop_assert_eq!(reported, SocketAddr::new(sender.ip().to_canonical(), sender.port()));
    }

    #[test]
    fn damaged_datagrams(datagram in damaged(binding_request())) {
        invariants::stun(&datagram);
    }

    #[test]
    fn case_and_separators_make_no_difference(
        parts in vec(("[ \t\u{a0}\u{2013}-]{0,2}", "[a-zA-Z0-9_]"), 1..=64),
    ) {
        let typed: String = parts.iter().map(|(gap, letter)| format!("{gap}{letter}")).collect();
        let normal: String = parts.iter().map(|(_, letter)| letter.to_uppercase()).collect();
        prop_assert_eq!(typed.parse::<RoomCode>().unwrap().to_string(), normal);
    }

    #[test]
    fn any_text_as_a_room_code(text in "[a-z -]{0,90}.?") {
        invariants::room_code(text.as_bytes());
    }

    #[test]
    fn any_url(url in "/(a/)?(quick/)?[a-z%0-9/-]{0,9}\\?((role|ticket|tag|avoid|protocol)=(play|2|[a-f%,9]{0,150})&){0,3}") {
        invariants::route(url.as_bytes());
    }
}

#[test]
fn no_depth_of_nesting_gets_through_that_a_receiver_cannot_parse() {
    let mut data = Value::Null;
    for _ in 0..200 {
        data = vec![data].into();
        invariants::request(signal(data.clone()).as_bytes());
    }
}

#[test]
fn a_signal_that_grows_past_the_limit_is_refused() {
    let text = signal(vec![Value::Null; 100].into()).replace("null", "1e15");
    let refusal = request::decode(&text, SENDER, text.len()).unwrap_err();
    assert_eq!(refusal, Closing::Limit(Limit::MessageSize(text.len())));
}

#[test]
fn random_codes_are_six_unmistakable_characters() {
    for _ in 0..1000 {
        let code = RoomCode::random();
        let text = code.to_string();
        assert_eq!(text.len(), 6);
        assert!(!text.contains(|c| "0O1IL2Z5S8BUV".contains(c)), "{text}");
        assert_eq!(text.parse(), Ok(code));
    }
}

#[test]
fn a_bad_code_names_its_cause() {
    let cause = |text: &str| text.parse::<RoomCode>().unwrap_err();
    assert_eq!(cause(" - "), RoomCodeError::Empty);
    assert_eq!(cause(&"a".repeat(65)), RoomCodeError::TooLong);
    assert_eq!(cause("café"), RoomCodeError::Character('é'));
}
