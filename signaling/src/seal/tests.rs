use tungstenite::Message;
use tungstenite::protocol::CloseFrame;

use super::*;

/// The client's end, and the server's.
fn connection() -> (Seal, Seal) {
    let (handshake, hello) = Handshake::begin();
    let (server, message) = ServerKey::random().answer(&hello, &[]);
    (handshake.finish(&message).unwrap().seal, server)
}

#[test]
fn the_answer_proves_the_key_to_the_client_that_asked_and_to_no_other() {
    let (key, (handshake, hello)) = (ServerKey::random(), Handshake::begin());
    let hello = Hello::in_query(&format!("other=1&{hello}")).unwrap();
    let (server, message) = key.answer(&hello, b"welcome");
    assert!(Handshake::begin().0.finish(&message).is_none());
    let answer = handshake.finish(&message).unwrap();
    assert_eq!((answer.fingerprint, &answer.greeting[..]), (key.fingerprint(), &b"welcome"[..]));
    assert_eq!(answer.seal.handshake_hash, server.handshake_hash);
    assert_ne!(connection().0.handshake_hash, server.handshake_hash);
}

#[test]
fn a_fingerprint_reads_back_however_it_is_typed() {
    let fingerprint = ServerKey::random().fingerprint();
    let shown = fingerprint.to_string();
    assert_eq!(shown.split('-').map(str::len).collect::<Vec<_>>(), [4; 6]);
    assert_eq!(shown.to_lowercase().replace('-', " ").parse(), Ok(fingerprint));
    assert!(shown[1..].parse::<Fingerprint>().is_err());
}

#[test]
fn messages_of_every_kind_and_length_arrive_as_they_were_sent() {
    let (mut client, mut server) = connection();
    let farewell = CloseFrame { code: 4001.into(), reason: "full".into() };
    let controls = [Message::Ping("1".into()), Message::Pong("".into()), Message::Close(None)];
    let long = [0, 65517, 65518, 65519, 200_000].map(|length| Message::binary(vec![7; length]));
    let others = [Message::text("é"), Message::Close(Some(farewell))];
    for message in controls.into_iter().chain(long).chain(others) {
        let sealed = client.sealer.seal(message.clone());
        assert!(message.is_close() || sealed.len() == sealed_length(message.len()));
        assert_eq!(server.opener.open(sealed).unwrap(), message);
    }
}

#[test]
fn a_message_that_is_changed_cut_repeated_skipped_reflected_or_bare_is_refused() {
    type Meddling = fn(Vec<u8>, &mut Seal, &mut Seal) -> Message;
    let meddlings: [Meddling; 7] = [
        |mut sealed, _, _| {
            sealed[9] ^= 1;
            sealed.into()
        },
        |sealed, _, _| sealed[..65535].to_vec().into(),
        |sealed, _, server| {
            server.opener.open(sealed.clone().into()).unwrap();
            sealed.into()
        },
        |_, client, _| client.sealer.seal("the next".into()),
        |_, _, server| server.sealer.seal("its own".into()),
        |_, _, _| "bare".into(),
        |_, _, _| Message::Close(None),
    ];
    for (number, meddle) in meddlings.into_iter().enumerate() {
        let (mut client, mut server) = connection();
        let sealed = client.sealer.seal(vec![7; 70_000].into()).into_data().to_vec();
        let received = meddle(sealed, &mut client, &mut server);
        assert!(server.opener.open(received).is_err(), "{number}");
    }
}
