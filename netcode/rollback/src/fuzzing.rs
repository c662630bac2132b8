//! Entry points for the fuzz targets, one for each private decoder. They exist only under `cargo fuzz`.

use crate::testing::Mixer;
use crate::transport::webrtc::message_stream::{Carrier, MessageStream};
use crate::transport::webrtc::{ice, signal::Envelope, signal::Signal};
use crate::transport::{Command, Event, MemoryTransport, Remote, UdpProtocol};
use crate::{Peer, PeerSettings, Phase, PlainDriver, Recording, Replay, ServerAddress, Spectator};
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

/// Lets two peers get as far as the first byte says, and then speaks to one in the name of `remote`.
fn speak_to_a_peer(bytes: &[u8], event: impl Fn(bool, Vec<u8>) -> Event) {
    let Some((&first, bytes)) = bytes.split_first() else { return };
    let ends = MemoryTransport::pair();
    let inbox = ends[usize::from(first & 1)].inbox.clone();
    inbox.push(Event::Connected { remote: Remote::Spectator(1), hosting: true });
    let game = Mixer { can_play_apart: bytes.len() % 2 == 0, ..Mixer::lasting(100) };
    let mut peers = ends.map(|end| {
        (Peer::over(end, game.clone(), PeerSettings::default()), PlainDriver::default())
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
            Event::Message(Remote::Player, packet)
        } else {
            Event::Datagram(Remote::Player, packet)
        }
    });
}

/// Receipts from a spectator.
pub fn receipt(bytes: &[u8]) {
    speak_to_a_peer(bytes, |_, packet| Event::Datagram(Remote::Spectator(1), packet));
}

/// The host's feed to a spectator. A flag puts the start of a real replay in front.
pub fn feed(bytes: &[u8]) {
    let end = MemoryTransport::default();
    let inbox = end.inbox.clone();
    let mut spectator = Spectator::<Mixer>::over(end, Recording::Off);
    let real = Mixer::lasting(100).play(&Recording::Off, Mixer::input).replay;
    let mut now = Instant::now();
    for (flag, packet) in packets(bytes) {
        let start = crate::spectate::Feed::Piece {
            match_number: 0,
            live_frame: 0,
            offset: 0,
            bytes: &real.bytes()[..100],
        };
        if flag {
            inbox.push(Event::Datagram(Remote::Player, crate::encoding::to_bytes(&start)));
        }
        inbox.push(Event::Datagram(Remote::Player, packet));
        now += Duration::from_millis(100);
        spectator.tick(now);
        spectator.playback();
        spectator.take_result();
        if spectator.phase() == Phase::Closed {
            break;
        }
    }
}

/// Packets to a UDP host or guest, from the other end or, with the flag, from a stranger.
pub fn udp(bytes: &[u8]) {
    let address = |port| std::net::SocketAddr::from(([127, 0, 0, 1], port));
    // The guest is given the token that the fuzzer finds most easily.
    let mut welcomed = UdpProtocol::guest([0; 32], address(0));
    welcomed.receive(address(0), &[1, 0, 0, 0, 0, 0, 0, 0, 0]);
    for mut end in [UdpProtocol::host([0; 32]), UdpProtocol::guest([0; 32], address(0)), welcomed] {
        end.obey(Command::Message(Remote::Player, vec![0; 40_000]));
        let mut now = Instant::now();
        for (flag, packet) in packets(bytes) {
            now += Duration::from_millis(100);
            end.receive(address(flag.into()), &packet);
            end.run_timers(now);
            while end.poll_event().is_some() || end.poll_transmit().is_some() {}
        }
    }
}

