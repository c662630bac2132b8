#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| slipframe_rollback::fuzzing::network_record(bytes));
