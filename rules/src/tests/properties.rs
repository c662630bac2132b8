//! What holds for any inputs on any track. Run them with `--release` too.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

/// A few points anywhere: spikes, slivers, crossings and lopsided widths.
fn scribble(dice: &mut Dice) -> Vec<[i64; 4]> {
    let size = dice.roll(30_000, 200_000);
    let widest = dice.roll(5_000, 30_000);
    let point = |dice: &mut Dice| {
        let right = dice.roll(0, widest);
        [
            dice.roll(-size, size),
            dice.roll(-size, size),
            right,
            dice.roll((5_000 - right).max(0), widest),
        ]
    };
    (0..dice.roll(4, 9)).map(|_| point(dice)).collect()
}

fn any_outline(dice: &mut Dice) -> (Vec<[i64; 4]>, Track) {
    loop {
        let points = scribble(dice);
        if let Ok(track) = along(&points) {
            return (points, track);
        }
    }
}

/// A loop strewn with every kind of feature, and its mirror image.
fn strewn(dice: &mut Dice) -> [Track; 2] {
    loop {
        let (width, size) = (dice.roll(8, 20), dice.roll(30, 60));
        let spots = [(); 16].map(|()| [dice.roll(25, size * 4), dice.roll(-5, 5), dice.roll(1, 3)]);
        let mirrors = [1, -1].map(|side| {
            let list = |from: usize, to: usize, entry: &dyn Fn([i64; 3]) -> String| {
                let entries =
                    spots[from..to].iter().map(|&[at, aside, size]| entry([at, aside, size]));
                entries.collect::<Vec<_>>().join(", ")
            };
            let patch = |[at, aside, size]: [i64; 3]| {
                format!("[{at}, {}, {}, {}]", at + size * 15, aside * side, (aside + 6) * side)
            };
            let (dirt, ice) = (list(0, 3, &patch), list(3, 6, &patch));
            let pads = list(6, 9, &|[at, aside, _]| format!("[{at}, {}]", aside * side));
            let obstacles =
                list(9, 16, &|[at, aside, size]| format!("[{at}, {}, {size}]", aside * side));
            let north = size * side;
            let text = format!(
                "width = {width}\npoints = [[0, 0], [{size}, {north}], [0, {}], [-{size}, {north}]]
                dirt = [{dirt}]\nice = [{ice}]\nboost_pads = [{pads}]\nobstacles = [{obstacles}]",
                2 * north
            );
            Track::from_toml("strewn", &text, Scale::default())
        });
        if let [Ok(track), Ok(mirror)] = mirrors {
            return [track, mirror];
        }
    }
}

fn any_cars(dice: &mut Dice) -> [CarChoice; 2] {
    [0, 1].map(|colour| CarChoice::new(CarModel::ALL[dice.roll(0, 3) as usize], colour))
}

fn any_mode(dice: &mut Dice) -> RaceMode {
    RaceMode::ALL[dice.roll(0, 2) as usize]
}

fn started_in(track: Track, cars: [CarChoice; 2], mode: RaceMode) -> Race {
    let race = Race::started(track, 2).in_mode(mode);
    Race { rules: race.rules.with_cars(cars), ..race }
}

/// Mostly full throttle with wild steering, now and then any bits at all, or a ram.
fn next_inputs(
    dice: &mut Dice,
    race: &Race,
    held: &mut [QuantizedInput; 2],
) -> [QuantizedInput; 2] {
    for (seat, input) in held.iter_mut().enumerate() {
        let (car, other) = (race.car(seat), race.car(1 - seat));
        if dice.one_in(12) {
            let road = race.rules.track.gate(car.place.gate).forward();
            let towards = |aim: Vec2| THROTTLE.with_steer(aim.cross(car.heading).times(15) as i8);
            *input = match dice.roll(0, 19) {
                0 => dice.input(),
                1..=3 => dice.input().with_respawn(false),
                4..=6 => THROTTLE.with_steer(dice.roll(-7, 7) as i8).with_boost(true),
                7..=11 => towards((other.position - car.position).direction()).with_fire(true),
                _ => towards(road),
            };
        }
    }
    *held
}

