//! What is wrong with a draft, where it is, and what to do about it with a mouse.

use kurbo::Point;
use slipframe_message::{Message, message};
use slipframe_rules::{Draft, ItemKind, Track, Trouble};

use super::curve::{Curve, place};
use crate::test_lap;

/// Why a draft is no track.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// In lower case, with no full stop.
    pub cause: Message,
    /// A sentence.
    pub remedy: Message,
    /// If one spot is to blame.
    pub at: Option<Point>,
}

/// The track that the draft's file gives, if a car can get round it.
pub fn check(draft: &Draft) -> Result<Track, Fault> {
    // An error blames a line, so each part is given one of its own.
    let mut numbered = draft.clone();
    let knots = numbered.knots.iter_mut().map(|knot| &mut knot.line);
    for (line, number) in knots.chain(numbered.items.iter_mut().map(|it| &mut it.line)).zip(1..) {
        *line = number;
    }
    Track::from_draft(&numbered).and_then(test_lap::checked).map_err(|error| {
        let blamed = (error.line as usize).checked_sub(1);
        let item = blamed.and_then(|at| draft.items.get(at.checked_sub(draft.knots.len())?));
        let at = match (error.place, item) {
            (Some([x, y]), _) => Some(place([draft.knots[0].at[0] + x, draft.knots[0].at[1] + y])),
            (None, Some(item)) => Curve::of(draft).middle_of(item),
            (None, None) => blamed.map(|at| place(draft.knots[at].at)),
        };
        let remedy = match error.trouble {
            _ if item.is_some() => {
                message!("fault-remove-item", "Remove it with the right mouse button.")
            }
            Some(trouble) => remedy(trouble),
            None if draft.knots.len() < 4 => message!("fault-draw-loop", "Draw a loop."),
            None => message!("fault-undo", "Undo the last change."),
        };
        let cause = error.cause;
        let cause = match error.item {
            Some(ItemKind::Dirt) => message!("fault-of-dirt", "dirt: {cause}", cause),
            Some(ItemKind::Ice) => message!("fault-of-ice", "ice: {cause}", cause),
            Some(ItemKind::BoostPad) => message!("fault-of-pads", "boost pads: {cause}", cause),
            Some(ItemKind::Obstacle) => message!("fault-of-obstacles", "obstacles: {cause}", cause),
            None => cause,
        };
        Fault { cause, remedy, at }
    })
}

fn remedy(trouble: Trouble) -> Message {
    match trouble {
        Trouble::Short => message!("fault-lengthen", "Drag the points further apart."),
        Trouble::Narrow => message!("fault-widen", "Widen the road here."),
        Trouble::Large => message!("fault-shrink", "Make it smaller."),
        Trouble::Sharp => message!(
            "fault-round-corner",
            "Round the corner: drag its points apart, or remove one."
        ),
        Trouble::Crowded => message!(
            "fault-move-apart",
            "Move the roads apart. For a bridge, cross them more squarely, with 100 m of road between."
        ),
    }
}
