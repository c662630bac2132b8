use slipframe_tracks::{code, design};

use super::*;

#[test]
fn a_code_survives_a_chat_and_gives_the_same_track() {
    for name in Track::built_in_names() {
        let built_in = Track::built_in(name).unwrap();
        let draft = design::Draft { author_ms: Some(12_345), ..design::copy_of(&built_in) };
        let (short, exact) = (code::of_draft(&draft), code::of_track(&built_in));
        assert!(short.len() < 600, "{name}: {}", short.len());
        let quoted = format!("Try this: {}\r\n> {} and tell me [soon]", &short[..60], &short[60..]);
        let (own, pasted) = (design::check(&draft).unwrap(), track("a.txt", &quoted));
        assert_eq!(
            (pasted.hash(), pasted.author_time_ms(), pasted.setting()),
            (own.hash(), Some(12_345), own.setting())
        );
        assert_eq!(track("a.track", &exact).hash(), built_in.hash());
        assert_eq!(track("a.track", &code::of_track(&own)).author_time_ms(), Some(12_345));
    }
}

#[test]
fn a_code_that_is_not_whole_is_never_another_track() {
    let code = code::of_draft(&design::copy_of(&Track::built_in("oval").unwrap()));
    for at in 11..code.len() - 2 {
        let other = if &code[at..=at] == "A" { "B" } else { "A" };
        assert_refused("a.track", &format!("{}{other}{}", &code[..at], &code[at + 1..]), "damaged");
        assert_refused("a.track", &code[..at], "cut short");
    }
    assert_refused("a.track", &code.replacen('1', "2", 1), "a later release");
    let long = design::Draft { name: Some("x".repeat(3 << 20)), ..Default::default() };
    assert_refused("a.track", &code::of_draft(&long), "holds more than");
}
