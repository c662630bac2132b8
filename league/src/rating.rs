//! Glicko-2, with each race as a rating period of its own.

use skillratings::Outcomes;
pub use skillratings::glicko2::Glicko2Rating as Rating;
use skillratings::glicko2::{Glicko2Config, glicko2};
use slipframe_netcode::league::protocol;

pub const NEWCOMER: Rating = Rating { rating: 1500.0, deviation: 350.0, volatility: 0.06 };
const PROVISIONAL_ABOVE: f64 = 110.0;
/// Keeps a regular's rating able to move.
const MIN_DEVIATION: f64 = 45.0;
/// Time away makes a rating less sure, by one rating period in this many days.
const DAYS_A_PERIOD: f64 = 5.0;
/// Glicko-2's own unit, in points.
const SCALE: f64 = 173.7178;
/// Far more than two ratings differ by. It keeps the three parts of the standings apart.
const PART_OF_STANDINGS: f64 = 10_000.0;

/// What the standings are sorted by. Settled ratings come first, then provisional ones, then those
/// who have not raced. Each counts as the least that it is likely to be.
pub fn standing(rating: Rating, has_raced: bool) -> f64 {
    let cautious = rating.rating - 2.0 * rating.deviation;
    match (has_raced, rating.deviation > PROVISIONAL_ABOVE) {
        (false, _) => -PART_OF_STANDINGS,
        (true, true) => cautious,
        (true, false) => cautious + PART_OF_STANDINGS,
    }
}

pub fn after_idle(rating: Rating, days: u32) -> Rating {
    let growth = rating.volatility * SCALE * (f64::from(days) / DAYS_A_PERIOD).sqrt();
    Rating { deviation: rating.deviation.hypot(growth).min(NEWCOMER.deviation), ..rating }
}

/// The second race of a day between the same two counts a half, the third a third, and so on.
pub fn after_race(before: [Rating; 2], winner: Option<usize>, repeats: u32) -> [Rating; 2] {
    let outcome = winner.map_or(Outcomes::DRAW, |seat| [Outcomes::WIN, Outcomes::LOSS][seat]);
    let full: [Rating; 2] = glicko2(&before[0], &before[1], &outcome, &Glicko2Config::new()).into();
    let part = |from: f64, to: f64| from + (to - from) / f64::from(repeats + 1);
    [0, 1].map(|seat| Rating {
        rating: part(before[seat].rating, full[seat].rating),
        deviation: part(before[seat].deviation, full[seat].deviation).max(MIN_DEVIATION),
        volatility: part(before[seat].volatility, full[seat].volatility),
    })
}

pub fn shown(rating: f64, deviation: f64) -> protocol::Rating {
    protocol::Rating {
        points: rating.round() as i32,
        is_provisional: deviation > PROVISIONAL_ABOVE,
    }
}

/// The difference of the two figures that a player has seen.
pub fn shown_change(rating: f64, change: f64) -> i32 {
    (rating.round() - (rating - change).round()) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_counts_for_less() {
        let gain = |repeats| after_race([NEWCOMER; 2], Some(1), repeats)[1].rating - 1500.0;
        assert_eq!([0, 1, 3].map(|repeats| gain(repeats).round()), [162.0, 81.0, 41.0]);
        assert_eq!(after_race([NEWCOMER; 2], None, 0)[0].rating, 1500.0);
    }

    #[test]
    fn a_rating_is_provisional_at_first_and_after_years_away() {
        let is_provisional = |it: Rating| shown(it.rating, it.deviation).is_provisional;
        let after = |races| {
            (0..races).fold([NEWCOMER; 2], |pair, race| after_race(pair, Some(race % 2), 0))[0]
        };
        assert!(is_provisional(after(5)) && !is_provisional(after(30)));
        assert!(!is_provisional(after_idle(after(30), 30)));
        assert!(is_provisional(after_idle(after(30), 730)));
    }

    #[test]
    fn two_friends_who_race_five_times_an_evening_each_week_settle_within_a_season() {
        let mut pair = [NEWCOMER; 2];
        let settled_after = (1..52).find(|_| {
            pair = pair.map(|rating| after_idle(rating, 7));
            for (repeats, winner) in (0..).zip([0, 1, 0, 0, 1]) {
                pair = after_race(pair, Some(winner), repeats);
            }
            pair.iter().all(|it| !shown(it.rating, it.deviation).is_provisional)
        });
        assert!(settled_after.is_some_and(|weeks| weeks <= 10), "{settled_after:?}");
    }
}
