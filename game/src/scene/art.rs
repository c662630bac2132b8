//! One piece of the scene while it is being made.

use bevy::prelude::*;

use super::shapes::Shapes;
use super::solids::Solids;

#[derive(Default)]
pub struct Art {
    pub ground: Shapes,
    /// Flat too, but over the ground of neighbouring pieces.
    pub marks: Shapes,
    pub solids: Solids,
}

impl Art {
    /// Has what comes next lie about `center`, turned anticlockwise.
    pub fn place(&mut self, center: Vec2, radians: f32) {
        let frame = Isometry2d::new(center, Rot2::radians(radians));
        (self.ground.frame, self.marks.frame, self.solids.frame) = (frame, frame, frame);
    }
}
