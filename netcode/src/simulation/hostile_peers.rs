//! Whatever a peer sends, the other ends with a result or an error, and never with a panic.

use super::*;
use crate::encoding::{encode, pack_inputs};
use crate::link::{Body, Check, Datagram, Progress};
use crate::lobby::{Message, PROTOCOL_VERSION};
use crate::testing::{Mix, seeded};
use crate::transport::{Event, Inbox, MemoryTransport, Party};
use crate::{ConnectError, Outcome};
use proptest::prelude::*;

/// A race at frame 100, and a way to speak to each peer in the other's name.
fn race_under_way() -> (Pair, [Inbox; 2]) {
    let ends = MemoryTransport::pair();
    let inboxes = ends.each_ref().map(|end| end.inbox.clone());
    let mut pair =
        Pair::of_mixers(ends.map(|end| {
            Peer::over(end, Mixer::lasting(200), settings(link(30, 0, 0.0), 2)[0].clone())
        }));
    pair.run_to_frame(0, 100);
    (pair, inboxes)
}

fn datagram(progress: Progress) -> Event {
    Event::Datagram(
        Party::Player,
        encode(&Datagram {
            sequence: 0,
            echo: 0,
            held_ms: 0,
            loss: 0,
            body: Body::Racing(progress),
        }),
    )
}

fn progress(first: u32, count: u8) -> Progress {
    Progress {
        race: 0,
        received: 0,
        first,
        count,
        packed: pack_inputs(&vec![0u16; count.into()]),
        lead: 0,
        dragging: false,
        check: None,
    }
}

fn message(message: &Message<'_>) -> Event {
    Event::Message(Party::Player, encode(message))
}

