//! The geometry of the pages' maps and charts. The templates make SVG of it.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use slipframe_rules::{Track, Vec2};

/// A map needs no more points than this.
const MAP_POINTS: usize = 160;
const CHART_SIZE: [f64; 2] = [1000.0, 300.0];

pub fn path(points: impl Iterator<Item = [f64; 2]>) -> String {
    points.map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

pub fn bounds(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

/// A track in a square of 100 units, with north up.
#[derive(Default, Serialize, Deserialize)]
pub struct Map {
    pub road: String,
    /// The road's first stretch, which shows the start and the direction.
    pub start: String,
    pub line: [String; 2],
}

impl Map {
    pub fn of(track: &Track) -> Self {
        let flipped = |point: Vec2| [point.x.to_num(), -point.y.to_num::<f64>()];
        let gates = track.gates().iter().step_by(track.gates().len().div_ceil(MAP_POINTS));
        let mut points: Vec<[f64; 2]> = gates.map(|gate| flipped(gate.centre())).collect();
        let [across, down] = [0, 1].map(|axis| bounds(points.iter().map(|point| point[axis])));
        let scale = 88.0 / (across[1] - across[0]).max(down[1] - down[0]);
        for point in &mut points {
            for (value, [low, high]) in point.iter_mut().zip([across, down]) {
                *value = 50.0 + (*value - (low + high) / 2.0) * scale;
            }
        }
        Self {
            road: path(points.iter().copied()),
            start: path(points.iter().copied().take(points.len() / 16)),
            line: points[0].map(|value| format!("{value:.1}")),
        }
    }
}

/// A line of evenly spaced values.
pub struct Chart {
    pub line: String,
    /// The line, closed along the middle.
    pub area: String,
    /// The values at the top and at the bottom.
    pub high: f64,
    pub low: f64,
}

impl Chart {
    /// `None` if there are too few values for a line.
    fn between(low: f64, high: f64, values: &[f64]) -> Option<Self> {
        let [width, height] = CHART_SIZE;
        let step = width / values.len().checked_sub(1).filter(|steps| *steps > 0)? as f64;
        let point =
            |(at, value): (usize, &f64)| [at as f64 * step, (high - value) / (high - low) * height];
        let line = path(values.iter().enumerate().map(point));
        let area = format!("0,{middle} {line} {width},{middle}", middle = height / 2.0);
        Some(Self { line, area, high, low })
    }

    /// From one round fifty to another.
    pub fn of_ratings(ratings: &[f64]) -> Option<Self> {
        let [low, high] = bounds(ratings.iter().copied());
        Self::between((low / 50.0 - 0.1).floor() * 50.0, (high / 50.0 + 0.1).ceil() * 50.0, ratings)
    }
}

/// Who was ahead, with level in the middle.
pub struct GapChart {
    /// In seconds.
    pub chart: Chart,
    /// By seat, for those who ever led.
    pub largest_leads_ms: [Option<NonZeroU32>; 2],
    /// Each one's distance from the left, in percent, and its label.
    pub marks: Vec<(String, String)>,
}

impl GapChart {
    /// A mark's place is a share of the width.
    pub fn new(leads_ms: &[i32], marks: impl Iterator<Item = (f64, String)>) -> Option<Self> {
        let largest =
            [1, -1].map(|sign| leads_ms.iter().map(|ms| ms * sign).fold(0, i32::max) as u32);
        let reach = f64::from(largest[0].max(largest[1]) / 100 + 1) / 10.0;
        let leads: Vec<_> = leads_ms.iter().map(|ms| f64::from(*ms) / 1000.0).collect();
        let marks = marks.filter(|(share, _)| *share < 1.0);
        let marks = marks.map(|(share, label)| (format!("{:.1}", share * 100.0), label)).collect();
        Some(Self {
            chart: Chart::between(-reach, reach, &leads)?,
            largest_leads_ms: largest.map(NonZeroU32::new),
            marks,
        })
    }
}
