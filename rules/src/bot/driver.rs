//! One decision: where to aim, how fast to go, and what to do about the other car.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::level::BotLevel;
use super::line::{self, Mark};
use super::passage;
use super::tactics::Tactics;
use crate::car::Car;
use crate::frame::footing::Footing;
use crate::frame::{catch_up, handling};
use crate::input::QuantizedInput;
use crate::math::{Fixed, Vec2};
use crate::rules::RaceFrameRules;
use crate::track::Surface;

/// The bot aims this far ahead, plus the distance it covers in `AIM_SECONDS`.
const AIM_METRES: Fixed = Fixed::int(5);
const AIM_SECONDS: Fixed = Fixed::lit("0.3");
const MAX_AIM_GATES: usize = 30;
/// Its mood, which shifts its line and pace a little, changes this often.
const MOOD_GATES: i32 = 60;
/// Between the cars' centres when passing. Tight enough that they sometimes rub.
const PASSING_ROOM: Fixed = Fixed::lit("2.7");
/// How much faster it takes a corner when a duel's point is near.
const RISKY_PACE: Fixed = Fixed::lit("1.04");
/// It blocks only where it has this much speed in hand, in m/s.
const SPARE_TO_BLOCK: Fixed = Fixed::int(6);
/// Counted in decisions, ten to the second.
const PATIENCE: u32 = 5;
const REVERSING: u32 = 8;
const GIVE_UP: u32 = 70;
/// Losing this much ground is a jump to an earlier state, not a bad corner.
const JUMP_GATES: i32 = 40;

#[derive(Clone, Debug)]
pub(super) struct Driver {
    seat: usize,
    level: BotLevel,
    seed: u64,
    line: Vec<Mark>,
    /// Decisions spent nearly at rest, and those left in reverse.
    stalled: u32,
    reversing: u32,
    /// The furthest it has come, and the decisions since.
    furthest: i32,
    fruitless: u32,
}

impl Driver {
    pub fn new(rules: &RaceFrameRules, seat: usize, level: BotLevel, seed: u64) -> Self {
        let line = line::plan(&rules.track, &rules.vehicles[seat], &level.skill());
        Self { seat, level, seed, line, stalled: 0, reversing: 0, furthest: i32::MIN, fruitless: 0 }
    }

    pub fn decide(
        &mut self,
        rules: &RaceFrameRules,
        [car, rival]: [&Car; 2],
        tactics: Tactics,
        held: QuantizedInput,
    ) -> QuantizedInput {
        let is_near = rules.track.is_same_stretch(car.place.gate, rival.place.gate);
        let rival = (is_near && !rival.is_ghost()).then_some(rival);
        let aim = passage::swerve(&rules.track, car, self.aim(rules, car, rival, tactics));
        if let Some(input) = self.recover(car, aim) {
            return input;
        }
        let lock = lock_needed(rules, self.seat, car, aim);
        let input = self.pedals(rules, car, lock, tactics, held).with_steer(steer(lock, held));
        input
            .with_fire(rules.options.weapons && rival.is_some_and(|rival| is_in_sights(car, rival)))
    }

    fn mark(&self, car: &Car, gates_ahead: usize) -> &Mark {
        &self.line[(car.gate() + gates_ahead) % self.line.len()]
    }

    /// Whether the road ahead can be taken faster than `speed`.
    fn is_open(&self, car: &Car, speed: Fixed) -> bool {
        (0..30).step_by(5).all(|ahead| self.mark(car, ahead).speed > speed)
    }

