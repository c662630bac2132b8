//! Every sound in the game, computed sample by sample.

use std::f32::consts::TAU;

use super::band::Band;

pub const SAMPLE_RATE: u32 = 44_100;
const STEP_S: f32 = 1.0 / SAMPLE_RATE as f32;
/// Also bounds the queue on a machine with no audio device, where nothing ever plays it.
const MAX_VOICES: usize = 16;
/// The share of the way to its target that a level moves each sample, so that nothing clicks.
const GLIDE: f32 = 0.0008;

/// A sound with a start and an end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    MenuMove,
    MenuAccept,
    Count,
    Go,
    Lap,
    Impact,
    Boost,
    WindUp,
    Shot,
    Hit,
    Respawn,
    Win,
    Lose,
}

/// The sounds that a car makes all the time. Each is from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct CarNoise {
    pub loudness: f32,
    pub revs: f32,
    pub throttle: f32,
    pub squeal: f32,
    pub rumble: f32,
}

#[derive(Default)]
pub struct Synth {
    pub volume: f32,
    /// A share of `volume`.
    pub music_volume: f32,
    pub band: Band,
    pub cars: [CarNoise; 2],
    /// The two volumes, on their way to the settings.
    levels: [f32; 2],
    engines: [Engine; 2],
    voices: Vec<Voice>,
    noise: Noise,
}

impl Synth {
    pub fn play(&mut self, effect: Effect, gain: f32) {
        if self.voices.len() == MAX_VOICES {
            self.voices.remove(0);
        }
        self.voices.push(Voice { effect, gain, age_s: 0.0 });
    }

    pub fn fill(&mut self, samples: &mut [f32]) {
        for sample in samples {
            self.noise.advance();
            for (level, target) in self.levels.iter_mut().zip([self.volume, self.music_volume]) {
                *level += (target - *level).clamp(-GLIDE, GLIDE);
            }
            let [volume, music_volume] = self.levels;
            let mut mix = self.band.sample(STEP_S, self.noise.hiss) * music_volume;
            for (engine, car) in self.engines.iter_mut().zip(&self.cars) {
                mix += engine.sample(car, &self.noise);
            }
            self.voices.retain_mut(|voice| {
                voice.age_s += STEP_S;
                let sample = voice.effect.sample(voice.age_s, &self.noise);
                mix += sample.unwrap_or(0.0) * voice.gain;
                sample.is_some()
            });
            *sample = mix.tanh() * volume;
        }
    }
}

/// White noise, and the same with more and more of its top taken off.
#[derive(Default)]
struct Noise {
    seed: u32,
    hiss: f32,
    rush: f32,
    roar: f32,
}

impl Noise {
    fn advance(&mut self) {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.hiss = self.seed as i32 as f32 / i32::MAX as f32;
        self.rush += (self.hiss * 2.0 - self.rush) * 0.15;
        self.roar += (self.hiss * 6.0 - self.roar) * 0.015;
    }
}

#[derive(Default)]
struct Engine {
    now: CarNoise,
    crank_turns: f32,
    squeal_turns: f32,
    muffled: f32,
}

impl Engine {
    fn sample(&mut self, target: &CarNoise, noise: &Noise) -> f32 {
        let now = &mut self.now;
        for (level, target) in [
            (&mut now.loudness, target.loudness),
            (&mut now.revs, target.revs),
            (&mut now.throttle, target.throttle),
            (&mut now.squeal, target.squeal),
            (&mut now.rumble, target.rumble),
        ] {
            *level += (target - *level) * GLIDE;
        }
        self.crank_turns = (self.crank_turns + (24.0 + 74.0 * now.revs) * STEP_S).fract();
        let saw = |harmonic: f32| (self.crank_turns * harmonic).fract() * 2.0 - 1.0;
        let exhaust = 0.6 * saw(2.0) + 0.3 * saw(1.0) + 0.25 * saw(3.0) + 0.15 * noise.rush;
        // An open throttle lets more of the harmonics through.
        self.muffled += (exhaust - self.muffled) * (0.04 + 0.1 * now.throttle);

        self.squeal_turns = (self.squeal_turns + (880.0 + 260.0 * noise.roar) * STEP_S).fract();
        let squeal = (self.squeal_turns * TAU).sin() * 0.07 + noise.rush * 0.06;
        let engine = self.muffled * (0.16 + 0.1 * now.throttle);
        (engine + squeal * now.squeal + noise.roar * 0.3 * now.rumble) * now.loudness
    }
}

struct Voice {
    effect: Effect,
    gain: f32,
    age_s: f32,
}

