//! A guest plays only what it has accepted, and a host cannot keep it busy.

use super::*;
use crate::encoding::to_bytes;
use crate::peered::messages::Start;
use crate::peered::timing::Timing;
use xxhash_rust::xxh3::xxh3_64;

/// A lobby in which only the guest is ready, and a way to speak to it in the host's name.
fn ready_guest(settings: [PeerSettings; 2]) -> (Pair, Inbox) {
    let (mut pair, [_, inbox]) = Pair::tapped(Mixer::lasting(100), settings);
    idle(&mut pair, 500);
    pair.peers[1].set_ready(true);
    idle(&mut pair, 500);
    (pair, inbox)
}

/// Ticks without saying ready for anybody.
fn idle(pair: &mut Pair, ms: u32) {
    for _ in 0..ms / 2 {
        pair.now += TICK;
        for (peer, driver) in pair.peers.iter_mut().zip(&mut pair.drivers) {
            peer.tick(pair.now, driver, |_, _, _| 0);
        }
    }
}

fn setup(revision: u32, game: &Mixer) -> Event {
    let game = &to_bytes(game);
    message_event(&Message::Setup { revision, hash: xxh3_64(game), rules: 1, game, opening: None })
}

#[track_caller]
fn assert_refused(pair: &mut Pair, cause: &str) {
    idle(pair, 2000);
    let error = pair.peers[1].error().expect("the guest went along with it").to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_start_must_have_the_delay_and_window_that_the_guest_accepted() {
    let (chosen, auto) = (settings(link(10, 0, 0.0), 2), <[PeerSettings; 2]>::default());
    for (settings, input_delay, max_rollback, is_fair) in [
        (&chosen, 2, 40, true),
        (&chosen, 30, 40, false),
        (&chosen, 0, 40, false),
        (&chosen, 2, 0, false),
        (&chosen, 2, 60, false),
        (&auto, 4, 40, true),
        (&auto, 5, 40, false),
    ] {
        let (mut pair, inbox) = ready_guest(settings.clone());
        let timing = Timing { max_rollback, ..Timing::wished_in(&settings[0]) };
        let start = Start { input_delay, timing, ..Start::default() };
        inbox.push(message_event(&Message::Start(start)));
        idle(&mut pair, 2);
        assert_eq!(pair.peers[1].phase() == Phase::Playing, is_fair);
        if !is_fair {
            assert_refused(&mut pair, "not agreed");
        }
    }
}

#[test]
fn a_new_delay_must_be_accepted_again() {
    let (mut pair, _) = ready_guest(settings(link(10, 0, 0.0), 2));
    pair.peers[0].set_input_delay(InputDelay::Frames(30));
    pair.peers[0].set_ready(true);
    idle(&mut pair, 1000);
    let lobby = pair.peers[1].lobby().unwrap();
    assert_eq!(
        (pair.peers[1].phase(), lobby.ready, lobby.input_delay),
        (Phase::Lobby, [true, false], 30)
    );
}

#[test]
fn a_setup_cannot_be_swapped_under_an_old_revision() {
    for revisions in [&[0][..], &[1, 0], &[1, 1]] {
        let (mut pair, inbox) = ready_guest(settings(link(10, 0, 0.0), 2));
        for (frames, revision) in (7..).zip(revisions) {
            inbox.push(setup(*revision, &Mixer::lasting(frames)));
        }
        assert_refused(&mut pair, "old revision");
    }
}

#[test]
fn of_a_flood_of_large_setups_only_a_few_are_built_and_the_last_stands() {
    let (mut pair, inbox) = ready_guest(settings(link(10, 0, 0.0), 2));
    let mut shown = Vec::new();
    for revision in 1..=50 {
        inbox.push(setup(
            revision,
            &Mixer { frames: revision, ballast: vec![0; 100_000], can_play_apart: false },
        ));
        idle(&mut pair, 100);
        shown.push(pair.peers[1].lobby().unwrap().game.frames);
    }
    shown.dedup();
    assert_eq!(shown.len(), 3, "{shown:?}");
    idle(&mut pair, 3000);
    assert_eq!(pair.peers[1].lobby().unwrap().game.frames, 50);
}
