use rand::{Rng, SeedableRng, rngs::StdRng};
use slipframe_rules::QuantizedInput;
use slipframe_tracks::InputScript;

use super::*;

const IDLE: QuantizedInput = QuantizedInput::RESIGN.with_resign(false);
const THROTTLE: QuantizedInput = IDLE.with_throttle(true);

fn refusal(text: &str) -> String {
    InputScript::parse(text).unwrap_err().to_string()
}

#[test]
fn any_inputs_come_back_as_the_same_race() {
    let mut dice = StdRng::seed_from_u64(1);
    let mut inputs = Vec::new();
    while inputs.len() < 3000 {
        let pair: [QuantizedInput; 2] = bytemuck::cast(dice.random::<[u16; 2]>());
        inputs.extend(vec![pair.map(|it| it.with_resign(false)); dice.random_range(1..=30)]);
    }
    inputs.push([IDLE, QuantizedInput::RESIGN]);
    let script = InputScript::parse(&InputScript::to_csv(&inputs, false)).unwrap();
    assert_eq!((script.last_frame() as usize + 1, script.stop_frame()), (inputs.len(), None));

    let options = RaceOptions { weapons: true, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(Track::built_in("oval").unwrap(), Tuning::standard(), options);
    let rules = rules.unwrap();
    let [mut direct, mut scripted] = [rules.initial_state(); 2];
    for (frame, &pair) in (0..).zip(&inputs) {
        direct = rules.advance_one_frame(&direct, pair);
        scripted = rules.advance_one_frame(&scripted, script.inputs_at(frame));
    }
    assert!(direct.is_forfeit());
    assert_eq!(scripted.checksum(), direct.checksum());
}

#[test]
fn a_run_that_was_cut_short_says_where() {
    for frames in [0, 5] {
        let csv = InputScript::to_csv(&vec![[THROTTLE; 2]; frames], true);
        assert_eq!(InputScript::parse(&csv).unwrap().stop_frame(), Some(frames as u32));
        let headless = csv.split_once('\n').unwrap().1;
        assert_eq!(InputScript::parse(headless), InputScript::parse(&csv));
    }
}

#[test]
fn a_short_file_holds_each_row_and_reads_the_same_from_a_spreadsheet() {
    let script = InputScript::parse("frame,throttle,p2_steer\n180,1,0\n1200,0,-3\n").unwrap();
    assert_eq!(script.inputs_at(179), [IDLE; 2]);
    assert_eq!(script.inputs_at(1199), [THROTTLE, IDLE]);
    assert_eq!(script.inputs_at(9999), [IDLE, IDLE.with_steer(-3)]);
    for text in [
        "My lap\r\n\r\nFrame;P1 Throttle;P2 Steer;Remarks\r\n180;TRUE;;go\r\n;;;\r\n1200;FALSE;-3,0;\r\n",
        "p2_steer\tframe\tp1_throttle\n0.0\t180\t1.0\n-3\t1,200\t0\n",
    ] {
        assert_eq!(InputScript::parse(text).as_ref(), Ok(&script), "{text}");
    }
}

#[test]
fn a_frame_may_group_its_thousands() {
    for (text, frame) in [
        (include_str!("../../../tests/cases/thousands-inputs.csv"), 1200),
        ("frame;throttle\n180;1\n2.000;0", 2000),
        ("frame;throttle\n1.000;1\n1.200;0", 1200),
        ("frame;throttle\n180;1\n1,200;0", 1200),
        ("frame;throttle\n180.000;1\n200.000;0", 200),
    ] {
        assert_eq!(InputScript::parse(text).map(|script| script.last_frame()), Ok(frame), "{text}");
    }
}

#[test]
fn the_marks_come_last_so_that_an_older_export_needs_no_header() {
    let older = "0,0,1,0,0,0,0,0,0,-3,0,0,0,0,0,0,0,0";
    let inputs = |text: &str| InputScript::parse(text).unwrap().inputs_at(0);
    assert_eq!(inputs(older), [THROTTLE, IDLE.with_steer(-3)]);
    assert_eq!(inputs(&format!("{older},0,1")), [THROTTLE, IDLE.with_steer(-3).with_apart(true)]);
    assert_eq!(inputs("frame,P1 Apart\n0,yes"), [IDLE.with_apart(true), IDLE]);
}

#[test]
fn a_bad_file_names_its_line_and_cause() {
    for (text, words) in [
        ("", "no rows"),
        ("frame,throtle\n0,1", "line 1: \"throtle\" is not a column"),
        ("frame,steer,p1_steer\n0,1,1", "line 1: the column \"p1_steer\" appears twice"),
        ("steer,throttle\n0,1", "line 1: there is no frame column"),
        ("0,1,1", "line 1: the columns need a header"),
        ("frame,steer\n0,8", "line 2: p1_steer is \"8\", not a whole number from -7 to 7"),
        ("frame,steer\n0,0.5", "line 2: p1_steer is \"0.5\""),
        ("frame,steer\n0,1,5", "line 2: the row has more"),
        ("frame,steer\n5,1\n\n5,2", "line 4: frame 5 follows frame 5"),
        ("frame,steer\nstart,left\n5,2", "line 2: frame is \"start\""),
        ("frame,stop\n5,1\n6,0", "line 3: the run has already stopped"),
    ] {
        assert!(refusal(text).contains(words), "{:?} lacks {words:?}", refusal(text));
    }
}
