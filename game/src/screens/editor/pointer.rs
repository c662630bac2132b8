//! Hands the mouse's events to the editor, in the order that they came.

use bevy::input::mouse::MouseScrollUnit;
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowEvent};

use super::state::{BAR_HEIGHT, Desk, NOTE, PANEL_WIDTH, STATUS_BAR};
use crate::editor::Editor;
use crate::navigation::Screen;
use crate::notices::Notices;
use crate::ui::{Target, Ui};

const ZOOM_A_NOTCH: f64 = 1.2;
const PIXELS_A_NOTCH: f32 = 50.0;

/// It runs on every screen, so that the click which opens the editor is not the first on its map.
pub fn work_map(
    mut events: MessageReader<WindowEvent>,
    (editor, desk): (Option<ResMut<Editor>>, Option<Res<Desk>>),
    mut notices: ResMut<Notices>,
    window: Single<&Window, With<PrimaryWindow>>,
    (ui, scale, screen): (Res<Ui>, Res<UiScale>, Res<State<Screen>>),
    targets: Query<(&Target, &ComputedNode)>,
) {
    let (Some(mut editor), Some(desk)) = (editor, desk) else { return events.clear() };
    let Editor { document, view, mouse, .. } = &mut *editor;
    let bar = targets.iter().find(|(target, _)| **target == STATUS_BAR);
    let bar_height =
        bar.map_or(BAR_HEIGHT * scale.0, |(_, bar)| bar.size().y / window.scale_factor());
    let left = PANEL_WIDTH * ui.text_scale * scale.0;
    view.canvas = Rect::new(left, 0.0, window.width(), window.height() - bar_height);
    if *screen != Screen::Editor || desk.dialog.is_some() {
        (mouse.gesture, mouse.pixel) = (None, window.cursor_position().unwrap_or(Vec2::NEG_ONE));
        return events.clear();
    }
    let mut has_moved = false;
    for event in events.read() {
        let is_on_map = view.canvas.contains(mouse.pixel);
        let mut done = Ok(());
        match event {
            WindowEvent::CursorMoved(moved) => {
                mouse.move_to(moved.position, view);
                has_moved = true;
            }
            WindowEvent::MouseWheel(wheel)
                if is_on_map && !ui.is_under_mouse(NOTE) && mouse.gesture.is_none() =>
            {
                let is_fine = wheel.unit == MouseScrollUnit::Pixel;
                let notches = if is_fine { wheel.y / PIXELS_A_NOTCH } else { wheel.y };
                view.zoom(ZOOM_A_NOTCH.powf(notches.into()), mouse.pixel);
            }
            WindowEvent::MouseButtonInput(input) => {
                match (input.button, input.state.is_pressed()) {
                    (MouseButton::Left | MouseButton::Middle, false) => {
                        done = mouse.release(document, view)
                    }
                    (MouseButton::Left, true) if is_on_map => mouse.press(document, view),
                    (MouseButton::Middle, true) if is_on_map => mouse.begin_pan(view),
                    (MouseButton::Right, true) if is_on_map && mouse.gesture.is_none() => {
                        done = mouse.erase(document, view);
                    }
                    _ => {}
                }
            }
            // The button's release would go to another window.
            WindowEvent::WindowFocused(change) if !change.focused => mouse.gesture = None,
            _ => {}
        }
        notices.or_report(done);
    }
    if has_moved {
        mouse.follow(document, view);
    }
}
