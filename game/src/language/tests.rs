use fluent_bundle::FluentArgs;

use super::catalogue::{bundle_of, first_usable};
use super::*;

fn speak(tag: &str) {
    set_current(Language::nearest_to([tag]).unwrap());
}

#[test]
fn the_first_of_the_systems_languages_that_the_game_has_is_taken() {
    let nearest = |tags: &[&str]| Language::nearest_to(tags).map(Language::tag);
    for (tags, ours) in [
        (&["de-AT"][..], Some("de")),
        (&["DE_de"], Some("de")),
        (&["C", "sv-SE", "fr-CA", "en-US"], Some("fr")),
        (&["en-GB", "nl"], Some("en")),
        (&["es-419"], Some("es")),
        (&["zh-CN"], Some("zh-Hans")),
        (&["zh-Hans-SG"], Some("zh-Hans")),
        (&["ja-JP", "POSIX", ""], None),
    ] {
        assert_eq!(nearest(tags), ours, "{tags:?}");
    }
}

#[test]
fn plurals_ordinals_and_decimals_are_each_languages_own() {
    let samples = |tag| {
        speak(tag);
        let laps = [0, 1, 2].map(|count| tr!("contest-race", count)).join(", ");
        let places = [1, 2].map(|place| tr!("hud-place-ending", place)).join(" ");
        format!("{laps}; {places}; {}", crate::words::length(1_250_000))
    };
    assert_eq!(samples("en"), "0 laps, 1 lap, 2 laps; st nd; 1.25 km");
    assert_eq!(samples("fr").replace('\u{a0}', " "), "0 tour, 1 tour, 2 tours; er e; 1,25 km");
}

#[test]
fn a_message_that_is_missing_or_wrong_in_a_language_is_given_in_english() {
    let german = "fine = Gut\nbroken = { $\nwrong = { $other }\n";
    let english = "fine = Fine\nbroken = Whole\nwrong = Right\nmissing = There\n";
    let [german, english] =
        [("de", german), ("en", english)].map(|(tag, file)| bundle_of(tag.parse().unwrap(), file));
    let words = |id| first_usable([&german, &english], id, &FluentArgs::new()).unwrap();
    assert_eq!(
        ["fine", "broken", "wrong", "missing"].map(words),
        ["Gut", "Whole", "Right", "There"]
    );
}

#[test]
fn a_message_is_logged_in_english_and_shown_in_the_players_language_with_its_cause() {
    speak("de");
    let cause = slipframe_rollback::ConnectError::OpponentLeft;
    let shown_cause = translate(&cause.message());
    let error = crate::words::about("{ $x }.slip", cause);
    assert_eq!(error.to_string(), "{ $x }.slip: The other player left.");
    assert_eq!(translate(&error), format!("{{ $x }}.slip: {shown_cause}"));
    assert!(!shown_cause.contains("player"));
    let unknown = Message::new("refusal-of-a-later-release", Vec::new(), "it says no".to_owned());
    assert_eq!(translate(&unknown), "it says no");
}

#[test]
fn a_librarys_message_keeps_a_name_from_turning_its_sentence_round() {
    let message = slipframe_message::message!("ruling-banned", "{name} was banned.", name = "محمد");
    assert_eq!(translate(&message), "\u{2068}محمد\u{2069} was banned.");
    assert_eq!(message.to_string(), "محمد was banned.");
}
