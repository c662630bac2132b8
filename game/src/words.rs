//! Numbers and facts as the player reads them.

use slipframe_message::Value;
use slipframe_netcode::league::protocol::Rating;
use slipframe_rollback::{Path, first_letters, transport::Transfer};
use slipframe_rules::{CarModel, RaceFrameRules, RaceMode, RaceOptions, Setting};
use unicode_bidi::{BidiClass, bidi_class};
use unicode_width::UnicodeWidthStr;

use crate::language::{Message, isolated};

/// What the screens have room for.
const NAME_WIDTH: usize = 16;
/// More than any script needs. Accents take no room, so a text could have thousands.
const MAX_BYTES_A_COLUMN: usize = 16;

/// `1:07.250`
pub fn time(ms: u32) -> String {
    format!("{}:{:02}.{:03}", ms / 60_000, ms / 1000 % 60, ms % 1000)
}

/// By a replay's clock, which includes the countdown.
pub fn time_of_frame(frame: u32) -> String {
    time((u64::from(frame) * 1000 / u64::from(slipframe_rules::FRAMES_PER_SECOND)) as u32)
}

pub fn optional_time(ms: Option<u32>) -> String {
    ms.map_or("–".to_owned(), time)
}

/// `+0.42`, or `−0.42` for the one ahead.
pub fn gap(ms: i64) -> String {
    let sign = if ms < 0 { '−' } else { '+' };
    format!("{sign}{:.2}", ms.abs() as f64 / 1000.0)
}

/// `0.42 s`
pub fn margin(ms: u32) -> String {
    tr!("unit-seconds", number = decimal(f64::from(ms) / 1000.0, if ms < 100 { 3 } else { 2 }))
}

/// For a message, which writes it with its language's decimal mark.
pub fn decimal(number: impl Into<f64>, places: usize) -> Value {
    Value::Decimal(format!("{:.places$}", number.into()))
}

/// `5 : 2`, with `seat` first.
pub fn score(points: [u32; 2], seat: usize) -> String {
    format!("{} : {}", points[seat], points[1 - seat])
}

pub fn mode(mode: RaceMode) -> String {
    match mode {
        RaceMode::Race => tr!("mode-race"),
        RaceMode::CatchUp => tr!("mode-catch-up"),
        RaceMode::Duel => tr!("mode-duel"),
    }
}

/// `3 laps`, `3 laps with catch-up` or `a duel`
pub fn contest(options: RaceOptions) -> Message {
    let count = options.laps;
    match options.mode {
        RaceMode::Race => message!("contest-race", count),
        RaceMode::CatchUp => message!("contest-catch-up", count),
        RaceMode::Duel => message!("contest-duel"),
    }
}

/// As [`shortened`] gives it. The rules add an English word to the name of a reversed track.
pub fn track(name: &str, width: usize) -> String {
    match name.strip_suffix(" reversed") {
        Some(name) => tr!("track-reversed", name = shortened(name, width)),
        None => shortened(name, width),
    }
}

/// `Oval, 3 laps`
pub fn race(rules: &RaceFrameRules) -> String {
    tr!(
        "track-and-contest",
        track = track(rules.track().name(), 40),
        contest = contest(rules.options())
    )
}

/// `1.25 km`
pub fn length(mm: u32) -> String {
    tr!("unit-kilometres", number = decimal(f64::from(mm) / 1e6, 2))
}

pub fn percent(number: u32) -> String {
    tr!("unit-percent", number)
}

pub fn milliseconds(number: u32) -> String {
    tr!("unit-milliseconds", number)
}

/// `Ctrl+O`
pub fn with_control(letter: char) -> String {
    tr!("key-with-control", letter = letter.to_ascii_uppercase())
}

pub fn frames(count: u8) -> String {
    tr!("frames", count)
}

pub fn on_or_off(is_on: bool) -> String {
    if is_on { tr!("on") } else { tr!("off") }
}

