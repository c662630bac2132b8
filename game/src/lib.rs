//! Slipframe's window: controls, screens, drawing and sound. It is not a library to build on.
//!
//! Each frame, a `session` puts a race on the `stage`. `motion` decides where its cars are drawn,
//! and `scene`, `hud` and `sound` present it. None of them writes to the rules.

#![allow(
    clippy::too_many_arguments,
    clippy::type_complexity,
    reason = "Bevy's systems ask for data by argument"
)]
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if they cannot write")]

// First, as all the others use its macros.
#[macro_use]
mod language;

mod app;
mod background;
mod cli;
mod controls;
mod cues;
mod demo;
mod desktop;
mod editor;
#[cfg(test)]
mod fixtures;
mod hud;
mod lan;
mod logging;
#[doc(hidden)]
pub mod measure;
mod medals;
mod motion;
mod navigation;
mod notices;
mod platform;
mod presenting;
mod process;
mod rumble;
mod scene;
mod screens;
mod series;
mod series_names;
mod session;
mod sound;
mod stage;
mod step;
mod storage;
mod theme;
mod ui;
mod words;

#[doc(hidden)]
pub use cli::run;
