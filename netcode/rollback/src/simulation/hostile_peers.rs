//! Whatever a peer sends, the other ends with a result or an error, and never with a panic.

use super::*;
use crate::encoding::{pack_inputs, to_bytes};
use crate::link::{Body, Check, Datagram, Progress};
use crate::peered::messages::{PROTOCOL_VERSION, Start};
use crate::testing::{Mix, seeded};
use crate::transport::{Command, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Transport};
use crate::{ConnectError, Outcome};
use proptest::prelude::*;

/// A match at frame 100, and a way to speak to each peer in the other's name.
fn match_under_way() -> (Pair, [Inbox; 2]) {
    let (mut pair, inboxes) = Pair::tapped(Mixer::lasting(200), settings(link(30, 0, 0.0), 2));
    pair.run_to_frame(0, 100);
    (pair, inboxes)
}

fn datagram(progress: Progress) -> Event {
    Event::Datagram(
        Remote::Player,
        to_bytes(&Datagram {
            sequence: 0,
            echo: 0,
            held_ms: 0,
            loss: 0,
            rate: 0,
            body: Body::Playing(progress),
        }),
    )
}

fn progress(first: u32, count: u16) -> Progress {
    Progress {
        match_tag: 0,
        received: 0,
        first,
        count,
        packed: pack_inputs(&vec![0u16; count.into()]),
        lead: 0,
        dragging: false,
        check: None,
    }
}

