//! Gives text its size, and its boxes room for it.

use bevy::math::Affine2;
use bevy::prelude::*;

use super::element::{Content, Element};

/// Text up to this size grows in full. A heading gains as many pixels as this does, so it stays larger.
const LARGEST_BODY_TEXT: f32 = 20.0;

/// For text. Bevy measures it in a box of the exact size, and would then break its lines anew in the rounded one.
pub(super) const EXACT_SIZE: LayoutConfig = LayoutConfig { use_rounding: false };

fn pixels(length: Val) -> Option<f32> {
    if let Val::Px(pixels) = length { Some(pixels) } else { None }
}

/// The boxes that hold text grow with it, while gaps and pictures stay as they are. None is made
/// wider than `room`, which is the most that its parent has for it.
pub(super) fn enlarge(element: &mut Element, factor: f32, room: f32) {
    let look = &mut *element.look;
    if look.is_picture {
        return;
    }
    let enlarged = |size: f32| size + size.min(LARGEST_BODY_TEXT) * (factor - 1.0);
    match &mut look.content {
        Content::Text(label) => label.size = enlarged(label.size),
        Content::Field(field) => field.size = enlarged(field.size),
        Content::Nothing | Content::Image(..) => {}
    }
    let node = &mut look.node;
    for width in [&mut node.width, &mut node.min_width, &mut node.flex_basis] {
        *width = pixels(*width).map_or(*width, |it| px((it * factor).min(room)));
    }
    for height in [&mut node.height, &mut node.min_height] {
        *height = pixels(*height).map_or(*height, |it| px(it * factor));
    }
    // A pin has no width, and its child hangs over it.
    let width = pixels(node.width).filter(|it| *it > 0.0).unwrap_or(room);
    let padding: f32 = [node.padding.left, node.padding.right].into_iter().filter_map(pixels).sum();
    element.children.iter_mut().for_each(|child| enlarge(child, factor, width - padding));
}

/// Keeps the layout from counting other lines than those that it draws.
pub(super) fn steady_lines(element: &mut Element) {
    let parent = &element.look.node;
    for child in &mut element.children {
        let (is_box, node) = (child.look.content == Content::Nothing, &mut child.look.node);
        // Left to itself, a box is at least as high as its text would be at its narrowest.
        if is_box && parent.flex_direction == FlexDirection::Column && node.min_height == Val::Auto
        {
            (node.min_height, node.flex_shrink) = (px(0), 0.0);
        }
        // Rounding can push the last child off a line that was made to fit. A share counts only once
        // the line has its width, so it gives slack.
        if parent.flex_wrap == FlexWrap::Wrap {
            node.margin.right = percent(-0.02);
        }
        steady_lines(child);
    }
}

/// Puts text of an [`EXACT_SIZE`] on whole pixels.
pub(super) fn keep_text_sharp(
    mut texts: Query<(&ComputedNode, &mut UiGlobalTransform), With<Text>>,
) {
    for (node, mut place) in &mut texts {
        let corner = place.translation - node.size() / 2.0;
        let sharp = Affine2::from_translation(corner.round() - corner) * **place;
        *place.bypass_change_detection() = sharp.into();
    }
}
