//! Whole-frame tests. They live inside the crate so that they can place cars where they like.

mod aids;
mod apart;
mod bots;
mod cars;
mod catch_up;
mod contact;
mod driving;
mod duels;
mod features;
mod properties;
mod racing;
mod track_files;

use crate::frame::ground;
use crate::*;

const IDLE: QuantizedInput = QuantizedInput::RESIGN.with_resign(false);
const THROTTLE: QuantizedInput = IDLE.with_throttle(true);
const EAST: Vec2 = Vec2::new(Fixed::ONE, Fixed::ZERO);

fn toml(text: &str) -> Track {
    Track::from_toml("test", text, Scale::default()).unwrap()
}

/// The start is on a straight of 3 km that runs east, with a road of this width.
fn straight(width: u32) -> Track {
    let points = "[[0, 0], [3000, 0], [3300, 0], [3300, 600], [-600, 600], [-600, 0], [-300, 0]]";
    toml(&format!("width = {width}\npoints = {points}"))
}

/// Each point is x, y, and the widths to the right and to the left, in millimetres.
fn along(points: &[[i64; 4]]) -> Result<Track, TrackError> {
    let point = |&[x, y, right, left]: &[i64; 4]| RoadPoint { x, y, left, right, line: 0 };
    Track::from_centre_line("Test", points.iter().map(point).collect(), Scale::default())
}

#[derive(Clone)]
struct Race {
    rules: RaceFrameRules,
    state: RaceState,
}

impl Race {
    fn on_grid(track: Track, options: RaceOptions) -> Self {
        let rules = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
        Self { state: rules.initial_state(), rules }
    }

    /// Just after the countdown, with weapons.
    fn started(track: Track, laps: u8) -> Self {
        let mut race =
            Self::on_grid(track, RaceOptions { laps, weapons: true, ..RaceOptions::default() });
        race.hold([IDLE; 2], race.state.countdown_frames());
        race
    }

    fn oval(laps: u8) -> Self {
        Self::started(Track::built_in("oval").unwrap(), laps)
    }

    fn under(mut self, version: u16) -> Self {
        (self.rules.version, self.state.rules_version) = (version, version.into());
        self
    }

    fn in_mode(mut self, mode: RaceMode) -> Self {
        self.rules.options.mode = mode;
        self
    }

    /// Every test also checks that each state is valid, and so that no car has left the track.
    fn step(&mut self, inputs: [QuantizedInput; 2]) {
        self.state = self.rules.advance_one_frame(&self.state, inputs);
        if let Err(error) = self.rules.validate_state(&self.state) {
            panic!("{error}: {:#?}", self.state);
        }
    }

    fn hold(&mut self, inputs: [QuantizedInput; 2], frames: u32) {
        (0..frames).for_each(|_| self.step(inputs));
    }

    fn car(&self, seat: usize) -> &Car {
        self.state.car(seat)
    }

    /// Puts a car `progress` gates from the line, facing forwards, with every checkpoint passed.
    fn place(&mut self, seat: usize, progress: i32, lane: Fixed, speed: i32) -> &mut Car {
        let (track, car) = (&self.rules.track, &mut self.state.cars[seat]);
        ground::park(car, track, progress, track.parking_spot(track.wrap(progress), lane));
        car.velocity = car.heading * speed;
        let is_passed = |&count: &u32| frame::laps::checkpoint_progress(track, count) <= progress;
        if !self.rules.is_duel() {
            car.timing.checkpoints = (1..).take_while(is_passed).count() as u32;
        }
        car
    }

    fn lap_gates(&self) -> i32 {
        self.rules.track.gate_count() as i32
    }
}

/// Seeded numbers that no library update can change, so that checksums can be pinned.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, low: i64, high: i64) -> i64 {
        self.0 = xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes());
        low + (self.0 % (high - low + 1) as u64) as i64
    }

    fn one_in(&mut self, odds: i64) -> bool {
        self.roll(1, odds) == 1
    }

    /// Any bit pattern that does not resign.
    fn input(&mut self) -> QuantizedInput {
        bytemuck::cast::<_, QuantizedInput>(self.roll(0, 0xffff) as u16).with_resign(false)
    }
}

#[track_caller]
fn assert_between(value: Fixed, low: i32, high: i32) {
    assert!(
        (Fixed::int(low)..=Fixed::int(high)).contains(&value),
        "{value} is not {low} to {high}"
    );
}
