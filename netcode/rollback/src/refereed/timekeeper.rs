//! Holds both players to the referee's clock.
//!
//! Being late and playing apart are what an outage looks like, and also what a cheat would use. The
//! two cannot be told apart, so each player has one budget for both. Only silence loses a match.

use super::messages::{Foul, Ruling};
use crate::game::{FRAME, FRAMES_PER_SECOND};
use std::time::{Duration, Instant};

/// How long a player may be late or apart in one match, and still be believed if they win.
pub const BUDGET: Duration = Duration::from_secs(20);
/// A player who is not heard for this long loses, if the other is heard meanwhile.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// So does one who is heard, but whose inputs fall this far behind, or nobody would have to lose.
pub(super) const WITHHOLDING_LIMIT: Duration = Duration::from_secs(60);

const fn frames_in(time: Duration) -> u32 {
    time.as_secs() as u32 * FRAMES_PER_SECOND
}

/// 250 ms. Less than an honest player waits before going apart, so that whoever makes the other
/// do that is the one to pay.
const GRACE_FRAMES: u32 = 15;
/// Lateness that costs nothing, but that with the other's jitter can send the other apart. One lost
/// datagram makes less.
const SLOW_FRAMES: u32 = 8;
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
    /// Since then, while the other was heard.
    silent_frames: u32,
    /// As it was then. If the other's is too, the cause may be the referee's own network.
    has_late_link: bool,
    /// It gave up while the other alone was away, which shows whose fault that is.
    has_left_an_absentee: bool,
    /// For each input that has come, whether it or its link was slow.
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
    /// For how long neither has been heard.
    unwitnessed_frames: u32,
}

impl Timekeeper {
    pub fn new(starts_at: Instant, max_frames: u32) -> Self {
        let accounts = Default::default();
        Self { starts_at, max_frames, late: Vec::new(), accounts, unwitnessed_frames: 0 }
    }

    pub fn due_at(&self, frame: u32) -> Instant {
        self.starts_at + FRAME * frame
    }

    pub fn spent_frames(&self, seat: usize) -> u32 {
        self.accounts[seat].charged_frames
    }

    pub fn is_over_budget(&self, seat: usize) -> bool {
        self.spent_frames(seat) > frames_in(BUDGET)
    }

    /// Notes a datagram from `seat`, who has now answered so many frames.
    pub fn hear(&mut self, now: Instant, seat: usize, answered: u32, has_late_link: bool) {
        for frame in self.accounts[seat].slow.len() as u32..answered {
            let is_slow = self.due_at(frame + SLOW_FRAMES) < now;
            self.accounts[seat].slow.push(is_slow || has_late_link);
        }
        let account = &mut self.accounts[seat];
        (account.heard_at, account.silent_frames) = (Some(now), 0);
        (account.has_late_link, self.unwitnessed_frames) = (has_late_link, 0);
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
            // If the referee stood still or lost its network, neither pays. Inputs that were sent
            // long before say nothing about that.
            let is_witness = self.accounts.each_ref().map(|account| {
                let is_recent = |at| at + FRAME * WITNESS_FRAMES > self.due_at(frame);
                account.has_left_an_absentee || account.heard_at.is_some_and(is_recent)
            });
            self.count_lateness(frame, answered, is_witness);
            self.count_silence(frame, answered, is_witness)?;
            if frame >= self.max_frames {
                return Err(Ruling::TooLong);
            }
        }
        Ok(())
    }

    fn count_lateness(&mut self, frame: u32, answered: [u32; 2], is_witness: [bool; 2]) {
        let late = answered.map(|answered| answered <= frame);
        let is_served =
            |seat: usize| is_witness[seat] && !late[seat] && !self.accounts[seat].has_late_link;
        let late = if (0..2).any(is_served) { late } else { [late[0] || late[1]; 2] };
        self.late.push(late);
        if late[0] != late[1] {
            self.accounts[usize::from(late[1])].charge(frame);
        }
    }

    fn count_silence(
        &mut self,
        frame: u32,
        answered: [u32; 2],
        is_witness: [bool; 2],
    ) -> Result<(), Ruling> {
        for seat in (0..2).filter(|seat| is_witness[1 - seat] && answered[*seat] < u32::MAX) {
            let is_unheard = self.accounts[seat].heard_at.is_none_or(|at| at < self.due_at(frame));
            self.accounts[seat].silent_frames += u32::from(is_unheard);
            // If both are behind, as after the referee has stood still, neither is holding back.
            let is_withheld = frame > answered[seat] + frames_in(WITHHOLDING_LIMIT)
                && answered[1 - seat] > answered[seat] + frames_in(BUDGET);
            if self.accounts[seat].silent_frames > frames_in(SILENCE_LIMIT) {
                return Err(Ruling::Against(seat as u8, Foul::Silent));
            } else if is_withheld {
                return Err(Ruling::Against(seat as u8, Foul::Withheld));
            }
        }
        self.unwitnessed_frames += u32::from(is_witness == [false; 2]);
        if self.unwitnessed_frames > frames_in(SILENCE_LIMIT) {
            return Err(Ruling::BothAway);
        }
        Ok(())
    }

    /// Notes whose input is marked, on the frame that is simulated next.
    pub fn count_marks(&mut self, frame: u32, marked: [bool; 2]) {
        let late = self.late.get(frame as usize).copied().unwrap_or_default();
        for account in self.accounts.iter_mut().filter(|account| account.slow[frame as usize]) {
            account.last_slow_frame = Some(frame);
        }
        for seat in (0..2).filter(|seat| marked[*seat] && !late[*seat]) {
            let other_was_slow = self.accounts[1 - seat].last_slow_frame;
            if other_was_slow.is_none_or(|slow| frame - slow > EXCUSED_FRAMES) {
                self.accounts[seat].charge(frame);
            }
        }
    }
}
