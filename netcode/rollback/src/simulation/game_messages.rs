//! Messages for the game's own use.

use super::*;
use crate::{MAX_GAME_MESSAGE_BYTES, SendError};

fn in_the_lobby() -> (Pair, [Inbox; 2]) {
    let (mut pair, inboxes) = Pair::tapped(Mixer::lasting(200), settings(link(30, 0, 0.0), 2));
    assert_eq!(pair.peers[0].send_message(b"early"), Err(SendError::NotConnected));
    pair.matches_wanted = 0;
    pair.run_for(Duration::from_secs(1));
    (pair, inboxes)
}

fn unread(peer: &mut Peer<Mixer>) -> Vec<u8> {
    std::iter::from_fn(|| peer.take_message()).flatten().collect()
}

#[test]
fn they_arrive_once_and_in_order_though_connections_are_lost() {
    let (mut pair, inboxes) = in_the_lobby();
    pair.matches_wanted = 1;
    let mut received = [Vec::new(), Vec::new()];
    for number in 0..=255 {
        pair.peers.iter_mut().for_each(|peer| peer.send_message(&[number]).unwrap());
        pair.tick();
        if number % 7 == 3 {
            for inbox in &inboxes {
                while inbox.pop().is_some() {}
                inbox.push(Event::Connected { remote: Remote::Player, hosting: false });
            }
        }
        pair.run_for(TICK * 5);
        received.iter_mut().zip(&mut pair.peers).for_each(|(all, peer)| all.extend(unread(peer)));
    }
    assert!(received.into_iter().all(|all| all.into_iter().eq(0..=255)));
    assert_eq!(pair.finish_in_agreement()[0].frames, 200);
}

#[test]
fn the_sender_is_refused_until_the_other_game_reads() {
    let (mut pair, _) = in_the_lobby();
    let too_long = pair.peers[0].send_message(&[0; MAX_GAME_MESSAGE_BYTES + 1]);
    assert_eq!(too_long, Err(SendError::TooLong { bytes: 4097, limit: 4096 }));
    (0..64).for_each(|_| pair.peers[0].send_message(&[0; MAX_GAME_MESSAGE_BYTES]).unwrap());
    pair.run_for(Duration::from_secs(1));
    assert_eq!(pair.peers[0].send_message(b"more"), Err(SendError::Full));
    assert!(pair.peers[1].take_message().is_some());
    pair.run_for(TICK * 2);
    assert_eq!(
        [(); 2].map(|()| pair.peers[0].send_message(b"more")),
        [Ok(()), Err(SendError::Full)]
    );
}

#[test]
fn a_last_word_is_not_overtaken_by_the_farewell() {
    let (mut pair, inboxes) = in_the_lobby();
    pair.peers[1].send_message(b"gg").unwrap();
    pair.peers[1].leave();
    pair.tick();
    // The reliable channel is late, as after a loss.
    let (late, prompt): (Vec<_>, _) = std::iter::from_fn(|| inboxes[0].pop())
        .partition(|event| matches!(event, Event::Message(..)));
    prompt.into_iter().for_each(|event| assert!(inboxes[0].push(event)));
    pair.run_for(Duration::from_millis(500));
    late.into_iter().for_each(|event| assert!(inboxes[0].push(event)));
    pair.run_until(Pair::has_closed);
    assert_eq!((unread(&mut pair.peers[0]), pair.peers[1].error()), (b"gg".to_vec(), None));
}

#[test]
fn a_peer_that_breaks_the_limits_is_named() {
    for (message, cause) in [
        (Message::Game { number: 64, bytes: &[] }, "past the limit"),
        (Message::Game { number: 0, bytes: &[0; MAX_GAME_MESSAGE_BYTES + 1] }, "past the limit"),
        (Message::Receipt { arrived: 1, read: 0 }, "never sent"),
    ] {
        let (mut pair, inboxes) = in_the_lobby();
        inboxes[0].push(message_event(&message));
        pair.run_until(Pair::has_closed);
        assert!(pair.peers[0].error().unwrap().to_string().contains(cause));
    }
}