fn brawl(
    dice: &mut Dice,
    track: Track,
    frames: u32,
    check: impl FnMut(&Race, [QuantizedInput; 2]),
) -> Race {
    brawl_in(Race::started(track, 1).in_mode(any_mode(dice)), dice, frames, check)
}

fn brawl_in(
    mut race: Race,
    dice: &mut Dice,
    frames: u32,
    mut check: impl FnMut(&Race, [QuantizedInput; 2]),
) -> Race {
    let mut held = [THROTTLE; 2];
    for _ in 0..frames {
        let inputs = next_inputs(dice, &race, &mut held);
        check(&race, inputs);
        race.step(inputs);
    }
    race
}

fn swapped(mut state: RaceState) -> RaceState {
    state.cars.reverse();
    state.first = state.first >> 1 | (state.first & 1) << 1;
    state.duel.points.reverse();
    state.duel.taker = state.duel.taker >> 1 | (state.duel.taker & 1) << 1;
    state
}

fn mirrored(mut state: RaceState) -> RaceState {
    state.duel.takers_side = -state.duel.takers_side;
    for car in &mut state.cars {
        let Shot { position, velocity, .. } = &mut car.weapon.shot;
        let vectors = [
            &mut car.position,
            &mut car.velocity,
            &mut car.heading,
            &mut car.events.impact_position,
            position,
            velocity,
        ];
        for vector in vectors {
            vector.y = -vector.y;
        }
        (car.spin, car.steering) = (-car.spin, -car.steering);
    }
    state
}

