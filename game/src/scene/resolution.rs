//! At low quality the race is drawn into a smaller picture, which is stretched under the sharp interface.

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use wgpu_types::{Extent3d, TextureFormat};

use super::camera::{CameraRole, Reduced};
use super::drawing::shown_if;
use crate::navigation::Screen;
use crate::storage::{Graphics, Settings};

/// The smaller picture has half of the window's pixels each way, and its shorter side at least these.
const FEWEST_PIXELS: f32 = 480.0;

#[derive(Component)]
pub(super) struct SmallPicture;

pub(super) fn spawn_picture(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let image = images.add(Image::new_target_texture(1, 1, TextureFormat::Rgba8UnormSrgb, None));
    commands.spawn((
        SmallPicture,
        ImageNode::new(image).with_mode(NodeImageMode::Stretch),
        Node { width: percent(100), height: percent(100), ..default() },
        GlobalZIndex(-1),
        Pickable::IGNORE,
        Visibility::Hidden,
    ));
}

fn reduced_size(window: UVec2) -> Option<UVec2> {
    let scale = (FEWEST_PIXELS / window.min_element() as f32).max(0.5);
    (scale < 1.0).then(|| (window.as_vec2() * scale).round().as_uvec2())
}

pub(super) fn choose_resolution(
    mut reduced: ResMut<Reduced>,
    mut images: ResMut<Assets<Image>>,
    picture: Single<(&ImageNode, &mut Visibility), With<SmallPicture>>,
    cameras: Query<(&CameraRole, &mut RenderTarget, &mut Projection)>,
    window: Single<&Window, With<PrimaryWindow>>,
    (settings, screen): (Res<Settings>, Res<State<Screen>>),
) {
    let is_wanted = settings.graphics == Graphics::Low && *screen != Screen::Editor;
    let size = reduced_size(window.physical_size()).filter(|_| is_wanted);
    if !reduced.set_if_neq(Reduced(size)) {
        return;
    }
    let (node, mut visibility) = picture.into_inner();
    *visibility = shown_if(size.is_some());
    let [width, height] = size.unwrap_or(UVec2::ONE).to_array();
    let mut image = images.get_mut(&node.image).expect("the node holds the handle");
    image.resize(Extent3d { width, height, depth_or_array_layers: 1 });
    for (role, mut target, mut projection) in cameras {
        if *role != CameraRole::Whole {
            *target = size.map_or_else(default, |_| node.image.clone().into());
            // Or else Bevy would not measure the new target.
            projection.set_changed();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_window_is_halved_and_a_small_one_stays_as_it_is() {
        assert_eq!(reduced_size(uvec2(3840, 2160)), Some(uvec2(1920, 1080)));
        assert_eq!(reduced_size(uvec2(1280, 720)), Some(uvec2(853, 480)));
        assert_eq!([uvec2(640, 360), UVec2::ZERO].map(reduced_size), [None; 2]);
    }
}
