//! A state that is not `Pod`, and grows as it is played.

use super::*;
use crate::{Inspection, Outcome, StateBytes, decode, encode, synctest};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Each input is written down, in this many bytes.
#[derive(Clone, Serialize, Deserialize)]
struct Diary {
    bytes_an_input: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Pages {
    lines: Vec<String>,
    resigned: Option<usize>,
}

impl StateBytes for Pages {
    fn state_bytes(&self) -> Cow<'_, [u8]> {
        encode(self).unwrap().into()
    }

    fn from_state_bytes(bytes: &[u8]) -> Option<Self> {
        decode(bytes).ok()
    }
}

impl Game for Diary {
    const NAME: &'static str = "Diary";
    const VERSION: u16 = 1;
    const RESIGN: u8 = u8::MAX;

    type State = Pages;
    type Input = u8;

    fn start(&self) -> Pages {
        Pages::default()
    }

    fn advance(&self, pages: &Pages, inputs: [u8; 2]) -> Pages {
        let (mut next, (quirky_frame, quirk)) = (pages.clone(), QUIRK.get());
        if self.outcome(pages).is_none() {
            let quirk = if pages.lines.len() as u32 + 1 == quirky_frame { quirk } else { 0 };
            next.lines
                .push(format!("{inputs:?}{}", ".".repeat(self.bytes_an_input + quirk as usize)));
            next.resigned = inputs.iter().position(|input| *input == Self::RESIGN);
        }
        next
    }

    fn outcome(&self, pages: &Pages) -> Option<Outcome> {
        let forfeit =
            pages.resigned.map(|seat| Outcome::Forfeit { winner: usize::from(seat == 0) });
        forfeit.or((pages.lines.len() >= 300).then_some(Outcome::Finished { winner: None }))
    }

    fn validate(&self, _: &Pages) -> Result<(), String> {
        Ok(())
    }
}

fn write(seat: usize, pages: &Pages) -> u8 {
    (pages.lines.len() / (5 + seat)) as u8
}

#[test]
fn it_passes_synctest_and_its_replay_seeks() {
    let game = Diary { bytes_an_input: 1 };
    let (frames, _) = synctest(&game, 7, 400, |_, it| [write(0, it), write(1, it)]).unwrap();
    let mut pair = Pair::of(Peer::pair(game, settings(link(75, 20, 10.0), 2)), write);
    let [result, _] = pair.finish_in_agreement();
    assert_eq!((frames, result.frames), (300, 300));
    assert_eq!(result.replay.seekable().state_at(200).lines, result.state.lines[..200]);
}

#[test]
fn a_desync_report_keeps_only_the_states_that_explain_it() {
    // Memory that is spoilt once, and then a machine that really differs.
    for (has_quirk, when) in [(false, "on frame 150"), (true, "by frame")] {
        let folder = tempfile::tempdir().unwrap();
        let settings = recording_into(&folder, settings(link(100, 0, 0.0), 2));
        let mut pair = Pair::of(Peer::pair(Diary { bytes_an_input: 150 }, settings), write);
        pair.quirks[1] = (150, has_quirk.into());
        pair.drivers[1] = PlainDriver::with_fault(move |_, pages: &mut Pages| {
            if pages.lines.len() == 150 && !has_quirk {
                pages.lines[149].push('!');
            }
        });
        let [_, result] = pair.finish_in_agreement();
        assert_eq!((result.frames, result.verified), (300, !has_quirk));
        assert!(result.desync_reports[0].metadata().unwrap().len() < 70_000);
        let words =
            Inspection::of(&result.replay, &result.replay_path.unwrap()).unwrap().to_string();
        assert!(words.contains(when) && words.contains(": lines[149] was"), "{words}");
    }
}

#[test]
fn a_hosts_state_that_is_far_larger_than_the_guests_own_is_not_taken() {
    let mut pair =
        Pair::of(Peer::pair(Diary { bytes_an_input: 1 }, settings(link(50, 0, 0.0), 2)), write);
    pair.quirks[0] = (50, 400_000);
    pair.run_until(Pair::has_closed);
    assert_eq!(pair.results[1][0].outcome, Outcome::Abandoned);
    assert_eq!(pair.peers[1].error(), Some(&crate::ConnectError::Desynced));
}
