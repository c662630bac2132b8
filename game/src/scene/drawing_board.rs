//! What the window shows in the race's place while the editor is up: two flat sheets, from above.

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::camera::{CameraRole, DISTANCE};
use super::drawing::Paint;
use super::shapes::Shapes;
use crate::navigation::Screen;
use crate::step::Step;

/// The race's cameras do not see it.
const LAYER: RenderLayers = RenderLayers::layer(1);
/// The camera stays put, so that no zoom takes it past its far plane.
const HALF_HEIGHT: f32 = 100.0;

/// A sheet keeps its picture until it is given another.
#[derive(Resource, Default)]
pub struct DrawingBoard {
    pub ground: Color,
    /// In a track's metres.
    pub road: Option<Shapes>,
    /// The point of the road's sheet that is in the middle of the window.
    pub middle: Vec2,
    pub pixels_a_metre: f32,
    /// In pixels from the middle of the window, with y upwards.
    pub marks: Option<Shapes>,
}

#[derive(Component, Clone, Copy)]
enum Sheet {
    Road,
    Marks,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<DrawingBoard>()
        .add_systems(Startup, spawn_sheets)
        .add_systems(Update, show_board.run_if(in_state(Screen::Editor)).in_set(Step::Present));
}

fn spawn_sheets(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, paint: Res<Paint>) {
    for sheet in [Sheet::Road, Sheet::Marks] {
        let blank = paint.on(meshes.add(Shapes::default().into_mesh()), 0.0);
        commands.spawn((sheet, blank, LAYER, NoFrustumCulling));
    }
}

fn show_board(
    mut board: ResMut<DrawingBoard>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut clear_color: ResMut<ClearColor>,
    mut sheets: Query<(&Sheet, &Mesh2d, &mut Transform), Without<Camera>>,
    mut cameras: Query<(&CameraRole, &mut Camera, &mut Transform, &mut RenderLayers)>,
    window: Single<&Window, With<PrimaryWindow>>,
) {
    clear_color.0 = board.ground;
    for (role, mut camera, mut transform, mut layers) in &mut cameras {
        camera.is_active = *role == CameraRole::Whole;
        if camera.is_active {
            camera.clear_color = ClearColorConfig::Default;
            *transform = Transform::from_xyz(0.0, 0.0, DISTANCE * HALF_HEIGHT);
            layers.set_if_neq(LAYER);
        }
    }
    let pixel = 2.0 * HALF_HEIGHT / window.height().max(1.0);
    for (sheet, mesh, mut transform) in &mut sheets {
        let (shapes, size, middle, z) = match sheet {
            Sheet::Road => (board.road.take(), pixel * board.pixels_a_metre, board.middle, 0.0),
            Sheet::Marks => (board.marks.take(), pixel, Vec2::ZERO, 0.001),
        };
        *transform = Transform::from_translation((-middle * size).extend(z))
            .with_scale(vec3(size, size, 1.0));
        if let Some(shapes) = shapes {
            meshes.insert(mesh.id(), shapes.into_mesh()).expect("the entity holds the handle");
        }
    }
}
