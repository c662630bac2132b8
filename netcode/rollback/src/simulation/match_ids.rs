//! Every copy of a match has one id, and no other match has it.

use super::*;

#[test]
fn rematches_with_the_same_inputs_have_ids_of_their_own() {
    let mut pair = Pair::new(30, settings(link(10, 0, 0.0), 2));
    pair.matches_wanted = 2;
    pair.controls = |_, _| 0;
    pair.finish_in_agreement();
    let [host, guest] =
        pair.results.each_ref().map(|results| [0, 1].map(|at| results[at].replay.match_id()));
    assert_eq!(pair.results[0][0].replay.inputs(), pair.results[0][1].replay.inputs());
    assert!(host == guest && host[0] != host[1], "{host:?} and {guest:?}");
}

#[test]
fn copies_that_end_on_different_frames_have_one_id() {
    let mut pair = Pair::new(1000, settings(link(50, 0, 0.0), 2));
    pair.run_to_frame(0, 100);
    pair.running[1] = false;
    pair.peers[0].leave();
    pair.run_until(|pair| !pair.results[0].is_empty());
    pair.running = [false, true];
    let [host, guest] = pair.finish().map(|result| result.replay);
    assert_ne!(host.frames(), guest.frames());
    assert_eq!(host.match_id(), guest.match_id());

    let mut spectator = crate::spectate::tests::given::<Mixer>(&host.bytes()[..100]);
    spectator.tick(pair.now);
    spectator.leave();
    assert_eq!(spectator.take_result().unwrap().replay.match_id(), host.match_id());
}
