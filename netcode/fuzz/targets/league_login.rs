#![no_main]

use slipframe_netcode::league::login::{Login, check_greeting};
use slipframe_netcode::league::protocol::{Notice, Request};
use slipframe_netcode::league::{KnownLeagues, PlayerKey};
use slipframe_rollback::{Message, decode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = decode::<Login>(bytes).map(|login| login.proven_key(&[1; 32]));
    let _ = check_greeting(&[b"SLIPLEAG", bytes].concat());
    let _ = decode::<Request>(bytes);
    if let Ok(Notice::Refused(words)) = decode(bytes) {
        assert!(!Message::from(words).english().contains(char::is_control));
    }
    let text = String::from_utf8_lossy(bytes);
    let _ = (text.parse::<PlayerKey>(), KnownLeagues::can_read(&text));
});
