//! The middle of a road, from its two borders.

use kurbo::Point;
use slipframe_message::{Message, message};
use slipframe_rules::{TrackError, check_closed};

use crate::line::{self, Station};

const STEP_M: f64 = 2.0;
const MAX_STEPS: f64 = 50_000.0;
const DRIVABLE_HALF_M: std::ops::RangeInclusive<f64> = 2.5..=30.0;

fn between(one: &Station, other: Point) -> Station {
    let widths = Some([one.at.distance(other) / 2.0; 2]);
    Station { at: one.at.midpoint(other), widths, line: one.line }
}

/// It runs the way that the first does.
pub(super) fn middle(one: &[Station], other: &[Station]) -> Result<Vec<Station>, TrackError> {
    if one.len().min(other.len()) < 3 {
        return Err(TrackError::new(message!(
            "import-border-too-short",
            "too few points: a border has fewer than 3"
        )));
    } else if are_paired(one, other) {
        return Ok(one.iter().zip(other).map(|(one, other)| between(one, other.at)).collect());
    }
    for border in [one, other] {
        check_closed(&border.iter().map(Station::rounded).collect::<Vec<_>>())?;
    }
    let step = STEP_M.max(line::length(one) / MAX_STEPS);
    let [one, other] = [one, other].map(|border| line::even(&line::closed(border), step));
    let across = line::alongside(&one, &other);
    Ok(one.iter().zip(across).map(|(one, other)| between(one, other)).collect())
}

/// Whether each point lies straight across the road from the other border's of the same number.
fn are_paired(one: &[Station], other: &[Station]) -> bool {
    let rungs = one.iter().zip(other).map(|(one, other)| other.at - one.at);
    let askew = rungs
        .zip(line::steps(one))
        .filter(|(rung, step)| rung.dot(*step).abs() > rung.cross(*step).abs());
    one.len() == other.len() && askew.count() * 50 <= one.len()
}

/// A drawing's line may be of any thickness, so that is the road's width only if it can be.
pub(super) fn with_drivable_widths(
    mut road: Vec<Station>,
    notes: &mut Vec<Message>,
) -> Vec<Station> {
    if !road.iter().flat_map(|it| it.widths).all(|[half, _]| DRIVABLE_HALF_M.contains(&half)) {
        notes.push(message!(
            "import-width-replaced",
            "The road as drawn is not 5 to 60 m wide, so it is made 12 m wide."
        ));
        road.iter_mut().for_each(|station| station.widths = None);
    }
    road
}