#[test]
fn each_kind_of_nonsense_is_named() {
    let impossible = Mix { frame: 999, totals: [0; 2], resigned: [0; 2] };
    for (event, cause) in [
        (datagram(progress(u32::MAX, 1)), "further ahead"),
        (datagram(progress(90, 255)), "further ahead"),
        (datagram(Progress { received: 5000, ..progress(0, 0) }), "never sent"),
        (datagram(Progress { count: 9, ..progress(0, 1) }), "unpacked"),
        (Event::Datagram(Remote::Player, vec![0xff; 9]), "cannot be read"),
        (Event::Datagram(Remote::Player, vec![0; MAX_DATAGRAM_BYTES + 1]), "too long"),
        (Event::Message(Remote::Player, vec![0; MAX_MESSAGE_BYTES + 1]), "too long"),
        (Event::Message(Remote::Player, vec![0xff; 9]), "cannot be read"),
        (
            message_event(&Message::Setup {
                revision: 9,
                hash: 0,
                rules: 1,
                game: &[1, 0],
                opening: None,
            }),
            "does not match its hash",
        ),
        (
            message_event(&Message::State {
                match_number: 0,
                frame: 120,
                state: bytemuck::bytes_of(&impossible),
            }),
            "past the last frame",
        ),
        (
            message_event(&Message::Hello {
                protocol: PROTOCOL_VERSION + 1,
                game: "Mixer",
                rules: 1,
                name: "",
            }),
            "versions differ",
        ),
    ] {
        let (mut pair, inboxes) = match_under_way();
        inboxes[1].push(event);
        // Another version is no offence.
        let fair = match cause {
            "versions differ" => Outcome::Abandoned,
            _ => Outcome::Forfeit { winner: 1 },
        };
        assert_eq!(pair.finish()[1].outcome, fair, "{cause}");
        pair.run_until(Pair::has_closed);
        let error = pair.peers[1].error().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_state_is_not_taken_without_two_desyncs() {
    let (mut pair, inboxes) = match_under_way();
    let winning = Mix { frame: 120, totals: [9, 0], resigned: [0, 1] };
    inboxes[1].push(message_event(&Message::State {
        match_number: 0,
        frame: 120,
        state: bytemuck::bytes_of(&winning),
    }));
    assert!(pair.finish_in_agreement()[1].verified);
}

#[test]
fn a_host_cannot_start_a_guest_that_is_not_ready() {
    let (mut pair, inboxes) = match_under_way();
    pair.finish_in_agreement();
    inboxes[1].push(message_event(&Message::Start(Start { match_number: 1, ..Start::default() })));
    pair.run_until(Pair::has_closed);
    assert!(pair.peers[1].error().unwrap().to_string().contains("not agreed"));
}

#[test]
fn a_peer_of_another_version_is_greeted_even_if_it_speaks_first() {
    let [own_end, their_end] = MemoryTransport::pair();
    own_end.inbox.push(message_event(&Message::Hello {
        protocol: 0,
        game: "Mixer",
        rules: 1,
        name: "",
    }));
    let mut peer = Peer::over(own_end, Mixer::lasting(1), PeerSettings::default());
    peer.tick(Instant::now(), &mut PlainDriver::default(), |_, _, _| 0);
    let is_greeting = |event| matches!(event, Event::Message(_, bytes) if matches!(postcard::from_bytes(&bytes), Ok(Message::Hello { .. })));
    assert!(std::iter::from_fn(|| their_end.inbox.pop()).any(is_greeting));
}

#[test]
fn inputs_with_a_gap_before_them_are_not_taken() {
    let (mut pair, inboxes) = match_under_way();
    inboxes[0].push(datagram(progress(110, 20)));
    assert_eq!(pair.finish_in_agreement()[0].stats.unwrap().desyncs, 0);
}

#[test]
fn messages_that_are_never_read_end_a_link_in_memory_as_they_do_a_real_one() {
    let [mut sender, reader] = MemoryTransport::pair();
    (0..5000).for_each(|_| sender.send(Command::Message(Remote::Player, vec![0])));
    let last = std::iter::from_fn(|| reader.inbox.pop()).last();
    assert!(matches!(last, Some(Event::Failed(ConnectError::BadPeer { .. }))));
}

#[test]
fn a_straggler_from_another_match_is_ignored() {
    let (mut pair, inboxes) = match_under_way();
    inboxes[0].push(datagram(Progress { match_tag: 255, ..progress(5000, 9) }));
    assert_eq!(pair.finish_in_agreement()[0].frames, 200);
}

#[test]
fn a_peer_that_talks_but_does_not_play_runs_out_of_time() {
    let (mut pair, inboxes) = match_under_way();
    pair.running[1] = false;
    for sequence in 1000..20_000 {
        let echo = std::iter::from_fn(|| inboxes[1].pop()).filter_map(|event| match event {
            Event::Datagram(_, bytes) => postcard::from_bytes::<Datagram>(&bytes).ok(),
            _ => None,
        });
        if let Some(echo) = echo.last().map(|datagram| datagram.sequence) {
            inboxes[0].push(Event::Datagram(
                Remote::Player,
                to_bytes(&Datagram {
                    sequence,
                    echo,
                    held_ms: 0,
                    loss: 0,
                    rate: 0,
                    body: Body::Probe,
                }),
            ));
        }
        pair.tick();
    }
    assert_eq!(pair.peers[0].error(), Some(&ConnectError::LinkLost));
}

#[test]
fn a_peer_that_holds_the_match_up_does_not_win_by_it() {
    for (seconds, leaves, outcome) in [
        (50, true, Outcome::Forfeit { winner: 1 }),
        (70, true, Outcome::Abandoned),
        (700, false, Outcome::Abandoned),
    ] {
        // A lockstep frame takes a round trip, and the guest looks at the link twice a second.
        let mut settings = settings(link(5, 0, 0.0), 0);
        settings[1].max_rollback = 0;
        let mut pair = Pair::new(100_000, settings);
        pair.run_to_frame(0, 10);
        for tick in 0..seconds * 500 {
            pair.running[1] = tick % 250 == 0;
            pair.tick();
        }
        pair.running[1] = true;
        assert_eq!(pair.results[0].is_empty(), leaves);
        pair.peers[0].leave();
        assert_eq!(pair.finish().map(|result| result.outcome), [outcome; 2]);
    }
}

#[test]
fn a_peer_that_plays_a_moment_every_29_seconds_does_not_win_by_it() {
    let mut pair = Pair::new(100_000, settings(link(5, 0, 0.0), 0));
    pair.run_to_frame(0, 10);
    for (running, ms) in [(false, 29_000), (true, 200)].repeat(3) {
        pair.running[1] = running;
        pair.run_for(Duration::from_millis(ms));
    }
    assert!(pair.results[0].is_empty());
    pair.peers[0].leave();
    assert_eq!(pair.finish().map(|result| result.outcome), [Outcome::Abandoned; 2]);
}

#[test]
fn the_peer_that_holds_the_match_up_cannot_leave_it_without_losing() {
    let mut settings = settings(link(5, 0, 0.0), 0);
    settings[1].max_rollback = 0;
    let mut pair = Pair::new(100_000, settings);
    pair.run_to_frame(0, 10);
    for tick in 0..200 * 500 {
        pair.running[1] = tick % 250 == 0;
        pair.tick();
    }
    pair.running[1] = true;
    pair.peers[1].leave();
    assert_eq!(pair.finish().map(|result| result.outcome), [Outcome::Forfeit { winner: 0 }; 2]);
}

#[test]
fn a_flood_is_dropped_and_not_queued() {
    let inbox = Inbox::default();
    let queued =
        (0..100_000).filter(|_| inbox.push(Event::Datagram(Remote::Player, vec![0; 1000]))).count();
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
            match_tag: 0,
            received,
            first,
            count: inputs.len() as u16,
            packed: pack_inputs(&inputs),
            lead,
            dragging: lead % 2 == 0,
            check,
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_datagram_survives_encoding(progress in any_progress(), sequence: u16, echo: u16, held_ms: u8, loss: u8, rate: u8) {
        let datagram = Datagram { sequence, echo, held_ms, loss, rate, body: Body::Playing(progress) };
        prop_assert_eq!(postcard::from_bytes(&to_bytes(&datagram)), Ok(datagram));
    }

    #[test]
    fn forged_progress_still_leaves_results_that_verify(victim in 0usize..2, forged in prop::collection::vec(any_progress(), 1..5)) {
        let (mut pair, inboxes) = match_under_way();
        for progress in forged {
            inboxes[victim].push(datagram(progress));
            pair.run_for(Duration::from_millis(40));
        }
        pair.finish();
    }

    #[test]
    fn any_bytes_still_leave_results_that_verify(victim in 0usize..2, reliable: bool, bytes in prop::collection::vec(0u8..6, 0..24)) {
        let (mut pair, inboxes) = match_under_way();
        inboxes[victim].push(if reliable { Event::Message(Remote::Player, bytes) } else { Event::Datagram(Remote::Player, bytes) });
        pair.finish();
    }
}
