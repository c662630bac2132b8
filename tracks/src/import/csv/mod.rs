//! A CSV file: a centre line in metres as it stands, or else degrees, borders or a log.

mod column_names;
mod columns;
mod points;
mod reading;

use kurbo::Point;
use slipframe_message::Message;
use slipframe_rules::{Scale, Track, TrackError};

use self::columns::Widths;
use self::points::{Spot, Table};
use super::lap::{self, Origin};
use super::{advice, borders, earth, log};
use crate::line::{self, Station};

/// A line is left as it is, and so keeps its hash, unless noise has made it this much too long.
const MAX_NOISE_SHARE: f64 = 0.02;

pub(super) fn read(
    name: &str,
    text: &str,
    scale: Scale,
    notes: &mut Vec<Message>,
) -> Result<Track, TrackError> {
    let (table, mut changes) = (points::read(text)?, Vec::new());
    notes.push(table.reading.clone());
    let as_given = table.centre_line(scale).map(|line| Track::from_centre_line(name, line, scale));
    let road = road(&table, advice::factor(scale), &mut changes)?;
    let clean_mm = line::length(&line::closed(&road)) * 1000.0;
    let built = match as_given {
        Some(as_given) if changes.is_empty() => as_given,
        Some(Ok(track)) if f64::from(track.length_mm()) < clean_mm * (1.0 + MAX_NOISE_SHARE) => {
            Ok(track)
        }
        _ => {
            notes.extend(changes);
            line::build(name, road.iter().copied(), scale)
        }
    };
    let origin = if table.is_degrees { Origin::Recorded } else { Origin::SelfClosing };
    lap::drivable(lap::checked(built, &road, origin, notes)?, notes)
}

fn station(spot: &Spot) -> Station {
    let widths = match spot.widths {
        Widths::Sides(sides) => Some(sides.map(|side| side.to_num())),
        Widths::Whole(whole) => Some([whole.to_num::<f64>() / 2.0; 2]),
        Widths::Unstated => None,
    };
    Station { at: Point::new(spot.at[0].to_num(), spot.at[1].to_num()), widths, line: spot.line }
}

fn road(table: &Table, factor: f64, notes: &mut Vec<Message>) -> Result<Vec<Station>, TrackError> {
    // Laps are found at a real circuit's size, which a model has only once it is scaled.
    let [early, late] = if table.is_degrees { [1.0, factor] } else { [factor, 1.0] };
    let read = |line: &Vec<Spot>| line.iter().map(|spot| station(spot).scaled(early)).collect();
    let mut lines: Vec<Vec<_>> = table.lines.iter().map(read).collect();
    if table.is_degrees {
        earth::project(lines.iter_mut().collect())?;
    }
    let road = match &lines[..] {
        [one, other] => borders::middle(one, other)?,
        _ => lines.remove(0),
    };
    Ok(log::one_lap(road, notes).0.into_iter().map(|station| station.scaled(late)).collect())
}
