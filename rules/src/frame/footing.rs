//! What the ground does to a car.

use super::catch_up;
use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::model::{CarChoice, Vehicle, percent};
use crate::track::{PatchKind, Surface, Track};
use crate::tuning::Tuning;

/// On loose ground the body keeps this much of the turn that the tyres have lost, so it slides.
const LOOSE_TURN: Fixed = Fixed::lit("0.35");
/// More than a car needs to stop in.
pub(crate) const SIGHT_GATES: usize = 36;
const BEND_GATES: usize = 6;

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
        let footing = Self::of(car.surface(), car.patch(track), vehicle);
        let more = catch_up::grip_with(car.tow);
        Self { grip: footing.grip * more, turn: footing.turn * more, ..footing }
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

/// The speed from which a car at `position`, just past `gate`, can slow down for every bend in sight.
pub(crate) fn speed_for_bends(
    track: &Track,
    vehicle: &Vehicle,
    gate: usize,
    position: Vec2,
) -> Fixed {
    let gates = track.gates();
    let limit = |gate: usize| {
        let [from, to] = [gate, gate + BEND_GATES].map(|index| &gates[index % gates.len()]);
        let patch = track.patch_at(gate % gates.len(), Fixed::ZERO);
        let traction = Footing::of(Surface::Asphalt, patch, vehicle).grip;
        let (grip, brake) = (vehicle.tuning.grip * traction, vehicle.tuning.brake * traction);
        let chord = (to.centre() - from.centre()).length().max(Fixed::ONE);
        let curvature = (to.forward() - from.forward()).length() / chord;
        let flat_out = grip / (Car::MAX_SPEED * Car::MAX_SPEED);
        let room = (from.centre() - position).length().min(Fixed::int(100));
        (grip / curvature.max(flat_out) + brake * room).sqrt()
    };
    (gate..gate + SIGHT_GATES).step_by(BEND_GATES / 2).map(limit).fold(Car::MAX_SPEED, Fixed::min)
}
