//! Short races under the real rules, driven once by bots so that every run can reuse the inputs.

use serde_json::json;
use slipframe_rules::{
    Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, Scale, Track, Tuning,
};
use std::sync::LazyLock;

const RING: &str = "width = 10\nrun_off = 1\npoints = [[20, 0], [14, 14], [0, 20], [-14, 14], \
    [-20, 0], [-14, -14], [0, -20], [14, -14]]";
const COUNTDOWN_FRAMES: u32 = 20;

/// Each seat wins some, by a frame or two or by seconds.
pub static SCRIPTS: LazyLock<Vec<Script>> = LazyLock::new(|| {
    let late_starts = [0, 1, 2, 4, 8, 16, 40, 150];
    let pairs = late_starts.into_iter().flat_map(|frames| [[0, frames], [frames, 0]]);
    pairs.map(Script::drive).collect()
});

pub struct Script {
    pub rules: RaceFrameRules,
    pub inputs: Vec<[QuantizedInput; 2]>,
    pub winner: Option<usize>,
    /// When the first car crosses the line.
    pub decided_on: u32,
}

impl Script {
    fn drive(late_starts: [u32; 2]) -> Self {
        let mut tuning = json!(Tuning::standard());
        tuning["countdown_frames"] = COUNTDOWN_FRAMES.into();
        let track = Track::from_toml("ring", RING, Scale::default()).unwrap();
        let options = RaceOptions { laps: 1, ..RaceOptions::default() };
        let rules =
            RaceFrameRules::new(track, serde_json::from_value(tuning).unwrap(), options).unwrap();
        let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 0));
        let (mut state, mut inputs, mut decided_on) = (rules.initial_state(), Vec::new(), None);
        while !state.is_over() {
            let pair =
                [0, 1].map(|seat| match state.frame() < COUNTDOWN_FRAMES + late_starts[seat] {
                    true => QuantizedInput::default(),
                    false => bots[seat].drive(&state),
                });
            state = rules.advance_one_frame(&state, pair);
            inputs.push(pair);
            decided_on = decided_on.or(has_finish(&state).then_some(state.frame()));
        }
        Self { rules, inputs, winner: state.winner(), decided_on: decided_on.unwrap() }
    }

    pub fn frames(&self) -> u32 {
        self.inputs.len() as u32
    }
}

pub fn has_finish(state: &slipframe_rules::RaceState) -> bool {
    (0..2).any(|seat| state.car(seat).finish_ms().is_some())
}
