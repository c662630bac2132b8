//! The tracks that ship inside the binaries.

use std::sync::OnceLock;

use super::{Scale, Track};

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../assets/tracks/", $name, ".toml")))),*]
    };
}

const FILES: [(&str, &str); 6] = files!["oval", "meadow", "harbour", "knot", "switchback", "comet"];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|&(name, _)| name)
}

pub(super) fn find(name: &str) -> Option<Track> {
    let index = names().position(|known| known.eq_ignore_ascii_case(name.trim()))?;
    Some(built(index).clone())
}

pub(super) fn with_hash(hash: u64) -> Option<&'static Track> {
    (0..FILES.len()).map(built).find(|track| track.hash() == hash)
}

fn built(index: usize) -> &'static Track {
    static BUILT: [OnceLock<Track>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let build = || {
        Track::parse(".toml", FILES[index].1, Scale::default()).expect("built-in tracks are valid")
    };
    BUILT[index].get_or_init(build)
}
