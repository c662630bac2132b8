//! Who has won which race of a series, and what comes next.

use serde::{Deserialize, Serialize};
use slipframe_rules::{Car, PlayerStatus, RaceFrameRules, RaceMode, RaceState, Track};

use super::cup::Cup;
use super::plan::{Format, Plan, Rotation, step_track};

/// What a car that does not finish loses by: as long as the rules would have waited for it.
pub const UNFINISHED_MARGIN_MS: u32 = 20_000;
/// About the time that a car needs for the distance of a point.
const POINT_MARGIN_MS: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    pub track: String,
    /// A seat, or none for a dead heat.
    pub winner: Option<usize>,
    /// Breaks a cup's tie.
    pub margin_ms: u32,
    #[serde(default)]
    pub won_by: WonBy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WonBy {
    #[default]
    Time,
    Forfeit,
    /// In a duel, by seat.
    Points([u32; 2]),
}

impl Round {
    fn of(rules: &RaceFrameRules, winner: Option<usize>, end: &RaceState) -> Self {
        let (won_by, margin_ms) = match rules.duel(end).map(|duel| duel.points()) {
            _ if end.is_forfeit() || winner.is_some_and(|it| has_given_up(end.car(1 - it))) => {
                (WonBy::Forfeit, UNFINISHED_MARGIN_MS)
            }
            Some(points) => {
                let margin_ms = points[0].abs_diff(points[1]) * POINT_MARGIN_MS;
                (WonBy::Points(points), margin_ms.min(UNFINISHED_MARGIN_MS))
            }
            None => (WonBy::Time, winner.map_or(0, |winner| margin_ms(end, winner))),
        };
        Self { track: rules.track().name().to_owned(), winner, margin_ms, won_by }
    }
}

/// Whether a plain race was won by so much that catch-up would have made a better one.
pub fn is_one_sided(rules: &RaceFrameRules, end: &RaceState) -> bool {
    let is_far_ahead = |winner: usize| {
        let time_ms = end.car(winner).finish_ms();
        time_ms.is_some_and(|ms| end.gap_ms() > (ms / 25).clamp(1500, 6000))
    };
    rules.options().mode == RaceMode::Race && end.winner().is_some_and(is_far_ahead)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub plan: Plan,
    pub rounds: Vec<Round>,
}

fn has_given_up(car: &Car) -> bool {
    car.status() == PlayerStatus::Disconnected && car.finish_ms().is_none()
}

fn margin_ms(end: &RaceState, winner: usize) -> u32 {
    let loser = end.car(1 - winner);
    // A winner who ends the race early gets only the lead that the clock has seen.
    let still_driving = (loser.status() == PlayerStatus::Racing).then(|| end.clock_ms());
    let times = end.car(winner).finish_ms().zip(loser.finish_ms().or(still_driving));
    times.map_or(UNFINISHED_MARGIN_MS, |(won, lost)| won.abs_diff(lost).min(UNFINISHED_MARGIN_MS))
}

impl Series {
    pub fn new(plan: Plan) -> Self {
        Self { plan, rounds: Vec::new() }
    }

    /// Counts a race that has a result. One that is not on a cup's next track is no part of the cup.
    pub fn count(&mut self, rules: &RaceFrameRules, winner: Option<usize>, end: &RaceState) {
        self.begin_again_if_over();
        if self.cup_track().is_none_or(|due| due.hash() == rules.track().hash()) {
            self.rounds.push(Round::of(rules, winner, end));
        }
    }

    pub fn begin_again_if_over(&mut self) {
        if self.is_over() {
            self.rounds.clear();
        }
    }

    fn won_by(&self, seat: usize) -> impl Iterator<Item = &Round> {
        self.rounds.iter().filter(move |round| round.winner == Some(seat))
    }

    pub fn wins(&self) -> [u32; 2] {
        [0, 1].map(|seat| self.won_by(seat).count() as u32)
    }

    pub fn is_over(&self) -> bool {
        match self.plan.format {
            Format::Open => false,
            Format::BestOf(races) => self.wins().iter().any(|wins| *wins > u32::from(races / 2)),
            Format::Cup(_) => self.rounds.len() >= Cup::RACES,
        }
    }

    /// Once it is over: by wins, and then by the sum of the winning margins.
    pub fn champion(&self) -> Option<usize> {
        let merit = |seat: usize| {
            let margins = self.won_by(seat).map(|round| u64::from(round.margin_ms));
            (self.wins()[seat], margins.sum::<u64>())
        };
        (0..2).find(|seat| self.is_over() && merit(*seat) > merit(1 - seat))
    }

