//! The shell commands for two bots, on each stack that is compared.

use crate::badlink::{lab, program, two_bots};

pub const INPUT_DELAY: u8 = 2;

pub fn slipframe(laps: u32, outage: &str) -> [String; 2] {
    two_bots(&format!("--laps {laps} --input-delay {INPUT_DELAY} --outage {outage}"))
}

pub fn plain_udp(laps: u32) -> [String; 2] {
    let baseline = program("examples/baseline");
    ["0 10.77.0.3", "1 10.77.0.2"].map(|seat| format!("exec {baseline} {laps} udp {seat}:7000"))
}

/// Eight join the guest's host in mid-race, a second apart.
pub fn with_spectators([host, guest]: [String; 2]) -> [String; 2] {
    let watch = lab("watch");
    let join = format!("for n in 1 2 3 4 5 6 7 8; do (sleep $((8 + n)); exec {watch}) & done");
    [host, format!("{join}; ({guest}); wait")]
}
