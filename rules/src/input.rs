//! What a player does in one frame, in two bytes.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// One player's controls for one frame. The default is hands off, and every bit pattern is valid.
///
/// Rollback predicts that an input stays as it was, so each change costs the other player a
/// correction. That is why steering has few steps and the pedals are on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct QuantizedInput {
    /// Two's complement in the low four bits. The rules ignore the rest.
    steer: u8,
    buttons: u8,
}

const RESIGN_BIT: u8 = 6;
const DEAD_ZONE: i32 = 4096;
const AXIS_PER_STEP: i32 = 4000;
const AXIS_HYSTERESIS: i32 = AXIS_PER_STEP / 4;

macro_rules! buttons {
    ($($bit:literal $get:ident $with:ident $what:literal;)*) => {$(
        #[doc = concat!("Whether the player ", $what, ".")]
        pub const fn $get(self) -> bool {
            self.buttons & (1 << $bit) != 0
        }

        #[doc = concat!("Sets whether the player ", $what, ".")]
        #[must_use]
        pub const fn $with(mut self, held: bool) -> Self {
            self.buttons = self.buttons & !(1 << $bit) | (held as u8) << $bit;
            self
        }
    )*};
}

impl QuantizedInput {
    /// Full lock to the right. Its negative is full lock to the left.
    pub const MAX_STEER: i8 = 7;

    /// Gives up the race. A forfeit is an input so that a replay can recompute it.
    pub const RESIGN: Self = Self { steer: 0, buttons: 1 << RESIGN_BIT };

    /// Steering from `-MAX_STEER` (left) to `MAX_STEER` (right).
    pub fn steer(self) -> i8 {
        ((self.steer << 4).cast_signed() >> 4).max(-Self::MAX_STEER)
    }

    /// Sets the steering, clamped to full lock.
    #[must_use]
    pub fn with_steer(mut self, steps: i8) -> Self {
        self.steer = steps.clamp(-Self::MAX_STEER, Self::MAX_STEER).cast_unsigned() & 0x0f;
        self
    }

    /// Sets the steering from a stick, where `i16::MAX` is fully right.
    ///
    /// Call it on the previous frame's input: the step then holds until the stick has moved well
    /// into the next one, so a thumb that rests on a boundary changes nothing.
    #[must_use]
    pub fn with_steer_axis(self, axis: i16) -> Self {
        let step_at = |slack: i32| {
            let axis = i32::from(axis) + slack;
            let steps = (axis.abs() - DEAD_ZONE + AXIS_PER_STEP).max(0) / AXIS_PER_STEP;
            (steps * axis.signum()) as i8
        };
        self.with_steer(self.steer().clamp(step_at(-AXIS_HYSTERESIS), step_at(AXIS_HYSTERESIS)))
    }

    buttons! {
        0 throttle with_throttle "accelerates";
        1 brake with_brake "brakes, or reverses once stopped";
        2 handbrake with_handbrake "pulls the handbrake";
        3 boost with_boost "spends boost";
        4 fire with_fire "fires";
        5 respawn with_respawn "asks to be put back on the road";
        7 apart with_apart "drives apart, so that neither car affects the other";
    }

    /// Whether the player gives up the race.
    pub const fn resigns(self) -> bool {
        self.buttons & (1 << RESIGN_BIT) != 0
    }

    /// With or without giving up the race.
    #[must_use]
    pub const fn with_resign(mut self, resigns: bool) -> Self {
        self.buttons = self.buttons & !(1 << RESIGN_BIT) | (resigns as u8) << RESIGN_BIT;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steer_at(axis: i16) -> i8 {
        QuantizedInput::default().with_steer_axis(axis).steer()
    }

    #[test]
    fn the_stick_has_a_dead_zone_and_reaches_full_lock_both_ways() {
        assert_eq!([i16::MIN, -4000, 0, 4000, i16::MAX].map(steer_at), [-7, 0, 0, 0, 7]);
        assert!((0..=i16::MAX).all(|axis| steer_at(-axis) == -steer_at(axis)));
    }

    #[test]
    fn a_trembling_thumb_changes_nothing_wherever_it_rests() {
        for rest in (-32_000..32_000).step_by(50) {
            let tremble = |input: QuantizedInput, by: i16| input.with_steer_axis(rest + by);
            let settled = tremble(tremble(QuantizedInput::default(), 600), -600);
            assert_eq!(tremble(settled, 600), settled, "at {rest}");
        }
    }
}