    /// From the car to a point ahead: on the line, beside a rival that is in the way, or in front
    /// of one that it blocks.
    fn aim(
        &self,
        rules: &RaceFrameRules,
        car: &Car,
        rival: Option<&Car>,
        tactics: Tactics,
    ) -> Vec2 {
        let gates = rules.track.gates();
        let gate = |ahead: usize| &gates[(car.gate() + ahead) % gates.len()];
        let reach = AIM_METRES + car.speed() * AIM_SECONDS;
        let is_far = |&ahead: &usize| {
            let point = gate(ahead).point_at(self.mark(car, ahead).offset);
            // In a hairpin the line comes back, and a far point on it is behind the barrier.
            let has_turned = gate(ahead).forward().dot(gate(0).forward()) < Fixed::ZERO;
            has_turned || !point.is_within(reach, car.position)
        };
        let ahead = (2..MAX_AIM_GATES).find(is_far).unwrap_or(MAX_AIM_GATES);
        let (right, left) = self.mark(car, ahead).lanes;
        let mut offset = self.mark(car, ahead).offset + mood(self.seed, car, 0) / 2;

        let blocks = tactics.blocks
            && self.level.skill().blocks
            && self.is_open(car, car.speed() + SPARE_TO_BLOCK);
        if let Some(rival) = rival.filter(|_| blocks) {
            offset = gates[rival.gate()].offset(rival.position);
        } else if let Some(rival) = rival.filter(|rival| is_in_the_way(car, rival)) {
            let theirs = gates[rival.gate()].offset(rival.position);
            let (on_left, on_right) = (theirs + PASSING_ROOM, theirs - PASSING_ROOM);
            let is_alongside = (rival.position - car.position).dot(car.heading) < Car::LENGTH;
            let prefers_left = gate(0).offset(car.position) > theirs;
            let has_room = if prefers_left { on_left <= left } else { on_right >= right };
            let goes_left = prefers_left == (has_room || is_alongside);
            offset = if goes_left { offset.max(on_left) } else { offset.min(on_right) };
        }
        gate(ahead).point_at(offset.clamp(right, left)) - car.position
    }

    fn pedals(
        &self,
        rules: &RaceFrameRules,
        car: &Car,
        lock: Fixed,
        tactics: Tactics,
        held: QuantizedInput,
    ) -> QuantizedInput {
        let (skill, speed) = (self.level.skill(), car.speed());
        let tuning = &rules.vehicles[self.seat].tuning;
        // A tow gives more grip than the line was planned for.
        let towed = catch_up::grip_with(car.tow).sqrt();
        let daring = if tactics.takes_risks { RISKY_PACE } else { Fixed::ONE };
        let pace = (Fixed::ONE + (mood(self.seed, car, 1) - Fixed::ONE) / 50) * towed * daring;
        let mut limit = self.mark(car, 1).speed.min(self.mark(car, 2).speed) * pace;
        if lock.abs() > Fixed::ONE {
            // Off the line, and the corner is tighter than planned.
            limit = limit.min((speed / lock.abs().sqrt()).max(Fixed::int(9)));
        }
        let top_speed = skill.top_speed + car.tow + Fixed::int(tactics.takes_risks.into());
        let cruise = limit.min(tuning.top_speed * top_speed);
        let slack = if held.throttle() { Fixed::HALF } else { -Fixed::HALF };
        let throttle = speed < cruise + slack;

        let is_open = self.is_open(car, (speed + Fixed::int(4)) / towed);
        let is_steady =
            lock.abs() < const { Fixed::lit("0.7") } && car.surface() != Surface::RunOff;
        let saved = if tactics.takes_risks { Fixed::ZERO } else { Fixed::HALF };
        let has_charge = car.is_boosting() || car.boost_charge() > tuning.boost_minimum.max(saved);
        let is_long_corner = (0..16).step_by(3).all(|ahead| {
            let mark = self.mark(car, ahead);
            mark.curvature * -lock.signum() * speed * speed
                > tuning.grip * const { Fixed::lit("0.7") }
        });
        let flicks = skill.drifts
            && is_long_corner
            && car.drift() < Fixed::HALF
            && lock.abs() > const { Fixed::lit("0.7") }
            && speed > tuning.drift_speed * 2;
        QuantizedInput::default()
            .with_throttle(throttle)
            .with_brake(speed > limit + Fixed::int(2))
            .with_handbrake(flicks)
            .with_boost(skill.boosts && throttle && is_open && is_steady && has_charge)
    }