#[test]
fn each_kind_of_nonsense_is_named() {
    let impossible = Mix { frame: 999, totals: [0; 2], resigned: [0; 2] };
    for (event, cause) in [
        (datagram(progress(u32::MAX, 1)), "a gap"),
        (datagram(progress(90, 255)), "further ahead"),
        (datagram(Progress { received: 5000, ..progress(0, 0) }), "never sent"),
        (datagram(Progress { count: 9, ..progress(0, 1) }), "unpacked"),
        (Event::Datagram(Party::Player, vec![0xff; 9]), "cannot be read"),
        (Event::Message(Party::Player, vec![0xff; 9]), "cannot be read"),
        (
            message(&Message::Setup { revision: 9, hash: 0, game: &[1, 0] }),
            "does not match its hash",
        ),
        (
            message(&Message::State {
                race: 0,
                frame: 120,
                state: bytemuck::bytes_of(&impossible),
            }),
            "past the last frame",
        ),
        (
            message(&Message::Hello {
                protocol: PROTOCOL_VERSION + 1,
                game: "Mixer",
                rules: 1,
                name: "",
            }),
            "versions differ",
        ),
    ] {
        let (mut pair, inboxes) = race_under_way();
        inboxes[1].push(event);
        assert_eq!(pair.finish()[1].outcome, Outcome::Abandoned);
        pair.run_until(Pair::has_closed);
        let error = pair.peers[1].error().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_state_is_not_taken_without_two_desyncs() {
    let (mut pair, inboxes) = race_under_way();
    let winning = Mix { frame: 120, totals: [9, 0], resigned: [0, 1] };
    inboxes[1].push(message(&Message::State {
        race: 0,
        frame: 120,
        state: bytemuck::bytes_of(&winning),
    }));
    assert!(pair.finish_in_agreement()[1].verified);
}

#[test]
fn a_host_cannot_start_a_guest_that_is_not_ready() {
    let (mut pair, inboxes) = race_under_way();
    pair.finish_in_agreement();
    inboxes[1].push(message(&Message::Start {
        race: 1,
        revision: 0,
        input_delay: 0,
        max_rollback: 8,
    }));
    pair.run_until(Pair::has_closed);
    assert!(pair.peers[1].error().unwrap().to_string().contains("not agreed"));
}

#[test]
fn a_peer_of_another_version_is_greeted_even_if_it_speaks_first() {
    let [own_end, their_end] = MemoryTransport::pair();
    own_end.inbox.push(message(&Message::Hello { protocol: 0, game: "Mixer", rules: 1, name: "" }));
    let mut peer = Peer::over(own_end, Mixer::lasting(1), PeerSettings::default());
    peer.tick(Instant::now(), &mut PlainDriver::default(), |_, _, _| 0);
    let is_greeting = |event| matches!(event, Event::Message(_, bytes) if matches!(postcard::from_bytes(&bytes), Ok(Message::Hello { .. })));
    assert!(std::iter::from_fn(|| their_end.inbox.pop()).any(is_greeting));
}

#[test]
fn a_straggler_from_another_race_is_ignored() {
    let (mut pair, inboxes) = race_under_way();
    inboxes[0].push(datagram(Progress { race: 255, ..progress(5000, 9) }));
    assert_eq!(pair.finish_in_agreement()[0].frames, 200);
}

#[test]
fn a_peer_that_talks_but_does_not_play_runs_out_of_time() {
    let (mut pair, inboxes) = race_under_way();
    pair.running[1] = false;
    for sequence in 1000..20_000 {
        let echo = std::iter::from_fn(|| inboxes[1].pop()).filter_map(|event| match event {
            Event::Datagram(_, bytes) => postcard::from_bytes::<Datagram>(&bytes).ok(),
            _ => None,
        });
        if let Some(echo) = echo.last().map(|datagram| datagram.sequence) {
            inboxes[0].push(Event::Datagram(
                Party::Player,
                encode(&Datagram { sequence, echo, held_ms: 0, loss: 0, body: Body::Probe }),
            ));
        }
        pair.tick();
    }
    assert_eq!(pair.peers[0].error(), Some(&ConnectError::LinkLost));
}

#[test]
fn a_flood_is_dropped_and_not_queued() {
    let inbox = Inbox::default();
    let queued =
        (0..100_000).filter(|_| inbox.push(Event::Datagram(Party::Player, vec![0; 1000]))).count();
    assert!(queued <= 4096);
    assert!(inbox.push(Event::Waiting), "the transport's own news always gets through");
}

fn any_progress() -> impl Strategy<Value = Progress> {
    let frame = || prop_oneof![8 => 80u32..110, 1 => any::<u32>()];
    let check = (0u8..5, any::<bool>(), frame(), any::<u32>())
        .prop_map(|(desyncs, adopted, frame, hash)| Check { desyncs, adopted, frame, hash });
    (
        frame(),
        frame(),
        prop::collection::vec(any::<u16>(), 0..40),
        any::<i16>(),
        prop::option::of(check),
    )
        .prop_map(|(received, first, inputs, lead, check)| Progress {
            race: 0,
            received,
            first,
            count: inputs.len() as u8,
            packed: pack_inputs(&inputs),
            lead,
            dragging: lead % 2 == 0,
            check,
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_datagram_survives_encoding(progress in any_progress(), sequence: u16, echo: u16, held_ms: u8, loss: u8) {
        let datagram = Datagram { sequence, echo, held_ms, loss, body: Body::Racing(progress) };
        prop_assert_eq!(postcard::from_bytes(&encode(&datagram)), Ok(datagram));
    }

    #[test]
    fn forged_progress_still_leaves_results_that_verify(victim in 0usize..2, forged in prop::collection::vec(any_progress(), 1..5)) {
        let (mut pair, inboxes) = race_under_way();
        for progress in forged {
            inboxes[victim].push(datagram(progress));
            pair.run_for(Duration::from_millis(40));
        }
        pair.finish();
    }

    #[test]
    fn any_bytes_still_leave_results_that_verify(victim in 0usize..2, reliable: bool, bytes in prop::collection::vec(0u8..6, 0..24)) {
        let (mut pair, inboxes) = race_under_way();
        inboxes[victim].push(if reliable { Event::Message(Party::Player, bytes) } else { Event::Datagram(Party::Player, bytes) });
        pair.finish();
    }
}
