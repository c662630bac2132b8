#![no_main]

use slipframe_league_client::PlayerKey;
use slipframe_league_client::login::{Challenge, answer};
use slipframe_league_client::protocol::{Errand, Notice, Request};
use slipframe_rollback::decode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(Challenge::fresh().0.check(bytes, &[]).is_err(), "a login that was not made for it");
    let _ = answer("league", &[b"SLIPLEAG", bytes].concat(), None, &Errand::Look);
    let _ = (decode::<Errand>(bytes), decode::<Request>(bytes), decode::<Notice>(bytes));
    let _ = String::from_utf8_lossy(bytes).parse::<PlayerKey>();
});
