//! A player's car, as `settings.toml` has it: its colour and its model, such as "teal truck".

use serde::{Deserialize, Deserializer, Serializer, de::Error};
use slipframe_rules::{CarChoice, CarModel};

use crate::language::Message;
use crate::theme::PAINTS;

pub fn serialize<S: Serializer>(car: &CarChoice, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&format!("{} {}", PAINTS[usize::from(car.colour)].0, car.model))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<CarChoice, D::Error> {
    parse(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// Either word may be left out.
pub fn parse(text: &str) -> Result<CarChoice, Message> {
    let mut car = CarChoice::default();
    for word in text.split_whitespace() {
        match PAINTS.iter().position(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some(colour) => car.colour = colour as u8,
            None => {
                car.model = word.parse().map_err(|_| {
                    let cars =
                        Vec::from_iter(CarModel::ALL.iter().map(ToString::to_string)).join(", ");
                    let colours = PAINTS.map(|(name, _)| name).join(", ");
                    message!("settings-no-such-car", word, cars, colours)
                })?
            }
        }
    }
    Ok(car)
}
