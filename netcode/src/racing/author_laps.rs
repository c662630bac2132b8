//! The best lap that each built-in track's author has driven.

use std::sync::OnceLock;

use slipframe_rollback::Replay;
use slipframe_rules::{RaceFrameRules, Track};

macro_rules! author_laps {
    ($($name:literal),*) => {
        &[$(
            ($name, include_bytes!(concat!("../../../assets/authors/", $name, ".slip"))),
            (
                concat!($name, "-reversed"),
                include_bytes!(concat!("../../../assets/authors/", $name, "-reversed.slip")),
            ),
        )*]
    };
}

const FILES: &[(&str, &[u8])] = author_laps![
    "oval",
    "meadow",
    "harbour",
    "knot",
    "switchback",
    "comet",
    "orchard",
    "runway",
    "quarry",
    "depot",
    "glacier",
    "trefoil"
];

/// A time trial of one lap.
pub struct AuthorLap {
    /// Its first seat is the author's.
    pub replay: Replay<RaceFrameRules>,
    /// From the grid to the flag.
    pub lap_ms: u32,
}

impl AuthorLap {
    /// `None` for a track that is not built in.
    pub fn of(track: &Track) -> Option<&'static Self> {
        static LAPS: [OnceLock<AuthorLap>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
        let is_it =
            |name: &str| Track::built_in(name).is_some_and(|known| known.hash() == track.hash());
        let index = FILES.iter().position(|(name, _)| is_it(name))?;
        Some(LAPS[index].get_or_init(|| {
            let replay =
                Replay::<RaceFrameRules>::from_bytes(FILES[index].1).expect("a test reads it");
            let lap_ms = replay.states().find_map(|state| state.car(0).finish_ms());
            Self { lap_ms: lap_ms.expect("a test finishes it"), replay }
        }))
    }

    /// Builds every track and reads its lap, so that no frame has to.
    pub fn read_all() {
        for track in Track::built_in_names().filter_map(Track::built_in) {
            Self::of(&track);
        }
    }
}
