//! The stacks that `docs/your-own-game.md` promises. They are tightest in an unoptimised build, so
//! `scripts/test` runs these in one too.

use super::duel::{Duel, Kilobytes49, Megabyte};
use super::*;
use crate::{LocalMatch, synctest};

/// Uses all that handles a state, on a thread with this much stack.
fn use_everything<State>(stack_bytes: usize)
where
    State: bytemuck::Pod + serde::Serialize + Send + Sync,
{
    let steps: [fn(); 3] = [play_offline::<State>, play_online::<State>, watch::<State>];
    for step in steps {
        std::thread::Builder::new().stack_size(stack_bytes).spawn(step).unwrap().join().unwrap();
    }
}

fn play_offline<State: bytemuck::Pod + serde::Serialize + Send + Sync>() {
    let game = Duel::<State, 1>::lasting(20);
    let inputs = |state: &State| [0, 1].map(|seat| Duel::<State, 1>::restless(seat, state));
    assert_eq!(synctest(&game, 2, 20, |_, state| inputs(state)).unwrap().0, 20);
    let mut local = LocalMatch::new(game, Default::default(), &Recording::Off);
    while !local.is_over() {
        local.advance(inputs(local.state()));
    }
    let replay = Replay::<Duel<State, 1>>::from_bytes(local.finish().replay.bytes()).unwrap();
    assert_eq!((replay.verify().unwrap().frames, replay.states().count()), (20, 21));
    assert_eq!(Duel::<State, 1>::frame(&replay.seekable().state_at(9)), 9);
}

fn play_online<State: bytemuck::Pod + serde::Serialize + Send + Sync>() {
    let folder = tempfile::tempdir().unwrap();
    let settings = recording_into(&folder, settings(link(30, 0, 0.0), 1));
    let mut peers = Peer::pair(Duel::<State, 1>::lasting(60), settings);
    let corrupting = PlainDriver::with_fault(|_, state| Duel::<State, 1>::corrupt(state, 30));
    let (mut drivers, mut now) = ([PlainDriver::default(), corrupting], Instant::now());
    let (mut furthest, mut reports) = (0, Vec::new());
    for _ in 0..5000 {
        now += TICK;
        for (peer, driver) in peers.iter_mut().zip(&mut drivers) {
            peer.set_ready(furthest == 0);
            peer.tick(now, driver, |_, seat, state| Duel::<State, 1>::restless(seat, state));
            if peer.phase() == Phase::Playing {
                furthest = furthest.max(peer.current_match().unwrap().frame);
            } else if furthest > 0
                && reports.len() < 2
                && let Some(result) = peer.take_result()
            {
                assert_eq!((result.frames, result.stats.unwrap().recoveries), (60, 1));
                reports.push(Replay::<Duel<State, 1>>::load(&result.desync_reports[0]).unwrap());
            }
        }
    }
    assert_eq!(reports[0].difference(&reports[1]).first_state.unwrap().frame, 30);
}

fn watch<State: bytemuck::Pod + serde::Serialize + Send + Sync>() {
    let mut local =
        LocalMatch::new(Duel::<State, 1>::lasting(20), Default::default(), &Recording::Off);
    (0..20).for_each(|_| local.advance(Default::default()));
    let mut spectator =
        crate::spectate::tests::given::<Duel<State, 1>>(local.finish().replay.bytes());
    let started = Instant::now();
    (0..100).for_each(|tick| spectator.tick(started + TICK * 10 * tick));
    assert_eq!(spectator.playback().unwrap().frame, 20);
    assert_eq!(spectator.take_result().unwrap().frames, 20);
}

#[test]
fn a_state_of_49_kb_fits_the_default_stack() {
    use_everything::<Kilobytes49>(2 << 20);
}

#[test]
fn a_state_of_1_mb_fits_a_stack_of_32_mib() {
    use_everything::<Megabyte>(32 << 20);
}
