//! Making the rules of one race from those of another.

use slipframe_rules::{CarChoice, RaceFrameRules, RaceMode, RaceOptions, Track, Tuning};

pub fn standard_rules(track: Track, options: RaceOptions) -> RaceFrameRules {
    RaceFrameRules::new(track, Tuning::standard(), options)
        .expect("the laps come from a valid race or from our list")
}

/// The same options and cars, somewhere else.
pub fn on_track(rules: &RaceFrameRules, track: Track) -> RaceFrameRules {
    standard_rules(track, rules.options()).with_cars(rules.cars())
}

pub fn in_mode(rules: &RaceFrameRules, mode: RaceMode) -> RaceFrameRules {
    standard_rules(rules.track().clone(), RaceOptions { mode, ..rules.options() })
        .with_cars(rules.cars())
}

pub fn time_trial(track: &Track, laps: u8, car: CarChoice) -> RaceFrameRules {
    standard_rules(track.clone(), RaceOptions { laps, ..RaceOptions::default() })
        .with_cars([car; 2])
}
