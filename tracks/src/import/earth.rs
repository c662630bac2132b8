//! Longitudes and latitudes, laid flat in metres.

use kurbo::Point;
use slipframe_rules::{MAX_POINTS, TrackError};

use crate::line::Station;

/// Of WGS 84.
const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// Each place's x is a longitude. Over a circuit's few kilometres, one scale an axis is true to 0.1%.
pub(super) fn project(mut lines: Vec<Vec<Station>>) -> Result<Vec<Vec<Station>>, TrackError> {
    // One more a line may be its first point again.
    if lines.iter().map(|line| line.len().saturating_sub(1)).sum::<usize>() > MAX_POINTS {
        return Err(TrackError::too_many_points());
    }
    let is_on_earth = |it: &&Station| it.at.x.abs() <= 360.0 && it.at.y.abs() <= 90.0;
    if let Some(Station { at, line, .. }) = lines.iter().flatten().find(|it| !is_on_earth(it)) {
        let remedy = match at.x.abs() <= 90.0 && at.y.abs() <= 180.0 {
            true => "are they the wrong way round?",
            false => "export it in the degrees of WGS 84",
        };
        let cause = format!("{:?} and {:?} are no longitude and latitude; {remedy}", at.x, at.y);
        return Err(TrackError::at(*line, cause));
    }
    // What a receiver writes before it has a fix.
    lines.iter_mut().for_each(|line| line.retain(|station| station.at != Point::ZERO));
    let longest = lines.iter().max_by_key(|line| line.len());
    let Some(origin) = longest.and_then(|line| Some(line.get(line.len() / 2)?.at)) else {
        return Ok(lines);
    };
    let (sine, cosine) = origin.y.to_radians().sin_cos();
    let flattening = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    let east_m = EQUATOR_RADIUS_M / flattening.sqrt() * cosine;
    let north_m = EQUATOR_RADIUS_M * (1.0 - ECCENTRICITY_SQUARED) / flattening.powf(1.5);
    for Station { at, .. } in lines.iter_mut().flatten() {
        let east = (at.x - origin.x + 180.0).rem_euclid(360.0) - 180.0;
        *at = Point::new(east.to_radians() * east_m, (at.y - origin.y).to_radians() * north_m);
    }
    Ok(lines)
}