/// Segments of the message stream, by either carrier.
pub fn segment(bytes: &[u8]) {
    let (mut stream, now) = (MessageStream::new(4000, 40_000), Instant::now());
    stream.send(now, &[0; 20_000]);
    for (flag, packet) in packets(bytes) {
        let carrier = if flag { Carrier::Direct } else { Carrier::Server };
        if stream.receive(now, carrier, &packet).is_err() {
            break;
        }
        while stream.poll_receipt(carrier).or_else(|| stream.poll_piece(carrier)).is_some() {}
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

/// Whatever is found in a text reads back the same.
pub fn invitation(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // A fuzzer would never find the check, and so never what is behind it.
    let checked = crate::transport::invitation::text_of(&bytes[..bytes.len().min(500)]);
    for found in
        [&*text, &checked].into_iter().filter_map(|it| it.parse::<crate::Invitation>().ok())
    {
        assert!(!found.server.is_in_a_game() || found.to_string().parse() == Ok(found));
    }
}

/// Both players' datagrams at a referee, and a referee's datagrams and ending at a player.
pub fn refereed(bytes: &[u8]) {
    use crate::refereed::{Referee, RefereedPlayer};
    let (game, mut now) = (Mixer { can_play_apart: true, ..Mixer::lasting(300) }, Instant::now());
    let mut referee =
        Referee::new(now, game, Default::default(), (now, 0), Duration::from_secs(30))
            .expect("a replay holds it");
    let start = referee.start(now, 0);
    let mut player =
        RefereedPlayer::<Mixer>::new(now, start, Duration::ZERO, Vec::new(), &Default::default())
            .expect("the referee's own setup");
    let (mut driver, mut ending) = (PlainDriver::default(), None);
    for (flag, packet) in packets(bytes) {
        now += Duration::from_millis(200);
        referee.receive(now, flag.into(), &packet, |_| ());
        referee.transmit(now, flag.into());
        let _ = player.receive(now, &packet);
        ending = crate::decode(&packet).ok().or(ending);
        player.tick(now, &mut driver, |_, seat, mix| Mixer::input(seat, mix.frame), drop);
        player.transmit(now);
        player.budget_spent();
    }
    referee.tick(now + Duration::from_secs(60));
    let result = referee.replay().verify().expect("its own replay");
    assert_eq!(Some(result.outcome), referee.ending(1).map(|ending| ending.verdict.outcome));
    assert!(player.finish(ending.as_ref()).outcome.winner() < Some(2));
}

/// The other player's files, as they arrive and as they are inspected. A fuzzer would never get through
/// the compression, so the bytes also serve as both players' events.
pub fn network_record(bytes: &[u8]) {
    use crate::network_record::{Header, NetworkRecord, NetworkRecorder, compressor};
    use std::io::Write;
    let replay = Mixer::lasting(100).play(&Recording::Off, Mixer::input).replay;
    let match_id = replay.match_id();
    let sent = crate::peered::Records::accept(bytes, match_id, 1).network_record;
    let _ = NetworkRecord::read(sent.as_deref().unwrap_or(bytes));

    let Some((&first, events)) = bytes.split_first() else { return };
    let (own, theirs) = events.split_at(events.len() * usize::from(first >> 2) / 64);
    let read = |(seat, events): (u8, &[u8])| {
        let header = Header { match_id, seat, is_refereed: first & 1 == 1, input_delay: first & 2 };
        let mut file = compressor(Vec::new());
        file.write_all(&[NetworkRecorder::new(Instant::now(), header).bytes(), events].concat())
            .ok()?;
        NetworkRecord::read(&file.finish().ok()?[..]).ok()
    };
    let records = [(0, own), (1, theirs)].into_iter().filter_map(read).collect();
    let report =
        [&replay.bytes()[..replay.bytes().len() * usize::from(first) / 255], theirs].concat();
    let reports = [Vec::new(), Vec::from_iter(Replay::from_bytes(&report))];
    let inspection = crate::Inspection::of_records(&replay, records, &reports, Vec::new());
    std::hint::black_box((inspection.to_string(), inspection.html(), inspection.trace()));
}

/// A journal, and the first frames that a host sends. Each begins as a real one does, for as far as
/// the first byte says.
pub fn resumption(bytes: &[u8]) {
    use crate::timeline::{Journal, JournalWriter, Moment, Parameters, Timeline};
    let Some((&first, bytes)) = bytes.split_first() else { return };
    let after = |real: &[u8]| [&real[..real.len() * usize::from(first) / 255], bytes].concat();
    let (game, now) = (Mixer::lasting(100), Instant::now());
    let opening =
        game.play(&Recording::Off, Mixer::input).replay.opening(70).expect("it lasts longer");
    if let Ok(read) = crate::Opening::read(game.clone(), &after(opening.records()), 1000) {
        let replay = crate::LocalMatch::taking_over(&read, Default::default(), &Recording::Off)
            .finish()
            .replay;
        replay.verify().expect("its own replay");
    }
    let parameters = Parameters {
        number: 0,
        play_apart: false,
        game: game.clone(),
        seat: 0,
        input_delay: 2,
        max_rollback: 8,
        max_apart_frames: 600,
        is_refereed: false,
    };
    let origin = crate::replay::Origin {
        names: &Default::default(),
        started_unix_s: 0,
        seed: None,
        opening: Some(&opening),
    };
    let real = JournalWriter::default().step(
        &Timeline::new(now, parameters, crate::replay::Recorder::new(game, &[], origin), 2),
        Moment::default(),
        &[],
    );
    if let Some(journal) = Journal::<Mixer>::read(&after(&real)) {
        journal.into_timeline(now, 0);
    }
}
