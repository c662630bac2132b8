//! A duel's share of the state: its score and its clock, and how points are taken.
//! `docs/rules.md` has the rules in full.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use crate::FRAMES_PER_SECOND;

const SECOND: u16 = FRAMES_PER_SECOND as u16;
const MATCH_POINT_FROM: u16 = 120 * SECOND;
const FULL_TIME: u16 = 180 * SECOND;
/// Sudden death takes so long to bring the distance down to nothing.
const SUDDEN_DEATH_FRAMES: u16 = 30 * SECOND;
/// Only cars that are exactly level get this far, and they draw.
pub(crate) const LAST_FRAME: u16 = FULL_TIME + SUDDEN_DEATH_FRAMES + 10 * SECOND;

/// Equal drivers would stay in each other's slipstream for good, so the distance closes in.
const CLOSES_IN_AFTER: u16 = 10 * SECOND;
const CLOSES_MM_A_FRAME: u32 = 20;
const SHORTEST_MM: u32 = 18_000;

/// What the next point is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DuelPeriod {
    /// The first two minutes: a point is only a point.
    Open,
    /// The third: a point for the player who is ahead wins. So does being ahead when it ends.
    MatchPoint,
    /// They were level then, so any point wins.
    SuddenDeath,
}

/// A duel at one frame. Its clocks stand still while the cars drive apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Duel {
    pub(crate) points: [u16; 2],
    pub(crate) clock_frames: u16,
    /// Since the start, or the last regrouping.
    pub(crate) round_frames: u16,
    /// Left until the point that has begun is counted, or 0.
    pub(crate) wind_up_frames: u16,
    /// A bit for the seat whose point has begun.
    pub(crate) taker: u8,
    /// Where the cars will regroup: 1 if the taker is to be on the left or else -1, and the progress.
    pub(crate) takers_side: i8,
    pub(crate) regroup_at: i32,
}

impl Duel {
    /// The lead that takes a point, at the start and after each regrouping: about a screen's length.
    pub const DISTANCE_MM: u32 = 45_000;
    /// From a point's beginning to the regrouping. The widest rollback window is 60 frames, and a
    /// view draws up to 16 further, so both peers have confirmed a point before either shows its end.
    /// Only an outage that begins just then can still put that end off.
    pub const WIND_UP_FRAMES: u16 = 90;

    /// By seat.
    pub fn points(&self) -> [u32; 2] {
        self.points.map(u32::from)
    }

    /// The seat with more points.
    pub fn leader(&self) -> Option<usize> {
        (0..2).find(|&seat| self.points[seat] > self.points[1 - seat])
    }

    /// How often the cars have been put side by side again, or the duel has ended in place of that.
    pub fn rounds(&self) -> u32 {
        self.points().iter().sum()
    }

    /// Frames since the start, or the last regrouping.
    pub fn round_frames(&self) -> u32 {
        self.round_frames.into()
    }

    /// The seat whose point has begun. Nothing can stop it then.
    pub fn taker(&self) -> Option<usize> {
        (0..2).find(|seat| self.taker == 1 << seat)
    }

    /// What the next point is worth.
    pub fn period(&self) -> DuelPeriod {
        match self.clock_frames {
            ..MATCH_POINT_FROM => DuelPeriod::Open,
            MATCH_POINT_FROM..FULL_TIME => DuelPeriod::MatchPoint,
            _ => DuelPeriod::SuddenDeath,
        }
    }

    /// Frames until the next period. Sudden death has none.
    pub fn period_frames_left(&self) -> Option<u32> {
        let end = [MATCH_POINT_FROM, FULL_TIME].into_iter().find(|end| self.clock_frames < *end)?;
        Some((end - self.clock_frames).into())
    }

    /// Whether a point for `seat` would now win the duel.
    pub fn has_match_point(&self, seat: usize) -> bool {
        match self.period() {
            DuelPeriod::Open => false,
            DuelPeriod::MatchPoint => self.leader() == Some(seat),
            DuelPeriod::SuddenDeath => self.leader() != Some(1 - seat),
        }
    }

    /// The lead, along the road, past which a point now begins.
    pub fn distance_mm(&self) -> u32 {
        let closed_mm =
            u32::from(self.round_frames.saturating_sub(CLOSES_IN_AFTER)) * CLOSES_MM_A_FRAME;
        let usual_mm = Self::DISTANCE_MM.saturating_sub(closed_mm).max(SHORTEST_MM);
        let left = (FULL_TIME + SUDDEN_DEATH_FRAMES).saturating_sub(self.clock_frames);
        usual_mm * u32::from(left.min(SUDDEN_DEATH_FRAMES)) / u32::from(SUDDEN_DEATH_FRAMES)
    }

    /// The duel once the point that has begun is counted, and whether it is then over.
    pub fn after_point(mut self) -> (Self, bool) {
        let mut first = 0;
        while self.taker().is_some() {
            first = self.tick(0);
        }
        (self, first != 0)
    }

    /// One frame, with seat 0 so far ahead. If that ends the duel, gives a bit for each seat that
    /// comes first.
    pub(crate) fn tick(&mut self, lead_mm: i64) -> u8 {
        self.clock_frames = (self.clock_frames + 1).min(LAST_FRAME);
        match self.taker() {
            None => {
                self.round_frames = self.round_frames.saturating_add(1);
                if lead_mm.unsigned_abs() > u64::from(self.distance_mm()) {
                    self.taker = 1 << u8::from(lead_mm < 0);
                    self.wind_up_frames = Self::WIND_UP_FRAMES;
                }
            }
            Some(_) if self.wind_up_frames > 1 => self.wind_up_frames -= 1,
            Some(taker) => {
                let (mut points, wins) = (self.points, self.has_match_point(taker));
                points[taker] = points[taker].saturating_add(1);
                *self = Self { points, clock_frames: self.clock_frames, ..Self::zeroed() };
                if wins {
                    return 1 << taker;
                }
            }
        }
        match self.leader() {
            // A point that has begun is waited for.
            _ if self.period() != DuelPeriod::SuddenDeath || self.taker().is_some() => 0,
            Some(leader) => 1 << leader,
            None if self.clock_frames == LAST_FRAME => 0b11,
            None => 0,
        }
    }
}
