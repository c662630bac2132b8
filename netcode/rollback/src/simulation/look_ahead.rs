//! A view looks ahead to just what is then played.

use super::*;

fn under_way(input_delay: u8) -> Pair {
    let game = Mixer { can_play_apart: true, ..Mixer::lasting(2000) };
    let mut pair = Pair::of_mixers(Peer::pair(game, settings(link(40, 0, 0.0), input_delay)));
    pair.run_to_frame(0, 100);
    pair
}

/// Looks two frames ahead, 50 times. Gives how often no rollback came between, so that it counted.
#[track_caller]
fn check_looks_ahead(pair: &mut Pair, seat: usize) -> usize {
    let rollbacks = |pair: &Pair| pair.peers[seat].stats().rollbacks;
    let check = |_: &u32| {
        let (view, rollbacks_before) = (pair.peers[seat].current_match().unwrap(), rollbacks(pair));
        let expected = (view.frame..view.frame + 2).fold(view.state, |state, frame| {
            view.look_ahead(frame, &state, || {
                Mixer::input(seat, frame - u32::from(view.input_delay))
            })
        });
        pair.run_to_frame(seat, view.frame + 2);
        let counts = rollbacks(pair) == rollbacks_before;
        assert!(!counts || pair.peers[seat].recent_state(view.frame + 2) == Some(&expected));
        counts
    };
    (0..50).filter(check).count()
}

#[test]
fn it_has_the_delayed_inputs_and_the_other_players_newest() {
    // At the longest delay, the other player's inputs come before they are needed.
    for input_delay in [0, 1, 8] {
        let mut pair = under_way(input_delay);
        for seat in 0..2 {
            assert!(check_looks_ahead(&mut pair, seat) > 25, "a delay of {input_delay}");
        }
    }
}

#[test]
fn in_an_outage_it_marks_the_input_and_goes_on_apart() {
    let mut pair = under_way(1);
    pair.peers.iter_mut().for_each(|peer| peer.set_conditions(link(40, 0, 100.0)));
    pair.run_for(Duration::from_secs(1));
    assert_eq!([0, 1].map(|seat| check_looks_ahead(&mut pair, seat)), [50; 2]);
}

#[test]
fn a_resignation_comes_after_the_inputs_that_were_already_read() {
    let mut pair = under_way(3);
    pair.peers[0].resign();
    pair.tick();
    let view = pair.peers[0].current_match().unwrap();
    let own = [0, 3].map(|ahead| view.coming_inputs(view.frame + ahead, || 0)[0]);
    assert_eq!(own, [Mixer::input(0, view.frame - 3), Mixer::RESIGN]);
}
