//! Holds both players to the referee's clock.
//!
//! Being late and playing apart are what an outage looks like, and also what a cheat would use. The
//! two cannot be told apart, so each player has one budget for both.

use super::messages::{Foul, Ruling};
use crate::game::{FRAME, FRAMES_PER_SECOND};
use std::time::{Duration, Instant};

/// How long a player may be late, away or apart in one match.
pub const BUDGET: Duration = Duration::from_secs(20);
const BUDGET_FRAMES: u32 = BUDGET.as_secs() as u32 * FRAMES_PER_SECOND;

/// 250 ms. Less than an honest player waits before going apart, so that whoever makes the other
/// do that is the one to pay.
const GRACE_FRAMES: u32 = 15;
/// One late or marked frame is enough to pass through the other player, so it costs a short run.
const SHORTEST_CHARGE_FRAMES: u32 = 20;
/// Marks are free for this long after the other's lateness: the way there and back, and a recovery.
const EXCUSED_FRAMES: u32 = 90;

#[derive(Default)]
struct Account {
    charged_frames: u32,
    charged_until: u32,
    /// Of the frames that have been simulated.
    last_late_frame: Option<u32>,
}

impl Account {
    fn charge(&mut self, frame: u32) {
        let until = frame + SHORTEST_CHARGE_FRAMES;
        self.charged_frames += until.saturating_sub(self.charged_until.max(frame));
        self.charged_until = self.charged_until.max(until);
    }
}

pub(super) struct Timekeeper {
    starts_at: Instant,
    max_frames: u32,
    /// For each frame whose grace has run out, whose input had not come.
    late: Vec<[bool; 2]>,
    accounts: [Account; 2],
    both_late_frames: u32,
}

impl Timekeeper {
    pub fn new(starts_at: Instant, max_frames: u32) -> Self {
        let accounts = Default::default();
        Self { starts_at, max_frames, late: Vec::new(), accounts, both_late_frames: 0 }
    }

    pub fn due_at(&self, frame: u32) -> Instant {
        self.starts_at + FRAME * frame
    }

    /// Lets time pass, while each seat has answered so many frames.
    pub fn run_until(&mut self, now: Instant, answered: [u32; 2]) -> Result<(), Ruling> {
        while let frame = self.late.len() as u32
            && self.due_at(frame + GRACE_FRAMES) < now
        {
            let late = answered.map(|answered| answered <= frame);
            self.late.push(late);
            // If the referee stood still or lost its network, both are late, and neither pays.
            self.both_late_frames = if late == [true; 2] { self.both_late_frames + 1 } else { 0 };
            if late[0] != late[1] {
                self.charge(usize::from(late[1]), frame)?;
            }
            if self.both_late_frames > BUDGET_FRAMES {
                return Err(Ruling::BothAway);
            } else if frame >= self.max_frames {
                return Err(Ruling::TooLong);
            }
        }
        Ok(())
    }

    /// Notes whose input is marked, on the frame that is simulated next.
    pub fn count_marks(&mut self, frame: u32, marked: [bool; 2]) -> Result<(), Ruling> {
        let late = self.late.get(frame as usize).copied().unwrap_or_default();
        for seat in (0..2).filter(|seat| late[*seat]) {
            self.accounts[seat].last_late_frame = Some(frame);
        }
        for seat in (0..2).filter(|seat| marked[*seat] && !late[*seat]) {
            let other_was_late = self.accounts[1 - seat].last_late_frame;
            if other_was_late.is_none_or(|late| frame - late > EXCUSED_FRAMES) {
                self.charge(seat, frame)?;
            }
        }
        Ok(())
    }

    fn charge(&mut self, seat: usize, frame: u32) -> Result<(), Ruling> {
        self.accounts[seat].charge(frame);
        if self.accounts[seat].charged_frames > BUDGET_FRAMES {
            return Err(Ruling::Against(seat as u8, Foul::OverBudget));
        }
        Ok(())
    }
}
