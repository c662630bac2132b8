//! Has the road and the scenery built piece by piece as a camera comes near, and drops what it has
//! left behind, so that a long track costs no more than a short one. No frame waits for a piece.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::prelude::*;
use slipframe_rules::Track;

use super::art::Art;
use super::camera::CameraViews;
use super::circuit::{self, Plan};
use super::drawing::{LAYER_M, Layer, Paint};
use super::palette::Palette;
use super::places::{self, TILE_M};
use super::shapes::Shapes;
use crate::background::Job;
use crate::motion::vector;
use crate::stage::Stage;

/// A piece is begun when it is this far out of sight: a crane's reach, and a second's driving.
const PREPARE_M: f32 = 64.0;
/// And kept until it is this far, so that none flickers in and out.
const KEEP_M: f32 = 110.0;
/// From the start line to the end of the furthest stand.
const START_AREA_M: f32 = 60.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece {
    Stretch(usize),
    Start,
    Tile(IVec2),
}

/// Flat meshes with their places in the drawing order, and the things that have height.
struct Meshes {
    flat: Vec<(Mesh, f32)>,
    solid: Option<Mesh>,
}

struct Slot {
    bounds: Rect,
    job: Option<Job<Meshes>>,
    entities: Vec<Entity>,
}

#[derive(Resource, Default)]
pub struct Ground {
    track: Option<Track>,
    site: Option<Job<Arc<Site>>>,
    pieces: HashMap<Piece, Slot>,
    /// Put back each frame, since the editor has a colour of its own.
    backdrop: Color,
}

struct Site {
    plan: Plan,
    stands: Vec<Isometry2d>,
}

impl Ground {
    /// Whether a bridge above `level` hides this point.
    pub fn is_covered(&self, point: Vec2, level: u8) -> bool {
        matches!(&self.site, Some(Job::Done(site)) if site.plan.clearance.is_covered(point, level))
    }
}

fn overlap(one: Rect, other: Rect) -> bool {
    !one.intersect(other).is_empty()
}

impl Site {
    fn new(track: Track) -> Self {
        let mut plan = Plan::new(track);
        Self { stands: circuit::place_stands(&mut plan), plan }
    }

    /// The road comes first.
    fn pieces_in(&self, sight: Rect) -> impl Iterator<Item = (Piece, Rect)> {
        let [first, last] =
            [sight.min, sight.max].map(|corner| (corner / TILE_M).floor().as_ivec2());
        let tiles =
            (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |y| ivec2(x, y)));
        let tiles = tiles.map(|tile| {
            let bounds = Rect::from_corners(tile.as_vec2() * TILE_M, (tile + 1).as_vec2() * TILE_M);
            (Piece::Tile(tile), bounds)
        });
        let stretches = (self.plan.stretches.iter().enumerate())
            .map(|(index, stretch)| (Piece::Stretch(index), stretch.bounds));
        let line = vector(self.plan.track.gates()[0].centre());
        let start = (Piece::Start, Rect::from_center_half_size(line, Vec2::splat(START_AREA_M)));
        stretches.chain([start]).filter(move |(_, bounds)| overlap(*bounds, sight)).chain(tiles)
    }

    /// Neighbouring pieces get slightly different heights, so that they overlap the same way always.
    fn build(&self, piece: Piece) -> Meshes {
        let plan = &self.plan;
        let (art, layer, level, rank) = match piece {
            Piece::Stretch(index) => {
                let (stretch, rank) =
                    (&plan.stretches[index], index as f32 / plan.stretches.len() as f32);
                (circuit::stretch(plan, stretch), Layer::Road, stretch.level, rank)
            }
            Piece::Start => (circuit::start_area(plan, &self.stands), Layer::Scenery, 0, 1.0),
            Piece::Tile(tile) => {
                let rank = tile.rem_euclid(IVec2::splat(3)).dot(ivec2(1, 3)) as f32 / 9.0;
                (places::tile(plan.track.setting(), &plan.clearance, tile), Layer::Scenery, 0, rank)
            }
        };
        let Art { ground, marks, solids } = art;
        let (solid, shadows) = solids.finish();
        let z = |layer: Layer, lift: f32| layer.z(level) + (lift + rank * 0.4) * LAYER_M;
        let flat =
            [(ground, z(layer, 0.0)), (marks, z(layer, 0.5)), (shadows, z(Layer::Shadows, 0.0))];
        let mesh =
            |(shapes, z): (Shapes, f32)| (!shapes.is_empty()).then(|| (shapes.into_mesh(), z));
        Meshes { flat: flat.into_iter().filter_map(mesh).collect(), solid }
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
    let (Ground { track: shown, site, pieces, backdrop }, track) =
        (&mut *ground, stage.rules.track());
    let look = |track: &Track| (track.hash(), track.setting());
    let moved = shown.as_ref().map(look) != Some(look(track));
    if moved {
        let track = shown.insert(track.clone()).clone();
        *backdrop = Palette::of(track.setting()).ground;
        *site = Some(Job::start(move || Arc::new(Site::new(track))));
    }
    clear_color.0 = *backdrop;
    pieces.retain(|_, slot| {
        let kept =
            !moved && views.0.iter().any(|view| overlap(view.sight().inflate(KEEP_M), slot.bounds));
        if !kept {
            slot.entities.iter().for_each(|entity| commands.entity(*entity).despawn());
        } else if let Some(Meshes { flat, solid }) = Job::take_done(&mut slot.job) {
            for (mesh, z) in flat {
                slot.entities.push(commands.spawn(paint.on(meshes.add(mesh), z)).id());
            }
            slot.entities
                .extend(solid.map(|mesh| commands.spawn(paint.on_solid(meshes.add(mesh))).id()));
        }
        kept
    });
    let Some(site) = site.as_mut().and_then(Job::ready) else { return };
    // What is in sight is asked for first.
    for sight in
        [0.0, PREPARE_M].iter().flat_map(|by| views.0.iter().map(|view| view.sight().inflate(*by)))
    {
        for (piece, bounds) in site.pieces_in(sight) {
            pieces.entry(piece).or_insert_with(|| {
                let site = site.clone();
                Slot {
                    bounds,
                    job: Some(Job::start(move || site.build(piece))),
                    entities: Vec::new(),
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_piece_of_every_built_in_track_has_finite_corners() {
        for name in Track::built_in_names().filter(|name| !name.ends_with("reversed")) {
            let site = Site::new(Track::built_in(name).unwrap());
            let whole =
                site.plan.stretches.iter().fold(Rect::EMPTY, |all, one| all.union(one.bounds));
            for (piece, _) in site.pieces_in(whole) {
                let Meshes { flat, solid } = site.build(piece);
                for mesh in flat.into_iter().map(|(mesh, _)| mesh).chain(solid) {
                    let corners =
                        mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
                    assert!(corners.as_flattened().iter().all(|part| part.is_finite()), "{name}");
                }
            }
        }
    }
}
