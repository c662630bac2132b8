//! Advises a scale only after trying it.

use slipframe_rules::drafting::{self, Trouble};
use slipframe_rules::{Scale, Track, TrackError};

/// A larger file would take too long to refuse.
const MAX_TRIED_BYTES: usize = 512 << 10;
/// A scale that gives a longer lap has not found the file's unit.
pub(super) const LONGEST_LIKELY_MM: u32 = 30_000_000;
const LARGER: [f64; 9] = [1.5, 2.0, 3.0, 5.0, 10.0, 20.0, 50.0, 200.0, 1000.0];
const SMALLER: [f64; 5] = [0.5, 0.3, 0.1, 0.01, 0.001];

pub(super) fn factor(scale: Scale) -> f64 {
    scale.to_string().parse().expect("a scale is a number")
}

pub(super) fn tried(
    error: TrackError,
    scale: Scale,
    file_bytes: usize,
    attempt: impl Fn(Scale) -> Option<Track>,
) -> TrackError {
    let fault = drafting::fault(&error);
    let (steps, otherwise): (&[f64], _) = match fault.trouble {
        Trouble::Short | Trouble::Narrow => (&LARGER, ""),
        Trouble::Sharp => (&LARGER, fault.advice),
        Trouble::Crowded => (&LARGER, "move the points apart there"),
        Trouble::Large => (&SMALLER, ""),
        _ => return error,
    };
    if file_bytes > MAX_TRIED_BYTES {
        return error;
    }
    let advised = fault.advice.strip_prefix("try --scale ").map(str::to_owned);
    let others = steps.iter().map(|step| ((factor(scale) * step * 1e3).round() / 1e3).to_string());
    let works = |typed: &String| {
        let track = typed.parse().ok().and_then(&attempt);
        track.is_some_and(|track| track.length_mm() <= LONGEST_LIKELY_MM)
    };
    let advice = match advised.into_iter().chain(others).find(works) {
        Some(better) if fault.trouble == Trouble::Sharp => {
            format!("{otherwise} If not, try --scale {better}")
        }
        Some(better) => format!("try --scale {better}"),
        None => otherwise.to_owned(),
    };
    drafting::with_advice(error, advice)
}
