#![no_main]

use slipframe_rules::Scale;
use slipframe_tracks::{Text, design, import};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = import::read("track", bytes, Scale::default());
    let typed = Text::decode(bytes).text;
    if let Ok(draft) = design::read(&typed) {
        let changed = design::edits::reverse(&draft);
        if let Ok(saved) = design::updated_toml(&typed, &changed) {
            assert_eq!(design::read(&saved).unwrap(), changed);
        }
    }
});
