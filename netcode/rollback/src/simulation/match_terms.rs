//! Each player's own choice, and the seed that both have a share in.

use super::*;
use crate::peered::messages::Start;
use crate::testing::Mix;
use crate::{ConnectError, MAX_CHOICE_BYTES, MatchTerms, Outcome, SendError};

/// Keeps the terms in its setup, and refuses an empty choice from the guest.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
struct Picks {
    seed: u64,
    choices: [Vec<u8>; 2],
}

impl Game for Picks {
    const NAME: &'static str = "Picks";
    const VERSION: u16 = 1;
    const RESIGN: u16 = Mixer::RESIGN;

    type State = Mix;
    type Input = u16;

    fn start(&self) -> Mix {
        Mix { frame: 0, totals: [self.seed as u32, 0], resigned: [0; 2] }
    }

    fn advance(&self, mix: &Mix, inputs: [u16; 2]) -> Mix {
        Mixer::lasting(20).advance(mix, inputs)
    }

    fn outcome(&self, mix: &Mix) -> Option<Outcome> {
        Mixer::lasting(20).outcome(mix)
    }

    fn validate(&self, _: &Mix) -> Result<(), String> {
        Ok(())
    }

    fn for_match(&self, terms: &MatchTerms) -> Result<Self, String> {
        match &terms.choices[1][..] {
            [] => Err("the guest has no character".to_owned()),
            _ => Ok(Self { seed: terms.seed, choices: terms.choices.clone() }),
        }
    }
}

fn choosing(random_seeds: [Option<u64>; 2]) -> (Pair<Picks>, [Inbox; 2]) {
    let mut settings = settings(link(30, 0, 0.0), 2);
    (settings[0].random_seed, settings[1].random_seed) = random_seeds.into();
    let (mut peers, inboxes) = tapped_peers(Picks::default(), settings);
    peers[0].set_choice(b"knight").unwrap();
    peers[1].set_choice(b"witch").unwrap();
    (Pair::of(peers, |_, _| 0), inboxes)
}

fn played(pair: &mut Pair<Picks>) -> Picks {
    let [host, guest] = pair.finish_in_agreement().map(|result| result.replay.game().clone());
    assert_eq!(host, guest);
    host
}

