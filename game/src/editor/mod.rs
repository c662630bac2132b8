//! The track editor, without its screen: a document, a view of it, and what the mouse does to them.

mod document;
mod mouse;
mod view;
mod workbench;

pub use document::Document;
pub use mouse::{Gesture, Tool};
pub use view::MapView;
pub use workbench::{Checked, Editor};
