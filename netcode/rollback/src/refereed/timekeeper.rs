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
/// Lateness that costs nothing, but that with the other's jitter can send the other apart.
const SLOW_FRAMES: u32 = 5;
/// A player who has been heard this lately shows that the referee can be reached.
const WITNESS_FRAMES: u32 = 120;
/// One late or marked frame is enough to pass through the other player, so it costs a short run.
const SHORTEST_CHARGE_FRAMES: u32 = 20;
/// Marks are free for this long after the other's lateness: the way there and back, and a recovery.
const EXCUSED_FRAMES: u32 = 90;

#[derive(Default)]
struct Account {
    charged_frames: u32,
    charged_until: u32,
    heard_at: Option<Instant>,
    /// It gave up while the other alone was away, which shows whose fault that is.
    has_left_an_absentee: bool,
    /// For each input that has come, whether it was slow.
    slow: Vec<bool>,
    /// Of the frames that have been simulated.
    last_slow_frame: Option<u32>,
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

    /// Notes a message from `seat`, who has now answered so many frames.
    pub fn hear(&mut self, now: Instant, seat: usize, answered: u32) {
        self.accounts[seat].heard_at = Some(now);
        for frame in self.accounts[seat].slow.len() as u32..answered {
            let is_slow = self.due_at(frame + SLOW_FRAMES) < now;
            self.accounts[seat].slow.push(is_slow);
        }
    }

    pub fn hear_resignation(&mut self, seat: usize) {
        let is_other_away = self.late.last().is_some_and(|late| late[1 - seat] && !late[seat]);
        self.accounts[seat].has_left_an_absentee = is_other_away;
    }

    /// Lets time pass, while each seat has answered so many frames.
    pub fn run_until(&mut self, now: Instant, answered: [u32; 2]) -> Result<(), Ruling> {
        while let frame = self.late.len() as u32
            && self.due_at(frame + GRACE_FRAMES) < now
        {
            let late = answered.map(|answered| answered <= frame);
            // If the referee stood still or lost its network, neither pays. Inputs that were sent
            // long before say nothing about that.
            let is_witness = |seat: usize| {
                let heard_at = self.accounts[seat].heard_at.filter(|_| !late[seat]);
                self.accounts[seat].has_left_an_absentee
                    || heard_at.is_some_and(|at| at + FRAME * WITNESS_FRAMES > self.due_at(frame))
            };
            let late = if (0..2).any(is_witness) { late } else { [late[0] || late[1]; 2] };
            self.late.push(late);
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
        for account in self.accounts.iter_mut().filter(|account| account.slow[frame as usize]) {
            account.last_slow_frame = Some(frame);
        }
        for seat in (0..2).filter(|seat| marked[*seat] && !late[*seat]) {
            let other_was_slow = self.accounts[1 - seat].last_slow_frame;
            if other_was_slow.is_none_or(|slow| frame - slow > EXCUSED_FRAMES) {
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
