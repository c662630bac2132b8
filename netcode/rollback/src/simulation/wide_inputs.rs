//! Inputs that do not all fit one datagram.

use super::duel::{Bytes16, Duel};
use super::*;
use crate::replay::MAX_FILE_BYTES;
use crate::{ConnectError, LocalMatch, Outcome};

type Widest = Duel<Bytes16, 4>;

#[test]
fn the_widest_inputs_come_through_seconds_of_loss_either_way() {
    for (loss, max_rollback, input_delay) in [
        ([100.0, 100.0], 40, 2),
        ([100.0, 0.0], 60, 30),
        ([0.0, 100.0], 60, 2),
        ([70.0, 70.0], 60, 30),
    ] {
        let mut settings = settings(link(75, 20, 5.0), input_delay);
        (settings[0].max_rollback, settings[1].max_rollback) = (max_rollback, max_rollback);
        let mut pair = Pair::of(Peer::pair(Widest::lasting(900), settings), Widest::restless);
        pair.run_to_frame(0, 200);
        for (loss, seconds) in [(loss, 5), ([5.0; 2], 0)] {
            for (peer, loss_percent) in pair.peers.iter_mut().zip(loss) {
                peer.set_conditions(link(75, 20, loss_percent));
            }
            pair.run_for(Duration::from_secs(seconds));
        }
        let [result, _] = pair.finish_in_agreement();
        assert_eq!((result.outcome, result.frames), (Outcome::Finished { winner: None }, 900));
    }
}

#[test]
fn a_round_trip_longer_than_a_datagram_of_inputs_keeps_full_speed() {
    let peers = Peer::pair(Widest::lasting(1800), settings(link(300, 10, 1.0), 2));
    for result in Pair::of(peers, Widest::restless).finish_in_agreement() {
        let stats = result.stats.unwrap();
        assert!(stats.stalled_frames == 0 && stats.seconds < 30.3, "{stats:?}");
    }
}

#[test]
fn wider_inputs_are_refused_at_the_start() {
    for peer in Peer::pair(Duel::<Bytes16, 5>::lasting(9), Default::default()) {
        let cause = "its input has 40 bytes, and the limit is 32".to_owned();
        assert_eq!(
            (peer.phase(), peer.error()),
            (Phase::Closed, Some(&ConnectError::UnfitGame { cause }))
        );
    }
}

#[test]
fn a_match_stops_when_its_replay_is_full() {
    let mut local = LocalMatch::new(Widest::lasting(u32::MAX), Default::default(), &Recording::Off);
    while !local.is_over() {
        local.advance([0, 1].map(|seat| Widest::restless(seat, local.state())));
    }
    let result = local.finish();
    assert!(result.notes[0].english().contains("32 MiB"));
    let bytes = result.replay.bytes().len();
    assert!((MAX_FILE_BYTES - 1000..=MAX_FILE_BYTES).contains(&bytes), "{bytes}");
}
