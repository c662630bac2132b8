#![no_main]

use slipframe_netcode::league::PlayerKey;
use slipframe_netcode::league::login::{Challenge, answer};
use slipframe_netcode::league::protocol::{Errand, Notice, Request};
use slipframe_rollback::decode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(Challenge::fresh().0.check(bytes, &[]).is_err(), "a login that was not made for it");
    let _ = answer("league", &[b"SLIPLEAG", bytes].concat(), None, &Errand::Look);
    let _ = (decode::<Errand>(bytes), decode::<Request>(bytes), decode::<Notice>(bytes));
    let _ = String::from_utf8_lossy(bytes).parse::<PlayerKey>();
});
