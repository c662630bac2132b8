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

/// Cuts the link so many frames into the first point's wind-up, for five seconds.
fn times_taken_back_by_outage(senders: [bool; 2], after_frames: u32) -> u32 {
    let mut duel = WatchedDuel::new(0, (100, 0.0));
    duel.run_until(|it| it.race.confirmed[0].last().is_some_and(|state| has_point(it, state)));
    let (begun_at, frame) = (duel.race.confirmed[0].len() as u32, |it: &WatchedDuel| {
        it.race.seen_by(0).unwrap().frame()
    });
    duel.run_until(|it| frame(it) >= begun_at + after_frames);
    duel.race.cut(senders);
    duel.run_until(|it| frame(it) > begun_at + after_frames + 300);
    duel.race.cut([false; 2]);
    duel.run_until(|it| it.seen[0] != [0; 2] && frame(it) > begun_at + after_frames + 400);
    duel.race.run_for(std::time::Duration::from_secs(1));
    let counted = duel.race.confirmed[1]
        .iter()
        .find(|state| state.jumps(0) != state.car(0).events().respawns);
    assert!(counted.is_some(), "the point was lost");
    duel.taken_back
}

fn has_point(duel: &WatchedDuel, state: &RaceState) -> bool {
    let view = duel.race.peers[0].current_match();
    view.is_some_and(|view| view.game.duel(state).unwrap().taker().is_some())
}

/// No rule can close the gap: if the other player's first mark is still on its way, or lost, a peer
/// cannot know on which side of the regrouping it falls.
#[test]
fn no_outage_cancels_a_point_and_only_one_that_begins_within_a_few_frames_shows_it_early() {
    for senders in [[true, true], [true, false], [false, true]] {
        let offsets = (5..100).step_by(2);
        let early =
            Vec::from_iter(offsets.filter(|it| times_taken_back_by_outage(senders, *it) > 0));
        assert!(early.len() <= 3, "{senders:?}: {early:?}");
    }
}
