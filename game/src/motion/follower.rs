//! Follows one car through everything: corrections, outages, and the way back from a wrong guess.

use slipframe_rules::Track;

use super::clip::Clip;
use super::glide::{Glide, Placed};
use super::pose::{FRAME_S, Pose, vector};
use super::smoothing::Smoother;

/// How long a car takes to turn into a ghost, or back.
const FADE_S: f32 = 0.3;
/// A guess that is further out than this is too much for a straight blend.
const GLIDE_FROM_M: f32 = 2.0;
/// After a longer leap of the race's clock, the picture cuts.
const CUT_S: f32 = 0.5;
/// A solid car that is really this near the other could hit it, so its glide runs so much faster.
const WITHIN_REACH_M: f32 = 25.0;
const HURRY: f32 = 6.0;

/// How a car stands to the one that the camera is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Solid,
    /// The cars pass through each other.
    Apart,
    /// As `Apart`, and it may really be far from here.
    Guessed,
}

/// A car as it is to be drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sighting {
    pub pose: Pose,
    /// A gate that it is near.
    pub gate: usize,
    /// From 0 for a solid car to 1 for a ghost.
    pub ghostliness: f32,
    /// It is not known to be here, so it makes no sound and leaves no mark.
    pub is_guess: bool,
}

#[derive(Default)]
pub struct Follower {
    smoother: Smoother,
    glide: Option<Glide>,
    /// The moment last drawn, the race's own pose for the car then, and what was drawn.
    last: Option<(f64, Pose, Sighting)>,
}

impl Follower {
    /// The car in `seat`, `elapsed_s` after it was last drawn.
    pub fn follow(
        &mut self,
        track: &Track,
        clip: &Clip,
        seat: usize,
        presence: Presence,
        elapsed_s: f32,
    ) -> Sighting {
        let (trail, car) = (clip.trail(seat), clip.state().car(seat));
        let raw = trail.pose();
        if let Some(drawn) = self.left_behind(trail.now, &raw, presence) {
            self.smoother = Smoother::default();
            self.glide = Some(Glide::new(track, drawn, (raw, car.gate()), self.glide.as_ref()));
        }
        let truth = (self.smoother.follow(&trail, elapsed_s).confined(track, car), car.gate());
        let other = vector(clip.state().car(1 - seat).position());
        let could_hit =
            presence == Presence::Solid && raw.position.distance(other) < WITHIN_REACH_M;
        let glide_s = if could_hit { elapsed_s * HURRY } else { elapsed_s };
        let (pose, gate) =
            self.glide.as_mut().map_or(truth, |glide| glide.advance(track, truth, glide_s));
        self.glide.take_if(|glide| glide.is_over());

        let is_gliding = self.glide.as_ref().is_some_and(|glide| !glide.has_arrived());
        let wanted = f32::from(is_gliding || presence != Presence::Solid);
        let ghostliness = self.last.map_or(wanted, |(.., last)| {
            let step = elapsed_s / FADE_S;
            wanted.clamp(last.ghostliness - step, last.ghostliness + step)
        });
        let is_guess = is_gliding || presence == Presence::Guessed;
        let sighting = Sighting { pose, gate, ghostliness, is_guess };
        self.last = Some((trail.now, raw, sighting));
        sighting
    }

