//! Matches that go on from a frame of a replay.

use super::rejoins::{Crashing, playing_apart};
use super::*;
use crate::{LocalMatch, Opening, ReplayError};

fn recorded(game: &Mixer) -> Replay<Mixer> {
    game.play(&Recording::Off, |seat, frame| 500 + Mixer::input(seat, frame)).replay
}

fn names() -> [String; 2] {
    ["C", "D"].map(String::from)
}

#[test]
fn the_same_inputs_from_any_frame_give_the_same_match() {
    let replay = recorded(&Mixer::lasting(60));
    for frame in 0..60 {
        let mut local =
            LocalMatch::taking_over(&replay.opening(frame).unwrap(), names(), &Recording::Off);
        replay.inputs()[frame as usize..].iter().for_each(|inputs| local.advance(*inputs));
        let again = Replay::<Mixer>::from_bytes(local.finish().replay.bytes()).unwrap();
        assert_eq!((again.taken_over_at(), again.players()), (Some(frame), &names()));
        assert_eq!(summary(&again.verify().unwrap()), summary(&replay.verify().unwrap()));
    }
    for frame in [60, 61, u32::MAX] {
        assert!(matches!(replay.opening(frame), Err(ReplayError::NoSuchOpening { last: 59, .. })));
    }
}

#[test]
fn two_players_go_on_from_an_opening_in_either_seat() {
    let replay = recorded(&playing_apart(600));
    for host_seat in 0..2 {
        let mut crashing = Crashing::new(Mixer::lasting(5), link(40, 10, 5.0));
        crashing.pair.peers[0].set_opening(replay.opening(205).unwrap(), host_seat).unwrap();
        crashing.pair.matches_wanted = 2;
        crashing.pair.run_to_frame(0, 300);
        assert_eq!(crashing.pair.peers[0].seating().unwrap().0, host_seat);
        crashing.crash(0, 1000);
        crashing.pair.finish_in_agreement();
        for result in crashing.pair.results.iter().flatten() {
            assert_eq!(result.replay.inputs()[..205], replay.inputs()[..205]);
            assert_ne!(result.replay.inputs()[400], replay.inputs()[400]);
            assert_eq!((result.frames, result.replay.taken_over_at()), (600, Some(205)));
            assert_eq!(result.replay.players()[host_seat], "Ada");
        }
        for peer in &crashing.pair.peers {
            let lobby = peer.lobby().unwrap();
            assert_eq!((lobby.score, lobby.opening), ([0; 2], Some((205, host_seat))));
        }
    }
}

#[test]
fn an_opening_keeps_an_adopted_state_and_never_takes_another() {
    let mut pair = Pair::new(900, settings(link(30, 0, 0.0), 2));
    pair.quirks[0] = (100, 5);
    let [unverified, _] = pair.finish_in_agreement();
    let opening = unverified.replay.opening(400).unwrap();
    assert_eq!(*opening.state(), unverified.replay.states().nth(400).unwrap());

    let mut pair = Pair::new(5, settings(link(30, 0, 0.0), 2));
    pair.peers[0].set_opening(opening.clone(), 0).unwrap();
    assert_eq!(pair.finish_in_agreement()[0].frames, 900);
    let mut pair = Pair::new(5, settings(link(30, 0, 0.0), 2));
    pair.peers[0].set_opening(opening, 0).unwrap();
    pair.quirks[1] = (500, 5);
    assert_eq!(pair.finish()[0].outcome, crate::Outcome::Abandoned);
}

#[test]
fn a_hosts_opening_must_be_the_true_beginning_of_a_match() {
    let (game, read) = (Mixer::lasting(60), |game: &Mixer, records: &[u8], limit| {
        Opening::read(game.clone(), records, limit).is_ok()
    });
    let records = recorded(&game).opening(30).unwrap().records().to_vec();
    let mut edited = records.clone();
    edited[10] ^= 1;
    assert!(read(&game, &records, 30));
    assert!(!read(&game, &records, 29) && !read(&game, &edited, 30));
    assert!(
        !read(&game, &records[..records.len() - 1], 30) && !read(&Mixer::lasting(30), &records, 30)
    );
}
