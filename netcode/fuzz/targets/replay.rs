#![no_main]

use slipframe_rollback::{Replay, ReplayInfo};
use slipframe_rules::RaceFrameRules;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let info = ReplayInfo::from_bytes(bytes);
    if let Ok(replay) = Replay::<RaceFrameRules>::from_bytes(bytes) {
        assert_eq!(info.expect("the game's reader is the stricter").frames, replay.frames());
        let _ = replay.verify();
        replay.difference(&replay);
    }
});
