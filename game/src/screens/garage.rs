//! Choosing a car and its colour.

use bevy::prelude::*;
use slipframe_rules::{CarChoice, CarModel};

use super::pages::{inset, remark};
use crate::hud::Pictures;
use crate::theme::PAINTS;
use crate::ui::{Element, Ui, row};
use crate::words;

/// Returns whether the player changed something. `owner` tells two sets of rows apart. The second
/// seat cannot have the colour that the first has `taken`.
pub(super) fn car_rows(ui: &mut Ui, car: &mut CarChoice, owner: &str, taken: Option<u8>) -> bool {
    let label = |noun: &str| words::capitalized(format!("{owner} {noun}").trim());
    let colours: Vec<_> = (0..CarChoice::COLOURS).filter(|it| Some(*it) != taken).collect();
    let name = |colour: u8| words::capitalized(PAINTS[usize::from(colour)].0);
    let has_new_model = ui.choice(&label("car"), &mut car.model, CarModel::ALL, words::car);
    let mut colour = taken.map_or(*car, |taken| car.beside(taken)).colour;
    let has_new_colour = ui.choice(&label("colour"), &mut colour, &colours, name);
    if has_new_colour {
        car.colour = colour;
    }
    has_new_model || has_new_colour
}

pub(super) fn character(car: CarChoice) -> Element {
    remark(match car.model {
        CarModel::Formula => {
            "Light, with the most grip. Slow on a straight, and poor on dirt or ice."
        }
        CarModel::Speedster => "The fastest on a straight. It has the least grip, so brake early.",
        CarModel::Truck => "Heavy, so it wins a shove. Slow to turn, but at home on dirt and ice.",
        _ => "Good at everything, and the quickest to earn boost in a drift.",
    })
    .height(40.0)
}

pub(super) fn showroom(cars: &[CarChoice], pictures: &mut Pictures) -> Element {
    let width = if cars.len() == 1 { 240.0 } else { 180.0 };
    let shown = row().centered().children(cars.iter().map(|car| pictures.car(*car, width)));
    inset().pad(12.0, 4.0).child(shown).children((cars.len() == 1).then(|| character(cars[0])))
}
