//! Every number that shapes how a race feels, in one table.

use serde::{Deserialize, Deserializer, Serialize};

use crate::math::Fixed;

macro_rules! value {
    (Fixed, $number:literal) => {
        const { Fixed::lit(stringify!($number)) }
    };
    ($integer:ident, $number:literal) => {
        $number
    };
}

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident: $type:ident = $standard:literal, $low:literal to $high:literal;)*) => {
        /// The constants of handling and racing.
        ///
        /// A tuning travels in replays and from the host. Deserialising checks each value against
        /// a range within which the rules cannot overflow.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        pub struct Tuning {
            $($(#[$doc])* pub(crate) $name: $type,)*
        }

        impl Tuning {
            /// The tuning that the game ships with.
            pub fn standard() -> Self {
                Self { $($name: value!($type, $standard),)* }
            }

            /// Refuses a value that is out of its range.
            pub(crate) fn checked(self) -> Result<Self, String> {
                $(if !(value!($type, $low)..=value!($type, $high)).contains(&self.$name) {
                    return Err(format!(
                        "the tuning's {} is {}, outside {} to {}",
                        stringify!($name), self.$name, stringify!($low), stringify!($high),
                    ));
                })*
                Ok(self)
            }

            /// Brings every value into its range.
            pub(crate) fn clamped(self) -> Self {
                Self { $($name: self.$name.clamp(value!($type, $low), value!($type, $high)),)* }
            }

            /// Each value at the top of its range where `high` says so, else at the bottom.
            #[cfg(test)]
            pub(crate) fn extreme(mut high: impl FnMut() -> bool) -> Self {
                Self { $($name: if high() { value!($type, $high) } else { value!($type, $low) },)* }
            }
        }

        impl<'de> Deserialize<'de> for Tuning {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                struct Unchecked {
                    $($name: $type,)*
                }
                let Unchecked { $($name,)* } = Unchecked::deserialize(deserializer)?;
                Self { $($name,)* }.checked().map_err(serde::de::Error::custom)
            }
        }
    };
}

