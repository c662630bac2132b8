//! Advises a scale only after trying it.

use slipframe_rules::{Advice, Scale, Track, TrackError, Trouble};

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
    mut error: TrackError,
    scale: Scale,
    file_bytes: usize,
    attempt: impl Fn(Scale) -> Option<Track>,
) -> TrackError {
    let Some(trouble) = error.trouble.filter(|_| file_bytes <= MAX_TRIED_BYTES) else {
        return error;
    };
    let advised =
        if let Some(Advice::Scale(advised)) = error.advice { Some(advised) } else { None };
    let steps: &[f64] = if trouble == Trouble::Large { &SMALLER } else { &LARGER };
    let others = (steps.iter())
        .filter_map(|step| Scale::from_thousandths((factor(scale) * step * 1e3).round() as u32));
    let works = |it: &Scale| attempt(*it).is_some_and(|it| it.length_mm() <= LONGEST_LIKELY_MM);
    error.advice = match (trouble, advised.into_iter().chain(others).find(works)) {
        (Trouble::Sharp, or_scale) => Some(Advice::CheckOrder { or_scale }),
        (Trouble::Crowded, None) => Some(Advice::MoveApart),
        (_, better) => better.map(Advice::Scale),
    };
    error
}
