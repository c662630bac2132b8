//! Silence, and players who leave.

use super::*;
use crate::{ConnectError, Outcome};

fn set_loss(pair: &mut Pair, loss_percent: [f32; 2]) {
    for (peer, loss_percent) in pair.peers.iter_mut().zip(loss_percent) {
        peer.set_conditions(link(50, 0, loss_percent));
    }
}

#[test]
fn both_sides_count_down_through_an_outage_and_then_play_on() {
    let mut pair = Pair::new(900, settings(link(50, 0, 0.0), 2));
    pair.run_to_frame(0, 300);
    set_loss(&mut pair, [100.0; 2]);
    pair.run_for(Duration::from_secs(20));
    for peer in &pair.peers {
        assert_eq!(peer.current_match().unwrap().outage.unwrap().as_secs_f32().round(), 10.0);
    }
    let stuck_at = pair.frames();
    set_loss(&mut pair, [0.0; 2]);
    pair.run_for(Duration::from_secs(1));
    assert!(pair.peers.iter().zip(stuck_at).all(|(peer, stuck_at)| {
        peer.current_match().is_some_and(|view| view.outage.is_none() && view.frame > stuck_at)
    }));
    assert!(matches!(pair.finish_in_agreement()[0].outcome, Outcome::Finished { .. }));
}

#[test]
fn a_suspended_peer_carries_on() {
    let mut pair = Pair::new(900, settings(link(50, 0, 0.0), 2));
    pair.run_to_frame(0, 300);
    pair.running[1] = false;
    pair.run_for(Duration::from_secs(20));
    pair.running[1] = true;
    assert_eq!(pair.finish_in_agreement()[0].frames, 900);
}

#[test]
fn a_link_lost_for_good_never_gives_two_winners() {
    for (frame, loss) in (90..=104)
        .flat_map(|frame| [[100.0, 100.0], [100.0, 0.0], [0.0, 100.0]].map(|loss| (frame, loss)))
    {
        let mut pair = Pair::new(100, settings(link(50, 0, 0.0), 2));
        pair.run_until(|pair| {
            !pair.results[0].is_empty()
                || pair.peers[0].current_match().is_some_and(|view| view.frame >= frame)
        });
        set_loss(&mut pair, loss);
        let outcomes = pair.finish().map(|result| result.outcome);
        assert!(
            outcomes[0] == outcomes[1] || outcomes.contains(&Outcome::Abandoned),
            "{outcomes:?}"
        );
        assert!(frame > 92 || outcomes.contains(&Outcome::Abandoned));
        pair.run_until(Pair::has_closed);
        assert!(pair.peers.iter().all(|peer| peer.error().is_some()));
    }
}

#[test]
fn leaving_on_any_frame_gives_both_the_same_result() {
    for (leaver, frame) in (0..=100).flat_map(|frame| [(0, frame), (1, frame)]) {
        let mut pair =
            Pair::new(100, settings(Conditions { seed: frame.into(), ..link(50, 10, 5.0) }, 2));
        pair.run_to_frame(leaver, frame);
        pair.peers[leaver].leave();
        let outcome = pair.finish_in_agreement()[0].outcome;
        assert!(
            frame > 95 || outcome == Outcome::Forfeit { winner: 1 - leaver },
            "{outcome:?} at frame {frame}"
        );
        pair.run_until(Pair::has_closed);
        assert_eq!(pair.peers[leaver].error(), None);
        assert_eq!(pair.peers[1 - leaver].error(), Some(&ConnectError::OpponentLeft));
    }
}

#[test]
fn leaving_during_an_outage_does_not_wait_for_it() {
    let mut pair = Pair::new(900, settings(link(50, 0, 0.0), 2));
    pair.run_to_frame(0, 300);
    set_loss(&mut pair, [100.0; 2]);
    pair.peers[0].leave();
    pair.run_for(Duration::from_secs(4));
    assert_eq!(pair.peers[0].phase(), Phase::Closed);
    // The other side may hold a finish that we do not.
    assert_eq!(pair.finish()[0].outcome, Outcome::Abandoned);
}

#[test]
fn a_resignation_even_in_an_outage_leaves_room_for_a_rematch() {
    let mut pair = Pair::new(200, settings(link(50, 0, 0.0), 2));
    pair.matches_wanted = 2;
    pair.run_to_frame(1, 50);
    set_loss(&mut pair, [100.0; 2]);
    pair.peers[1].resign();
    pair.run_for(Duration::from_secs(5));
    set_loss(&mut pair, [0.0; 2]);
    assert_eq!(pair.finish_in_agreement()[0].frames, 200);
    assert_eq!(pair.results[0][0].outcome, Outcome::Forfeit { winner: 0 });
}
