//! The geometry of the pages' maps and charts. The templates make SVG of it.

use serde::{Deserialize, Serialize};
use slipframe_rules::{Track, Vec2};

/// A map needs no more points than this.
const MAP_POINTS: usize = 160;
const CHART_SIZE: [f64; 2] = [1000.0, 300.0];

fn path(points: impl Iterator<Item = [f64; 2]>) -> String {
    points.map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn bounds(values: impl Iterator<Item = f64>) -> [f64; 2] {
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

    /// In seconds, with level in the middle.
    pub fn of_leads(leads_ms: &[i32]) -> Option<Self> {
        let leads: Vec<_> = leads_ms.iter().map(|ms| f64::from(*ms) / 1000.0).collect();
        let reach = (bounds(leads.iter().map(|lead| lead.abs()))[1] * 2.0 + 0.1).ceil() / 2.0;
        Self::between(-reach, reach, &leads)
    }
}