/// How deep a car is in the barriers as they are drawn, by brute force over the gates around it.
fn depth_in_barriers(track: &Track, car: &Car) -> Fixed {
    let mut nearest = Car::RADIUS;
    for side in Side::BOTH {
        for progress in car.place.progress - 8..car.place.progress + 8 {
            let [from, to] =
                [0, 1].map(|step| track.gate(track.wrap(progress + step)).barrier(side));
            let (along, length) = ((to - from).direction(), (to - from).length());
            for end in -2..=2 {
                let offset = car.position + car.heading * (Car::HALF_AXIS * end / 2) - from;
                nearest = nearest
                    .min((offset - along * offset.dot(along).clamp(Fixed::ZERO, length)).length());
            }
        }
    }
    Car::RADIUS - nearest
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn swapping_the_seats_swaps_the_next_state(seed: u64) {
        let dice = &mut Dice(seed);
        let track = any_outline(dice).1;
        brawl(dice, track, 1500, |race, [one, other]| {
            let next = race.rules.advance_one_frame(&race.state, [one, other]);
            assert_eq!(race.rules.advance_one_frame(&swapped(race.state), [other, one]), swapped(next));
        });
    }

    #[test]
    fn a_mirrored_race_on_a_mirrored_track_stays_mirrored(seed: u64) {
        let dice = &mut Dice(seed);
        let (points, track) = any_outline(dice);
        let flipped: Vec<_> = points.iter().map(|&[x, y, right, left]| [x, -y, left, right]).collect();
        let mode = any_mode(dice);
        let mut mirror = Race::started(along(&flipped).unwrap(), 1).in_mode(mode);
        mirror.state = swapped(mirror.state);
        brawl_in(Race::started(track, 1).in_mode(mode), dice, 1500, |race, inputs| {
            assert_eq!(mirror.state, mirrored(race.state));
            mirror.step(inputs.map(|input| input.with_steer(-input.steer())));
        });
    }

    #[test]
    fn any_cars_among_features_keep_both_symmetries_and_stay_out_of_obstacles(seed: u64) {
        let dice = &mut Dice(seed);
        let ([track, flipped], [one, other], mode) = (strewn(dice), any_cars(dice), any_mode(dice));
        let exchanged = started_in(track.clone(), [other, one], mode).rules;
        let mut mirror = started_in(flipped, [one, other], mode);
        mirror.state = swapped(mirror.state);
        brawl_in(started_in(track, [one, other], mode), dice, 1500, |race, inputs| {
            let next = race.rules.advance_one_frame(&race.state, inputs);
            assert_eq!(exchanged.advance_one_frame(&swapped(race.state), [inputs[1], inputs[0]]), swapped(next));
            assert_eq!(mirror.state, mirrored(race.state));
            mirror.step(inputs.map(|input| input.with_steer(-input.steer())));
            for (car, obstacle) in next.cars.iter().flat_map(|car| race.rules.track.obstacles().iter().map(move |it| (car, it))) {
                assert!((car.position - obstacle.centre).length() > obstacle.radius - Car::RADIUS, "at frame {}", next.frame);
            }
        });
    }

    #[test]
    fn no_car_sinks_into_a_barrier_or_the_other_car(seed: u64) {
        let dice = &mut Dice(seed);
        let track = any_outline(dice).1;
        brawl(dice, track, 1000, |race, _| {
            let [one, other] = &race.state.cars;
            for car in [one, other] {
                let depth = depth_in_barriers(&race.rules.track, car);
                assert!(depth < Fixed::lit("0.3"), "{depth} m deep at frame {}", race.state.frame);
            }
            let can_touch = !race.state.is_apart() && !one.is_ghost() && !other.is_ghost() && race.rules.track.is_same_stretch(one.place.gate, other.place.gate);
            assert!(!can_touch || !one.position.is_within(Fixed::lit("1.6"), other.position));
        });
    }

    #[test]
    fn no_tuning_in_range_overflows(seed: u64) {
        let dice = &mut Dice(seed);
        let tuning = Tuning::extreme(|| dice.one_in(2));
        let track = if dice.one_in(2) { any_outline(dice).1 } else { strewn(dice)[0].clone() };
        let mut race = Race::started(track, 2).in_mode(any_mode(dice));
        race.rules.tuning = postcard::from_bytes(&postcard::to_stdvec(&tuning).unwrap()).unwrap();
        race.rules = race.rules.with_cars(any_cars(dice));
        race.state.time_limit_frames = tuning.time_limit_frames;
        let (mut bot, mut held) = (Bot::new(&race.rules, 0, BotLevel::Hard, seed), [THROTTLE; 2]);
        for _ in 0..1500 {
            let inputs = [bot.drive(&race.state), next_inputs(dice, &race, &mut held)[1]];
            race.step(inputs);
        }
    }

    #[test]
    fn a_damaged_state_is_refused_or_safe(seed: u64) {
        let dice = &mut Dice(seed);
        let track = any_outline(dice).1;
        let Race { rules, state } = brawl(dice, track, 200, |_, _| {});
        let mut bot = Bot::new(&rules, 0, BotLevel::Hard, seed);
        let mut accepted = 0;
        for _ in 0..400 {
            let mut state = state;
            for _ in 0..dice.roll(1, 4) {
                let words: &mut [u32] = bytemuck::cast_slice_mut(bytemuck::bytes_of_mut(&mut state));
                let word = &mut words[dice.roll(0, words.len() as i64 - 1) as usize];
                let flipped = *word ^ (dice.roll(1, 255) as u32) << (8 * dice.roll(0, 3));
                *word = [flipped, flipped, flipped, 0, u32::MAX, 1 << 31, u32::MAX >> 1][dice.roll(0, 6) as usize];
            }
            if rules.validate_state(&state).is_ok() {
                accepted += 1;
                let inputs = [bot.drive(&state), dice.input()];
                for _ in 0..30 {
                    state = rules.advance_one_frame(&state, inputs);
                    std::hint::black_box((state.gap_ms(), state.position(0), state.respawns(), state.jumps(0)));
                }
            }
        }
        prop_assert!((40..360).contains(&accepted), "{accepted} of 400 were accepted");
    }

    #[test]
    fn damaged_stored_rules_are_refused_or_safe(seed: u64) {
        let dice = &mut Dice(seed);
        let track = if dice.one_in(2) { any_outline(dice).1 } else { strewn(dice)[0].clone() };
        let rules = started_in(track, any_cars(dice), any_mode(dice)).rules;
        let bytes = postcard::to_stdvec(&rules).unwrap();
        let copy: RaceFrameRules = postcard::from_bytes(&bytes).unwrap();
        prop_assert_eq!((copy.track.hash(), copy.initial_state()), (rules.track.hash(), rules.initial_state()));
        for _ in 0..12 {
            let mut bytes = bytes.clone();
            let index = dice.roll(0, bytes.len() as i64 - 1) as usize;
            bytes[index] = dice.roll(0, 255) as u8;
            if let Ok(rules) = postcard::from_bytes::<RaceFrameRules>(&bytes) {
                let mut race = Race { state: rules.initial_state(), rules };
                race.hold([THROTTLE, dice.input()], 300);
            }
        }
    }
}

