//! The files that people bring to Slipframe. This crate may use floats: a track that it gives is
//! rounded to millimetres, and travels with the race. It is not a stable interface.
//!
//! [`import`] reads a track of any format, [`design`] edits and writes TOML, [`code`] turns a
//! track into a line of text, and [`InputScript`] reads and writes a race's inputs.

pub mod code;
pub mod design;
mod file;
pub mod import;
mod input_script;
mod line;
mod line_counter;
mod table;
mod test_lap;
mod text;

pub use file::{
    refuse_own_input, replace_keeping_old, set_aside, write_atomically, write_new_private,
    write_private,
};
pub use input_script::InputScript;
pub use kurbo::{Point, Vec2};
pub use table::TableError;
pub use text::{ReadError, Text, read_bytes, read_text, remark_on_name};
