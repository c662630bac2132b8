//! Asks the server at [`SERVER`] what it holds.

use super::SERVER;
use super::program::PATIENCE;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

/// Waits until `slipframe_{name}` is `value`. Only for use inside `isolated`.
#[track_caller]
pub fn wait_for_metric(name: &str, value: u32) {
    let (wanted, started) = (format!("slipframe_{name} {value}"), Instant::now());
    loop {
        let mut stream = TcpStream::connect(SERVER.trim_start_matches("ws://")).unwrap();
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        let mut metrics = String::new();
        stream.read_to_string(&mut metrics).unwrap();
        if metrics.lines().any(|line| line == wanted) {
            return;
        }
        assert!(started.elapsed() < PATIENCE, "{wanted:?} never came:\n{metrics}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
