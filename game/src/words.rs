//! Numbers and facts as the player reads them.

use slipframe_netcode::league::protocol::Rating;
use slipframe_rollback::{Path, transport::Transfer};
use slipframe_rules::{CarModel, RaceMode, RaceOptions};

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
    let decimals = if ms < 100 { 3 } else { 2 };
    format!("{:.decimals$} s", f64::from(ms) / 1000.0)
}

/// `5 : 2`, with `seat` first.
pub fn score(points: [u32; 2], seat: usize) -> String {
    format!("{} : {}", points[seat], points[1 - seat])
}

pub fn mode(mode: RaceMode) -> String {
    capitalized(&mode.to_string())
}

/// `3 laps`, `3 laps with catch-up` or `a duel`
pub fn contest(options: RaceOptions) -> String {
    match options.mode {
        RaceMode::Race => count(options.laps, "lap"),
        RaceMode::CatchUp => count(options.laps, "lap") + " with catch-up",
        RaceMode::Duel => "a duel".to_owned(),
    }
}

/// `1.25 km`
pub fn length(mm: u32) -> String {
    format!("{:.2} km", f64::from(mm) / 1e6)
}

/// `1 lap`, `3 laps`
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// Cuts a name that came from a peer or a file down to what a screen has room for.
pub fn shortened(name: &str, limit: usize) -> String {
    let mut letters: Vec<_> = name.chars().filter(|letter| !letter.is_control()).collect();
    if letters.len() > limit {
        letters.truncate(limit - 1);
        letters.push('…');
    }
    letters.into_iter().collect()
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `+12`, or `−12`.
pub fn points(change: i32) -> String {
    format!("{}{}", if change < 0 { '−' } else { '+' }, change.unsigned_abs())
}

pub fn rating_label(rating: Rating) -> &'static str {
    if rating.is_provisional { "PROVISIONAL RATING" } else { "RATING" }
}

pub fn car(model: CarModel) -> String {
    capitalized(&model.to_string())
}

pub fn path(path: Path) -> &'static str {
    match path {
        Path::Direct => "Direct",
        Path::Server => "Through the server",
        _ => "Through a TURN relay",
    }
}

/// With no code if that is an invitation's secret.
pub fn room(code: Option<&slipframe_rollback::RoomCode>) -> String {
    code.map_or("Private room".to_owned(), |code| format!("Room {code}"))
}

pub fn transfer(transfer: Transfer) -> String {
    let verb = if transfer.sending { "Sending" } else { "Receiving" };
    format!("{verb} the track: {}%", transfer.percent)
}
