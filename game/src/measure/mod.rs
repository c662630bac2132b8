//! Measurements of the view, for its tests and its benchmark.

mod editor_drag;
mod frame_time;
mod jumps;
mod latency;
mod percentile;
mod room;

pub use editor_drag::{DragTimes, drag_times};
pub use frame_time::{FrameTimes, frame_times};
pub use jumps::{Compared, Jumps, jumps};
pub use latency::{Latencies, latencies};
pub use percentile::percentile;

#[cfg(test)]
pub(crate) use {
    editor_drag::{move_mouse, work_button},
    frame_time::headless_app,
    room::room_in_memory,
};