impl Effect {
    /// The sample at `t` seconds, or `None` once the sound is over.
    fn sample(self, t: f32, noise: &Noise) -> Option<f32> {
        let fade = |length_s: f32| {
            (t < length_s).then(|| (t * 400.0).min(1.0) * (1.0 - t / length_s).powi(2))
        };
        let sweep = |hz: f32, hz_per_s: f32| ((hz + hz_per_s * t / 2.0) * t * TAU).sin();
        Some(match self {
            Self::MenuMove => 0.1 * melody(t, &[660.0], 0.0, 0.06)?,
            Self::MenuAccept => 0.12 * melody(t, &[660.0, 990.0], 0.05, 0.1)?,
            Self::Count => 0.3 * melody(t, &[440.0], 0.0, 0.35)?,
            Self::Go => 0.35 * melody(t, &[880.0], 0.0, 0.9)?,
            Self::Lap => 0.22 * melody(t, &[784.0, 1175.0], 0.09, 0.35)?,
            Self::Win => {
                0.25 * melody(t, &[523.3, 659.3, 784.0, 1046.5, 784.0, 1046.5], 0.13, 0.7)?
            }
            Self::Lose => 0.22 * melody(t, &[440.0, 392.0, 329.6], 0.2, 0.7)?,
            Self::Impact => fade(0.3)? * (0.6 * sweep(110.0, -220.0) + 0.5 * noise.rush),
            Self::Boost => fade(0.8)? * (0.35 * noise.rush + 0.12 * sweep(140.0, 500.0)),
            Self::WindUp => {
                (t < 0.2).then(|| (t * 0.8).min((0.2 - t) * 20.0) * sweep(400.0, 5000.0))?
            }
            Self::Shot => fade(0.25)? * 0.3 * sweep(1500.0, -5000.0),
            Self::Hit => fade(0.6)? * (0.7 * noise.roar + 0.3 * sweep(300.0, -420.0)),
            Self::Respawn => fade(0.4)? * 0.2 * sweep(300.0, 1500.0),
        })
    }
}

/// Bell-like notes that start `spacing_s` apart and each ring for `ring_s`.
fn melody(t: f32, notes_hz: &[f32], spacing_s: f32, ring_s: f32) -> Option<f32> {
    let note = |(index, hz): (usize, &f32)| {
        let t = t - index as f32 * spacing_s;
        if !(0.0..ring_s).contains(&t) {
            return 0.0;
        }
        let tone = (hz * t * TAU).sin() + 0.25 * (3.0 * hz * t * TAU).sin();
        tone * (t * 300.0).min(1.0) * (1.0 - t / ring_s).powi(2)
    };
    let length_s = (notes_hz.len() - 1) as f32 * spacing_s + ring_s;
    (t < length_s).then(|| notes_hz.iter().enumerate().map(note).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_second(synth: &mut Synth) -> Vec<f32> {
        let mut samples = vec![0.0; SAMPLE_RATE as usize];
        synth.fill(&mut samples);
        samples
    }

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    /// The frequency, below 250 Hz, that holds the most energy.
    fn pitch_hz(samples: &[f32]) -> u32 {
        let energy = |hz: u32| {
            let turn =
                |index: usize| glam::Vec2::from_angle(index as f32 * STEP_S * hz as f32 * TAU);
            let terms = samples.iter().enumerate().step_by(16);
            terms.map(|(index, sample)| turn(index) * *sample).sum::<glam::Vec2>().length()
        };
        (20..250).max_by(|a, b| energy(*a).total_cmp(&energy(*b))).unwrap()
    }

    #[test]
    fn the_engine_rises_in_pitch_with_its_revs() {
        let [idle, flat_out] = [0.0, 1.0].map(|revs| {
            let mut synth = Synth { volume: 1.0, ..Synth::default() };
            synth.cars[0] = CarNoise { loudness: 1.0, revs, ..CarNoise::default() };
            one_second(&mut synth);
            pitch_hz(&one_second(&mut synth))
        });
        assert!(flat_out > 3 * idle, "{idle} Hz at idle, {flat_out} Hz flat out");
    }

    #[test]
    fn every_effect_is_heard_and_then_ends() {
        use Effect::*;
        for effect in [
            MenuMove, MenuAccept, Count, Go, Lap, Impact, Boost, WindUp, Shot, Hit, Respawn, Win,
            Lose,
        ] {
            let mut synth = Synth { volume: 1.0, ..Synth::default() };
            one_second(&mut synth);
            synth.play(effect, 1.0);
            let heard = [(); 2].map(|()| one_second(&mut synth)).concat();
            assert!((0.05..1.0).contains(&peak(&heard)), "{effect:?}");
            let end = heard.iter().rposition(|sample| *sample != 0.0).unwrap();
            assert!(peak(&heard[end - 20..]) < 0.02, "{effect:?} ends with a click");
            assert_eq!(peak(&one_second(&mut synth)), 0.0, "{effect:?}");
        }
    }

    #[test]
    fn a_change_of_volume_is_no_step() {
        let mut synth = Synth { volume: 1.0, ..Synth::default() };
        synth.cars[0] = CarNoise { loudness: 1.0, ..CarNoise::default() };
        one_second(&mut synth);
        synth.volume = 0.0;
        let fading = one_second(&mut synth);
        assert!(peak(&fading[..500]) > 0.02 && peak(&fading[2000..]) == 0.0);
    }

    #[test]
    fn effects_do_not_pile_up_when_nothing_plays_them() {
        let mut synth = Synth::default();
        (0..1000).for_each(|_| synth.play(Effect::Impact, 1.0));
        assert_eq!(synth.voices.len(), MAX_VOICES);
    }
}
