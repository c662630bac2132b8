//! The lesson: five things to try on the oval, behind a coach who waits.

use slipframe_rules::{
    CarChoice, CarModel, MAX_LAPS, QuantizedInput, RaceFrameRules, RaceOptions, RaceState, Track,
};

use super::setup::standard_rules;
use crate::motion::{FRAME_S, number, vector};

/// In m/s: 80 and 30 km/h.
const FAST: f32 = 22.2;
const SLOW: f32 = 8.3;
/// The coach eases off with this much lead, and stops with the second.
const COACH_LEAD_M: [f32; 2] = [26.0, 60.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Skill {
    Steer,
    Brake,
    Drift,
    Boost,
    Slipstream,
}

impl Skill {
    pub const ALL: [Self; 5] =
        [Self::Steer, Self::Brake, Self::Drift, Self::Boost, Self::Slipstream];
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lesson {
    pub learnt: usize,
    /// How many of those were passed over.
    pub skipped: usize,
    /// With the skill in hand, from 0 to 1.
    pub progress: f32,
}

impl Lesson {
    pub fn rules(car: CarChoice) -> RaceFrameRules {
        let track = Track::built_in("oval").expect("it is built in");
        let options = RaceOptions { laps: MAX_LAPS, ..RaceOptions::default() };
        standard_rules(track, options).with_cars([car, CarChoice::new(CarModel::Truck, 2)])
    }

    /// None once the lesson is over.
    pub fn skill(&self) -> Option<Skill> {
        Skill::ALL.get(self.learnt).copied()
    }

    fn move_on(&mut self) {
        (self.learnt, self.progress) = (self.learnt + 1, 0.0);
    }

    pub fn skip(&mut self) {
        self.skipped += 1;
        self.move_on();
    }

    /// Takes each frame once.
    pub fn watch(&mut self, state: &RaceState) {
        let (car, Some(skill)) = (state.car(0), self.skill()) else { return };
        let speed = number(car.speed());
        let held_for =
            |is_so: bool, seconds: f32| self.progress + f32::from(is_so) * FRAME_S / seconds;
        self.progress = match skill {
            Skill::Steer => held_for(speed > SLOW && number(car.steering()).abs() > 0.1, 2.0),
            Skill::Brake if self.progress < 0.5 => (speed / FAST).min(1.0) / 2.0,
            Skill::Brake if car.is_braking() => {
                self.progress.max(0.5 + 0.5 * (FAST - speed) / (FAST - SLOW))
            }
            Skill::Brake => self.progress,
            Skill::Drift => {
                held_for(number(car.drift()) > 0.5 && number(car.slip()).abs() > 3.0, 1.5)
            }
            Skill::Boost => held_for(car.is_boosting(), 0.7),
            Skill::Slipstream => held_for(number(car.slipstream()) > 0.3, 2.0),
        };
        if self.progress >= 1.0 {
            self.move_on();
        }
    }

    /// Holds the coach's own driving back, so that the player can always catch up.
    pub fn coach(input: QuantizedInput, state: &RaceState) -> QuantizedInput {
        let (pupil, coach) = (state.car(0), state.car(1));
        let lead_m = vector(coach.position() - pupil.position()).length()
            * f32::from(state.position(1) == 1);
        let speed = number(coach.speed());
        let calm =
            input.with_boost(false).with_respawn(input.respawn() && lead_m < COACH_LEAD_M[0]);
        if lead_m > COACH_LEAD_M[1] {
            calm.with_throttle(false).with_brake(speed > 3.0 && !coach.is_wrong_way())
        } else {
            calm.with_throttle(input.throttle() && (lead_m < COACH_LEAD_M[0] || speed < SLOW))
        }
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::{Bot, BotLevel, FRAMES_PER_SECOND};

    use super::*;

    /// Two minutes of driving well, with `extra` controls.
    fn taken(extra: impl Fn(&Lesson, &RaceState, QuantizedInput) -> QuantizedInput) -> Lesson {
        let rules = Lesson::rules(CarChoice::default());
        let [mut pupil, mut coach] = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Easy, 1));
        let (mut lesson, mut state) = (Lesson::default(), rules.initial_state());
        for _ in 0..120 * FRAMES_PER_SECOND {
            let plain = pupil.drive(&state).with_boost(false).with_handbrake(false);
            let inputs =
                [extra(&lesson, &state, plain), Lesson::coach(coach.drive(&state), &state)];
            state = rules.advance_one_frame(&state, inputs);
            lesson.watch(&state);
        }
        lesson
    }

    #[test]
    fn doing_as_told_ends_it_within_two_minutes_and_only_steering_does_not() {
        let told = taken(|lesson, state, input| match lesson.skill() {
            Some(Skill::Brake) if lesson.progress >= 0.5 => {
                input.with_throttle(false).with_brake(true)
            }
            Some(Skill::Boost)
                if number(state.car(0).boost_charge()) > 0.2 || state.car(0).is_boosting() =>
            {
                input.with_boost(true)
            }
            Some(Skill::Drift | Skill::Boost) => input.with_handbrake(input.steer().abs() > 2),
            Some(Skill::Slipstream) if state.position(0) == 1 => input.with_throttle(false),
            _ => input,
        });
        assert_eq!(told.skill(), None, "{told:?}");
        assert_eq!(taken(|_, _, input| input).skill(), Some(Skill::Brake));
    }
}
