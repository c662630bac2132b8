//! Flat coloured shapes, gathered into one mesh in the order they are painted.
//!
//! Every outline fades out over a thin fringe. That smooths edges without multisampling, which
//! costs a software renderer most of its frame.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

/// About one pixel, at the camera's usual height.
const FRINGE_M: f32 = 0.11;

pub struct Shapes {
    positions: Vec<[f32; 3]>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
    /// Places the shapes painted from now on.
    pub frame: Isometry2d,
    pub fringe: f32,
    /// Lifts the shapes painted from now on. They still cover each other in the order of painting.
    pub height: f32,
}

impl Default for Shapes {
    fn default() -> Self {
        Self {
            positions: Vec::new(),
            colors: Vec::new(),
            indices: Vec::new(),
            frame: Isometry2d::IDENTITY,
            fringe: FRINGE_M,
            height: 0.0,
        }
    }
}

impl Shapes {
    fn vertex(&mut self, point: Vec2, color: LinearRgba) {
        self.positions.push((self.frame * point).extend(self.height).into());
        self.colors.push(color.to_f32_array());
    }

    fn next_index(&self) -> u32 {
        self.positions.len() as u32
    }

    fn join(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend([a, b, c, a, c, d]);
    }

    /// A convex polygon, wound either way.
    pub fn polygon(&mut self, points: &[Vec2], color: Color) {
        let (color, first, count) = (color.to_linear(), self.next_index(), points.len());
        let side = |index: usize| points[(index + 1) % count] - points[index % count];
        let winding =
            (0..count).map(|index| side(index).perp_dot(side(index + 1))).sum::<f32>().signum();
        let outward = |index: usize| -side(index).perp().normalize_or_zero() * winding;
        let mut after = outward(count - 1);
        for (index, point) in points.iter().enumerate() {
            let before = std::mem::replace(&mut after, outward(index));
            let mitre = (before + after) / (1.0 + before.dot(after)).max(0.4) * self.fringe / 2.0;
            self.vertex(*point - mitre, color);
            self.vertex(*point + mitre, color.with_alpha(0.0));
        }
        for index in 0..count as u32 {
            let (this, next) = (first + 2 * index, first + 2 * ((index + 1) % count as u32));
            self.join([this, this + 1, next + 1, next]);
            if this != first && next != first {
                self.indices.extend([first, this, next]);
            }
        }
    }

    /// A convex polygon on each side of the x axis, given by one.
    pub fn mirrored(&mut self, points: &[(f32, f32)], color: Color) {
        for side in [1.0, -1.0] {
            let corners: Vec<_> = points.iter().map(|&(x, y)| vec2(x, y * side)).collect();
            self.polygon(&corners, color);
        }
    }

    /// A convex polygon that is the same on both sides of the x axis, given by one side.
    pub fn symmetric(&mut self, side: &[(f32, f32)], color: Color) {
        let there = side.iter().map(|&(x, y)| vec2(x, y));
        let back = side.iter().rev().filter(|(_, y)| *y != 0.0).map(|&(x, y)| vec2(x, -y));
        self.polygon(&there.chain(back).collect::<Vec<_>>(), color);
    }

    pub fn rectangle(&mut self, center: Vec2, size: Vec2, color: Color) {
        let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
        self.polygon(&corners.map(|corner| center + corner * size), color);
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let across = (to - from).perp().normalize_or_zero() * width / 2.0;
        self.polygon(&[from - across, to - across, to + across, from + across], color);
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        let sides = (8.0 + radius * 5.0).min(28.0) as usize;
        let corner = |index| center + Vec2::from_angle(index as f32 * TAU / sides as f32) * radius;
        self.polygon(&(0..sides).map(corner).collect::<Vec<_>>(), color);
    }

    /// A disc that fades from its middle to nothing.
    pub fn glow(&mut self, center: Vec2, radius: f32, color: Color) {
        const SIDES: u32 = 10;
        let (color, first) = (color.to_linear(), self.next_index());
        self.vertex(center, color);
        for index in 0..SIDES {
            let direction = Vec2::from_angle(index as f32 * TAU / SIDES as f32);
            self.vertex(center + direction * radius, color.with_alpha(0.0));
            self.indices.extend([first, first + 1 + index, first + 1 + (index + 1) % SIDES]);
        }
    }

    /// A band through a series of rungs, each given by its two ends. Only its long sides have a
    /// fringe, so bands that meet end to end show no seam.
    pub fn ribbon(&mut self, rungs: impl IntoIterator<Item = [Vec2; 2]>, color: Color) {
        let color = color.to_linear();
        for (index, [from, to]) in rungs.into_iter().enumerate() {
            let (this, fringe) =
                (self.next_index(), (to - from).normalize_or_zero() * self.fringe / 2.0);
            self.vertex(from - fringe, color.with_alpha(0.0));
            self.vertex(from + fringe, color);
            self.vertex(to - fringe, color);
            self.vertex(to + fringe, color.with_alpha(0.0));
            if index > 0 {
                for lane in this..this + 3 {
                    self.join([lane - 4, lane - 3, lane + 1, lane]);
                }
            }
        }
    }

    /// Each triangle's corners and their colours, in the order of painting.
    pub fn triangles(&self) -> impl Iterator<Item = [(Vec3, Vec4); 3]> {
        let corner = |index: u32| {
            (self.positions[index as usize].into(), self.colors[index as usize].into())
        };
        self.indices.as_chunks().0.iter().map(move |corners: &[u32; 3]| corners.map(corner))
    }

    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    pub fn into_mesh(mut self) -> Mesh {
        if self.is_empty() {
            // Bevy's mesh allocator cannot hold a mesh with no vertices.
            self.glow(Vec2::ZERO, 0.0, Color::NONE);
        }
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
            .with_inserted_indices(Indices::U32(self.indices))
    }
}
