//! What a series is played for, and how its tracks are chosen.

use serde::{Deserialize, Serialize};
use slipframe_rules::Track;

use super::cup::Cup;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub format: Format,
    /// A cup has its own tracks instead.
    pub rotation: Rotation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// Race after race, for as long as the players like.
    #[default]
    Open,
    BestOf(u8),
    Cup(Cup),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Rotation {
    #[default]
    Same,
    Next,
    Random,
    LoserPicks,
}

impl Plan {
    pub fn cup(self) -> Option<Cup> {
        if let Format::Cup(cup) = self.format { Some(cup) } else { None }
    }
}

impl Format {
    pub const ALL: [Self; 8] = [
        Self::Open,
        Self::BestOf(3),
        Self::BestOf(5),
        Self::BestOf(7),
        Self::BestOf(9),
        Self::Cup(Cup::Sunrise),
        Self::Cup(Cup::Coast),
        Self::Cup(Cup::Summit),
    ];
}

impl Rotation {
    pub const ALL: [Self; 4] = [Self::Same, Self::Next, Self::Random, Self::LoserPicks];
}

pub fn built_in_tracks() -> Vec<Track> {
    Track::built_in_names().filter_map(Track::built_in).collect()
}

fn place_among(tracks: &[Track], track: &Track) -> Option<i32> {
    tracks.iter().position(|known| known.hash() == track.hash()).map(|at| at as i32)
}

/// The track so many places from `track`. One that is not among them lies just before the first.
pub fn step_among(tracks: &[Track], track: &Track, step: i32) -> Track {
    let at = place_among(tracks, track).unwrap_or(-i32::from(step > 0));
    tracks[(at + step).rem_euclid(tracks.len() as i32) as usize].clone()
}

/// The same among the built-in tracks.
pub fn step_track(track: &Track, step: i32) -> Track {
    step_among(&built_in_tracks(), track, step)
}

/// The step that takes [`step_track`] from one track to a built-in one.
pub fn step_between(from: &Track, to: &Track) -> i32 {
    let [from, to] = [from, to].map(|track| place_among(&built_in_tracks(), track).unwrap_or(-1));
    to - from
}
