//! Medals for the first lap of a time trial, set by the best lap of the track's author.

use slipframe_netcode::racing::AuthorLap;
use slipframe_rules::Track;

use crate::language::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Medal {
    Bronze,
    Silver,
    Gold,
    Author,
}

impl Medal {
    pub const ALL: [Self; 4] = [Self::Bronze, Self::Silver, Self::Gold, Self::Author];

    pub fn name(self) -> Message {
        match self {
            Self::Bronze => message!("medal-bronze"),
            Self::Silver => message!("medal-silver"),
            Self::Gold => message!("medal-gold"),
            Self::Author => message!("medal-author"),
        }
    }

    /// `Gold medal`
    pub fn full_name(self) -> Message {
        match self {
            Self::Bronze => message!("medal-full-bronze"),
            Self::Silver => message!("medal-full-silver"),
            Self::Gold => message!("medal-full-gold"),
            Self::Author => message!("medal-full-author"),
        }
    }

    /// Of the author's time. The first three are near the easy, the medium and the hard bot's.
    fn percent(self) -> u32 {
        [145, 125, 112, 100][self as usize]
    }
}

/// What each medal takes on one track.
#[derive(Clone, Copy)]
pub struct Medals {
    author_ms: u32,
}

impl Medals {
    /// `None` if its author has set no time.
    pub fn of(track: &Track) -> Option<Self> {
        let author_ms = AuthorLap::of(track).map(|lap| lap.lap_ms).or(track.author_time_ms())?;
        Some(Self { author_ms })
    }

    /// The time to equal or beat. All but the author's are whole tenths of a second.
    pub fn time_ms(&self, medal: Medal) -> u32 {
        match medal {
            Medal::Author => self.author_ms,
            _ => (self.author_ms * medal.percent() / 100).next_multiple_of(100),
        }
    }

    pub fn medal_for(&self, lap_ms: u32) -> Option<Medal> {
        Medal::ALL.into_iter().rfind(|medal| lap_ms <= self.time_ms(*medal))
    }
}

#[cfg(test)]
mod tests {
    use slipframe_netcode::racing::time_trial::{empty_seat, is_time_trial};
    use slipframe_rules::{Bot, BotLevel, CarChoice, CarModel};

    use super::*;
    use crate::fixtures::rules_for;

    fn bot_lap_ms(name: &str, model: CarModel, level: BotLevel) -> u32 {
        let rules = rules_for(name, 1, false).with_cars([CarChoice::new(model, 0); 2]);
        let (mut bot, mut state) = (Bot::new(&rules, 0, level, 0), rules.initial_state());
        while !state.is_over() {
            state = rules.advance_one_frame(&state, [bot.drive(&state), empty_seat(&state)]);
        }
        state.car(0).finish_ms().unwrap()
    }

    #[test]
    fn every_author_lap_verifies_and_clearly_beats_the_hard_bot_in_any_car() {
        for name in Track::built_in_names() {
            let track = Track::built_in(name).unwrap();
            let (lap, medals) = (AuthorLap::of(&track).unwrap(), Medals::of(&track).unwrap());
            let (result, rules) = (lap.replay.verify().unwrap(), lap.replay.game());
            assert!(result.verified && rules.has_standard_tuning() && is_time_trial(&lap.replay));
            assert_eq!((rules.track().hash(), rules.options().laps), (track.hash(), 1), "{name}");
            assert_eq!(result.state.car(0).finish_ms(), Some(medals.time_ms(Medal::Author)));
            for model in CarModel::ALL {
                let bot_ms = bot_lap_ms(name, *model, BotLevel::Hard);
                assert!(
                    medals.author_ms * 100 <= bot_ms * 97,
                    "{name}: the {model} takes {bot_ms}"
                );
            }
            let medium_ms = bot_lap_ms(name, CarModel::Coupe, BotLevel::Medium);
            assert!(
                matches!(medals.medal_for(medium_ms), Some(Medal::Bronze | Medal::Silver)),
                "{name}"
            );
        }
    }
}
