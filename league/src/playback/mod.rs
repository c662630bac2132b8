//! A race as a browser plays it: the road, and where the cars were. Lengths are in decimetres, with
//! north up.

mod comparison;
mod recent;
mod replayer;

use serde::Serialize;
use slipframe_rollback::Replay;
use slipframe_rules::{Car, Gate, RaceFrameRules, RacePhase, RaceState, Side, Track, Vec2};

pub use comparison::Comparison;
pub use recent::RecentMoments;
pub use replayer::{Busy, Replayer};

use crate::drawings::{bounds, path};
use crate::story::lead_ms;

/// The browser moves the cars in straight lines between two moments.
const FRAMES_A_MOMENT: u32 = 6;
/// A longer race has them further apart. So many are about 100 kB.
const MAX_MOMENTS: u32 = 2000;
const MAX_ROAD_POINTS: usize = 400;

fn place(point: Vec2) -> [f64; 2] {
    [point.x.to_num::<f64>() * 10.0, point.y.to_num::<f64>() * -10.0]
}

/// Its x and y, its heading in degrees clockwise from east, and the laps that it has finished.
type Pose = [i32; 4];

fn pose(car: &Car) -> Pose {
    let ([x, y], [east, south]) = (place(car.position()), place(car.heading()));
    [x, y, south.atan2(east).to_degrees(), car.laps_done().into()].map(|it| it.round() as i32)
}

/// The race's clock and seat 0's lead, both in milliseconds, and the cars.
#[derive(Clone, Copy, Serialize)]
pub struct Moment(u32, i32, [Pose; 2]);

impl Moment {
    fn of(state: &RaceState) -> Self {
        Self(state.clock_ms(), lead_ms(state), [0, 1].map(|seat| pose(state.car(seat))))
    }
}

/// The track, as values for SVG.
pub struct Road {
    pub view_box: String,
    pub points: String,
    pub width: f64,
    pub start_line: String,
    /// Cars are drawn larger than life, so that they show on a whole track.
    pub car_length: f64,
}

fn centre_line<'a>(track: &Track, gates: impl Iterator<Item = &'a Gate>) -> String {
    let step = track.gates().len().div_ceil(MAX_ROAD_POINTS);
    let mut gates = gates.enumerate().peekable();
    let mut kept = Vec::new();
    while let Some((at, gate)) = gates.next() {
        kept.extend((at % step == 0 || gates.peek().is_none()).then(|| place(gate.centre())));
    }
    path(kept.into_iter())
}

impl Road {
    pub fn of(track: &Track) -> Self {
        let gates = track.gates();
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let barriers = gates.iter().flat_map(|gate| Side::BOTH.map(|side| gate.barrier(side)));
            bounds(barriers.map(|point| place(point)[axis]))
        });
        let size = (right - left).max(bottom - top);
        let width_at = |gate: &Gate| {
            let [one, other] = Side::BOTH.map(|side| place(gate.road_edge(side)));
            (one[0] - other[0]).hypot(one[1] - other[1])
        };
        let width = (gates.iter().map(width_at).sum::<f64>() / gates.len() as f64).max(size / 80.0);
        let ([x, y], [east, south]) = (place(gates[0].centre()), place(gates[0].forward()));
        let reach = width / 2.0 / east.hypot(south);
        let margin = size / 40.0;
        let view_box =
            [left - margin, top - margin, right - left + 2.0 * margin, bottom - top + 2.0 * margin];
        Self {
            view_box: view_box.map(|it| format!("{it:.0}")).join(" "),
            points: centre_line(track, gates.iter()),
            width: width.round(),
            start_line: path([reach, -reach].into_iter().map(|it| [x + south * it, y - east * it])),
            car_length: (size / 26.0).max(Car::LENGTH.to_num::<f64>() * 10.0).round(),
        }
    }
}

pub struct Playback {
    pub road: Road,
    /// JSON.
    pub moments: String,
}

impl Playback {
    pub fn new(track: &Track, moments: &[Moment]) -> Self {
        let moments = serde_json::to_string(moments).expect("it is only numbers");
        Self { road: Road::of(track), moments }
    }

    pub fn of(replay: &Replay<RaceFrameRules>) -> Self {
        let step = replay.frames().div_ceil(MAX_MOMENTS).max(FRAMES_A_MOMENT);
        let states = (0..).zip(replay.states());
        let shown = states.filter(|(frame, state): &(u32, RaceState)| {
            has_started(state) && frame % step == 0 || *frame == replay.frames()
        });
        let moments: Vec<_> = shown.map(|(_, state)| Moment::of(&state)).collect();
        Self::new(replay.game().track(), &moments)
    }
}

fn has_started(state: &RaceState) -> bool {
    !matches!(state.phase(), RacePhase::Waiting | RacePhase::Countdown)
}

#[cfg(test)]
mod tests {
    use slipframe_rollback::{LocalMatch, Recording};
    use slipframe_rules::{Bot, BotLevel, CarChoice, CarModel, FRAMES_PER_SECOND, RaceOptions};

    use super::*;
    use crate::settings::MAX_RACE_LENGTH;
    use crate::tracks;

    #[test]
    fn the_longest_race_on_the_largest_track_leaves_room_for_its_page() {
        let track = tracks::ALL.iter().max_by_key(|track| track.length_mm()).unwrap();
        let options = RaceOptions { laps: 20, ..RaceOptions::default() };
        let rules = tracks::rules(track, options, [CarChoice::new(CarModel::Coupe, 0); 2]);
        let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Easy, 0));
        let mut race = LocalMatch::new(rules, Default::default(), &Recording::Off);
        let frames = MAX_RACE_LENGTH.as_secs() as u32 * FRAMES_PER_SECOND;
        for _ in 0..frames {
            race.advance(bots.each_mut().map(|bot| bot.drive(race.state())));
        }
        let replay = race.finish().replay;
        let Playback { road, moments } = Playback::of(&replay);
        let bytes = road.points.len() + moments.len();
        assert!(replay.frames() == frames && (50_000..140_000).contains(&bytes), "{bytes}");
    }
}
