//! What stays the same through a race: track, tuning, options and cars.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message, shown_as_message};

use crate::RULES_VERSION;
use crate::duel::Duel;
use crate::mode::RaceMode;
use crate::model::{CarChoice, Vehicle};
use crate::state::RaceState;
use crate::track::Track;
use crate::tuning::Tuning;

/// The most laps that a race can have.
pub const MAX_LAPS: u8 = 99;

/// What the host chooses, besides the track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RaceOptions {
    /// From 1 to [`MAX_LAPS`]. A duel ignores it.
    pub laps: u8,
    /// Whether the cars can shoot.
    pub weapons: bool,
    /// Seat 0 starts on the left, unless this is set. A rematch flips it.
    pub swap_grid: bool,
    /// A race, one with catch-up, or a duel.
    #[serde(default)]
    pub mode: RaceMode,
}

impl Default for RaceOptions {
    fn default() -> Self {
        Self { laps: 3, weapons: false, swap_grid: false, mode: RaceMode::Race }
    }
}

/// Why options or a state were refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RulesError {
    /// The lap count is out of range.
    Laps(u8),
    /// No race under these rules could be in this state.
    State(&'static str),
}

impl RulesError {
    /// In lower case, with no full stop.
    pub fn message(&self) -> Message {
        match self {
            Self::Laps(laps) => message!(
                "rules-bad-laps",
                "a race has 1 to {most} laps, not {laps}",
                most = MAX_LAPS,
                laps
            ),
            Self::State(part) => message!(
                "rules-impossible-state",
                "the race state has an impossible {part}",
                part = Message::quoting(part)
            ),
        }
    }
}

shown_as_message!(RulesError);

impl std::error::Error for RulesError {}

/// The rules of one race. Cloning is cheap, and deserialising validates everything.
#[derive(Clone, Debug)]
pub struct RaceFrameRules {
    /// What a later version adds must do nothing in a race of an earlier one.
    pub(crate) version: u16,
    pub(crate) track: Track,
    pub(crate) tuning: Tuning,
    pub(crate) options: RaceOptions,
    pub(crate) vehicles: Arc<[Vehicle; 2]>,
}

fn vehicles(mut cars: [CarChoice; 2], tuning: &Tuning) -> Arc<[Vehicle; 2]> {
    cars = cars.map(|car| CarChoice::new(car.model, car.colour));
    cars[1] = cars[1].beside(cars[0].colour);
    Arc::new(cars.map(|car| Vehicle::new(car, car.model.chassis(), tuning)))
}

impl RaceFrameRules {
    /// Checks the options. A track and a tuning are valid by construction.
    pub fn new(track: Track, tuning: Tuning, options: RaceOptions) -> Result<Self, RulesError> {
        if !(1..=MAX_LAPS).contains(&options.laps) {
            return Err(RulesError::Laps(options.laps));
        }
        let vehicles = vehicles(Default::default(), &tuning);
        Ok(Self { version: RULES_VERSION, track, tuning, options, vehicles })
    }

    /// The same race in these cars, by seat. Rules 1 have only the first car, and stay as they are.
    ///
    /// Online, each player's own choice counts instead: see [`CarChoice::to_bytes`].
    #[must_use]
    pub fn with_cars(mut self, cars: [CarChoice; 2]) -> Self {
        if self.version >= 2 {
            self.vehicles = vehicles(cars, &self.tuning);
        }
        self
    }

    /// The cars, by seat. Their colours always differ.
    pub fn cars(&self) -> [CarChoice; 2] {
        self.vehicles.each_ref().map(|vehicle| vehicle.choice)
    }

    /// The version of the rules: [`RULES_VERSION`], unless the race comes from an older replay.
    pub fn version(&self) -> u16 {
        self.version
    }

    /// The track.
    pub fn track(&self) -> &Track {
        &self.track
    }

    /// The tuning.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The options.
    pub fn options(&self) -> RaceOptions {
        self.options
    }

    /// Whether the tuning is [`Tuning::standard`] and the cars are as they ship, so that times can
    /// be compared.
    pub fn has_standard_tuning(&self) -> bool {
        let is_standard = |vehicle: &Vehicle| vehicle.chassis == vehicle.choice.model.chassis();
        self.tuning == Tuning::standard() && self.vehicles.iter().all(is_standard)
    }

    /// Whether times from this race compare with those of others, and so can be records.
    pub fn sets_records(&self) -> bool {
        self.options.mode == RaceMode::Race && self.has_standard_tuning()
    }

    /// Whether the mode is [`RaceMode::Duel`].
    pub fn is_duel(&self) -> bool {
        self.options.mode == RaceMode::Duel
    }

    /// The score and the clock, if this is a duel.
    pub fn duel(&self, state: &RaceState) -> Option<Duel> {
        self.is_duel().then_some(state.duel)
    }

    /// How far seat 0 is ahead of seat 1, along the road's middle. It is negative when it is behind.
    pub fn lead_mm(&self, state: &RaceState) -> i64 {
        (state.covered(0) - state.covered(1)) * self.track.gate_mm() / 1000
    }

    /// Rules 1 had the mark's bit to spare, and their replays may have it set.
    pub(crate) fn has_apart_mark(&self) -> bool {
        self.version >= 2
    }
}
