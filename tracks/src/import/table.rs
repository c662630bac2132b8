//! A CSV file that is not yet a centre line in metres: degrees, borders or a log.

use kurbo::Point;
use slipframe_rules::TrackError;
use slipframe_rules::drafting::{Spot, Table, Widths};

use super::{borders, earth, log};
use crate::line::Station;

fn station(spot: &Spot) -> Station {
    let widths = match spot.widths {
        Widths::Sides(sides) => Some(sides.map(|side| side.to_num())),
        Widths::Whole(whole) => Some([whole.to_num::<f64>() / 2.0; 2]),
        Widths::Unstated => None,
    };
    Station { at: Point::new(spot.at[0].to_num(), spot.at[1].to_num()), widths, line: spot.line }
}

pub(super) fn lap(
    table: &Table,
    factor: f64,
    notes: &mut Vec<String>,
) -> Result<Vec<Station>, TrackError> {
    // Laps are found at a real circuit's size, which a model has only once it is scaled.
    let [early, late] = if table.is_degrees { [1.0, factor] } else { [factor, 1.0] };
    let read = |line: &Vec<Spot>| line.iter().map(|spot| station(spot).scaled(early)).collect();
    let mut lines: Vec<Vec<_>> = table.lines.iter().map(read).collect();
    if table.is_degrees {
        lines = earth::project(lines)?;
    }
    let road = match &lines[..] {
        [one, other] => borders::middle(one, other)?,
        _ => lines.remove(0),
    };
    Ok(log::one_lap(road, notes).into_iter().map(|station| station.scaled(late)).collect())
}
