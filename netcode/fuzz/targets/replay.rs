#![no_main]

use slipframe_rollback::refereed::rename_player;
use slipframe_rollback::{Replay, ReplayInfo};
use slipframe_rules::RaceFrameRules;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let info = ReplayInfo::from_bytes(bytes);
    let renamed = rename_player(bytes, 1, "Another");
    if let Ok(replay) = Replay::<RaceFrameRules>::from_bytes(bytes) {
        assert_eq!(info.expect("the game's reader is the stricter").frames, replay.frames());
        let renamed = Replay::<RaceFrameRules>::from_bytes(&renamed.expect("it is a replay"));
        assert!(renamed.is_ok_and(|renamed| renamed.inputs() == replay.inputs()));
        let _ = replay.verify();
        replay.difference(&replay);
    }
});
