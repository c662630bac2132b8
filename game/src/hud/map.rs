//! Small pictures drawn in code: a track's map, and the pointer to the other car.

use bevy::prelude::*;
use slipframe_rules::{PatchKind, Side, Track};

use super::raster::image_of;
use crate::motion::vector;
use crate::scene::Poses;
use crate::stage::Stage;
use crate::theme::{ACCENT, BAD, BOOST, INK, TEXT, rgb};
use crate::ui::{Element, column, row};

const MAP_PIXELS: UVec2 = uvec2(480, 360);
const ROAD_PIXELS: f32 = 5.5;
/// Height over width.
pub(super) const SHAPE: f32 = MAP_PIXELS.y as f32 / MAP_PIXELS.x as f32;
const POINTER_PIXELS: u32 = 96;

/// A picture with soft-edged strokes.
pub(super) struct Canvas {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Canvas {
    pub fn new(size: UVec2) -> Self {
        Self {
            size,
            pixels: vec![
                Srgba::from(INK).with_alpha(0.0).to_u8_array();
                size.element_product() as usize
            ],
        }
    }

    /// Paints the points of `area` whose `distance` is negative.
    fn paint(&mut self, area: Rect, color: Color, distance: impl Fn(Vec2) -> f32) {
        let (first, last) = (area.min.as_uvec2(), area.max.ceil().as_uvec2().min(self.size));
        for (x, y) in (first.y..last.y).flat_map(|y| (first.x..last.x).map(move |x| (x, y))) {
            let cover = (0.5 - distance(uvec2(x, y).as_vec2() + 0.5) / 1.5).clamp(0.0, 1.0);
            if cover > 0.0 {
                let pixel = &mut self.pixels[(y * self.size.x + x) as usize];
                *pixel = Srgba::from_u8_array(*pixel).mix(&color.into(), cover).to_u8_array();
            }
        }
    }

    pub fn stroke(&mut self, from: Vec2, to: Vec2, radius: f32, color: Color) {
        let along = to - from;
        self.paint(Rect::from_corners(from, to).inflate(radius + 1.0), color, |point| {
            let nearest =
                ((point - from).dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            point.distance(from + along * nearest) - radius
        });
    }

    pub fn into_image(self) -> Image {
        image_of(self.size, self.pixels)
    }
}

/// Where a track lies on its map.
pub struct Map {
    hash: u64,
    center: Vec2,
    pixels_per_m: f32,
}

impl Map {
    pub fn of(track: &Track) -> Self {
        let edges =
            track.gates().iter().flat_map(|gate| Side::BOTH.map(|side| gate.road_edge(side)));
        let bounds = edges.fold(Rect::EMPTY, |bounds, edge| bounds.union_point(vector(edge)));
        let pixels_per_m = ((MAP_PIXELS.as_vec2() - 32.0) / bounds.size()).min_element();
        Self { hash: track.hash(), center: bounds.center(), pixels_per_m }
    }

    pub fn is_of(&self, track: &Track) -> bool {
        self.hash == track.hash()
    }

