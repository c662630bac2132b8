//! The kinds of thing that can lie on a road.

/// A patch, a pad or an obstacle. Where two overlap, the later kind is on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ItemKind {
    Dirt,
    Ice,
    BoostPad,
    Obstacle,
}

impl ItemKind {
    /// In the order of their stored numbers.
    pub const ALL: [Self; 4] = [Self::Dirt, Self::Ice, Self::BoostPad, Self::Obstacle];

    /// Of its list in a file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Dirt => "dirt",
            Self::Ice => "ice",
            Self::BoostPad => "boost_pads",
            Self::Obstacle => "obstacles",
        }
    }
}
