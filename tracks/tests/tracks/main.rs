//! Imports, designs, codes and input files, through the crate's own interface.

mod centre_lines;
mod circuits;
mod codes;
mod designs;
mod drawings;
mod encodings;
mod input_files;
mod kml;
mod laps;
mod logs;
mod maps;
mod misreads;
mod refusals;
mod ribbons;
mod tables;

use slipframe_message::Message;
use slipframe_rules::{
    Bot, BotLevel, RaceFrameRules, RaceOptions, RaceState, Scale, Track, Tuning,
};
use slipframe_tracks::import::{self, Import};

fn read(name: &str, text: &str) -> Result<Import, String> {
    import::read(name, text.as_bytes(), Scale::default()).map_err(|error| error.to_string())
}

#[track_caller]
fn track(name: &str, text: &str) -> Track {
    read(name, text).unwrap().track
}

#[track_caller]
fn assert_refused(name: &str, text: &str, words: &str) {
    let refusal = read(name, text).map(|import| import.track).expect_err(words);
    assert!(refusal.contains(words), "{refusal:?} lacks {words:?}");
}

fn case_text(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../tests/cases/tracks/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[track_caller]
fn case(name: &str) -> Track {
    track(name, &case_text(name))
}

fn english(notes: &[Message]) -> String {
    notes.iter().map(Message::english).collect()
}

#[track_caller]
fn assert_noted(name: &str, text: &str, words: &str) {
    let notes = english(&read(name, text).unwrap().notes);
    assert!(notes.contains(words), "{notes:?} lack {words:?}");
}

fn svg(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="90mm" height="90mm" viewBox="0 0 900 900">{body}</svg>"#
    )
}

/// Of the lap that most of the cases hold.
const REFERENCE_M: f64 = 2195.0;

fn length_m(track: &Track) -> f64 {
    f64::from(track.length_mm()) / 1000.0
}

#[track_caller]
fn assert_length(track: &Track, metres: f64, share: f64) {
    assert!(
        (length_m(track) / metres - 1.0).abs() <= share,
        "{} m, and not {metres}",
        length_m(track)
    );
}

/// The points that are hashed, in metres.
fn points(track: &Track) -> Vec<[f64; 2]> {
    track.centre_line().iter().map(|it| [it.x, it.y].map(|mm| mm as f64 / 1000.0)).collect()
}

fn is_anticlockwise(track: &Track) -> bool {
    let ring = points(track);
    let steps = ring.iter().zip(ring.iter().cycle().skip(1));
    steps.map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<f64>() > 0.0
}

/// A table of the points, under `header`.
fn table(header: &str, points: &[[f64; 2]], row: impl Fn(f64, f64) -> String) -> String {
    points.iter().fold(format!("{header}\n"), |text, [x, y]| text + &row(*x, *y) + "\n")
}

/// A longitude and a latitude, so many metres east and north of 50° north and 6° east.
fn degrees([x, y]: [f64; 2]) -> [f64; 2] {
    [6.0 + x / 71_695.7, 50.0 + y / 111_229.1]
}

/// Gives the last state, and how often the first bot changed its input.
#[track_caller]
fn assert_two_bots_lap(track: &Track) -> (RaceState, u32) {
    let options = RaceOptions { laps: 1, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(track.clone(), Tuning::standard(), options).unwrap();
    let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 1));
    let mut state = rules.initial_state();
    let (mut changes, mut before) = (0, Default::default());
    while !state.is_over() {
        assert!(state.clock_ms() < 1_000_000, "no finish on {track:?}");
        let inputs = bots.each_mut().map(|bot| bot.drive(&state));
        changes += u32::from(std::mem::replace(&mut before, inputs[0]) != inputs[0]);
        state = rules.advance_one_frame(&state, inputs);
        rules.validate_state(&state).unwrap();
    }
    assert!((0..2).all(|seat| state.car(seat).finish_ms().is_some()), "{track:?}");
    (state, changes)
}
