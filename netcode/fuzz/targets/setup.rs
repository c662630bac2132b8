//! A car's choice, the host's setup and a stored state, which a replay's hashes would shield from the fuzzer.

#![no_main]

use slipframe_rollback::Game;
use slipframe_rules::{CarChoice, QuantizedInput, RULES_VERSION, RaceFrameRules};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = CarChoice::from_bytes(bytes);
    let Ok(rules) = RaceFrameRules::read_setup(RULES_VERSION, bytes) else { return };
    let stored_bytes = rules.write_state(&rules.start()).len();
    let stored = rules.read_state(&bytes[bytes.len().saturating_sub(stored_bytes)..]);
    let start = stored.filter(|state| rules.validate(state).is_ok()).unwrap_or(rules.start());
    let input = QuantizedInput::default().with_steer(3).with_throttle(true);
    (0..300).fold(start, |state, _| rules.advance(&state, [input; 2]));
});
