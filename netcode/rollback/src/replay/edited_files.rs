//! Files whose hashes fit, but which no honest match leaves, and the honest ones nearest to them.

use super::format::Record;
use super::*;
use crate::encoding::to_bytes;
use crate::spectate::tests::given;
use crate::testing::{Mix, Mixer};
use std::time::{Duration, Instant};

const LAST_FRAME: u32 = 100;

/// A [`Mixer`] that tells the library which frame a state is of, and counts on after its end.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Counted;

impl Game for Counted {
    const NAME: &'static str = "Counted";
    const VERSION: u16 = 1;
    const RESIGN: u16 = Mixer::RESIGN;

    type State = Mix;
    type Input = u16;

    fn start(&self) -> Mix {
        Mixer::lasting(LAST_FRAME).start()
    }

    fn advance(&self, mix: &Mix, inputs: [u16; 2]) -> Mix {
        Mix { frame: mix.frame + 1, ..Mixer::lasting(LAST_FRAME).advance(mix, inputs) }
    }

    fn outcome(&self, mix: &Mix) -> Option<Outcome> {
        Mixer::lasting(LAST_FRAME).outcome(mix)
    }

    fn validate(&self, _: &Mix) -> Result<(), String> {
        Ok(())
    }

    fn frames_played(&self, mix: &Mix) -> Option<u32> {
        Some(mix.frame)
    }
}

fn state_at(frame: u32) -> Mix {
    (0..frame).fold(Counted.start(), |mix, _| Counted.advance(&mix, [1, 2]))
}

fn begun(names: [&str; 2], unix_s: i64, seed: Option<u64>) -> Recorder<Counted> {
    let names = &names.map(String::from);
    Recorder::new(
        Counted,
        &[],
        super::Origin { names, started_unix_s: unix_s, seed, opening: None },
    )
}

/// A recording of this many frames, with no checksum.
fn after(frames: u32) -> Recorder<Counted> {
    extended(begun(["A", "B"], 0, None), frames)
}

fn extended(mut recorder: Recorder<Counted>, frames: u32) -> Recorder<Counted> {
    recorder.record_frames(&vec![[1, 2]; frames as usize], None);
    recorder
}

fn adopting(frames: u32, state: Mix) -> Recorder<Counted> {
    let mut recorder = after(frames);
    recorder.record_adoption(&Counted.write_state(&state));
    recorder
}

/// The file's bytes, closed with the true result of `frames` frames.
fn closed(recorder: &Recorder<Counted>, frames: u32) -> Vec<u8> {
    let replay = recorder.replay();
    let result = replay.result_at(frames, &replay.states().nth(frames as usize).unwrap());
    let end = Record::End { result, file_hash: format::hash(replay.bytes()), mark: *END_MARK };
    [replay.bytes(), &to_bytes(&end)].concat()
}

fn read(bytes: &[u8]) -> Replay<Counted> {
    Replay::from_bytes(bytes).unwrap()
}

fn watched(bytes: &[u8]) -> (Option<String>, Option<MatchResult<Counted>>) {
    let (mut spectator, mut now) = (given::<Counted>(bytes), Instant::now());
    for _ in 0..10 {
        now += Duration::from_millis(16);
        spectator.tick(now);
    }
    spectator.leave();
    (spectator.error().map(ToString::to_string), spectator.take_result())
}

#[track_caller]
fn assert_fails(bytes: &[u8], cause: &str) {
    let error = read(bytes).verify().err().expect("the referee should refuse it");
    assert!(error.is_failed_check() && error.to_string().contains(cause), "{error}");
    let (error, result) = watched(bytes);
    assert!(error.expect("a spectator should refuse it").contains(cause) && result.is_none());
}

/// Gives what the referee and a spectator both make of it.
#[track_caller]
fn passed(bytes: &[u8]) -> MatchResult<Counted> {
    let (result, (error, seen)) = (read(bytes).verify().unwrap(), watched(bytes));
    let summary = |result: &MatchResult<_>| (result.frames, result.verified, result.notes.clone());
    assert_eq!((error, seen.as_ref().map(summary)), (None, Some(summary(&result))));
    result
}

#[test]
fn an_adopted_state_must_be_of_the_frame_at_which_it_stands() {
    for (frames, state_of) in [(0, 100), (50, 100), (50, 49), (50, 51)] {
        let recorder = adopting(frames, state_at(state_of));
        let cause = format!("it is a state of frame {state_of}");
        assert_fails(recorder.replay().bytes(), &cause);
        assert_fails(&closed(&recorder, frames), &cause);
    }
    let honest = extended(adopting(50, Mix { totals: [7, 0], ..state_at(50) }), 50);
    assert!(!passed(&closed(&honest, LAST_FRAME)).verified);
}

