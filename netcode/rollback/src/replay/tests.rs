use super::format::{FORMAT_VERSION, Record};
use super::*;
use crate::Recording;
use crate::encoding::to_bytes;
use crate::simulation::duel::{Bytes16, Duel};
use crate::testing::{Mixer, seeded};
use proptest::prelude::*;

fn recorded(frames: u32) -> Replay<Mixer> {
    Mixer::lasting(frames).play(&Recording::Off, Mixer::input).replay
}

fn verify(bytes: &[u8]) -> Result<crate::MatchResult<Mixer>, ReplayError> {
    Replay::<Mixer>::from_bytes(bytes)?.verify()
}

fn error_of(bytes: &[u8]) -> String {
    verify(bytes).err().expect("it should be refused").to_string()
}

/// The same file with another result at its end, and a hash that fits.
fn restated(replay: &Replay<Mixer>, change: impl FnOnce(&mut StatedResult)) -> Vec<u8> {
    let end = |result, body: &[u8]| {
        to_bytes(&Record::End { result, file_hash: format::hash(body), mark: *END_MARK })
    };
    let mut result = replay.stated.unwrap();
    let body = &replay.bytes[..replay.bytes.len() - end(result, &[]).len()];
    change(&mut result);
    [body, &end(result, body)].concat()
}

#[test]
fn a_file_verifies_to_the_result_that_was_played() {
    let played = Mixer::lasting(100).play(&Recording::Off, Mixer::input);
    let verified = verify(played.replay.bytes()).unwrap();
    assert_eq!(
        (verified.outcome, verified.frames, verified.state),
        (played.outcome, 100, played.state)
    );
}

#[test]
fn one_changed_input_names_the_first_checked_frame_that_differs() {
    let mut replay = recorded(100);
    replay.inputs[40][1] ^= 1;
    assert!(matches!(replay.verify(), Err(ReplayError::ChecksumDiffers { frame: 48 })));
}

#[test]
fn a_false_result_is_rejected() {
    let replay = recorded(100);
    assert!(verify(&restated(&replay, |_| {})).is_ok());
    let loser = 1 - replay.stated_outcome().unwrap().winner().unwrap();
    let forged =
        restated(&replay, |result| result.outcome = Outcome::Finished { winner: Some(loser) });
    assert!(error_of(&forged).contains("the stated result differs"));
}

#[test]
fn every_changed_byte_is_noticed() {
    let Replay { bytes, stated, .. } = recorded(60);
    let stated = bytes.len() - 17 - to_bytes(&stated.unwrap()).len()..bytes.len() - 16;
    for (at, bit) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x80)]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= bit;
        assert!(verify(&damaged).is_err(), "byte {at} of {}", bytes.len());
        // Only playing can check the stated result, which the last hash does not cover.
        assert!(ReplayInfo::from_bytes(&damaged).is_err() || stated.contains(&at), "byte {at}");
    }
}

#[test]
fn a_file_cut_anywhere_after_its_header_plays_as_far_as_it_goes() {
    let bytes = recorded(100).bytes;
    let header_length = format::read_header(&bytes).unwrap().unwrap().1;
    let mut frames = 0;
    for length in header_length..bytes.len() {
        let result = verify(&bytes[..length]).unwrap();
        assert!(
            result.frames >= frames
                && (result.outcome == Outcome::Abandoned) == (result.frames < 100)
        );
        frames = result.frames;
        let info = ReplayInfo::from_bytes(&bytes[..length]).unwrap();
        assert_eq!((info.frames, info.stated_outcome), (frames, None));
    }
    assert_eq!(frames, 100);
    assert!(error_of(&bytes[..header_length - 1]).starts_with("damaged"));
}

