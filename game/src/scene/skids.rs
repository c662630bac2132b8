//! Rubber on the road, and ruts beside it.

use std::collections::VecDeque;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;
use slipframe_rules::{PatchKind, Surface};

use super::car_art;
use super::drawing::{LEVELS, Layer, Paint};
use super::poses::Poses;
use super::shapes::Shapes;
use crate::stage::{RunId, Stage, tyre_slide};

const RUT: Color = Color::srgba(0.25, 0.18, 0.1, 0.3);
const MARK_LENGTH_M: f32 = 0.7;
/// A longer step is a respawn or a cut.
const MAX_MARK_M: f32 = 8.0;
const MARK_WIDTH_M: f32 = 0.34;
/// Only the newest batch is ever rebuilt, and the oldest makes way.
const MARKS_PER_BATCH: usize = 96;
const MAX_BATCHES: usize = 24;

struct Mark {
    rungs: [[Vec2; 2]; 2],
    color: Color,
}

#[derive(Default)]
pub(super) struct Skids {
    run: Option<RunId>,
    /// Where each rear tyre's last mark ended, by seat.
    ends: [[Option<[Vec2; 2]>; 2]; 2],
    batches: VecDeque<Entity>,
    /// The batch that is being filled on each level.
    open: [Option<(Handle<Mesh>, Vec<Mark>)>; LEVELS as usize],
}

fn extend(end: &mut Option<[Vec2; 2]>, tyre: Vec2, color: Color) -> Option<Mark> {
    let from = *end.get_or_insert([tyre; 2]);
    let step = tyre - from[0].midpoint(from[1]);
    if step.length() < MARK_LENGTH_M {
        return None;
    }
    let across = step.perp().normalize() * MARK_WIDTH_M / 2.0;
    let to = *end.insert([tyre - across, tyre + across]);
    (step.length() < MAX_MARK_M).then_some(Mark { rungs: [from, to], color })
}

pub(super) fn leave_skid_marks(
    mut commands: Commands,
    mut skids: Local<Skids>,
    mut meshes: ResMut<Assets<Mesh>>,
    paint: Res<Paint>,
    stage: Res<Stage>,
    poses: Res<Poses>,
) {
    let Skids { run, ends, batches, open } = &mut *skids;
    let fresh = run.replace(stage.run) != Some(stage.run);
    if fresh {
        (*ends, *open) = default();
    }
    let surplus = if fresh { batches.len() } else { batches.len().saturating_sub(MAX_BATCHES) };
    batches.drain(..surplus).for_each(|batch| commands.entity(batch).despawn());

    for seat in stage.seats() {
        let (car, level) = (stage.car(seat), poses.levels[seat]);
        let patch = car.patch(stage.rules.track());
        let color = match car.surface() {
            _ if poses.cars[seat].is_guess => None,
            Surface::RunOff => Some(RUT),
            _ if patch == Some(PatchKind::Dirt) => Some(RUT),
            _ if patch == Some(PatchKind::Ice) => Some(Color::WHITE.with_alpha(0.5)),
            _ if tyre_slide(car) > 0.15 => {
                Some(Color::srgba(0.02, 0.02, 0.03, 0.65 * tyre_slide(car)))
            }
            _ => None,
        };
        let Some(color) = color else {
            ends[seat] = [None; 2];
            continue;
        };
        let tyres = ends[seat].iter_mut().zip(car_art::REAR_WHEELS);
        let mut new: Vec<_> = tyres
            .filter_map(|(end, hub)| extend(end, poses.cars[seat].pose.point(hub), color))
            .collect();
        if new.is_empty() {
            continue;
        }
        let slot = &mut open[usize::from(level)];
        let (mesh, marks) = slot.get_or_insert_with(|| {
            let mesh = meshes.reserve_handle();
            batches.push_back(
                commands
                    .spawn((paint.on(mesh.clone(), Layer::Skids.z(level)), NoFrustumCulling))
                    .id(),
            );
            (mesh, Vec::new())
        });
        marks.append(&mut new);
        let mut shapes = Shapes::default();
        marks.iter().for_each(|mark| shapes.ribbon(mark.rungs, mark.color));
        meshes.insert(mesh.id(), shapes.into_mesh()).expect("the handle is held");
        slot.take_if(|(_, marks)| marks.len() >= MARKS_PER_BATCH);
    }
}
