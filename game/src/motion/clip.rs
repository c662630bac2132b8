//! The few frames around the moment that is being drawn.

use std::time::{Duration, Instant};

use slipframe_rules::RaceState;

use super::pose::{FRAME_S, Waypoint};
use super::trail::Trail;

/// How far past its newest frame a running race is drawn. The netcode catches up as many frames
/// after a late tick, and writes off the rest.
const MAX_LEAD_FRAMES: f64 = 15.0;

#[derive(Clone, Debug)]
pub struct Clip {
    /// Consecutive frames; never empty.
    states: Vec<RaceState>,
    /// The moment to draw, in frames.
    now: f64,
    /// How long the race has been stuck at its last frame.
    overrun_s: f32,
}

impl Clip {
    /// Takes states in order. A race that is over repeats its last state, and the repeats are
    /// dropped, so that time past the finish counts as overrun and the cars roll to a stop.
    pub fn new(states: impl IntoIterator<Item = RaceState>, now: f64, overrun_s: f32) -> Self {
        let mut states: Vec<_> = states.into_iter().collect();
        states.dedup_by_key(|state| state.frame());
        let last = f64::from(states.last().expect("a clip has a frame").frame());
        let overrun_s = overrun_s + (now - last).max(0.0) as f32 * FRAME_S;
        Self { states, now: now.min(last), overrun_s }
    }

    /// Reads the frames around `now` from a recording.
    pub fn around(now: f64, state_at: impl Fn(u32) -> RaceState) -> Self {
        let frame = now as u32;
        Self::new((frame.saturating_sub(1)..=frame + 2).map(state_at), now, 0.0)
    }

    /// A running race, `age` after this clip was taken of it.
    pub fn later(&self, age: Duration) -> Self {
        let newest = self.states.last().expect("a clip has a frame");
        let wanted = self.now + age.as_secs_f64() / f64::from(FRAME_S);
        let lead = if self.overrun_s > 0.0 || newest.is_over() { 0.0 } else { MAX_LEAD_FRAMES };
        let now = wanted.min(f64::from(newest.frame()) + lead);
        let overrun_s = self.overrun_s + (wanted - now) as f32 * FRAME_S;
        Self { states: self.states.clone(), now, overrun_s }
    }

    /// The same race a frame on, with each missing state made from the one before.
    pub fn frame_ahead(mut self, mut advance: impl FnMut(&RaceState) -> RaceState) -> Self {
        let now = self.now + 1.0;
        while let Some(newest) = self.states.last()
            && f64::from(newest.frame()) < now
            && !newest.is_over()
        {
            self.states.push(advance(newest));
        }
        Self::new(self.states, now, self.overrun_s)
    }

    /// The frame that is being drawn, or drawn towards.
    pub fn state(&self) -> &RaceState {
        let index = (self.now.ceil() - f64::from(self.states[0].frame())) as usize;
        &self.states[index.min(self.states.len() - 1)]
    }

    /// How far the moment being drawn is behind [`Clip::state`].
    pub fn lag_s(&self) -> f32 {
        (f64::from(self.state().frame()) - self.now) as f32 * FRAME_S
    }

    pub fn trail(&self, seat: usize) -> Trail {
        let points = self.states.iter().map(|state| Waypoint::of(state, seat)).collect();
        Trail::through(self.states[0].frame().into(), points, self.now, self.overrun_s)
    }

    /// Lets time pass with no new frames.
    pub fn overrun(&mut self, elapsed_s: f32) {
        self.overrun_s += elapsed_s;
    }
}

/// Follows a live race's clock, which goes round on the spot in a stall.
#[derive(Default)]
pub struct Playhead {
    frame: u32,
    fraction: f32,
    stalled_at: Option<Instant>,
    overrun_s: f32,
}

impl Playhead {
    /// Call it several times a frame, with the newest frame and how near the next one is.
    pub fn follow(&mut self, now: Instant, frame: u32, fraction: f32) {
        if frame != self.frame {
            self.stalled_at = None;
        } else if fraction < self.fraction {
            self.stalled_at.get_or_insert(now);
        }
        (self.frame, self.fraction) = (frame, fraction);
        self.overrun_s = self.stalled_at.map_or(0.0, |since| (now - since).as_secs_f32());
    }

    pub fn stalled_s(&self) -> f32 {
        self.overrun_s
    }

    /// Draws from the last frame but one towards the newest.
    pub fn clip(&self, states: impl IntoIterator<Item = RaceState>) -> Clip {
        let fraction = if self.stalled_at.is_some() { 1.0 } else { self.fraction };
        Clip::new(states, f64::from(self.frame) - 1.0 + f64::from(fraction), self.overrun_s)
    }
}
