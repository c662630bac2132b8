//! The words for what a table's columns have been taken for.

use slipframe_message::{Message, ToValue, Value, message, shown_as_message};

/// What a column holds.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    X,
    Y,
    Longitude,
    Latitude,
    RightWidth,
    LeftWidth,
    Width,
}

impl Quantity {
    pub fn axes(is_degrees: bool) -> [Self; 2] {
        if is_degrees { [Self::Longitude, Self::Latitude] } else { [Self::X, Self::Y] }
    }

    fn message(&self) -> Message {
        match self {
            Self::X => message!("csv-quantity-x", "x"),
            Self::Y => message!("csv-quantity-y", "y"),
            Self::Longitude => message!("csv-quantity-longitude", "the longitude"),
            Self::Latitude => message!("csv-quantity-latitude", "the latitude"),
            Self::RightWidth => message!("csv-quantity-right-width", "the right width"),
            Self::LeftWidth => message!("csv-quantity-left-width", "the left width"),
            Self::Width => message!("csv-quantity-width", "the width"),
        }
    }
}

shown_as_message!(Quantity);

/// `None` if there are no items.
pub(super) fn listed(items: impl Iterator<Item = impl ToValue>) -> Option<Value> {
    let longer = |list: Value, next: Value| {
        Value::Message(message!("csv-list", "{list}, {next}", list, next))
    };
    items.map(|item| item.to_value()).reduce(longer)
}

pub(super) fn followed_by(sentences: Message, next: Option<Message>) -> Message {
    match next {
        Some(next) => message!("csv-sentences", "{sentences} {next}", sentences, next),
        None => sentences,
    }
}
