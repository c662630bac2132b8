//! Choosing a car and its colour.

use bevy::prelude::*;
use slipframe_rules::{CarChoice, CarModel};

use super::pages::{inset, remark};
use crate::hud::Pictures;
use crate::theme::paint_name;
use crate::ui::{Element, Ui, row};
use crate::words;

/// Returns whether the player changed something. `side` tells two sets of rows apart. The second
/// seat cannot have the colour that the first has `taken`.
pub(super) fn car_rows(
    ui: &mut Ui,
    car: &mut CarChoice,
    side: Option<usize>,
    taken: Option<u8>,
) -> bool {
    let (car_label, colour_label) = match side {
        None => (tr!("car"), tr!("garage-colour")),
        Some(0) => (tr!("garage-left-car"), tr!("garage-left-colour")),
        Some(_) => (tr!("garage-right-car"), tr!("garage-right-colour")),
    };
    let colours: Vec<_> = (0..CarChoice::COLOURS).filter(|it| Some(*it) != taken).collect();

    let has_new_model = ui.choice(car_label, &mut car.model, CarModel::ALL, words::car);
    let mut colour = taken.map_or(*car, |taken| car.beside(taken)).colour;
    let has_new_colour = ui.choice(colour_label, &mut colour, &colours, paint_name);
    if has_new_colour {
        car.colour = colour;
    }
    has_new_model || has_new_colour
}

pub(super) fn character(car: CarChoice) -> Element {
    remark(match car.model {
        CarModel::Formula => {
            tr!("car-formula-character")
        }
        CarModel::Speedster => tr!("car-speedster-character"),
        CarModel::Truck => tr!("car-truck-character"),
        _ => tr!("car-coupe-character"),
    })
    .min_height(40.0)
}

pub(super) fn showroom(cars: &[CarChoice], pictures: &mut Pictures) -> Element {
    let width = if cars.len() == 1 { 240.0 } else { 180.0 };
    let shown = row().centered().children(cars.iter().map(|car| pictures.car(*car, width)));
    inset().pad(12.0, 4.0).child(shown).children((cars.len() == 1).then(|| character(cars[0])))
}
