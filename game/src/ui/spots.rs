//! The places round the picture of a race. Cards that share one stand under each other, so none
//! covers another however long its words are.

use bevy::prelude::*;

use super::element::{Element, column, row};

/// From a card to the picture's edge.
pub const MARGIN: f32 = 18.0;
const GAP: f32 = 8.0;

#[derive(Clone, Copy)]
pub enum Spot {
    TopLeft,
    Top,
    TopRight,
    /// Under those three, and as wide as the window.
    Upper,
    /// Over the next three, and as wide as the window.
    Lower,
    BottomLeft,
    Bottom,
    BottomRight,
    /// Along the window's lower edge, with no margin.
    Foot,
}

#[derive(Default)]
pub(super) struct Spots([Vec<Element>; Spot::Foot as usize + 1]);

impl Spots {
    pub fn add(&mut self, spot: Spot, card: Element) {
        self.0[spot as usize].push(card);
    }

    pub fn into_layer(self) -> Element {
        let [top_left, top, top_right, upper, lower, bottom_left, bottom, bottom_right, foot] =
            self.0;
        let stack = |cards, side| column().gap(GAP).align(side).children(cards);
        let band = |left, middle, right, edge| {
            row()
                .gap(GAP)
                .align(edge)
                .child(stack(left, AlignItems::Start).fill_rest())
                .child(stack(middle, AlignItems::Center))
                .child(stack(right, AlignItems::End).fill_rest())
        };
        let picture = column()
            .pad(MARGIN, MARGIN)
            .gap(GAP)
            .style(|node| node.flex_grow = 1.0)
            .child(band(top_left, top, top_right, AlignItems::Start))
            .child(stack(upper, AlignItems::Center).style(|node| node.flex_grow = 1.0))
            .child(stack(lower, AlignItems::Center))
            .child(band(bottom_left, bottom, bottom_right, AlignItems::End));
        column().cover().child(picture).children(foot)
    }
}
