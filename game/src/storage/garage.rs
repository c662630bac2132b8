//! A player's car, as `settings.toml` has it: its colour and its model, such as "teal truck".

use serde::{Deserialize, Deserializer, Serializer, de::Error};
use slipframe_rules::CarChoice;

use crate::theme::PAINTS;

pub fn serialize<S: Serializer>(car: &CarChoice, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&format!("{} {}", PAINTS[usize::from(car.colour)].0, car.model))
}

/// Either word may be left out.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<CarChoice, D::Error> {
    let mut car = CarChoice::default();
    for word in String::deserialize(deserializer)?.split_whitespace() {
        match PAINTS.iter().position(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some(colour) => car.colour = colour as u8,
            None => {
                let colours = PAINTS.map(|(name, _)| name).join(", ");
                let explain =
                    |error| D::Error::custom(format!("{error}; the colours are {colours},"));
                car.model = word.parse().map_err(explain)?;
            }
        }
    }
    Ok(car)
}
