//! Moves a page that is higher than the window: with the focus, the mouse's wheel, and Up and Down.

use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::element::{Element, Target, row};
use super::press::MenuInput;
use super::widgets::Ui;
use crate::theme::MUTED;

/// Both are shares of the height that is in sight.
const KEY_STEP: f32 = 0.5;
const WHEEL_STEP: f32 = 0.12;
/// What is kept in sight beside the focused row, in the layout's pixels.
const ROW_MARGIN: f32 = 40.0;
const BAR_WIDTH: f32 = 6.0;

/// In the window's own pixels.
pub(super) fn area_of(node: &ComputedNode, place: &UiGlobalTransform) -> Rect {
    Rect::from_center_size(place.translation, node.size())
}

/// All that a scrolling column holds. Bevy's own figure can count boxes as they were while it measured them.
pub(super) fn content_height<'a>(
    page: &ComputedNode,
    place: &UiGlobalTransform,
    children: impl Iterator<Item = (&'a ComputedNode, &'a UiGlobalTransform)>,
) -> f32 {
    let top = area_of(page, place).min.y - page.scroll_position.y;
    let bottom = children.map(|(node, place)| area_of(node, place).max.y).fold(top, f32::max);
    (bottom - top + page.padding.max_inset.y).min(page.content_size.y)
}

/// Works from the last frame's layout, before any widget has taken this frame's key.
pub(super) fn scroll(
    mut ui: ResMut<Ui>,
    mut wheel: MessageReader<MouseWheel>,
    mut pages: Query<(
        Entity,
        &Node,
        &ComputedNode,
        &UiGlobalTransform,
        &Children,
        &mut ScrollPosition,
    )>,
    boxes: Query<(&ComputedNode, &UiGlobalTransform)>,
    mut followed: Local<(&'static str, usize, Vec2)>,
    targets: Query<(Entity, &Target, &ComputedNode, &UiGlobalTransform)>,
    parents: Query<&ChildOf>,
    window: Single<&Window, With<PrimaryWindow>>,
) {
    let turns = Vec::from_iter(wheel.read().map(|turn| (turn.unit, turn.y)));
    let focused = targets.iter().find(|(_, target, ..)| **target == Target::Widget(ui.drawn_focus));
    // A row moves when the text's size changes, and its own size changes with it.
    let now = (ui.page_name(), ui.drawn_focus, focused.map_or(Vec2::ZERO, |it| it.2.size()));
    let before = std::mem::replace(&mut *followed, now);
    let is_new_page = before.0 != now.0;
    // A new page shows its beginning, unless the player is coming back to one of its rows.
    let follows = if is_new_page { now.1 > 0 } else { before != now && !ui.is_focus_by_hover };

    for (entity, style, node, place, children, mut position) in &mut pages {
        if style.overflow.y != OverflowAxis::Scroll {
            continue;
        }
        let (sight, to_layout) = (area_of(node, place), node.inverse_scale_factor());
        let height = content_height(node, place, boxes.iter_many(children));
        let (was, end) = (node.scroll_position.y, (height - sight.height()).max(0.0));
        let mut offset = if is_new_page { 0.0 } else { was };
        if let Some((_, _, node, place)) =
            focused.filter(|it| parents.iter_ancestors(it.0).any(|it| it == entity))
        {
            let (row, margin) = (area_of(node, place), ROW_MARGIN / to_layout);
            // The offsets at which the row is at the top, and at the bottom.
            let (at_top, at_bottom) =
                (was + row.min.y - sight.min.y, was + row.max.y - sight.max.y);
            if follows {
                offset = offset.max(at_bottom + margin).min(at_top - margin);
            }
            // Text may lie beyond the first row and the last.
            let goes_up = offset >= 1.0 && (now.1 == 0 || offset > at_top + 1.0);
            let goes_down =
                offset + 1.0 <= end && (now.1 + 1 == ui.drawn_widgets || offset + 1.0 < at_bottom);
            if !ui.spelling && goes_up && ui.take(MenuInput::Up) {
                offset -= sight.height() * KEY_STEP;
            } else if !ui.spelling && goes_down && ui.take(MenuInput::Down) {
                offset += sight.height() * KEY_STEP;
            }
        }
        if window.physical_cursor_position().is_some_and(|cursor| sight.contains(cursor)) {
            for (unit, amount) in &turns {
                offset -= amount
                    * if *unit == MouseScrollUnit::Line {
                        sight.height() * WHEEL_STEP
                    } else {
                        1.0
                    };
            }
        }
        let offset = offset.clamp(0.0, end);
        if position.y != offset * to_layout {
            position.y = offset * to_layout;
        }
        if end >= 1.0 {
            let share = sight.height() / height;
            let top = vec2(sight.max.x, sight.min.y + offset * share) * to_layout;
            ui.scroll_bars.push(bar(top, sight.height() * share * to_layout));
        }
    }
}

fn bar(top_right: Vec2, height: f32) -> Element {
    let bar = row().size(BAR_WIDTH, height).round(BAR_WIDTH / 2.0).fill(MUTED).picture();
    bar.corner(top_right.x - BAR_WIDTH - 2.0, top_right.y)
}