    pub fn cup_track(&self) -> Option<Track> {
        Some(self.plan.cup()?.tracks()[self.rounds.len() % Cup::RACES].clone())
    }

    /// The track after `last`, unless a player is to pick it. `luck` is any random number.
    pub fn next_track(&self, last: &Track, luck: u16) -> Track {
        let others = Track::built_in_names().count() as i32 - 1;
        self.cup_track().unwrap_or_else(|| match self.plan.rotation {
            Rotation::Same | Rotation::LoserPicks => last.clone(),
            Rotation::Next => step_track(last, 1),
            Rotation::Random => step_track(last, 1 + i32::from(luck) % others),
        })
    }

    /// The seat that picks the next track, for having lost the last race.
    pub fn picker(&self) -> Option<usize> {
        let applies = self.plan.rotation == Rotation::LoserPicks && self.plan.cup().is_none();
        self.rounds.last()?.winner.filter(|_| applies).map(|winner| 1 - winner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::rules_for;

    fn played(format: Format, rotation: Rotation, results: &[(usize, u32)]) -> Series {
        let round = |&(seat, margin_ms)| Round {
            track: String::new(),
            winner: Some(seat),
            margin_ms,
            won_by: WonBy::Time,
        };
        Series { plan: Plan { format, rotation }, rounds: results.iter().map(round).collect() }
    }

    #[test]
    fn a_best_of_ends_at_a_majority_and_a_cup_runs_to_its_last_race() {
        let (cup, three) = (Format::Cup(Cup::Coast), Format::BestOf(3));
        for (format, results, is_over, champion) in [
            (three, &[(0, 9), (1, 9)][..], false, None),
            (three, &[(1, 9), (1, 9)], true, Some(1)),
            (cup, &[(0, 9), (0, 9), (0, 9)], false, None),
            (cup, &[(0, 1), (0, 1), (0, 1), (1, 900)], true, Some(0)),
            (cup, &[(0, 5), (1, 2), (0, 5), (1, 9)], true, Some(1)),
            (cup, &[(0, 5), (1, 5), (0, 5), (1, 5)], true, None),
        ] {
            let series = played(format, Rotation::Same, results);
            assert_eq!((series.is_over(), series.champion()), (is_over, champion), "{results:?}");
        }
    }

    #[test]
    fn only_its_own_next_track_counts_for_a_cup() {
        let mut series = played(Format::Cup(Cup::Sunrise), Rotation::Same, &[(0, 1)]);
        for name in ["oval", "meadow"] {
            let rules = rules_for(name, 1, false);
            series.count(&rules, Some(1), &rules.initial_state());
        }
        assert_eq!((series.wins(), series.cup_track().unwrap().name()), ([1, 1], "Orchard"));
    }

    #[test]
    fn ending_a_decided_race_early_gains_neither_player_any_margin() {
        let rules = rules_for("oval", 1, false);
        let (states, _) = crate::fixtures::bot_race(&rules, 1);
        let (decided, end) =
            (states.iter().find(|it| it.winner().is_some()).unwrap(), states.last().unwrap());
        let winner = end.winner().unwrap();
        let if_ended_by = |seat: usize| {
            let mut inputs = [slipframe_rules::QuantizedInput::default(); 2];
            inputs[seat] = slipframe_rules::QuantizedInput::RESIGN;
            margin_ms(&rules.advance_one_frame(decided, inputs), winner)
        };
        assert!(if_ended_by(winner) <= margin_ms(end, winner));
        assert_eq!(if_ended_by(1 - winner), UNFINISHED_MARGIN_MS);
    }

    #[test]
    fn each_rotation_gives_its_track() {
        let oval = Track::built_in("oval").unwrap();
        let series = |rotation| played(Format::Open, rotation, &[(0, 1)]);
        let next = |rotation, luck| series(rotation).next_track(&oval, luck).name().to_owned();
        assert_eq!([next(Rotation::Same, 5), next(Rotation::Next, 5)], ["Oval", "Meadow"]);
        let drawn: std::collections::BTreeSet<_> =
            (0..99).map(|luck| next(Rotation::Random, luck)).collect();
        assert!(drawn.len() == 23 && !drawn.contains("Oval"));
        assert_eq!(
            [Rotation::LoserPicks, Rotation::Next].map(|it| series(it).picker()),
            [Some(1), None]
        );
    }
}
