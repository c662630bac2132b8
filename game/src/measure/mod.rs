//! Measurements of the view, for its tests and its benchmark.

mod frame_time;
mod jumps;
mod percentile;

pub use frame_time::{FrameTimes, frame_times};
pub use jumps::{Compared, Jumps, jumps};
pub use percentile::percentile;

#[cfg(test)]
pub(crate) use frame_time::headless_app;
