//! A race between two bots, for the benchmarks that need a replay.

use slipframe_rollback::{LocalMatch, Recording, Replay};
use slipframe_rules::{Bot, BotLevel, FRAMES_PER_SECOND, RaceFrameRules};

pub fn race_for(rules: &RaceFrameRules, seconds: u32) -> Replay<RaceFrameRules> {
    let mut bots = [0, 1].map(|seat| Bot::new(rules, seat, BotLevel::Hard, 1));
    let mut race = LocalMatch::new(rules.clone(), ["A", "B"].map(String::from), &Recording::Off);
    for _ in 0..seconds * FRAMES_PER_SECOND {
        assert!(!race.is_over(), "the race is too short for this benchmark");
        race.advance(bots.each_mut().map(|bot| bot.drive(race.state())));
    }
    race.finish().replay
}
