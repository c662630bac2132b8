//! Things with height, gathered into one mesh. The sun's light is worked into each face's colour.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use super::drawing::{SHADOW, SHADOW_PER_M};
use super::shapes::Shapes;

/// How bright a face is that the sun does not reach. The sky makes it bluish.
const AMBIENT: Vec3 = vec3(0.5, 0.53, 0.64);

#[derive(Default)]
pub struct Solids {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
    pub shadows: Shapes,
    /// Places the things built from now on.
    pub frame: Isometry2d,
}

/// An anticlockwise ring of points at one height.
pub type Ring = Vec<Vec3>;

pub fn circle(center: Vec2, radius: f32, z: f32, sides: usize) -> Ring {
    let corner = |index| center + Vec2::from_angle(index as f32 * TAU / sides as f32) * radius;
    (0..sides).map(|index| corner(index).extend(z)).collect()
}

pub fn oblong(center: Vec2, size: Vec2, z: f32) -> Ring {
    let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
    corners.map(|corner| (center + corner * size).extend(z)).into()
}

impl Solids {
    fn placed(&self, point: Vec3) -> Vec3 {
        (self.frame * point.truncate()).extend(point.z)
    }

    /// A convex face that gives its own light, or is too small for the sun to matter.
    pub fn unlit(&mut self, points: &[Vec3], color: impl Into<LinearRgba>) {
        let (first, color) = (self.positions.len() as u32, color.into().to_f32_array());
        for point in points {
            self.positions.push(self.placed(*point));
            self.colors.push(color);
        }
        let fan = (2..points.len() as u32).flat_map(|at| [first, first + at - 1, first + at]);
        self.indices.extend(fan);
    }

    /// A convex face, anticlockwise as seen from outside.
    pub fn face(&mut self, points: &[Vec3], color: Color) {
        let at = |index: usize| self.placed(points[index % points.len()]);
        let normal = (at(2) - at(0)).cross(at(3) - at(1)).normalize_or(Vec3::Z);
        let sun = (-SHADOW_PER_M).extend(1.0);
        let light = AMBIENT.lerp(Vec3::ONE, normal.dot(sun).max(0.0));
        self.unlit(points, LinearRgba::from_vec3(color.to_linear().to_vec3() * light));
    }

    /// Joins two rings of as many points.
    pub fn walls(&mut self, low: &[Vec3], high: &[Vec3], color: Color) {
        for this in 0..low.len() {
            let next = (this + 1) % low.len();
            self.face(&[low[this], low[next], high[next], high[this]], color);
        }
    }

    pub fn capped(&mut self, low: &[Vec3], high: &[Vec3], sides: Color, top: Color) {
        self.walls(low, high, sides);
        self.face(high, top);
    }

    pub fn block(&mut self, center: Vec2, size: Vec2, [low, high]: [f32; 2], color: Color) {
        self.capped(&oblong(center, size, low), &oblong(center, size, high), color, color);
    }

    /// A cylinder or a cone: its radius and height at the bottom, then at the top.
    pub fn round(&mut self, center: Vec2, ends: [(f32, f32); 2], color: Color) {
        let sides = (5.0 + ends[0].0.max(ends[1].0) * 2.0).min(14.0) as usize;
        let [low, high] = ends.map(|(radius, z)| circle(center, radius, z, sides));
        self.walls(&low, &high, color);
        if ends[1].0 > 0.0 {
            self.face(&high, color);
        }
    }

    /// Two slopes that meet along x, over gables of the walls' colour.
    pub fn roof(&mut self, center: Vec2, size: Vec2, [low, high]: [f32; 2], colors: [Color; 2]) {
        let eaves = oblong(center, size, low);
        let ridge = oblong(center, size.with_y(0.0), high);
        for this in 0..4 {
            let next = (this + 1) % 4;
            self.face(&[eaves[this], eaves[next], ridge[next], ridge[this]], colors[this % 2]);
        }
    }

    /// A square bar between any two points, with its shadow.
    pub fn beam(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        let along = (to - from).normalize_or(Vec3::Z);
        let across = Vec3::Z.cross(along).normalize_or(Vec3::X) * width / 2.0;
        let up = along.cross(across);
        let ring =
            |end: Vec3| [-across - up, across - up, across + up, up - across].map(|by| end + by);
        self.casting(|solids| solids.capped(&ring(from), &ring(to), color, color));
    }

    /// Gives all that `build` adds one shadow.
    pub fn casting(&mut self, build: impl FnOnce(&mut Self)) {
        let first = self.positions.len();
        build(self);
        let fallen = self.positions[first..].iter().map(|at| at.truncate() + SHADOW_PER_M * at.z);
        self.shadows.polygon(&convex_hull(fallen.collect()), SHADOW);
    }

    /// The things themselves, if there are any, and their shadows.
    pub fn finish(self) -> (Option<Mesh>, Shapes) {
        let mesh = (!self.indices.is_empty()).then(|| {
            Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
                .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
                .with_inserted_indices(Indices::U32(self.indices))
        });
        (mesh, self.shadows)
    }
}

fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|one, other| one.x.total_cmp(&other.x).then(one.y.total_cmp(&other.y)));
    let mut hull = Vec::new();
    for _ in ["lower", "upper"] {
        let mut side: Vec<Vec2> = Vec::new();
        for &point in &points {
            while let [.., before, last] = side[..]
                && (last - before).perp_dot(point - last) < 1e-4
            {
                side.pop();
            }
            side.push(point);
        }
        hull.extend(&side[..side.len() - 1]);
        points.reverse();
    }
    hull
}
