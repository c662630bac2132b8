//! One car's share of the state, and what a view may read from it.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use crate::math::{Fixed, Vec2};
use crate::track::{PatchKind, SECTORS, Surface, Track};

/// Where a player stands in the race. Only a racing player's input moves a car.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerStatus {
    /// No frame has run yet.
    Waiting,
    /// On the grid during the countdown.
    Ready,
    /// Driving. A player who runs out of time keeps this status.
    Racing,
    /// Has crossed the finish line.
    Finished,
    /// Has resigned or left.
    Disconnected,
}

/// A car and its driver's race. Lengths are in metres, speeds in m/s.
// Flags and enums are bytes, because `Pod` needs every bit pattern to be a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Car {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) heading: Vec2,
    pub(crate) spin: Fixed,
    pub(crate) steering: Fixed,
    pub(crate) drift: Fixed,
    pub(crate) boost_charge: Fixed,
    pub(crate) slipstream: Fixed,
    pub(crate) tow: Fixed,
    pub(crate) place: Place,
    pub(crate) timing: Timing,
    pub(crate) weapon: Weapon,
    pub(crate) events: Events,
    pub(crate) status: u8,
    pub(crate) surface: u8,
    pub(crate) level: u8,
    pub(crate) accelerating: u8,
    pub(crate) braking: u8,
    pub(crate) boosting: u8,
    pub(crate) wrong_way: u8,
    pub(crate) wrong_way_frames: u8,
    pub(crate) stuck_frames: u8,
    pub(crate) ghost_frames: u8,
    pub(crate) stun_frames: u8,
    pub(crate) impact_quiet_frames: u8,
}

/// Where on the track a car is. The rules look only there, however long the track is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct Place {
    /// The gate just behind the car.
    pub gate: u32,
    /// Gates passed since the start line, less those passed backwards.
    pub progress: i32,
    /// How far the car is from that gate to the next, from 0 to 1.
    pub along: Fixed,
}

/// Times on the race clock. Zero stands for "not yet".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct Timing {
    pub checkpoints: u32,
    pub lap_started_ms: u32,
    pub sector_started_ms: u32,
    pub sector_ms: [u32; SECTORS],
    pub last_lap_ms: u32,
    pub best_lap_ms: u32,
    pub finish_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub(crate) struct Weapon {
    pub shot: Shot,
    pub shot_frames: u8,
    pub wind_up_frames: u8,
    pub reload_frames: u16,
}

/// A shot in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Shot {
    /// Its centre.
    pub position: Vec2,
    /// In m/s.
    pub velocity: Vec2,
    pub(crate) gate: u32,
}

impl Shot {
    /// A shot is a circle of this radius.
    pub const RADIUS: Fixed = Fixed::lit("0.6");

    /// The index in [`Track::gates`](crate::Track::gates) of the gate just behind it.
    pub fn gate(&self) -> usize {
        self.gate as usize
    }
}

/// How often each thing has happened to a car. The counts wrap.
///
/// A view plays an effect when a count passes the highest that it has seen, so the effect plays
/// once however often rollback repeats the frame. For laps it watches [`Car::laps_done`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
#[non_exhaustive]
pub struct Events {
    /// Blows against a barrier, an obstacle or the other car.
    pub impacts: u32,
    /// The change of speed in the latest impact, in m/s.
    pub impact_strength: Fixed,
    /// Where the latest impact was.
    pub impact_position: Vec2,
    /// Boosts lit, and boost pads driven onto.
    pub boosts: u32,
    /// Shots fired.
    pub shots: u32,
    /// Hits taken.
    pub hits: u32,
    /// Times put back on the road.
    pub respawns: u32,
}

fn once_set(time_ms: u32) -> Option<u32> {
    (time_ms != 0).then_some(time_ms)
}

impl Car {
    /// From nose to tail. The collision shape is a capsule: a box with half circles as its ends.
    pub const LENGTH: Fixed = Fixed::lit("4.4");
    /// From side to side, and the diameter of the capsule's ends.
    pub const WIDTH: Fixed = Fixed::int(2);
    pub(crate) const RADIUS: Fixed = Fixed::ONE;
    /// From the car's centre to the centre of either end.
    pub(crate) const HALF_AXIS: Fixed = Fixed::lit("1.2");
    /// Two cars at this speed close by less than their width in half a frame.
    pub(crate) const MAX_SPEED: Fixed = Fixed::int(80);
    pub(crate) const MAX_SPIN: Fixed = Fixed::int(6);

    /// Its centre.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// The unit vector along which its nose points.
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    /// In m/s.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// The length of its velocity.
    pub fn speed(&self) -> Fixed {
        self.velocity.length()
    }

    /// How fast it turns anticlockwise, in rad/s.
    pub fn spin(&self) -> Fixed {
        self.spin
    }

    /// The wheel, from -1 (left) to 1 (right).
    pub fn steering(&self) -> Fixed {
        self.steering
    }

