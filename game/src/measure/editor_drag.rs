//! How long the editor takes while a point is dragged, with no renderer attached.

use std::time::{Duration, Instant};

use bevy::input::ButtonState;
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use slipframe_rules::Track;
use slipframe_tracks::design::edits;

use super::frame_time::headless_app;
use crate::editor::{Document, Editor};
use crate::navigation::{self, Screen};
use crate::screens::editor::Wanted;
use crate::storage::Folders;

const FRAME: Duration = Duration::from_micros(16_667);

/// One drag, a frame at a time.
#[derive(Default)]
pub struct DragTimes {
    /// Milliseconds of processor time in each frame, on all threads: the new road's too.
    pub busy: Vec<f32>,
    /// Milliseconds for which each frame held up the window.
    pub elapsed: Vec<f32>,
    /// How many of them showed a new road that could be raced.
    pub new_roads: usize,
}

pub(crate) fn move_mouse(app: &mut App, position: Vec2) {
    let moved = CursorMoved { window: Entity::PLACEHOLDER, position, delta: None };
    app.world_mut().write_message(WindowEvent::CursorMoved(moved));
}

pub(crate) fn work_button(app: &mut App, button: MouseButton, state: ButtonState) {
    let input = MouseButtonInput { button, state, window: Entity::PLACEHOLDER };
    app.world_mut().write_message(WindowEvent::MouseButtonInput(input));
}

/// Drags the first point of a copy of `track` round a small circle, at 60 frames a second.
pub fn drag_times(
    track: &Track,
    zoom: f64,
    frames: u32,
    process_time: fn() -> Duration,
) -> anyhow::Result<DragTimes> {
    let folder = tempfile::tempdir()?;
    let mut app = headless_app(Folders::within(folder.path()), None);
    navigation::start_on(&mut app, Screen::Editor, Wanted(Some(Document::copy_of(track))));
    // Until the game has done what it starts with.
    for _ in 0..120 {
        app.update();
        std::thread::sleep(FRAME);
    }
    let editor = &mut *app.world_mut().resource_mut::<Editor>();
    let first = edits::places(editor.document.draft()).next().expect("a track has points");
    let pixel = editor.view.in_window(first);
    editor.view.zoom(zoom, pixel);
    let radius = (12.0 / editor.view.metres_a_pixel()).max(4.0) as f32;
    move_mouse(&mut app, pixel);
    work_button(&mut app, MouseButton::Left, ButtonState::Pressed);

    let mut times = DragTimes::default();
    for frame in 0..frames {
        let (started, used, builds) =
            (Instant::now(), process_time(), app.world().resource::<Editor>().builds);
        move_mouse(&mut app, pixel + Vec2::from_angle(frame as f32 * 0.1) * radius);
        app.update();
        times.elapsed.push(started.elapsed().as_secs_f32() * 1000.0);
        std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
        times.busy.push((process_time() - used).as_secs_f32() * 1000.0);
        let editor = app.world().resource::<Editor>();
        times.new_roads += usize::from(editor.builds > builds && editor.checked.road.is_ok());
    }
    Ok(times)
}
