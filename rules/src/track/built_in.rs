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
    static BUILT: [OnceLock<Track>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let index = names().position(|known| known.eq_ignore_ascii_case(name.trim()))?;
    let build = || {
        Track::parse(".toml", FILES[index].1, Scale::default()).expect("built-in tracks are valid")
    };
    Some(BUILT[index].get_or_init(build).clone())
}
