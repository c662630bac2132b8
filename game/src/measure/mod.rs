//! Measurements of the view, for its tests and its benchmark.

mod frame_time;
mod jumps;

pub use frame_time::{FrameTimes, frame_times};
pub use jumps::{Compared, Jumps, jumps};

/// The value that `share` of the samples are at or below.
pub fn percentile(samples: &[f32], share: f32) -> f32 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f32::total_cmp);
    sorted[((sorted.len() - 1) as f32 * share).round() as usize]
}

#[cfg(test)]
pub(crate) use {
    fixtures::{bot_race, rules_for},
    frame_time::headless_app,
};

#[cfg(test)]
mod fixtures {
    use slipframe_rules::{
        Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, RaceState, Track, Tuning,
    };

    pub fn rules_for(track: &str, laps: u8, weapons: bool) -> RaceFrameRules {
        let options = RaceOptions { laps, weapons, ..RaceOptions::default() };
        RaceFrameRules::new(Track::built_in(track).unwrap(), Tuning::standard(), options).unwrap()
    }

    /// Every state of a race between two bots, and the inputs that lead from each to the next.
    pub fn bot_race(
        rules: &RaceFrameRules,
        seed: u64,
    ) -> (Vec<RaceState>, Vec<[QuantizedInput; 2]>) {
        let mut bots = [0, 1].map(|seat| Bot::new(rules, seat, BotLevel::Hard, seed));
        let (mut states, mut inputs) = (vec![rules.initial_state()], Vec::new());
        while let Some(state) = states.last().filter(|state| !state.is_over()) {
            let frame = bots.each_mut().map(|bot| bot.drive(state));
            inputs.push(frame);
            states.push(rules.advance_one_frame(state, frame));
        }
        (states, inputs)
    }
}
