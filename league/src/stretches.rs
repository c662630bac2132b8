//! Tells a lap that was copied from one that was driven, by its steering.
//!
//! A changed input moves the car for the rest of the lap, so a copy's positions say nothing. But its
//! steering is still the ghost's, and no two drivers turn the wheel on the same frames for long.
//! Other controls are left out: they can be pressed where they do nothing.

use serde::{Deserialize, Serialize};
use slipframe_netcode::racing::AuthorLap;
use slipframe_rollback::Replay;
use slipframe_rules::{FRAMES_PER_SECOND, RaceFrameRules, Track};

/// A stretch is so many positions of the wheel in a row, each with how long it was held. A straight
/// has none.
const POSITIONS_A_STRETCH: usize = 6;
/// Honest laps begin alike, so the first 5 s are in no sample.
const ALIKE_FRAMES: usize = 5 * FRAMES_PER_SECOND as usize;
const SAMPLE: usize = 24;
/// So many of a whole sample make a copy. Honest laps share up to five by chance.
const COPIED: usize = 7;
/// The same, of a sample however small.
const FEWEST_COPIED: usize = 5;

/// One lap's stretches, as hashes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stretches {
    /// To look for in other laps' samples. With fewer, added stretches could push the copied ones out.
    pub all: Vec<i64>,
    /// What is stored: the lowest, which are spread over the lap as if by chance.
    pub sample: Vec<i64>,
}

impl Stretches {
    /// Of each lap that the first seat finished.
    pub fn of_laps(replay: &Replay<RaceFrameRules>, lap_times_ms: &[u32]) -> Vec<Self> {
        let (rules, inputs) = (replay.game(), replay.inputs().iter());
        let mut inputs = inputs.skip(rules.initial_state().countdown_frames() as usize);
        let of_lap = |lap_ms: &u32| {
            let frames = u64::from(*lap_ms) * u64::from(FRAMES_PER_SECOND) / 1000;
            let steering = inputs.by_ref().take(frames as usize).map(|both| both[0].steer());
            Self::of(rules.track(), &steering.collect::<Vec<_>>())
        };
        lap_times_ms.iter().map(of_lap).collect()
    }

    fn of(track: &Track, steering: &[i8]) -> Self {
        let mut sample = sorted_hashes(track, steering.get(ALIKE_FRAMES..).unwrap_or_default());
        sample.truncate(SAMPLE);
        Self { all: sorted_hashes(track, steering), sample }
    }

    fn count_shared(&self, original: &Self) -> usize {
        original.sample.iter().filter(|hash| self.all.binary_search(hash).is_ok()).count()
    }

    fn is_copy_of(&self, original: &Self) -> bool {
        is_copy(self.count_shared(original), original.sample.len())
    }

    pub fn are_the_authors(&self, track: &Track) -> bool {
        AuthorLap::of(track)
            .is_some_and(|lap| self.is_copy_of(&Self::of_laps(&lap.replay, &[lap.lap_ms])[0]))
    }
}

