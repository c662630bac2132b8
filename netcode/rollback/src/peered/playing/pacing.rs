//! When frames are due. Each peer runs a little faster or slower to stay level with the other,
//! because the one that is ahead predicts further and gets the deeper rollbacks.

use crate::game::FRAME;
use crate::link::Progress;
use crate::timeline::{DueFrames, MAX_APART_FRAMES, MAX_FRAMES_OWED};
use std::time::{Duration, Instant};

/// A pause of more than [`MAX_FRAMES_OWED`] is written off. Where the other peer plays on, it is a
/// suspension instead, and its frames are missed. A slow computer pauses again and again, so after
/// one of these...
const SLOW_TICK_FRAMES: f32 = 6.0;
/// ...it takes this long to count as one.
const SURE_SUSPENSION_FRAMES: f32 = 60.0;
/// The lead is averaged over about this many frames.
const LEAD_MEMORY_FRAMES: f32 = 30.0;

/// The change of speed for each frame of advantage, and its limit: too small to feel.
const GENTLE_GAIN: f32 = 0.01;
const GENTLE_LIMIT: f32 = 0.02;
/// Past this advantage, as after an outage, the change grows further.
const LARGE_ADVANTAGE_FRAMES: f32 = 4.0;
const FIRM_GAIN: f32 = 0.015;
const FIRM_LIMIT: f32 = 0.25;
/// How fast a lasting slowdown builds up, a second and a frame of advantage, and its limit.
const DRAG_GAIN: f32 = 0.004;
const DRAG_LIMIT: f32 = 0.5;

#[derive(Default)]
pub(super) struct Pacer {
    /// The time up to which frames have been counted. Before the match, its agreed start.
    pub clock: Option<Instant>,
    pub due: DueFrames,
    /// Whether the other peer plays on while we are suspended.
    keeps_the_clock: bool,
    was_slow: bool,
    /// While the link is late, the lead says nothing of the other peer's clock.
    pub is_blind: bool,
    /// How far our inputs are ahead of theirs as they arrive, and the same as they see it. The
    /// latency is in both, so it cancels in the difference.
    own_lead: Option<f32>,
    their_lead: f32,
    /// Matches a computer that cannot keep up, which the gains alone would leave always behind.
    drag: f32,
}

impl Pacer {
    pub fn new(keeps_the_clock: bool) -> Self {
        Self { keeps_the_clock, ..Self::default() }
    }

    pub fn start_at(&mut self, start: Instant) {
        if self.clock.is_none() {
            (self.clock, self.due.owed) = (Some(start), 1.0);
        }
    }

    /// Lets time pass, and gives false while the match has yet to start.
    pub fn run_until(&mut self, now: Instant) -> bool {
        let Some(elapsed) = self.clock.and_then(|clock| now.checked_duration_since(clock)) else {
            return false;
        };
        let mut frames = elapsed.div_duration_f32(FRAME);
        let longest_pause = if self.was_slow { SURE_SUSPENSION_FRAMES } else { MAX_FRAMES_OWED };
        if !elapsed.is_zero() {
            self.was_slow = frames > SLOW_TICK_FRAMES;
        }
        if self.keeps_the_clock && frames > longest_pause {
            self.miss(frames);
            frames = frames.fract();
        }
        frames = frames.min(MAX_FRAMES_OWED);
        self.due.owed = (self.due.owed + frames * self.speed()).min(MAX_FRAMES_OWED);
        self.clock = Some(now);
        true
    }

    pub fn note_sleep(&mut self, slept: Duration) {
        if self.keeps_the_clock {
            self.miss(slept.div_duration_f32(FRAME));
        }
    }

    fn miss(&mut self, frames: f32) {
        let missed = (frames * (1.0 - self.drag)) as u32;
        self.due.missed = self.due.missed.saturating_add(missed).min(MAX_APART_FRAMES);
    }

    /// Notes that `new_inputs` arrived, leaving us with `inputs_ahead` more of our own than theirs.
    pub fn observe(&mut self, new_inputs: u32, inputs_ahead: f32, theirs: &Progress) {
        let sample = inputs_ahead + self.due.owed;
        let weight = (new_inputs as f32 / LEAD_MEMORY_FRAMES).min(1.0);
        self.own_lead = Some(self.own_lead.map_or(sample, |lead| lead + (sample - lead) * weight));
        self.their_lead = f32::from(theirs.lead) / 4.0;

        let advantage = self.advantage();
        if theirs.dragging {
            // Two peers that each waited for the other would stay level, and slow for good.
            self.drag = 0.0;
        } else if self.is_dragging() || advantage > LARGE_ADVANTAGE_FRAMES {
            // Bounded, or the brief large lead after an outage would pass for a slow computer.
            let advantage = advantage.min(LARGE_ADVANTAGE_FRAMES);
            let seconds = (FRAME * new_inputs).as_secs_f32();
            self.drag = (self.drag + DRAG_GAIN * advantage * seconds).clamp(0.0, DRAG_LIMIT);
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.drag > 0.0
    }

    pub fn lead_in_quarter_frames(&self) -> i16 {
        (self.own_lead.unwrap_or(0.0) * 4.0).round() as i16
    }

    /// How many frames ahead of the other peer we are.
    pub fn advantage(&self) -> f32 {
        // A lead of 0 is what a peer reports until it has heard from us.
        match self.own_lead {
            Some(own_lead) if self.their_lead != 0.0 => (own_lead - self.their_lead) / 2.0,
            _ => 0.0,
        }
    }

    fn speed(&self) -> f32 {
        let advantage = if self.is_blind { 0.0 } else { self.advantage() };
        let gentle = (advantage.abs() * GENTLE_GAIN).min(GENTLE_LIMIT);
        let firm = ((advantage.abs() - LARGE_ADVANTAGE_FRAMES) * FIRM_GAIN).clamp(0.0, FIRM_LIMIT);
        1.0 - (gentle + firm).copysign(advantage) - self.drag
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speed_at(advantage: f32) -> f32 {
        Pacer { own_lead: Some(5.0 + 2.0 * advantage), their_lead: 5.0, ..Pacer::default() }.speed()
    }

    #[test]
    fn pacing_is_gentle_unless_the_lead_is_large() {
        assert_eq!(speed_at(0.0), 1.0);
        assert_eq!((speed_at(4.0), speed_at(-4.0)), (0.98, 1.02));
        assert!(speed_at(15.0) < 0.9 && speed_at(-15.0) > 1.1);
    }
}
