//! The tuning's values that each rules version stores, in their order.

use serde::{Deserialize, Serialize};

use crate::math::Fixed;
use crate::tuning::Tuning;

macro_rules! layout {
    ($layout:ident; $($name:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        pub(crate) struct $layout {
            $($name: $type,)*
        }

        impl $layout {
            pub fn of(tuning: &Tuning) -> Self {
                Self { $($name: tuning.$name,)* }
            }

            /// A value that came in a later version is the standard one.
            pub fn build(self) -> Result<Tuning, String> {
                let mut tuning = Tuning::standard();
                $(tuning.$name = self.$name;)*
                tuning.checked()
            }

            pub fn bytes(&self) -> Vec<u8> {
                [$(bytemuck::bytes_of(&self.$name),)*].concat()
            }
        }
    };
}

layout! {
    TuningV1;
    engine: Fixed, top_speed: Fixed, engine_braking: Fixed, brake: Fixed, handbrake: Fixed,
    reverse: Fixed, reverse_speed: Fixed, steer_rate: Fixed, steer_return_rate: Fixed,
    turn_radius: Fixed, turn_acceleration: Fixed, pivot_speed: Fixed, spin_response: Fixed,
    self_alignment: Fixed, grip: Fixed, tyre_stiffness: Fixed, braking_grip: Fixed,
    kerb_grip: Fixed, run_off_grip: Fixed, run_off_drag: Fixed, breakaway_speed: Fixed,
    drift_speed: Fixed, drift_rate: Fixed, drift_spin: Fixed, drift_grip: Fixed,
    drift_slip: Fixed, slide_carry: Fixed, drift_charge: Fixed, slipstream_charge: Fixed,
    boost_drain: Fixed, boost_minimum: Fixed, boost: Fixed, slipstream_length: Fixed,
    slipstream_half_width: Fixed, slipstream_speed: Fixed, slipstream_rate: Fixed,
    slipstream_shelter: Fixed, inertia: Fixed, barrier_bounce: Fixed, barrier_friction: Fixed,
    contact_bounce: Fixed, impact_threshold: Fixed, impact_quiet_frames: u8, wind_up_frames: u8,
    reload_frames: u16, shot_frames: u8, shot_speed: Fixed, hit_speed_kept: Fixed,
    stun_frames: u8, stuck_speed: Fixed, stuck_frames: u8, ghost_frames: u8,
    wrong_way_frames: u8, countdown_frames: u16, time_limit_frames: u16,
}