/// Runs until `wanted` gives something for a message in the inbox, and takes that message out.
fn intercept<T>(
    pair: &mut Pair<Picks>,
    seat: usize,
    inbox: &Inbox,
    wanted: impl Fn(Message<'_>) -> Option<T>,
) -> T {
    for _ in 0..5000 {
        pair.running = [seat == 1, seat == 0];
        pair.tick();
        let mut found = None;
        for event in std::iter::from_fn(|| inbox.pop()).collect::<Vec<_>>() {
            if let Event::Message(_, bytes) = &event
                && let Some(it) = wanted(postcard::from_bytes(bytes).unwrap())
            {
                found = Some(it);
            } else {
                inbox.push(event);
            }
        }
        pair.running = [seat == 0, seat == 1];
        pair.tick();
        pair.running = [true; 2];
        if let Some(found) = found {
            return found;
        }
    }
    panic!("it was never sent");
}

fn start(message: Message<'_>) -> Option<Start> {
    if let Message::Start(start) = message { Some(start) } else { None }
}

#[test]
fn both_choices_show_in_the_lobby_and_reach_the_match_and_its_replay() {
    let (mut pair, _) = choosing([None; 2]);
    let first = played(&mut pair);
    assert_eq!(first.choices, [&b"knight"[..], b"witch"]);

    pair.peers[1].set_choice(b"ogre").unwrap();
    pair.run_for(TICK * 2);
    assert_eq!(pair.peers[0].lobby().unwrap().choices, [&b"knight"[..], b"ogre"]);
    pair.matches_wanted = 2;
    let second = played(&mut pair);
    assert!(second.choices[1] == b"ogre" && second.seed != first.seed);

    let too_long = pair.peers[0].set_choice(&[0; MAX_CHOICE_BYTES + 1]);
    assert_eq!(too_long, Err(SendError::TooLong { bytes: 257, limit: 256 }));
}

#[test]
fn neither_side_fixes_the_seed_alone() {
    let seed = |shares| played(&mut choosing(shares).0).seed;
    assert_eq!(seed([Some(1), Some(2)]), seed([Some(1), Some(2)]));
    assert_ne!(seed([Some(1), None]), seed([Some(1), None]));
    assert_ne!(seed([None, Some(2)]), seed([None, Some(2)]));
}

#[test]
fn a_choice_that_crosses_with_the_start_waits_for_the_next_match() {
    let (mut pair, inboxes) = choosing([None; 2]);
    let start = intercept(&mut pair, 1, &inboxes[1], start);
    pair.peers[1].set_choice(b"ogre").unwrap();
    pair.run_for(TICK * 5);
    inboxes[1].push(message_event(&Message::Start(start)));
    assert_eq!(played(&mut pair).choices[1], b"witch");
}

#[test]
fn a_host_cannot_choose_for_the_guest() {
    let (mut pair, inboxes) = choosing([None; 2]);
    let start =
        Start { guest_choice: b"snail".into(), ..intercept(&mut pair, 1, &inboxes[1], start) };
    inboxes[1].push(message_event(&Message::Start(start)));
    pair.run_until(Pair::has_closed);
    assert!(pair.peers[1].error().unwrap().to_string().contains("not agreed"));
}

#[test]
fn nor_bring_back_a_choice_that_the_guest_gave_up_long_ago() {
    let (mut pair, inboxes) = choosing([None; 2]);
    pair.matches_wanted = 0;
    for (choice, seconds) in [(&b"witch"[..], 1), (b"ogre", 31)] {
        pair.peers[1].set_choice(choice).unwrap();
        for _ in 0..seconds * 500 {
            pair.tick();
            pair.peers[1].set_ready(true);
            pair.peers[1].tick(pair.now, &mut pair.drivers[1], |_, _, _| 0);
            pair.running[1] = false;
        }
    }
    pair.running[1] = true;
    let start = Start { guest_choice: b"witch".into(), ..Start::default() };
    inboxes[1].push(message_event(&Message::Start(start)));
    pair.run_until(Pair::has_closed);
    assert!(pair.peers[1].error().unwrap().to_string().contains("not agreed"));
}

#[test]
fn a_host_that_leaves_as_the_match_starts_has_the_same_result_as_the_guest() {
    let (mut pair, inboxes) = choosing([None; 2]);
    let start = intercept(&mut pair, 1, &inboxes[1], start);
    pair.peers[0].leave();
    pair.run_for(TICK * 5);
    inboxes[1].push(message_event(&Message::Start(start)));
    assert_eq!(pair.finish_in_agreement()[0].outcome, Outcome::Forfeit { winner: 1 });
}

#[test]
fn a_guest_can_neither_change_its_share_nor_keep_the_host_waiting_for_it() {
    for (forges, cause) in [(true, "than it committed to"), (false, "within 30 seconds")] {
        let (mut pair, inboxes) = choosing([None; 2]);
        intercept(&mut pair, 0, &inboxes[0], |message| {
            matches!(message, Message::Reveal { .. }).then_some(())
        });
        if forges {
            inboxes[0].push(message_event(&Message::Reveal { match_number: 0, share: [7; 16] }));
        }
        pair.run_until(Pair::has_closed);
        let error = pair.peers[0].error().unwrap().to_string();
        assert!(pair.results[0].is_empty() && error.contains(cause), "{error}");
    }
}

#[test]
fn both_sides_hear_why_the_game_refused_the_choices() {
    let (mut pair, _) = choosing([None; 2]);
    pair.peers[1].set_choice(&[]).unwrap();
    pair.run_until(Pair::has_closed);
    let refused = ConnectError::MatchRefused { cause: "the guest has no character".to_owned() };
    assert_eq!(pair.peers.each_ref().map(Peer::error), [Some(&refused); 2]);
}