    /// Backs away when it is stopped, and respawns if it has got nowhere for seven seconds.
    fn recover(&mut self, car: &Car, aim: Vec2) -> Option<QuantizedInput> {
        self.fruitless += 1;
        let gives_up = self.fruitless > GIVE_UP;
        let has_jumped_back = car.place.progress < self.furthest.saturating_sub(JUMP_GATES);
        if car.place.progress > self.furthest || has_jumped_back || gives_up {
            (self.furthest, self.fruitless) = (car.place.progress, 0);
        }
        if gives_up {
            return Some(QuantizedInput::default().with_respawn(true));
        }
        self.stalled =
            if car.speed() < Fixed::int(2) && self.reversing == 0 { self.stalled + 1 } else { 0 };
        if self.stalled > PATIENCE {
            self.reversing = REVERSING;
        }
        self.reversing = self.reversing.saturating_sub(1);
        // In reverse, steering right swings the nose left.
        let steer = QuantizedInput::MAX_STEER * car.heading.cross(aim).signum() as i8;
        (self.reversing > 0).then(|| QuantizedInput::default().with_brake(true).with_steer(steer))
    }
}

/// From -1 to 1, steady over a stretch of road.
pub(super) fn mood(seed: u64, car: &Car, about: u8) -> Fixed {
    let [a, b, c, d] = car.place.progress.div_euclid(MOOD_GATES).to_le_bytes();
    Fixed::ratio((xxh3_64_with_seed(&[a, b, c, d, about], seed) % 201) as i64 - 100, 100)
}

/// Pure pursuit: the share of full lock, rightwards, that puts the car on an arc through `aim`.
pub(super) fn lock_needed(rules: &RaceFrameRules, seat: usize, car: &Car, aim: Vec2) -> Fixed {
    let vehicle = &rules.vehicles[seat];
    let tuning = &vehicle.tuning;
    let course = (car.velocity + car.heading * 4).direction();
    let sine = aim.direction().cross(course);
    if aim.dot(course) < Fixed::ZERO {
        return Fixed::int(if sine < Fixed::ZERO { -4 } else { 4 });
    }
    let speed = car.speed().max(Fixed::int(4));
    let spin = sine * speed * 2 / aim.length().max(Fixed::int(2));
    let grip = Footing::under(car, &rules.track, vehicle).turn;
    // Gripping tyres slip a little, and the car spends some of its lock on straightening that.
    let loss = tuning.self_alignment / tuning.tyre_stiffness * (Fixed::ONE - car.drift());
    let full_lock = handling::full_lock_spin(speed, grip, tuning).max(const { Fixed::lit("0.1") });
    spin * (Fixed::ONE + loss) / full_lock
}

/// Keeps the step that it holds unless another is clearly better.
pub(super) fn steer(lock: Fixed, held: QuantizedInput) -> i8 {
    let steps = lock.limit(Fixed::ONE) * i32::from(QuantizedInput::MAX_STEER);
    if (steps - Fixed::int(held.steer().into())).abs() < const { Fixed::lit("0.8") } {
        return held.steer();
    }
    (steps + Fixed::HALF * steps.signum()).times(1) as i8
}

/// Whether the rival is alongside, or will be within a second. Further back, the bot stays in its
/// slipstream.
fn is_in_the_way(car: &Car, rival: &Car) -> bool {
    let ahead = (rival.position - car.position).dot(car.heading);
    let closing = (car.velocity - rival.velocity).dot(car.heading).max(Fixed::ZERO);
    ahead > -Car::HALF_AXIS && ahead < Car::LENGTH + Fixed::int(2) + closing
}

fn is_in_sights(car: &Car, rival: &Car) -> bool {
    // Roughly where the rival will be, against the car, by the time a shot gets there.
    let target = rival.position - car.position + (rival.velocity - car.velocity) / 2;
    car.reload_frames() == 0
        && target.dot(car.heading) > Car::LENGTH
        && car.heading.cross(target).abs() < Car::WIDTH
}