fn sorted_hashes(track: &Track, steering: &[i8]) -> Vec<i64> {
    let position = |held: &[i8]| (i32::from(held[0]) << 24 | held.len() as i32).to_le_bytes();
    let positions: Vec<_> = steering.chunk_by(|one, next| one == next).map(position).collect();
    let hash = |stretch: &[[u8; 4]]| {
        let hash = blake3::hash(&[&track.hash().to_le_bytes(), stretch.as_flattened()].concat());
        i64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash is longer"))
    };
    let mut hashes: Vec<_> = positions.windows(POSITIONS_A_STRETCH).map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Whether a lap that has `shared` of another's sample is a copy of it.
pub fn is_copy(shared: usize, sample_size: usize) -> bool {
    shared >= FEWEST_COPIED.max((COPIED * sample_size).div_ceil(SAMPLE))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::StdRng};
    use slipframe_netcode::racing::time_trial::empty_seat;
    use slipframe_rules::{Aids, Assistant, Bot, BotLevel, CarChoice, QuantizedInput, RaceOptions};

    use super::*;
    use crate::tracks;

    const LEVELS: [BotLevel; 3] = [BotLevel::Easy, BotLevel::Medium, BotLevel::Hard];

    /// A bot's steering over one lap from the grid. With `keys`, it is a scripted driver who has only
    /// left and right, and moves them up to three frames late.
    fn drive(track: &Track, level: BotLevel, seed: u64, keys: bool) -> Vec<i8> {
        let options = RaceOptions { laps: 1, ..RaceOptions::default() };
        let rules = tracks::rules(track, options, [CarChoice::default(); 2]);
        let (mut bot, mut state) = (Bot::new(&rules, 0, level, seed), rules.initial_state());
        let (mut random, mut held, mut steering) = (StdRng::seed_from_u64(seed), 0, Vec::new());
        while !state.is_over() && state.frame() < 60 * 120 {
            let mut input = bot.drive(&state);
            if keys {
                if random.random_bool(0.5) || state.frame() % 6 == 3 {
                    held = input.steer().signum() * 7 * i8::from(input.steer().abs() > 2);
                }
                input = input.with_steer(held);
            }
            steering.extend((state.countdown_frames() == 0).then_some(input.steer()));
            state = rules.advance_one_frame(&state, [input, empty_seat(&state)]);
        }
        steering
    }

    /// `SLIPFRAME_DRIVERS` of each kind on each track, or else three.
    #[test]
    fn honest_laps_pass_although_they_begin_alike() {
        let drivers = std::env::var("SLIPFRAME_DRIVERS").map_or(3, |it| it.parse().unwrap());
        let (mut pairs, mut most, mut refused) = ([0; 2], [0; 2], [0; 2]);
        for (track, keys) in tracks::ALL.iter().flat_map(|track| [(track, false), (track, true)]) {
            let laps = (0..drivers).flat_map(|seed| LEVELS.map(|it| drive(track, it, seed, keys)));
            let laps: Vec<_> = laps.map(|steering| Stretches::of(track, &steering)).collect();
            for (at, lap) in laps.iter().enumerate() {
                assert!(!lap.are_the_authors(track), "{track:?}");
                for other in laps[..at].iter().chain(&laps[at + 1..]) {
                    let (kind, shared) = (usize::from(keys), lap.count_shared(other));
                    (pairs[kind], most[kind]) = (pairs[kind] + 1, most[kind].max(shared));
                    refused[kind] += u32::from(lap.is_copy_of(other));
                }
            }
        }
        println!(
            "bots, and drivers with keys: {pairs:?} pairs, {refused:?} refused, {most:?} shared at most"
        );
        assert_eq!(refused, [0; 2]);
    }

    #[test]
    fn laps_that_the_driving_aids_steer_are_not_copies_of_each_other() {
        let drivers = std::env::var("SLIPFRAME_DRIVERS").map_or(6, |it| it.parse().unwrap());
        let (mut most, mut refused) = (0, 0);
        for (track, key) in tracks::ALL.iter().flat_map(|track| [(track, 0), (track, 7)]) {
            let rules = tracks::rules(
                track,
                RaceOptions { laps: 1, ..RaceOptions::default() },
                Default::default(),
            );
            let lap = |seed| {
                let mut assistant =
                    Assistant::new(Aids { throttle: true, braking: true, steering: true }, seed);
                let (mut state, mut steering) = (rules.initial_state(), Vec::new());
                while !state.is_over() && state.frame() < 60 * 120 {
                    let input = assistant.assist(
                        &rules,
                        &state,
                        0,
                        QuantizedInput::default().with_steer(key),
                    );
                    steering.extend((state.countdown_frames() == 0).then_some(input.steer()));
                    state = rules.advance_one_frame(&state, [input, empty_seat(&state)]);
                }
                Stretches::of(track, &steering)
            };
            let laps: Vec<_> = (0..drivers).map(lap).collect();
            for (at, lap) in laps.iter().enumerate() {
                for other in &laps[..at] {
                    most = most.max(lap.count_shared(other));
                    refused += u32::from(lap.is_copy_of(other));
                }
            }
        }
        println!("{refused} refused, {most} shared at most");
        assert_eq!(refused, 0);
    }

    #[test]
    fn a_lap_with_a_few_inputs_changed_is_a_copy_wherever_they_are() {
        for (track, keys) in tracks::ALL.iter().flat_map(|track| [(track, false), (track, true)]) {
            let ghost = drive(track, BotLevel::Hard, 0, keys);
            let (original, last) = (Stretches::of(track, &ghost), ghost.len() - 1);
            for frames in [&[0][..], &[last / 2], &[last], &[last / 4, last / 2]] {
                let mut copy = ghost.clone();
                frames.iter().for_each(|at| copy[*at] = if ghost[*at] == 1 { 2 } else { 1 });
                let copy = Stretches::of(track, &[&[0][..], &copy].concat());
                assert!(copy.is_copy_of(&original), "{track:?} {frames:?}");
            }
            let wiggles = (0..3000).flat_map(|n| vec![n as i8 % 7; 1 + n * n % 11 % 3]);
            let padded: Vec<_> = ghost.iter().copied().chain(wiggles).collect();
            assert!(Stretches::of(track, &padded).is_copy_of(&original), "{track:?}");
        }
    }

    #[test]
    fn an_authors_lap_is_known_with_an_input_changed() {
        for track in tracks::ALL.iter() {
            let inputs = AuthorLap::of(track).unwrap().replay.inputs();
            let mut steering: Vec<_> = inputs[180..].iter().map(|both| both[0].steer()).collect();
            steering[500] = if steering[500] == 1 { 2 } else { 1 };
            assert!(Stretches::of(track, &steering).are_the_authors(track), "{track:?}");
        }
    }
}
