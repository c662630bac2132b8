//! What the lobby agrees on.

use super::*;

fn agreed_delay(latency_ms: u32, wishes: [InputDelay; 2]) -> u8 {
    let mut settings = settings(link(latency_ms, latency_ms / 8, 0.0), 0);
    (settings[0].input_delay, settings[1].input_delay) = wishes.into();
    let [host, guest] = Pair::new(5, settings)
        .finish_in_agreement()
        .map(|result| result.stats.unwrap().input_delay);
    assert_eq!(host, guest);
    host
}

#[test]
fn auto_delay_follows_the_round_trip_up_to_two_frames() {
    assert_eq!(
        [0, 50, 75, 100, 400].map(|latency_ms| agreed_delay(latency_ms, [InputDelay::Auto; 2])),
        [0, 0, 1, 2, 2]
    );
}

#[test]
fn quick_match_declines_a_long_round_trip_but_not_a_slow_start() {
    for (later_latency_ms, is_raced) in [(150, true), (250, false)] {
        let peers = Peer::pair(Mixer::lasting(600), settings(link(300, 0, 0.0), 0));
        let limit = Some(Duration::from_millis(400));
        let mut pair = Pair::of_mixers(peers.map(|peer| peer.with_quick_limit(limit)));
        pair.run_for(Duration::from_millis(1200));
        pair.peers.iter_mut().for_each(|peer| peer.set_conditions(link(later_latency_ms, 0, 0.0)));
        pair.run_for(Duration::from_secs(7));
        let phase = if is_raced { crate::Phase::Playing } else { crate::Phase::Waiting };
        assert_eq!(pair.peers[0].phase(), phase);
    }
}

#[test]
fn auto_delay_covers_what_a_narrow_window_cannot() {
    let delays = [0, 2, 8].map(|max_rollback| {
        let mut settings = settings(link(40, 0, 0.0), 0);
        for settings in &mut settings {
            (settings.input_delay, settings.max_rollback) = (InputDelay::Auto, max_rollback);
        }
        Pair::new(5, settings).finish_in_agreement()[0].stats.unwrap().input_delay
    });
    assert_eq!(delays, [3, 1, 0]);
}

#[test]
fn a_chosen_delay_beats_auto_and_the_longer_choice_wins() {
    assert_eq!(agreed_delay(150, [InputDelay::Auto, InputDelay::Frames(0)]), 0);
    assert_eq!(agreed_delay(0, [InputDelay::Frames(2), InputDelay::Frames(9)]), 9);
}

#[test]
fn the_guest_must_be_ready_for_the_game_that_is_played() {
    let mut pair = Pair::new(5, settings(link(20, 0, 0.0), 1));
    let tick_only = |pair: &mut Pair| {
        for _ in 0..500 {
            pair.now += TICK;
            for (peer, driver) in pair.peers.iter_mut().zip(&mut pair.drivers) {
                peer.tick(pair.now, driver, |_, _, _| 0);
            }
        }
    };
    tick_only(&mut pair);
    pair.peers[1].set_ready(true);
    tick_only(&mut pair);
    assert_eq!(pair.peers[0].lobby().unwrap().ready, [false, true]);

    pair.peers[0].set_game(Mixer::lasting(9));
    pair.peers[0].set_ready(true);
    tick_only(&mut pair);
    let lobby = pair.peers[1].lobby().unwrap();
    assert_eq!(
        (pair.peers[0].phase(), lobby.ready, lobby.game.frames),
        (Phase::Lobby, [true, false], 9)
    );
    assert_eq!(pair.finish_in_agreement()[1].frames, 9);
}
