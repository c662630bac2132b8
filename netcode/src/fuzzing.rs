//! Entry points for `fuzz/`, one for each decoder. They exist only under `cargo fuzz`.

use crate::connect::{ice, signal::Envelope, signal::Signal};
use crate::testing::Mixer;
use crate::transport::{Event, Inbox, MemoryTransport, Party};
use crate::{Peer, PeerSettings, Phase, PlainDriver, Recording, Replay, ServerAddress, Spectator};
use slipframe_rules::RaceFrameRules;
use std::time::{Duration, Instant};

/// Splits the bytes into packets, each behind a byte with its length and a flag.
fn packets(mut bytes: &[u8]) -> impl Iterator<Item = (bool, Vec<u8>)> {
    std::iter::from_fn(move || {
        let (&head, rest) = bytes.split_first()?;
        let (packet, rest) = rest.split_at(rest.len().min(usize::from(head >> 1)));
        bytes = rest;
        Some((head & 1 == 1, packet.to_vec()))
    })
}

/// Lets two peers get as far as the first byte says, and then speaks to one in the name of `party`.
fn speak_to_a_peer(bytes: &[u8], event: impl Fn(bool, Vec<u8>) -> Event) {
    let Some((&first, bytes)) = bytes.split_first() else { return };
    let ends = MemoryTransport::pair();
    let inbox = ends[usize::from(first & 1)].inbox.clone();
    inbox.push(Event::Connected { party: Party::Spectator(1), hosting: true });
    let mut peers = ends.map(|end| {
        (Peer::over(end, Mixer::lasting(100), PeerSettings::default()), PlainDriver::default())
    });
    let mut now = Instant::now();
    let mut run = |ticks| {
        for _ in 0..ticks {
            now += Duration::from_millis(25);
            for (peer, driver) in &mut peers {
                peer.set_ready(true);
                peer.tick(now, driver, |_, seat, mix| Mixer::input(seat, mix.frame));
                if let Some(result) = peer.take_result() {
                    Replay::<Mixer>::from_bytes(result.replay.bytes())
                        .and_then(|replay| replay.verify())
                        .expect("its own replay");
                }
            }
        }
    };
    run(first >> 1);
    for (flag, packet) in packets(bytes) {
        inbox.push(event(flag, packet));
        run(1);
    }
    run(20);
}

/// Datagrams and lobby messages from the other player.
pub fn player(bytes: &[u8]) {
    speak_to_a_peer(bytes, |reliable, packet| {
        if reliable {
            Event::Message(Party::Player, packet)
        } else {
            Event::Datagram(Party::Player, packet)
        }
    });
}

/// Receipts from a spectator.
pub fn receipt(bytes: &[u8]) {
    speak_to_a_peer(bytes, |_, packet| Event::Datagram(Party::Spectator(1), packet));
}

/// The host's feed to a spectator. A flag puts the start of a real replay in front.
pub fn feed(bytes: &[u8]) {
    let inbox = Inbox::default();
    let mut spectator = Spectator::<Mixer>::over(
        MemoryTransport { inbox: inbox.clone(), other: Inbox::default() },
        Recording::Off,
    );
    let real = Mixer::lasting(100).play(&Recording::Off, Mixer::input).replay;
    let mut now = Instant::now();
    for (flag, packet) in packets(bytes) {
        let start = crate::spectate::Feed::Piece {
            race: 0,
            live_frame: 0,
            offset: 0,
            bytes: &real.bytes()[..100],
        };
        if flag {
            inbox.push(Event::Datagram(Party::Player, crate::encoding::encode(&start)));
        }
        inbox.push(Event::Datagram(Party::Player, packet));
        now += Duration::from_millis(100);
        spectator.tick(now);
        spectator.playback();
        if spectator.phase() == Phase::Closed {
            break;
        }
    }
}

/// A replay file of the real game.
pub fn replay(bytes: &[u8]) {
    if let Ok(replay) = Replay::<RaceFrameRules>::from_bytes(bytes) {
        let _ = replay.verify();
        replay.difference(&replay);
    }
}

/// The host's track, tuning and options, which a replay's hash would shield from the fuzzer.
pub fn setup(bytes: &[u8]) {
    if let Ok(rules) = postcard::from_bytes::<RaceFrameRules>(bytes) {
        let input = bytemuck::pod_read_unaligned(&[3, 1]);
        (0..300)
            .fold(rules.initial_state(), |state, _| rules.advance_one_frame(&state, [input; 2]));
    }
}

/// What arrives through the signaling server, and a server's address.
pub fn signal(bytes: &[u8]) {
    if let Ok(Envelope { signal: Signal::Call { step, .. }, .. }) = serde_json::from_slice(bytes) {
        step.into_matchbox();
    }
    let typed = String::from_utf8_lossy(bytes).parse::<ServerAddress>();
    let server = typed.unwrap_or_else(|_| "localhost".parse().expect("a host name"));
    ice::config(&server, &serde_json::from_slice(bytes).unwrap_or_default());
}
