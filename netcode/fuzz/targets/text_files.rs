#![no_main]

use slipframe_rules::Scale;
use slipframe_tracks::{InputScript, import};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = import::read("track.toml", text.as_bytes(), Scale::default());
    let _ = import::read("track.csv", text.as_bytes(), Scale::default());
    let _ = InputScript::parse(text);
});