#[test]
fn foreign_newer_and_oversized_files_say_which_they_are() {
    let mut bytes = recorded(10).bytes;
    assert_eq!(error_of(b""), "not a replay file");
    assert_eq!(error_of(b"frame,steer\n"), "not a replay file");
    let other_game = Replay::<Duel<Bytes16, 1>>::from_bytes(&bytes).err().unwrap();
    assert!(other_game.to_string().contains("another game"));
    bytes.resize(MAX_FILE_BYTES + 1, 0);
    assert!(error_of(&bytes).starts_with("too large"));
    bytes[8..10].copy_from_slice(&(FORMAT_VERSION + 1).to_le_bytes());
    assert!(error_of(&bytes).contains("newer release"));
}

#[test]
fn info_needs_no_game() {
    let replay = recorded(100);
    let info = ReplayInfo::from_bytes(replay.bytes()).unwrap();
    assert_eq!((&*info.game, &info.players, info.frames), ("Mixer", replay.players(), 100));
    assert_eq!(info.stated_outcome, Some(replay.verify().unwrap().outcome));
}

#[test]
fn an_export_has_a_column_for_each_field_of_each_input() {
    let mut local =
        crate::LocalMatch::new(Duel::<Bytes16, 1>::lasting(2), Default::default(), &Recording::Off);
    local.advance([[[1, 2, 3, 4, 5, 6, 7, 8]], [[9; 8]]]);
    let mut csv = Vec::new();
    local.finish().replay.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.starts_with("frame,p1_0_0,p1_0_1,"), "{csv}");
    assert!(csv.ends_with(",p2_0_7\n0,1,2,3,4,5,6,7,8,9,9,9,9,9,9,9,9\n"), "{csv}");
}

#[test]
fn seeking_gives_the_states_of_plain_playback() {
    let replay = recorded(700);
    let seekable = replay.seekable();
    for (frame, state) in (0..).zip(replay.states()) {
        assert_eq!(seekable.state_at(frame), state);
    }
    assert_eq!(seekable.state_at(u32::MAX).frame, 700);
}

#[test]
fn a_diff_names_the_input_the_frame_and_the_field() {
    let changed = |seat, frame| Mixer::input(seat, frame) + u16::from((seat, frame) == (1, 30));
    let other = Mixer::lasting(100).play(&Recording::Off, changed).replay;
    let difference = recorded(100).difference(&other);
    let state = difference.first_state.unwrap();
    assert_eq!((difference.first_input, state.frame), (Some(30), 31));
    assert_eq!(state.fields.iter().map(|found| &found.field).collect::<Vec<_>>(), ["totals[1]"]);
    assert_eq!(recorded(100).difference(&recorded(100)), ReplayDifference::default());
}

#[test]
fn a_file_is_overwritten_only_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.slip");
    std::fs::write(&path, "precious").unwrap();
    let record = |overwrite| {
        Mixer::lasting(5).play(&Recording::File { path: path.clone(), overwrite }, Mixer::input)
    };

    assert_eq!(record(false).replay_path, Some(folder.path().join("match-2.slip")));
    assert_eq!(std::fs::read(&path).unwrap(), b"precious");
    assert_eq!(record(true).replay.bytes(), std::fs::read(&path).unwrap());
}

#[test]
fn three_minutes_of_restless_steering_fit_in_40_kb() {
    // Both sticks move on every frame, and the buttons change six times a second.
    let restless = |seat, frame: u32| {
        u16::from_le_bytes([(frame + seat as u32) as u8, (frame / 10 % 7) as u8])
    };
    let bytes = Mixer::lasting(3 * 3600).play(&Recording::Off, restless).replay.bytes.len();
    assert!(bytes <= 40_000, "{bytes}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_stream_reads_the_same_however_it_is_cut(piece in 1usize..50) {
        let whole = recorded(200);
        let (head, rest) = whole.bytes.split_at(format::read_header(&whole.bytes).unwrap().unwrap().1);
        let mut streamed = Replay::<Mixer>::from_first_bytes(head).unwrap().unwrap();
        rest.chunks(piece).for_each(|piece| streamed.extend(piece).unwrap());
        prop_assert_eq!((streamed.inputs, streamed.stated), (whole.inputs, whole.stated));
    }
}
