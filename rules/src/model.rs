//! The cars that a player can pick, and how each differs from the first.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::math::Fixed;
use crate::text::quote;
use crate::tuning::Tuning;

/// A kind of car. All have the same size, and differ in how they drive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CarModel {
    /// Earns boost fastest in a drift. Rules 1 have no other car.
    #[default]
    Coupe,
    /// Light, with the most grip and the lowest top speed. Poor on dirt and ice.
    Formula,
    /// The highest top speed, and the least grip.
    Speedster,
    /// Heavy, so it wins a shove. At home on dirt and ice.
    Truck,
}

impl CarModel {
    /// Every model, in the order of their numbers in a lobby.
    pub const ALL: &[Self] = &[Self::Coupe, Self::Formula, Self::Speedster, Self::Truck];

    pub(crate) fn chassis(self) -> Chassis {
        let coupe = Chassis {
            engine: 100,
            top_speed: 100,
            brake: 100,
            grip: 100,
            agility: 100,
            drift_charge: 100,
            weight: 100,
            dirt_grip: 68,
            dirt_drag: 10,
            ice_grip: 42,
            pad_thrust: 55,
        };
        match self {
            Self::Coupe => coupe,
            Self::Formula => Chassis {
                engine: 108,
                top_speed: 91,
                brake: 115,
                grip: 120,
                agility: 125,
                drift_charge: 55,
                weight: 70,
                dirt_grip: 54,
                dirt_drag: 16,
                ice_grip: 34,
                ..coupe
            },
            Self::Speedster => Chassis {
                engine: 110,
                top_speed: 118,
                brake: 92,
                grip: 88,
                agility: 90,
                drift_charge: 70,
                weight: 115,
                dirt_grip: 66,
                dirt_drag: 12,
                ice_grip: 42,
                ..coupe
            },
            Self::Truck => Chassis {
                engine: 110,
                top_speed: 96,
                brake: 96,
                grip: 94,
                agility: 80,
                drift_charge: 85,
                weight: 190,
                dirt_grip: 88,
                dirt_drag: 2,
                ice_grip: 56,
                ..coupe
            },
        }
    }
}

impl fmt::Display for CarModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Coupe => "coupe",
            Self::Formula => "formula",
            Self::Speedster => "speedster",
            Self::Truck => "truck",
        })
    }
}

impl FromStr for CarModel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |model: &Self| model.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL.iter().copied().find(is_named).ok_or_else(|| {
            format!("a car is coupe, formula, speedster or truck, not {}", quote(text))
        })
    }
}

/// A player's car and its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CarChoice {
    /// How it drives.
    pub model: CarModel,
    /// Below [`Self::COLOURS`]. The rules only carry it, for a view to read.
    pub colour: u8,
}

impl CarChoice {
    /// As the second seat gets it, when the first has this `colour`: in the next, if it is the same.
    #[must_use]
    pub fn beside(self, colour: u8) -> Self {
        Self::new(self.model, self.colour.wrapping_add((self.colour == colour).into()))
    }

    /// How many colours there are.
    pub const COLOURS: u8 = 8;

    /// The colour wraps round at [`Self::COLOURS`].
    pub fn new(model: CarModel, colour: u8) -> Self {
        Self { model, colour: colour % Self::COLOURS }
    }

    /// As a player's choice in a lobby.
    pub fn to_bytes(self) -> [u8; 2] {
        [self.model as u8, self.colour]
    }

    /// Reads a choice from a lobby. A player who made none drives the first car.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        match *bytes {
            [] => Ok(Self::default()),
            [model, colour] if usize::from(model) < CarModel::ALL.len() => {
                Ok(Self::new(CarModel::ALL[usize::from(model)], colour))
            }
            _ => Err("a player chose a car that this release does not have".to_owned()),
        }
    }
}

/// What makes a model drive as it does. Replays store this layout, so they outlive a rebalancing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Chassis {
    // Percent of the tuning's value.
    pub engine: u8,
    pub top_speed: u8,
    pub brake: u8,
    pub grip: u8,
    /// How fast the wheel turns, and the body after it.
    pub agility: u8,
    pub drift_charge: u8,
    /// Percent of the first car's. It counts only between two cars.
    pub weight: u8,
    /// Percent of the road's grip.
    pub dirt_grip: u8,
    /// Percent of its speed that a car loses each second.
    pub dirt_drag: u8,
    /// Percent of the road's grip.
    pub ice_grip: u8,
    /// Extra acceleration on a boost pad, in m/s².
    pub pad_thrust: u8,
}

impl Chassis {
    /// Refuses values with which the rules could overflow. Those of the tuning are clamped instead.
    pub fn checked(self) -> Result<Self, String> {
        let ranges = [
            ("weight", self.weight, 50, 200),
            ("dirt_grip", self.dirt_grip, 20, 100),
            ("dirt_drag", self.dirt_drag, 0, 100),
            ("ice_grip", self.ice_grip, 20, 100),
            ("pad_thrust", self.pad_thrust, 0, 100),
        ];
        match ranges.into_iter().find(|&(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((name, value, low, high)) => {
                Err(format!("a car's {name} is {value}, outside {low} to {high}"))
            }
            None => Ok(self),
        }
    }
}

pub(crate) fn percent(value: u8) -> Fixed {
    Fixed::ratio(value.into(), 100)
}

/// The car in one seat of a race.
#[derive(Clone, Debug)]
pub(crate) struct Vehicle {
    pub choice: CarChoice,
    pub chassis: Chassis,
    /// The race's tuning, as the chassis changes it.
    pub tuning: Tuning,
}

impl Vehicle {
    pub fn new(choice: CarChoice, chassis: Chassis, base: &Tuning) -> Self {
        let mut tuning = base.clone();
        for (value, share) in [
            (&mut tuning.engine, chassis.engine),
            (&mut tuning.top_speed, chassis.top_speed),
            (&mut tuning.brake, chassis.brake),
            (&mut tuning.grip, chassis.grip),
            (&mut tuning.drift_grip, chassis.grip),
            (&mut tuning.turn_acceleration, chassis.grip),
            (&mut tuning.steer_rate, chassis.agility),
            (&mut tuning.spin_response, chassis.agility),
            (&mut tuning.drift_charge, chassis.drift_charge),
        ] {
            *value = *value * i32::from(share) / 100;
        }
        Self { choice, chassis, tuning: tuning.clamped() }
    }
}
