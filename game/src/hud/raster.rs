//! Turns shapes into an image, for the interface to show.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use crate::scene::Shapes;

pub(super) fn image_of(size: UVec2, pixels: Vec<[u8; 4]>) -> Image {
    Image::new(
        Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        TextureDimension::D2,
        pixels.into_flattened(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

/// `project` gives a point's place in pixels.
pub(super) fn rasterize(shapes: &Shapes, size: UVec2, project: impl Fn(Vec3) -> Vec2) -> Image {
    // Each colour is kept multiplied by its alpha.
    let mut pixels = vec![Vec4::ZERO; size.element_product() as usize];
    for corners in shapes.triangles() {
        let [a, b, c] = corners.map(|(point, _)| project(point));
        let (first, last) =
            (a.min(b).min(c).as_uvec2(), a.max(b).max(c).ceil().as_uvec2().min(size));
        let area = (b - a).perp_dot(c - a);
        for (x, y) in (first.y..last.y).flat_map(|y| (first.x..last.x).map(move |x| (x, y))) {
            let [a, b, c] =
                [a, b, c].map(|corner| corner - (uvec2(x, y).as_vec2() + vec2(0.501, 0.503)));
            let shares = vec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            if shares.cmpge(Vec3::ZERO).all() && shares.is_finite() {
                let color =
                    corners[0].1 * shares.x + corners[1].1 * shares.y + corners[2].1 * shares.z;
                let pixel = &mut pixels[(y * size.x + x) as usize];
                *pixel = pixel.lerp(color.with_w(1.0), color.w);
            }
        }
    }
    let stored = |pixel: Vec4| {
        Srgba::from(LinearRgba::from_vec4((pixel / pixel.w.max(1e-6)).with_w(pixel.w)))
            .to_u8_array()
    };
    image_of(size, pixels.into_iter().map(stored).collect())
}
