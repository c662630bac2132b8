//! Slipframe's programs, run together as a player would run them. One scenario a file.
//!
//! The programs must be built first, which `scripts/test` sees to.
#![cfg(target_os = "linux")]

mod harness;

mod online_race;
