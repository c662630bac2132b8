//! Slipframe's tracks as people have and make them. This crate may use floats: what it gives is
//! rounded to millimetres, and travels with the race. It is not a stable interface.
//!
//! [`import`] reads a file of any format, [`design`] edits and writes TOML, and [`code`] turns a
//! track into a line of text.

pub mod code;
pub mod design;
mod file;
pub mod import;
mod line;

pub use file::{
    refuse_own_input, replace_keeping_old, set_aside, write_atomically, write_new_private,
};
pub use kurbo::{Point, Vec2};
