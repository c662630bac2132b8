//! Who races whom: players of a like rating on good links, and less so the longer they wait.

use std::time::{Duration, Instant};

use slipframe_netcode::league::protocol::RivalTag;
use slipframe_rollback::RoomCode;

use crate::rating::Rating;

/// The gap between two ratings that is allowed at once, beyond their mean deviation...
const GAP_POINTS: f64 = 50.0;
/// ...and what each second of waiting adds.
const GAP_POINTS_A_SECOND: f64 = 20.0;
/// The same for the two round trips to the league, added together.
const TRIPS_MS: f64 = 150.0;
const TRIPS_MS_A_SECOND: f64 = 30.0;
/// Rivals are sought among so many on each side in rating, which bounds the work.
const NEIGHBOURS: usize = 16;

#[derive(Clone, Copy)]
pub struct Seeker {
    pub rating: Rating,
    pub round_trip: Duration,
    pub since: Instant,
    /// Two who share it have just been matched.
    pub last_match: Option<u64>,
}

/// How poor a pair they make, or `None` if neither has waited long enough to accept it.
fn mismatch(now: Instant, one: &Seeker, other: &Seeker) -> Option<f64> {
    let waited_s = (now - one.since.min(other.since)).as_secs_f64();
    let gap = (one.rating.rating - other.rating.rating).abs();
    let doubt = (one.rating.deviation + other.rating.deviation) / 2.0;
    let trips_ms = (one.round_trip + other.round_trip).as_secs_f64() * 1000.0;
    let is_allowed = (one.last_match.is_none() || one.last_match != other.last_match)
        && gap <= GAP_POINTS + doubt + GAP_POINTS_A_SECOND * waited_s
        && trips_ms <= TRIPS_MS + TRIPS_MS_A_SECOND * waited_s;
    is_allowed.then_some(gap + trips_ms)
}

/// Pairs of indices. Whoever has waited longest chooses first.
pub fn pair(now: Instant, seekers: &[Seeker]) -> Vec<[usize; 2]> {
    let mut by_rating: Vec<_> = (0..seekers.len()).collect();
    by_rating.sort_by(|one, other| {
        seekers[*one].rating.rating.total_cmp(&seekers[*other].rating.rating)
    });
    let mut by_wait: Vec<_> = by_rating.iter().copied().enumerate().collect();
    by_wait.sort_by_key(|(_, index)| seekers[*index].since);

    let (mut is_free, mut pairs) = (vec![true; seekers.len()], Vec::new());
    for (place, own) in by_wait {
        let near =
            &by_rating[place.saturating_sub(NEIGHBOURS)..seekers.len().min(place + NEIGHBOURS + 1)];
        let best = (near.iter().filter(|other| **other != own && is_free[own] && is_free[**other]))
            .filter_map(|other| Some((mismatch(now, &seekers[own], &seekers[*other])?, *other)))
            .min_by(|one, other| one.0.total_cmp(&other.0));
        if let Some((_, other)) = best {
            (is_free[own], is_free[other]) = (false, false);
            pairs.push([own, other]);
        }
    }
    pairs
}

/// Stands for one player at one code, and tells the rival nothing of who they are.
pub fn rival_tag(code: &RoomCode, key: &str) -> RivalTag {
    let hash = blake3::hash(format!("{code} {key}").as_bytes());
    *hash.as_bytes().first_chunk().expect("a hash is longer")
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::{Rng, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::rating::{NEWCOMER, after_race};

    fn seeker(since: Instant, rating: f64, rtt_ms: u64) -> Seeker {
        let rating = Rating { rating, deviation: 60.0, ..NEWCOMER };
        Seeker { rating, round_trip: Duration::from_millis(rtt_ms), since, last_match: None }
    }

    #[test]
    fn the_nearest_rating_on_the_better_link_is_chosen() {
        let now = Instant::now();
        let first = seeker(now - Duration::from_secs(1), 1500.0, 20);
        let others = [(1590.0, 20), (1510.0, 120), (1520.0, 20)].map(|it| seeker(now, it.0, it.1));
        assert_eq!(pair(now, &[&[first], &others[..]].concat())[0], [0, 3]);
    }

    #[test]
    fn the_search_widens_with_the_wait() {
        let start = Instant::now();
        for (rating, rtt_ms) in [(1900.0, 20), (1500.0, 380)] {
            let seekers = [seeker(start, 1500.0, 20), seeker(start, rating, rtt_ms)];
            let pairs = |seconds| pair(start + Duration::from_secs(seconds), &seekers).len();
            assert_eq!([0, 5, 20].map(pairs), [0, 0, 1]);
        }
    }

    fn ranks(values: &[f64]) -> Vec<f64> {
        values.iter().map(|own| values.iter().filter(|other| *other < own).count() as f64).collect()
    }

    /// Spearman's, after a season in which a few of the 200 are in the queue at any time.
    fn season(seed: u64) -> f64 {
        const PLAYERS: usize = 200;
        const RACES: u32 = 30;
        let mut random = StdRng::seed_from_u64(seed);
        // Twelve uniform numbers add up to a nearly normal one, with a deviation of 1.
        let mut normal = || (0..12).map(|_| random.random::<f64>() - 0.5).sum::<f64>();
        let truths: Vec<f64> = (0..PLAYERS).map(|_| 1500.0 + 300.0 * normal()).collect();
        let (mut ratings, mut raced) = (vec![NEWCOMER; PLAYERS], vec![0; PLAYERS]);
        let (mut now, mut queue) = (Instant::now(), Vec::<(usize, Seeker)>::new());
        // The whole season counts as one day, which is the worst for repeats.
        let mut meetings = HashMap::new();
        while raced.iter().filter(|races| **races < RACES).count() > 1 {
            now += Duration::from_millis(500);
            let player = random.random_range(0..PLAYERS);
            if raced[player] < RACES && queue.iter().all(|(waiting, _)| *waiting != player) {
                let round_trip = Duration::from_millis(random.random_range(10..150));
                queue.push((
                    player,
                    Seeker { rating: ratings[player], round_trip, since: now, last_match: None },
                ));
            }
            let seekers: Vec<_> = queue.iter().map(|(_, seeker)| *seeker).collect();
            let pairs: Vec<_> =
                pair(now, &seekers).iter().map(|pair| pair.map(|at| queue[at].0)).collect();
            for [one, other] in pairs {
                let chance = 1.0 / (1.0 + 10f64.powf((truths[one] - truths[other]) / 400.0));
                let winner = usize::from(random.random_bool(chance));
                let repeats = meetings.entry((one.min(other), one.max(other))).or_insert(0);
                [ratings[one], ratings[other]] =
                    after_race([ratings[one], ratings[other]], Some(winner), *repeats);
                (*repeats, raced[one], raced[other]) =
                    (*repeats + 1, raced[one] + 1, raced[other] + 1);
                queue.retain(|(waiting, _)| ![one, other].contains(waiting));
            }
        }
        let found = ranks(&ratings.iter().map(|it| it.rating).collect::<Vec<_>>());
        let squares: f64 = ranks(&truths).iter().zip(found).map(|(a, b)| (a - b).powi(2)).sum();
        1.0 - 6.0 * squares / (PLAYERS * (PLAYERS * PLAYERS - 1)) as f64
    }

    #[test]
    fn thirty_races_each_put_a_league_in_order() {
        let correlations: Vec<_> = (0..10).map(season).collect();
        println!("rank correlations: {correlations:.3?}");
        assert!(correlations.iter().all(|correlation| *correlation >= 0.9));
    }
}
