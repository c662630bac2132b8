#![no_main]

use slipframe_rules::{InputScript, Scale, Track};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Track::parse("track.toml", text, Scale::default());
    let _ = Track::parse("track.csv", text, Scale::default());
    let _ = InputScript::parse(text);
});
