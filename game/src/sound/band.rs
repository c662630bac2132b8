//! Plays a tune: melody, chords, bass and drums, sample by sample.

use std::f32::consts::TAU;

use super::tunes::Tune;

const QUAVERS_PER_BAR: usize = 8;
const QUAVERS: usize = 8 * QUAVERS_PER_BAR;
const FADE_S: f32 = 0.6;
/// No note begins or ends more suddenly, so that none clicks.
const EDGE_S: f32 = 0.006;

#[derive(Default)]
pub struct Band {
    /// The tune that is playing fades out before this one begins.
    pub wanted: Option<&'static Tune>,
    playing: Option<&'static Tune>,
    fade: f32,
    quavers_begun: usize,
    left_of_quaver_s: f32,
    melody: Note,
    chord: Note,
    bass: Note,
    drum: u8,
    drum_age_s: f32,
}

#[derive(Default)]
struct Note {
    hz: f32,
    age_s: f32,
    length_s: f32,
}

impl Note {
    /// A sine whose overtones die away sooner than it does.
    fn sample(&mut self, step_s: f32, overtone: f32, brightness: f32) -> f32 {
        self.age_s += step_s;
        let edges = (self.age_s.min(self.length_s - self.age_s) / EDGE_S).min(1.0);
        if edges <= 0.0 {
            return 0.0;
        }
        let (phase, decay) = (self.hz * self.age_s * TAU, 1.0 / (1.0 + 4.0 * self.age_s));
        (phase + (phase * overtone).sin() * brightness * decay).sin() * edges * decay.sqrt()
    }
}

/// The step that begins on a quaver of a line, and for how many it is held.
fn read(line: &str, quaver: usize) -> Option<(i32, usize)> {
    let mut rest = line.chars().filter(|letter| *letter != ' ').skip(quaver);
    let step = rest.next()?.to_digit(16)?;
    Some((step as i32, 1 + rest.take_while(|letter| *letter == '-').count()))
}

impl Band {
    fn begin_quaver(&mut self, tune: &Tune) {
        let quaver_s = 30.0 / tune.beats_per_minute;
        let (verse, quaver) = (self.quavers_begun / QUAVERS, self.quavers_begun % QUAVERS);
        let (root, within) = (tune.chords[quaver / QUAVERS_PER_BAR] - 1, quaver % QUAVERS_PER_BAR);
        let note = |(step, quavers): (i32, usize), octave: i32| {
            let semitones = tune.scale[(step - 1) as usize % 7] + 12 * ((step - 1) / 7 + octave);
            let hz = tune.tonic_hz * (semitones as f32 / 12.0).exp2();
            Note { hz, age_s: 0.0, length_s: quavers as f32 * quaver_s * 0.94 }
        };
        // The melody sits out every third verse, and comes back an octave lower in the second.
        if let Some(sung) = read(tune.melody, quaver).filter(|_| verse % 3 != 2) {
            self.melody = note(sung, -((verse % 3) as i32));
        }
        if let Some((step, quavers)) = read(tune.bass, within) {
            self.bass = note((root + step, quavers), -3 + i32::from(root < 3));
        }
        self.chord = note((root + [1, 3, 5, 8, 5, 3, 8, 5][within], 1), -1);
        if tune.drums.as_bytes()[within] != b'.' {
            (self.drum, self.drum_age_s) = (tune.drums.as_bytes()[within], 0.0);
        }
        self.quavers_begun += 1;
        self.left_of_quaver_s += quaver_s;
    }

    fn drum(&mut self, step_s: f32, hiss: f32) -> f32 {
        self.drum_age_s += step_s;
        let age_s = self.drum_age_s;
        let fade =
            |length_s: f32| (1.0 - age_s / length_s).max(0.0).powi(2) * (age_s * 900.0).min(1.0);
        match self.drum {
            b'k' => ((130.0 - 280.0 * age_s) * age_s * TAU).sin() * fade(0.17),
            b's' => (hiss * 0.4 + (190.0 * age_s * TAU).sin() * 0.3) * fade(0.14),
            _ => hiss * 0.14 * fade(0.05),
        }
    }

    /// Between -1 and 1. `hiss` is white noise.
    pub fn sample(&mut self, step_s: f32, hiss: f32) -> f32 {
        let is_same = self.wanted.map(|tune| tune.melody.as_ptr())
            == self.playing.map(|tune| tune.melody.as_ptr());
        self.fade = (self.fade + if is_same { step_s } else { -step_s } / FADE_S).clamp(0.0, 1.0);
        if !is_same && self.fade == 0.0 {
            *self = Self { wanted: self.wanted, playing: self.wanted, ..Self::default() };
        }
        let Some(tune) = self.playing else { return 0.0 };
        self.left_of_quaver_s -= step_s;
        if self.left_of_quaver_s <= 0.0 {
            self.begin_quaver(tune);
        }
        let notes = 0.26 * self.melody.sample(step_s, 2.0, 1.3)
            + 0.11 * self.chord.sample(step_s, 3.0, 0.7)
            + 0.28 * self.bass.sample(step_s, 1.0, 1.6);
        (notes + 0.34 * self.drum(step_s, hiss)) * self.fade
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::Setting::*;

    use super::*;
    use crate::sound::tunes;

    #[test]
    fn every_tune_has_whole_bars_and_plays_and_changes_with_no_click() {
        let mut band = Band::default();
        let mut last = 0.0;
        for tune in
            [Country, Harbour, Desert, Snow, City].map(tunes::of).into_iter().chain([&tunes::MENU])
        {
            let bars: Vec<_> =
                tune.melody.split(' ').chain([tune.bass, tune.drums]).map(str::len).collect();
            assert_eq!(bars, [QUAVERS_PER_BAR; 10], "{tune:?}");
            band.wanted = Some(tune);
            let mut peak = 0.0_f32;
            for _ in 0..20 * 44_100 {
                let sample = band.sample(1.0 / 44_100.0, 0.0);
                assert!((sample - std::mem::replace(&mut last, sample)).abs() < 0.2, "{tune:?}");
                peak = peak.max(sample.abs());
            }
            assert!((0.4..1.0).contains(&peak) && band.playing == Some(tune), "{peak}");
        }
    }
}