/// Debug and release builds, on every platform, must all get this. If it has to change, so has
/// `RULES_VERSION`.
#[test]
fn brawls_on_scribbled_tracks_end_in_the_pinned_checksum() {
    let plain = [1, 2, 3].map(|version| checksum_of_brawls(version, RaceMode::Race));
    assert_eq!(plain, [0xb581_27df_6bec_bf71, 0x0c66_8762_6fb2_c326, 0x0c66_8762_6fb2_c326]);
    let others = [RaceMode::CatchUp, RaceMode::Duel].map(|mode| checksum_of_brawls(3, mode));
    assert_eq!(others, [0x8dcb_681f_3df4_8a9b, 0x497a_2d20_2e52_1b4a]);
}

fn checksum_of_brawls(version: u16, mode: RaceMode) -> u64 {
    let dice = &mut Dice(1);
    let (mut checksum, mut contacts, mut hits, mut respawns) = (0_u64, 0, 0, 0);
    for _ in 0..20 {
        let race = Race::started(any_outline(dice).1, 1).under(version).in_mode(mode);
        let state = brawl_in(race, dice, 2000, |_, _| {}).state;
        checksum = checksum.rotate_left(1) ^ state.checksum();
        contacts += state.contacts();
        hits += state.car(0).events().hits;
        respawns += state.respawns();
    }
    assert!(contacts > 50 && hits > 5 && respawns > 20, "too tame: {contacts} {hits} {respawns}");
    checksum
}

#[test]
fn every_byte_of_the_state_shows_in_a_named_field() {
    let state = Race::oval(1).state;
    let json = serde_json::to_value(state).unwrap();
    assert_eq!(json["cars"][1]["velocity"]["x"], "0");
    for index in 0..size_of::<RaceState>() {
        let mut changed = state;
        // The first byte is the rules' version, and 2 and 3 hash a plain race alike.
        bytemuck::bytes_of_mut(&mut changed)[index] ^= if index == 0 { 4 } else { 1 };
        assert_ne!(serde_json::to_value(changed).unwrap(), json, "byte {index}");
        assert_ne!(changed.checksum(), state.checksum());
    }
}

#[test]
fn stored_rules_out_of_range_are_refused_by_name() {
    let stored = serde_json::to_value(Race::oval(1).rules).unwrap();
    let load = |pointer: &str, value: serde_json::Value| {
        let mut stored = stored.clone();
        *stored.pointer_mut(pointer).unwrap() = value;
        serde_json::from_value::<RaceFrameRules>(stored).map_err(|error| error.to_string())
    };
    assert!(load("/V3/0/laps", 0.into()).unwrap_err().contains("1 to 99 laps"));
    assert!(load("/V3/1/grip", "101".into()).unwrap_err().contains("grip is 101"));
    assert!(!load("/V3/1/grip", "26".into()).unwrap().has_standard_tuning());
    assert!(load("/V3/1/grip", "25".into()).unwrap().has_standard_tuning());
}
