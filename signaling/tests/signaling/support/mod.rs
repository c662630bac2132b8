//! A server process, a client, and patience.

mod client;
mod cluster;
mod network;
mod process;
pub mod turn;

use std::io;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub use client::{Client, connect, quick_target, room_target};
pub use cluster::Cluster;
pub use network::in_private_network;
pub use process::{Node, Process, deploy_file, server_command};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

#[track_caller]
pub fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(10));
    }
}

/// A read with a timeout fails with EINTR if another test's child process ends at the wrong moment.
pub fn uninterrupted<T>(mut read: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
