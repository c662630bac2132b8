//! What the ground does to a car.

use crate::car::Car;
use crate::math::Fixed;
use crate::model::{CarChoice, Vehicle, percent};
use crate::track::{PatchKind, Surface, Track};
use crate::tuning::Tuning;

/// On loose ground the body keeps this much of the turn that the tyres have lost, so it slides.
const LOOSE_TURN: Fixed = Fixed::lit("0.35");

#[derive(Clone, Copy)]
pub(crate) struct Footing {
    /// Shares of what the road gives: to the tyres and brakes, and to the turn of the body.
    pub grip: Fixed,
    pub turn: Fixed,
    /// The share of its speed that a car loses each second.
    pub drag: Fixed,
    /// In m/s².
    pub push: Fixed,
}

impl Footing {
    pub fn under(car: &Car, track: &Track, vehicle: &Vehicle) -> Self {
        Self::of(car.surface(), car.patch(track), vehicle)
    }

    pub fn of(surface: Surface, patch: Option<PatchKind>, vehicle: &Vehicle) -> Self {
        let Vehicle { tuning, chassis, .. } = vehicle;
        let (grip, drag) = match surface {
            Surface::Asphalt => (Fixed::ONE, Fixed::ZERO),
            Surface::Kerb => (tuning.kerb_grip, Fixed::ZERO),
            Surface::RunOff => (tuning.run_off_grip, tuning.run_off_drag),
        };
        let bare = Self { grip, turn: grip, drag, push: Fixed::ZERO };
        let loose = |share: Fixed| Self {
            grip: grip * share,
            turn: grip * share.lerp(Fixed::ONE, LOOSE_TURN),
            ..bare
        };
        match patch {
            None => bare,
            Some(PatchKind::Dirt) => {
                Self { drag: percent(chassis.dirt_drag), ..loose(percent(chassis.dirt_grip)) }
            }
            Some(PatchKind::Ice) => loose(percent(chassis.ice_grip)),
            Some(PatchKind::BoostPad) => {
                Self { push: Fixed::int(chassis.pad_thrust.into()), ..bare }
            }
        }
    }
}

/// The usual car's sideways grip on a gate's centre, in m/s².
pub fn grip_on_centre_line(track: &Track, gate: usize) -> Fixed {
    let car = CarChoice::default();
    let vehicle = Vehicle::new(car, car.model.chassis(), &Tuning::standard());
    let footing = Footing::of(Surface::Asphalt, track.patch_at(gate, Fixed::ZERO), &vehicle);
    vehicle.tuning.grip * footing.grip
}
