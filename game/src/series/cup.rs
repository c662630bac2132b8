//! The three cups, which between them have every track.

use serde::{Deserialize, Serialize};
use slipframe_rules::Track;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cup {
    Sunrise,
    Coast,
    Summit,
}

impl Cup {
    pub const ALL: [Self; 3] = [Self::Sunrise, Self::Coast, Self::Summit];
    pub const RACES: usize = 4;

    pub fn tracks(self) -> [Track; Self::RACES] {
        let names = match self {
            Self::Sunrise => ["oval", "meadow", "orchard", "runway"],
            Self::Coast => ["harbour", "knot", "depot", "quarry"],
            Self::Summit => ["comet", "switchback", "trefoil", "glacier"],
        };
        names.map(|name| Track::built_in(name).expect("it is built in"))
    }
}
