//! The tracks that ship inside the binaries, each in both directions.

use std::sync::OnceLock;

use super::{Scale, Track};

macro_rules! tracks {
    ($($name:literal),*) => {
        const FILES: &[&str] = &[$(include_str!(concat!("../../../assets/tracks/", $name, ".toml"))),*];
        const NAMES: &[&str] = &[$($name,)* $(concat!($name, "-reversed"),)*];
    };
}

tracks![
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

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().copied()
}

pub(super) fn find(name: &str) -> Option<Track> {
    let name = name.trim().replace([' ', '_'], "-");
    let index = names().position(|known| known.eq_ignore_ascii_case(&name))?;
    Some(built(index).clone())
}

pub(super) fn with_hash(hash: u64) -> Option<&'static Track> {
    (0..NAMES.len()).map(built).find(|track| track.hash() == hash)
}

pub(super) fn file_of(hash: u64) -> Option<(&'static str, bool)> {
    let index = (0..NAMES.len()).find(|index| built(*index).hash() == hash)?;
    Some((FILES[index % FILES.len()], index >= FILES.len()))
}

fn built(index: usize) -> &'static Track {
    static BUILT: [OnceLock<Track>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];
    let build = || match FILES.get(index) {
        Some(file) => Track::from_toml("", file, Scale::default()),
        None => built(index - FILES.len()).reversed(),
    };
    BUILT[index].get_or_init(|| build().expect("built-in tracks are valid"))
}