    /// From 0 (gripping) to 1 (drifting).
    pub fn drift(&self) -> Fixed {
        self.drift
    }

    /// How fast it slides to its left, in m/s.
    pub fn slip(&self) -> Fixed {
        self.heading.cross(self.velocity)
    }

    /// What its centre is on.
    pub fn surface(&self) -> Surface {
        match self.surface {
            0 => Surface::Asphalt,
            1 => Surface::Kerb,
            _ => Surface::RunOff,
        }
    }

    /// What covers the road under its centre.
    #[inline]
    pub fn patch(&self, track: &Track) -> Option<PatchKind> {
        let patch = track.patch_under(self.place.gate, self.position);
        patch.filter(|_| self.surface() != Surface::RunOff)
    }

    /// 0 on the ground, more on a bridge.
    pub fn level(&self) -> u8 {
        self.level
    }

    /// The index in [`Track::gates`](crate::Track::gates) of the gate just behind it.
    pub fn gate(&self) -> usize {
        self.place.gate as usize
    }

    /// Whether the engine pulls forwards.
    pub fn is_accelerating(&self) -> bool {
        self.accelerating != 0
    }

    /// Whether the brake or the handbrake is on.
    pub fn is_braking(&self) -> bool {
        self.braking != 0
    }

    /// The boost tank, from 0 to 1.
    pub fn boost_charge(&self) -> Fixed {
        self.boost_charge
    }

    /// Whether the boost burns.
    pub fn is_boosting(&self) -> bool {
        self.boosting != 0
    }

    /// How deep it is in the other car's slipstream, from 0 to 1.
    pub fn slipstream(&self) -> Fixed {
        self.slipstream
    }

    /// How much help it gets for being behind in a race with catch-up, from 0 to 1.
    pub fn tow(&self) -> Fixed {
        self.tow
    }

    /// Whether to warn that it is going the wrong way.
    pub fn is_wrong_way(&self) -> bool {
        self.wrong_way != 0
    }

    /// Whether cars and shots pass through it: just after a respawn, and once it has finished.
    pub fn is_ghost(&self) -> bool {
        self.ghost_frames != 0 || self.timing.finish_ms != 0
    }

    /// Whether a hit has cut its engine.
    pub fn is_stunned(&self) -> bool {
        self.stun_frames != 0
    }

    /// Frames until its shot leaves, while one is winding up.
    pub fn wind_up_frames(&self) -> Option<u32> {
        once_set(self.weapon.wind_up_frames.into())
    }

    /// Frames until it can fire again.
    pub fn reload_frames(&self) -> u32 {
        self.weapon.reload_frames.into()
    }

    /// Its shot, while one is in flight.
    pub fn shot(&self) -> Option<Shot> {
        (self.weapon.shot_frames != 0).then_some(self.weapon.shot)
    }

    /// What has happened to it so far.
    pub fn events(&self) -> Events {
        self.events
    }

    /// Where its driver stands in the race.
    pub fn status(&self) -> PlayerStatus {
        match self.status {
            0 => PlayerStatus::Waiting,
            1 => PlayerStatus::Ready,
            2 => PlayerStatus::Racing,
            3 => PlayerStatus::Finished,
            _ => PlayerStatus::Disconnected,
        }
    }

    /// Whole laps completed.
    pub fn laps_done(&self) -> u32 {
        self.timing.checkpoints / SECTORS as u32
    }

    /// The sector that it has to complete next: 0, 1 or 2.
    pub fn sector(&self) -> usize {
        self.timing.checkpoints as usize % SECTORS
    }

    /// The latest time through each sector. Those from [`Car::sector`] on are the last lap's.
    pub fn sector_times_ms(&self) -> [Option<u32>; SECTORS] {
        self.timing.sector_ms.map(once_set)
    }

    /// When its present lap began, on [`RaceState::clock_ms`](crate::RaceState::clock_ms).
    pub fn lap_started_ms(&self) -> u32 {
        self.timing.lap_started_ms
    }

    /// The time of its latest whole lap.
    pub fn last_lap_ms(&self) -> Option<u32> {
        once_set(self.timing.last_lap_ms)
    }

    /// The time of its fastest lap.
    pub fn best_lap_ms(&self) -> Option<u32> {
        once_set(self.timing.best_lap_ms)
    }

    /// Its time for the whole race, which is the sum of its laps.
    pub fn finish_ms(&self) -> Option<u32> {
        once_set(self.timing.finish_ms)
    }

    /// The velocity of the point `arm` away from its centre.
    pub(crate) fn velocity_at(&self, arm: Vec2) -> Vec2 {
        self.velocity + arm.left() * self.spin
    }

    /// The point on its axis nearest to `point`, both measured from its centre.
    pub(crate) fn axis_nearest(&self, point: Vec2) -> Vec2 {
        self.heading * point.dot(self.heading).limit(Self::HALF_AXIS)
    }
}