    pub fn draw(&self, track: &Track) -> Image {
        let gates = track.gates();
        let at = |index: usize| self.pixel(vector(gates[index % gates.len()].centre()));
        let mut canvas = Canvas::new(MAP_PIXELS);
        let step = (2.0 / self.pixels_per_m).ceil() as usize;
        let raised = |index: &usize| gates[*index].level() > 0;
        let stretches = || (0..gates.len()).step_by(step);
        // On a small track the real road is the wider, and a car at its edge must still be on it.
        let radius = |index: usize| {
            let [left, right] = Side::BOTH.map(|side| vector(gates[index].road_edge(side)));
            ROAD_PIXELS.max(left.distance(right) / 2.0 * self.pixels_per_m)
        };
        // A bridge is drawn again with a dark edge, so that it is seen to pass over.
        for index in stretches() {
            canvas.stroke(at(index), at(index + step), radius(index), TEXT);
        }
        for patch in track.patches() {
            let color = match patch.kind {
                PatchKind::Dirt => rgb(0xb57a44),
                PatchKind::Ice => BOOST,
                PatchKind::BoostPad => rgb(0x2f6fe8),
            };
            for index in patch.gates.clone() {
                let [right, left] = patch.edges(&gates[index]).map(|edge| self.pixel(vector(edge)));
                canvas.stroke(right.lerp(left, 0.25), right.lerp(left, 0.75), 3.5, color);
            }
        }
        for obstacle in track.obstacles() {
            let at = self.pixel(vector(obstacle.centre));
            canvas.stroke(at, at, 4.0, BAD);
        }
        for index in stretches().filter(raised) {
            let across =
                (at(index + step) - at(index)).perp().normalize_or_zero() * (radius(index) + 2.5);
            [across, -across].into_iter().for_each(|side| {
                canvas.stroke(at(index) + side, at(index + step) + side, 2.5, INK)
            });
        }
        let across = (at(1) - at(0)).perp().normalize_or_zero() * (radius(0) + 7.5);
        canvas.stroke(at(0) - across, at(0) + across, 3.5, ACCENT);
        // An arrowhead shows the direction.
        let tip = at(0) - across.perp() * 1.9;
        for wing in [across, -across] {
            canvas.stroke(tip, tip + (wing + across.perp()) * 0.7, 3.0, ACCENT);
        }
        canvas.into_image()
    }

    fn pixel(&self, point: Vec2) -> Vec2 {
        (point - self.center) * vec2(1.0, -1.0) * self.pixels_per_m + MAP_PIXELS.as_vec2() / 2.0
    }

    /// Seat 0 is a disc and seat 1 a diamond, so that colour is not the only difference.
    pub(super) fn with_cars(&self, picture: Element, stage: &Stage, poses: &Poses) -> Element {
        let dot = |position: Vec2, color| {
            (
                row().size(14.0, 14.0).fill(color).edge(2.0, INK),
                self.pixel(position) / MAP_PIXELS.as_vec2(),
            )
        };
        let ghost = poses
            .ghost
            .map(|pose| dot(pose.position, TEXT))
            .map(|(dot, at)| dot.round(7.0).pinned(at));
        let cars = stage.seats().rev().map(|seat| {
            let (dot, at) = dot(poses.cars[seat].pose.position, stage.paint(seat));
            if seat == 0 { dot.round(7.0) } else { dot.turned(std::f32::consts::FRAC_PI_4) }
                .pinned(at)
        });
        column().child(picture).children(ghost).children(cars)
    }
}

/// A drop that points along x, with room for a number in its middle.
pub(super) fn pointer() -> Image {
    let mut canvas = Canvas::new(UVec2::splat(POINTER_PIXELS));
    let whole = Rect::from_corners(Vec2::ZERO, Vec2::splat(POINTER_PIXELS as f32));
    for (radius, color) in [(27.0, INK), (24.0, Color::WHITE)] {
        canvas.paint(whole, color, |point| {
            let point = point - whole.center();
            let slope = Vec2::from_angle(0.9);
            let on_tip = point.x > 0.0 && point.y.abs() * slope.x < point.x * slope.y;
            (if on_tip { vec2(point.x, point.y.abs()).dot(slope) } else { point.length() }) - radius
        });
    }
    canvas.into_image()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_width_of_a_small_track_is_painted() {
        let ring = "name = 'Ring'\nwidth = 14\npoints = [[0, -30], [30, 0], [0, 30], [-30, 0]]";
        let track = Track::from_toml("ring", ring, default()).unwrap();
        let map = Map::of(&track);
        let image = map.draw(&track);
        for (gate, side) in
            track.gates().iter().flat_map(|gate| Side::BOTH.map(|side| (gate, side)))
        {
            let at = map.pixel(vector(gate.centre()).lerp(vector(gate.road_edge(side)), 0.85));
            let color = image.get_color_at(at.x as u32, at.y as u32);
            assert!(color.unwrap().alpha() > 0.9, "{at}");
        }
    }
}
