//! Which part of the map is in the window.

use bevy::prelude::*;
use slipframe_tracks::{Point, Vec2 as Step};

/// Wide enough for a loop drawn across the window to be a kilometre's lap.
const USUAL_SPAN_M: f64 = 420.0;
const SPANS_M: [f64; 2] = [40.0, 60_000.0];
/// Of the canvas, on each side of a track that has been fitted in.
const MARGIN_SHARE: f64 = 0.11;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapView {
    /// At the middle of the canvas.
    middle: Point,
    /// From its top to its bottom.
    span_m: f64,
    /// The part of the window that no panel covers, in pixels.
    pub canvas: Rect,
}

impl Default for MapView {
    fn default() -> Self {
        Self {
            middle: Point::ZERO,
            span_m: USUAL_SPAN_M,
            canvas: Rect::new(330.0, 0.0, 1280.0, 660.0),
        }
    }
}

impl MapView {
    pub fn metres_a_pixel(&self) -> f64 {
        self.span_m / f64::from(self.canvas.height().max(1.0))
    }

    pub fn on_map(&self, pixel: Vec2) -> Point {
        let from_middle = (pixel - self.canvas.center()).as_dvec2();
        self.middle + Step::new(from_middle.x, -from_middle.y) * self.metres_a_pixel()
    }

    pub fn in_window(&self, point: Point) -> Vec2 {
        let from_middle = (point - self.middle) / self.metres_a_pixel();
        self.canvas.center() + vec2(from_middle.x as f32, -from_middle.y as f32)
    }

    /// Moves the map so that `point` is at `pixel`.
    pub fn hold(&mut self, point: Point, pixel: Vec2) {
        self.middle += point - self.on_map(pixel);
    }

    /// Goes nearer by `factor`, about `pixel`.
    pub fn zoom(&mut self, factor: f64, pixel: Vec2) {
        let held = self.on_map(pixel);
        self.span_m = (self.span_m / factor).clamp(SPANS_M[0], SPANS_M[1]);
        self.hold(held, pixel);
    }

    pub fn fit(&mut self, mut points: impl Iterator<Item = Point>) {
        let Some(first) = points.next() else {
            return *self = Self { canvas: self.canvas, ..Self::default() };
        };
        let (low, high) = points.fold((first, first), |(low, high), it| {
            (
                Point::new(low.x.min(it.x), low.y.min(it.y)),
                Point::new(high.x.max(it.x), high.y.max(it.y)),
            )
        });
        let shape = f64::from(self.canvas.height() / self.canvas.width().max(1.0));
        let span_m = (high.y - low.y).max((high.x - low.x) * shape) / (1.0 - 2.0 * MARGIN_SHARE);
        (self.middle, self.span_m) =
            (low.midpoint(high), span_m.clamp(4.0 * SPANS_M[0], SPANS_M[1]));
    }
}
