//! The replay referee with no network, for `scripts/verify-golden`.

use slipframe_rollback::{Replay, ReplayError};
use slipframe_rules::RaceFrameRules;

/// Verifies a replay, and gives the checksum of its last state.
pub fn final_checksum(bytes: &[u8]) -> Result<u64, ReplayError> {
    Ok(Replay::<RaceFrameRules>::from_bytes(bytes)?.verify()?.state.checksum())
}

/// Bare WebAssembly has no files, so `run.mjs` hands one over a byte at a time.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "an exported name counts as unsafe")]
mod exports {
    thread_local!(static FILE: std::cell::RefCell<Vec<u8>> = Default::default());

    #[unsafe(no_mangle)]
    extern "C" fn push_byte(byte: u8) {
        FILE.with_borrow_mut(|file| file.push(byte));
    }

    #[unsafe(no_mangle)]
    extern "C" fn final_checksum() -> u64 {
        super::final_checksum(&FILE.take()).expect("the replay verifies")
    }
}