    /// Where the car would be drawn now, if it was a guess and the race has since put it elsewhere.
    fn left_behind(&self, now: f64, raw: &Pose, presence: Presence) -> Option<Placed> {
        let (then, before, drawn) = self.last?;
        let passed_s = (now - then) as f32 * FRAME_S;
        let expected = before.position + before.velocity * passed_s;
        let has_jumped =
            raw.position.distance(expected) > GLIDE_FROM_M || raw.jumps != before.jumps;
        let was_guess = drawn.is_guess || presence == Presence::Guessed;
        let position = drawn.pose.position + drawn.pose.velocity * passed_s;
        (was_guess && has_jumped && passed_s.abs() < CUT_S)
            .then_some((Pose { position, ..drawn.pose }, drawn.gate))
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::{RaceState, Side};

    use super::*;
    use crate::fixtures::{bot_race, rules_for};

    /// Draws a car that is guessed to follow `guess`, until frame 20 shows that it follows `truth`.
    fn sightings(
        track: &Track,
        [guess, truth]: [&[RaceState]; 2],
        solid_from: usize,
    ) -> Vec<Sighting> {
        let mut follower = Follower::default();
        let draw = |frame: usize| {
            let (states, presence) = match frame {
                ..20 => (guess, Presence::Guessed),
                _ if frame < solid_from => (truth, Presence::Apart),
                _ => (truth, Presence::Solid),
            };
            let clip =
                Clip::new(states[frame - 2..=frame].to_vec(), states[frame].frame().into(), 0.0);
            // The two are cut from one race, so they are told apart by place and not by clock.
            if let Some((then, ..)) = &mut follower.last {
                *then = f64::from(states[frame].frame()) - 1.0;
            }
            follower.follow(track, &clip, 1, presence, FRAME_S)
        };
        (2..200).map(draw).collect()
    }

    #[test]
    fn a_wrong_guess_glides_along_the_road_and_turns_solid_only_when_there() {
        for name in Track::built_in_names() {
            let rules = rules_for(name, 2, false);
            let (track, states) = (rules.track(), bot_race(&rules, 1).0);
            let lap = states.iter().position(|state| state.car(1).laps_done() == 1).unwrap();
            // Forwards, backwards, by a few metres, and across the line.
            for (guess, truth) in [(400, 800), (900, 500), (600, 612), (lap - 150, lap + 100)] {
                let seen = sightings(track, [&states[guess..], &states[truth..]], 150);
                let case = format!("{name}, from {guess} to {truth}");
                let step = |at: usize| seen[at].pose.position.distance(seen[at - 1].pose.position);
                assert!(step(18) < 3.0 && (19..seen.len()).all(|at| step(at) < 15.0), "{case}");
                for (car, state) in seen.iter().zip(&states[truth + 2..]).skip(18) {
                    let left_m = car.pose.position.distance(vector(state.car(1).position()));
                    assert!(car.ghostliness == 1.0 && car.is_guess || left_m < 0.6, "{case}");
                    let gate = &track.gates()[car.gate];
                    let [left, right] = Side::BOTH.map(|side| vector(gate.road_edge(side)));
                    let off_m = car.pose.position.distance(left.midpoint(right));
                    assert!(off_m < left.distance(right) / 2.0 + 3.0, "{case}: {off_m} m");
                }
                assert_eq!(seen.last().unwrap().ghostliness, 0.0, "{case}");
            }
        }
    }

    #[test]
    fn a_car_that_could_hit_ours_is_shown_in_its_place_at_once() {
        let rules = rules_for("oval", 2, false);
        let states = bot_race(&rules, 1).0;
        let seen = sightings(rules.track(), [&states[600..], &states[250..]], 20);
        assert!(seen[17].is_guess && !seen[18 + 20].is_guess);
    }

    #[test]
    fn the_picture_cuts_when_the_true_race_ended_long_ago() {
        let rules = rules_for("oval", 2, false);
        let (states, mut follower) = (bot_race(&rules, 1).0, Follower::default());
        let mut draw = |frame: u32, presence| {
            let clip = Clip::around(frame.into(), |frame| states[frame as usize]);
            follower.follow(rules.track(), &clip, 1, presence, FRAME_S).pose.position
        };
        draw(900, Presence::Guessed);
        assert!(draw(600, Presence::Apart).distance(vector(states[600].car(1).position())) < 0.1);
    }

    #[test]
    fn a_car_fades_rather_than_flickers() {
        let rules = rules_for("oval", 1, false);
        let (clip, mut follower) =
            (Clip::new([rules.initial_state()], 0.0, 0.0), Follower::default());
        let mut draw = |apart| {
            let presence = if apart { Presence::Apart } else { Presence::Solid };
            follower.follow(rules.track(), &clip, 1, presence, FRAME_S).ghostliness
        };
        assert!((0..60).all(|frame| draw(frame % 2 == 1) < 0.1));
        assert_eq!((0..20).map(|_| draw(true)).fold(0.0, f32::max), 1.0);
    }
}