/// `file: cause`
pub fn about(subject: impl std::fmt::Display, cause: impl Into<Message>) -> Message {
    message!("about", subject = subject.to_string(), cause = cause.into())
}

/// One after another.
pub fn sentences(all: impl IntoIterator<Item = Message>) -> Option<Message> {
    all.into_iter().reduce(|first, second| message!("two-sentences", first, second))
}

/// A player's name, as [`shortened`] gives it.
pub fn name(name: &str) -> String {
    shortened(name, NAME_WIDTH)
}

/// Text from a peer or a file, made fit to stand in a sentence of ours. If it runs from right to
/// left, it does not take the words around it along.
pub fn shortened(text: &str, width: usize) -> String {
    use BidiClass::*;
    let is_override = |letter| {
        matches!(bidi_class(letter), LRE | RLE | LRO | RLO | PDF | LRI | RLI | FSI | PDI | B)
    };
    isolated(&cut(&text.replace(is_override, ""), width))
}

/// One line with room for `width` Latin letters, or half as many Chinese ones.
pub fn cut(text: &str, width: usize) -> String {
    let text = text.replace(char::is_control, "");
    if text.width() <= width && text.len() <= width * MAX_BYTES_A_COLUMN {
        return text;
    }
    let mut beginnings = (0..width).rev().map(|letters| first_letters(&text, letters));
    format!("{}…", beginnings.find(|it| it.width() < width).unwrap_or_default())
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `+12`, or `−12`.
pub fn points(change: i32) -> String {
    format!("{}{}", if change < 0 { '−' } else { '+' }, change.unsigned_abs())
}

pub fn rating_label(rating: Rating) -> String {
    if rating.is_provisional { tr!("rating-provisional") } else { tr!("rating") }
}

pub fn car(model: CarModel) -> String {
    capitalized(&car_in_sentence(model))
}

/// A time or a name, with the car that it goes with.
pub fn with_car(what: &str, model: CarModel) -> String {
    tr!("with-car", what, car = car_in_sentence(model))
}

pub fn car_in_sentence(model: CarModel) -> String {
    match model {
        CarModel::Formula => tr!("car-formula"),
        CarModel::Speedster => tr!("car-speedster"),
        CarModel::Truck => tr!("car-truck"),
        _ => tr!("car-coupe"),
    }
}

pub fn setting(setting: Setting) -> String {
    match setting {
        Setting::Harbour => tr!("scenery-harbour"),
        Setting::Desert => tr!("scenery-desert"),
        Setting::Snow => tr!("scenery-snow"),
        Setting::City => tr!("scenery-city"),
        _ => tr!("scenery-country"),
    }
}

pub fn path(path: Path) -> String {
    match path {
        Path::Direct => tr!("path-direct"),
        Path::Server => tr!("path-server"),
        _ => tr!("path-turn"),
    }
}

/// With no code if that is an invitation's secret.
pub fn room(code: Option<&slipframe_rollback::RoomCode>) -> String {
    code.map_or(tr!("room-private"), |code| tr!("room-with-code", code = code.to_string()))
}

pub fn transfer(transfer: Transfer) -> String {
    let percent = transfer.percent;
    match transfer.sending {
        true => tr!("transfer-sending", percent),
        false => tr!("transfer-receiving", percent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_cut_by_the_room_that_it_takes_and_never_inside_a_letter() {
        assert_eq!(name(&"x".repeat(16)), "x".repeat(16));
        assert_eq!(name(&"山".repeat(9)), "山".repeat(7) + "…");
        assert_eq!(name(&"e\u{301}".repeat(17)), "e\u{301}".repeat(15) + "…");
        assert_eq!(name(&format!("Ad{}", "\u{301}".repeat(1000))), "A…");
        assert_eq!(name(&name("محمد\u{202e}")), "\u{2068}محمد\u{2069}");
    }
}
