#![no_main]

use slipframe_rules::Scale;
use slipframe_tracks::{Text, design, import};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reading = import::read_along("track", bytes, Scale::default(), None);
    if let Some(line) = reading.lines.last() {
        let _ = import::read_along("track", bytes, Scale::default(), Some(line.number));
    }
    let typed = Text::decode(bytes).text;
    if let Ok(draft) = design::read(&typed) {
        let changed = design::edits::reverse(&draft);
        if let Ok(saved) = design::updated_toml(&typed, &changed) {
            assert_eq!(design::read(&saved).unwrap(), changed);
        }
    }
});
