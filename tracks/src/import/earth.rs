//! Longitudes and latitudes, laid flat in metres.

use kurbo::{Point, Vec2};
use slipframe_message::message;
use slipframe_rules::TrackError;

use super::contents::check_point_count;
use crate::line::Station;

/// Of WGS 84.
const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// Over a circuit's few kilometres, one scale an axis is true to 0.1%.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    origin: Point,
    metres_a_radian: Vec2,
}

impl Projection {
    fn about(origin: Point) -> Self {
        let (sine, cosine) = origin.y.to_radians().sin_cos();
        let flattening = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
        let east_m = EQUATOR_RADIUS_M / flattening.sqrt() * cosine;
        let north_m = EQUATOR_RADIUS_M * (1.0 - ECCENTRICITY_SQUARED) / flattening.powf(1.5);
        Self { origin, metres_a_radian: Vec2::new(east_m, north_m) }
    }

    fn flat(&self, at: Point) -> Point {
        let east = (at.x - self.origin.x + 180.0).rem_euclid(360.0) - 180.0;
        let north = at.y - self.origin.y;
        let Vec2 { x, y } = self.metres_a_radian;
        Point::new(east.to_radians() * x, north.to_radians() * y)
    }

    pub fn degrees(&self, flat: Point) -> Point {
        let Vec2 { x, y } = self.metres_a_radian;
        self.origin + Vec2::new((flat.x / x).to_degrees(), (flat.y / y).to_degrees())
    }
}

/// Each place's x is a longitude, and becomes metres eastwards.
pub(super) fn project(mut lines: Vec<&mut Vec<Station>>) -> Result<Projection, TrackError> {
    check_point_count(lines.iter().map(|line| line.len()).sum())?;
    let is_on_earth = |it: &&Station| it.at.x.abs() <= 360.0 && it.at.y.abs() <= 90.0;
    let stray = lines.iter().flat_map(|line| line.iter()).find(|it| !is_on_earth(it));
    if let Some(Station { at, line, .. }) = stray {
        let [x, y] = [at.x, at.y].map(|number| format!("{number:?}"));
        let cause = match at.x.abs() <= 90.0 && at.y.abs() <= 180.0 {
            true => message!(
                "import-degrees-swapped",
                "{x} and {y} are no longitude and latitude; are they the wrong way round?",
                x,
                y
            ),
            false => message!(
                "import-not-degrees",
                "{x} and {y} are no longitude and latitude; export it in the decimal degrees of WGS 84",
                x,
                y
            ),
        };
        return Err(TrackError::at(*line, cause));
    }
    // What a receiver writes before it has a fix.
    lines.iter_mut().for_each(|line| line.retain(|station| station.at != Point::ZERO));
    let longest = lines.iter().max_by_key(|line| line.len());
    let origin = longest.and_then(|line| Some(line.get(line.len() / 2)?.at));
    let projection = Projection::about(origin.unwrap_or_default());
    lines.into_iter().flatten().for_each(|station| station.at = projection.flat(station.at));
    Ok(projection)
}
