//! Two time trials' best laps, played as if they had set out together.

use slipframe_rollback::Replay;
use slipframe_rules::{FRAMES_PER_SECOND, RaceFrameRules};

use super::{FRAMES_A_MOMENT, MAX_MOMENTS, Moment, Playback, Pose, centre_line, has_started, pose};
use crate::story::Story;

const SECTIONS: usize = 10;
const CHART_POINTS: u32 = 200;

struct Sample {
    /// Since the lap began.
    ms: f64,
    /// The furthest that the car has got, as a share of the lap.
    share: f64,
    pose: Pose,
}

struct Lap {
    ms: u32,
    /// A frame each, from before its start or from the grid, to past its end.
    samples: Vec<Sample>,
}

impl Lap {
    fn best_of(replay: &Replay<RaceFrameRules>) -> Option<Self> {
        let gates = replay.game().track().gates().len() as f64;
        let (mut story, mut run) = (Story::default(), Vec::new());
        for state in replay.states().filter(has_started) {
            story.watch(&state);
            run.push((
                state.clock_ms(),
                state.covered(0) as f64 / 1000.0 / gates,
                pose(state.car(0)),
            ));
        }
        let times = &story.lap_times_ms[0];
        let (number, &ms) = times.iter().enumerate().min_by_key(|(_, ms)| **ms)?;
        let began_ms: u32 = times[..number].iter().sum();
        let first = run.partition_point(|(at, ..)| *at <= began_ms).saturating_sub(1);
        let last = run.partition_point(|(at, ..)| *at < began_ms + ms).min(run.len() - 1);
        let samples = run[first..=last].iter().scan(f64::MIN, |furthest, (at, laps, pose)| {
            *furthest = furthest.max(laps - number as f64);
            Some(Sample { ms: f64::from(*at) - f64::from(began_ms), share: *furthest, pose: *pose })
        });
        Some(Self { ms, samples: samples.collect() })
    }

    /// When it got so far. A run-up from the grid counts in the first part.
    fn ms_at(&self, share: f64) -> f64 {
        let next = self.samples.partition_point(|sample| sample.share < share);
        match self.samples.get(next.saturating_sub(1)..=next) {
            _ if share <= 0.0 => 0.0,
            Some([before, after]) if share < 1.0 => {
                let part = (share - before.share) / (after.share - before.share);
                before.ms + (after.ms - before.ms) * part
            }
            Some([only]) => only.ms.max(0.0),
            _ => self.ms.into(),
        }
    }

    /// It waits at the line once it has finished.
    fn at(&self, ms: u32) -> &Sample {
        let next = self.samples.partition_point(|sample| sample.ms < f64::from(ms));
        &self.samples[next.min(self.samples.len() - 1)]
    }
}

pub struct Section {
    pub points: String,
    /// From the start line.
    pub metres: [u32; 2],
    /// What the first lap gains on the second.
    pub gain_ms: i32,
}

pub struct Comparison {
    pub playback: Playback,
    pub laps_ms: [u32; 2],
    /// How far the first lap is ahead, at even distances from line to line.
    pub leads_ms: Vec<i32>,
    pub sections: Vec<Section>,
}

impl Comparison {
    /// Both are on one track. `None` if either has no whole lap.
    pub fn of(replays: [&Replay<RaceFrameRules>; 2]) -> Option<Self> {
        let (laps, track) =
            ([Lap::best_of(replays[0])?, Lap::best_of(replays[1])?], replays[0].game().track());
        let lead_at = |share: f64| (laps[1].ms_at(share) - laps[0].ms_at(share)).round() as i32;

        let end_ms = laps[0].ms.max(laps[1].ms);
        let step = (FRAMES_A_MOMENT * 1000 / FRAMES_PER_SECOND).max(end_ms / MAX_MOMENTS);
        let moment = |ms: u32| {
            let [one, other] = laps.each_ref().map(|lap| lap.at(ms));
            let poses =
                [one, other].map(|Sample { pose: [x, y, heading, _], .. }| [*x, *y, *heading, 0]);
            Moment(ms, lead_at(if ms == end_ms { 1.0 } else { one.share.min(other.share) }), poses)
        };
        let moments: Vec<_> =
            (0..end_ms).step_by(step as usize).chain([end_ms]).map(moment).collect();

        let gates = track.gates();
        let section = |number: usize| {
            let [from, to] = [number, number + 1].map(|edge| edge * gates.len() / SECTIONS);
            let shares = [from, to].map(|gate| gate as f64 / gates.len() as f64);
            Section {
                points: centre_line(track, gates.iter().cycle().take(to + 1).skip(from)),
                metres: shares.map(|share| (share * f64::from(track.length_mm()) / 1000.0) as u32),
                gain_ms: lead_at(shares[1]) - lead_at(shares[0]),
            }
        };
        Some(Self {
            playback: Playback::new(track, &moments),
            laps_ms: laps.each_ref().map(|lap| lap.ms),
            leads_ms: (0..=CHART_POINTS)
                .map(|at| lead_at(f64::from(at) / f64::from(CHART_POINTS)))
                .collect(),
            sections: (0..SECTIONS).map(section).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use slipframe_netcode::racing::time_trial::empty_seat;
    use slipframe_rollback::{LocalMatch, Recording};
    use slipframe_rules::{Bot, BotLevel, CarChoice, CarModel, QuantizedInput, RaceOptions};

    use super::*;
    use crate::tracks;

    /// Two laps, of which the flying one is the better. The car coasts in this share of that.
    fn run(coasting: std::ops::Range<f64>) -> Replay<RaceFrameRules> {
        let (track, options) = (&tracks::ALL[0], RaceOptions { laps: 2, ..RaceOptions::default() });
        let rules = tracks::rules(track, options, [CarChoice::new(CarModel::Coupe, 0); 2]);
        let mut bot = Bot::new(&rules, 0, BotLevel::Hard, 0);
        let mut race = LocalMatch::new(rules, Default::default(), &Recording::Off);
        while !race.is_over() {
            let share = race.state().covered(0) as f64 / 1000.0 / track.gates().len() as f64 - 1.0;
            let input: QuantizedInput = bot.drive(race.state());
            let input = if coasting.contains(&share) { input.with_throttle(false) } else { input };
            race.advance([input, empty_seat(race.state())]);
        }
        race.finish().replay
    }

    #[test]
    fn time_is_lost_where_a_car_coasts_and_the_sections_add_up_to_the_margin() {
        let compared = Comparison::of([&run(0.0..0.0), &run(0.5..0.56)]).unwrap();
        let gains: Vec<_> = compared.sections.iter().map(|section| section.gain_ms).collect();
        let margin = compared.laps_ms[1] as i32 - compared.laps_ms[0] as i32;
        assert!(gains[..5] == [0; 5] && gains[5] > 20, "{gains:?}");
        assert_eq!((gains.iter().sum::<i32>(), compared.leads_ms.last()), (margin, Some(&margin)));
    }
}
