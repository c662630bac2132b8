//! Everything about a race that changes, as one small value.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use crate::FRAMES_PER_SECOND;
use crate::car::Car;
use crate::duel::Duel;
use crate::math::Fixed;

/// The stage that a race has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RacePhase {
    /// No frame has run yet.
    Waiting,
    /// The cars are held on the grid.
    Countdown,
    /// The clock runs.
    Racing,
    /// Over, with a winner or a draw.
    Finished,
    /// Over, with no result.
    Abandoned,
}

/// A race at one frame. Saving it is a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct RaceState {
    /// Chooses the layout that the checksum covers. The layouts themselves leave it out.
    pub(crate) rules_version: u32,
    pub(crate) frame: u32,
    pub(crate) clock_frames: u32,
    pub(crate) contacts: u32,
    pub(crate) countdown_frames: u16,
    /// Runs down once a car has finished.
    pub(crate) time_limit_frames: u16,
    pub(crate) phase: u8,
    /// A bit for each seat that came first. Both are set in a draw.
    pub(crate) first: u8,
    pub(crate) forfeit: u8,
    pub(crate) contact_quiet_frames: u8,
    pub(crate) apart: u32,
    pub(crate) duel: Duel,
    pub(crate) cars: [Car; 2],
}

// The checksum hashes each field as it lies in memory.
const _: () = assert!(cfg!(target_endian = "little"));

impl RaceState {
    /// A race is abandoned after 100 hours, long before any counter could overflow.
    pub const MAX_FRAMES: u32 = 100 * 3600 * FRAMES_PER_SECOND;

    /// How many frames have run, with the countdown.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The stage that the race has reached.
    pub fn phase(&self) -> RacePhase {
        match self.phase {
            0 => RacePhase::Waiting,
            1 => RacePhase::Countdown,
            2 => RacePhase::Racing,
            3 => RacePhase::Finished,
            _ => RacePhase::Abandoned,
        }
    }

    /// Whether the race is finished or abandoned, so that no frame changes it any more.
    pub fn is_over(&self) -> bool {
        matches!(self.phase(), RacePhase::Finished | RacePhase::Abandoned)
    }

    /// The winning seat, from the frame on which it crosses the line. `None` in a draw.
    pub fn winner(&self) -> Option<usize> {
        match self.first {
            0b01 => Some(0),
            0b10 => Some(1),
            _ => None,
        }
    }

    /// Whether the winner won because the other player resigned.
    pub fn is_forfeit(&self) -> bool {
        self.forfeit != 0
    }

    /// Whether the cars pass through each other: while either input says so, and until they are clear.
    pub fn is_apart(&self) -> bool {
        self.apart != 0
    }

    /// How often the cars have touched. A long rub counts once.
    pub fn contacts(&self) -> u32 {
        self.contacts
    }

    /// How often either car has been put back on the road.
    pub fn respawns(&self) -> u32 {
        self.cars[0].events.respawns.wrapping_add(self.cars[1].events.respawns)
    }

    /// How often a car has been moved at a stroke, by a respawn or a duel's regrouping. A view must
    /// not blend across a change in this.
    pub fn jumps(&self, seat: usize) -> u32 {
        let last_point = u32::from(self.is_over() && self.duel.round_frames == 0);
        let regroupings = self.duel.rounds().saturating_sub(last_point);
        self.cars[seat].events.respawns.wrapping_add(regroupings)
    }

    /// The car in seat 0 or 1.
    pub fn car(&self, seat: usize) -> &Car {
        &self.cars[seat]
    }

    /// Frames until the start, or 0 after it.
    pub fn countdown_frames(&self) -> u32 {
        self.countdown_frames.into()
    }

    /// The time since the start.
    pub fn clock_ms(&self) -> u32 {
        clock_ms(self.clock_frames, Fixed::ZERO)
    }

    /// Frames that the second car has left to finish in, once the first has.
    pub fn time_limit_frames(&self) -> Option<u32> {
        (self.first != 0 && !self.is_forfeit()).then_some(self.time_limit_frames.into())
    }

    /// The seat's live position, 1 or 2. Cars that are exactly level are both first.
    pub fn position(&self, seat: usize) -> u32 {
        let is_behind = match self.first {
            0 => self.covered(seat) < self.covered(1 - seat),
            first => first & (1 << seat) == 0,
        };
        1 + u32::from(is_behind)
    }

    /// How far the second car is behind: the time that the leader, at its average speed, takes
    /// for the distance between them. Once both have finished, the difference of their times.
    pub fn gap_ms(&self) -> u32 {
        let finishes = self.cars.each_ref().map(Car::finish_ms);
        if let [Some(one), Some(other)] = finishes {
            return one.abs_diff(other);
        }
        let (one, other) = (self.covered(0), self.covered(1));
        let lead = one.max(other);
        if lead <= 0 {
            return 0;
        }
        let estimate = u128::from(one.abs_diff(other)) * u128::from(self.clock_ms()) / lead as u128;
        // The winner slows down past the line, but the gap is at least the time since then.
        let since_finish = finishes[0].or(finishes[1]).map(|ms| self.clock_ms().saturating_sub(ms));
        (estimate.min(self.clock_ms().into()) as u32).max(since_finish.unwrap_or(0))
    }

    /// The distance from the start line over all laps, in thousandths of a gate.
    pub fn covered(&self, seat: usize) -> i64 {
        let place = self.cars[seat].place;
        i64::from(place.progress) * 1000 + place.along.times(1000)
    }
}

/// The race clock after some whole frames and a share of the next.
pub(crate) fn clock_ms(frames: u32, share: Fixed) -> u32 {
    ((i64::from(frames) * 1000 + share.times(1000)) / i64::from(FRAMES_PER_SECOND)) as u32
}
