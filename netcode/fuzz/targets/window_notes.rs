#![no_main]
#![allow(dead_code, unused_imports, reason = "only the decoders of this module are used")]

// Included as source, since the game's crate would bring Bevy with it.
#[path = "../../../game/src/series/mod.rs"]
mod series;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(note) = series::Note::from_bytes(bytes) {
        assert_eq!(series::Note::from_bytes(&note.to_bytes()), Some(note));
    }
    let _ = slipframe_rules::CarChoice::from_bytes(bytes);
});
