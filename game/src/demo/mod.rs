//! The demo's two windows: the player's, and a second process's that shows the bot's view.

mod bot_window;
mod layout;

pub use bot_window::{BotWindow, announce_bot_window};
pub use layout::{DemoWindow, place_window};
