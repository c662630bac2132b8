//! A room outlives its guest.

use super::*;
use crate::transport::Transfer;
use crate::{ConnectError, Outcome, PlayerToken};

/// A host that keeps its room, and the ends of its link, to which another guest can be joined.
fn room_with(guest: Option<&PlayerToken>) -> (Pair, [Inbox; 2]) {
    let mut settings = settings(link(10, 0, 0.0), 2);
    (settings[0].keep_room, settings[1].token) = (true, guest.cloned());
    Pair::tapped(Mixer::lasting(200), settings)
}

/// Does as a transport would when it has been asked for the next opponent.
fn bring_guest(pair: &mut Pair, [host, guest]: &[Inbox; 2], token: Option<&PlayerToken>) {
    while host.pop().or_else(|| guest.pop()).is_some() {}
    host.push(Event::Calling);
    for (inbox, hosting) in [(host, true), (guest, false)] {
        inbox.push(Event::Connected { remote: Remote::Player, hosting });
    }
    let settings = PeerSettings { token: token.cloned(), ..PeerSettings::default() };
    let end = MemoryTransport::between(guest.clone(), host.clone());
    (pair.peers[1], pair.running) = (Peer::over(end, Mixer::lasting(1), settings), [true; 2]);
    pair.results = Default::default();
    pair.run_until(|pair| pair.peers.iter().all(|peer| peer.phase() == Phase::Playing));
}

fn scores(pair: &Pair) -> [[u32; 2]; 2] {
    pair.peers.each_ref().map(|peer| peer.lobby().unwrap().score)
}

#[test]
fn the_score_is_there_for_the_same_guest_and_for_no_other() {
    let tokens = [(); 2].map(|()| PlayerToken::random());
    let [ann, bo] = tokens.each_ref().map(Some);
    let (mut pair, inboxes) = room_with(ann);
    for (next_guest, score) in
        [(ann, [1, 0]), (bo, [0, 0]), (None, [0, 0]), (None, [0, 0]), (ann, [2, 0])]
    {
        pair.run_to_frame(1, 20);
        pair.peers[1].leave();
        assert_eq!(pair.finish()[0].outcome, Outcome::Forfeit { winner: 0 });
        pair.run_until(|pair| pair.peers[0].phase() == Phase::Waiting);
        bring_guest(&mut pair, &inboxes, next_guest);
        assert_eq!(scores(&pair), [score; 2]);
    }
}

#[test]
fn two_hosts_cannot_tell_that_they_have_the_same_guest() {
    let token = PlayerToken::random();
    let [first, second] = [(); 2].map(|()| {
        let (mut pair, _) = room_with(Some(&token));
        pair.run_to_frame(0, 1);
        pair.peers.each_ref().map(|peer| peer.lobby().unwrap().guest)
    });
    assert_eq!(first[0], first[1]);
    assert_ne!(first[0], second[0]);
}

#[test]
fn an_unverified_win_is_no_part_of_the_score() {
    let (mut pair, _) = room_with(None);
    pair.quirks[0] = (50, 7);
    pair.run_until(|pair| pair.peers.iter().all(|peer| peer.stats().recoveries == 1));
    assert!(!pair.peers[1].current_match().unwrap().verified);
    pair.peers[1].resign();
    let [result, _] = pair.finish_in_agreement();
    assert_eq!((result.outcome, result.verified), (Outcome::Forfeit { winner: 0 }, false));
    assert_eq!(scores(&pair), [[0, 0]; 2]);
}

#[test]
fn a_newcomer_takes_the_place_of_a_silent_guest_but_not_in_a_match() {
    for (matches_wanted, is_silent, phase) in
        [(0, true, Phase::Waiting), (0, false, Phase::Lobby), (1, true, Phase::Playing)]
    {
        let (mut pair, inboxes) = room_with(None);
        pair.matches_wanted = matches_wanted;
        pair.run_for(Duration::from_secs(1));
        pair.running[1] = !is_silent;
        pair.run_for(Duration::from_secs(2));
        inboxes[0].push(Event::Newcomer);
        pair.tick();
        assert_eq!(pair.peers[0].phase(), phase);
    }
}

#[test]
fn a_guest_waits_for_as_long_as_the_setup_flows() {
    let [_, end] = MemoryTransport::pair();
    let (inbox, mut now) = (end.inbox.clone(), Instant::now());
    let mut guest = Peer::over(end, Mixer::lasting(1), PeerSettings::default());
    let mut wait = |guest: &mut Peer<Mixer>, seconds| {
        now += Duration::from_secs(seconds);
        guest.tick(now, &mut PlainDriver::default(), |_, _, _| 0);
    };
    for percent in 0..10 {
        inbox.push(Event::Transfer(Transfer::new(false, percent, 100)));
        wait(&mut guest, 20);
        assert_eq!(guest.transfer().unwrap().percent, percent as u8);
    }
    [31, 2].into_iter().for_each(|seconds| wait(&mut guest, seconds));
    assert_eq!(guest.error(), Some(&ConnectError::LinkLost));
}
