//! Slipframe's programs, run together as a player would run them. One scenario a file.
//!
//! The programs must be built first, which `scripts/test` sees to.
#![cfg(target_os = "linux")]

mod harness;

mod bad_links;
mod desyncs;
mod homes;
mod layers;
mod online_race;
mod quick_match;
mod quitting;
mod refusals;
mod released;
mod replays;
mod second_game;
mod spectators;
mod stock_client;
mod synctest;
mod window_demo;
mod window_online_menus;
mod window_race;
mod window_replay;
mod window_settings;
mod window_text_fields;
mod window_time_trial;
