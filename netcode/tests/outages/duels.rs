//! No point is shown and then taken back. `SLIPFRAME_SEEDS=1000` runs more duels than the quick sample.

use crate::bot_race::BotRace;
use slipframe_rollback::MAX_ROLLBACK;
use slipframe_rules::{Duel, RaceMode, RaceOptions, RaceState, Track};

const QUICK_SAMPLE: u64 = 3;

struct WatchedDuel {
    race: BotRace,
    /// The score that each seat last saw. A point is on it from its regrouping.
    seen: [[u32; 2]; 2],
    taken_back: u32,
}

impl WatchedDuel {
    fn new(seed: u64, link: (u32, f32)) -> Self {
        let track = Track::built_in_names().nth(seed as usize % 24).unwrap();
        let options = RaceOptions { mode: RaceMode::Duel, ..RaceOptions::default() };
        let race = BotRace::with_options(track, options, seed, link, 2);
        Self { race, seen: [[0; 2]; 2], taken_back: 0 }
    }

    fn duel(&self, seat: usize) -> Option<Duel> {
        self.race.peers[seat].current_match().and_then(|view| view.game.duel(&view.state))
    }

    fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            self.race.tick();
            for seat in 0..2 {
                let end = self.race.results[seat].as_ref();
                let last = || end.and_then(|it| it.replay.game().duel(&it.state));
                let Some(points) = self.duel(seat).or_else(last).map(|it| it.points()) else {
                    continue;
                };
                let before = std::mem::replace(&mut self.seen[seat], points);
                self.taken_back += u32::from(points[0] < before[0] || points[1] < before[1]);
            }
        }
    }

    fn finish(&mut self) -> RaceState {
        self.run_until(|it| it.race.results.iter().all(Option::is_some));
        let [host, guest] = self.race.results.each_ref().map(|it| it.as_ref().unwrap());
        assert!(host.state == guest.state && host.verified && !host.state.is_forfeit());
        assert!(host.outcome.winner().is_some());
        host.state
    }
}

#[test]
fn at_300_ms_and_10_percent_loss_no_point_is_taken_back() {
    const { assert!(Duel::WIND_UP_FRAMES > MAX_ROLLBACK as u16) };
    let seeds = std::env::var("SLIPFRAME_SEEDS").map_or(QUICK_SAMPLE, |n| n.parse().unwrap());
    let (mut points, mut taken_back) = (0, 0);
    for seed in 0..seeds {
        let mut duel = WatchedDuel::new(seed, (300, 10.0));
        duel.finish();
        points += duel.seen[0].iter().sum::<u32>();
        taken_back += duel.taken_back;
    }
    println!("{seeds} duels: {taken_back} of {points} points were taken back");
    assert!(points > 0 && taken_back == 0);
}

#[test]
fn an_outage_in_a_points_wind_up_only_puts_it_off() {
    for senders in [[true, true], [true, false], [false, true]] {
        let mut duel = WatchedDuel::new(0, (100, 0.0));
        duel.run_until(|it| {
            it.race.confirmed[0].len() > 1 && it.duel(0).unwrap().taker().is_some()
        });
        let frame = |duel: &WatchedDuel| duel.race.seen_by(0).unwrap().frame();
        let begun_at = frame(&duel);
        duel.run_until(|it| frame(it) > begun_at + 15);
        let taker = duel.duel(0).unwrap().taker().unwrap();
        duel.race.cut(senders);
        duel.run_until(|it| frame(it) > begun_at + 300);
        assert_eq!(duel.seen, [[0; 2]; 2]);
        duel.race.cut([false; 2]);
        duel.run_until(|it| frame(it) > begun_at + 600);
        assert_eq!((duel.seen.map(|points| points[taker]), duel.taken_back), ([1; 2], 0));
    }
}
