//! Builds the road and the scenery piece by piece as a camera comes near, and drops what it has
//! left behind, so that a long track costs no more than a short one.

use std::collections::hash_map::{Entry, HashMap};

use bevy::prelude::*;
use slipframe_rules::Track;

use super::camera::CameraViews;
use super::drawing::{Layer, Paint};
use super::landscape::Landscape;
use super::road::{self, Stretch};
use super::scenery::{Scenery, TILE_M};
use crate::stage::Stage;

/// How far a tree or a shadow reaches out of its own piece.
const OVERHANG_M: f32 = 24.0;
/// Pieces this much further out are built one a frame, so that no frame has a whole row to do.
const PREPARE_M: f32 = 24.0;
/// A piece is kept until it is this much further out of sight, so that none flickers in and out.
const KEEP_M: f32 = 80.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece {
    Stretch(usize),
    Soil(IVec2),
    Trees(IVec2),
    Stands,
}

#[derive(Resource, Default)]
pub struct Ground {
    site: Option<Site>,
    built: HashMap<Piece, (Entity, Rect)>,
}

struct Site {
    track: Track,
    landscape: Landscape,
    stretches: Vec<Stretch>,
    scenery: Scenery,
}

impl Ground {
    /// Whether a bridge above `level` hides this point.
    pub fn is_covered(&self, point: Vec2, level: u8) -> bool {
        self.site.as_ref().is_some_and(|site| site.scenery.is_covered(point, level))
    }
}

fn overlap(one: Rect, other: Rect) -> bool {
    !one.intersect(other).is_empty()
}

impl Site {
    fn new(track: &Track) -> Self {
        let landscape = Landscape::of(track);
        Self {
            track: track.clone(),
            landscape,
            stretches: road::stretches(track),
            scenery: Scenery::new(track, landscape),
        }
    }

    fn pieces_in(&self, sight: Rect) -> impl Iterator<Item = (Piece, Rect)> {
        let [first, last] =
            [sight.min, sight.max].map(|corner| (corner / TILE_M).floor().as_ivec2());
        let tiles =
            (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |y| ivec2(x, y)));
        let tiles = tiles.flat_map(|tile| {
            let bounds = Rect::from_corners(tile.as_vec2() * TILE_M, (tile + 1).as_vec2() * TILE_M);
            [(Piece::Soil(tile), bounds), (Piece::Trees(tile), bounds)]
        });
        let stretches = self
            .stretches
            .iter()
            .enumerate()
            .map(|(index, stretch)| (Piece::Stretch(index), stretch.bounds));
        let fixed = stretches.chain([(Piece::Stands, self.scenery.stands_bounds())]);
        tiles.chain(fixed.filter(move |(_, bounds)| overlap(*bounds, sight)))
    }

    /// Neighbouring pieces get slightly different heights, so that they overlap the same way always.
    fn build(&self, piece: Piece) -> (Mesh, f32) {
        let rank = |tile: IVec2| tile.rem_euclid(IVec2::splat(3)).dot(ivec2(1, 3)) as f32 / 100.0;
        let scenery = Layer::Scenery.z(0);
        match piece {
            Piece::Soil(tile) => (self.scenery.soil(tile), scenery + rank(tile)),
            Piece::Stands => (self.scenery.stands(), scenery + 0.3),
            Piece::Trees(tile) => (self.scenery.trees(tile), scenery + 0.5 + rank(tile)),
            Piece::Stretch(index) => {
                let stretch = &self.stretches[index];
                let z =
                    Layer::Road.z(stretch.level) + 0.5 * index as f32 / self.stretches.len() as f32;
                (road::paint(&self.track, stretch, &self.landscape), z)
            }
        }
    }
}

pub(super) fn lay_ground(
    mut commands: Commands,
    mut ground: ResMut<Ground>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut clear_color: ResMut<ClearColor>,
    paint: Res<Paint>,
    stage: Res<Stage>,
    views: Res<CameraViews>,
) {
    let (Ground { site, built }, track) = (&mut *ground, stage.rules.track());
    let moved = site.take_if(|site| site.track.hash() != track.hash()).is_some();
    let site = site.get_or_insert_with(|| Site::new(track));
    clear_color.0 = site.landscape.ground;

    built.retain(|_, (entity, bounds)| {
        let kept =
            !moved && views.0.iter().any(|view| overlap(view.sight().inflate(KEEP_M), *bounds));
        if !kept {
            commands.entity(*entity).despawn();
        }
        kept
    });
    for (margin_m, mut allowance) in [(OVERHANG_M, usize::MAX), (OVERHANG_M + PREPARE_M, 1)] {
        for (piece, bounds) in
            views.0.iter().flat_map(|view| site.pieces_in(view.sight().inflate(margin_m)))
        {
            if allowance > 0
                && let Entry::Vacant(entry) = built.entry(piece)
            {
                allowance -= 1;
                let (mesh, z) = site.build(piece);
                entry.insert((commands.spawn(paint.on(meshes.add(mesh), z)).id(), bounds));
            }
        }
    }
}