#[test]
fn no_state_is_adopted_before_the_first_frame() {
    let won = Mix { resigned: [1, 0], ..Counted.start() };
    assert_fails(&closed(&adopting(0, won), 0), "no frame had been played");
}

#[test]
fn a_closed_file_has_no_input_after_the_end() {
    assert!(passed(&closed(&after(LAST_FRAME), LAST_FRAME)).verified);
    for extra in [1, 2000] {
        assert_fails(&closed(&after(LAST_FRAME + extra), LAST_FRAME), "ends after 100 frames");
    }
}

#[test]
fn a_desync_explains_only_a_few_inputs_after_the_end() {
    let report = |frames| after(frames).replay().bytes().to_vec();
    let result = passed(&report(400));
    assert!(
        result.frames == LAST_FRAME
            && result.notes.iter().any(|note| note.english().contains("last 300 frames"))
    );
    assert_fails(&report(401), "the inputs go on to frame 401");

    let adopted = |frames| closed(&adopting(frames, state_at(frames)), frames);
    assert_eq!(passed(&adopted(400)).frames, 400);
    assert_fails(&adopted(401), "ends after 100 frames");
}

#[test]
fn a_file_that_is_cut_short_says_so_and_proves_no_result() {
    let checked = |frames, last: [u16; 2]| {
        let mut recorder = after(frames);
        recorder.record_frames(&[last], Some(&Counted.advance(&state_at(frames), last)));
        recorder
    };
    for (recorder, is_verified) in [
        (checked(11, [1, 2]), true),
        (checked(11, [1, Counted::RESIGN]), false),
        (checked(LAST_FRAME - 1, [1, 2]), false),
        (extended(checked(11, [1, 2]), 1), false),
        (after(0), false),
    ] {
        let result = passed(recorder.replay().bytes());
        assert_eq!((result.replay.is_complete(), result.verified), (false, is_verified));
        assert_eq!(result.notes[0].english(), "The recording was cut short.");
    }
}

#[test]
fn a_diff_names_every_claim_that_differs() {
    let whole = |recorder| read(&closed(&extended(recorder, LAST_FRAME), LAST_FRAME));
    let original = whole(begun(["A", "B"], 0, None));
    let adopted = extended(adopting(50, state_at(50)), 50);
    for (other, said) in [
        (whole(begun(["A", "B"], 9, None)), "the same in every frame"),
        (whole(begun(["B", "A"], 0, None)), r#""A" and "B" in the first, "B" and "A" in"#),
        (whole(begun(["A", "B"], 0, Some(1))), "the seeds differ"),
        (after(LAST_FRAME).replay().clone(), "the second is cut short"),
        (read(&closed(&adopted, LAST_FRAME)), "the second adopts a state at frame 50"),
    ] {
        let difference = original.difference(&other).to_string();
        assert!(difference.contains(said) && !difference.contains('\n'), "{difference}");
    }
}

#[test]
fn a_seed_names_a_match_whatever_its_length_or_clock() {
    let id = |names, unix_s, seed, frames| {
        let bytes = extended(begun(names, unix_s, Some(seed)), frames).replay().bytes().to_vec();
        let id = read(&bytes).match_id();
        assert_eq!(ReplayInfo::from_bytes(&bytes).unwrap().match_id, Some(id));
        id
    };
    let first = id(["A", "B"], 0, 1, 0);
    assert_eq!(id(["A", "B"], 99, 1, 50), first);
    for (names, seed) in [(["A", "B"], 2), (["B", "A"], 1), (["AB", ""], 1)] {
        assert_ne!(id(names, 0, seed, 0), first);
    }
    let names = ["A", "B"].map(String::from);
    let origin = super::Origin { names: &names, started_unix_s: 0, seed: Some(1), opening: None };
    assert_ne!(Recorder::new(Counted, &[1], origin).replay().match_id(), first);
    assert_eq!(first.to_string(), "09d4e014ff5af191ddc56ff2bfc4baea");
}

#[test]
fn with_no_seed_the_inputs_name_a_match_however_they_are_batched() {
    let id = after(50).replay().match_id();
    assert_eq!(read(&closed(&extended(after(7), 43), 50)).match_id(), id);
    assert_ne!(after(51).replay().match_id(), id);
    assert_eq!(ReplayInfo::from_bytes(after(50).replay().bytes()).unwrap().match_id, None);
}

#[test]
fn a_seed_is_out_of_the_way_of_a_reader_that_knows_none() {
    let [plain, seeded] =
        [None, Some(u64::MAX)].map(|seed| begun(["A", "B"], 0, seed).replay().bytes().to_vec());
    // The magic and the format's version, and then the header's body.
    assert_eq!(plain[..10], seeded[..10]);
    assert_eq!([&plain[22..], &[0xff; 8]].concat(), seeded[22..]);
}