// Name, standard value, allowed range. Units are metres, seconds and radians.
tuning! {
    /// Acceleration from rest, in m/s².
    engine: Fixed = 15, 1 to 50;
    /// The speed at which drag cancels the engine, in m/s.
    top_speed: Fixed = 52, 10 to 80;
    /// Slowing with no pedal down, on top of drag, in m/s².
    engine_braking: Fixed = 2, 0 to 20;
    /// Slowing under the brake, in m/s².
    brake: Fixed = 26, 1 to 100;
    /// Slowing under the handbrake, in m/s².
    handbrake: Fixed = 7, 0 to 100;
    /// Acceleration in reverse, in m/s².
    reverse: Fixed = 10, 1 to 50;
    /// Top speed in reverse, in m/s.
    reverse_speed: Fixed = 12, 1 to 40;

    /// How fast the wheel turns away from centre, in full locks a second.
    steer_rate: Fixed = 6, 1 to 60;
    /// How fast it comes back, in full locks a second.
    steer_return_rate: Fixed = 10, 1 to 60;
    /// The circle that full lock asks for at low speed, in m.
    turn_radius: Fixed = 4.2, 2 to 20;
    /// The sideways acceleration that full lock asks for at high speed, in m/s².
    turn_acceleration: Fixed = 32, 5 to 100;
    /// Under throttle a slower car turns as at this speed, so that it can leave a wall, in m/s.
    pivot_speed: Fixed = 4, 0 to 10;
    /// How fast the car's spin follows the wheel, per second. Lower feels heavier.
    spin_response: Fixed = 11, 1 to 60;
    /// How hard a sliding car straightens itself, in rad/s when fully sideways.
    self_alignment: Fixed = 2.5, 0 to 10;

    /// The most sideways acceleration that the tyres give, in m/s².
    grip: Fixed = 25, 5 to 100;
    /// How fast gripping tyres cancel a slide, per second.
    tyre_stiffness: Fixed = 12, 1 to 60;
    /// The share of grip left while braking or on the handbrake.
    braking_grip: Fixed = 0.78, 0.1 to 1;
    /// The share of grip on a kerb.
    kerb_grip: Fixed = 0.92, 0.1 to 1;
    /// The share of grip on run-off.
    run_off_grip: Fixed = 0.7, 0.1 to 1;
    /// The share of its speed that a car loses each second on run-off.
    run_off_drag: Fixed = 0.65, 0 to 5;

    /// The sideways speed at which grip gives way to a drift, in m/s. Half of it holds one.
    breakaway_speed: Fixed = 4.5, 0.5 to 40;
    /// The least speed for a drift, in m/s.
    drift_speed: Fixed = 11, 1 to 40;
    /// How fast a drift sets in and lets go, per second.
    drift_rate: Fixed = 5, 0.5 to 60;
    /// Extra spin at full lock in a drift, in rad/s.
    drift_spin: Fixed = 1.3, 0 to 4;
    /// Sideways acceleration in a full drift, in m/s². Above `grip`, so a drift turns tighter.
    drift_grip: Fixed = 28, 5 to 100;
    /// The sine of the slip angle at which a drift reaches `drift_grip`.
    drift_slip: Fixed = 0.45, 0.1 to 1;
    /// The share of a slide's energy that the tyres turn into forward speed.
    slide_carry: Fixed = 0.6, 0 to 1;

    /// Boost gained in a full drift, in tanks a second.
    drift_charge: Fixed = 0.36, 0 to 10;
    /// Boost gained in a full slipstream, in tanks a second.
    slipstream_charge: Fixed = 0.1, 0 to 10;
    /// Boost spent, in tanks a second.
    boost_drain: Fixed = 0.5, 0.05 to 10;
    /// The least charge that lights the boost, in tanks.
    boost_minimum: Fixed = 0.15, 0 to 1;
    /// Extra acceleration while boosting, in m/s².
    boost: Fixed = 11, 0 to 50;

    /// How far a slipstream reaches behind a car, in m.
    slipstream_length: Fixed = 40, 5 to 45;
    /// How far it reaches to each side, in m.
    slipstream_half_width: Fixed = 2.6, 0.5 to 10;
    /// The least speed of a car that leaves one, in m/s.
    slipstream_speed: Fixed = 20, 1 to 80;
    /// How fast its effect builds and fades, per second.
    slipstream_rate: Fixed = 1.5, 0.1 to 60;
    /// The share of drag that it removes.
    slipstream_shelter: Fixed = 0.3, 0 to 0.9;

    /// Moment of inertia over mass, in m². Higher means that a knock spins a car less.
    inertia: Fixed = 3, 1 to 20;
    /// The share of closing speed that a barrier gives back.
    barrier_bounce: Fixed = 0.15, 0 to 1;
    /// Speed lost along a barrier, as a share of the blow. Much lower, and it beats braking.
    barrier_friction: Fixed = 0.7, 0 to 2;
    /// The share of closing speed that two cars give back.
    contact_bounce: Fixed = 0.3, 0 to 1;
    /// The least blow that counts as an impact event, in m/s.
    impact_threshold: Fixed = 1.5, 0.1 to 20;
    /// Blows and touches closer together than this count as one.
    impact_quiet_frames: u8 = 12, 1 to 255;

    /// From pressing fire to the shot. The press reaches the other peer within this time.
    wind_up_frames: u8 = 12, 1 to 255;
    /// From a shot until the next can be wound up.
    reload_frames: u16 = 240, 1 to 3600;
    /// How long a shot flies.
    shot_frames: u8 = 50, 1 to 255;
    /// A shot's speed on top of its car's, in m/s.
    shot_speed: Fixed = 60, 10 to 80;
    /// The share of its speed that a car keeps when hit.
    hit_speed_kept: Fixed = 0.65, 0 to 1;
    /// How long a hit cuts the engine.
    stun_frames: u8 = 24, 0 to 255;

    /// A car below this speed with a pedal down is stuck, in m/s.
    stuck_speed: Fixed = 1.5, 0 to 10;
    /// How long a car is stuck before it is put back on the road.
    stuck_frames: u8 = 180, 30 to 255;
    /// How long a respawned car passes through the other, and cannot respawn again.
    ghost_frames: u8 = 90, 2 to 255;
    /// How long a car goes the wrong way before the warning.
    wrong_way_frames: u8 = 45, 1 to 255;
    /// The length of the countdown.
    countdown_frames: u16 = 180, 1 to 3600;
    /// How long the second car has to finish after the first.
    time_limit_frames: u16 = 1200, 1 to 36000;
}
